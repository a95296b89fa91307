/* From the changes of the view to the updates of a session. */
#include "acp.h"

static void send_text(struct seat *seat, const char *kind, const char *text)
{
    if (!*text)
        return;
    send_update(seat, kind, "'content':{'type':'text','text':%s}", text);
    seat->follows_text = dsh_same(kind, "agent_message_chunk");
}

/* An editor joins the chunks of a turn, so each block begins a paragraph. */
static void draw_remark(struct seat *seat, const char *text)
{
    DSH_BUF(markdown);

    if (!*text)
        return;
    dsh_buf_puts(&markdown, seat->follows_text ? "\n\n" : "");
    markdown_quote(&markdown, text);
    send_text(seat, "agent_message_chunk", markdown.ptr);
}

static void add_to_reply(struct seat *seat, bool reasons, const char *text)
{
    bool starts_paragraph = !reasons && *text && !seat->text_sent && seat->follows_text;

    send_text(seat, "agent_message_chunk", starts_paragraph ? "\n\n" : "");
    send_text(seat, reasons ? "agent_thought_chunk" : "agent_message_chunk", text);
    *(reasons ? &seat->reasoning_sent : &seat->text_sent) += strlen(text);
}

static const char *after(const char *text, size_t sent)
{
    return text + MIN(sent, strlen(text));
}

static void draw_reply(struct seat *seat, const cJSON *block, bool is_new)
{
    const char *id = dsh_json_string(block, "id", "");

    if (is_new) {
        g_free(seat->reply_id);
        seat->reply_id = g_strdup(id);
        seat->text_sent = seat->reasoning_sent = 0;
    }
    if (!dsh_same(id, seat->reply_id))
        return;
    add_to_reply(seat, true, after(dsh_json_string(block, "reasoning", ""), seat->reasoning_sent));
    add_to_reply(seat, false, after(dsh_json_string(block, "text", ""), seat->text_sent));
}

static void draw_user(struct seat *seat, const cJSON *block)
{
    send_text(seat, "user_message_chunk", dsh_json_string(block, "text", ""));
    DSH_JSON_EACH(image, dsh_json_get(block, "images")) {
        g_autoptr(cJSON) stored =
            dsh_command_call(seat->acp->ctx, seat->session, seat->closing, NULL, "attachment get",
                             "{'id':%s}", dsh_json_string(image, "attachmentId", ""));

        if (stored)
            send_update(
                seat, "user_message_chunk", "'content':{'type':'image','mimeType':%s,'data':%s}",
                dsh_json_string(image, "mediaType", ""), dsh_json_string(stored, "data", ""));
    }
    seat->follows_text = false;
}

static bool is_open(const cJSON *block)
{
    return dsh_list_has(DSH_LIST("streaming", "asking", "running"),
                        dsh_json_string(block, "state", ""));
}

static void draw_call(struct seat *seat, const cJSON *block, bool is_new)
{
    const char *call_id = dsh_json_string(block, "callId", "");
    const cJSON *known = g_hash_table_lookup(seat->calls, call_id);
    bool is_known = dsh_same(dsh_json_string(known, "id", NULL), dsh_json_string(block, "id", ""));

    if (!is_new && !is_known)
        return;
    call_send(seat, block, is_new);
    if (is_new)
        seat->follows_text = false;
    if (is_new && is_open(block))
        g_hash_table_insert(seat->calls, g_strdup(call_id), cJSON_Duplicate(block, true));
    else if (is_known && !is_open(block))
        g_hash_table_remove(seat->calls, call_id);
}

/* The editor shows a prompt itself, and is told of its failure in the answer. */
static void draw_block(struct seat *seat, const cJSON *block, bool is_new, bool in_prompt)
{
    const char *kind = dsh_json_string(block, "kind", "");

    if (dsh_json_bool(block, "isRewound", false))
        return;
    if (dsh_same(kind, "reply"))
        draw_reply(seat, block, is_new);
    else if (dsh_list_has(DSH_LIST("call", "changes", "job"), kind))
        draw_call(seat, block, is_new);
    else if (is_new && !in_prompt && dsh_same(kind, "user"))
        draw_user(seat, block);
    else if (is_new && (dsh_same(kind, "notice") || (!in_prompt && dsh_same(kind, "end"))))
        draw_remark(seat, dsh_json_string(block, "text", ""));
}

bool draw_change(struct seat *seat, const cJSON *change, bool in_prompt)
{
    const char *op = dsh_json_string(change, "op", "");
    const cJSON *block = dsh_json_get(change, "block");

    if (dsh_same(op, "append"))
        add_to_reply(seat, dsh_same(dsh_json_string(change, "member", NULL), "reasoning"),
                     dsh_json_string(change, "text", ""));
    else if (dsh_same(op, "remove") && seat->text_sent)
        draw_remark(seat, "The reply above broke off, and the model will not see it.");
    else if (block)
        draw_block(seat, block, dsh_json_bool(change, "isNew", false), in_prompt);
    DSH_JSON_EACH(old, dsh_json_get(change, "blocks"))
        draw_block(seat, old, true, false);
    return block && !is_open(block);
}
