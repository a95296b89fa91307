/* dshc plugin add and remove. An installed plugin is HOME/plugins/ID/{layer.yml,build/NAME.so}. */
#include "kit.h"
#include <errno.h>
#include <fcntl.h>

static int stage(const char *project, const char *staged, dsh_error *err)
{
    g_autoptr(GPtrArray) libraries = project_libraries(project, err);

    if (!libraries || dsh_dir_remove(staged, err) < 0)
        return -1;
    g_ptr_array_add(libraries, g_build_filename(project, "layer.yml", NULL));
    for (guint i = 0; i < libraries->len; i++) {
        const char *from = libraries->pdata[i];
        g_autofree char *to = g_build_filename(staged, from + strlen(project), NULL);

        if (copy_file(from, to, err) < 0)
            return -1;
    }
    return 0;
}

/* Afterwards `a` is what `b` was, even if that was nothing, and the other way round. */
static int exchange(const char *a, const char *b, dsh_error *err)
{
    if (renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0 ||
        (errno == ENOENT && (rename(a, b) == 0 || rename(b, a) == 0)))
        return 0;
    return dsh_fail_errno(err, "cannot install '%s'", b);
}

/* The plugin passed alone. This starts it among the user's own rows. */
static int check_in_place(dsh_ctx *ctx, const char *folder, dsh_cancel *cancel, dsh_error *err)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_OUTPUT(output, 0);
    DSH_BUF(description);

    host->describe(host, &description);
    g_autoptr(cJSON) before = dsh_json_tree(description.str);
    const char *profile = dsh_json_string(before, "profile", "");

    if (run_dshc(ctx, ctx->home, DSH_LIST("--profile", profile, "plugin", "list", "--json"), cancel,
                 &output, err) < 0)
        return -1;
    g_autoptr(cJSON) after = dsh_json_parse(output.out.str, NULL);

    if (!after)
        return dsh_fail(err, DSH_E_CONFIG, "dshc does not start with it: %s", output.err.ptr);
    DSH_JSON_EACH(problem, dsh_json_get(after, "problems"))
        if (!dsh_json_has_string(dsh_json_get(before, "problems"), problem->valuestring))
            return dsh_fail(err, DSH_E_CONFIG, "%s", problem->valuestring);
    DSH_JSON_EACH(row, dsh_json_get(after, "rows"))
        if (dsh_path_within(dsh_json_string(row, "library", ""), folder) &&
            dsh_json_get(row, "reason"))
            return dsh_fail(err, DSH_E_CONFIG, "%s", dsh_json_string(row, "reason", ""));
    return 0;
}

static int install(dsh_ctx *ctx, const char *project, const char *id, dsh_cancel *cancel,
                   dsh_error *err)
{
    g_autofree char *plugins = g_build_filename(ctx->home, "plugins", NULL);
    g_autofree char *folder = g_build_filename(plugins, id, NULL);
    g_autofree char *staged = g_build_filename(plugins, ".staged", NULL);
    DSH_FD(lock) = dsh_file_lock(plugins, err);

    if (lock < 0 || stage(project, staged, err) < 0 || exchange(staged, folder, err) < 0)
        return -1;
    int result = check_in_place(ctx, folder, cancel, err);

    if (result < 0 && exchange(staged, folder, err) < 0)
        return -1;
    dsh_dir_remove(staged, NULL);
    if (result == 0)
        return dsh_dir_sync(plugins, err);
    g_autofree char *why = name_original(err->message, folder, project);

    return dsh_fail(err, DSH_E_CONFIG, "'%s' was not installed: %s", id, why);
}

