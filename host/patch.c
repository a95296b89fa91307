/* What one patch does to the rows. */
#include "pin.h"
#include "roles.h"

#define ROW_KEYS \
    DSH_JSON("id": {"type": "string", "minLength": 1, "maxLength": 64},             \
             "name": {"type": "string", "minLength": 1},                            \
             "disabled": {"type": "boolean"},                                       \
             "optional": {"type": "boolean"},                                       \
             "for": {"type": ["array", "null"], "items": {"type": "string"}},       \
             "settings": {"type": "string", "minLength": 1},                        \
             "config": {"type": ["object", "null"]},                                \
             "set": {"type": ["object", "null"]})

#define LIBRARIES_KEY \
    DSH_JSON("libraries": {"type": "object", "properties": {                             \
        "allow_dirs": {"type": "array", "items": {"type": "string", "pattern": "^/"}},    \
        "allow_sha256": {"type": "array",                                                 \
                         "items": {"type": "string", "pattern": "^[0-9a-fA-F]{64}$"}},    \
        "open_to_users": {"type": "array", "items": {"type": "string"}},                  \
        "managed_only": {"type": "array", "items": {"type": "string"}}}})

#define COMMANDS_KEY \
    DSH_JSON("commands": {"type": "object", "additionalProperties": \
        {"type": "array", "items": {"type": "string", "minLength": 1}}})

/* A row's part of a patch: the whole patch, or one item of its `insert`. */
struct entry {
    const struct layer *layer;
    const cJSON *tree;
    dsh_str json;
    const char *where; /* FILE:LINE */
};

cJSON *patch_schema_new(void)
{
    return dsh_json_tree(dsh_str_of(
        "{\"type\": \"object\", \"properties\": {" ROW_KEYS "," LIBRARIES_KEY "," COMMANDS_KEY ","
        "\"include\": {\"type\": \"string\"}, \"pin\": {\"type\": \"object\"},"
        "\"insert\": {\"type\": [\"array\", \"null\"], \"items\": {\"type\": \"object\","
        "\"required\": [\"id\", \"name\"], \"properties\": {" ROW_KEYS "}}}}}"));
}

static int line_of(const struct layer *layer, dsh_str slice)
{
    return dsh_text_line_at(layer->json, (size_t)(slice.ptr - layer->json.ptr));
}

static void replace_text(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

static void set_name(const struct fold *fold, struct spec *spec, const struct layer *layer,
                     const char *name)
{
    replace_text(&spec->name, name);
    g_free(spec->library);
    if (strchr(name, '/') || g_str_has_suffix(name, ".so"))
        spec->library = g_canonicalize_filename(name, layer->dir);
    else
        spec->library = g_strdup_printf("%s/lib/dshc/plugins/%s.so", fold->options->prefix, name);
}

static void set_commands(struct spec *spec, const cJSON *commands)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    DSH_JSON_EACH(command, commands)
        g_strv_builder_add(builder, command->valuestring);
    g_strfreev(spec->commands);
    spec->commands = cJSON_IsArray(commands) ? g_strv_builder_end(builder) : NULL;
}

static void replace_config(struct fold *fold, struct spec *spec, const struct entry *entry)
{
    g_autoptr(GPtrArray) old = spec->config;
    DSH_BUF(dropped);

    spec->config = members_new();
    members_set(spec->config, entry->layer->path, entry->layer->json,
                dsh_json_member(entry->json, "config"), false);
    for (guint i = 0; i < old->len; i++) {
        const struct member *member = old->pdata[i];

        if (!members_find(spec->config, member->key))
            dsh_buf_printf(&dropped, "%s%s", dropped.len ? ", " : "", member->key);
    }
    if (dropped.len)
        g_ptr_array_add(fold->notes,
                        g_strdup_printf("%s: 'config' on row '%s' drops %s; 'set' would keep them",
                                        entry->where, spec->id, dropped.ptr));
    if (spec->settings)
        replace_text(&spec->settings_hidden, entry->where);
}

static void apply_keys(struct fold *fold, struct spec *spec, const struct entry *entry)
{
    const struct layer *layer = entry->layer;
    const char *name = dsh_json_string(entry->tree, "name", NULL);
    const char *settings = dsh_json_string(entry->tree, "settings", NULL);
    const cJSON *commands = dsh_json_get(entry->tree, "for");
    bool configures = dsh_json_get(entry->tree, "config") || dsh_json_get(entry->tree, "set");

    if (name && spec->name && fold->is_managed && !fold->in_managed) {
        if (!dsh_same(name, spec->name)) {
            fold_discard(fold, entry->where, "fixes the plugin of", spec);
            return;
        }
        name = NULL;
    }
    spec->locked |= layer->managed;
    spec->settings_granted |= layer->managed && settings;
    if (settings && (strchr(settings, '/') || *settings == '.')) {
        fold_problem(fold, "%s: 'settings' is the name of a file in the home, not a path",
                     entry->where);
        settings = NULL;
    }
    if (name)
        set_name(fold, spec, layer, name);
    if (commands)
        set_commands(spec, commands);
    if (name || commands || dsh_json_get(entry->tree, "optional"))
        replace_text(&spec->origin, entry->where);
    if ((name || commands) && !layer->shipped)
        spec->shipped_mount = false;
    spec->disabled = dsh_json_bool(entry->tree, "disabled", spec->disabled);
    if (dsh_json_get(entry->tree, "config"))
        replace_config(fold, spec, entry);
    members_set(spec->config, layer->path, layer->json, dsh_json_member(entry->json, "set"), true);
    if (settings) {
        replace_text(&spec->settings, settings);
        replace_text(&spec->settings_hidden, NULL);
    }
    if (configures || !spec->layer_dir)
        replace_text(&spec->layer_dir, layer->dir);
    if (!g_ptr_array_find_with_equal_func(spec->layers, layer->path, g_str_equal, NULL))
        g_ptr_array_add(spec->layers, g_strdup(layer->path));
}

