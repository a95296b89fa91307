/* A row's config: the layers' keys or the settings file's, checked against the plugin's schema. */
#include "tree.h"

/* Puts FILE:LINE in front of a schema fault. A missing key has no line of its own. */
static int locate_fault(const GPtrArray *members, const char *pointer, const char *fallback,
                        dsh_error *err)
{
    const char *key = *pointer ? pointer + 1 : "", *rest = strchrnul(key, '/');
    g_autofree char *name = g_strndup(key, (size_t)(rest - key));
    const struct member *member = members_find(members, name);

    dsh_error_set(err, DSH_E_CONFIG, "%s", err->message);
    if (!member)
        return dsh_fail_prefix(err, "%s: ", fallback);
    int below = *rest ? dsh_json_line_of(dsh_str_of(member->json), rest) - 1 : 0;

    return dsh_fail_prefix(err, "%s:%d: ", member->file, member->line + below);
}

/* Checks the members, and appends them with the schema's defaults. */
static int config_build(const cJSON *schema, const GPtrArray *members, const char *origin,
                        dsh_buf *json, dsh_error *err)
{
    DSH_BUF(pointer);

    members_write(members, json);
    g_autoptr(cJSON) tree = dsh_json_tree(json->str);

    if (dsh_schema_check(schema, tree, DSH_SCHEMA_CLOSED, &pointer, err) < 0)
        return locate_fault(members, pointer.ptr, origin, err);
    dsh_buf_set_len(json, json->len - strlen("}"));
    DSH_JSON_EACH(property, dsh_json_get(schema, "properties")) {
        const cJSON *fallback = dsh_json_get(property, "default");

        if (fallback && !dsh_json_get(tree, property->string)) {
            dsh_jsonf(json, "%s:", property->string);
            dsh_json_print(json, fallback);
        }
    }
    dsh_jsonf(json, "}");
    return 0;
}

/* `version` is the file's format and no part of the config, unless the plugin has a key
 * so named. */
