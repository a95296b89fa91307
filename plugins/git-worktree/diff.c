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
static int read_text(dsh_git_store *store, dsh_git_leaf leaf, dsh_buf *text)
{
    if (!leaf.mode || leaf.mode == DSH_GIT_SUBMODULE)
        return !leaf.mode;
    int found = store->blob(store, leaf.id, MAX_BLOB_BYTES, text);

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
    int is_text = read_text(task->store, change->before, &before);

    if (is_text > 0)
        is_text = read_text(task->store, change->after, &after);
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

int diff_run(struct task *task)
{
    dsh_op *op = task->op;
    cJSON *files = cJSON_AddArrayToObject(task->result, "files");
    size_t room = MAX_TOTAL_BYTES, shown = 0;
    struct work work;

    if (review_scan(task, &work) < 0)
        return -1;
    const cJSON *review = task_part(task, "review");
    bool is_stale =
        review && !dsh_same(json_text(review, "fingerprint"), snapshot_fingerprint(work.isolated));

    for (; !is_stale && shown < MIN(work.changes->len, MAX_FILES) && room >= MIN_PATCH_BYTES;
         shown++) {
        int64_t used =
            add_file(task, &work.changes->items[shown], MIN(room, MAX_PATCH_BYTES), files);

        if (used < 0)
            return -1;
        room -= (size_t)used;
    }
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
