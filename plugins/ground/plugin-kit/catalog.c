/* dshc plugin catalog: the shipped plugins, from catalog/plugins.json. */
#include "kit.h"

static bool mentions(dsh_str entry, const char *word)
{
    g_autoptr(cJSON) plugin = dsh_json_tree(entry);
    const char *const *fields = DSH_LIST("id", "category", "summary");

    for (; *fields; fields++)
        if (strcasestr(dsh_json_string(plugin, *fields, ""), word))
            return true;
    DSH_JSON_EACH(tool, dsh_json_get(plugin, "tools"))
        if (strcasestr(dsh_json_string(tool, "name", ""), word))
            return true;
    return false;
}

static int catalog_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *word = dsh_json_unquote(dsh_json_member(call->args, "word"));
    DSH_BUF(text);

    if (dsh_catalog_read(data, &text, err) < 0)
        return -1;
    dsh_jsonf(result, "{'plugins':[");
    for (dsh_json_walk walk = {.rest = dsh_json_member(text.str, "plugins")};
         dsh_json_next(&walk);) {
        DSH_BUF(entry);

        dsh_json_compact(&entry, walk.value);
        if (mentions(entry.str, word ?: ""))
            dsh_jsonf(result, "%p", &entry.str);
    }
    dsh_jsonf(result, "]}");
    return 0;
}

static void write_details(const cJSON *plugin, dsh_buf *text)
{
    DSH_JSON_EACH(service, dsh_json_get(plugin, "provides"))
        dsh_buf_printf(text, "  service  %s\n", service->valuestring);
    DSH_JSON_EACH(tool, dsh_json_get(plugin, "tools"))
        dsh_buf_printf(text, "  tool     %s (%s)\n", dsh_json_string(tool, "name", ""),
                       dsh_json_string(tool, "risk", ""));
    DSH_JSON_EACH(key, dsh_json_get(dsh_json_get(plugin, "config"), "properties"))
        dsh_buf_printf(text, "  config   %s: %s\n", key->string,
                       dsh_json_string(key, "description", ""));
    dsh_buf_printf(text, "  tested   %s\n",
                   dsh_json_string(dsh_json_get(plugin, "tested"), "against", ""));
}

static void catalog_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) plugins = dsh_json_tree(dsh_json_member(result, "plugins"));
    int count = cJSON_GetArraySize(plugins);

    if (!count)
        dsh_buf_puts(text, "No shipped plugin matches.\n");
    DSH_JSON_EACH(plugin, plugins) {
        dsh_buf_printf(text, "%-22s %-11s %-8s %s\n", dsh_json_string(plugin, "id", ""),
                       dsh_json_string(plugin, "category", ""), dsh_json_string(plugin, "risk", ""),
                       dsh_json_string(plugin, "summary", ""));
        if (count <= 3)
            write_details(plugin, text);
    }
}

const dsh_command_v1 catalog_command = {
    .name = "plugin catalog",
    .summary = "List the plugins that ship with dshc",
    .args_schema =
        DSH_JSON({"properties": {
        "word": {"type": "string", "description": "Only those that mention this"}}}),
                 .positional = DSH_LIST("word"), .run = catalog_run, .render = catalog_render,
};
