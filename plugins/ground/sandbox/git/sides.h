/* The three sides that the mirror compares, each a folder laid out as a git directory. */
#ifndef SANDBOX_GIT_SIDES_H
#define SANDBOX_GIT_SIDES_H

#include "../plan.h"

struct sides {
    dsh_op *op;
    dsh_git_checkout *checkout; /* git runs only here, and never on `own` */
    const char *git_dir, *common_dir;
    int real, common; /* those two, open */
    int own;          /* the private one, in which a command may have put anything */
    int base;         /* what the other two last agreed on */
    const char *base_path;
    const struct plan *plan; /* of the command that has just ended; NULL before one */
    const dsh_machine_watcher *watcher;
};

/* Whether a text is an object's whole name. */
static inline bool is_object_id(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");

    return !text[digits] && (digits == 40 || digits == 64);
}

/* A file's text, which the operation owns; NULL if there is no such regular file. */
static inline const dsh_buf *side_load(const struct sides *sides, int side, const char *path)
{
    dsh_buf *bytes = dsh_op_buf(sides->op);

    return file_load(side, path, bytes) ? bytes : NULL;
}

static inline bool side_same(const dsh_buf *a, const dsh_buf *b)
{
    return a && b ? dsh_str_equal(a->str, b->str) : a == b;
}

/* Makes a file have those bytes or, for NULL, be gone. */
static inline int side_store(const struct sides *sides, int side, const char *path,
                             const dsh_buf *bytes)
{
    if ((bytes ? file_store(side, path, bytes->str) : file_remove(side, path)) < 0)
        return dsh_op_fail_errno(sides->op, "cannot write git's %s", path);
    return 0;
}

#endif
