/* One operation on one thread: its error, its cancel token, and memory that lasts until it ends.
 *
 * The caller makes it (dshlib/op.h), and may change its data fields between calls. Whatever a
 * function returns belongs to the operation, if that function takes one or a handle that was made
 * in one. Such a function fails with -1 or NULL, and leaves the reason in `err`. */
#ifndef DSH_OP_H
#define DSH_OP_H

#include <dsh/plugin.h>

typedef struct dsh_op dsh_op;
struct dsh_op {
    dsh_ctx *ctx;       /* the caller's row */
    dsh_cancel *cancel; /* NULL if the operation must run to its end */
    dsh_error *err;
    int lock;            /* a descriptor with a flock(2) that the operation holds, or -1 */
    const char *scratch; /* a folder for temporary files, which the caller empties; or NULL */

    /* Returns `thing`, which may be NULL, and releases it when the operation ends. */
    void *(*own)(dsh_op *self, void *thing, void (*release)(void *thing));
    /* A copy, with a NUL after it. */
    const char *(*copy)(dsh_op *self, dsh_str text);
};

/* A vector: `items` comes from realloc(3), and has room for `cap`. */
typedef struct dsh_names {
    const char **items;
    size_t len, cap;
} dsh_names;

#endif
