/* Puts approvals and questions to the editor's user. */
#include "acp.h"
#include <dshlib/diff.h>

#define DISMISS "dismiss"

/* A permission request, and its outcome. */
struct offer {
    struct seat *seat;
    dsh_cancel *cancel;
    cJSON *block; /* of the call that it is about; owned */
    bool is_own;  /* the view has no such call, so the offer begins and ends it */
    dsh_str content, options;

    char *chosen; /* NULL if it was cancelled or failed */
    bool by_person;
};

static void offer_clear(struct offer *offer)
{
    cJSON_Delete(offer->block);
    g_free(offer->chosen);
}

static void offer_own_call(struct offer *offer, const char *title)
{
    char id[DSH_UUID_SIZE];
    DSH_BUF(json);

    dsh_uuid(id);
    dsh_jsonf(&json, "{'id':%s,'title':%s,'action':'ask','state':'asking'}", id, title);
    offer->block = dsh_json_tree(json.str);
    offer->is_own = true;
}

static void offer_make(struct offer *offer)
{
    struct seat *seat = offer->seat;
    const char *id = dsh_json_string(offer->block, "id", "");
    DSH_BUF(params);
    DSH_BUF(result);

    if (offer->is_own)
        call_send(seat, offer->block, true);
    dsh_jsonf(&params, "{'sessionId':%s,'options':[%p],'toolCall':{'toolCallId':%s",
              seat->session->id, &offer->options, id);
    call_write_heading(offer->block, &params);
    if (offer->content.len)
        dsh_jsonf(&params, "'content':[%p]", &offer->content);
    dsh_jsonf(&params, "}}");
    int64_t shown_at = dsh_clock_ms();

    dsh_rpc_call(&seat->acp->rpc, "session/request_permission", params.str, offer->cancel, &result,
                 &(dsh_error){0});
    g_autoptr(cJSON) reply = dsh_json_tree(result.str);
    const cJSON *outcome = dsh_json_get(reply, "outcome");

    offer->by_person = dsh_ask_had_time(shown_at);
    if (dsh_same(dsh_json_string(outcome, "outcome", NULL), "selected"))
        offer->chosen = g_strdup(dsh_json_string(outcome, "optionId", NULL));
    if (offer->is_own)
        send_update(seat, "tool_call_update", "'toolCallId':%s,'status':%s", id,
                    offer->chosen ? "completed" : "failed");
}

static void say_too_soon(struct seat *seat)
{
    seat_remark(seat, "Only a person can answer that, and the editor answered at once. Switch off "
                      "its automatic approval, and try again.");
}

const cJSON *ask_to_pick(struct seat *seat, const char *title, dsh_str content, const cJSON *items,
                         dsh_cancel *cancel)
{
    DSH_CLEANUP(offer_clear) struct offer offer = {seat, cancel, .content = content};
    DSH_BUF(options);
    guint64 count = 0, number;

    DSH_JSON_EACH(item, items)
        dsh_jsonf(&options, "{'optionId':'%lu','name':%s,'kind':'allow_once'}", ++count,
                  dsh_json_string(item, "label", ""));
    dsh_jsonf(&options, "{'optionId':%s,'name':'Dismiss','kind':'reject_once'}", DISMISS);
    offer.options = options.str;
    offer_own_call(&offer, title);
    seat_flush(seat, false);
    offer_make(&offer);
    if (!offer.chosen || !count ||
        !g_ascii_string_to_unsigned(offer.chosen, 10, 1, count, &number, NULL))
        return NULL;
    if (!offer.by_person)
        say_too_soon(seat);
    return offer.by_person ? cJSON_GetArrayItem(items, (int)number - 1) : NULL;
}

static cJSON *find_call(struct seat *seat, const char *call_id)
{
    seat_flush(seat, false);
    DSH_LOCK(&seat->draw_lock);

    return cJSON_Duplicate(g_hash_table_lookup(seat->calls, call_id), true);
}

static void write_preview(const struct seat *seat, const cJSON *request, dsh_buf *content)
{
    const cJSON *preview = dsh_json_get(request, "preview");
    const char *text = dsh_json_string(preview, "text", NULL);
    dsh_str arguments = dsh_str_of(dsh_json_string(request, "arguments", "{}"));
    const char *reason = dsh_json_string(request, "reason", "");
    g_autofree char *why = g_strconcat(*reason ? "Asked because " : "", reason, NULL);
    DSH_BUF(shown);

    if (text && dsh_same(dsh_json_string(preview, "kind", NULL), "diff") &&
        dsh_json_member(arguments, "path").len) {
        dsh_diff_layout(dsh_str_of(text), DIFF_LINES, &shown);
        g_autoptr(cJSON) files = dsh_json_tree(shown.str);

        content_add_diff(content, files, seat->session->root(seat->session));
    } else {
        if (text)
            dsh_buf_printf(&shown, "%s\n", text);
        else
            dsh_json_pretty(&shown, arguments);
        content_add_plain(content, shown.ptr);
    }
    content_add_plain(content, why);
}