static int add_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *given = dsh_json_unquote(dsh_json_member(call->args, "dir"));
    g_autofree char *project = g_canonicalize_filename(given, NULL);
    g_autoptr(GPtrArray) libraries = project_libraries(project, err);
    DSH_BUF(report);
    DSH_BUF(text);

    if (!libraries || check_path(ctx, project, call->cancel, &report, err) < 0)
        return -1;
    g_autoptr(cJSON) checked = dsh_json_tree(report.str);
    const char *id = dsh_json_string(checked, "id", "");

    check_render(report.str, &text);
    if (!dsh_json_bool(checked, "ok", false))
        return dsh_fail(err, "check_failed", "it was not installed, as a check failed:\n%s",
                        text.ptr);
    if (check_name(id, err) < 0 || install(ctx, project, id, call->cancel, err) < 0)
        return -1;
    dsh_buf_printf(&text, "Installed '%s'. `dshc plugin remove %s` undoes it.", id, id);
    dsh_jsonf(result, "{'id':%s,'message':%s}", id, text.ptr);
    return 0;
}

static int not_installed(const char *plugins, const char *name, dsh_error *err)
{
    g_autoptr(GDir) listing = g_dir_open(plugins, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    DSH_BUF(hint);

    for (const char *other; listing && (other = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(other));
    dsh_text_suggest(&hint, name, (const char *const *)names->pdata, names->len);
    return dsh_fail(err, DSH_E_USAGE,
                    "no installed plugin is named '%s'%s (a layer disables a shipped one)", name,
                    hint.ptr);
}

/* A patch that names a row which is gone would stop every later start. */
static void warn_of_patches(dsh_ctx *ctx, const char *folder, dsh_buf *text)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(description);

    host->describe(host, &description);
    g_autoptr(cJSON) rows = dsh_json_tree(dsh_json_member(description.str, "rows"));

    DSH_JSON_EACH(row, rows) {
        const cJSON *layers = dsh_json_get(row, "layers");

        DSH_JSON_EACH(layer, dsh_path_within(layers->child->valuestring, folder) ? layers : NULL)
            if (!dsh_path_within(layer->valuestring, folder))
                dsh_buf_printf(text, "\n%s still patches its row '%s'; delete that patch too.",
                               layer->valuestring, dsh_json_string(row, "id", ""));
    }
}

static int remove_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autofree char *name = dsh_json_unquote(dsh_json_member(call->args, "name"));
    g_autofree char *plugins = g_build_filename(ctx->home, "plugins", NULL);
    g_autofree char *folder = g_build_filename(plugins, name, NULL);
    g_autofree char *staged = g_build_filename(plugins, ".staged", NULL);
    DSH_BUF(text);

    if (*name == '.' || strchr(name, '/') || !g_file_test(folder, G_FILE_TEST_EXISTS))
        return not_installed(plugins, name, err);
    DSH_FD(lock) = dsh_file_lock(plugins, err);

    if (lock < 0 || dsh_dir_remove(staged, err) < 0 || exchange(staged, folder, err) < 0 ||
        dsh_dir_remove(staged, err) < 0)
        return -1;
    dsh_buf_printf(&text, "Removed '%s'.", name);
    warn_of_patches(ctx, folder, &text);
    dsh_jsonf(result, "{'id':%s,'message':%s}", name, text.ptr);
    return 0;
}

const dsh_command_v1 add_command = {
    .name = "plugin add",
    .summary = "Check a built project, and install it in the home",
    .args_schema = DSH_JSON({"required": ["dir"], "properties": {
        "dir": {"type": "string", "minLength": 1, "description": "It has layer.yml and build/"}}}),
         .positional = DSH_LIST("dir"), .flags = DSH_COMMAND_SHELL_ONLY, .run = add_run,
};

const dsh_command_v1 remove_command = {
    .name = "plugin remove",
    .summary = "Remove an installed plugin",
    .args_schema = DSH_JSON({"required": ["name"], "properties": {
        "name": {"type": "string", "minLength": 1, "description": "The plugin's name"}}}),
         .positional = DSH_LIST("name"), .flags = DSH_COMMAND_SHELL_ONLY, .run = remove_run,
};
