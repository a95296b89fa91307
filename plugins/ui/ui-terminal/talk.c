/* From entries to blocks. */
#include "talk.h"

enum {
    PIECE_BYTES =
        4096, /* a long reply is cut up, so that a frame costs the same however long it is */
    MOST_BLOCKS = 2000, /* while the view follows the end */
};

static void block_free(void *data)
{
    struct block *block = data;

    cJSON_Delete(block->entry);
    cJSON_Delete(block->result);
    g_free(block->piece);
    g_clear_pointer(&block->lines, g_ptr_array_unref);
    g_free(block);
}

void talk_init(struct talk *talk)
{
    *talk =
        (struct talk){.shown = g_ptr_array_new(), .unfolded = talk->unfolded, .width = talk->width};
}

void talk_clear(struct talk *talk)
{
    g_queue_clear_full(&talk->blocks, block_free);
    dsh_buf_free(&talk->text);
    dsh_buf_free(&talk->reasoning);
    g_ptr_array_unref(talk->shown);
}

static void remove_block(struct talk *talk, GList *link)
{
    if (talk->anchor == link) {
        talk->anchor = link->prev;
        talk->hidden = 0;
    }
    g_ptr_array_set_size(talk->shown, 0);
    block_free(link->data);
    g_queue_delete_link(&talk->blocks, link);
}

static GList *ask_link(const struct talk *talk)
{
    return talk->blocks.tail && block_is(talk->blocks.tail->data, "ask") ? talk->blocks.tail : NULL;
}

static struct block *append(struct talk *talk, cJSON *entry)
{
    struct block *block = g_new0(struct block, 1);

    block->entry = entry;
    g_queue_insert_before(&talk->blocks, ask_link(talk), block);
    return block;
}

void talk_set_ask(struct talk *talk, const cJSON *ask)
{
    GList *link = ask_link(talk);
    const cJSON *shown = link ? dsh_json_get(((struct block *)link->data)->entry, "ask") : NULL;

    if (dsh_same(dsh_json_string(shown, "id", NULL), dsh_json_string(ask, "id", NULL)))
        return;
    if (link)
        remove_block(talk, link);
    if (!ask)
        return;
    cJSON *entry = cJSON_CreateObject();

    cJSON_AddStringToObject(entry, "kind", "ask");
    cJSON_AddItemToObject(entry, "ask", cJSON_Duplicate(ask, true));
    append(talk, entry);
    talk->anchor = NULL;
}

/* The length of the first piece of `text`, or 0 if it is short. A piece ends at a blank line if one
 * comes soon. If it ends inside a code block, `fence` gets the line that opened that. */
static size_t find_cut(dsh_str text, dsh_str *fence)
{
    dsh_str rest = text;

    *fence = (dsh_str){"", 0};
    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        size_t length = text.len - rest.len;

        if (length > 4 * PIECE_BYTES)
            return dsh_text_head(text, 4 * PIECE_BYTES).len;
        if (rest.len && dsh_str_is(dsh_text_head(line, 3), "```"))
            *fence = fence->len ? (dsh_str){"", 0} : (dsh_str){line.ptr, line.len + 1};
        if (rest.len && length > (line.len || fence->len ? 3 : 1) * PIECE_BYTES)
            return length;
    }
    return 0;
}

/* Gives `block` the start of `text`, and further blocks the rest. `text` keeps the last piece. */
static void spread(struct talk *talk, struct block *block, dsh_buf *text)
{
    dsh_str rest = text->str, fence;
    DSH_BUF(piece);

    for (;;) {
        size_t carried = piece.len;

        dsh_buf_add(&piece, dsh_text_head(rest, 5 * PIECE_BYTES));
        size_t cut = find_cut(piece.str, &fence);

        g_free(block->piece);
        block->piece = g_strndup(piece.len ? piece.ptr : "", cut > carried ? cut : piece.len);
        g_clear_pointer(&block->lines, g_ptr_array_unref);
        if (cut <= carried)
            break;
        g_autofree char *reopening = g_strndup(fence.ptr, MIN(fence.len, 3));
        bool is_live = block->is_live;

        rest = (dsh_str){rest.ptr + cut - carried, rest.len - (cut - carried)};
        dsh_buf_set_len(&piece, 0);
        dsh_buf_printf(&piece, "%s%s", reopening, *reopening ? "\n" : "");
        block = append(talk, dsh_json_tree(dsh_str_of("{\"kind\":\"assistant\"}")));
        block->continues = true;
        block->is_live = is_live;
    }
    dsh_buf_set_len(text, 0);
    dsh_buf_add(text, piece.str);
}

static struct block *live_block(const struct talk *talk)
{
    for (const GList *link = talk->blocks.tail; link && talk->is_streaming; link = link->prev)
        if (((struct block *)link->data)->is_live)
            return link->data;
    return NULL;
}

