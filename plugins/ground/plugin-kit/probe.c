/* The child's side of `plugin check`. It runs in a throwaway home, and prints a line before and
 * after each check, so that the parent can tell where it crashed. */
#include "kit.h"
#include <dlfcn.h>
#include <unistd.h>

#define SKIPPED "skipped"

struct probe {
    dsh_ctx *ctx;
    const dsh_host_v1 *host;
    const char *library, *layer;
    const dsh_plugin *plugin;
    dsh_buf before; /* the tools and commands without the plugin */
    int threads, descriptors;
};

static int check_exports(struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    DSH_BUF(names);

    if (list_exports(probe->library, &names, err) < 0)
        return -1;
    if (!dsh_same(names.ptr, " " DSH_PLUGIN_SYMBOL))
        return dsh_fail(err, "exports",
                        "it must export " DSH_PLUGIN_SYMBOL " and nothing else, but exports%s; "
                        "build it with dsh_add_plugin() or -fvisibility=hidden",
                        names.len ? names.ptr : " nothing");
    dsh_buf_puts(detail, DSH_PLUGIN_SYMBOL);
    return 0;
}

static int check_descriptor(struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    void *library = dlopen(probe->library, RTLD_NOW | RTLD_LOCAL);
    const dsh_plugin *plugin = probe->plugin = library ? dlsym(library, DSH_PLUGIN_SYMBOL) : NULL;

    if (!plugin)
        return dsh_fail(err, "load", "%s", dlerror());
    if (plugin->abi_revision != DSH_ABI_REVISION)
        return dsh_fail(err, "abi",
                        "it is built for ABI revision %u, and this dshc has revision %d",
                        plugin->abi_revision, DSH_ABI_REVISION);
    if (!plugin->id || !plugin->version || !plugin->start)
        return dsh_fail(err, "abi", "it lacks an id, a version or a start function");
    dsh_buf_printf(detail, "%s %s, ABI revision %u", plugin->id, plugin->version,
                   plugin->abi_revision);
    return 0;
}

static int check_schema(struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    const char *text = probe->plugin->config_schema;
    g_autoptr(cJSON) schema = dsh_schema_parse(text ?: "{}", err);

    dsh_buf_printf(detail, "%d keys", cJSON_GetArraySize(dsh_json_get(schema, "properties")));
    return schema ? 0 : -1;
}

static int count_entries(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int count = 0;

    while (listing && g_dir_read_name(listing))
        count++;
    return count;
}

static void list_registered(dsh_ctx *ctx, dsh_buf *json)
{
    DSH_ACQUIRE(dsh_tools_v1, tools, ctx, DSH_TOOLS_V1);
    DSH_ACQUIRE(dsh_commands_v1, commands, ctx, DSH_COMMANDS_V1);

    if (tools)
        tools->list(tools, json);
    if (commands)
        commands->list(commands, json);
}

static cJSON *describe_rows(const struct probe *probe)
{
    DSH_BUF(json);

    probe->host->describe(probe->host, &json);
    return dsh_json_tree(dsh_json_member(json.str, "rows"));
}

/* The running row that the plugin would take the place of, if any. */
static const cJSON *find_rival(const struct probe *probe, const cJSON *rows)
{
    DSH_JSON_EACH(row, rows) {
        const cJSON *other = dsh_json_get(row, "plugin");

        if (dsh_same(dsh_json_string(other, "id", NULL), probe->plugin->id))
            return row;
        DSH_JSON_EACH(service, dsh_json_get(other, "provides"))
            if (dsh_list_has(probe->plugin->provides, service->valuestring))
                return row;
    }
    return NULL;
}

static int write_own_layer(const struct probe *probe, const char *path, dsh_error *err)
{
    g_autoptr(cJSON) rows = describe_rows(probe);
    g_autoptr(cJSON) schema = dsh_json_tree(dsh_str_of(probe->plugin->config_schema));
    const char *rival = dsh_json_string(find_rival(probe, rows), "id", NULL);
    DSH_BUF(layer);

    if (!rival && cJSON_GetArraySize(dsh_json_get(schema, "required")))
        return dsh_fail(err, SKIPPED, "it needs config; check its project, which has a layer.yml");
    if (rival)
        dsh_jsonf(&layer, "[{'id':%s,'name':%s}]", rival, probe->library);
    else
        dsh_jsonf(&layer, "[{'insert':[{'id':'checked','name':%s}]}]", probe->library);
    return dsh_file_save(path, layer.str, err);
}

static int reload(const struct probe *probe, dsh_error *err)
{
    DSH_BUF(changed);

    if (probe->host->reload(probe->host, NULL, &changed, err) == 0)
        return 0;
    if (strstr(err->message, "restart dshc"))
        dsh_error_set(err, SKIPPED, "it replaces a row that cannot be swapped in a running tree");
    return -1;
}

static int check_rows(const struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    g_autoptr(cJSON) rows = describe_rows(probe);

    DSH_JSON_EACH(row, rows) {
        if (!dsh_same(dsh_json_string(row, "library", NULL), probe->library))
            continue;
        if (dsh_json_get(row, "reason"))
            return dsh_fail(err, "start", "%s", dsh_json_string(row, "reason", ""));
        dsh_buf_printf(detail, "%srow '%s' is %s", detail->len ? ", " : "",
                       dsh_json_string(row, "id", ""), dsh_json_string(row, "state", ""));
    }
    return detail->len ? 0 : dsh_fail(err, "start", "no row in layer.yml names this library");
}

