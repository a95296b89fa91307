/* `config row`: changes a running row through the home's patch.yml, and leaves the user's own lines
 * there as they are. */
#include "reload.h"
#include <dshlib/layer.h>

#define MARK " # set in a workbench"

enum {
    MAX_LAYER_BYTES = 1 << 20
};

static int check_row(const struct reload *reload, const char *id, dsh_error *err)
{
    DSH_BUF(json);

    reload->host->describe(reload->host, &json);
    g_autoptr(cJSON) rows = dsh_json_tree(dsh_json_member(json.str, "rows"));

    DSH_JSON_EACH(row, rows) {
        if (!dsh_same(dsh_json_string(row, "id", NULL), id))
            continue;
        if (dsh_json_bool(row, "locked", false))
            return dsh_fail(err, DSH_E_DENIED, "the managed layer locks row '%s'", id);
        return 0;
    }
    return dsh_fail(err, "not_found", "there is no row '%s'", id);
}

/* Each setting is one marked line at the end, in place of the earlier one that has its `start`. */
static void put_line(dsh_buf *layer, dsh_buf *added, dsh_str start, dsh_str value, const char *end)
{
    DSH_BUF(kept);
    DSH_BUF(compact);

    for (dsh_str rest = layer->str, line; dsh_text_next_line(&rest, &line);) {
        g_autofree char *text = g_strstrip(g_strndup(line.ptr, line.len));

        if (!g_str_has_prefix(text, start.ptr) || !g_str_has_suffix(text, MARK))
            dsh_buf_printf(&kept, "%.*s\n", DSH_STR_ARG(line));
    }
    dsh_buf_set_len(layer, 0);
    dsh_buf_add(layer, kept.str);
    dsh_json_compact(&compact, value);
    dsh_buf_printf(added, "%.*s%s%s" MARK "\n", DSH_STR_ARG(start), compact.ptr, end);
}

static int put_changes(const char *path, dsh_buf *layer, dsh_str args, dsh_error *err)
{
    dsh_str id = dsh_json_member(args, "id"), disabled = dsh_json_member(args, "disabled");
    DSH_BUF(start);
    DSH_BUF(added);

    dsh_buf_printf(&start, "- {id: %.*s, optional: true, ", DSH_STR_ARG(id));
    size_t common = start.len;

    dsh_buf_puts(&start, "disabled: ");
    if (disabled.len)
        put_line(layer, &added, start.str, disabled, "}");
    for (dsh_json_walk walk = {.rest = dsh_json_member(args, "set")}; dsh_json_next(&walk);) {
        dsh_buf_set_len(&start, common);
        dsh_buf_printf(&start, "set: {\"%.*s\": ", DSH_STR_ARG(walk.key));
        put_line(layer, &added, start.str, walk.value, "}}");
    }
    return dsh_layer_append(path, layer, added.str, err);
}

static int row_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct reload *reload = data;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));
    g_autofree char *path = g_build_filename(reload->ctx->home, "patch.yml", NULL);
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(changed);
    DSH_FD(lock) = dsh_file_lock(path, err);

    if (lock < 0 || check_row(reload, id, err) < 0 ||
        (dsh_file_read_text(path, MAX_LAYER_BYTES, &before, err) < 0 &&
         !dsh_error_is(err, "not_found")))
        return -1;
    dsh_buf_add(&after, before.str);
    if (put_changes(path, &after, call->args, err) < 0 || dsh_file_save(path, after.str, err) < 0)
        return -1;
    if (reload_rows(reload, &changed, err) < 0) {
        dsh_file_save(path, before.str, NULL);
        return dsh_fail_prefix(err, "nothing has changed: ");
    }
    dsh_jsonf(result, "{");
    return dsh_result_end(result, "Saved in %s.", path);
}

static const char args_schema[] = DSH_JSON({"required": ["id"], "properties": {
    "id": {"type": "string", "description": "The row"},
    "disabled": {"type": "boolean", "description": "Whether it is switched off"},
    "set": {"type": "object", "description": "The keys of its config to change"}}});

const dsh_command_v1 row_command = {
    .name = "config row",
    .summary = "Switch or reconfigure a running row",
    .args_schema = args_schema,
    .flags = DSH_COMMAND_HIDDEN,
    .run = row_run,
};
