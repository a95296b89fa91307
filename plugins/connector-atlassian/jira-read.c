/* jira_search, jira_issue_get and jira_issue_review. */
#include "jira.h"
#include "query.h"

enum {
    DEFAULT_LIMIT = 20,
    DEFAULT_COMMENTS = 5,
    SHORTEST_SUMMARY = 12,
    SHORTEST_DESCRIPTION = 40,
};

const cJSON *issue_resolve(struct op *op, const char *argument, const char *fields)
{
    const cJSON *issue = site_get(op, jira_path(op, "/issue/%s?fields=project,summary%s",
                                                op_encode(op, op_arg(op, argument)), fields));
    const char *project = text_at(issue, "fields.project.key"), *key = text_at(issue, "key");

    if (issue && (!project || !key || !text_at(issue, "id"))) {
        dsh_error_set(op->err, "bad_endpoint", "Jira did not say which project the issue is in");
        return NULL;
    }
    if (!issue || dsh_call_claim(op->call, op->err, "jira:project:%s", project) < 0 ||
        dsh_call_claim(op->call, op->err, "jira:issue:%s", key) < 0)
        return NULL;
    dsh_buf_printf(&op->about, "%s is %s: %s\n", argument, key,
                   text_at(issue, "fields.summary") ?: "");
    return issue;
}

void issue_put_key(struct op *op, const char *key)
{
    dsh_jsonf(op->value, "'key':%s,'url':%s", key,
              op_printf(op, "%s/browse/%s", op->site->browse_url, op_encode(op, key)));
}

int rich_read(struct op *op, const cJSON *rich, dsh_buf *markdown)
{
    const struct markup *markup = markup_load(op->atlassian->ctx, op->err);

    if (!markup)
        return -1;
    return cJSON_IsString(rich) ? !markup->wiki_read(dsh_str_of(rich->valuestring), markdown)
                                : !markup->adf_read(rich, markdown);
}

static int put_rich(struct op *op, const char *key, const cJSON *rich)
{
    DSH_BUF(markdown);

    if (rich_read(op, rich, &markdown) < 0)
        return -1;
    dsh_jsonf(op->value, "%s:%s", key, markdown.ptr);
    return 0;
}

static bool is_in_scope(struct op *op, const char *project, const char *key)
{
    return project && key && dsh_call_in_scope(op->call, "jira:project:%s", project) &&
           dsh_call_in_scope(op->call, "jira:issue:%s", key);
}

static void put_brief(struct op *op, const cJSON *issue)
{
    op_put(op, "summary", text_at(issue, "fields.summary"));
    op_put(op, "status", text_at(issue, "fields.status.name"));
    op_put(op, "type", text_at(issue, "fields.issuetype.name"));
    op_put(op, "priority", text_at(issue, "fields.priority.name"));
    op_put(op, "assignee", text_at(issue, "fields.assignee.displayName"));
    op_put(op, "updated", text_at(issue, "fields.updated"));
}

#define BRIEF                                                                             \
    STRING_OF("key")                                                                      \
    "," STRING_OF("summary") "," STRING_OF("status") "," STRING_OF("type") "," STRING_OF( \
        "priority") "," STRING_OF("assignee") "," STRING_OF("updated")

static bool keeps_issue(struct op *op, const cJSON *issue)
{
    return is_in_scope(op, text_at(issue, "fields.project.key"), text_at(issue, "key"));
}

static int add_conditions(struct op *op, dsh_buf *jql)
{
    bool strict = dsh_json_bool(op->atlassian->config, "strict_queries", true);
    DSH_BUF(order);

    if (op_arg(op, "project_key"))
        query_add_equal(jql, "project", op_arg(op, "project_key"));
    if ((op_arg(op, "text") && query_add_words(jql, op_arg(op, "text"), op->err) < 0) ||
        query_add_foreign(jql, op_arg(op, "jql") ?: "", strict, &order, op->err) < 0)
        return -1;
    if (op_arg(op, "parent_key")) {
        const cJSON *parent = issue_resolve(op, "parent_key", "");

        if (!parent)
            return -1;
        query_add_equal(jql, "parent", text_at(parent, "key"));
    }
    /* Cloud refuses a query without a condition. */
    if (!jql->len)
        query_add_clause(jql, "project is not EMPTY");
    dsh_buf_puts(jql, order.len ? order.ptr : " ORDER BY updated DESC");
    return 0;
}

