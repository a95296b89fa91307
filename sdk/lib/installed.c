/* What the administrator and the package have put on this machine. */
#include <dsh/host.h>
#include <dshlib/file.h>
#include <dshlib/row.h>

enum {
    MAX_CATALOG_BYTES = 8 << 20
};

/* NULL without a managed layer. */
static cJSON *open_to_users(dsh_ctx *ctx)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(described);

    host->describe(host, &described);
    return dsh_json_tree(dsh_json_member(described.str, "openToUsers"));
}

bool dsh_ctx_is_managed(dsh_ctx *ctx)
{
    g_autoptr(cJSON) open = open_to_users(ctx);

    return open;
}

int dsh_ctx_check_open(dsh_ctx *ctx, const char *plugin, dsh_error *err)
{
    g_autoptr(cJSON) open = open_to_users(ctx);

    if (!open || dsh_json_has_string(open, plugin))
        return 0;
    return dsh_fail(err, DSH_E_DENIED, "the managed layer does not list '%s' in open_to_users",
                    plugin);
}

int dsh_catalog_read(const dsh_ctx *ctx, dsh_buf *json, dsh_error *err)
{
    g_autofree char *path = g_build_filename(ctx->data_dir, "catalog/plugins.json", NULL);

    if (dsh_file_read_text(path, MAX_CATALOG_BYTES, json, err) < 0 ||
        dsh_json_check(json->str, err) < 0)
        return dsh_fail_prefix(err, "the catalog is damaged: ");
    return 0;
}
