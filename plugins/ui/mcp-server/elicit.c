/* Puts an approval or a question to the client's user, as an elicitation. */
#include "server.h"

static void write_approval(dsh_str request, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(request);
    const char *reason = dsh_json_string(tree, "reason", "");
    const char *preview = dsh_json_string(dsh_json_get(tree, "preview"), "text", NULL);
    DSH_BUF(raw);

    dsh_buf_printf(&raw, "Allow %s?%s%s\n\n", dsh_json_string(tree, "toolName", ""),
                   *reason ? " Asked because " : "", reason);
    if (preview)
        dsh_buf_puts(&raw, preview);
    else
        dsh_json_pretty(&raw, dsh_json_member(request, "arguments"));
    dsh_text_inert(text, raw.str);
}

static void write_labels(const cJSON *question, dsh_buf *json)
{
    DSH_JSON_EACH(option, dsh_json_get(question, "options"))
        dsh_jsonf(json, "%s", dsh_json_string(option, "label", ""));
}

/* A single answer is a text field, since it may always be in the user's own words. */
static void write_field(const cJSON *question, dsh_buf *json)
{
    const cJSON *first = cJSON_GetArrayItem(dsh_json_get(question, "options"), 0);
    DSH_BUF(labels);

    write_labels(question, &labels);
    dsh_jsonf(json, "%s:{'title':%s", dsh_json_string(question, "id", ""),
              dsh_json_string(question, "question", ""));
    if (first && dsh_json_bool(question, "multiSelect", false))
        dsh_jsonf(json, "'type':'array','items':{'type':'string','enum':[%p]}}", &labels.str);
    else if (first)
        dsh_jsonf(json, "'type':'string','description':'Suggested: %s','default':%s}", labels.ptr,
                  dsh_json_string(first, "label", ""));
    else
        dsh_jsonf(json, "'type':'string'}");
}

static void write_form(const cJSON *questions, dsh_buf *params)
{
    dsh_jsonf(params, "{'message':%s,'requestedSchema':{'type':'object','properties':{",
              dsh_json_string(questions->child, "header", "A tool has a question"));
    DSH_JSON_EACH(question, questions)
        write_field(question, params);
    dsh_jsonf(params, "},'required':[");
    DSH_JSON_EACH(question, questions)
        dsh_jsonf(params, "%s", dsh_json_string(question, "id", ""));
    dsh_jsonf(params, "]}}");
}

static void write_answers(const cJSON *questions, const cJSON *content, dsh_buf *json)
{
    dsh_jsonf(json, "{'answers':[");
    DSH_JSON_EACH(question, questions) {
        const char *id = dsh_json_string(question, "id", "");
        const char *typed = dsh_json_string(content, id, "");

        dsh_jsonf(json, "{'id':%s,'selected':[", id);
        DSH_JSON_EACH(option, dsh_json_get(question, "options")) {
            const char *label = dsh_json_string(option, "label", "");

            if (dsh_same(label, typed) || dsh_json_has_string(dsh_json_get(content, id), label)) {
                dsh_jsonf(json, "%s", label);
                typed = "";
            }
        }
        dsh_jsonf(json, "],'custom':%s}", typed);
    }
    dsh_jsonf(json, "]}");
}

static bool elicit(void *data, dsh_str ask, dsh_cancel *cancel)
{
    struct server *server = data;
    const dsh_asks_v1 *asks = server->ctx->service(server->ctx, DSH_ASKS_V1);
    g_autofree char *id = dsh_json_unquote(dsh_json_member(ask, "id"));
    dsh_str request = dsh_json_member(ask, "request");
    g_autoptr(cJSON) questions = dsh_json_tree(dsh_json_member(request, "questions"));
    DSH_BUF(text);
    DSH_BUF(params);
    DSH_BUF(result);
    DSH_BUF(answer);
    dsh_error err;

    if (questions) {
        write_form(questions, &params);
    } else {
        write_approval(request, &text);
        dsh_jsonf(&params, "{'message':%s,'requestedSchema':{'type':'object','properties':{}}}",
                  text.ptr);
    }
    if (request_elicit(server, params.str, cancel, &result, &err) < 0)
        return cancel->fired(cancel);
    g_autoptr(cJSON) reply = dsh_json_tree(result.str);
    bool accepted = dsh_same(dsh_json_string(reply, "action", NULL), "accept");

    if (!questions)
        dsh_jsonf(&answer, "{'choice':%s,'by':'person'}", accepted ? "once" : "deny");
    else if (accepted)
        write_answers(questions, dsh_json_get(reply, "content"), &answer);
    else
        dsh_jsonf(&answer, "{'cancelled':true}");
    return asks->answer(asks, id, answer.str, &err) == 0;
}

const dsh_attendant_v1 elicitor = {.asked = elicit};
