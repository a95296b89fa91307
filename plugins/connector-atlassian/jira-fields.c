/* The `fields` object of a write. */
#include "jira.h"

int rich_write(struct op *op, const char *key, const char *markdown, dsh_buf *json)
{
    const struct markup *markup = markup_load(op->atlassian->ctx, op->err);
    DSH_BUF(wiki);

    if (!markup)
        return -1;
    dsh_jsonf(json, "%s:", key);
    if (op->site->cloud)
        return markup->adf_write(dsh_str_of(markdown), json, op->err);
    if (markup->wiki_write(dsh_str_of(markdown), &wiki, op->err) < 0)
        return -1;
    dsh_jsonf(json, "%s", wiki.ptr);
    return 0;
}

static bool is_rich(const char *id, const cJSON *field)
{
    return dsh_same(id, "environment") ||
           g_str_has_suffix(text_at(field, "schema.custom") ?: "", ":textarea");
}

/* Fails if the field's present value has something that Markdown cannot say. */
static int check_replaceable(struct op *op, const cJSON *issue, const char *id, const char *name)
{
    DSH_BUF(shown);

    if (!issue || dsh_json_bool(op->args, "overwrite", false))
        return 0;
    if (!dsh_json_get(dsh_json_get(issue, "fields"), id))
        issue = site_get(op, issue_path(op, issue, op_printf(op, "?fields=%s", op_encode(op, id))));
    int lossy = issue ? rich_read(op, dsh_json_get(dsh_json_get(issue, "fields"), id), &shown) : -1;

    if (lossy <= 0)
        return lossy;
    return dsh_fail(op->err, "would_lose_content",
                    "nothing was changed: the field '%.100s' has images, mentions, panels or the "
                    "like, which Markdown would lose; add a comment instead, or pass overwrite if "
                    "the user agrees to lose them",
                    name);
}

static int write_free_field(struct op *op, const cJSON *issue, const cJSON *known,
                            const cJSON *given, dsh_buf *json)
{
    const cJSON *field = choose(op, known, DSH_LIST("id", "name"), "field", given->string);
    const char *id = text_at(field, "id");

    /* The names of all fields would be long, and tell of other projects. */
    if (!id)
        return dsh_fail(op->err, "invalid_arguments",
                        "'%.100s' is not the id or name of exactly one field; jira_project_list "
                        "gives the ids",
                        given->string);
    if (field_is_link(id, field))
        return dsh_fail(op->err, "invalid_arguments",
                        "'%.100s' points at other issues or projects, so it cannot be in fields; "
                        "use parent_key or jira_issue_link",
                        given->string);
    if (dsh_list_has(DSH_LIST("summary", "description", "priority", "assignee", "labels",
                              "issuetype", "status", "comment"),
                     id))
        return dsh_fail(op->err, "invalid_arguments",
                        "'%s' has an argument or a tool of its own, so it cannot be in fields", id);
    if (is_rich(id, field) && check_replaceable(op, issue, id, given->string) < 0)
        return -1;
    if (is_rich(id, field) && !cJSON_IsNull(given))
        return cJSON_IsString(given)
                   ? rich_write(op, id, given->valuestring, json)
                   : dsh_fail(op->err, "invalid_arguments", "'%s' takes Markdown", id);
    dsh_jsonf(json, "%s:", id);
    dsh_json_print(json, given);
    return 0;
}

static int write_free_fields(struct op *op, const cJSON *issue, dsh_buf *json)
{
    const cJSON *fields = dsh_json_get(op->args, "fields");

    if (!cJSON_GetArraySize(fields))
        return 0;
    const cJSON *known = site_get(op, jira_path(op, "/field"));

    DSH_JSON_EACH(given, fields)
        if (!known || write_free_field(op, issue, known, given, json) < 0)
            return -1;
    return 0;
}

static int write_assignee(struct op *op, const char *user, dsh_buf *json)
{
    const char *key = op->site->cloud ? "accountId" : "name";

    if (dsh_same(user, "me")) {
        const cJSON *myself = site_get(op, jira_path(op, "/myself"));

        if (!(user = text_at(myself, key)))
            return myself ? dsh_fail(op->err, "auth", "Jira does not know whose token this is")
                          : -1;
    }
    if (*user)
        dsh_jsonf(json, "'assignee':{%s:%s}", key, user);
    else
        dsh_jsonf(json, "'assignee':null");
    return 0;
}

int fields_write(struct op *op, const cJSON *issue, dsh_buf *json)
{
    const char *summary = op_arg(op, "summary"), *description = op_arg(op, "description");

    if (summary && strpbrk(summary, "\r\n"))
        return dsh_fail(op->err, "invalid_arguments", "summary must be one line");
    if (description && check_replaceable(op, issue, "description", "description") < 0)
        return -1;
    if (summary)
        dsh_jsonf(json, "'summary':%s", summary);
    if (op_arg(op, "priority"))
        dsh_jsonf(json, "'priority':{'name':%s}", op_arg(op, "priority"));
    if ((description && rich_write(op, "description", description, json) < 0) ||
        (op_arg(op, "assignee") && write_assignee(op, op_arg(op, "assignee"), json) < 0))
        return -1;
    if (op_arg(op, "parent_key")) {
        const cJSON *parent = issue_resolve(op, "parent_key", "");

        if (!parent)
            return -1;
        dsh_jsonf(json, "'parent':{'id':%s}", text_at(parent, "id"));
    }
    return write_free_fields(op, issue, json);
}
