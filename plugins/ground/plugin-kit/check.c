/* dshc plugin check: tests a plugin's side of the contract, in a child process. */
#include "kit.h"

enum {
    CHILD_LIMIT_MS = 30000,
    MAX_OUTPUT_BYTES = 16 << 20,
    SHOWN_STDERR_BYTES = 600,
};

int run_dshc(dsh_ctx *ctx, const char *home, const char *const *args, dsh_cancel *cancel,
             dsh_process_output *output, dsh_error *err)
{
    DSH_ACQUIRE(dsh_process_v1, process, ctx, DSH_PROCESS_V1);
    g_autofree char *program = g_canonicalize_filename("../../bin/dshc", ctx->lib_dir);
    g_autofree char *variable = g_strconcat("DSHC_HOME=", home, NULL);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();

    if (!process)
        return dsh_fail(err, DSH_E_CONFIG, "this needs the row 'process' to be running");
    g_ptr_array_add(argv, program);
    do
        g_ptr_array_add(argv, (char *)*args);
    while (*args++);
    const dsh_process_spec spec = {.argv = (const char *const *)argv->pdata,
                                   .env = DSH_LIST(variable),
                                   .flags = DSH_PROCESS_INHERIT_ENV,
                                   .timeout_ms = CHILD_LIMIT_MS};

    output->max_bytes = MAX_OUTPUT_BYTES;
    return process->run(process, &spec, dsh_str_of(""), cancel, output, err);
}

GPtrArray *project_libraries(const char *project, dsh_error *err)
{
    g_autofree char *build = g_build_filename(project, "build", NULL);
    g_autofree char *layer = g_build_filename(project, "layer.yml", NULL);
    g_autoptr(GDir) listing = g_dir_open(build, 0, NULL);
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".so"))
            g_ptr_array_add(libraries, g_build_filename(build, name, NULL));
    if (!g_file_test(layer, G_FILE_TEST_IS_REGULAR))
        dsh_error_set(err, DSH_E_USAGE, "'%s' is no plugin project: it has no layer.yml", project);
    else if (!libraries->len)
        dsh_error_set(err, DSH_E_USAGE,
                      "'%s' has no library; run `cmake -B build && cmake --build build` first",
                      build);
    else
        return g_steal_pointer(&libraries);
    return NULL;
}

static void add_abrupt_end(cJSON *checks, const char *during, const dsh_process_output *output)
{
    cJSON *check = cJSON_CreateObject();
    DSH_BUF(detail);

    if (output->exit.timed_out)
        dsh_buf_printf(&detail, "it hung for %d seconds", CHILD_LIMIT_MS / 1000);
    else if (output->exit.signal)
        dsh_buf_printf(&detail, "it crashed: %s", sigdescr_np(output->exit.signal));
    else
        dsh_buf_printf(&detail, "it ended the process with status %d", output->exit.code);
    if (output->err.len)
        dsh_buf_printf(&detail, "\n%s", dsh_text_tail(output->err.str, SHOWN_STDERR_BYTES).ptr);
    cJSON_AddStringToObject(check, "name", during ?: "exit");
    cJSON_AddStringToObject(check, "status", "failed");
    cJSON_AddStringToObject(check, "detail", detail.ptr);
    cJSON_AddItemToArray(checks, check);
}

static void collect_checks(const dsh_process_output *output, cJSON *checks)
{
    g_autofree char *running = NULL;
    dsh_str rest = output->out.str, line;

    while (dsh_text_next_line(&rest, &line)) {
        bool ours = line.len && *line.ptr == *LINE_MARK;
        g_autoptr(cJSON) check =
            ours ? dsh_json_parse((dsh_str){line.ptr + 1, line.len - 1}, NULL) : NULL;

        if (!check)
            continue;
        g_clear_pointer(&running, g_free);
        if (dsh_same(dsh_json_string(check, "status", NULL), "running"))
            running = g_strdup(dsh_json_string(check, "name", ""));
        else
            cJSON_AddItemToArray(checks, g_steal_pointer(&check));
    }
    if (running || output->exit.code != 0)
        add_abrupt_end(checks, running, output);
}

static void name_originals(cJSON *checks, const char *copy, const char *original)
{
    DSH_JSON_EACH(check, checks) {
        g_autofree char *detail =
            name_original(dsh_json_string(check, "detail", ""), copy, original);

        cJSON_ReplaceItemInObjectCaseSensitive((cJSON *)check, "detail",
                                               cJSON_CreateString(detail));
    }
}

