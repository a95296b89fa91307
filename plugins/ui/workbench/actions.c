/* The small commands: each is one call to a service that a socket cannot reach by itself. */
#include "workbench.h"
#include <dsh/credentials.h>
#include <dsh/git.h>
#include <dsh/prices.h>
#include <dsh/process.h>
#include <dsh/sandbox.h>
#include <dshlib/diff.h>

enum {
    PAGE_BLOCKS = 80,
    PAGE_BYTES = 1 << 20,
};

static const dsh_agent_v1 *agent_of(dsh_ctx *ctx)
{
    return ctx->service(ctx, DSH_AGENT_V1);
}

static int queue_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    return agent_of(data)->edit_inbox(
        agent_of(data), call->session, dsh_json_string(args, "id", ""),
        dsh_json_string(args, "action", ""), dsh_json_string(args, "text", NULL), err);
}

static int retry_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    dsh_session *session = call->session;
    g_autoptr(cJSON) end = dsh_session_latest(session, DSH_EVENT_TURN_END);
    bool has_finished =
        dsh_same(dsh_json_string(dsh_json_get(end, "reason"), "kind", "completed"), "completed") &&
        session->latest(session, DSH_EVENT_TURN_END, NULL) >=
            session->latest(session, DSH_EVENT_TURN_START, NULL);

    if (agent_of(data)->running(agent_of(data), session))
        return dsh_fail(err, "agent_busy", "a turn is running already");
    if (has_finished)
        return dsh_fail(err, "nothing_to_retry", "there is no unfinished turn to go on with");
    return dsh_agent_tell(data, session, DSH_QUEUE, err,
                          "The last turn did not finish. The user asks you to go on with it.");
}

static int blocks_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_view_v1 *view = ((dsh_ctx *)data)->service(data, DSH_VIEW_V1);

    return view->page(view, call->session, dsh_json_count(call->args, "end") ?: DSH_SEQ_END,
                      (dsh_view_limits){PAGE_BLOCKS, PAGE_BYTES}, result, err);
}

static int block_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_view_v1 *view = ((dsh_ctx *)data)->service(data, DSH_VIEW_V1);

    return view->whole(view, call->session, dsh_json_count(call->args, "seq"), result, err);
}

static int diff_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                    G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *patch = dsh_json_unquote(dsh_json_member(call->args, "patch"));

    dsh_jsonf(result, "{'diff':");
    dsh_diff_layout(dsh_str_of(patch), SIZE_MAX, result);
    dsh_jsonf(result, "}");
    return 0;
}

static int copy_line(void *result, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(result, event->line);
    return 0;
}

static int event_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                     dsh_error *err)
{
    int64_t seq = dsh_json_count(call->args, "seq");

    return call->session->read(call->session, seq, seq + 1, NULL, copy_line, result, err);
}

static int key_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_credentials_v1 *keys = ((dsh_ctx *)data)->service(data, DSH_CREDENTIALS_V1);
    g_autofree char *name = dsh_json_unquote(dsh_json_member(call->args, "name"));
    g_autofree char *value = dsh_json_unquote(dsh_json_member(call->args, "value"));
    int saved = keys->set(keys, name, dsh_str_of(value), err);

    explicit_bzero(value, strlen(value));
    dsh_jsonf(result, "{");
    return saved ?: dsh_result_end(result, "Saved %s.", name);
}

static const dsh_command_v1 commands[] = {
    {"workbench queue", "Change a waiting message",
     DSH_ARGS(("id", "action"),
              TEXT("id", "The message") "," TEXT("action", "edit, remove or steer") "," TEXT(
                  "text", "Its new text")),
     .flags = IN_SESSION, .run = queue_run},
    {"retry", "Go on with a turn that failed or was stopped", .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = retry_run},
    {"workbench event", "Read one event as it is logged",
     DSH_ARGS(("seq"), NUMBER("seq", "Its seq")), .flags = IN_SESSION, .run = event_run},
    {"workbench blocks", "Read a page of the view",
     DSH_ARGS((), NUMBER("end", "Only blocks before this seq")), .flags = IN_SESSION,
     .run = blocks_run},
    {"workbench block", "Read one block, with nothing cut",
     DSH_ARGS(("seq"), NUMBER("seq", "Its seq")), .flags = IN_SESSION, .run = block_run},
    {"workbench diff", "Lay out a patch", DSH_ARGS(("patch"), TEXT("patch", "A unified diff")),
     .flags = DSH_COMMAND_HIDDEN, .run = diff_run},
    {"workbench key", "Store a key",
     DSH_ARGS(("name", "value"), TEXT("name", "Its name") "," TEXT("value", "The key")),
     .flags = DSH_COMMAND_HIDDEN, .run = key_run},
};

static int workbench_start(dsh_ctx *ctx, dsh_error *err)
{
    struct direct *direct = direct_start(ctx, err);

    if (!direct || submit_start(ctx, direct, err) < 0 || review_start(ctx, direct, err) < 0 ||
        moves_start(ctx, err) < 0 || undo_start(ctx, err) < 0 || reports_start(ctx, err) < 0 ||
        typing_start(ctx, err) < 0 || worktrees_start(ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &state_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &complete_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &trajectory_command, 1, ctx, err) < 0)
        return -1;
    return watch_start(ctx, err);
}

DSH_PLUGIN(.id = "workbench", .summary = "The state and actions that all workbenches share",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_TOOLS_V1,
                             DSH_TRANSCRIPT_V1, DSH_CREDENTIALS_V1, DSH_PROCESS_V1, DSH_VIEW_V1,
                             DSH_GIT_V1),
           .uses = DSH_LIST(DSH_SANDBOX_V1, DSH_PRICES_V1, DSH_LLM_V1), .start = workbench_start);
