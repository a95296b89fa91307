#include "job.h"
#include <sys/file.h>

enum {
    NAMES_SHOWN = 8,
    NAME_BYTES = 120,
};

struct owned {
    void *thing;
    GDestroyNotify release;
};

void job_init(struct job *job, dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err)
{
    *job = (struct job){.ctx = ctx,
                        .cancel = cancel,
                        .err = err,
                        .lock = -1,
                        .strings = g_string_chunk_new(16384),
                        .owned = g_array_new(false, false, sizeof(struct owned))};
}

void job_clear(struct job *job)
{
    for (guint i = job->owned->len; i--;) {
        const struct owned *owned = &g_array_index(job->owned, struct owned, i);

        owned->release(owned->thing);
    }
    g_array_unref(job->owned);
    g_string_chunk_free(job->strings);
    job_unlock(job);
}

void job_unlock(struct job *job)
{
    /* Closing is not enough: something that git started may still have a copy. */
    if (job->lock >= 0)
        flock(job->lock, LOCK_UN);
    dsh_fd_close(&job->lock);
}

void *job_own(struct job *job, void *thing, GDestroyNotify release)
{
    if (thing)
        g_array_append_vals(job->owned, &(struct owned){thing, release}, 1);
    return thing;
}

const char *job_copy(struct job *job, dsh_str text)
{
    return g_string_chunk_insert_len(job->strings, text.ptr, (gssize)text.len);
}

const char *job_printf(struct job *job, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return job_copy(job, dsh_str_of(text));
}

dsh_buf *job_buf(struct job *job)
{
    dsh_buf *buf = job_new(job, dsh_buf);

    buf->str = dsh_str_of("");
    return job_own(job, buf, (GDestroyNotify)dsh_buf_free);
}

GArray *job_array(struct job *job, size_t item_size)
{
    return job_own(job, g_array_new(false, true, item_size), (GDestroyNotify)g_array_unref);
}

GPtrArray *job_list(struct job *job)
{
    return job_own(job, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *job_table(struct job *job)
{
    return job_own(job, g_hash_table_new(g_str_hash, g_str_equal),
                   (GDestroyNotify)g_hash_table_unref);
}

cJSON *job_json(struct job *job, cJSON *tree)
{
    return job_own(job, tree, (GDestroyNotify)cJSON_Delete);
}

const char *job_scratch_file(struct job *job)
{
    char name[DSH_UUID_SIZE];

    dsh_uuid(name);
    return job_printf(job, "%s/%s", job->scratch, name);
}

const char *job_names(struct job *job, const GPtrArray *paths)
{
    dsh_buf *line = job_buf(job);

    for (guint i = 0; i < MIN(paths->len, NAMES_SHOWN); i++) {
        g_autofree char *name = g_utf8_make_valid(paths->pdata[i], -1);
        dsh_str end = dsh_text_tail(dsh_str_of(g_strdelimit(name, "\n", '?')), NAME_BYTES);

        dsh_buf_printf(line, "%s%s%s", i ? ", " : "", end.ptr == name ? "" : "…", end.ptr);
    }
    if (paths->len > NAMES_SHOWN)
        dsh_buf_printf(line, " and %u more", paths->len - NAMES_SHOWN);
    return line->ptr;
}

const char *json_text(const cJSON *object, const char *key)
{
    return dsh_json_string(object, key, "");
}

void json_drop(struct job *job, cJSON *object, const char *key)
{
    job_json(job, cJSON_DetachItemFromObjectCaseSensitive(object, key));
}

void json_put(struct job *job, cJSON *object, const char *key, cJSON *value)
{
    json_drop(job, object, key);
    cJSON_AddItemToObject(object, key, value);
}

void json_set(struct job *job, cJSON *object, const char *key, const char *format, ...)
{
    DSH_BUF(value);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&value, format, args);
    va_end(args);
    json_put(job, object, key, dsh_json_tree(value.str));
}

cJSON *json_names(const GPtrArray *paths, size_t max)
{
    cJSON *names = cJSON_CreateArray();

    for (guint i = 0; i < MIN(paths->len, max); i++) {
        g_autofree char *name = g_utf8_make_valid(paths->pdata[i], -1);

        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    return names;
}

const char *path_encode(struct job *job, const char *path)
{
    return job_own(job, g_uri_escape_string(path, "/ ", false), g_free);
}

const char *path_decode(struct job *job, const char *stored)
{
    return job_own(job, g_uri_unescape_string(stored, NULL), g_free) ?: "";
}