/* The library is copied to where `plugin add` would put it, in a throwaway home. */
static int probe_library(dsh_ctx *ctx, const char *library, const char *layer, dsh_cancel *cancel,
                         cJSON *checks, dsh_error *err)
{
    g_autofree char *made = g_dir_make_tmp("dshc-check-XXXXXX", NULL);
    g_autofree char *home = made ? realpath(made, NULL) : NULL;

    if (!home)
        return dsh_fail_errno(err, "cannot make a temporary folder");
    g_autofree char *name = g_path_get_basename(library);
    g_autofree char *folder = g_build_filename(home, "plugins/checked", NULL);
    g_autofree char *copy = g_build_filename(folder, "build", name, NULL);
    g_autofree char *project = g_path_get_dirname(layer ?: library);
    DSH_OUTPUT(output, 0);
    int result = copy_file(library, copy, err);

    if (result == 0)
        result =
            run_dshc(ctx, home, DSH_LIST("--profile", "enterprise", "plugin-probe", copy, layer),
                     cancel, &output, err);
    if (result == 0)
        collect_checks(&output, checks);
    name_originals(checks, copy, library);
    name_originals(checks, folder, project);
    dsh_dir_remove(home, NULL);
    return result;
}

/* A library in a project's build folder is checked with that project's layer. */
static int probe_path(dsh_ctx *ctx, const char *path, dsh_cancel *cancel, cJSON *checks,
                      dsh_error *err)
{
    bool is_project = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *project = g_canonicalize_filename(is_project ? "." : "../..", path);
    g_autofree char *layer = g_build_filename(project, "layer.yml", NULL);
    g_autoptr(GPtrArray) libraries = project_libraries(project, err);

    if (!is_project) {
        bool built_there =
            libraries && g_ptr_array_find_with_equal_func(libraries, path, g_str_equal, NULL);

        return probe_library(ctx, path, built_there ? layer : NULL, cancel, checks, err);
    }
    if (libraries && libraries->len > 1)
        return dsh_fail(
            err, DSH_E_USAGE,
            "'%s/build' has %u libraries, and a project builds one; delete the stale ones", project,
            libraries->len);
    return libraries ? probe_library(ctx, libraries->pdata[0], layer, cancel, checks, err) : -1;
}

int check_path(dsh_ctx *ctx, const char *path, dsh_cancel *cancel, dsh_buf *report, dsh_error *err)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(cJSON) checks = cJSON_CreateArray();
    const char *id = NULL;
    bool passed = true;

    if (probe_path(ctx, absolute, cancel, checks, err) < 0)
        return -1;
    dsh_jsonf(report, "{'checks':[");
    DSH_JSON_EACH(check, checks) {
        const char *status = dsh_json_string(check, "status", "failed");

        id = dsh_json_string(check, "id", id);
        passed &= !dsh_same(status, "failed");
        dsh_jsonf(report, "{'name':%s,'status':%s,'detail':%s}", dsh_json_string(check, "name", ""),
                  status, dsh_json_string(check, "detail", ""));
    }
    dsh_jsonf(report, "],'ok':%i,'id':%s}", passed && id, id);
    return 0;
}

void check_render(dsh_str report, dsh_buf *text)
{
    g_autoptr(cJSON) checks = dsh_json_tree(dsh_json_member(report, "checks"));

    DSH_JSON_EACH(check, checks)
        dsh_buf_printf(text, "%-8s %-14s %s\n", dsh_json_string(check, "status", ""),
                       dsh_json_string(check, "name", ""), dsh_json_string(check, "detail", ""));
}

static int check_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));

    if (check_path(ctx, path, call->cancel, result, err) < 0)
        return -1;
    call->exit_code = !dsh_str_is(dsh_json_member(result->str, "ok"), "true");
    return 0;
}

const dsh_command_v1 check_command = {
    .name = "plugin check",
    .summary = "Test a plugin's contract in a child process",
    .args_schema = DSH_JSON({"required": ["path"], "properties": {
        "path": {"type": "string", "minLength": 1, "description": "A library, or a project"}}}),
         .positional = DSH_LIST("path"), .flags = DSH_COMMAND_SHELL_ONLY, .run = check_run,
         .render = check_render,
};
