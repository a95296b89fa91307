/* A reply, streamed or whole, becomes lines of valid text with no control but our own styles. */
#include "fuzz.h"
#include "talk.h"
#include <locale.h>

static void add(struct talk *talk, const char *kind, dsh_str text)
{
    DSH_BUF(entry);

    dsh_jsonf(&entry, "{'kind':%s,'text':%.*s,'reasoning':'','value':{'diff':%.*s}}", kind,
              DSH_STR_ARG(text), DSH_STR_ARG(text));
    talk_add(talk, dsh_json_tree(entry.str));
}

static void check_line(const char *line)
{
    g_assert(g_utf8_validate(line, -1, NULL));
    for (const char *at = line; *at; at++)
        g_assert(*at == STYLE_MARK ? g_ascii_islower(*++at) : (unsigned char)*at >= ' ');
}

void fuzz(dsh_str input)
{
    FUZZ_TEXT(text, input);
    DSH_CLEANUP(talk_clear) struct talk talk = {.width = (int)input.len % 60, .unfolded = true};

    setlocale(LC_CTYPE, "C.UTF-8");
    talk_init(&talk);
    add(&talk, "call", dsh_str_of(text));
    add(&talk, "result", dsh_str_of(text));
    for (int i = 0; i < 4; i++)
        add(&talk, "delta", dsh_str_of(text));
    add(&talk, input.len % 2 ? "assistant" : "user", dsh_str_of(text));
    for (const GList *link = talk.blocks.head; link; link = link->next)
        g_ptr_array_foreach(block_lines(&talk, link->data), (GFunc)(void *)check_line, NULL);
}
