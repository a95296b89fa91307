/* `dshc doctor`: checks what the agent needs, and names the fix for each thing that is wrong.
 *
 * A plugin adds a check as a hidden command named "check NAME", whose result is
 * {status: "ok"|"warn"|"fail", message, fix?}. */
#include <dsh/llm.h>
#include <dshlib.h>
#include <unistd.h>

#define CHECK_PREFIX "check "

enum {
    MODEL_TIMEOUT_MS = 30000,
    FEW_TOKENS = 16
};

static void report(dsh_buf *result, const char *name, const char *status, const char *message,
                   const char *fix)
{
    dsh_jsonf(result, "{'name':%s,'status':%s,'message':%s", name, status, message);
    if (fix)
        dsh_jsonf(result, "'fix':%s", fix);
    dsh_jsonf(result, "}");
}

/* NULL, with `err` set, if it fails. */
static cJSON *run_command(dsh_ctx *ctx, const dsh_invocation *call, const char *name,
                          dsh_error *err)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    dsh_invocation own = {.cwd = call->cwd, .cancel = call->cancel};
    DSH_BUF(json);

    return commands->run(commands, name, &own, &json, NULL, err) < 0 ? NULL
                                                                     : dsh_json_tree(json.str);
}

static void check_config(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *result)
{
    dsh_error err;
    g_autoptr(cJSON) tree = run_command(ctx, call, "config check", &err);
    const cJSON *problems = dsh_json_get(tree, "problems");

    DSH_JSON_EACH(problem, problems)
        report(result, "config", "fail", problem->valuestring,
               "mend the layer or settings file that it names");
    if (!tree)
        report(result, "config", "warn", err.message, "enable the row 'admin'");
    else if (!cJSON_GetArraySize(problems))
        report(result, "config", "ok", "the layers and settings are valid", NULL);
}

static int check_writable(const char *folder, dsh_error *err)
{
    if (dsh_dir_make(folder, err) < 0)
        return -1;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return dsh_fail(err, "io", "'%s' is not a folder", folder);
    return access(folder, W_OK) < 0 ? dsh_fail_errno(err, "cannot write '%s'", folder) : 0;
}

static void check_home(const dsh_ctx *ctx, dsh_buf *result)
{
    g_autofree char *sessions = g_build_filename(ctx->home, "sessions", NULL);
    dsh_error err;

    if (check_writable(ctx->home, &err) < 0 || check_writable(sessions, &err) < 0)
        report(result, "home", "fail", err.message, "make it a writable folder, or set DSHC_HOME");
    else
        report(result, "home", "ok", ctx->home, NULL);
}

/* A filter that cannot do its work, as with a damaged store of keys, lets no message pass. */
static void check_filters(dsh_ctx *ctx, dsh_buf *result)
{
    DSH_BUF(text);
    dsh_error err;

    dsh_buf_puts(&text, "Say OK.");
    if (dsh_filter_text(ctx, DSH_TEXT_MESSAGE, &text, &err) < 0)
        report(result, "filters", "fail", err.message,
               "mend what it names, as every message is refused until then");
}

static int ask_model(const dsh_llm_v1 *llm, const dsh_model *model, dsh_cancel *cancel,
                     dsh_error *err)
{
    g_autoptr(dsh_cancel) timed = cancel->child(cancel, NULL, MODEL_TIMEOUT_MS);
    DSH_BUF(message);
    DSH_BUF(encoded);
    DSH_BUF(reply);

    dsh_message_write(&message, dsh_str_of("Say OK."), NULL);
    if (llm->encode(llm, model, message.str, &encoded, err) < 0)
        return -1;
    const dsh_llm_request request = {.model = model,
                                     .messages = encoded.str,
                                     .max_tokens = FEW_TOKENS,
                                     .cancel = timed,
                                     .once = true};

    return llm->complete(llm, &request, &reply, err);
}

static void check_model(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *result)
{
    DSH_ACQUIRE(dsh_llm_v1, llm, ctx, DSH_LLM_V1);
    dsh_error err = {.message = "no row provides " DSH_LLM_V1};
    g_autofree char *wanted = dsh_json_unquote(dsh_json_member(call->args, "model"));
    dsh_model model;

    if (!llm || llm->select(llm, NULL, wanted, &model, &err) < 0) {
        report(result, "model", "fail", err.message, "`dshc model list` shows what can be used");
        return;
    }
    if (model.stand_in) {
        g_autoptr(cJSON) models = run_command(ctx, call, "model list", &err);

        report(result, "key", "fail", "the default model has no key",
               dsh_json_string(models, "advice", NULL));
        return;
    }
    g_autofree char *name = g_strdup_printf("%s/%s", model.provider, model.id);
    g_autofree char *answers = g_strconcat(name, " answers", NULL);

    report(result, "key", "ok", "the model has what it needs", NULL);
    if (dsh_str_is(dsh_json_member(call->args, "offline"), "true"))
        report(result, "model", "ok", name, NULL);
    else if (ask_model(llm, &model, call->cancel, &err) < 0)
        report(result, "model", "fail", err.message, "check the key, the model's name and the URL");
    else
        report(result, "model", "ok", answers, NULL);
}

static void run_other_checks(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *result)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);

    DSH_EACH_HOOK(hook, all) {
        dsh_error err = {.message = "it gave no result"};

        if (!g_str_has_prefix(hook->key, CHECK_PREFIX))
            continue;
        g_autoptr(cJSON) found = run_command(ctx, call, hook->key, &err);

        report(result, hook->key + strlen(CHECK_PREFIX), dsh_json_string(found, "status", "fail"),
               dsh_json_string(found, "message", err.message), dsh_json_string(found, "fix", NULL));
    }
}

static int doctor_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_jsonf(result, "{'checks':[");
    check_config(ctx, call, result);
    check_home(ctx, result);
    check_filters(ctx, result);
    check_model(ctx, call, result);
    run_other_checks(ctx, call, result);
    dsh_jsonf(result, "]}");
    for (dsh_json_walk check = {.rest = dsh_json_member(result->str, "checks")};
         dsh_json_next(&check);)
        call->exit_code |= dsh_str_is(dsh_json_member(check.value, "status"), "\"fail\"");
    return dsh_cancel_check(call->cancel, err);
}

static void doctor_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(check, dsh_json_get(tree, "checks")) {
        dsh_buf_printf(text, "%-5s %-8s %s\n", dsh_json_string(check, "status", ""),
                       dsh_json_string(check, "name", ""), dsh_json_string(check, "message", ""));
        if (dsh_json_get(check, "fix"))
            dsh_buf_printf(text, "%-14s fix: %s\n", "", dsh_json_string(check, "fix", ""));
    }
}

static const dsh_command_v1 command = {
    .name = "doctor",
    .summary = "Check the config, key, model, sandbox and git",
    .args_schema = DSH_JSON({"properties": {
        "model": {"type": "string", "description": "The model to check, if not the default"},
        "offline": {"type": "boolean", "description": "Send the model no test request"}}}),
         .run = doctor_run, .render = doctor_render,
};

static int doctor_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, &command, 1, ctx, err);
}

DSH_PLUGIN(.id = "doctor", .summary = "Checks the installation, and names each fix",
           .needs = DSH_LIST(DSH_COMMANDS_V1), .uses = DSH_LIST(DSH_LLM_V1), .start = doctor_start);
