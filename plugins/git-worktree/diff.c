/* The task's changes as patches for people to read, within fixed limits. */
#include "verbs.h"
#include <dshlib/diff.h>

enum {
    MAX_FILES = 200,
    MAX_PATCH_BYTES = 100 << 10,
    MAX_TOTAL_BYTES = 1 << 20,
    MAX_BLOB_BYTES = 8 << 20,
    MIN_PATCH_BYTES = 4096,
    NOTE_BYTES = 200, /* room for the line that ends a cut patch */
};

/* Returns 0 if it is not text that can be shown. */
static int read_text(struct task *task, const char *path, dsh_git_leaf leaf, dsh_buf *text)
{
    if (!leaf.mode || leaf.mode == DSH_GIT_SUBMODULE)
        return !leaf.mode;
    int found = task->store->blob(task->store, path, leaf.id, MAX_BLOB_BYTES, text);

    return found > 0 ? !memchr(text->ptr, '\0', text->len) : found;
}

/* Returns the length of the patch. */
static int64_t add_file(struct task *task, const dsh_git_change *change, size_t room, cJSON *files)
{
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(patch);
    DSH_BUF(json);
    dsh_diff_counts counts = {0};
    int is_text = read_text(task, change->path, change->before, &before);

    if (is_text > 0)
        is_text = read_text(task, change->path, change->after, &after);
    if (is_text < 0)
        return -1;
    if (is_text)
        counts = dsh_diff_unified(&patch, change->before.mode ? change->path : NULL,
                                  change->after.mode ? change->path : NULL, before.str, after.str,
                                  room - NOTE_BYTES);
    g_autofree char *valid = g_utf8_make_valid(patch.ptr, (gssize)patch.len);
    dsh_str shown = dsh_text_head(dsh_str_of(valid), room);
    const char *status = !change->before.mode ? "added"
                         : change->after.mode ? "modified"
                                              : "deleted";

    dsh_jsonf(
        &json,
        "{'path':%s,'status':%s,'mode':%s,'binary':%i,'added':%zu,'removed':%zu,'patch':%.*s}",
        change->path, status, dsh_op_printf(task->op, "%06o", change->after.mode), !is_text,
        counts.added, counts.removed, DSH_STR_ARG(shown));
    cJSON_AddItemToArray(files, dsh_json_tree(json.str));
    return (int64_t)shown.len;
}

/* Adds as many as fit, and returns their number. */
static int64_t add_files(struct task *task, const dsh_git_changes *changes, size_t room,
                         cJSON *files)
{
    size_t shown = 0;

    for (; shown < MIN(changes->len, MAX_FILES) && room >= MIN_PATCH_BYTES; shown++) {
        int64_t used = add_file(task, &changes->items[shown], MIN(room, MAX_PATCH_BYTES), files);

        if (used < 0)
            return -1;
        room -= (size_t)used;
    }
    return (int64_t)shown;
}

void diff_write(const cJSON *files, dsh_buf *text)
{
    DSH_JSON_EACH(file, files) {
        if (*json_text(file, "patch"))
            dsh_buf_puts(text, json_text(file, "patch"));
        else
            dsh_buf_printf(text, "%s: %s (%s, mode %s)\n", json_text(file, "path"),
                           json_text(file, "status"),
                           dsh_json_bool(file, "binary", false) ? "binary or large" : "no lines",
                           json_text(file, "mode"));
    }
}

const char *diff_text(struct task *task, const dsh_git_changes *changes)
{
    cJSON *files = dsh_op_json(task->op, cJSON_CreateArray());
    int64_t shown = add_files(task, changes, MAX_PATCH_BYTES, files);
    dsh_buf *text = dsh_op_buf(task->op);

    if (shown < 0)
        return NULL;
    diff_write(files, text);
    if ((size_t)shown < changes->len)
        dsh_buf_printf(text, "[%s not shown]\n",
                       task_count(task, changes->len - (size_t)shown, "more file"));
    return text->ptr;
}

int diff_run(struct task *task)
{
    dsh_op *op = task->op;
    cJSON *files = cJSON_AddArrayToObject(task->result, "files");

    struct work work;

    if (review_scan(task, &work) < 0)
        return -1;
    const cJSON *review = task_part(task, "review");
    bool is_stale =
        review && !dsh_same(json_text(review, "fingerprint"), snapshot_fingerprint(work.isolated));
    int64_t count = is_stale ? 0 : add_files(task, work.changes, MAX_TOTAL_BYTES, files);
    size_t shown = (size_t)count;

    if (count < 0)
        return -1;
    json_set(op, task->result, "stale", "%i", is_stale);
    json_set(op, task->result, "file_count", "%zu", (size_t)work.changes->len);
    json_set(op, task->result, "truncated", "%i", !is_stale && shown < work.changes->len);
    if (is_stale)
        task_say(task,
                 "The worktree has changed since its review; `dshc worktree continue %.8s` "
                 "drops the review.",
                 task->id);
    else if (shown < work.changes->len)
        task_say(task, "%s not shown.", task_count(task, work.changes->len - shown, "more file"));
    else if (!shown)
        task_say(task, "The task has changed nothing.");
    return 0;
}
