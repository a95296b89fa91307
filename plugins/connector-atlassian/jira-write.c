/* The tools that change Jira. None reads its result back: a failure of that would pass for a
 * failure of the write, and invite a duplicate. */
#include "jira.h"

// clang-format off
#define LABELS(name) "\"" name "\": " DSH_JSON({"type": "array", "items": {"type": "string", "pattern": "^\\S+$"}})
#define FIELDS DSH_JSON("fields": {"type": "object", "description": "Others by id or name, in Jira's JSON."})
#define OVERWRITE DSH_JSON("overwrite": {"type": "boolean", "description": "Even if images or mentions are lost."})
#define ISSUE_FIELDS ONE_LINE("summary") "," MARKDOWN("description") "," STRING_OF("priority") "," \
    DSH_JSON("assignee": {"type": "string", "description": "me, or an account id"}) ","             \
    STRING_OF("parent_key") "," FIELDS
// clang-format on

static int create_run(struct op *op)
{
    const cJSON *type = issue_type_named(op, op_arg(op, "issue_type") ?: "Task");
    dsh_str labels = dsh_json_member(op->call->args, "labels");
    DSH_BUF(body);

    if (!type)
        return -1;
    dsh_jsonf(&body, "{'fields':{'project':{'key':%s},'issuetype':{'id':%s}",
              op_keep(op, g_ascii_strup(op_arg(op, "project_key"), -1)), text_at(type, "id"));
    if (labels.len)
        dsh_jsonf(&body, "'labels':%p", &labels);
    if (fields_write(op, NULL, &body) < 0)
        return -1;
    dsh_jsonf(&body, "}}");
    const char *key =
        site_written(op, site_write(op, "POST", jira_path(op, "/issue"), body.str), "key");

    if (!key)
        return -1;
    issue_put_key(op, key);
    op_note_created(op, op_printf(op, "jira:issue:%s", key));
    return 0;
}

static int update_run(struct op *op)
{
    const cJSON *issue =
        op_check_no_marker(op) < 0 ? NULL : issue_resolve(op, "issue_key", ",description");
    DSH_BUF(fields);
    DSH_BUF(labels);
    DSH_BUF(body);

    if (!issue || fields_write(op, issue, &fields) < 0)
        return -1;
    DSH_JSON_EACH(label, dsh_json_get(op->args, "add_labels"))
        dsh_jsonf(&labels, "{'add':%s}", label->valuestring);
    DSH_JSON_EACH(label, dsh_json_get(op->args, "remove_labels"))
        dsh_jsonf(&labels, "{'remove':%s}", label->valuestring);
    if (!fields.len && !labels.len)
        return dsh_fail(op->err, "invalid_arguments", "give at least one field to change");
    dsh_jsonf(&body, "{");
    if (fields.len)
        dsh_jsonf(&body, "'fields':{%p}", &fields.str);
    if (labels.len)
        dsh_jsonf(&body, "'update':{'labels':[%p]}", &labels.str);
    dsh_jsonf(&body, "}");
    issue_put_key(op, text_at(issue, "key"));
    return site_write(op, "PUT", issue_path(op, issue, ""), body.str) ? 0 : -1;
}

static int comment_run(struct op *op)
{
    const cJSON *issue = issue_resolve(op, "issue_key", "");
    DSH_BUF(body);

    dsh_jsonf(&body, "{");
    if (!issue || rich_write(op, "body", op_arg(op, "body"), &body) < 0)
        return -1;
    dsh_jsonf(&body, "}");
    const cJSON *comment = site_write(op, "POST", issue_path(op, issue, "/comment"), body.str);

    issue_put_key(op, text_at(issue, "key"));
    op_put(op, "comment_id", text_at(comment, "id"));
    return comment ? 0 : -1;
}

static int transition_run(struct op *op)
{
    const cJSON *issue = op_check_no_marker(op) < 0 ? NULL : issue_resolve(op, "issue_key", "");
    const char *path = issue_path(op, issue, "/transitions");
    const cJSON *offered = issue ? site_get(op, path) : NULL;
    const cJSON *transition =
        offered ? choose(op, dsh_json_get(offered, "transitions"), DSH_LIST("name", "to.name"),
                         "transition or next status", op_arg(op, "to"))
                : NULL;
    DSH_BUF(fields);
    DSH_BUF(body);

    if (!transition || fields_write(op, issue, &fields) < 0)
        return -1;
    dsh_jsonf(&body, "{'transition':{'id':%s}", text_at(transition, "id"));
    if (fields.len)
        dsh_jsonf(&body, "'fields':{%p}", &fields.str);
    dsh_jsonf(&body, "}");
    issue_put_key(op, text_at(issue, "key"));
    op_put(op, "status", text_at(transition, "to.name"));
    return site_write(op, "POST", path, body.str) ? 0 : -1;
}

