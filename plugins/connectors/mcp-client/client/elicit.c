/* A server's form, or a page that it wants opened, as questions that every front end can show. */
#include "client.h"

#define SKIP "Leave it empty"
#define ACCEPT "Accept"
#define DECLINE "Decline"

enum {
    MAX_FIELDS = 32,
    MAX_REQUEST_BYTES = 64 << 10,
    ATTEMPTS = 3,
};

struct form {
    struct client *client;
    dsh_session *session;
    dsh_cancel *cancel;
    const char *message;
    const cJSON *schema;
};

static bool has_type(const cJSON *field, const char *type)
{
    return dsh_same(dsh_json_string(field, "type", NULL), type);
}

/* An array of values, or of {const, title}; NULL if the field is typed freely. */
static const cJSON *choices_of(const cJSON *field)
{
    const cJSON *one = has_type(field, "array") ? dsh_json_get(field, "items") : field;
    const cJSON *choices =
        dsh_json_get(one, "enum") ?: dsh_json_get(one, "oneOf") ?: dsh_json_get(one, "anyOf");

    return cJSON_IsArray(choices) ? choices : NULL;
}

static void add_option(cJSON *options, const char *title, const cJSON *value)
{
    DSH_BUF(label);

    if (cJSON_IsBool(value))
        dsh_buf_puts(&label, cJSON_IsTrue(value) ? "Yes" : "No");
    else if (title || cJSON_IsString(value))
        dsh_buf_puts(&label, title ?: value->valuestring);
    else
        dsh_json_print(&label, value);
    while (!label.len || dsh_same(label.ptr, SKIP) || dsh_json_get(options, label.ptr))
        dsh_buf_puts(&label, "'");
    cJSON_AddItemToObject(options, label.ptr, cJSON_Duplicate(value, true));
}

/* The values that a field offers, by their labels. */
static cJSON *options_of(const cJSON *field)
{
    const cJSON *name = dsh_json_get(field, "enumNames"),
                *fallback = dsh_json_get(field, "default");
    g_autoptr(cJSON) truths = dsh_json_tree(dsh_str_of("[true, false]"));
    const cJSON *choices = has_type(field, "boolean") ? truths : choices_of(field);
    cJSON *options = cJSON_CreateObject();

    name = name ? name->child : NULL;
    DSH_JSON_EACH(choice, choices) {
        add_option(options, dsh_json_string(choice, "title", name ? name->valuestring : NULL),
                   dsh_json_get(choice, "const") ?: choice);
        name = name ? name->next : NULL;
    }
    if (!choices && fallback)
        add_option(options, NULL, fallback);
    return options;
}

static bool is_default(const cJSON *field, const cJSON *value)
{
    const cJSON *fallback = dsh_json_get(field, "default");

    return cJSON_Compare(fallback, value, true) ||
           (cJSON_IsString(value) && dsh_json_has_string(fallback, value->valuestring));
}

static void write_question(const struct form *form, const cJSON *field, const char *lead, int index,
                           dsh_buf *json)
{
    const char *about = dsh_json_string(field, "description", "");
    g_autofree char *text = g_strconcat(lead, dsh_json_string(field, "title", field->string),
                                        *about ? ": " : "", about, NULL);
    g_autoptr(cJSON) options = options_of(field);

    dsh_jsonf(json, "{'id':'field-%d','header':'MCP server %s','question':%s,'multiSelect':%i",
              index, form->client->name, text, has_type(field, "array"));
    dsh_jsonf(json, "'options':[");
    DSH_JSON_EACH(option, options)
        if (is_default(field, option))
            dsh_jsonf(json, "{'label':%s,'description':'The default'}", option->string);
    DSH_JSON_EACH(option, options)
        if (!is_default(field, option))
            dsh_jsonf(json, "{'label':%s}", option->string);
    if (!dsh_json_has_string(dsh_json_get(form->schema, "required"), field->string))
        dsh_jsonf(json, "{'label':%s}", SKIP);
    dsh_jsonf(json, "]}");
}

/* The answers in order; NULL if the user dismissed the questions, or nobody is there. */
static cJSON *ask(const struct form *form, dsh_str questions)
{
    DSH_ACQUIRE(dsh_asks_v1, asks, form->client->ctx, DSH_ASKS_V1);
    DSH_BUF(request);
    DSH_BUF(answer);

    dsh_jsonf(&request, "{'questions':[%p]}", &questions);
    form->client->open_questions++;
    bool answered = asks && asks->ask(asks, form->session, "question", request.str, form->cancel,
                                      &answer, &(dsh_error){0}) == 0;

    form->client->answered_at_ms = dsh_clock_ms();
    form->client->open_questions--;
    return answered ? dsh_json_tree(dsh_json_member(answer.str, "answers")) : NULL;
}

