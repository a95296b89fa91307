/* `!command` and the dock. Each is a call through the pipeline, on a thread of its own, so that the
 * composer stays usable and the view shows it as it runs. */
#include "workbench.h"
#include <dsh/process.h>

enum {
    DOCK_RESULTS = 20,
    SHELL_TIMEOUT_MS = 86400000, /* the person can stop it */
};

struct direct {
    dsh_ctx *ctx;
    dsh_projection *docked; /* of struct docked */
    dsh_workers workers;
    pthread_mutex_t lock; /* for the list */
    GSList *running;      /* of struct errand */
};

struct errand {
    struct direct *direct;
    dsh_session *session;
    const char *caller;
    char *command; /* of a `!command` */
    dsh_buf args;
    dsh_cancel *cancel, *ended;
};

static int run_call(dsh_ctx *ctx, dsh_session *session, const char *caller, dsh_cancel *cancel,
                    dsh_tool_request *request, dsh_error *err)
{
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    const dsh_tool_batch batch = {request, 1, session, .caller = caller, .cancel = cancel};

    return tools->run(tools, &batch, err);
}

static void write_shell_args(const char *command, dsh_buf *args)
{
    dsh_jsonf(args, "{'command':%s,'timeout_ms':%d}", command, SHELL_TIMEOUT_MS);
}

int direct_run(struct direct *direct, const dsh_invocation *call, const char *command,
               dsh_tool_request *request, dsh_error *err)
{
    DSH_BUF(args);

    write_shell_args(command, &args);
    *request = (dsh_tool_request){.name = "bash", .args = args.str};
    int outcome = run_call(direct->ctx, call->session, DSH_CALLER_USER, call->cancel, request, err);

    request->args = dsh_str_of("");
    return outcome;
}

static void errand_end(struct errand *errand)
{
    pthread_mutex_lock(&errand->direct->lock);
    errand->direct->running = g_slist_remove(errand->direct->running, errand);
    pthread_mutex_unlock(&errand->direct->lock);
    dsh_session_release(errand->session);
    dsh_cancel_release(errand->cancel);
    errand->ended->fire(errand->ended);
    dsh_cancel_release(errand->ended);
    dsh_buf_free(&errand->args);
    g_free(errand->command);
    g_free(errand);
}

static void errand_run(void *data)
{
    struct errand *errand = data;
    dsh_ctx *ctx = errand->direct->ctx;
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = errand->command ? "bash" : "run_command",
                                .args = errand->args.str};
    dsh_error err;
    int outcome = run_call(ctx, errand->session, errand->caller, errand->cancel, &request, &err);

    if (outcome == 0 && errand->command && !dsh_error_is(&request.error, DSH_E_DENIED))
        outcome = dsh_agent_tell(ctx, errand->session, DSH_INJECT, &err,
                                 "<context>The user ran a command themselves.\n$ %s\n%s</context>",
                                 errand->command, request.text.ptr);
    if (outcome < 0 && !ctx->stopping->fired(ctx->stopping))
        dsh_session_notice(errand->session, "error", "%s", err.message);
    errand_end(errand);
}

static int errand_begin(struct direct *direct, dsh_session *session, const char *command,
                        dsh_str args, dsh_error *err)
{
    dsh_cancel *stopping = direct->ctx->stopping;
    struct errand *errand = g_new(struct errand, 1);

    *errand = (struct errand){direct,
                              session->retain(session),
                              command ? DSH_CALLER_USER : DSH_CALLER_DOCK,
                              g_strdup(command),
                              .cancel = stopping->child(stopping, NULL, 0),
                              .ended = stopping->child(stopping, NULL, 0)};
    dsh_buf_add(&errand->args, args);
    pthread_mutex_lock(&direct->lock);
    direct->running = g_slist_prepend(direct->running, errand);
    pthread_mutex_unlock(&direct->lock);
    if (dsh_workers_run(&direct->workers, errand_run, errand, err) == 0)
        return 0;
    errand_end(errand);
    return -1;
}

int direct_begin_shell(struct direct *direct, dsh_session *session, const char *command,
                       dsh_error *err)
{
    DSH_BUF(args);

    if (!*command)
        return dsh_fail(err, DSH_E_USAGE, "type a command after the !, as in !git status");
    write_shell_args(command, &args);
    return errand_begin(direct, session, command, args.str, err);
}

static bool is_unlisted(dsh_ctx *ctx, dsh_session *session, dsh_str args)
{
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = "run_command", .args = args};
    const dsh_tool_batch batch = {&request, 1, session, .caller = DSH_CALLER_DOCK,
                                  .cancel = ctx->stopping};
    DSH_BUF(report);

    return tools->explain(tools, &batch, &report, NULL) == 0 &&
           dsh_str_is(dsh_json_member(report.str, "rule"), "\"shell:allowed_binaries\"");
}

static void offer_to_allow(const char *binary, dsh_buf *result)
{
    g_autofree char *quoted = g_shell_quote(binary);

    dsh_jsonf(result, "'confirm':{'title':'Allow %s?','label':'Allow','line':'/dock allow %s'",
              binary, quoted);
    dsh_jsonf(result, "'text':%s}",
              "The dock runs only the programs that shell.json lists, and /dock allow PROGRAM adds "
              "one. The agent can then ask to run it too.");
}