static void add_delta(struct talk *talk, cJSON *delta)
{
    g_autoptr(cJSON) entry = delta;
    struct block *block = live_block(talk);

    if (!block) {
        block = append(talk, dsh_json_tree(dsh_str_of("{\"kind\":\"assistant\"}")));
        block->is_live = talk->is_streaming = true;
    }
    dsh_buf_puts(&talk->reasoning, dsh_json_string(entry, "reasoning", ""));
    dsh_buf_puts(&talk->text, dsh_json_string(entry, "text", ""));
    spread(talk, block, &talk->text);
}

/* With the whole reply, the live blocks stay as they are, and so does the user's place in them. */
static bool end_stream(struct talk *talk, cJSON *reply)
{
    bool kept = false;

    for (GList *link = talk->blocks.tail, *before; link && talk->is_streaming; link = before) {
        struct block *block = link->data;

        before = link->prev;
        if (!block->is_live)
            continue;
        talk->is_streaming = block->continues;
        block->is_live = false;
        if (reply && !block->continues) {
            cJSON_Delete(block->entry);
            block->entry = reply;
            g_clear_pointer(&block->lines, g_ptr_array_unref);
            kept = true;
        } else if (!reply) {
            remove_block(talk, link);
        }
    }
    talk->is_streaming = false;
    talk->streamed = 0;
    dsh_buf_set_len(&talk->text, 0);
    dsh_buf_set_len(&talk->reasoning, 0);
    return kept;
}

static void add_reply(struct talk *talk, cJSON *entry)
{
    const char *whole = dsh_json_string(entry, "text", "");
    DSH_BUF(text);

    if (end_stream(talk, talk->streamed == strlen(whole) ? entry : NULL))
        return;
    dsh_buf_puts(&text, whole);
    spread(talk, append(talk, entry), &text);
}

static void add_result(struct talk *talk, cJSON *entry)
{
    const char *id = dsh_json_string(entry, "callId", "");

    for (const GList *link = talk->blocks.tail; link; link = link->prev) {
        struct block *block = link->data;

        if (!block->result && dsh_same(dsh_json_string(block->entry, "callId", NULL), id)) {
            block->result = entry;
            g_clear_pointer(&block->lines, g_ptr_array_unref);
            return;
        }
    }
    append(talk, entry); /* its call is on an older page */
}

static bool starts_entry(const GList *link)
{
    return dsh_json_get(((struct block *)link->data)->entry, "seq");
}

/* The oldest blocks can be read again from the log. */
static void trim(struct talk *talk)
{
    if (talk->anchor || talk->blocks.length < MOST_BLOCKS)
        return;
    GList *kept = g_queue_peek_nth_link(&talk->blocks, talk->blocks.length - MOST_BLOCKS / 2);

    while (kept && !starts_entry(kept))
        kept = kept->prev;
    while (kept && talk->blocks.head != kept)
        remove_block(talk, talk->blocks.head);
    if (kept)
        talk->first = dsh_json_int(((struct block *)kept->data)->entry, "seq", 0);
}

void talk_add(struct talk *talk, cJSON *entry)
{
    const char *kind = dsh_json_string(entry, "kind", "");

    if (dsh_same(kind, "end") || dsh_json_bool(entry, "voids", false))
        end_stream(talk, NULL);
    if (dsh_same(kind, "delta")) {
        talk->streamed += strlen(dsh_json_string(entry, "text", ""));
        add_delta(talk, entry);
    } else if (dsh_same(kind, "assistant")) {
        add_reply(talk, entry);
    } else if (dsh_same(kind, "result")) {
        add_result(talk, entry);
    } else {
        append(talk, entry);
        trim(talk);
    }
}

void talk_add_page(struct talk *talk, const cJSON *page)
{
    struct talk older = {0};

    talk_init(&older);
    DSH_JSON_EACH(entry, dsh_json_get(page, "entries"))
        talk_add(talk->end ? &older : talk, cJSON_Duplicate(entry, true));
    /* Results at the top of the view may have found their calls. */
    while (older.blocks.length && talk->blocks.head &&
           block_is(talk->blocks.head->data, "result")) {
        add_result(&older, g_steal_pointer(&((struct block *)talk->blocks.head->data)->entry));
        remove_block(talk, talk->blocks.head);
    }
    while (older.blocks.length)
        g_queue_push_head_link(&talk->blocks, g_queue_pop_tail_link(&older.blocks));
    talk->first = dsh_json_int(page, "first", 0);
    talk->end = talk->end ?: dsh_json_int(page, "end", 0);
    talk_clear(&older);
}

const char *talk_last_reply(const struct talk *talk)
{
    for (const GList *link = talk->anchor ?: talk->blocks.tail; link; link = link->prev) {
        const struct block *block = link->data;
        const char *text = dsh_json_string(block->entry, "text", "");

        if (*text && (block_is(block, "assistant") || (talk->anchor && block_is(block, "user"))))
            return text;
    }
    return NULL;
}
