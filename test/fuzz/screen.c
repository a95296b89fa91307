/* A reply, streamed or whole, becomes lines of valid text with no control but our own styles. */
#include "fuzz.h"
#include "talk.h"
#include <dshlib/diff.h>
#include <locale.h>

static void add(struct talk *talk, const char *kind, const char *text)
{
    talk_add(talk, "{'kind':%s,'text':%s,'subject':%s,'command':%s,'output':%s}", kind, text, text,
             text, text);
}

static void add_diff(struct talk *talk, const char *patch)
{
    cJSON *entry = cJSON_CreateObject();

    cJSON_AddStringToObject(entry, "kind", "changes");
    cJSON_AddItemToObject(entry, "diff", dsh_diff_files(patch));
    talk_insert(talk, NULL, entry);
}

static void check_line(const char *line)
{
    g_assert(g_utf8_validate(line, -1, NULL));
    for (const char *at = line; *at; at++)
        g_assert(*at == STYLE_MARK ? g_ascii_isalpha(*++at) : (unsigned char)*at >= ' ');
}

void fuzz(dsh_str input)
{
    FUZZ_TEXT(text, input);
    DSH_CLEANUP(colours_clear) struct colours colours = {0};
    DSH_CLEANUP(talk_clear)
    struct talk talk = {.colours = &colours, .box.width = (int)input.len % 60, .unfolded = true};
    DSH_BUF(streamed);
    DSH_BUF(held);

    setlocale(LC_CTYPE, "C.UTF-8");
    add(&talk, "reply", "");
    for (int i = 0; i < 4; i++) {
        talk_append(&talk, talk.blocks.head, "text", text);
        dsh_buf_puts(&streamed, text);
    }
    talk_text(talk.blocks.head, &held);
    g_assert(dsh_str_equal(held.str, streamed.str));
    add(&talk, "call", text);
    add(&talk, input.len % 2 ? "reply" : "user", text);
    add_diff(&talk, text);
    for (const GList *link = talk.blocks.head; link; link = link->next) {
        g_ptr_array_foreach(block_lines(&talk, link), (GFunc)(void *)check_line, NULL);
        if (colours.wanted)
            colours_learn(&colours, g_steal_pointer(&colours.wanted), text);
    }
}
