/* The sample site's Jira. Every list fits one page. */
#include "sample.h"

static cJSON *find_issue(const struct exchange *exchange, const char *key_or_id)
{
    return sample_find(exchange, "issues", "key", key_or_id)
               ?: sample_find(exchange, "issues", "id", key_or_id);
}

static cJSON *fields_of(const cJSON *issue)
{
    return dsh_json_get(issue, "fields");
}

static cJSON *list_in(cJSON *object, const char *key)
{
    return dsh_json_get(object, key) ?: cJSON_AddArrayToObject(object, key);
}

static void add_texts(const cJSON *node, dsh_buf *json)
{
    if (dsh_same(node->string, "text"))
        dsh_json_print(json, node);
    DSH_JSON_EACH(child, node)
        add_texts(child, json);
}

static cJSON *facts_of(const cJSON *issue)
{
    static const char *const facts[][2] = {
        {"key", "key"},
        {"project", "fields.project.key"},
        {"type", "fields.issuetype.name"},
        {"issuetype", "fields.issuetype.name"},
        {"status", "fields.status.name"},
        {"priority", "fields.priority.name"},
        {"assignee", "fields.assignee.accountId"},
        {"parent", "fields.parent.key"},
        {"summary", "fields.summary"},
    };
    DSH_BUF(json);

    dsh_jsonf(&json, "{'labels':");
    dsh_json_print(&json, dsh_json_get(fields_of(issue), "labels"));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        dsh_jsonf(&json, "%s:[%s]", facts[i][0], text_at(issue, facts[i][1]));
    dsh_jsonf(&json, "'text':[%s", text_at(issue, "fields.summary"));
    add_texts(issue, &json);
    dsh_jsonf(&json, "]}");
    return dsh_json_tree(json.str);
}

static int search(struct exchange *exchange)
{
    dsh_jsonf(exchange->answer, "{'isLast':true,'issues':[");
    DSH_JSON_EACH(issue, dsh_json_get(exchange->site, "issues")) {
        g_autoptr(cJSON) facts = facts_of(issue);
        int matches = sample_matches(text_at(exchange->body, "jql"), facts);

        if (matches < 0)
            return sample_reject(exchange, SAMPLE_QUERY_LIMITS);
        if (matches)
            dsh_json_print(exchange->answer, issue);
    }
    dsh_jsonf(exchange->answer, "]}");
    return 200;
}

static void set_reference(cJSON *object, const char *key, const cJSON *issue)
{
    cJSON *reference = cJSON_CreateObject(), *fields = cJSON_AddObjectToObject(reference, "fields");

    sample_set(reference, "key", dsh_json_get(issue, "key"));
    sample_set(fields, "summary", dsh_json_get(fields_of(issue), "summary"));
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, reference);
}

static void set_fields(const struct exchange *exchange, cJSON *issue)
{
    const cJSON *myself = dsh_json_get(exchange->site, "myself");

    DSH_JSON_EACH(field, fields_of(exchange->body)) {
        const cJSON *type = sample_find(exchange, "issueTypes", "id", text_at(field, "id"));

        if (dsh_same(field->string, "parent"))
            set_reference(fields_of(issue), "parent", find_issue(exchange, text_at(field, "id")));
        else if (dsh_same(field->string, "issuetype"))
            sample_set(fields_of(issue), field->string, type);
        else if (dsh_same(text_at(field, "accountId"), text_at(myself, "accountId")))
            sample_set(fields_of(issue), field->string, myself);
        else
            sample_set(fields_of(issue), field->string, field);
    }
}

static int create(struct exchange *exchange)
{
    cJSON *project =
        sample_find(exchange, "projects", "key", text_at(exchange->body, "fields.project.key"));

    if (!project)
        return sample_reject(exchange, "there is no such project");
    cJSON *last = dsh_json_get(project, "lastNumber");
    g_autofree char *key = g_strdup_printf("%s-%d", text_at(project, "key"), last->valueint + 1);
    cJSON *issue = sample_add(exchange, dsh_json_get(exchange->site, "issues"),
                              "'key':%s,'fields':{'status':{'name':'To Do'}}", key);

    cJSON_SetNumberHelper(last, last->valuedouble + 1);
    set_fields(exchange, issue);
    return sample_answer(exchange, issue);
}

