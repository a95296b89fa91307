/* Asks that go to another program's user, which MCP and ACP treat in the same way. */
#include <dsh/approvals.h>
#include <dshlib/front.h>
#include <dshlib/wait.h>

bool dsh_ask_had_time(int64_t shown_at_ms)
{
    return dsh_clock_ms() - shown_at_ms >= DSH_ASK_GRACE_MS;
}

bool dsh_approval_answer(const cJSON *request, const char *choice, bool by_person, dsh_buf *json)
{
    if (by_person || dsh_same(choice, "deny"))
        dsh_jsonf(json, "{'choice':%s,'by':'person'}", choice);
    else if (!dsh_json_bool(request, "personOnly", false))
        dsh_jsonf(json, "{'choice':'once','by':'flag'}");
    else
        return false;
    return true;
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

void dsh_form_write(const cJSON *questions, dsh_buf *params)
{
    dsh_jsonf(params, "'message':%s,'requestedSchema':{'type':'object','properties':{",
              dsh_json_string(questions->child, "header", "A tool has a question"));
    DSH_JSON_EACH(question, questions)
        write_field(question, params);
    dsh_jsonf(params, "},'required':[");
    DSH_JSON_EACH(question, questions)
        dsh_jsonf(params, "%s", dsh_json_string(question, "id", ""));
    dsh_jsonf(params, "]}");
}

void dsh_form_read(const cJSON *questions, const cJSON *reply, dsh_buf *json)
{
    const cJSON *content = dsh_json_get(reply, "content");

    if (!dsh_same(dsh_json_string(reply, "action", NULL), "accept")) {
        dsh_jsonf(json, "{'cancelled':true}");
        return;
    }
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
