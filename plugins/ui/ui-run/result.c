/* --result: one JSON object that says how a run went. */
#include "ui.h"

static cJSON *read_usage(const struct ui *ui, dsh_session *session)
{
    return dsh_command_call(ui->ctx, session, NULL, NULL, "usage", "{}");
}

void result_begin(struct result *result, const struct ui *ui, dsh_session *session)
{
    result->usage_before = read_usage(ui, session);
    result->first_turn = dsh_session_turn(session, DSH_EVENT_TURN_START) + 1;
}

static const char *status_of(const dsh_error *failure)
{
    if (!failure)
        return "completed";
    if (dsh_error_is(failure, DSH_E_UNATTENDED))
        return "needs_approval";
    return dsh_list_has(DSH_LIST("step_limit", "budget_spent", "invalid_answer", DSH_E_CANCELLED),
                        failure->code)
               ? failure->code
               : "failed";
}

static double number_of(const cJSON *usage, const char *key)
{
    const cJSON *number = dsh_json_get(usage, key);

    return cJSON_IsNumber(number) ? number->valuedouble : 0;
}

/* Of this run alone, though the session may have had others. */
static void write_usage(const cJSON *before, const cJSON *after, dsh_buf *json)
{
    static const char *const names[][2] = {{"requests", "requests"},
                                           {"input_tokens", "inputTokens"},
                                           {"cache_read_tokens", "cacheReadTokens"},
                                           {"cache_write_tokens", "cacheWriteTokens"},
                                           {"output_tokens", "outputTokens"}};

    if (!after) {
        dsh_jsonf(json, "'usage':null,'cost':null");
        return;
    }
    dsh_jsonf(json, "'usage':{");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        dsh_jsonf(json, "%s:%ld", names[i][0],
                  dsh_json_int(after, names[i][1], 0) - dsh_json_int(before, names[i][1], 0));
    if (dsh_json_get(after, "cost"))
        dsh_jsonf(json, "},'cost':%g", number_of(after, "cost") - number_of(before, "cost"));
    else
        dsh_jsonf(json, "},'cost':null");
}

static void write_changed_files(const struct ui *ui, dsh_session *session, int64_t first_turn,
                                dsh_buf *json)
{
    g_autoptr(cJSON) diff = session ? dsh_command_call(ui->ctx, session, NULL, NULL, "diff",
                                                       "{'since':%ld,'name_only':true}", first_turn)
                                    : NULL;
    const char *last = NULL;

    if (session && !diff) {
        dsh_jsonf(json, "'changed_files':null");
        return;
    }
    dsh_jsonf(json, "'changed_files':[");
    DSH_JSON_EACH(file, dsh_json_get(diff, "files")) {
        if (!dsh_same(last, dsh_json_string(file, "path", "")))
            dsh_jsonf(json, "%s", dsh_json_string(file, "path", ""));
        last = dsh_json_string(file, "path", "");
    }
    dsh_jsonf(json, "]");
}

void result_print(const struct result *result, const struct ui *ui, dsh_session *session,
                  const dsh_error *failure)
{
    g_autoptr(cJSON) usage = session ? read_usage(ui, session) : NULL;
    DSH_BUF(json);

    dsh_jsonf(&json, "{'status':%s", status_of(failure));
    if (ui->terms.schema)
        dsh_jsonf(&json, "'answer':%p", &result->answer.str);
    else
        dsh_jsonf(&json, "'answer':%s", result->answer.len ? result->answer.ptr : NULL);
    dsh_jsonf(&json, "'session_id':%s", session ? session->id : NULL);
    write_usage(result->usage_before, usage, &json);
    write_changed_files(ui, session, result->first_turn, &json);
    dsh_jsonf(&json, "'denied':[");
    dsh_buf_add(&json, ui->denied.str);
    dsh_jsonf(&json, "]");
    if (failure)
        dsh_jsonf(&json, "'error':{'code':%s,'message':%s}", failure->code, failure->message);
    dsh_jsonf(&json, "}");
    puts(json.ptr);
}

void result_clear(struct result *result)
{
    cJSON_Delete(result->usage_before);
    dsh_buf_free(&result->answer);
}
