/* ask_user: the model puts a question to whoever is at a front end. */
#include <dshlib.h>

static void write_request(dsh_ctx *ctx, const dsh_call *call, dsh_buf *request)
{
    DSH_BUF(shown);

    dsh_filter_arguments(ctx, call->args, &shown);
    g_autoptr(cJSON) args = dsh_json_tree(shown.str);

    dsh_jsonf(request, "{'questions':[{'id':'answer','question':%s,'multiSelect':%i,'options':[",
              dsh_json_string(args, "question", ""), dsh_json_bool(args, "multi_select", false));
    DSH_JSON_EACH(option, dsh_json_get(args, "options"))
        dsh_jsonf(request, "{'label':%s}", option->valuestring);
    dsh_jsonf(request, "]}]}");
}

static int ask_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    dsh_ctx *ctx = data;
    const dsh_asks_v1 *asks = ctx->service(ctx, DSH_ASKS_V1);
    DSH_BUF(request);
    DSH_BUF(json);

    write_request(ctx, call, &request);
    if (asks->ask(asks, call->session, "question", request.str, call->cancel, &json, err) < 0) {
        if (!dsh_error_is(err, DSH_E_UNATTENDED))
            return -1;
        return dsh_fail(
            err, "nobody_to_ask",
            "nobody is there to answer. Take the safest reasonable choice and say which "
            "you took, or stop and put the question in your answer");
    }
    g_autoptr(cJSON) tree = dsh_json_tree(json.str);
    const cJSON *answer = cJSON_GetArrayItem(dsh_json_get(tree, "answers"), 0);

    if (!answer)
        return dsh_fail(err, "dismissed", "the user dismissed the question without an answer");
    dsh_jsonf(value, "{'selected':[");
    DSH_JSON_EACH(label, dsh_json_get(answer, "selected"))
        dsh_json_print(value, label);
    dsh_jsonf(value, "],'text':%s}", dsh_json_string(answer, "custom", ""));
    return 0;
}

static const char input[] = DSH_JSON({"type": "object", "required": ["question"], "properties": {
    "question": {"type": "string", "minLength": 1, "maxLength": 4000,
        "description": "One question"},
    "options": {"type": "array", "maxItems": 9, "uniqueItems": true,
        "items": {"type": "string", "minLength": 1, "maxLength": 200},
        "description": "Likely answers, best first; the user can also type one"},
    "multi_select": {"type": "boolean", "description": "Several options may be chosen"}}});

static void describe(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    g_autofree char *question = dsh_json_unquote(dsh_json_member(args, "question"));
    g_autoptr(cJSON) answer = value.len ? dsh_json_parse(text, NULL) : NULL;
    const char *typed = dsh_json_string(answer, "text", "");
    DSH_BUF(said);

    DSH_JSON_EACH(label, dsh_json_get(answer, "selected"))
        dsh_buf_printf(&said, "%s%s", said.len ? ", " : "", cJSON_GetStringValue(label) ?: "");
    dsh_buf_printf(&said, "%s%s", said.len && *typed ? ", " : "", typed);
    dsh_jsonf(json, "'output':%s", question);
    if (answer)
        dsh_jsonf(json, "'summary':'You answered: %s'", said.ptr);
}

static int ask_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"ask_user", "ask", "Question", "question", describe};
    static const dsh_tool tool = {
        .name = "ask_user",
        .description = "Ask the user something that only they can decide, and wait for the answer.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .timeout_ms = -1,
        .run = ask_run,
    };

    return dsh_ctx_add_faces(ctx, &face, 1, err) ?: dsh_ctx_add_tools(ctx, &tool, 1, ctx, err);
}

DSH_PLUGIN(.id = "tool-ask", .summary = "Lets the agent ask its user a question",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_ASKS_V1), .start = ask_start);
