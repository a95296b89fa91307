/* Commands that show the tree of rows. The host runs them even when the tree is broken. */
#include "dump.h"
#include "names.h"
#include <dsh/host.h>

enum {
    EXIT_CONFIG = 2
};

/* A plugin checks what its schema cannot in a hidden command with this prefix, which fails. */
#define CHECK_PREFIX "config-check "

static void add_own_checks(dsh_ctx *ctx, const dsh_invocation *call, cJSON *problems)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);

    DSH_EACH_HOOK(hook, all) {
        dsh_invocation own = {.args = dsh_str_of("{}"), .cwd = call->cwd, .cancel = call->cancel};
        DSH_BUF(ignored);
        dsh_error err;

        if (g_str_has_prefix(hook->key, CHECK_PREFIX) &&
            ((const dsh_command_v1 *)hook->table)->run(hook->data, &own, &ignored, &err) < 0 &&
            !dsh_json_has_string(problems, err.message))
            cJSON_AddItemToArray(problems, cJSON_CreateString(err.message));
    }
}

static int masking_run(void *ctx, G_GNUC_UNUSED dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                       dsh_error *err)
{
    return dsh_check_masking(ctx, err);
}

static int describe(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    dsh_ctx *ctx = data;
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(tree);
    DSH_BUF(listed);

    host->describe(host, &tree);
    g_autoptr(cJSON) described = dsh_json_tree(tree.str);
    cJSON *problems = dsh_json_get(described, "problems");

    if (dsh_json_bool(described, "mending", false))
        names_check(ctx, described, problems);
    add_own_checks(ctx, call, problems);
    dsh_json_print(&listed, problems);
    dsh_json_with(result, tree.str, "problems", listed.str);
    call->exit_code = cJSON_GetArraySize(problems) ? EXIT_CONFIG : 0;
    return 0;
}

/* Listing is what one does to a broken tree, so it succeeds there. */
static int list_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    describe(data, call, result, err);
    call->exit_code = 0;
    return 0;
}

static void write_each(dsh_buf *text, const char *label, const cJSON *lines)
{
    DSH_JSON_EACH(line, lines)
        dsh_buf_printf(text, "%s: %s\n", label, line->valuestring);
}

static void check_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);
    int problems = cJSON_GetArraySize(dsh_json_get(tree, "problems")), running = 0, locked = 0;

    write_each(text, "error", dsh_json_get(tree, "problems"));
    write_each(text, "note", dsh_json_get(tree, "notes"));
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows")) {
        running += dsh_same(dsh_json_string(row, "state", ""), "running");
        locked += dsh_json_bool(row, "locked", false);
    }
    if (dsh_json_get(tree, "openToUsers"))
        dsh_buf_printf(text, "A managed layer is in force, and locks %d row%s.\n", locked,
                       locked == 1 ? "" : "s");
    if (problems)
        dsh_buf_printf(text, "%d problem%s.\n", problems, problems == 1 ? "" : "s");
    else
        dsh_buf_printf(text, "The profile '%s' is valid: %d rows start.\n",
                       dsh_json_string(tree, "profile", ""), running);
}

static void list_row(const cJSON *row, dsh_buf *text)
{
    const cJSON *plugin = dsh_json_get(row, "plugin");
    const cJSON *layers = dsh_json_get(row, "layers");
    const char *state = dsh_json_string(row, "state", "");
    DSH_BUF(detail);

    if (dsh_same(state, "disabled"))
        dsh_buf_printf(&detail, " last changed by %s",
                       cJSON_GetArrayItem(layers, cJSON_GetArraySize(layers) - 1)->valuestring);
    else if (dsh_same(state, "failed"))
        dsh_buf_printf(&detail, " %s", dsh_json_string(row, "reason", ""));
    else
        DSH_JSON_EACH(service, dsh_json_get(plugin, "provides"))
            dsh_buf_printf(&detail, " %s", service->valuestring);
    if (dsh_json_get(row, "for"))
        dsh_buf_puts(&detail, " only for:");
    DSH_JSON_EACH(command, dsh_json_get(row, "for"))
        dsh_buf_printf(&detail, " %s", command->valuestring);
    if (dsh_json_bool(row, "locked", false))
        dsh_buf_puts(&detail, " (locked)");
    dsh_buf_printf(text, "%-22s %-20s %-*s%s\n", dsh_json_string(row, "id", ""),
                   dsh_json_string(plugin, "id", dsh_json_string(row, "name", "")),
                   detail.len ? 9 : 0, state, detail.ptr);
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    dsh_buf_printf(text, "%-22s %-20s %-9s %s\n", "ROW", "PLUGIN", "STATE", "SERVICES, OR WHY NOT");
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows"))
        list_row(row, text);
    write_each(text, "error", dsh_json_get(tree, "problems"));
}

static int tools_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    DSH_ACQUIRE(dsh_tools_v1, tools, (dsh_ctx *)data, DSH_TOOLS_V1);

    if (!tools)
        return dsh_fail(err, DSH_E_CONFIG, "no running row provides " DSH_TOOLS_V1);
    tools->discover(tools, call->cancel);
    dsh_jsonf(result, "{'tools':");
    tools->list(tools, result);
    dsh_jsonf(result, "}");
    return 0;
}

static void tools_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tools = dsh_json_tree(dsh_json_member(result, "tools"));

    dsh_buf_printf(text, "%-32s %-8s %s\n", "TOOL", "RISK", "ROW");
    DSH_JSON_EACH(tool, tools)
        dsh_buf_printf(text, "%-32s %-8s %s\n", dsh_json_string(tool, "name", ""),
                       dsh_json_string(tool, "risk", ""), dsh_json_string(tool, "row", ""));
}

static const dsh_command_v1 commands[] = {
    {
        .name = CHECK_PREFIX "masking",
        .summary = "Check that keys are masked",
        .flags = DSH_COMMAND_HIDDEN,
        .run = masking_run,
    },
    {
        .name = "config check",
        .summary = "Check the layers and settings, and start every row",
        .run = describe,
        .render = check_render,
    },
    {
        .name = "config dump",
        .summary = "Print the folded rows as one layer",
        .run = describe,
        .render = dump_render,
    },
    {
        .name = "plugin list",
        .summary = "List the rows with their state and services",
        .run = list_run,
        .render = list_render,
    },
    {
        .name = "plugin tools",
        .summary = "List the tools that the rows offer",
        .run = tools_run,
        .render = tools_render,
    },
};

static int admin_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}

DSH_PLUGIN(.id = "admin", .summary = "Shows and checks the layers and the rows that they make",
           .needs = DSH_LIST(DSH_HOST_V1), .uses = DSH_LIST(DSH_TOOLS_V1), .start = admin_start);
