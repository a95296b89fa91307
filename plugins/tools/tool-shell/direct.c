/* run_command: one of the programs that shell.json lists, with no shell and no environment. */
#include "shell.h"
#include "split.h"

struct permit {
    char *binary; /* as listed, since some programs act by the name that they are run under */
    int64_t timeout_ms;
    size_t max_bytes;
};

static void permit_clear(struct permit *permit)
{
    g_free(permit->binary);
}

bool run_command_is_on(const struct shell *shell)
{
    DSH_LOCK(&shell->settings->lock);
    const cJSON *config = dsh_settings_get(shell->settings, NULL);

    return cJSON_GetArraySize(dsh_json_get(config, "allowed_binaries")) > 0;
}

static const char *find_listed(const cJSON *listed, const char *binary)
{
    g_autofree char *real = *binary == '/' ? realpath(binary, NULL) : NULL;

    if (dsh_json_has_string(listed, binary))
        return binary;
    DSH_JSON_EACH(entry, listed) {
        g_autofree char *entry_real = realpath(entry->valuestring, NULL);

        if (real && dsh_same(real, entry_real))
            return entry->valuestring;
    }
    return NULL;
}

static int read_permit(const struct shell *shell, const char *binary, struct permit *permit,
                       dsh_error *err)
{
    DSH_LOCK(&shell->settings->lock);
    const cJSON *config = dsh_settings_get(shell->settings, err);
    const cJSON *listed = dsh_json_get(config, "allowed_binaries");
    DSH_BUF(names);

    if (!config)
        return dsh_fail_prefix(err, "run_command is off until this is fixed: ");
    *permit = (struct permit){g_strdup(find_listed(listed, binary)),
                              dsh_json_int(config, "timeout_ms", 1),
                              (size_t)dsh_json_int(config, "max_output_bytes", 1)};
    if (permit->binary)
        return 0;
    dsh_json_print(&names, listed);
    return dsh_fail(err, DSH_E_DENIED,
                    "'%s' is not among the allowed_binaries of shell.json, which are %s", binary,
                    names.ptr);
}

/* The words to run, once the rules as they stand now permit them; else it denies the call. */
static char **permitted_words(const struct shell *shell, dsh_call *call, struct permit *permit,
                              dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    if (read_permit(shell, dsh_json_string(args, "binary", ""), permit, err) < 0) {
        call->decide(call, DSH_DENY, "shell:allowed_binaries", err->message);
        return NULL;
    }
    g_strv_builder_add(words, permit->binary);
    DSH_JSON_EACH(word, dsh_json_get(args, "args"))
        g_strv_builder_add(words, word->valuestring);
    return g_strv_builder_end(words);
}

static int write_line(const struct shell *shell, dsh_call *call, dsh_buf *line, dsh_error *err)
{
    DSH_CLEANUP(permit_clear) struct permit permit = {0};
    g_auto(GStrv) words = permitted_words(shell, call, &permit, err);

    for (char **word = words; word && *word; word++)
        split_add_word(line, *word);
    return words ? 0 : -1;
}

static int direct_prepare(void *data, dsh_call *call, dsh_error *err)
{
    DSH_BUF(line);
    DSH_BUF(subjects);

    if (write_line(data, call, &line, err) < 0)
        return -1;
    dsh_jsonf(&subjects, "[%s]", line.ptr);
    call->annotate(call, "subjects", subjects.str);
    return launch_prepare(data, call, false, err);
}

static int direct_preview(void *data, dsh_call *call, dsh_buf *json, dsh_error *err)
{
    DSH_BUF(line);

    if (write_line(data, call, &line, err) < 0)
        return -1;
    dsh_jsonf(json, "{'kind':'command','text':%s}", line.ptr);
    return 0;
}

static int direct_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    DSH_CLEANUP(permit_clear) struct permit permit = {0};
    g_auto(GStrv) words = permitted_words(data, call, &permit, err);
    const dsh_process_spec spec = {(const char *const *)words, .timeout_ms = permit.timeout_ms};

    return words ? launch_run(data, call, spec, permit.max_bytes, value, err) : -1;
}

static const char direct_input[] = DSH_JSON({"type": "object", "required": ["binary"], "properties": {
    "binary": {"type": "string", "description": "An absolute path that the user has allowed."},
    "args": {"type": "array", "items": {"type": "string"}, "maxItems": 4096}}});

const dsh_tool run_command_tool = {
    .name = "run_command",
    .description = "Run one program in the working folder, with no shell and no environment.",
    .input_schema = direct_input,
    .output_schema = outcome_schema,
    .risk = DSH_RISK_EXECUTE,
    .timeout_ms = -1,
    .prepare = direct_prepare,
    .preview = direct_preview,
    .run = direct_run,
    .render = outcome_render,
};

static int add_binary(void *binary, dsh_str current, dsh_buf *edited, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) listed = dsh_json_tree(dsh_json_member(current, "allowed_binaries"));
    DSH_BUF(list);

    dsh_jsonf(&list, "[");
    DSH_JSON_EACH(entry, listed)
        dsh_json_print(&list, entry);
    if (!dsh_json_has_string(listed, binary))
        dsh_jsonf(&list, "%s", (char *)binary);
    dsh_jsonf(&list, "]");
    dsh_json_with(edited, current, "allowed_binaries", list.str);
    return 0;
}

static int allow_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct shell *shell = data;
    g_autofree char *program = dsh_json_unquote(dsh_json_member(call->args, "program"));
    DSH_BUF(binary);

    if (*program == '/')
        dsh_buf_puts(&binary, program);
    else if (shell->process->find(shell->process, program, call->cwd, &binary, err) < 0)
        return -1;
    if (!g_file_test(binary.ptr, G_FILE_TEST_IS_EXECUTABLE))
        return dsh_fail(err, "program_not_found", "'%s' is no program", binary.ptr);
    if (shell->ctx->edit_settings(shell->ctx, add_binary, binary.ptr, err) < 0)
        return -1;
    dsh_jsonf(result, "{'binary':%s", binary.ptr);
    return dsh_result_end(result, "The dock and run_command can now run %s.", binary.ptr);
}

static const char allow_args[] =
    DSH_JSON({"required": ["program"], "properties": {
    "program": {"type": "string", "minLength": 1, "description": "Its name, or its whole path"}}});

const dsh_command_v1 allow_command = {"dock allow", "Let the dock and run_command run a program",
                                      allow_args, DSH_LIST("program"), .run = allow_run};
