/* `config row`: switches a running row, or sets or unsets one of its keys. A key goes to the row's
 * settings file where it has one, as that restarts nothing, and else to the home's patch.yml. */
#include "reload.h"
#include <dshlib/layer.h>
#include <dshlib/schema.h>

struct change {
    struct reload *reload;
    const cJSON *row;
    const char *id;
    const char *key; /* NULL for the switch */
    dsh_str value;   /* empty to unset the key */
    dsh_buf *result;
};

static int check_config(const struct change *change, dsh_str config, dsh_error *err)
{
    const cJSON *schema = dsh_json_get(dsh_json_get(change->row, "plugin"), "config_schema");
    g_autoptr(cJSON) tree = dsh_json_tree(config);
    DSH_BUF(pointer);

    if (!dsh_json_get(dsh_json_get(schema, "properties"), "version"))
        cJSON_DeleteItemFromObjectCaseSensitive(tree, "version");
    if (schema && dsh_schema_check(schema, tree, DSH_SCHEMA_CLOSED, &pointer, err) < 0)
        return dsh_fail_prefix(err, "nothing has changed: ");
    return 0;
}

/* A new settings file takes the place of the layers' config, so it starts as a copy of that. */
static int change_settings(const struct change *change, const char *path, dsh_error *err)
{
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(text);
    DSH_FD(lock) = dsh_file_lock(path, err);
    int found = lock < 0 ? -1 : row_settings_read(path, &before, err);

    if (found < 0)
        return -1;
    if (!found)
        dsh_json_print(&before, dsh_json_get(change->row, "config"));
    dsh_json_with(&after, dsh_text_trim(before.str), change->key, change->value);
    dsh_json_pretty(&text, after.str);
    dsh_buf_putc(&text, '\n');
    if (check_config(change, after.str, err) < 0 || dsh_file_save(path, text.str, err) < 0)
        return -1;
    return dsh_result_end(change->result, "Saved in %s.", path);
}

/* The host has not tried a change that waits for a restart, so all that can be checked is. */
static int check_can_wait(const struct change *change, dsh_error *err)
{
    DSH_BUF(before);
    DSH_BUF(after);

    if (!change->key)
        return dsh_fail(err, "needs_restart",
                        "row '%s' was not switched: dshc is using it, or an earlier change waits "
                        "for a restart",
                        change->id);
    dsh_json_print(&before, dsh_json_get(change->row, "config"));
    dsh_json_with(&after, before.str, change->key, change->value);
    return change->value.len ? check_config(change, after.str, err) : 0;
}

static int change_layer(const struct change *change, const char *path, dsh_str before,
                        dsh_error *err)
{
    DSH_BUF(after);
    DSH_BUF(changed);

    dsh_buf_add(&after, before);
    if (marks_put(path, &after, change->id, change->key, change->value, err) < 0 ||
        dsh_file_save(path, after.str, err) < 0)
        return -1;
    if (reload_rows(change->reload, &changed, err) == 0)
        return dsh_result_end(change->result, "Saved in %s.", path);
    if (!dsh_error_is(err, "needs_restart"))
        dsh_error_prefix(err, "nothing has changed: ");
    else if (check_can_wait(change, err) == 0)
        return dsh_result_end(change->result, "Saved in %s. It applies once dshc restarts.", path);
    dsh_file_save(path, before, NULL);
    return -1;
}

static int apply_change(const struct change *change, dsh_error *err)
{
    g_autofree char *path = marks_path(change->reload->ctx);
    g_autofree char *settings = row_settings_path(change->reload->ctx, change->row);
    DSH_BUF(layer);
    DSH_FD(lock) = dsh_file_lock(path, err);

    if (lock < 0 || marks_read(path, &layer, err) < 0)
        return -1;
    if (!change->key || marks_find(layer.str, change->id, change->key).len)
        return change_layer(change, path, layer.str, err);
    if (settings && !dsh_json_has_string(dsh_json_get(change->row, "set"), change->key))
        return change_settings(change, settings, err);
    const char *source = dsh_json_string(dsh_json_get(change->row, "sources"), change->key, NULL);

    if (!change->value.len && source)
        return dsh_fail(err, DSH_E_USAGE, "'%s' is set by %s; remove it there", change->key,
                        source);
    return change_layer(change, path, layer.str, err);
}

static int row_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = ((struct reload *)data)->ctx;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *id = dsh_json_string(args, "id", ""), *key = dsh_json_string(args, "key", NULL);
    g_autoptr(cJSON) row = dsh_row_find(ctx, id);
    dsh_str value = dsh_json_member(call->args, key ? "value" : "disabled");

    if (!row)
        return dsh_fail(err, "not_found", "there is no row '%s'", id);
    if (dsh_json_bool(row, "locked", false))
        return dsh_fail(err, DSH_E_DENIED, "the managed layer locks row '%s'", id);
    if (!key == !dsh_json_get(args, "disabled"))
        return dsh_fail(err, DSH_E_USAGE, "give either 'key' or 'disabled'");
    if (dsh_json_bool(args, "disabled", false) && !dsh_json_bool(args, "confirm", false) &&
        row_warning(ctx, row))
        return dsh_fail(err, "needs_confirmation", "%s", row_warning(ctx, row));
    dsh_jsonf(result, "{");
    return apply_change(&(struct change){data, row, id, key, value, result}, err);
}

static const char args_schema[] = DSH_JSON({"required": ["id"], "properties": {
    "id": {"type": "string", "description": "The row"},
    "disabled": {"type": "boolean", "description": "Whether it is switched off"},
    "confirm": {"type": "boolean", "description": "Switch it off although it has a warning"},
    "key": {"type": "string", "minLength": 1, "description": "A key of its config"},
    "value": {"description": "The key's new value; without one, the key is unset"}}});

const dsh_command_v1 row_command = {
    .name = "config row",
    .summary = "Switch or reconfigure a running row",
    .args_schema = args_schema,
    .flags = DSH_COMMAND_HIDDEN,
    .run = row_run,
};