/* What was typed stays text unless the field wants something else. */
static cJSON *typed_value(const cJSON *field, const char *typed)
{
    bool is_text =
        !has_type(field, "number") && !has_type(field, "integer") && !has_type(field, "boolean");

    return (is_text ? NULL : dsh_json_parse(dsh_str_of(typed), NULL)) ?: cJSON_CreateString(typed);
}

static void add_answer(cJSON *content, const cJSON *field, const cJSON *answer)
{
    g_autoptr(cJSON) options = options_of(field);
    g_autoptr(cJSON) values = cJSON_CreateArray();
    const char *typed = dsh_json_string(answer, "custom", "");

    if (*typed)
        cJSON_AddItemToArray(values, typed_value(field, typed));
    DSH_JSON_EACH(label, dsh_json_get(answer, "selected"))
        cJSON_AddItemToArray(values,
                             cJSON_Duplicate(dsh_json_get(options, label->valuestring), true));
    if (values->child)
        cJSON_AddItemToObject(
            content, field->string,
            cJSON_Duplicate(has_type(field, "array") ? values : values->child, true));
}

/* Returns the action, or NULL to ask again. `lead` says why. */
static const char *fill_form(const struct form *form, dsh_buf *lead, dsh_buf *filled)
{
    const cJSON *fields = dsh_json_get(form->schema, "properties");
    g_autoptr(cJSON) content = cJSON_CreateObject();
    DSH_BUF(questions);
    int index = 0;
    dsh_error why;

    dsh_buf_printf(lead, "%s\n\n", form->message);
    DSH_JSON_EACH(field, fields) {
        write_question(form, field, index ? "" : lead->ptr, index, &questions);
        index++;
    }
    g_autoptr(cJSON) answers = ask(form, questions.str);

    if (!answers)
        return "cancel";
    index = 0;
    DSH_JSON_EACH(field, fields)
        add_answer(content, field, cJSON_GetArrayItem(answers, index++));
    dsh_buf_set_len(lead, 0);
    dsh_buf_set_len(filled, 0);
    dsh_json_print(filled, content);
    if (dsh_schema_check(form->schema, content, DSH_SCHEMA_FOREIGN, NULL, &why) == 0 &&
        dsh_filter_json(form->client->ctx, DSH_TEXT_MESSAGE, filled, &why) >= 0)
        return "accept";
    dsh_buf_printf(lead, "That was not sent: %s.\n\n", why.message);
    return NULL;
}

/* dshc opens no page by itself: the user sees the whole address first. */
static const char *confirm(const struct form *form, const char *url)
{
    g_autofree char *text =
        url ? g_strdup_printf("%s\n\nTo go on, open this page in your browser: %s", form->message,
                              url)
            : g_strdup(form->message);
    DSH_BUF(question);

    dsh_jsonf(&question,
              "{'id':'confirm','header':'MCP server %s','question':%s,"
              "'options':[{'label':%s},{'label':%s}]}",
              form->client->name, text, ACCEPT, DECLINE);
    g_autoptr(cJSON) answers = ask(form, question.str);

    if (!answers)
        return "cancel";
    return dsh_json_has_string(dsh_json_get(answers->child, "selected"), ACCEPT) ? "accept"
                                                                                 : "decline";
}

void elicit(struct client *client, dsh_session *session, dsh_str params, dsh_cancel *cancel,
            dsh_buf *result)
{
    DSH_BUF(filtered);
    DSH_BUF(lead);
    DSH_BUF(content);

    dsh_buf_add(&filtered, params);
    bool may_show = params.len && params.len <= MAX_REQUEST_BYTES &&
                    dsh_filter_json(client->ctx, DSH_TEXT_RESULT, &filtered, NULL) >= 0;
    g_autoptr(cJSON) tree = may_show ? dsh_json_tree(filtered.str) : NULL;
    const struct form form = {client, session, cancel, dsh_json_string(tree, "message", ""),
                              dsh_json_get(tree, "requestedSchema")};
    const cJSON *fields = dsh_json_get(form.schema, "properties");
    const char *url = dsh_json_string(tree, "url", NULL), *action = NULL;
    int count = cJSON_IsObject(fields) ? cJSON_GetArraySize(fields) : 0;

    if (!tree || count > MAX_FIELDS)
        action = "decline";
    else if (url || !count)
        action = confirm(&form, url);
    for (int attempt = 0; !action && attempt < ATTEMPTS; attempt++)
        action = fill_form(&form, &lead, &content);
    dsh_jsonf(result, "{'action':%s", action ?: "cancel");
    if (!content.len)
        dsh_buf_puts(&content, "{}");
    if (!url && dsh_same(action, "accept"))
        dsh_jsonf(result, "'content':%p", &content.str);
    dsh_jsonf(result, "}");
}
