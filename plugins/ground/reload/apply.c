/* Has the host fold the layers again, but for those that lie in a space. */
#include "reload.h"

void add_root(struct reload *reload, const char *root)
{
    DSH_LOCK(&reload->lock);

    if (!g_hash_table_contains(reload->roots, root))
        g_hash_table_add(reload->roots, g_strdup(root));
}

static void add_named_spaces(struct reload *reload)
{
    DSH_ACQUIRE(dsh_commands_v1, commands, reload->ctx, DSH_COMMANDS_V1);
    dsh_invocation call = {.args = dsh_str_of("{}"), .cancel = reload->ctx->stopping};
    DSH_BUF(listed);
    dsh_error err;

    if (!commands || commands->run(commands, "space list", &call, &listed, NULL, &err) < 0)
        return;
    g_autoptr(cJSON) spaces = dsh_json_tree(dsh_json_member(listed.str, "spaces"));

    DSH_JSON_EACH(space, spaces)
        add_root(reload, dsh_json_string(space, "root", "/"));
}

static bool is_in_a_space(struct reload *reload, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    DSH_LOCK(&reload->lock);
    g_autoptr(GList) roots = g_hash_table_get_keys(reload->roots);

    for (const GList *root = roots; root; root = root->next)
        if (dsh_path_within(path, root->data) || (real && dsh_path_within(real, root->data)))
            return true;
    return false;
}

cJSON *list_files(const struct reload *reload)
{
    DSH_BUF(json);

    reload->host->files(reload->host, &json);
    return dsh_json_tree(json.str);
}

/* A checkout or a merge can change a file in a space, so such a layer keeps its first text. */
int reload_rows(struct reload *reload, dsh_buf *changed, dsh_error *err)
{
    g_autoptr(cJSON) files = list_files(reload);
    g_autoptr(GPtrArray) frozen = g_ptr_array_new();

    add_named_spaces(reload);
    DSH_JSON_EACH(patch, dsh_json_get(files, "patches"))
        if (is_in_a_space(reload, patch->valuestring))
            g_ptr_array_add(frozen, patch->valuestring);
    g_ptr_array_add(frozen, NULL);
    return reload->host->reload(reload->host, (const char *const *)frozen->pdata, changed, err);
}