static int search_run(struct op *op)
{
    DSH_BUF(jql);
    DSH_BUF(body);

    if (!scope_add(op, "jira:project", "project", &jql)) {
        dsh_jsonf(op->value, "'issues':[],'more':false,'note':'no project is in scope'");
        return 0;
    }
    if (add_conditions(op, &jql) < 0)
        return -1;
    dsh_jsonf(&body,
              "'jql':%s,'fields':['project','summary','status','issuetype','priority','assignee',"
              "'updated']",
              jql.ptr);
    struct listing listing = {
        .path = jira_path(op, "/search%s", op->site->cloud ? "/jql" : ""),
        .body = body.str,
        .paging = op->site->cloud ? PAGING_TOKEN : PAGING_OFFSET,
        .member = "issues",
        .keeps = keeps_issue,
        .skip = dsh_json_int(op->args, "offset", 0),
        .limit = dsh_json_int(op->args, "limit", DEFAULT_LIMIT),
    };
    const cJSON *issues = site_list(op, &listing);

    if (!issues)
        return -1;
    dsh_jsonf(op->value, "'issues':[");
    DSH_JSON_EACH(issue, issues) {
        if (dsh_call_claim(op->call, op->err, "jira:project:%s",
                           text_at(issue, "fields.project.key")) < 0)
            return -1;
        dsh_jsonf(op->value, "{'key':%s", text_at(issue, "key"));
        put_brief(op, issue);
        dsh_jsonf(op->value, "}");
    }
    dsh_jsonf(op->value, "],'more':%i", listing.more);
    return 0;
}

// clang-format off
const struct action jira_search = {
    .tool.name = "jira_search",
    .tool.description = "Find Jira issues by JQL, plain words (text), project or parent. All given must hold.",
    .tool.input_schema = DSH_ARGS((), QUERY("jql") "," QUERY("text") "," STRING_OF("project_key") ","
                                      STRING_OF("parent_key") "," WINDOW),
    .tool.output_schema = RESULT(("issues", "more"), LIST_OF("issues", ("key"), BRIEF) "," MORE ","
                                                     STRING_OF("note")),
    .tool.risk = DSH_RISK_READ,
    .run = search_run,
};
// clang-format on

/* Jira embeds the summaries of related issues, whatever their project. Only the key tells that. */
static void put_related(struct op *op, const char *relation, const cJSON *issue)
{
    const char *key = text_at(issue, "key"), *dash = key ? strrchr(key, '-') : NULL;

    if (!dash || !is_in_scope(op, op_keep(op, g_strndup(key, (size_t)(dash - key))), key))
        return;
    dsh_jsonf(op->value, "{'relation':%s,'key':%s", relation ?: "is linked to", key);
    op_put(op, "summary", text_at(issue, "fields.summary"));
    op_put(op, "status", text_at(issue, "fields.status.name"));
    dsh_jsonf(op->value, "}");
}

static void put_links(struct op *op, const cJSON *fields)
{
    dsh_jsonf(op->value, "'links':[");
    put_related(op, "is a child of", dsh_json_get(fields, "parent"));
    DSH_JSON_EACH(subtask, dsh_json_get(fields, "subtasks"))
        put_related(op, "has subtask", subtask);
    DSH_JSON_EACH(link, dsh_json_get(fields, "issuelinks")) {
        put_related(op, text_at(link, "type.outward"), dsh_json_get(link, "outwardIssue"));
        put_related(op, text_at(link, "type.inward"), dsh_json_get(link, "inwardIssue"));
    }
    dsh_jsonf(op->value, "]");
}

static int put_comments(struct op *op, const cJSON *issue)
{
    struct listing listing = {
        .path = issue_path(op, issue, "/comment?orderBy=-created"),
        .member = "comments",
        .limit = dsh_json_int(op->args, "comments", DEFAULT_COMMENTS),
    };

    if (!listing.limit)
        return 0;
    const cJSON *comments = site_list(op, &listing);

    if (!comments)
        return -1;
    dsh_jsonf(op->value, "'comments':[");
    DSH_JSON_EACH(comment, comments) {
        dsh_jsonf(op->value, "{");
        op_put(op, "author", text_at(comment, "author.displayName"));
        op_put(op, "created", text_at(comment, "created"));
        if (put_rich(op, "body", dsh_json_get(comment, "body")) < 0)
            return -1;
        dsh_jsonf(op->value, "}");
    }
    dsh_jsonf(op->value, "],'more':%i", listing.more);
    return 0;
}

