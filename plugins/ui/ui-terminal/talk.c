/* Which blocks are held, and how a long reply is cut into pieces. */
#include "talk.h"

enum {
    PIECE_BYTES = 4096,
    NODE_BYTES = 128, /* of a cJSON value, with its key and the allocator's share */
};

static size_t weigh_tree(const cJSON *tree)
{
    size_t bytes = NODE_BYTES + (tree->valuestring ? strlen(tree->valuestring) : 0);

    DSH_JSON_EACH(child, tree)
        bytes += weigh_tree(child);
    return bytes;
}

/* To be called when a block has changed. */
static void renew(struct talk *talk, struct block *block)
{
    talk->weight -= block->weight;
    block->weight = sizeof *block + 2 * (block->piece.len + block->reasoning.len) +
                    (block->continues ? 0 : weigh_tree(block->entry));
    talk->weight += block->weight;
    block_forget_lines(block);
}

static void remove_one(struct talk *talk, GList *link)
{
    struct block *block = link->data;

    if (talk->anchor == link) {
        talk->anchor = link->next;
        talk->skipped = 0;
    }
    talk->weight -= block->weight;
    if (!block->continues)
        cJSON_Delete(block->entry);
    dsh_buf_free(&block->piece);
    dsh_buf_free(&block->reasoning);
    block_forget_lines(block);
    g_free(block);
    g_queue_delete_link(&talk->blocks, link);
}

static GList *next_piece(const GList *link)
{
    return link->next && block_at(link->next)->continues ? link->next : NULL;
}

void talk_remove(struct talk *talk, GList *link)
{
    while (next_piece(link))
        remove_one(talk, link->next);
    remove_one(talk, link);
}

void talk_clear(struct talk *talk)
{
    while (talk->blocks.head)
        talk_remove(talk, talk->blocks.head);
}

/* What changes is nearly always near the end. */
GList *talk_find(const struct talk *talk, const char *id)
{
    for (GList *link = talk->blocks.tail; link; link = link->prev)
        if (!block_at(link)->continues &&
            dsh_same(dsh_json_string(block_at(link)->entry, "id", NULL), id))
            return link;
    return NULL;
}

/* The length of the first piece of `text`, or 0 if it is short. A piece ends at a blank line if one
 * comes soon, before a line that is not indented. If it ends inside a block of code, `fence` gets
 * the line that opened that. */
static size_t find_cut(dsh_str text, dsh_str *fence)
{
    dsh_str rest = text;

    *fence = (dsh_str){"", 0};
    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        size_t length = text.len - rest.len, ticks = strspn(line.ptr, "`");

        if (length > 4 * PIECE_BYTES)
            return dsh_text_head(text, 4 * PIECE_BYTES).len;
        if (!rest.len)
            return 0;
        if (fence->len && ticks >= strspn(fence->ptr, "`"))
            *fence = (dsh_str){"", 0};
        else if (!fence->len && ticks >= 3 && line.len < PIECE_BYTES)
            *fence = (dsh_str){line.ptr, line.len + 1};
        if (length > (line.len || fence->len || *rest.ptr == ' ' ? 3 : 1) * PIECE_BYTES)
            return length;
    }
    return 0;
}

/* Moves what follows the first piece of a block's text into a new block. False if nothing does. */
static bool split(struct talk *talk, GList *link)
{
    struct block *block = link->data;
    dsh_str fence;
    size_t cut = block->piece.len > PIECE_BYTES ? find_cut(block->piece.str, &fence) : 0;

    if (!cut)
        return false;
    struct block *next = g_new(struct block, 1);
    dsh_buf whole = block->piece;

    *next = (struct block){block->entry, .continues = true, .carried = fence.len};
    dsh_buf_add(&next->piece, fence);
    dsh_buf_add(&next->piece, (dsh_str){whole.ptr + cut, whole.len - cut});
    block->piece = (dsh_buf){0};
    dsh_buf_add(&block->piece, (dsh_str){whole.ptr, cut});
    dsh_buf_free(&whole);
    g_queue_insert_after(&talk->blocks, link, next);
    renew(talk, block);
    return true;
}

