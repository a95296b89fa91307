#include "excerpt.h"

enum {
    MAX_CONTEXT_BYTES = 400
};

/* Leaves the object open. */
static void write_line(struct excerpts *excerpts, int64_t line, dsh_str text)
{
    text.len -= text.len && text.ptr[text.len - 1] == '\r';
    dsh_jsonf(&excerpts->json, "{'path':%s,'line':%ld,'text':%.*s", excerpts->part->path,
              line - excerpts->part->lines_before, DSH_STR_ARG(text));
}

/* Moves on past line `last`, and writes the lines from `first` on as context. */
static void write_context(struct excerpts *excerpts, int64_t first, int64_t last)
{
    dsh_str line;

    while (excerpts->context && excerpts->lines_passed < last &&
           dsh_text_next_line(&excerpts->rest, &line)) {
        if (++excerpts->lines_passed < first)
            continue;
        write_line(excerpts, excerpts->lines_passed, dsh_text_head(line, MAX_CONTEXT_BYTES));
        dsh_jsonf(&excerpts->json, "'context':true}");
    }
}

void excerpts_begin(struct excerpts *excerpts, dsh_str text)
{
    excerpts->rest = text;
    excerpts->lines_passed = excerpts->last_owed = 0;
}

void excerpts_add(struct excerpts *excerpts, const struct text_part *part, int64_t line,
                  dsh_str shown)
{
    write_context(excerpts, 0, MIN(excerpts->last_owed, line - 1));
    excerpts->part = part;
    write_context(excerpts, MAX(line - excerpts->context, part->lines_before + 1), line - 1);
    write_context(excerpts, line + 1, line);
    write_line(excerpts, line, shown);
    dsh_jsonf(&excerpts->json, "}");
    excerpts->last_owed = MIN(line + excerpts->context, part->last_line);
}

void excerpts_end(struct excerpts *excerpts)
{
    write_context(excerpts, 0, excerpts->last_owed);
}
