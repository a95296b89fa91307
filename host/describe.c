/* The tree as JSON, for the commands that show and mend it. */
#include "roles.h"
#include "tree.h"

static void write_texts(dsh_buf *json, const char *key, const GPtrArray *texts)
{
    dsh_jsonf(json, "%s:[", key);
    for (guint i = 0; i < texts->len; i++)
        dsh_jsonf(json, "%s", (char *)texts->pdata[i]);
    dsh_jsonf(json, "]");
}

static void write_plugin(const struct row *row, dsh_buf *json)
{
    const dsh_plugin *plugin = row->plugin;

    dsh_jsonf(json,
              "'plugin':{'id':%s,'version':%s,'summary':%s,'critical':%i,'provides':", plugin->id,
              plugin->version, plugin->summary ?: "", plugin->critical);
    dsh_json_list(json, plugin->provides);
    dsh_jsonf(json, "'needs':");
    dsh_json_list(json, plugin->needs);
    dsh_jsonf(json, "'uses':");
    dsh_json_list(json, plugin->uses);
    dsh_jsonf(json, "'config_schema':");
    dsh_json_print(json, row->config.schema);
    dsh_jsonf(json, "}");
}

static void write_sources(const struct spec *spec, dsh_buf *json)
{
    dsh_jsonf(json, "'sources':{");
    for (guint i = 0; i < spec->config->len; i++) {
        const struct member *member = spec->config->pdata[i];

        dsh_jsonf(json, "%s:'%s:%d'", member->key, member->file, member->line);
    }
    dsh_jsonf(json, "}");
}

static void write_row(const struct row *row, dsh_buf *json)
{
    static const char *const states[] = {
        [ROW_DISABLED] = "disabled", [ROW_UNMOUNTED] = "unmounted", [ROW_LOADED] = "starting",
        [ROW_STARTING] = "starting", [ROW_RUNNING] = "running",     [ROW_FAILED] = "failed",
    };
    const struct spec *spec = row->spec;

    dsh_jsonf(json,
              "{'id':%s,'name':%s,'library':%s,'state':%s,'disabled':%i,'optional':%i,'locked':%i",
              spec->id, spec->name, spec->library, states[row->state], spec->disabled,
              spec->optional, spec->locked);
    if (row->reason)
        dsh_jsonf(json, "'reason':%s", row->reason);
    if (spec->commands) {
        dsh_jsonf(json, "'for':");
        dsh_json_list(json, (const char *const *)spec->commands);
    }
    if (spec->settings && !spec->settings_hidden)
        dsh_jsonf(json, "'settings':%s", spec->settings);
    dsh_jsonf(json, "'config':");
    members_write(spec->config, json);
    dsh_jsonf(json, "'set':[");
    for (guint i = 0; i < spec->config->len; i++)
        if (((struct member *)spec->config->pdata[i])->from_set)
            dsh_jsonf(json, "%s", ((struct member *)spec->config->pdata[i])->key);
    dsh_jsonf(json, "]");
    write_sources(spec, json);
    write_texts(json, "layers", spec->layers);
    if (row->plugin)
        write_plugin(row, json);
    dsh_jsonf(json, "}");
}

static void write_roles(const struct fold *fold, dsh_buf *json)
{
    dsh_jsonf(json, "'roles':[");
    for (guint i = 0; fold && i < fold->roles->len; i++) {
        const struct role *role = fold->roles->pdata[i];

        dsh_jsonf(json, "{'command':%s,'role':%s,'origin':%s,'shipped':%i}", role->command,
                  role->name, role->origin, role->shipped);
    }
    dsh_jsonf(json, "]");
}

static void write_origins(const GPtrArray *rows, dsh_buf *json)
{
    dsh_jsonf(json, "'origins':{");
    for (guint i = 0; i < rows->len; i++) {
        const struct spec *spec = ((const struct row *)rows->pdata[i])->spec;

        if (spec->commands)
            dsh_jsonf(json, "%s:%s", spec->id, spec->origin);
    }
    dsh_jsonf(json, "}");
}

void describe_tree(const dsh_host_v1 *self, dsh_buf *json)
{
    struct host *host = (struct host *)self;
    DSH_LOCK(&host->apply_lock);
    g_autoptr(GPtrArray) none = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) problems = g_ptr_array_copy(host->fold ? host->fold->problems : none,
                                                     (GCopyFunc)(void *)g_strdup, NULL);

    dsh_jsonf(json, "{'profile':%s,'mending':%i", host->options.profile, host->options.mending);
    if (host->fold && host->fold->is_managed)
        dsh_json_put(json, "openToUsers", dsh_json_get(host->fold->library_rules, "open_to_users"));
    dsh_jsonf(json, "'rows':[");
    for (guint i = 0; i < host->rows->len; i++) {
        struct row *row = host->rows->pdata[i];
        char *fault = config_fault(row);

        if (fault)
            g_ptr_array_add(problems, fault);
        /* That a run can do without a row does not make its config right. */
        if (row->misconfigured && row->spec->optional && !row->ctx.critical)
            g_ptr_array_add(problems, g_strdup_printf("row '%s': %s", row->ctx.row, row->reason));
        write_row(row, json);
    }
    dsh_jsonf(json, "]");
    write_origins(host->rows, json);
    write_roles(host->fold, json);
    write_texts(json, "problems", problems);
    write_texts(json, "notes", host->fold ? host->fold->notes : none);
    dsh_jsonf(json, "}");
}

void describe_files(const dsh_host_v1 *self, dsh_buf *json)
{
    struct host *host = (struct host *)self;
    DSH_LOCK(&host->apply_lock);

    dsh_jsonf(json, "{'libraries':[");
    for (guint i = 0; i < host->rows->len; i++)
        dsh_jsonf(json, "%s", ((struct row *)host->rows->pdata[i])->spec->library);
    dsh_jsonf(json, "],'patches':[");
    for (const char *const *patch = host->options.patches; patch && *patch; patch++) {
        g_autofree char *path = g_canonicalize_filename(*patch, NULL);

        dsh_jsonf(json, "%s", path);
    }
    dsh_jsonf(json, "]");
    if (host->fold)
        write_texts(json, "layers", host->fold->files);
    dsh_jsonf(json, "}");
}
