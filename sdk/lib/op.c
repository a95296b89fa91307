#include <dshlib/disk.h>
#include <dshlib/file.h>
#include <dshlib/wait.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

enum {
    NAMES_SHOWN = 8,
    NAME_BYTES = 120,
    LOCK_POLL_MS = 5,
};

struct owned {
    void *thing;
    GDestroyNotify release;
};

struct operation {
    dsh_op op;
    GStringChunk *strings;
    GArray *owned;
};

static void *own(dsh_op *op, void *thing, GDestroyNotify release)
{
    if (thing)
        g_array_append_vals(((struct operation *)op)->owned, &(struct owned){thing, release}, 1);
    return thing;
}

static const char *copy(dsh_op *op, dsh_str text)
{
    return g_string_chunk_insert_len(((struct operation *)op)->strings, text.ptr, (gssize)text.len);
}

dsh_op *dsh_op_begin(dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err)
{
    struct operation *operation = g_new(struct operation, 1);

    *operation = (struct operation){{ctx, cancel, err, .lock = -1, .own = own, .copy = copy},
                                    g_string_chunk_new(16384),
                                    g_array_new(false, false, sizeof(struct owned))};
    return &operation->op;
}

void dsh_op_end(dsh_op *op)
{
    struct operation *operation = (struct operation *)op;

    for (guint i = operation->owned->len; i--;) {
        const struct owned *owned = &g_array_index(operation->owned, struct owned, i);

        owned->release(owned->thing);
    }
    g_array_unref(operation->owned);
    g_string_chunk_free(operation->strings);
    dsh_op_unlock(op);
    g_free(operation);
}

static int wait_for_lock(dsh_op *op, int lock, int64_t patience_ms)
{
    for (int64_t waited = 0; flock(lock, LOCK_EX | LOCK_NB) < 0; waited += LOCK_POLL_MS) {
        if (errno != EWOULDBLOCK)
            return dsh_op_fail_errno(op, "cannot take a lock in dshc's home");
        if (patience_ms >= 0 && waited >= patience_ms)
            return 0;
        if (dsh_wait_fd(-1, 0, LOCK_POLL_MS, op->cancel, op->err) < 0)
            return -1;
    }
    return 1;
}

int dsh_op_lock(dsh_op *op, const char *folder, int64_t patience_ms)
{
    if (dsh_dir_make(folder, op->err) < 0)
        return -1;
    DSH_FD(lock) = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock < 0)
        return dsh_op_fail_errno(op, "cannot open '%s'", folder);
    int taken = wait_for_lock(op, lock, patience_ms);
    const dsh_names *left = taken > 0 ? dsh_disk_list(op, lock, ".") : NULL;

    if (!left)
        return taken ? -1 : 0;
    DSH_EACH(name, left)
        dsh_disk_remove(lock, *name);
    op->scratch = folder;
    op->lock = lock;
    lock = -1;
    return 1;
}

void dsh_op_unlock(dsh_op *op)
{
    /* Closing is not enough: a program that was started may still have a copy. */
    if (op->lock >= 0)
        flock(op->lock, LOCK_UN);
    dsh_fd_close(&op->lock);
}

const char *dsh_op_printf(dsh_op *op, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return dsh_op_copy(op, dsh_str_of(text));
}

dsh_buf *dsh_op_buf(dsh_op *op)
{
    dsh_buf *buf = dsh_op_new(op, dsh_buf);

    buf->str = dsh_str_of("");
    return dsh_op_own(op, buf, (GDestroyNotify)dsh_buf_free);
}

struct vector {
    char *items;
    size_t len, cap;
};

/* Both copy the struct, since their callers see it as another type. */
void dsh_vector_free(void *vector)
{
    struct vector any;

    memcpy(&any, vector, sizeof any);
    free(any.items);
    g_free(vector);
}

void *dsh_vector_grow(void *vector, size_t item_size)
{
    struct vector any;

    memcpy(&any, vector, sizeof any);
    if (any.len++ == any.cap) {
        any.cap = MAX(2 * any.cap, 4);
        any.items = g_realloc_n(any.items, any.cap, item_size);
    }
    memcpy(vector, &any, sizeof any);
    return any.items + (any.len - 1) * item_size;
}

dsh_names *dsh_op_names(dsh_op *op)
{
    return dsh_op_vector(op, dsh_names);
}

void dsh_names_add(dsh_names *names, const char *name)
{
    DSH_PUSH(names, name);
}

void dsh_names_extend(dsh_names *names, const dsh_names *more)
{
    DSH_EACH(name, more)
        dsh_names_add(names, *name);
}

GHashTable *dsh_op_table(dsh_op *op)
{
    return dsh_op_own(op, g_hash_table_new(g_str_hash, g_str_equal),
                      (GDestroyNotify)g_hash_table_unref);
}

cJSON *dsh_op_json(dsh_op *op, cJSON *tree)
{
    return dsh_op_own(op, tree, (GDestroyNotify)cJSON_Delete);
}

const char *dsh_op_scratch_file(dsh_op *op)
{
    char name[DSH_UUID_SIZE];

    dsh_uuid(name);
    return dsh_op_printf(op, "%s/%s", op->scratch, name);
}

const char *dsh_names_line(dsh_op *op, const dsh_names *names)
{
    dsh_buf *line = dsh_op_buf(op);

    for (size_t i = 0; i < MIN(names->len, NAMES_SHOWN); i++) {
        g_autofree char *name = g_utf8_make_valid(names->items[i], -1);
        dsh_str end = dsh_text_tail(dsh_str_of(g_strdelimit(name, "\n", '?')), NAME_BYTES);

        dsh_buf_printf(line, "%s%s%s", i ? ", " : "", end.ptr == name ? "" : "…", end.ptr);
    }
    if (names->len > NAMES_SHOWN)
        dsh_buf_printf(line, " and %zu more", names->len - NAMES_SHOWN);
    return line->ptr;
}

cJSON *dsh_names_json(const dsh_names *names, size_t max)
{
    cJSON *array = cJSON_CreateArray();

    for (size_t i = 0; i < MIN(names->len, max); i++) {
        g_autofree char *name = g_utf8_make_valid(names->items[i], -1);

        cJSON_AddItemToArray(array, cJSON_CreateString(name));
    }
    return array;
}

const char *dsh_path_parent(dsh_op *op, const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? dsh_op_copy(op, (dsh_str){path, (size_t)(slash - path)}) : NULL;
}

const char *dsh_path_encode(dsh_op *op, const char *path)
{
    return dsh_op_own(op, g_uri_escape_string(path, "/ ", false), g_free);
}

const char *dsh_path_decode(dsh_op *op, const char *stored)
{
    return dsh_op_own(op, g_uri_unescape_string(stored, NULL), g_free) ?: "";
}
