/* /review and /init: tasks whose wording we supply. */
#include "workbench.h"
#include <dsh/masking.h>
#include <dshlib/git.h>

/* The person sees this command in the transcript. */
#define DIFF "git diff --no-ext-diff --no-textconv --stat -p"
#define UNTRACKED " && git ls-files -o --exclude-standard"

static const char review_task[] =
    "Review these changes. In this turn you can only read and search. Read around the changes "
    "where you need to, and any untracked file, listed after them, that belongs to them. Report "
    "faults that they bring in: wrong results, lost data, holes in security, and missing tests. "
    "Put the worst first, and give each its file, line and the input that shows it. If you find "
    "none, say so.";

static const char init_task[] =
    "Draft AGENTS.md at the top of this folder, for coding agents that will work here. First "
    "read the README, the build and CI files, and some of the code. Give the commands that "
    "build, test and lint, with how to run one test; where things are; and the conventions that "
    "the code does not make obvious. Write only what you have seen, in under 60 lines. If "
    "AGENTS.md or CLAUDE.md exists, improve that file and keep what it says.";

struct review {
    dsh_ctx *ctx;
    struct direct *direct;
};

/* The transcript shows what was typed, and the task as something attached to it. */
static int send_task(dsh_ctx *ctx, const dsh_invocation *call, const char *typed, const char *task,
                     dsh_error *err)
{
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    DSH_BUF(message);

    dsh_jsonf(&message,
              "{'content':[{'type':'text','text':%s},{'type':'text','text':%s,'reference':'"
              "instructions'}]}",
              typed, task);
    return agent->send(agent, call->session, message.str, DSH_QUEUE, err);
}

static int check_idle(dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);

    if (call->in_shell)
        return dsh_fail(err, DSH_E_USAGE, "this is for a workbench, which plain `dshc` opens");
    if (agent->running(agent, call->session))
        return dsh_fail(err, "agent_busy", "a turn is running; stop it, or wait for its end");
    return 0;
}

/* The row that has plan mode is the one that holds a review to reading. */
static int mark_next_turn(dsh_ctx *ctx, dsh_session *session, dsh_error *err)
{
    g_autoptr(dsh_hooks) keeper = ctx->hooks(ctx, DSH_COMMAND_V1, "plan");

    if (!keeper->count)
        return dsh_fail(err, DSH_E_CONFIG, "a review needs the row 'plan-mode', which is off");
    return dsh_session_log(session, err, DSH_EVENT_REVIEW_TURN, "{'turn':%ld}",
                           dsh_session_turn(session, DSH_EVENT_TURN_START) + 1);
}

/* Before the first commit, every file is new. */
static const char *uncommitted_base(dsh_git_checkout *checkout)
{
    const dsh_git_process *head = dsh_git_run(
        checkout, DSH_LIST("rev-parse", "-q", "--verify", "HEAD"), .flags = DSH_GIT_MAY_SAY_NO);

    if (!head || !head->code)
        return head ? "HEAD" : NULL;
    return dsh_git_line(dsh_git_run(checkout, DSH_LIST("hash-object", "-t", "tree", "/dev/null")));
}

/* Another branch is reviewed against this one, unless it has nothing new; then it is the base. */
static const char *branch_range(dsh_git_checkout *checkout, const char *branch)
{
    dsh_op *op = checkout->op;
    const dsh_git_process *found = dsh_git_run(
        checkout, DSH_LIST("rev-parse", "-q", "--verify", dsh_op_printf(op, "%s^{commit}", branch)),
        .flags = DSH_GIT_MAY_SAY_NO);

    if (!found)
        return NULL;
    if (found->code) {
        dsh_error_set(op->err, "no_changes", "there is no branch %s", branch);
        return NULL;
    }
    bool is_base = dsh_list_has(DSH_LIST("main", "master"), basename(branch)) ||
                   dsh_git_contains(checkout, "HEAD", dsh_git_line(found)) > 0;

    return dsh_op_printf(op, is_base ? "%s...HEAD" : "HEAD...%s", branch);
}

/* Masking knows a file's present secrets, and a diff would show its old ones too. */
static bool holds_secrets(dsh_ctx *ctx, const char *path)
{
    g_autoptr(dsh_hooks) readers = ctx->hooks(ctx, DSH_SECRET_READER_V1, NULL);

    DSH_EACH_HOOK(hook, readers)
        if (((const dsh_secret_reader_v1 *)hook->table)->wants(hook->data, path))
            return true;
    return false;
}