static void write_choices(const cJSON *request, dsh_buf *options)
{
    DSH_JSON_EACH(choice, dsh_json_get(request, "choices")) {
        const char *id = dsh_json_string(choice, "id", "");

        dsh_jsonf(options, "{'optionId':%s,'name':%s,'kind':%s}", id,
                  dsh_json_string(choice, "label", id),
                  dsh_same(id, "once")   ? "allow_once"
                  : dsh_same(id, "deny") ? "reject_once"
                                         : "allow_always");
    }
}

static bool is_choice(const cJSON *request, const char *id)
{
    DSH_JSON_EACH(choice, dsh_json_get(request, "choices"))
        if (dsh_same(dsh_json_string(choice, "id", ""), id))
            return true;
    return false;
}

static void ask_approval(struct seat *seat, const cJSON *ask, dsh_cancel *cancel, dsh_buf *answer)
{
    const cJSON *request = dsh_json_get(ask, "request"), *subagent = dsh_json_get(ask, "subagent");
    g_autofree char *title = g_strdup_printf(
        "Allow %s%s%s?", dsh_json_string(request, "toolName", ""),
        subagent ? " for the subagent " : "", dsh_json_string(subagent, "title", ""));
    DSH_BUF(content);
    DSH_BUF(options);

    write_preview(seat, request, &content);
    write_choices(request, &options);
    DSH_CLEANUP(offer_clear)
    struct offer offer = {seat, cancel,
                          find_call(seat, subagent ? "" : dsh_json_string(request, "callId", "")),
                          .content = content.str, .options = options.str};

    if (!offer.block)
        offer_own_call(&offer, title);
    offer_make(&offer);
    const char *choice = is_choice(request, offer.chosen) ? offer.chosen : "deny";

    if (offer.chosen && !dsh_approval_answer(request, choice, offer.by_person, answer))
        say_too_soon(seat);
}

static void ask_in_form(struct seat *seat, const cJSON *questions, dsh_cancel *cancel,
                        dsh_buf *answer)
{
    DSH_BUF(params);
    DSH_BUF(result);

    seat_flush(seat, false);
    dsh_jsonf(&params, "{'sessionId':%s,'mode':'form'", seat->session->id);
    dsh_form_write(questions, &params);
    dsh_jsonf(&params, "}");
    if (dsh_rpc_call(&seat->acp->rpc, "elicitation/create", params.str, cancel, &result,
                     &(dsh_error){0}) < 0)
        return;
    g_autoptr(cJSON) reply = dsh_json_tree(result.str);

    dsh_form_read(questions, reply, answer);
}

/* Without forms, an editor can only show buttons. To any other question the model hears that
 * nobody is there. */
static void ask_with_buttons(struct seat *seat, const cJSON *questions, dsh_cancel *cancel,
                             dsh_buf *answer)
{
    DSH_BUF(answers);

    DSH_JSON_EACH(question, questions) {
        const cJSON *options = dsh_json_get(question, "options"), *picked = NULL;
        DSH_BUF(content);

        content_add_text(&content, dsh_json_string(question, "detail", ""));
        if (!cJSON_GetArraySize(options))
            return;
        picked = ask_to_pick(seat, dsh_json_string(question, "question", ""), content.str, options,
                             cancel);
        if (!picked) {
            dsh_jsonf(answer, "{'cancelled':true}");
            return;
        }
        dsh_jsonf(&answers, "{'id':%s,'selected':[%s]}", dsh_json_string(question, "id", ""),
                  dsh_json_string(picked, "label", ""));
    }
    dsh_jsonf(answer, "{'answers':[%p]}", &answers.str);
}

static bool attend(void *data, dsh_str json, dsh_cancel *settled)
{
    struct acp *acp = data;
    const dsh_asks_v1 *asks = acp->ctx->service(acp->ctx, DSH_ASKS_V1);
    g_autoptr(cJSON) ask = dsh_json_tree(json);
    const cJSON *questions = dsh_json_get(dsh_json_get(ask, "request"), "questions");
    g_autoptr(seat_ref) seat = seat_find(acp, dsh_json_string(ask, "sessionId", NULL));
    DSH_BUF(answer);

    if (!seat)
        return false;
    g_autoptr(dsh_cancel) cancel = seat->closing->child(seat->closing, settled, 0);

    if (!questions)
        ask_approval(seat, ask, cancel, &answer);
    else if (acp->has_forms && !dsh_json_string(questions->child, "detail", NULL))
        ask_in_form(seat, questions, cancel, &answer);
    else
        ask_with_buttons(seat, questions, cancel, &answer);
    if (!answer.len)
        return settled->fired(settled);
    return asks->answer(asks, dsh_json_string(ask, "id", ""), answer.str, NULL) == 0;
}

const dsh_attendant_v1 editor_attendant = {.asked = attend};
