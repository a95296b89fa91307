/* Making an operation (dsh/op.h), and the things that it owns. */
#ifndef DSHLIB_OP_H
#define DSHLIB_OP_H

#include <dsh/op.h>
#include <dshlib/json.h>

dsh_op *dsh_op_begin(dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err);
/* Releases all that it owns, in reverse, and then its lock. */
void dsh_op_end(dsh_op *op);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dsh_op, dsh_op_end)
/* Declares an operation that ends with its scope. */
#define DSH_OP(name, ctx, cancel, err) g_autoptr(dsh_op) name = dsh_op_begin(ctx, cancel, err)

/* [blocks] Takes the lock of a folder, which it creates, empties and makes the scratch folder.
 * Returns 0 if that takes longer than `patience_ms` (-1 for no limit), else 1. */
int dsh_op_lock(dsh_op *op, const char *folder, int64_t patience_ms);
void dsh_op_unlock(dsh_op *op);
/* A path in the scratch folder that has not been used. */
const char *dsh_op_scratch_file(dsh_op *op);

static inline void *dsh_op_own(dsh_op *op, void *thing, GDestroyNotify release)
{
    return op->own(op, thing, release);
}

static inline const char *dsh_op_copy(dsh_op *op, dsh_str text)
{
    return op->copy(op, text);
}

#define dsh_op_new(op, type) ((type *)dsh_op_own(op, g_new0(type, 1), g_free))
const char *dsh_op_printf(dsh_op *op, const char *format, ...) G_GNUC_PRINTF(2, 3);
dsh_buf *dsh_op_buf(dsh_op *op);
/* Keyed by strings, which it does not copy. */
GHashTable *dsh_op_table(dsh_op *op);
cJSON *dsh_op_json(dsh_op *op, cJSON *tree);

#define dsh_op_fail(op, code, ...) dsh_fail((op)->err, code, __VA_ARGS__)
#define dsh_op_fail_errno(op, ...) dsh_fail_errno((op)->err, __VA_ARGS__)
#define dsh_op_fail_null(op, code, ...) (dsh_error_set((op)->err, code, __VA_ARGS__), NULL)

/* Vectors are structs of `items`, `len` and `cap`, in that order, as dsh_names is. */
#define dsh_op_vector(op, type) ((type *)dsh_op_own(op, g_new0(type, 1), dsh_vector_free))
void dsh_vector_free(void *vector);
/* Takes the address of `items`, so they may end a larger struct. Returns a new last item. */
void *dsh_vector_grow(void *vector, size_t item_size);
#define DSH_PUSH(vector, ...)                                                                  \
    ({                                                                                         \
        __typeof__(*(vector)->items) pushed = __VA_ARGS__;                                     \
        *(__typeof__(pushed) *)dsh_vector_grow(&(vector)->items, sizeof(__typeof__(pushed))) = \
            pushed;                                                                            \
    })
/* Loops over the places of a vector's items. The vector must not grow meanwhile. */
#define DSH_EACH(item, vector)                                 \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         (vector)->len && item < (vector)->items + (vector)->len; item++)

dsh_names *dsh_op_names(dsh_op *op);
void dsh_names_add(dsh_names *names, const char *name);
void dsh_names_extend(dsh_names *names, const dsh_names *more);
/* The first few names, on one line. */
const char *dsh_names_line(dsh_op *op, const dsh_names *names);
/* An array of at most `max` names, for people to read: bytes that are not UTF-8 are replaced. */
cJSON *dsh_names_json(const dsh_names *names, size_t max);

/* The folder that holds a path; NULL at the top of a relative one. */
const char *dsh_path_parent(dsh_op *op, const char *path);
/* A path as it is stored in JSON, percent-encoded, and the way back. */
const char *dsh_path_encode(dsh_op *op, const char *path);
const char *dsh_path_decode(dsh_op *op, const char *stored);

#endif