static int get_run(struct op *op)
{
    const cJSON *issue = issue_resolve(op, "issue_key",
                                       ",status,issuetype,priority,assignee,reporter,updated,"
                                       "labels,description,parent,subtasks,issuelinks");
    const cJSON *fields = dsh_json_get(issue, "fields");

    if (!issue)
        return -1;
    issue_put_key(op, text_at(issue, "key"));
    put_brief(op, issue);
    op_put(op, "reporter", text_at(fields, "reporter.displayName"));
    dsh_jsonf(op->value, "'labels':[");
    DSH_JSON_EACH(label, dsh_json_get(fields, "labels"))
        dsh_json_print(op->value, label);
    dsh_jsonf(op->value, "]");
    if (put_rich(op, "description", dsh_json_get(fields, "description")) < 0)
        return -1;
    put_links(op, fields);
    return put_comments(op, issue);
}

// clang-format off
const struct action jira_issue_get = {
    .tool.name = "jira_issue_get",
    .tool.description = "Read a Jira issue, with its links and newest comments (default 5).",
    .tool.input_schema = DSH_ARGS(("issue_key"), STRING_OF("issue_key") "," COMMENTS),
    .tool.output_schema = RESULT(("key", "url", "description", "labels", "links"),
        BRIEF "," STRING_OF("url") "," STRING_OF("reporter") "," STRING_OF("description") ","
        DSH_JSON("labels": {"type": "array", "items": {"type": "string"}}) ","
        LIST_OF("links", ("relation", "key"), STRING_OF("relation") "," STRING_OF("key") ","
                                              STRING_OF("summary") "," STRING_OF("status")) ","
        LIST_OF("comments", ("body"), STRING_OF("author") "," STRING_OF("created") ","
                                      STRING_OF("body")) "," MORE),
    .tool.risk = DSH_RISK_READ,
    .run = get_run,
};
// clang-format on

static bool mentions(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static int review_run(struct op *op)
{
    const cJSON *issue = issue_resolve(op, "issue_key", ",priority,description");
    const cJSON *fields = dsh_json_get(issue, "fields");
    DSH_BUF(text);

    if (!issue || rich_read(op, dsh_json_get(fields, "description"), &text) < 0)
        return -1;
    const char *summary = g_strstrip(op_keep(op, g_strdup(text_at(fields, "summary") ?: "")));
    const struct {
        bool found, fails;
        const char *code, *message;
    } checks[] = {
        {g_utf8_strlen(summary, -1) < SHORTEST_SUMMARY, false, "SUMMARY_TOO_SHORT",
         "The summary has fewer than 12 characters."},
        {!text_at(fields, "priority.name"), false, "PRIORITY_MISSING", "No priority is set."},
        {g_utf8_strlen(text.ptr, -1) < SHORTEST_DESCRIPTION, true, "DESCRIPTION_INCOMPLETE",
         "The description has fewer than 40 characters."},
        {!mentions(text.ptr, "acceptance\\s+criteria|definition\\s+of\\s+done|"
                             "(?s)\\A(?>.*?\\bgiven\\b)(?>.*?\\bwhen\\b).*?\\bthen\\b"),
         true, "ACCEPTANCE_CRITERIA_MISSING",
         "Add acceptance criteria, a definition of done, or given, when and then."},
        {dsh_same(text_at(fields, "project.key"), "SEC") &&
             !mentions(text.ptr, "risk|threat|control|cve|vulnerab"),
         true, "SECURITY_RISK_MISSING",
         "A security issue must name its risk, threat, control or vulnerability."},
    };
    bool passed = true;

    issue_put_key(op, text_at(issue, "key"));
    dsh_jsonf(op->value, "'findings':[");
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (checks[i].found)
            dsh_jsonf(op->value, "{'severity':%s,'code':%s,'message':%s}",
                      checks[i].fails ? "error" : "warning", checks[i].code, checks[i].message);
        passed &= !(checks[i].found && checks[i].fails);
    }
    dsh_jsonf(op->value, "],'passed':%i", passed);
    return 0;
}

// clang-format off
const struct action jira_issue_review = {
    .tool.name = "jira_issue_review",
    .tool.description = "Check that a Jira issue is ready to work on.",
    .tool.input_schema = DSH_ARGS(("issue_key"), STRING_OF("issue_key")),
    .tool.output_schema = RESULT(("key", "passed", "findings"),
        KEY_AND_URL "," DSH_JSON("passed": {"type": "boolean"}) ","
        LIST_OF("findings", ("severity", "code", "message"),
                DSH_JSON("severity": {"enum": ["warning", "error"]}) "," STRING_OF("code") ","
                STRING_OF("message"))),
    .tool.risk = DSH_RISK_READ,
    .run = review_run,
};
// clang-format on
