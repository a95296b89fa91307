/* --allow-host, --allow-read and --allow-write. */
#include "ui.h"

#define COMMAND "grant flags"

int grants_apply(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                 dsh_error *err)
{
    g_autoptr(dsh_hooks) found = ui->ctx->hooks(ui->ctx, DSH_COMMAND_V1, COMMAND);
    DSH_BUF(args);
    DSH_BUF(ignored);

    dsh_jsonf(&args, "{");
    for (const char *const *flag = DSH_LIST("allow_host", "allow_read", "allow_write"); *flag;
         flag++) {
        dsh_str values = dsh_json_member(call->args, *flag);

        if (values.len)
            dsh_jsonf(&args, "%s:%p", *flag + strlen("allow_"), &values);
    }
    dsh_jsonf(&args, "}");
    dsh_invocation own = {.args = args.str,
                          .cwd = session ? session->root(session) : call->cwd,
                          .cancel = call->cancel,
                          .in_shell = true};

    if (dsh_str_is(args.str, "{}"))
        return 0;
    if (!found->count)
        return dsh_fail(err, DSH_E_CONFIG,
                        "--allow-host, --allow-read and --allow-write need the row 'grants', which "
                        "this profile lacks");
    return ui->commands->run(ui->commands, COMMAND, &own, &ignored, NULL, err);
}
