/* `git diff`: one changed file. */
#include "scan.h"
#include <dshlib/space.h>

enum {
    MAX_SHOWN_BYTES = 256 << 10,
    MAX_READ_BYTES = 4 << 20, /* the filters see well past the cut */
};

/* To git, a path means all below it too, where a protected file could be. */
static const struct entry *find_entry(const struct status *status, const char *path, bool staged,
                                      dsh_error *err)
{
    const struct entry *found = NULL;
    bool is_folder = false;

    for (guint i = 0; i < status->entries->len; i++) {
        const struct entry *entry = &g_array_index(status->entries, struct entry, i);

        if (!dsh_same(entry->path, path))
            is_folder |= dsh_path_within(entry->path, path);
        else if ((staged ? entry->staged : entry->unstaged) != '.')
            found = entry;
    }
    if (is_folder)
        dsh_error_set(err, "not_a_file", "'%s' is or was a folder; name one file", path);
    else if (!found)
        dsh_error_set(err, "not_changed", "'%s' has no %s change; `git status` lists those that do",
                      path, staged ? "staged" : "unstaged");
    return is_folder ? NULL : found;
}

static int check_path(const struct scan *scan, dsh_session *session, const char *path,
                      dsh_error *err)
{
    const dsh_spaces_v1 *spaces = scan->op->ctx->service(scan->op->ctx, DSH_SPACES_V1);
    DSH_BUF(real);

    return spaces->resolve(spaces, session, scan->checkout->top, path, DSH_ACCESS_READ, &real, err);
}

static const dsh_git_process *read_diff(const struct scan *scan, dsh_session *session,
                                        const struct entry *entry, bool staged, dsh_error *err)
{
    const char *old_path = staged && entry->staged == 'R' ? entry->old_path : NULL;
    g_autofree char *local = g_strconcat("./", entry->path, NULL); /* "-" would mean stdin */

    if (old_path && check_path(scan, session, old_path, err) < 0)
        return NULL;
    if (staged)
        return scan_git(scan, DSH_LIST(SCAN_DIFF, "--cached", "--", entry->path, old_path),
                        MAX_READ_BYTES);
    if (entry->unstaged != '?')
        return scan_git(scan, DSH_LIST(SCAN_DIFF, "--", entry->path), MAX_READ_BYTES);
    return scan_git(scan,
                    DSH_LIST(SCAN_DIFF, "--no-relative", "--no-index", "--", "/dev/null",
                             dsh_same(entry->path, "-") ? local : entry->path),
                    MAX_READ_BYTES);
}

static int diff_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *given = dsh_json_string(args, "path", "");
    g_autofree char *whole = g_canonicalize_filename(given, call->cwd);
    bool staged = dsh_json_bool(args, "staged", false);
    SCAN(scan);
    STATUS(status);

    if (scan_begin(&scan, ctx, call, err) < 0 || check_path(&scan, call->session, whole, err) < 0)
        return -1;
    if (!scan.prefix)
        return dsh_fail(err, "not_a_repository", "%s is not in a git repository", call->cwd);
    if (status_read(&status, &scan) < 0)
        return -1;
    const char *below = dsh_path_within(whole, call->cwd) ? whole + strlen(call->cwd) : whole;
    const struct entry *entry = find_entry(&status, below + (*below == '/'), staged, err);
    const dsh_git_process *diff =
        entry ? read_diff(&scan, call->session, entry, staged, err) : NULL;

    if (!diff || dsh_make_showable(ctx, diff->out, err) < 0)
        return -1;
    dsh_str shown = dsh_text_head(diff->out->str, MAX_SHOWN_BYTES);

    dsh_jsonf(result, "{'path':%s,'staged':%i,'diff':%.*s,'truncated':%i}", entry->path, staged,
              DSH_STR_ARG(shown), shown.len < diff->out->len || diff->truncated);
    return 0;
}

static void diff_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    dsh_buf_puts(text, dsh_json_string(tree, "diff", ""));
    if (dsh_json_bool(tree, "truncated", false))
        dsh_buf_puts(text, "\n[The diff is cut at 256 KiB.]\n");
}

static const char diff_args[] =
    DSH_JSON({"required": ["path"], "properties": {
    "path": {"type": "string", "minLength": 1, "description": "A file that git status lists"},
    "staged": {"type": "boolean", "description": "Show its staged change"}}});

const dsh_command_v1 diff_command = {
    .name = "git diff",
    .summary = "Show the change in one file",
    .args_schema = diff_args,
    .positional = DSH_LIST("path"),
    .run = diff_run,
    .render = diff_render,
};