static void add_text(struct talk *talk, GList *link, dsh_str text)
{
    while (next_piece(link))
        link = link->next;
    while (text.len) {
        dsh_str part = dsh_text_head(text, PIECE_BYTES);

        dsh_buf_add(&block_at(link)->piece, part);
        text = (dsh_str){text.ptr + part.len, text.len - part.len};
        while (split(talk, link))
            link = link->next;
    }
    renew(talk, link->data);
}

void talk_append(struct talk *talk, GList *link, const char *member, const char *text)
{
    if (dsh_same(member, "text")) {
        add_text(talk, link, dsh_str_of(text));
        return;
    }
    dsh_buf_puts(&block_at(link)->reasoning, text);
    renew(talk, link->data);
}

void talk_text(const GList *link, dsh_buf *text)
{
    while (block_at(link)->continues)
        link = link->prev;
    dsh_buf_puts(text, dsh_json_string(block_at(link)->entry, "text", ""));
    for (; link; link = next_piece(link))
        if (block_at(link)->piece.len)
            dsh_buf_puts(text, block_at(link)->piece.ptr + block_at(link)->carried);
}

/* The pieces that have streamed stay as they are, and so does the user's place in them. */
static void take_reply(struct talk *talk, GList *link)
{
    struct block *block = link->data;
    g_autoptr(cJSON) text = cJSON_DetachItemFromObjectCaseSensitive(block->entry, "text");
    g_autoptr(cJSON) reasoning = cJSON_DetachItemFromObjectCaseSensitive(block->entry, "reasoning");
    dsh_str whole = dsh_str_of(cJSON_GetStringValue(text));
    DSH_BUF(held);

    dsh_buf_free(&block->reasoning);
    dsh_buf_add(&block->reasoning, dsh_str_of(cJSON_GetStringValue(reasoning)));
    talk_text(link, &held);
    if (dsh_str_equal(held.str, whole))
        return;
    while (next_piece(link))
        remove_one(talk, link->next);
    dsh_buf_free(&block->piece);
    add_text(talk, link, whole);
}

void talk_replace(struct talk *talk, GList *link, cJSON *entry)
{
    cJSON_Delete(block_at(link)->entry);
    for (const GList *each = link; each; each = next_piece(each)) {
        block_at(each)->entry = entry;
        block_forget_lines(each->data);
    }
    if (block_is(link->data, "reply"))
        take_reply(talk, link);
    renew(talk, link->data);
}

static GList *ask_link(const struct talk *talk)
{
    return talk->blocks.tail && block_is(talk->blocks.tail->data, "ask") ? talk->blocks.tail : NULL;
}

void talk_insert(struct talk *talk, GList *before, cJSON *entry)
{
    before = before ?: ask_link(talk);
    g_queue_insert_before(&talk->blocks, before, g_new0(struct block, 1));
    talk_replace(talk, before ? before->prev : talk->blocks.tail, entry);
}

void talk_add(struct talk *talk, const char *format, ...)
{
    DSH_BUF(json);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    talk_insert(talk, NULL, dsh_json_tree(json.str));
}

void talk_set_ask(struct talk *talk, const cJSON *ask)
{
    GList *link = ask_link(talk);
    const cJSON *shown = link ? dsh_json_get(block_at(link)->entry, "ask") : NULL;

    if (dsh_same(dsh_json_string(shown, "id", NULL), dsh_json_string(ask, "id", NULL)))
        return;
    if (link)
        talk_remove(talk, link);
    if (!ask)
        return;
    cJSON *entry = cJSON_CreateObject();

    cJSON_AddStringToObject(entry, "kind", "ask");
    cJSON_AddItemToObject(entry, "ask", cJSON_Duplicate(ask, true));
    talk_insert(talk, NULL, entry);
}
