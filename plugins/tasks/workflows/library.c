/* The workflows that are declared in .agents/workflows and in the home. */
#include "workflows.h"
#include <dshlib/space.h>
#include <dshlib/yaml.h>

enum {
    MAX_FILE_BYTES = 256 << 10
};

static const char schema_text[] = DSH_JSON({"type": "object", "required": ["phases"], "properties": {
    "description": {"type": "string", "maxLength": 1024},
    "phases": {"type": "array", "minItems": 1, "maxItems": 32, "items": {
        "type": "object", "required": ["name", "agents"], "properties": {
        "name": {"type": "string", "minLength": 1, "maxLength": 40},
        "agents": {"type": "array", "minItems": 1, "maxItems": 64, "items": {
            "type": "object", "required": ["name", "prompt"], "properties": {
            "name": {"type": "string", "minLength": 1, "maxLength": 40},
            "prompt": {"type": "string", "minLength": 1},
            "isolation": {"enum": ["worktree"]}}}}}}}}});

struct reader {
    const dsh_spaces_v1 *spaces;
    dsh_session *session;
    cJSON *workflows, *problems;
};

static cJSON *read_definition(const struct reader *reader, dsh_agent_file file, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_tree(dsh_str_of(schema_text));
    DSH_BUF(text);
    DSH_BUF(json);
    DSH_BUF(where);

    if (dsh_agent_file_read(reader->spaces, reader->session, file, MAX_FILE_BYTES, &text, err) <
        0) {
        dsh_error_prefix(err, "%s:1: ", file.path);
        return NULL;
    }
    if (dsh_yaml_to_json(file.path, text.str, &json, err) < 0)
        return NULL;
    if (!json.len)
        dsh_buf_puts(&json, "{}");
    g_autoptr(cJSON) definition = dsh_json_tree(json.str);

    if (dsh_schema_check(schema, definition, DSH_SCHEMA_CLOSED, &where, err) == 0)
        return g_steal_pointer(&definition);
    dsh_error_prefix(err, "%s:%d: ", file.path, dsh_json_line_of(json.str, where.ptr));
    return NULL;
}

static void visit_file(void *data, dsh_agent_file file)
{
    const struct reader *reader = data;
    g_autofree char *name = g_path_get_basename(file.path);
    char *suffix = strrchr(name, '.');
    dsh_error err;

    if (!suffix || (g_ascii_strcasecmp(suffix, ".yml") && g_ascii_strcasecmp(suffix, ".yaml")))
        return;
    *suffix = '\0';
    if (dsh_json_get(reader->workflows, name))
        return;
    cJSON *definition = read_definition(reader, file, &err);

    if (definition)
        cJSON_AddItemToObject(reader->workflows, name, definition);
    else
        cJSON_AddItemToArray(reader->problems, cJSON_CreateString(err.message));
}

cJSON *library_read(dsh_ctx *ctx, dsh_session *session, const char *root)
{
    cJSON *library = cJSON_CreateObject();
    struct reader reader = {ctx->service(ctx, DSH_SPACES_V1), session,
                            cJSON_AddObjectToObject(library, "workflows"),
                            cJSON_AddArrayToObject(library, "problems")};

    dsh_agent_files_each(ctx, root, "workflows", visit_file, &reader);
    return library;
}
