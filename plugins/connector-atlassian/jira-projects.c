/* jira_project_list, and the names that a site gives to types, statuses and links. */
#include "jira.h"

enum {
    DEFAULT_LIMIT = 50,
    MOST_TYPES_OR_FIELDS = 500,
    MOST_VALUES = 50,
};

bool field_is_link(const char *id, const cJSON *field)
{
    const char *const *links = DSH_LIST("project", "parent", "issuelink", "issuelinks", "subtasks");
    const char *custom = text_at(field, "schema.custom") ?: "";

    return dsh_list_has(links, id) || dsh_list_has(links, text_at(field, "schema.type") ?: "") ||
           dsh_list_has(links, text_at(field, "schema.items") ?: "") ||
           strstr(custom, "epic-link") || strstr(custom, "parent");
}

const cJSON *choose(struct op *op, const cJSON *items, const char *const *paths, const char *what,
                    const char *wanted)
{
    const char *folded = op_keep(op, g_utf8_casefold(wanted, -1));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const cJSON *found = NULL;
    size_t count = 0;
    DSH_BUF(hint);

    for (; *paths && !count; paths++)
        DSH_JSON_EACH(item, items) {
            const char *name = text_at(item, *paths);

            if (name && dsh_same(op_keep(op, g_utf8_casefold(name, -1)), folded) && !count++)
                found = item;
            if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)name);
        }
    if (count == 1)
        return found;
    for (guint i = 0; i < MIN(names->len, MOST_VALUES); i++)
        dsh_buf_printf(&hint, "%s%s", i ? ", " : "; use one of: ", (char *)names->pdata[i]);
    dsh_error_set(op->err, "invalid_arguments", "there is %s %s '%.100s' here%s",
                  count ? "more than one" : "no", what, wanted, hint.ptr);
    return NULL;
}

/* Where the issue types of the argument project_key are. */
static const char *issue_types_path(struct op *op)
{
    const char *project = op_keep(op, g_ascii_strup(op_arg(op, "project_key"), -1));

    return jira_path(op, "/issue/createmeta/%s/issuetypes", op_encode(op, project));
}

/* A renamed project still answers to its old key, so this claims the key that it has now. */
static const cJSON *issue_types(struct op *op)
{
    const char *given = op_keep(op, g_ascii_strup(op_arg(op, "project_key"), -1));
    const cJSON *project = site_get(op, jira_path(op, "/project/%s", op_encode(op, given)));
    struct listing listing = {
        .path = issue_types_path(op), .member = "issueTypes", .limit = MOST_TYPES_OR_FIELDS};

    if (!project ||
        dsh_call_claim(op->call, op->err, "jira:project:%s", text_at(project, "key") ?: given) < 0)
        return NULL;
    return site_list(op, &listing);
}

const cJSON *issue_type_named(struct op *op, const char *name)
{
    const cJSON *types = issue_types(op);

    return types ? choose(op, types, DSH_LIST("name"), "issue type", name) : NULL;
}

static void put_names(struct op *op, const char *key, const cJSON *items)
{
    size_t count = 0;

    dsh_jsonf(op->value, "%s:[", key);
    DSH_JSON_EACH(item, items) {
        const char *name = text_at(item, "name") ?: text_at(item, "value");

        if (name && count++ < MOST_VALUES)
            dsh_jsonf(op->value, "%s", name);
    }
    dsh_jsonf(op->value, "]");
}

/* The values of a link field would name other projects. */
static bool keeps_field(G_GNUC_UNUSED struct op *op, const cJSON *field)
{
    const char *id = text_at(field, "fieldId");

    return id && !dsh_same(id, "issuetype") && !field_is_link(id, field);
}

static int list_fields(struct op *op)
{
    const cJSON *type = issue_type_named(op, op_arg(op, "issue_type"));
    struct listing listing = {
        .path = op_printf(op, "%s/%s", issue_types_path(op), op_encode(op, text_at(type, "id"))),
        .member = "fields",
        .keeps = keeps_field,
        .limit = MOST_TYPES_OR_FIELDS,
    };
    const cJSON *fields = type ? site_list(op, &listing) : NULL;

    if (!fields)
        return -1;
    dsh_jsonf(op->value, "'fields':[");
    DSH_JSON_EACH(field, fields) {
        dsh_jsonf(op->value, "{'id':%s,'required':%i", text_at(field, "fieldId"),
                  dsh_json_bool(field, "required", false));
        op_put(op, "name", text_at(field, "name"));
        op_put(op, "type", text_at(field, "schema.type"));
        if (cJSON_GetArraySize(dsh_json_get(field, "allowedValues")))
            put_names(op, "values", dsh_json_get(field, "allowedValues"));
        dsh_jsonf(op->value, "}");
    }
    dsh_jsonf(op->value, "]");
    return 0;
}

static bool keeps_project(struct op *op, const cJSON *project)
{
    const char *key = text_at(project, "key");

    return key && dsh_call_in_scope(op->call, "jira:project:%s", key);
}

static int list_projects(struct op *op)
{
    struct listing listing = {
        .path = jira_path(op, "/project%s", op->site->cloud ? "/search" : ""),
        .paging = op->site->cloud ? PAGING_OFFSET : PAGING_NONE,
        .keeps = keeps_project,
        .skip = dsh_json_int(op->args, "offset", 0),
        .limit = dsh_json_int(op->args, "limit", DEFAULT_LIMIT),
    };
    const cJSON *projects = site_list(op, &listing);

    if (!projects)
        return -1;
    dsh_jsonf(op->value, "'projects':[");
    DSH_JSON_EACH(project, projects) {
        dsh_jsonf(op->value, "{'key':%s", text_at(project, "key"));
        op_put(op, "name", text_at(project, "name"));
        dsh_jsonf(op->value, "}");
    }
    dsh_jsonf(op->value, "],'more':%i", listing.more);
    return 0;
}

static int list_run(struct op *op)
{
    if (!op_arg(op, "project_key"))
        return op_arg(op, "issue_type")
                   ? dsh_fail(op->err, "invalid_arguments", "issue_type needs project_key")
                   : list_projects(op);
    if (op_arg(op, "issue_type"))
        return list_fields(op);
    const cJSON *types = issue_types(op);

    if (types)
        put_names(op, "issue_types", types);
    return types ? 0 : -1;
}

// clang-format off
const struct action jira_project_list = {
    .tool.name = "jira_project_list",
    .tool.description = "List Jira projects; with project_key, its issue types; with issue_type too, the fields to create one.",
    .tool.input_schema = DSH_ARGS((), STRING_OF("project_key") "," STRING_OF("issue_type") "," WINDOW),
    .tool.output_schema = RESULT((),
        LIST_OF("projects", ("key"), STRING_OF("key") "," STRING_OF("name")) "," MORE ","
        DSH_JSON("issue_types": {"type": "array", "items": {"type": "string"}}) ","
        LIST_OF("fields", ("id", "required"),
                STRING_OF("id") "," STRING_OF("name") "," STRING_OF("type") ","
                DSH_JSON("required": {"type": "boolean"}, "values": {"type": "array"}))),
    .tool.risk = DSH_RISK_READ,
    .run = list_run,
};
// clang-format on
