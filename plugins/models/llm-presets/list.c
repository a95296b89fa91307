/* `model presets`: the providers that can be added, and those whose key is at hand. */
#include "presets.h"

/* Under a managed layer, only what that layer has opened is worth suggesting. */
static bool can_add(dsh_ctx *ctx, const char *name, const cJSON *preset)
{
    if (dsh_ctx_check_open(ctx, dsh_json_string(preset, "plugin", ""), NULL) < 0)
        return false;
    g_autoptr(cJSON) row = dsh_row_find(ctx, name);

    return !dsh_json_bool(row, "locked", false);
}

static int list_run(void *data, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    const dsh_credentials_v1 *credentials = ctx->service(ctx, DSH_CREDENTIALS_V1);
    g_autoptr(GPtrArray) names = dsh_preset_names(ctx);
    bool has_choice = false;
    DSH_BUF(found);

    dsh_jsonf(result, "{'presets':[");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autoptr(cJSON) preset = dsh_preset_read(ctx, name, err);
        const char *key = dsh_json_string(dsh_json_get(preset, "row"), "key_ref", NULL);
        const char *source = key ? credentials->source(credentials, key) : NULL;

        if (!preset)
            return -1;
        dsh_jsonf(
            result, "{'name':%s,'summary':%s,'plugin':%s,'key_ref':%s,'key_source':%s,'as_of':%s}",
            name, dsh_json_string(preset, "summary", ""), dsh_json_string(preset, "plugin", ""),
            key, source, dsh_json_string(preset, "as_of", NULL));
        if ((has_choice && !source) || !can_add(ctx, name, preset))
            continue;
        has_choice = true;
        if (source)
            dsh_buf_printf(&found, "%s is in the %s, and `dshc model add %s` would use it. ", key,
                           source, name);
    }
    dsh_jsonf(result, "]");
    dsh_buf_puts(
        &found,
        "For another provider, `dshc model presets` lists those that `dshc model add` knows.");
    if (has_choice)
        dsh_jsonf(result, "'offer':%s", found.ptr);
    dsh_jsonf(result, "}");
    return 0;
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(preset, dsh_json_get(tree, "presets")) {
        const char *source = dsh_json_string(preset, "key_source", NULL);

        dsh_buf_printf(text, "%-11s %s", dsh_json_string(preset, "name", ""),
                       dsh_json_string(preset, "summary", ""));
        if (source)
            dsh_buf_printf(text, " (%s is in the %s)", dsh_json_string(preset, "key_ref", ""),
                           source);
        dsh_buf_putc(text, '\n');
    }
    dsh_buf_puts(text, "\nAdd one with `dshc model add NAME`.\n");
}

const dsh_command_v1 list_command = {
    .name = "model presets",
    .summary = "List the providers that can be added by name",
    .run = list_run,
    .render = list_render,
};
