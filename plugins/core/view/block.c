/* Setting a block's members, and cutting what is long. */
#include "view.h"
#include <dshlib/diff.h>

enum {
    HEAD_BYTES = 4 << 10,
    END_BYTES = 12 << 10, /* where a build says what failed */
    TAIL_LINES = 5,
    TAIL_BYTES = 1000,
    DIFF_LINES = 400,
};

static void put(cJSON *block, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(block, key);
    if (cJSON_IsNull(value))
        cJSON_Delete(value);
    else
        cJSON_AddItemToObject(block, key, value);
}

void block_set_text(cJSON *block, const char *key, const char *text)
{
    put(block, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void block_set_number(cJSON *block, const char *key, int64_t number)
{
    put(block, key, cJSON_CreateNumber((double)number));
}

void block_set(cJSON *block, const char *format, ...)
{
    DSH_BUF(json);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    g_autoptr(cJSON) members = dsh_json_tree(json.str);

    while (cJSON_IsObject(members) && members->child) {
        g_autofree char *key = g_strdup(members->child->string);

        put(block, key, cJSON_DetachItemViaPointer(members, members->child));
    }
}

void block_copy(cJSON *block, const cJSON *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (dsh_json_get(from, *keys))
            put(block, *keys, cJSON_Duplicate(dsh_json_get(from, *keys), true));
}

cJSON *block_new(const char *kind, const dsh_event *event)
{
    cJSON *block = cJSON_CreateObject();
    int64_t turn = dsh_json_count(event->data, "turn");

    block_set(block, "{'id':'%ld','kind':%s,'seq':%ld,'time':%ld}", event->seq, kind, event->seq,
              event->time);
    if (turn)
        block_set_number(block, "turn", turn);
    return block;
}

void block_set_long(cJSON *block, const char *key, const char *text, bool is_whole)
{
    dsh_str all = dsh_str_of(text);

    if (is_whole || all.len <= HEAD_BYTES + END_BYTES) {
        block_set_text(block, key, text);
        return;
    }
    dsh_str head = dsh_text_head(all, HEAD_BYTES), end = dsh_text_tail(all, END_BYTES);
    g_autofree char *shown =
        g_strdup_printf("%.*s\n[… %zu bytes are not shown …]\n%.*s", DSH_STR_ARG(head),
                        all.len - head.len - end.len, DSH_STR_ARG(end));

    block_set_text(block, key, shown);
    block_set(block, "{'isCut':true}");
}

void block_set_tail(cJSON *block, const char *text)
{
    dsh_str all = dsh_str_of(text);
    int64_t above = 0;

    while (all.len && g_ascii_isspace(all.ptr[all.len - 1]))
        all.len--;
    dsh_str room = dsh_text_tail(all, TAIL_BYTES);
    const char *end = room.ptr + room.len, *start = end;

    for (int lines = 0; start > room.ptr && (start[-1] != '\n' || ++lines < TAIL_LINES);)
        start--;
    for (const char *at = all.ptr; at < start; at++)
        above += *at == '\n';
    bool is_mid_line = start > all.ptr && start[-1] != '\n';
    g_autofree char *tail =
        g_strdup_printf("%s%.*s", is_mid_line ? "…" : "", (int)(end - start), start);

    block_set_text(block, "tail", tail);
    block_set_number(block, "linesAbove", above);
}

void block_set_diff(cJSON *block, const char *patch, bool is_whole)
{
    DSH_BUF(files);

    if (dsh_diff_layout(dsh_str_of(patch), is_whole ? SIZE_MAX : DIFF_LINES, &files))
        block_set(block, "{'isCut':true}");
    block_set(block, "{'diff':%p}", &files.str);
}
