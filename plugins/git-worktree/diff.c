/* The task's changes as patches for people to read, within fixed limits. */
#include "verbs.h"
#include <dshlib/diff.h>
#include <sys/stat.h>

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

static const char *kind_of(uint32_t mode)
{
    return mode == DSH_GIT_SUBMODULE ? "submodule"
           : S_ISLNK(mode)           ? "link"
           : mode & S_IXUSR          ? "executable"
                                     : "plain file";
}

/* What the patch does not show; "" if it shows everything. */
static const char *note_of(struct task *task, const dsh_git_change *change, bool is_text,
                           bool is_empty)
{
    uint32_t before = change->before.mode, after = change->after.mode, mode = after ?: before;
    const char *content = mode == DSH_GIT_SUBMODULE ? ""
                          : !is_text                ? "binary or large"
                          : is_empty                ? "empty"
                                                    : "";
    const char *kind = before && after && before != after
                           ? dsh_op_printf(task->op, "%s, was %s", kind_of(after), kind_of(before))
                       : !S_ISREG(mode) || (mode & S_IXUSR && !before) ? kind_of(mode)
                                                                       : "";

    return dsh_op_printf(task->op, "%s%s%s", kind, *kind && *content ? "; " : "", content);
}

/* Returns the length of the patch. With no room for one, the file has `patch: null`. */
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
                                  MAX(room, MIN_PATCH_BYTES) - NOTE_BYTES);
    g_autofree char *valid = g_utf8_make_valid(patch.ptr, (gssize)patch.len);
    dsh_str shown = dsh_text_head(dsh_str_of(valid), room);
    const char *status = !change->before.mode ? "added"
                         : change->after.mode ? "modified"
                                              : "deleted";

    dsh_jsonf(&json, "{'path':%s,'status':%s,'mode':%s,'binary':%i,'added':%zu,'removed':%zu",
              change->path, status, dsh_op_printf(task->op, "%06o", change->after.mode), !is_text,
              counts.added, counts.removed);
    dsh_jsonf(&json, "'note':%s", note_of(task, change, is_text, !before.len && !after.len));
    if (room || !patch.len)
        dsh_jsonf(&json, "'patch':%.*s}", DSH_STR_ARG(shown));
    else
        dsh_jsonf(&json, "'patch':null}");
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
        const char *note = json_text(file, "note"), *patch = json_text(file, "patch");

        if (*note || !*patch)
            dsh_buf_printf(text, "%s: %s%s%s%s\n", json_text(file, "path"),
                           json_text(file, "status"), *note ? " (" : "", note, *note ? ")" : "");
        dsh_buf_puts(text, patch);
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

static int add_named(struct task *task, const dsh_git_changes *changes, const char *path,
                     cJSON *files)
{
    for (size_t i = 0; i < changes->len; i++)
        if (dsh_same(changes->items[i].path, path))
            return add_file(task, &changes->items[i], MAX_BLOB_BYTES, files) < 0 ? -1 : 0;
    return task_fail(task, DSH_E_USAGE, "the task has not changed '%s'", path);
}

/* With `all`, the files past the limits are listed too. Returns how many have their patch. */
static int64_t add_listing(struct task *task, const dsh_git_changes *changes, cJSON *files)
{
    int64_t shown = add_files(task, changes, MAX_TOTAL_BYTES, files);

    for (size_t i = (size_t)shown; shown >= 0 && task_flag(task, "all") && i < changes->len; i++)
        if (add_file(task, &changes->items[i], 0, files) < 0)
            return -1;
    return shown;
}

int diff_run(struct task *task)
{
    dsh_op *op = task->op;
    cJSON *files = cJSON_AddArrayToObject(task->result, "files");
    const char *path = dsh_json_string(task->args, "path", NULL);
    struct work work;

    if (review_scan(task, &work) < 0)
        return -1;
    const cJSON *review = task_part(task, "review");
    bool is_stale =
        review && !dsh_same(json_text(review, "fingerprint"), snapshot_fingerprint(work.isolated));
    bool is_withheld = is_stale && !task_flag(task, "all");

    json_set(op, task->result, "stale", "%i", is_stale);
    json_set(op, task->result, "file_count", "%zu", (size_t)work.changes->len);
    if (path)
        return add_named(task, work.changes, path, files);
    int64_t shown = is_withheld ? 0 : add_listing(task, work.changes, files);

    if (shown < 0)
        return -1;
    size_t left_out = is_withheld ? 0 : work.changes->len - (size_t)shown;

    json_set(op, task->result, "truncated", "%i", left_out > 0);
    if (is_withheld)
        task_say(task,
                 "The worktree has changed since its review; `dshc worktree continue %.8s` "
                 "drops the review, and --all shows the changes as they are now.",
                 task->id);
    else if (is_stale)
        task_say(task, "The worktree has changed since its review, and is shown as it is now.");
    if (left_out)
        task_say(task, "%s not shown; --all lists every file, and --path shows one.",
                 task_count(task, left_out, "more file"));
    if (!is_stale && !work.changes->len)
        task_say(task, "The task has changed nothing.");
    return 0;
}