/* The changed files that the model must not be handed. Rules on paths do not bind a command. */
static dsh_names *find_closed(dsh_git_checkout *checkout, dsh_session *session, const char *range)
{
    dsh_op *op = checkout->op;
    const dsh_tools_v1 *tools = op->ctx->service(op->ctx, DSH_TOOLS_V1);
    const dsh_tool_batch who = {.session = session, .caller = "reference", .cancel = op->cancel};
    const dsh_git_process *listing =
        checkout->run_filters_in(checkout, NULL) < 0
            ? NULL
            : dsh_git_run(checkout, DSH_LIST("diff", "--name-only", "-z", "--relative",
                                             "--no-renames", "--ignore-submodules", range, "--"));
    dsh_names *closed = dsh_op_names(op);

    if (!listing)
        return NULL;
    dsh_str rest = listing->out->str;

    for (const char *path; (path = dsh_git_next_field(&rest));)
        if (holds_secrets(op->ctx, path) ||
            dsh_tools_check_path(tools, &who, "read_file", path, NULL) < 0)
            dsh_names_add(closed, path);
    return closed;
}

/* The command that shows the changes, and the files that it leaves out. It runs as the person's
 * own, so filters and the rules on commands hold. */
static const char *choose_command(dsh_op *op, dsh_session *session, const char *branch,
                                  dsh_names **closed)
{
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);
    dsh_git_checkout *checkout = git->at(git, op, session->root(session));
    const char *range = branch ? branch_range(checkout, branch) : uncommitted_base(checkout);
    dsh_buf *command = dsh_op_buf(op);

    if (!range || !(*closed = find_closed(checkout, session, range)))
        return NULL;
    g_autofree char *quoted = g_shell_quote(range);

    dsh_buf_printf(command, DIFF " %s -- .", branch ? quoted : range);
    DSH_EACH(path, *closed) {
        g_autofree char *pathspec = g_shell_quote(dsh_op_printf(op, ":(exclude,literal)%s", *path));

        dsh_buf_printf(command, " %s", pathspec);
    }
    dsh_buf_puts(command, branch ? "" : UNTRACKED);
    return command->ptr;
}

static int review_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                      dsh_error *err)
{
    const struct review *review = data;
    g_autofree char *branch = dsh_json_unquote(dsh_json_member(call->args, "branch"));
    DSH_OP(op, review->ctx, call->cancel, err);
    DSH_CLEANUP(dsh_tool_request_clear) dsh_tool_request diff = {0};
    dsh_names *closed;

    if (check_idle(review->ctx, call, err) < 0)
        return -1;
    const char *command = choose_command(op, call->session, branch, &closed);

    if (!command || direct_run(review->direct, call, command, &diff, err) < 0)
        return -1;
    if (*diff.error.code || !dsh_str_is(dsh_json_member(diff.value.str, "exit_code"), "0"))
        return dsh_fail(err, "no_changes", "git could not show the changes: %.*s",
                        (int)strcspn(diff.text.ptr, "\n"), diff.text.ptr);
    const char *left_out =
        closed->len
            ? dsh_op_printf(op, "These changed too, but hold secrets or may not be read: %s",
                            dsh_names_line(op, closed))
            : "";
    bool is_empty = dsh_str_is(dsh_json_member(diff.value.str, "output"), "\"\"");

    if (is_empty && closed->len)
        return dsh_fail(err, "no_changes", "there is nothing to show. %s", left_out);
    if (is_empty)
        return dsh_fail(err, "no_changes",
                        branch ? "that branch and this one do not differ"
                               : "nothing is uncommitted; /review BRANCH reviews a branch");
    g_autofree char *typed = g_strconcat("/review", branch ? " " : NULL, branch, NULL);
    g_autofree char *task =
        g_strdup_printf("%s\n\n<changes>\n%s%s</changes>", review_task, diff.text.ptr, left_out);

    if (mark_next_turn(review->ctx, call->session, err) < 0)
        return -1;
    if (send_task(review->ctx, call, typed, task, err) == 0)
        return 0;
    dsh_session_log(call->session, NULL, DSH_EVENT_REVIEW_TURN, "{'turn':0}");
    return -1;
}

static int init_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = ((struct review *)data)->ctx;

    return check_idle(ctx, call, err) ?: send_task(ctx, call, "/init", init_task, err);
}

static const char review_args[] = DSH_JSON({"properties": {
    "branch": {"type": "string", "pattern": "^[^-]", "description": "A branch to review, or the one that this branch started from"}}});

static const dsh_command_v1 commands[] = {
    {"review", "Review the uncommitted changes, or a branch, and change nothing", review_args,
     DSH_LIST("branch"), .flags = DSH_COMMAND_NEEDS_SESSION, .run = review_run},
    {"init", "Have the agent draft AGENTS.md for this project", .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = init_run},
};

int review_start(dsh_ctx *ctx, struct direct *direct, dsh_error *err)
{
    struct review *review = dsh_ctx_alloc(ctx, sizeof *review);

    *review = (struct review){ctx, direct};
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), review, err);
}