static void insert_row(struct fold *fold, const struct entry *entry)
{
    const char *id = dsh_json_string(entry->tree, "id", "");
    struct spec *spec = fold_find(fold, id);

    if (spec && spec->from_managed) {
        fold_discard(fold, entry->where, "already has", spec);
        return;
    }
    if (spec) {
        fold_problem(fold,
                     "%s: row '%s' was already inserted by %s; give this one another id, or "
                     "patch that one without 'insert'",
                     entry->where, id, (char *)spec->layers->pdata[0]);
        return;
    }
    if (id[strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")]) {
        fold_problem(fold, "%s: the id '%s' may hold only letters, digits, '-', '_' and '.'",
                     entry->where, id);
        return;
    }
    spec = spec_new(id);
    spec->shipped_mount = true;
    spec->included = fold->in_managed;
    spec->optional = dsh_json_bool(entry->tree, "optional", false);
    apply_keys(fold, spec, entry);
    g_ptr_array_add(fold->specs, spec);
}

static void insert_rows(struct fold *fold, const struct entry *patch)
{
    dsh_json_walk walk = {.rest = dsh_json_member(patch->json, "insert")};

    DSH_JSON_EACH(item, dsh_json_get(patch->tree, "insert")) {
        dsh_json_next(&walk);
        g_autofree char *where =
            g_strdup_printf("%s:%d", patch->layer->path, line_of(patch->layer, walk.value));

        insert_row(fold, &(struct entry){patch->layer, item, walk.value, where});
    }
}

/* Beside other keys, `optional: true` only forgives a missing row. Alone, it marks the row. */
static void change_row(struct fold *fold, const struct entry *patch, const char *id)
{
    struct spec *spec = fold_find(fold, id);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    bool forgives = dsh_json_bool(patch->tree, "optional", false);
    DSH_BUF(hint);

    if (spec && spec->locked && !fold->in_managed) {
        fold_discard(fold, patch->where, "locks", spec);
    } else if (spec) {
        bool alone = cJSON_GetArraySize(patch->tree) == 2;
        bool optional = dsh_json_bool(patch->tree, "optional", spec->optional);

        spec->optional = optional && (alone || spec->optional);
        if (forgives && !spec->optional)
            replace_text(&spec->optional_patch, patch->where);
        apply_keys(fold, spec, patch);
    }
    if (!spec && forgives)
        g_ptr_array_add(
            fold->notes,
            g_strdup_printf(
                "%s: this patch is skipped, as it is optional and no row has the id '%s'",
                patch->where, id));
    if (spec || forgives)
        return;
    for (guint i = 0; i < fold->specs->len; i++)
        g_ptr_array_add(ids, ((struct spec *)fold->specs->pdata[i])->id);
    dsh_text_suggest(&hint, id, (const char *const *)ids->pdata, ids->len);
    fold_problem(fold,
                 "%s: no row has the id '%s'%s (with 'optional: true', a patch is skipped where "
                 "its row is missing)",
                 patch->where, id, hint.ptr);
}

static void set_library_rules(struct fold *fold, const struct entry *patch)
{
    const cJSON *rules = dsh_json_get(patch->tree, "libraries");

    /* A release names its new plugins so, and an upgrade then opens no way round a
     * managed layer. */
    if (patch->layer->shipped)
        DSH_JSON_EACH(plugin, dsh_json_get(rules, "managed_only"))
            g_ptr_array_add(fold->closed_plugins, g_strdup(plugin->valuestring));
    else if (!patch->layer->managed)
        fold_problem(fold, "%s: only the managed layer can have 'libraries'", patch->where);
    else if (fold->library_rules)
        fold_problem(fold, "%s: 'libraries' is given twice; join the two", patch->where);
    else
        fold->library_rules = cJSON_Duplicate(rules, true);
}

void patch_apply(struct fold *fold, const struct layer *layer, dsh_str patch)
{
    g_autoptr(cJSON) tree = dsh_json_tree(patch);
    int line = line_of(layer, patch);
    g_autofree char *where = g_strdup_printf("%s:%d", layer->path, line);
    const struct entry entry = {layer, tree, patch, where};
    const char *id = dsh_json_string(tree, "id", NULL);
    const char *include = dsh_json_string(tree, "include", NULL);
    bool inserts = dsh_json_get(tree, "insert") != NULL;
    bool rules_libraries = dsh_json_get(tree, "libraries") != NULL;
    bool pins = dsh_json_get(tree, "pin") != NULL;
    const cJSON *commands = dsh_json_get(tree, "commands");
    bool stands_alone = include || inserts || rules_libraries || pins || commands;
    DSH_BUF(pointer);
    dsh_error err;

    if (dsh_schema_check(fold->patch_schema, tree, DSH_SCHEMA_CLOSED, &pointer, &err) < 0)
        fold_problem(fold, "%s:%d: %s", layer->path,
                     line + dsh_json_line_of(patch, pointer.ptr) - 1, err.message);
    else if (stands_alone ? cJSON_GetArraySize(tree) > 1 : !id)
        fold_problem(
            fold,
            "%s: a patch is 'include', 'insert', 'commands', or 'id' with the keys to change; "
            "start each with '- '",
            where);
    else if (include)
        fold_named(fold, include, where);
    else if (inserts)
        insert_rows(fold, &entry);
    else if (commands)
        roles_add(fold, layer, where, commands);
    else if (rules_libraries)
        set_library_rules(fold, &entry);
    else if (pins)
        pin_declare(fold, layer, where, dsh_json_member(patch, "pin"));
    else
        change_row(fold, &entry, id);
}
