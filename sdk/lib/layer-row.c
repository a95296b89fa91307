/* Writes a row into the home's patch.yml, in a form that a person can edit. */
#include <dsh/host.h>
#include <dshlib.h>
#include <dshlib/layer.h>

enum {
    MAX_LAYER_BYTES = 1 << 20
};

cJSON *dsh_row_find(dsh_ctx *ctx, const char *id)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(json);

    host->describe(host, &json);
    g_autoptr(cJSON) rows = dsh_json_tree(dsh_json_member(json.str, "rows"));

    DSH_JSON_EACH(row, rows)
        if (dsh_same(dsh_json_string(row, "id", NULL), id))
            return cJSON_Duplicate(row, true);
    return NULL;
}

/* JSON is YAML too. An object in the config gets a line for each member. */
static void write_members(dsh_buf *yaml, const cJSON *object, int indent, bool quotes_keys)
{
    DSH_JSON_EACH(member, object) {
        DSH_BUF(key);
        DSH_BUF(value);

        dsh_json_quote(&key, dsh_str_of(member->string));
        dsh_buf_printf(yaml, "%*s%s:", indent, "", quotes_keys ? key.ptr : member->string);
        if (!quotes_keys && cJSON_IsObject(member) && member->child) {
            dsh_buf_putc(yaml, '\n');
            write_members(yaml, member, indent + 2, true);
            continue;
        }
        dsh_json_print(&value, member);
        dsh_buf_printf(yaml, " %s\n", value.ptr);
    }
}

/* A --patch file may lie in a space, where a checkout could have changed it, so those stay. */
static int start_rows(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    g_autoptr(GPtrArray) frozen = g_ptr_array_new();
    DSH_BUF(json);
    DSH_BUF(changed);

    host->files(host, &json);
    g_autoptr(cJSON) files = dsh_json_tree(json.str);

    DSH_JSON_EACH(patch, dsh_json_get(files, "patches"))
        g_ptr_array_add(frozen, patch->valuestring);
    g_ptr_array_add(frozen, NULL);
    return host->reload(host, (const char *const *)frozen->pdata, &changed, err);
}

int dsh_row_save(dsh_ctx *ctx, const char *id, const char *plugin, const cJSON *config, bool exists,
                 dsh_error *err)
{
    g_autofree char *path = g_build_filename(ctx->home, "patch.yml", NULL);
    DSH_BUF(patch);
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_FD(lock) = dsh_file_lock(path, err);

    if (exists)
        dsh_buf_printf(&patch, "- id: %s\n  name: %s\n  disabled: false\n  set:\n", id, plugin);
    else
        dsh_buf_printf(&patch, "- insert:\n    - id: %s\n      name: %s\n      config:\n", id,
                       plugin);
    write_members(&patch, config, exists ? 4 : 8, false);
    if (lock < 0 || (dsh_file_read_text(path, MAX_LAYER_BYTES, &before, err) < 0 &&
                     !dsh_error_is(err, "not_found")))
        return -1;
    dsh_buf_add(&after, before.str);
    if (dsh_layer_append(path, &after, patch.str, err) < 0 ||
        dsh_file_save(path, after.str, err) < 0)
        return -1;
    if (start_rows(ctx, err) == 0)
        return 0;
    dsh_file_save(path, before.str, NULL);
    if (dsh_error_is(err, "needs_restart"))
        return dsh_fail(err, err->code,
                        "nothing was saved, as %s has changes that wait for a restart; restart "
                        "dshc, and try again",
                        path);
    return dsh_fail_prefix(err, "nothing has changed: ");
}