static bool is_own_row(const struct probe *probe, const cJSON *rows, const char *id)
{
    DSH_JSON_EACH(row, rows)
        if (dsh_same(dsh_json_string(row, "id", NULL), id))
            return dsh_same(dsh_json_string(row, "library", NULL), probe->library);
    return false;
}

static int check_risks(const struct probe *probe, dsh_error *err)
{
    DSH_ACQUIRE(dsh_tools_v1, service, probe->ctx, DSH_TOOLS_V1);
    g_autoptr(cJSON) rows = describe_rows(probe);
    DSH_BUF(json);

    if (service)
        service->list(service, &json);
    g_autoptr(cJSON) tools = dsh_json_tree(json.str);

    DSH_JSON_EACH(tool, tools)
        if (dsh_risk_parse(dsh_json_string(tool, "risk", "")) == DSH_RISK_UNDECLARED &&
            is_own_row(probe, rows, dsh_json_string(tool, "row", "")))
            return dsh_fail(err, "risk",
                            "the tool '%s' declares no risk, so every call of it would be denied; "
                            "set .risk to DSH_RISK_READ, DSH_RISK_WRITE or DSH_RISK_EXECUTE",
                            dsh_json_string(tool, "name", ""));
    return 0;
}

static char *installed_layer(const struct probe *probe)
{
    return g_build_filename(probe->ctx->home, "plugins/checked/layer.yml", NULL);
}

static int check_load(struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    g_autofree char *path = installed_layer(probe);

    dsh_buf_set_len(&probe->before, 0);
    list_registered(probe->ctx, &probe->before);
    probe->threads = count_entries("/proc/self/task");
    probe->descriptors = count_entries("/proc/self/fd");
    if ((probe->layer ? copy_file(probe->layer, path, err) : write_own_layer(probe, path, err)) <
            0 ||
        reload(probe, err) < 0)
        return -1;
    return check_rows(probe, detail, err) < 0 ? -1 : check_risks(probe, err);
}

static int check_unload(struct probe *probe, dsh_buf *detail, dsh_error *err)
{
    g_autofree char *path = installed_layer(probe);
    DSH_BUF(after);

    unlink(path);
    if (reload(probe, err) < 0)
        return -1;
    list_registered(probe->ctx, &after);
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < 100 && count_entries("/proc/self/task") > probe->threads; tries++)
        g_usleep(5000);
    int threads = count_entries("/proc/self/task") - probe->threads;
    int descriptors = count_entries("/proc/self/fd") - probe->descriptors;

    if (!dsh_str_equal(after.str, probe->before.str))
        return dsh_fail(err, "leak", "the tools and commands are not as they were before");
    if (threads > 0 || descriptors > 0)
        return dsh_fail(err, "leak",
                        "it left %d threads and %d descriptors; end them in ctx->defer", threads,
                        descriptors);
    dsh_buf_puts(detail, "nothing is left");
    return 0;
}

static void report(const struct probe *probe, const char *name, const char *status,
                   const char *detail)
{
    DSH_BUF(line);

    dsh_jsonf(&line, "{'name':%s,'status':%s,'detail':%s,'id':%s}", name, status, detail,
              probe->plugin && probe->plugin->abi_revision == DSH_ABI_REVISION ? probe->plugin->id
                                                                               : NULL);
    printf("\n" LINE_MARK "%s\n", line.ptr);
    fflush(stdout);
}

static int probe_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    static const struct {
        const char *name;
        int (*run)(struct probe *probe, dsh_buf *detail, dsh_error *err);
    } checks[] = {
        {"exports", check_exports},      {"descriptor", check_descriptor},
        {"config schema", check_schema}, {"load", check_load},
        {"unload", check_unload},        {"load again", check_load},
        {"unload again", check_unload},
    };
    dsh_ctx *ctx = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    struct probe probe = {ctx, ctx->service(ctx, DSH_HOST_V1), dsh_json_string(args, "library", ""),
                          dsh_json_string(args, "layer", NULL), .plugin = NULL};
    bool passed = true;

    for (size_t i = 0; passed && i < G_N_ELEMENTS(checks); i++) {
        DSH_BUF(detail);

        report(&probe, checks[i].name, "running", "");
        passed = checks[i].run(&probe, &detail, err) == 0;
        if (passed)
            report(&probe, checks[i].name, "ok", detail.ptr);
        else
            report(&probe, checks[i].name, dsh_error_is(err, SKIPPED) ? SKIPPED : "failed",
                   err->message);
    }
    dsh_buf_free(&probe.before);
    return 0;
}

const dsh_command_v1 probe_command = {
    .name = "plugin-probe",
    .summary = "Test one library in this process",
    .args_schema = DSH_JSON({"required": ["library"], "properties": {
        "library": {"type": "string"}, "layer": {"type": "string"}}}),
                      .positional = DSH_LIST("library", "layer"),
                      .flags = DSH_COMMAND_SHELL_ONLY | DSH_COMMAND_HIDDEN, .run = probe_run,
};
