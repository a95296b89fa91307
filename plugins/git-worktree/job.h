/* One operation on one thread: its error, its cancel token, and memory that lasts until it ends.
 *
 * Whatever a function that takes a job (or something that holds one) returns belongs to the job.
 * Such a function fails with -1 or NULL, and leaves the reason in `job->err`.
 */
#ifndef WORKTREE_JOB_H
#define WORKTREE_JOB_H

#include <dshlib.h>
#include <dshlib/space.h>

struct job {
    dsh_ctx *ctx;
    dsh_cancel *cancel; /* NULL once the operation must run to its end */
    dsh_error *err;
    int lock;            /* the repository's lock, or -1 */
    const char *scratch; /* a folder for temporary files, while the lock is held */
    const char *git;     /* the program and its environment, once it has been needed */
    GPtrArray *env;
    GStringChunk *strings;
    GArray *owned;
};

void job_init(struct job *job, dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err);
void job_clear(struct job *job);
void job_unlock(struct job *job);

/* Returns `thing`, which may be NULL, and releases it when the job ends. */
void *job_own(struct job *job, void *thing, GDestroyNotify release);
#define job_new(job, type) ((type *)job_own(job, g_new0(type, 1), g_free))
const char *job_copy(struct job *job, dsh_str text);
const char *job_printf(struct job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
dsh_buf *job_buf(struct job *job);
GArray *job_array(struct job *job, size_t item_size);
GPtrArray *job_list(struct job *job);
/* Keyed by strings, which it does not copy. */
GHashTable *job_table(struct job *job);
cJSON *job_json(struct job *job, cJSON *tree);
/* A path in the scratch folder that has not been used. */
const char *job_scratch_file(struct job *job);

/* The first few paths of a list, on one line. */
const char *job_names(struct job *job, const GPtrArray *paths);

#define job_fail(job, code, ...) dsh_fail((job)->err, code, __VA_ARGS__)
#define job_fail_errno(job, ...) dsh_fail_errno((job)->err, __VA_ARGS__)
#define job_fail_null(job, code, ...) (dsh_error_set((job)->err, code, __VA_ARGS__), NULL)

/* Loops over a GArray of `type`. */
#define EACH_ITEM(type, item, array)         \
    for (type *item = (type *)(array)->data; \
         (array)->len && item < (type *)(array)->data + (array)->len; item++)

/* Members of a JSON object. A missing text is "". What is replaced lasts as long as the job. */
const char *json_text(const cJSON *object, const char *key);
void json_put(struct job *job, cJSON *object, const char *key, cJSON *value);
void json_set(struct job *job, cJSON *object, const char *key, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void json_drop(struct job *job, cJSON *object, const char *key);
/* An array of at most `max` paths, for people to read: bytes that are not UTF-8 are replaced. */
cJSON *json_names(const GPtrArray *paths, size_t max);

/* A path as it is stored in JSON, percent-encoded, and the way back. */
const char *path_encode(struct job *job, const char *path);
const char *path_decode(struct job *job, const char *stored);

#endif
