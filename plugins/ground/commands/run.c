/* One use of a command: its arguments are checked, it runs, and its result is rendered. */
#include "commands.h"

/* Appends them to `filled`, with the schema's defaults. */
static int check_arguments(const dsh_command_v1 *command, const dsh_invocation *call,
                           dsh_buf *filled, dsh_error *err)
{
    g_autoptr(cJSON) schema = command_schema(command);
    g_autoptr(cJSON) args = dsh_json_parse(call->args, err);
    DSH_BUF(usage);

    if (args && !cJSON_IsObject(args))
        return dsh_fail(err, DSH_E_USAGE, "the arguments of a command are a JSON object");
    if (args && dsh_schema_check(schema, args, DSH_SCHEMA_CLOSED, NULL, err) == 0) {
        dsh_schema_fill(schema, call->args, filled);
        return 0;
    }
    help_usage(command, &usage);
    return dsh_fail(err, DSH_E_USAGE, "%s\nusage: %s%s", err->message,
                    call->in_shell ? "dshc " : "/", usage.ptr);
}

/* `ctx` is NULL for a shell. */
static void render_result(dsh_ctx *ctx, const dsh_command_v1 *command, dsh_str result,
                          dsh_buf *text)
{
    g_autofree char *message = dsh_json_unquote(dsh_json_member(result, "message"));

    if (command->render)
        command->render(result, text);
    else if (message && ctx)
        dsh_advice_for_workbench(ctx, message, text);
    else if (message)
        dsh_buf_puts(text, message);
    else
        dsh_json_pretty(text, result);
}

/* A worktree's folder goes when its work is delivered, and the user then stands in Local. */
static char *folder_of(dsh_session *session)
{
    const char *root = session->root(session);

    return g_file_test(root, G_FILE_TEST_IS_DIR) ? g_strdup(root) : dsh_session_project(session);
}

static int fail_with(dsh_ctx *ctx, const dsh_invocation *call, const dsh_error *why, dsh_error *err)
{
    DSH_BUF(advice);

    if (!call->in_shell)
        dsh_advice_for_workbench(ctx, why->message, &advice);
    return dsh_fail(err, why->code, "%s", call->in_shell ? why->message : advice.ptr);
}

int command_run(dsh_ctx *ctx, const dsh_hook *hook, dsh_invocation *call, dsh_buf *result,
                dsh_buf *text, dsh_error *err)
{
    const dsh_command_v1 *command = hook->table;
    g_autofree char *cwd = g_get_current_dir();
    g_autofree char *real_cwd = call->session ? folder_of(call->session) : realpath(cwd, NULL);
    g_autoptr(dsh_cancel) cancel = hook->stopping->child(hook->stopping, call->cancel, 0);
    dsh_invocation own = *call;
    DSH_BUF(args);
    DSH_BUF(value);
    dsh_error why = {0};

    own.cancel = cancel;
    own.args = call->args.len ? call->args : dsh_str_of("{}");
    if (!own.cwd)
        own.cwd = real_cwd ?: cwd;
    if (command->flags & DSH_COMMAND_SHELL_ONLY && !call->in_shell)
        return dsh_fail(err, DSH_E_USAGE, "run `dshc %s` from a shell", command->name);
    if (command->flags & DSH_COMMAND_NEEDS_SESSION && !call->session)
        return dsh_fail(err, DSH_E_USAGE, "`%s` acts on a session; %s", command->name,
                        call->in_shell ? "add --session ID" : "open one first");
    if (check_arguments(command, &own, &args, &why) < 0)
        return dsh_fail(err, why.code, "%s", why.message);
    own.args = args.str;
    if (command->run(hook->data, &own, &value, &why) < 0)
        return fail_with(ctx, call, &why, err);
    call->exit_code = own.exit_code;
    dsh_buf_add(result, value.str);
    if (text && value.len)
        render_result(call->in_shell ? NULL : ctx, command, value.str, text);
    return 0;
}