int direct_begin_dock(struct direct *direct, dsh_session *session, const char *line,
                      dsh_buf *result, dsh_error *err)
{
    const dsh_process_v1 *process = direct->ctx->service(direct->ctx, DSH_PROCESS_V1);
    g_auto(GStrv) words = NULL;
    DSH_BUF(binary);
    DSH_BUF(args);

    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return dsh_fail(err, DSH_E_USAGE, "type a program and its arguments, and close any quotes");
    /* The allowlist has whole paths, and people type names. */
    if (*words[0] == '/')
        dsh_buf_puts(&binary, words[0]);
    else if (strchr(words[0], '/'))
        return dsh_fail(err, DSH_E_USAGE,
                        "the dock takes a program's name or its whole path; to run "
                        "a script of the space, send !%s",
                        line);
    else if (process->find(process, words[0], session->root(session), &binary, err) < 0)
        return -1;
    dsh_jsonf(&args, "{'binary':%s,'args':", binary.ptr);
    dsh_json_list(&args, (const char *const *)words + 1);
    dsh_jsonf(&args, "}");
    if (!is_unlisted(direct->ctx, session, args.str))
        return errand_begin(direct, session, NULL, args.str, err) ?: 1;
    offer_to_allow(binary.ptr, result);
    return 0;
}

static bool stop_errands(struct direct *direct, const dsh_session *session, const char *caller)
{
    bool stopped = false;
    DSH_LOCK(&direct->lock);

    for (const GSList *link = direct->running; link; link = link->next) {
        const struct errand *errand = link->data;

        if (errand->session != session || !dsh_same(errand->caller, caller))
            continue;
        errand->cancel->fire(errand->cancel);
        stopped = true;
    }
    return stopped;
}

static int cancel_run(void *data, dsh_invocation *call, dsh_buf *result,
                      G_GNUC_UNUSED dsh_error *err)
{
    struct direct *direct = data;
    const dsh_agent_v1 *agent = direct->ctx->service(direct->ctx, DSH_AGENT_V1);
    bool in_dock = dsh_str_is(dsh_json_member(call->args, "dock"), "true");
    bool stopped = stop_errands(direct, call->session, in_dock ? DSH_CALLER_DOCK : DSH_CALLER_USER);

    stopped |= !in_dock && agent->cancel(agent, call->session);
    dsh_jsonf(result, "{'stopped':%i", stopped);
    return dsh_result_end(result, stopped ? "Stopping." : "Nothing is running here.");
}

/* A token that fires with `other`, or when a `!command` of the session ends; NULL if none runs. */
static dsh_cancel *until_shell_ends(struct direct *direct, const dsh_session *session,
                                    dsh_cancel *other)
{
    DSH_LOCK(&direct->lock);

    for (const GSList *link = direct->running; link; link = link->next) {
        const struct errand *errand = link->data;

        if (errand->session == session && errand->command)
            return errand->ended->child(errand->ended, other, 0);
    }
    return NULL;
}

static int wait_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    struct direct *direct = data;

    while (dsh_cancel_check(direct->ctx->stopping, err) == 0) {
        bool stopped = dsh_cancel_check(call->cancel, NULL) < 0 &&
                       stop_errands(direct, call->session, DSH_CALLER_USER);
        g_autoptr(dsh_cancel) token =
            until_shell_ends(direct, call->session, stopped ? NULL : call->cancel);

        if (!token)
            return 0;
        dsh_wait_fd(-1, 0, -1, token, NULL);
    }
    return -1;
}

/* The seqs of the dock's newest calls, as a ring. */
struct docked {
    int64_t seqs[DOCK_RESULTS];
    size_t count;
};

static int note_docked(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct docked *docked = state;

    if (dsh_str_is(dsh_json_member(event->data, "caller"), "\"" DSH_CALLER_DOCK "\""))
        docked->seqs[docked->count++ % DOCK_RESULTS] = event->seq;
    return 0;
}

static int dock_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct direct *direct = data;
    const dsh_view_v1 *view = direct->ctx->service(direct->ctx, DSH_VIEW_V1);
    DSH_PROJECT(struct docked, docked, direct->docked, call->session, err);

    if (!docked)
        return -1;
    dsh_jsonf(result, "{'blocks':[");
    for (size_t i = docked->count - MIN(docked->count, DOCK_RESULTS); i < docked->count; i++)
        if (view->whole(view, call->session, docked->seqs[i % DOCK_RESULTS], result, err) < 0)
            return -1;
    dsh_jsonf(result, "]}");
    return 0;
}

static const dsh_projection_type docked_type = {
    sizeof(struct docked), DSH_LIST(DSH_EVENT_TOOL_CALL), .apply = note_docked};

struct direct *direct_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 commands[] = {
        {"workbench cancel", "Stop the running turn and any !command",
         DSH_ARGS((), FLAG("dock", "Stop the dock's program instead")), .flags = IN_SESSION,
         .run = cancel_run},
        {"workbench wait", "Wait until no !command runs", .flags = IN_SESSION, .run = wait_run},
        {"workbench dock", "List the dock's newest calls", .flags = IN_SESSION, .run = dock_run},
    };
    struct direct *direct = dsh_ctx_alloc(ctx, sizeof *direct);

    *direct = (struct direct){ctx, dsh_projection_new(ctx, &docked_type), DSH_WORKERS_INIT,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, dsh_workers_join, &direct->workers);
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), direct, err) < 0 ? NULL
                                                                                        : direct;
}