static int take_version(const cJSON *schema, GPtrArray *members, dsh_error *err)
{
    struct member *version = members_find(members, "version");

    if (!version || dsh_json_get(dsh_json_get(schema, "properties"), "version"))
        return 0;
    if (!dsh_same(g_strstrip(version->json), "1"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "%s:%d: this dshc reads settings of version 1 only; upgrade it",
                        version->file, version->line);
    g_ptr_array_remove(members, version);
    return 0;
}

/* The config that the row has if its settings file holds `text`. */
static int settings_build(const struct row_config *config, dsh_str text, dsh_buf *json,
                          dsh_error *err)
{
    g_autoptr(GPtrArray) members = members_new();

    members_set(members, config->settings_path, text, text, false);
    if (take_version(config->schema, members, err) < 0)
        return -1;
    for (guint i = 0; i < config->overrides->len; i++)
        members_put(members, config->overrides->pdata[i]);
    return config_build(config->schema, members, config->settings_path, json, err);
}

/* Returns true if it met a new fault. */
static bool settings_refresh(struct row_config *config)
{
    DSH_BUF(text);
    DSH_BUF(json);
    dsh_error err;

    if (!config->settings_path ||
        (!dsh_file_changed(config->settings_path, &config->stamp) && config->stamped))
        return false;
    config->stamped = true;
    g_clear_pointer(&config->fault, g_free);
    if (!config->stamp.inode) {
        dsh_buf_add(&json, config->layered.str);
    } else if (dsh_settings_read(config->settings_path, &text, &err) < 0 ||
               settings_build(config, text.str, &json, &err) < 0) {
        config->fault = g_strdup(err.message);
        return true;
    }
    dsh_buf_set_len(&config->json, 0);
    dsh_buf_add(&config->json, json.str);
    config->revision++;
    return false;
}

int config_init(struct row *row, dsh_error *err)
{
    const struct spec *spec = row->spec;
    struct row_config *config = &row->config;

    config->schema = dsh_schema_parse(row->plugin->config_schema ?: "{\"properties\":{}}", err);
    if (!config->schema)
        return dsh_fail_prefix(err, "its config schema is invalid: ");
    if (config_build(config->schema, spec->config, spec->origin, &config->layered, err) < 0)
        return -1;
    members_write(spec->config, &config->given);
    config->overrides = members_new();
    for (guint i = 0; i < spec->config->len; i++)
        if (((struct member *)spec->config->pdata[i])->from_set)
            members_put(config->overrides, spec->config->pdata[i]);
    if (spec->settings && !spec->settings_hidden) {
        config->settings_path = g_build_filename(row->ctx.home, spec->settings, NULL);
    } else {
        dsh_buf_add(&config->json, config->layered.str);
        config->revision = 1;
    }
    return 0;
}

void config_clear(struct row_config *config)
{
    cJSON_Delete(config->schema);
    g_clear_pointer(&config->overrides, g_ptr_array_unref);
    g_free(config->settings_path);
    g_free(config->fault);
    dsh_buf_free(&config->given);
    dsh_buf_free(&config->layered);
    dsh_buf_free(&config->json);
}

int config_get(dsh_ctx *ctx, uint64_t *revision, dsh_buf *json, dsh_error *err)
{
    struct row_config *config = &((struct row *)ctx)->config;
    g_autofree char *notice = NULL;
    int result = 0;

    pthread_mutex_lock(&config->lock);
    if (settings_refresh(config))
        notice = g_strconcat(config->fault,
                             config->revision ? " (the last good settings stay)" : "", NULL);
    if (!config->revision) {
        result = dsh_fail(err, DSH_E_CONFIG, "%s", config->fault ?: "the row has no config");
    } else if (*revision != config->revision) {
        *revision = config->revision;
        dsh_buf_add(json, config->json.str);
        result = 1;
    }
    pthread_mutex_unlock(&config->lock);
    if (notice)
        ctx->notice(ctx, notice);
    return result;
}

char *config_fault(struct row *row)
{
    DSH_LOCK(&row->config.lock);

    settings_refresh(&row->config);
    return g_strdup(row->config.fault);
}

/* A change to a key that a layer sets would be saved and then have no effect. */
static int check_not_overridden(const struct row_config *config, dsh_str before, dsh_str after,
                                dsh_error *err)
{
    g_autoptr(cJSON) old = dsh_json_tree(before);
    g_autoptr(cJSON) new = dsh_json_tree(after);

    for (guint i = 0; i < config->overrides->len; i++) {
        const struct member *member = config->overrides->pdata[i];
        const cJSON *was = dsh_json_get(old, member->key), *is = dsh_json_get(new, member->key);

        if (was != is && !cJSON_Compare(was, is, true))
            return dsh_fail(err, DSH_E_CONFIG, "'%s' is set by %s:%d; change it there", member->key,
                            member->file, member->line);
    }
    return 0;
}

int config_edit_settings(dsh_ctx *ctx, dsh_settings_edit *edit, void *data, dsh_error *err)
{
    struct row_config *config = &((struct row *)ctx)->config;
    const char *path = config->settings_path;
    DSH_BUF(current);
    DSH_BUF(edited);
    DSH_BUF(text);
    DSH_BUF(checked);

    if (!path)
        return dsh_fail(err, DSH_E_CONFIG, "the config of row '%s' comes from %s", ctx->row,
                        ctx->locked
                            ? "the managed layer; only an administrator can change it"
                            : "a layer, not from a settings file; `dshc config dump` shows which");
    DSH_FD(lock) = dsh_file_lock(path, err);

    if (lock < 0)
        return -1;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        dsh_buf_add(&current, config->given.str);
    else if (dsh_settings_read(path, &current, err) < 0)
        return -1;
    if (edit(data, current.str, &edited, err) < 0 || dsh_json_check(edited.str, err) < 0 ||
        check_not_overridden(config, current.str, edited.str, err) < 0)
        return -1;
    dsh_json_pretty(&text, edited.str);
    dsh_buf_putc(&text, '\n');
    if (settings_build(config, text.str, &checked, err) < 0)
        return -1;
    return dsh_file_save(path, text.str, err);
}