static bool has_phrase(struct op *op, const cJSON *type, const char *direction)
{
    return dsh_same(op_keep(op, g_utf8_casefold(text_at(type, direction) ?: "", -1)),
                    op_keep(op, g_utf8_casefold(op_arg(op, "relation"), -1)));
}

static int link_run(struct op *op)
{
    const cJSON *issue = issue_resolve(op, "issue_key", "");
    const cJSON *target = issue ? issue_resolve(op, "target_key", "") : NULL;
    const cJSON *types = target ? site_get(op, jira_path(op, "/issueLinkType")) : NULL;
    const cJSON *type =
        types ? choose(op, dsh_json_get(types, "issueLinkTypes"),
                       DSH_LIST("outward", "inward", "name"), "relation", op_arg(op, "relation"))
              : NULL;
    DSH_BUF(body);

    if (!type)
        return -1;
    bool reversed = has_phrase(op, type, "inward") && !has_phrase(op, type, "outward");

    /* For "A blocks B", Jira wants A as the inward issue. */
    dsh_jsonf(&body, "{'type':{'name':%s},'inwardIssue':{'id':%s},'outwardIssue':{'id':%s}}",
              text_at(type, "name"), text_at(reversed ? target : issue, "id"),
              text_at(reversed ? issue : target, "id"));
    issue_put_key(op, text_at(issue, "key"));
    op_put(op, "relation", text_at(type, reversed ? "inward" : "outward"));
    op_put(op, "target_key", text_at(target, "key"));
    return site_write(op, "POST", jira_path(op, "/issueLink"), body.str) ? 0 : -1;
}

// clang-format off
const struct action jira_issue_create = {
    .tool.name = "jira_issue_create",
    .tool.description = "Create a Jira issue, by default a Task. Jira and Confluence text is Markdown.",
    .tool.input_schema = DSH_ARGS(("project_key", "summary"),
        STRING_OF("project_key") "," STRING_OF("issue_type") "," LABELS("labels") "," ISSUE_FIELDS),
    .tool.output_schema = RESULT(("key", "url"), KEY_AND_URL),
    .tool.risk = DSH_RISK_WRITE,
    .run = create_run,
};

const struct action jira_issue_update = {
    .tool.name = "jira_issue_update",
    .tool.description = "Replace fields of a Jira issue.",
    .tool.input_schema = DSH_ARGS(("issue_key"),
        STRING_OF("issue_key") "," LABELS("add_labels") "," LABELS("remove_labels") ","
        ISSUE_FIELDS "," OVERWRITE),
    .tool.output_schema = RESULT(("key", "url"), KEY_AND_URL),
    .tool.risk = DSH_RISK_WRITE,
    .run = update_run,
};

const struct action jira_issue_comment = {
    .tool.name = "jira_issue_comment",
    .tool.description = "Comment on a Jira issue.",
    .tool.input_schema = DSH_ARGS(("issue_key", "body"), STRING_OF("issue_key") "," MARKDOWN("body")),
    .tool.output_schema = RESULT(("key", "url"), KEY_AND_URL "," STRING_OF("comment_id")),
    .tool.risk = DSH_RISK_WRITE,
    .run = comment_run,
};

const struct action jira_issue_transition = {
    .tool.name = "jira_issue_transition",
    .tool.description = "Move a Jira issue to a status, or through a named transition.",
    .tool.input_schema = DSH_ARGS(("issue_key", "to"),
        STRING_OF("issue_key") "," STRING_OF("to") "," FIELDS "," OVERWRITE),
    .tool.output_schema = RESULT(("key", "url"), KEY_AND_URL "," STRING_OF("status")),
    .tool.risk = DSH_RISK_WRITE,
    .run = transition_run,
};

const struct action jira_issue_link = {
    .tool.name = "jira_issue_link",
    .tool.description = "Link Jira issues. Reads as: issue_key relation target_key, with a relation such as 'blocks' or 'is blocked by'.",
    .tool.input_schema = DSH_ARGS(("issue_key", "relation", "target_key"),
        STRING_OF("issue_key") "," STRING_OF("relation") "," STRING_OF("target_key")),
    .tool.output_schema = RESULT(("key", "target_key"),
        KEY_AND_URL "," STRING_OF("relation") "," STRING_OF("target_key")),
    .tool.risk = DSH_RISK_WRITE,
    .run = link_run,
};
// clang-format on
