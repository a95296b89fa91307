/* The types that every part of the ABI shares, and the rules that hold throughout it.
 *
 * - A service or handle is a table of functions whose first argument is the table itself. Its
 *   state is hidden behind it, and its data fields are read-only. A released table never changes.
 * - Arguments are borrowed until the function returns, unless its comment says otherwise.
 * - A function that takes a dsh_error returns a negative number, or NULL, when it fails.
 * - Text is UTF-8. JSON crosses as a dsh_str.
 * - Functions may be called from any thread, unless tagged [start]: those only while the caller's
 *   row is starting. [blocks] marks a function that can wait for long. */
#ifndef DSH_BASE_H
#define DSH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes. They need not end in NUL. */
typedef struct dsh_str {
    const char *ptr;
    size_t len;
} dsh_str;

/* The caller's growable bytes, to which a callee appends its result. While `cap` is not zero,
 * `ptr` comes from realloc(3), and a NUL follows the last byte. */
typedef struct dsh_buf {
    union {
        dsh_str str;
        __extension__ struct {
            char *ptr;
            size_t len;
        };
    };
    size_t cap;
} dsh_buf;

typedef struct dsh_error {
    char code[48];      /* stable and snake_case, for programs */
    char message[2000]; /* what failed and what to do about it, for people and models */
} dsh_error;

/* Codes with a meaning everywhere. The command line exits 2, 2, 3, 3 and 130 for them. */
#define DSH_E_USAGE "usage"
#define DSH_E_CONFIG "config"
#define DSH_E_DENIED "denied"
#define DSH_E_UNATTENDED "approval_unavailable"
#define DSH_E_CANCELLED "cancelled"

/* A token that every wait polls. It fires once: when told to, with a parent, or at a deadline. */
typedef struct dsh_cancel dsh_cancel;
struct dsh_cancel {
    bool (*fired)(dsh_cancel *self);
    /* True if it fired because a deadline passed, its own or a parent's. */
    bool (*timed_out)(dsh_cancel *self);
    /* A descriptor that polls readable once fired; never read or close it. -1 if none is left. */
    int (*fd)(dsh_cancel *self);
    void (*fire)(dsh_cancel *self);
    /* A new token that fires with `self`, with `other` (or NULL), or after `timeout_ms` (0 for
     * never). It keeps its parents alive. */
    dsh_cancel *(*child)(dsh_cancel *self, dsh_cancel *other, int64_t timeout_ms);
    /* Only for a token that `child` gave you. */
    void (*release)(dsh_cancel *self);
};

#endif
