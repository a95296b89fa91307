/* A call with its approval and its result, as one block. */
#include "view.h"

#define ERROR_PREFIX "Error: "
#define STOPPED_PREFIX "\nUntil then it gave:\n"
#define REASON_PREFIX ", and said: "

static const dsh_tool_face_v1 *face_in(const dsh_hooks *found)
{
    return found->count ? found->items[0].table : NULL;
}

static void describe(struct call *call, const dsh_tool_face_v1 *face, dsh_str value, dsh_str text)
{
    DSH_BUF(members);

    if (!face || !face->describe)
        return;
    dsh_jsonf(&members, "{");
    face->describe(dsh_str_of(call->arguments), value, text, &members);
    dsh_jsonf(&members, "}");
    block_set(call->block, "%p", &members.str);
}

static void set_subject(struct call *call, const dsh_tool_face_v1 *face)
{
    dsh_str arguments = dsh_str_of(call->arguments);
    g_autofree char *path = dsh_json_unquote(dsh_json_member(arguments, "path"));
    DSH_BUF(subject);

    if (!face) {
        dsh_call_subject(arguments, &subject);
    } else if (face->subject) {
        g_autofree char *named = dsh_json_unquote(dsh_json_member(arguments, face->subject));

        dsh_text_one_line(dsh_str_of(named), &subject);
    }
    block_set_text(call->block, "subject", subject.ptr);
    block_set_text(call->block, "path", face ? path : NULL);
}

struct call *call_begin(dsh_ctx *ctx, const dsh_event *event, bool is_whole)
{
    g_autoptr(cJSON) data = dsh_json_tree(event->data);
    const char *tool = dsh_json_string(data, "name", "");
    const char *arguments = dsh_json_string(data, "arguments", "");
    g_autoptr(dsh_hooks) found = ctx->hooks(ctx, DSH_TOOL_FACE_V1, tool);
    const dsh_tool_face_v1 *face = face_in(found);
    struct call *call = g_new0(struct call, 1);

    call->block = block_new("call", event);
    call->arguments = g_strdup(dsh_json_check(dsh_str_of(arguments), NULL) < 0 ? "{}" : arguments);
    block_copy(call->block, data, DSH_LIST("callId", "caller"));
    block_set(call->block, "{'tool':%s,'action':%s,'title':%s,'state':'running','startedAt':%ld}",
              tool, face ? face->kind : "other", face ? face->title : tool, event->time);
    block_set_long(call->block, "arguments", arguments, is_whole);
    set_subject(call, face);
    describe(call, face, dsh_str_of(""), dsh_str_of(""));
    return call;
}

void call_ask(struct call *call, const dsh_event *event)
{
    call->asked_at = event->time;
    block_set_text(call->block, "state", "asking");
}

void call_decide(struct call *call, const dsh_event *event)
{
    call->was_refused = dsh_str_is(dsh_json_member(event->data, "outcome"), "\"rejected\"");
    block_set(call->block, "{'state':'running','startedAt':%ld,'waitMs':%ld}", event->time,
              MAX(event->time - (call->asked_at ?: event->time), 0));
}

void call_show_output(struct call *call, const char *text)
{
    block_set_text(call->block, "output", text);
    block_set_tail(call->block, text);
}

static void conclude(struct call *call, const char *state, const char *summary)
{
    block_set(call->block, "{'state':%s,'summary':%s}", state, summary);
}

void call_abandon(struct call *call)
{
    conclude(call, "stopped", "Cut short; it may have taken effect");
}

static const char *without(const char *prefix, const char *text)
{
    return text + (g_str_has_prefix(text, prefix) ? strlen(prefix) : 0);
}

/* Where the error speaks to the model, the person gets words of their own. */
static void take_error(struct call *call, const char *code, const char *text)
{
    const char *said = strstr(text, REASON_PREFIX);
    g_autofree char *refusal = g_strdup_printf("You denied it%s%s", said ? ": " : "",
                                               said ? said + strlen(REASON_PREFIX) : "");

    if (call->was_refused) {
        conclude(call, "denied", refusal);
    } else if (dsh_same(code, DSH_E_CANCELLED) || dsh_same(code, "not_started")) {
        conclude(call, "stopped", "Stopped");
    } else if (dsh_same(code, "interrupted")) {
        call_abandon(call);
    } else if (dsh_same(code, "dismissed")) {
        conclude(call, "stopped", "You gave no answer");
    } else {
        bool is_denial = dsh_list_has(DSH_LIST(DSH_E_DENIED, DSH_E_UNATTENDED), code);

        conclude(call, is_denial ? "denied" : "failed", is_denial ? "Denied" : "Failed");
        call_show_output(call, without(is_denial ? "denied: " : "", without(ERROR_PREFIX, text)));
    }
}

static void take_value(dsh_ctx *ctx, struct call *call, dsh_str value, dsh_str text, bool is_whole)
{
    g_autoptr(dsh_hooks) found =
        ctx->hooks(ctx, DSH_TOOL_FACE_V1, dsh_json_string(call->block, "tool", ""));
    g_autofree char *patch = dsh_json_unquote(dsh_json_member(value, "diff"));

    block_set(call->block, "{'state':'done','output':%s}", text.ptr);
    if (patch && *patch) {
        block_set_diff(call->block, patch, is_whole);
        block_set_number(call->block, "added", dsh_json_count(value, "added"));
        block_set_number(call->block, "removed", dsh_json_count(value, "removed"));
    }
    describe(call, face_in(found), value.len ? value : dsh_str_of("{}"), text);
    if (dsh_same(dsh_json_string(call->block, "action", NULL), "execute"))
        block_set_tail(call->block, dsh_json_string(call->block, "output", ""));
}

bool call_ends_quietly(const struct call *call, const dsh_event *result)
{
    return !dsh_json_member(result->data, "error").len &&
           !dsh_same(dsh_json_string(call->block, "action", NULL), "execute");
}

void call_end(dsh_ctx *ctx, struct call *call, const dsh_event *event, bool is_whole)
{
    dsh_str meta = dsh_json_member(event->data, "meta");
    dsh_str error = dsh_json_member(event->data, "error");
    g_autofree char *code = dsh_json_unquote(dsh_json_member(error, "code"));
    g_autoptr(cJSON) message = dsh_json_tree(dsh_event_message(event));
    DSH_BUF(text);

    dsh_message_text(message, &text);
    block_set(call->block, "{'durationMs':%ld,'resultSeq':%ld,'output':null,'tail':null}",
              dsh_json_count(meta, "durationMs"), event->seq);
    const char *given =
        dsh_same(code, DSH_E_CANCELLED) && text.len ? strstr(text.ptr, STOPPED_PREFIX) : NULL;

    if (given)
        take_value(ctx, call, dsh_str_of(""), dsh_str_of(given + strlen(STOPPED_PREFIX)), is_whole);
    if (error.len)
        take_error(call, code, text.ptr);
    else
        take_value(ctx, call, dsh_json_member(meta, "value"), text.str, is_whole);
    g_autofree char *output = g_strdup(dsh_json_string(call->block, "output", ""));

    block_set_long(call->block, "output", output, is_whole);
}

void call_free(void *data)
{
    struct call *call = data;

    cJSON_Delete(call->block);
    g_free(call->arguments);
    g_free(call);
}
