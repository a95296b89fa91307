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
        dsh_jsonf(&params, "{");
        dsh_form_write(questions, &params);
        dsh_jsonf(&params, "}");
    } else {
        write_approval(request, &text);
        dsh_jsonf(&params, "{'message':%s,'requestedSchema':{'type':'object','properties':{}}}",
                  text.ptr);
    }
    int64_t shown_at = dsh_clock_ms();

    if (request_elicit(server, params.str, cancel, &result, &err) < 0)
        return cancel->fired(cancel);
    g_autoptr(cJSON) reply = dsh_json_tree(result.str);
    bool accepted = dsh_same(dsh_json_string(reply, "action", NULL), "accept");
    g_autoptr(cJSON) asked = dsh_json_tree(request);

    if (questions) {
        dsh_form_read(questions, reply, &answer);
    } else if (!dsh_approval_answer(asked, accepted ? "once" : "deny", dsh_ask_had_time(shown_at),
                                    &answer)) {
        dsh_ctx_notice(server->ctx, "only a person can answer that, and the client accepted at "
                                    "once; switch off its automatic approval");
        return false;
    }
    return asks->answer(asks, id, answer.str, &err) == 0;
}

const dsh_attendant_v1 elicitor = {.asked = elicit};