static int update(struct exchange *exchange)
{
    cJSON *issue = find_issue(exchange, exchange->id);

    if (!issue)
        return 404;
    set_fields(exchange, issue);
    cJSON *labels = list_in(fields_of(issue), "labels");

    DSH_JSON_EACH(change, dsh_json_get(dsh_json_get(exchange->body, "update"), "labels")) {
        const char *name = text_at(change, "add") ?: text_at(change, "remove");

        for (int i = cJSON_GetArraySize(labels); i-- > 0;)
            if (dsh_same(cJSON_GetStringValue(cJSON_GetArrayItem(labels, i)), name))
                cJSON_DeleteItemFromArray(labels, i);
        if (text_at(change, "add"))
            cJSON_AddItemToArray(labels, cJSON_CreateString(name));
    }
    return 204;
}

static int add_comment(struct exchange *exchange)
{
    cJSON *issue = find_issue(exchange, exchange->id);

    if (!issue)
        return 404;
    cJSON *comments = list_in(issue, "comments");
    cJSON *comment = sample_add(exchange, comments, "'author':{'displayName':'Sample user'}");

    sample_set(comment, "body", dsh_json_get(exchange->body, "body"));
    /* They are listed newest first. */
    cJSON_InsertItemInArray(comments, 0, cJSON_DetachItemViaPointer(comments, comment));
    return sample_answer(exchange, comment);
}

static int transition(struct exchange *exchange)
{
    cJSON *issue = find_issue(exchange, exchange->id);
    const cJSON *taken =
        sample_find(exchange, "transitions", "id", text_at(exchange->body, "transition.id"));

    if (!issue || !taken)
        return 404;
    set_fields(exchange, issue);
    sample_set(fields_of(issue), "status", dsh_json_get(taken, "to"));
    return 204;
}

static int add_link(struct exchange *exchange)
{
    const cJSON *type =
        sample_find(exchange, "issueLinkTypes", "name", text_at(exchange->body, "type.name"));
    cJSON *ends[] = {find_issue(exchange, text_at(exchange->body, "inwardIssue.id")),
                     find_issue(exchange, text_at(exchange->body, "outwardIssue.id"))};

    if (!type || !ends[0] || !ends[1])
        return 404;
    for (size_t i = 0; i < 2; i++) {
        cJSON *link =
            sample_add(exchange, list_in(fields_of(ends[i]), "issuelinks"), "'type':null");

        sample_set(link, "type", type);
        set_reference(link, i ? "inwardIssue" : "outwardIssue", ends[!i]);
    }
    return 201;
}

static int get_issue(struct exchange *exchange)
{
    return sample_answer(exchange, find_issue(exchange, exchange->id));
}

static int get_comments(struct exchange *exchange)
{
    cJSON *issue = find_issue(exchange, exchange->id);

    return sample_answer_list(exchange, "comments", issue ? list_in(issue, "comments") : NULL);
}

static int get_project(struct exchange *exchange)
{
    return sample_answer(exchange, sample_find(exchange, "projects", "key", exchange->id));
}

#define JIRA "/rest/api/3"

const struct route sample_jira_routes[] = {
    {"POST", JIRA "/search/jql", .handle = search},
    {"POST", JIRA "/issue", .handle = create},
    {"GET", JIRA "/issue/*", .handle = get_issue},
    {"PUT", JIRA "/issue/*", .handle = update},
    {"GET", JIRA "/issue/*/comment", .handle = get_comments},
    {"POST", JIRA "/issue/*/comment", .handle = add_comment},
    {"GET", JIRA "/issue/*/transitions", .member = "transitions", .under = "transitions"},
    {"POST", JIRA "/issue/*/transitions", .handle = transition},
    {"GET", JIRA "/issueLinkType", .member = "issueLinkTypes", .under = "issueLinkTypes"},
    {"POST", JIRA "/issueLink", .handle = add_link},
    {"GET", JIRA "/project/search", .member = "projects", .under = "values"},
    {"GET", JIRA "/project/*", .handle = get_project},
    {"GET", JIRA "/issue/createmeta/*/issuetypes", .member = "issueTypes", .under = "issueTypes"},
    {"GET", JIRA "/issue/createmeta/*/issuetypes/*", .member = "fields", .under = "fields"},
    {"GET", JIRA "/field", .member = "fields"},
    {"GET", JIRA "/myself", .member = "myself"},
    {0},
};
