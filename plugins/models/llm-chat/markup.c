/* DeepSeek's own call syntax, which a server sometimes fails to parse, and passes on as text. An
 * answer that only talks about it has it in backticks. */
#include "chat.h"

#define MARKUP "<｜DSML｜"
#define FENCE "```"

static void end_line(struct markup *markup)
{
    const char *line = markup->line.ptr ?: "";
    const char *found = strstr(line, MARKUP);

    if (strstr(line, FENCE))
        markup->fenced = !markup->fenced;
    else if (found && !markup->fenced && !memchr(line, '`', (size_t)(found - line)))
        markup->found = true;
    dsh_buf_set_len(&markup->line, 0);
}

void markup_feed(struct markup *markup, dsh_str text)
{
    for (const char *end; text.len && (end = memchr(text.ptr, '\n', text.len));) {
        size_t length = (size_t)(end - text.ptr);

        dsh_buf_add(&markup->line, (dsh_str){text.ptr, length});
        end_line(markup);
        text = (dsh_str){end + 1, text.len - length - 1};
    }
    dsh_buf_add(&markup->line, text);
}

bool markup_finish(struct markup *markup)
{
    end_line(markup);
    return markup->found;
}
