#include "scan.h"

enum {
    TIMEOUT_MS = 5000
};

static int explain_failure(const struct scan *scan)
{
    dsh_op *op = scan->op;

    if (op->cancel->timed_out(op->cancel))
        return dsh_op_fail(op, "timeout", "git did not answer within %d s", TIMEOUT_MS / 1000);
    return dsh_error_is(op->err, "git_error")
               ? dsh_op_fail(op, "git_failed", "%s", op->err->message)
               : -1;
}

const dsh_git_process *scan_git(const struct scan *scan, const char *const *args, size_t max_bytes)
{
    dsh_names *words = dsh_op_names(scan->op);

    /* A diff would otherwise write the index. */
    for (const char *const *word =
             DSH_LIST("-c", "core.quotePath=false", "-c", "diff.autoRefreshIndex=false");
         *word; word++)
        dsh_names_add(words, *word);
    do
        dsh_names_add(words, *args);
    while (*args++);
    const dsh_git_process *process = dsh_git_run(
        scan->checkout, words->items, .env = DSH_LIST("LC_ALL=C", "GIT_LITERAL_PATHSPECS=1"),
        .flags = DSH_GIT_MAY_SAY_NO | DSH_GIT_OFFLINE, .max_bytes = max_bytes);

    if (!process)
        explain_failure(scan);
    return process;
}

int scan_begin(struct scan *scan, dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    const dsh_git_v1 *git = ctx->service(ctx, DSH_GIT_V1);
    dsh_op *op = scan->op = dsh_op_begin(ctx, NULL, err);

    op->cancel = dsh_op_own(op, ctx->stopping->child(ctx->stopping, call->cancel, TIMEOUT_MS),
                            (GDestroyNotify)dsh_cancel_release);
    scan->checkout = git->at(git, op, call->cwd);
    const char *place = dsh_git_line(
        scan_git(scan, DSH_LIST("rev-parse", "--is-inside-work-tree", "--show-prefix"), 0));

    if (!place)
        return strstr(err->message, "not a git repository (or any") ? 0 : -1;
    if (!g_str_has_prefix(place, "true\n"))
        return 0;
    scan->prefix = place + strlen("true\n");
    return scan->checkout->run_filters_in(scan->checkout, NULL) < 0 ? explain_failure(scan) : 0;
}

void scan_clear(struct scan *scan)
{
    g_clear_pointer(&scan->op, dsh_op_end);
}
