/* `config rows`: each row for a settings screen, with the values in force and where they are from.
 * It lives here, in a row that cannot be switched off, so that any switch can be undone. */
#include "reload.h"
#include <dsh/llm.h>
#include <dsh/view.h>

char *row_settings_path(const dsh_ctx *ctx, const cJSON *row)
{
    const char *name = dsh_json_string(row, "settings", NULL);

    return name ? g_build_filename(ctx->home, name, NULL) : NULL;
}

int row_settings_read(const char *path, dsh_buf *json, dsh_error *err)
{
    if (dsh_settings_read(path, json, err) < 0)
        return dsh_error_is(err, "not_found") ? 0 : -1;
    return 1;
}

const char *row_warning(dsh_ctx *ctx, const cJSON *row)
{
    g_autoptr(dsh_hooks) providers =
        ctx->hooks(ctx, DSH_LLM_PROVIDER_V1, dsh_json_string(row, "id", ""));

    if (dsh_json_bool(dsh_json_get(row, "plugin"), "critical", false))
        return "This row is a guard. Without it, what it checks, hides or records goes unchecked.";
    if (providers->count)
        return "This row is a model provider. Sessions that use it will need another model.";
    if (dsh_json_has_string(dsh_json_get(row, "for"), "front-end"))
        return "The workbench uses this row, and parts of it will stop working.";
    return NULL;
}

/* What one row's values can come from. */
struct places {
    const cJSON *row;
    dsh_str patch;       /* the home's patch.yml */
    const char *file;    /* its settings file, or NULL */
    const cJSON *stored; /* what that holds; NULL if it is missing */
};

static void write_override(dsh_ctx *ctx, const cJSON *row, const char *key, dsh_buf *result)
{
    g_autofree char *name = g_strconcat(dsh_json_string(row, "id", ""), ".", key, NULL);
    g_autoptr(dsh_hooks) found = ctx->hooks(ctx, DSH_OVERRIDE_V1, name);
    const dsh_override_v1 *override = found->count ? found->items[0].table : NULL;

    if (override)
        dsh_jsonf(result, "'override':{'source':%s,'value':%s}", override->source, override->value);
}

static void write_key(dsh_ctx *ctx, const struct places *places, const cJSON *property,
                      dsh_buf *result)
{
    const cJSON *row = places->row;
    const char *key = property->string;
    bool is_stored = places->stored && !dsh_json_has_string(dsh_json_get(row, "set"), key);
    const cJSON *given =
        dsh_json_get(is_stored ? places->stored : dsh_json_get(row, "config"), key);
    const char *source =
        is_stored ? places->file : dsh_json_string(dsh_json_get(row, "sources"), key, NULL);
    g_autoptr(cJSON) marked =
        dsh_json_parse(marks_find(places->patch, dsh_json_string(row, "id", ""), key), NULL);

    dsh_jsonf(result, "{'key':%s,'description':%s,'type':%s,'source':%s,'can_reset':%i", key,
              dsh_json_string(property, "description", ""), dsh_json_string(property, "type", NULL),
              given ? source : NULL, marked || (is_stored && given));
    dsh_json_put(result, "value", given ?: dsh_json_get(property, "default"));
    if (marked && !cJSON_Compare(marked, given, true))
        dsh_json_put(result, "saved", marked);
    write_override(ctx, row, key, result);
    dsh_jsonf(result, "}");
}

static void write_row(dsh_ctx *ctx, const cJSON *row, dsh_str patch, dsh_buf *result)
{
    const cJSON *plugin = dsh_json_get(row, "plugin");
    g_autofree char *file = row_settings_path(ctx, row);
    dsh_error fault;
    DSH_BUF(json);
    int found = file ? row_settings_read(file, &json, &fault) : 0;
    g_autoptr(cJSON) stored = found > 0 ? dsh_json_tree(json.str) : NULL;
    const struct places places = {row, patch, file, stored};

    dsh_jsonf(
        result, "{'summary':%s,'problem':%s,'warning':%s", dsh_json_string(plugin, "summary", ""),
        found < 0 ? fault.message : dsh_json_string(row, "reason", NULL), row_warning(ctx, row));
    for (const char *const *key = DSH_LIST("id", "state", "disabled", "locked"); *key; key++)
        dsh_json_put(result, *key, dsh_json_get(row, *key));
    dsh_jsonf(result, "'keys':[");
    DSH_JSON_EACH(property, dsh_json_get(dsh_json_get(plugin, "config_schema"), "properties"))
        write_key(ctx, &places, property, result);
    dsh_jsonf(result, "]}");
}

/* Gives {rows: [{id, state, disabled, locked, summary, problem, warning, keys}]}. A key is {key,
 * description, type, value, source, can_reset, saved?, override?}: `source` is null for a default,
 * `saved` is a value that is not yet in force, and `override` is a {source, value} that wins. */
static int rows_run(void *data, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct reload *reload = data;
    g_autofree char *path = marks_path(reload->ctx);
    DSH_BUF(patch);
    DSH_BUF(tree);

    if (marks_read(path, &patch, err) < 0)
        return -1;
    reload->host->describe(reload->host, &tree);
    g_autoptr(cJSON) rows = dsh_json_tree(dsh_json_member(tree.str, "rows"));

    dsh_jsonf(result, "{'rows':[");
    DSH_JSON_EACH(row, rows)
        write_row(reload->ctx, row, patch.str, result);
    dsh_jsonf(result, "]}");
    return 0;
}

const dsh_command_v1 rows_command = {
    .name = "config rows",
    .summary = "List the rows with each value in force and its source",
    .flags = DSH_COMMAND_HIDDEN,
    .run = rows_run,
};
