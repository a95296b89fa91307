/* The command line: from argv to a command, and from its outcome to output and an exit code. */
#include "commands.h"
#include <dshlib/space.h>
#include <stdlib.h>
#include <unistd.h>

/* Commands with this prefix can refuse to let the folder's newest session stand for a
 * missing id. */
#define VETO_PREFIX "newest-check "

static void show_progress(G_GNUC_UNUSED void *data, const char *text)
{
    dsh_print_inert(stderr, "%s\n", text);
}

/* In a pipe the bytes stay as they are, so that a diff can be applied. */
static void print_line(dsh_str text)
{
    DSH_BUF(shown);

    if (isatty(STDOUT_FILENO))
        dsh_text_inert(&shown, text);
    else
        dsh_buf_add(&shown, text);
    if (shown.len && shown.ptr[shown.len - 1] != '\n')
        dsh_buf_putc(&shown, '\n');
    fwrite(shown.ptr, 1, shown.len, stdout);
}

static int run_in_session(dsh_ctx *ctx, const dsh_hook *hook, const char *id, dsh_invocation *call,
                          dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    DSH_ACQUIRE(dsh_sessions_v1, sessions, ctx, DSH_SESSIONS_V1);

    if (!sessions)
        return dsh_fail(err, DSH_E_CONFIG, "--session needs a row that provides " DSH_SESSIONS_V1);
    g_autofree char *cwd = id ? NULL : realpath(".", NULL);
    DSH_BUF(newest);

    if (cwd && dsh_space_vetoes(ctx, VETO_PREFIX, &(dsh_invocation){.cwd = cwd}, err) < 0)
        return -1;
    if (!id && !(cwd && sessions->newest(sessions, cwd, &newest)))
        return dsh_fail(
            err, DSH_E_USAGE,
            "no session has worked in this folder; go to its folder, or add --session ID");
    g_autoptr(dsh_session) session = sessions->open(sessions, id ?: newest.ptr, true, err);

    call->session = session;
    if (!session || command_run(ctx, hook, call, result, text, err) < 0)
        return -1;
    return session->sync(session, err);
}

static int run_found(dsh_ctx *ctx, const dsh_hook *hook, const char *const *words,
                     dsh_invocation *call, dsh_error *err)
{
    struct common_options common = {0};
    DSH_BUF(args);
    DSH_BUF(result);
    DSH_BUF(text);

    if (args_from_words(hook->table, words, &common, &args, err) < 0)
        return -1;
    call->args = args.str;
    call->wants_json = common.json;
    dsh_buf *rendered = common.json ? NULL : &text;

    if (common.help)
        help_command(hook->table, "dshc ", &text);
    else if ((common.session ||
                      ((const dsh_command_v1 *)hook->table)->flags & DSH_COMMAND_NEWEST_SESSION
                  ? run_in_session(ctx, hook, common.session, call, &result, rendered, err)
                  : command_run(ctx, hook, call, &result, rendered, err)) < 0)
        return -1;
    print_line(text.len || !common.json ? text.str : result.str);
    return fflush(stdout) == 0 ? 0 : dsh_fail_errno(err, "cannot write the output");
}

static bool asks_for_help(const char *word)
{
    return dsh_list_has(DSH_LIST("--help", "-h"), word);
}

static int run_words(dsh_ctx *ctx, const char *const *argv, dsh_invocation *call, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
    const dsh_launch_v1 *launch = ctx->service(ctx, DSH_LAUNCH_V1);
    bool is_default =
        !*argv || dsh_word_is_prose(*argv) || (**argv == '-' && !asks_for_help(*argv));
    const char *const *words = is_default ? DSH_LIST(launch->default_command) : argv;
    const dsh_hook *hook = command_find(all, &words);
    DSH_BUF(verbs);

    if (is_default)
        words = argv;
    if (hook) {
        g_autoptr(dsh_hooks) one = ctx->hooks(ctx, DSH_COMMAND_V1, hook->key);

        /* A front end runs for long, and must not keep every other command's row loaded. */
        g_clear_pointer(&all, dsh_hooks_release);
        return one->count ? run_found(ctx, one->items, words, call, err)
                          : dsh_fail(err, DSH_E_CONFIG, "the command has just been unloaded");
    }
    if (is_default)
        return dsh_fail(err, DSH_E_USAGE,
                        "no row offers `%s`, which plain `dshc` runs; try `dshc run PROMPT`, or "
                        "see `dshc help`",
                        launch->default_command ?: "");
    if (asks_for_help(*argv))
        return run_words(ctx, DSH_LIST("help"), call, err);
    if (!help_list(all, *argv, true, &verbs) || (argv[1] && !asks_for_help(argv[1])))
        return command_unknown(ctx, argv, "dshc ", err);
    dsh_print_inert(argv[1] ? stdout : stderr, "usage: dshc %s COMMAND\n\n%s", *argv, verbs.ptr);
    call->exit_code = argv[1] ? 0 : 2;
    return 0;
}

int shell_run(const dsh_main_v1 *self, const char *const *argv, dsh_cancel *interrupt)
{
    const struct commands *commands =
        (const struct commands *)((const char *)self - offsetof(struct commands, main));
    dsh_invocation call = {.cancel = interrupt, .in_shell = true, .progress = show_progress};
    DSH_BUF(json);
    dsh_error err;

    if (run_words(commands->ctx, argv, &call, &err) == 0)
        return call.exit_code;
    if (call.wants_json) {
        dsh_jsonf(&json, "{'ok':false,'error':{'code':%s,'message':%s}}", err.code, err.message);
        print_line(json.str);
    }
    dsh_print_inert(stderr, "dshc: %s\n", err.message);
    return dsh_exit_code(&err);
}
