/* What each kind of block looks like. */
#include "talk.h"

#define INDENT "    "

enum {
    GLIMPSE_LINES = 4, /* of a folded command's output */
    SHORT_DIFF_LINES = 30,
    REASONING_BYTES = 16 << 10, /* of a live one that is unfolded */
};

struct page {
    GPtrArray *lines;
    int width;
    bool is_open;
};

bool block_is(const struct block *block, const char *kind)
{
    return dsh_same(dsh_json_string(block->entry, "kind", NULL), kind);
}

static void add_gap(const struct page *page)
{
    g_ptr_array_add(page->lines, g_strdup(""));
}

/* One line, which is cut and not wrapped. */
G_GNUC_PRINTF(2, 3) static void add_line(const struct page *page, const char *format, ...)
{
    DSH_BUF(line);
    va_list args;

    va_start(args, format);
    style_v(&line, format, args);
    va_end(args);
    g_ptr_array_add(page->lines, g_strdup(line.ptr));
}

/* Keeps `most` of the lines from `start` on, and says how many more there are. */
static void fold(const struct page *page, guint start, guint most)
{
    long more = (long)page->lines->len - start - most;

    if (page->is_open || more <= 1)
        return;
    g_ptr_array_set_size(page->lines, (int)(start + most));
    add_line(page, INDENT DIM "… %ld more lines (Ctrl+O)", more);
}

static void add_said(const struct page *page, const cJSON *entry)
{
    add_gap(page);
    guint start = page->lines->len;

    if (*dsh_json_string(entry, "text", ""))
        lines_add(page->lines, page->width, ACCENT "▌ ", BOLD "%s",
                  dsh_json_string(entry, "text", ""));
    fold(page, start, SHORT_DIFF_LINES);
    DSH_JSON_EACH(image, dsh_json_get(entry, "images"))
        add_line(page, ACCENT "▌ " DIM "[image: %s]", dsh_json_string(image, "name", ""));
}

static void add_reasoning(const struct page *page, dsh_str reasoning)
{
    g_autofree char *text = g_strchomp(g_strndup(reasoning.ptr, reasoning.len));
    const char *last = strrchr(text, '\n');

    if (page->is_open)
        lines_add(page->lines, page->width, DIM "│ ", DIM "%s", text);
    else
        add_line(page, DIM "▸ Thinking: %s", last ? last + 1 : text);
}

static void add_reply(const struct talk *talk, const struct page *page, const struct block *block)
{
    dsh_str reasoning = block->is_live && !block->continues
                            ? dsh_text_tail(talk->reasoning.str, REASONING_BYTES)
                            : dsh_str_of(dsh_json_string(block->entry, "reasoning", ""));

    if (!block->continues && (reasoning.len || *block->piece))
        add_gap(page);
    if (reasoning.len)
        add_reasoning(page, reasoning);
    lines_add_markdown(page->lines, page->width, "", dsh_str_of(block->piece));
    if (g_str_has_suffix(block->piece, "\n\n"))
        add_gap(page);
}

static void add_call_line(const struct page *page, const struct block *block)
{
    const cJSON *result = block->result, *value = dsh_json_get(result, "value");
    int64_t took = dsh_json_int(result, "durationMs", 0);
    DSH_BUF(line);

    dsh_buf_puts(&line, !result                                  ? ACCENT "○ "
                        : dsh_json_bool(result, "failed", false) ? BAD "✗ "
                                                                 : GOOD "● ");
    style(&line, BOLD "%s " PLAIN "%s", dsh_json_string(block->entry, "name", ""),
          dsh_json_string(block->entry, "subject", ""));
    if (dsh_json_get(value, "diff"))
        style(&line, GOOD " +%ld" BAD " -%ld", dsh_json_int(value, "added", 0),
              dsh_json_int(value, "removed", 0));
    if (took >= 1000)
        style(&line, DIM " %ld s", took / 1000);
    g_ptr_array_add(page->lines, g_strdup(line.ptr));
}

static void add_call(const struct page *page, const struct block *block)
{
    const cJSON *value = dsh_json_get(block->result, "value");
    const char *text = dsh_json_string(block->result, "text", "");
    const char *diff = dsh_json_string(value, "diff", NULL);
    bool is_telling =
        dsh_json_get(value, "exit_code") || dsh_json_bool(block->result, "failed", false);

    add_call_line(page, block);
    if (page->is_open && !diff)
        lines_add(page->lines, page->width, INDENT, CODE "%s",
                  dsh_json_string(block->entry, "arguments", ""));
    if (diff)
        lines_add_diff(page->lines, page->width, "", strstr(diff, "@@") ?: diff);
    else if (*text && (page->is_open || is_telling))
        lines_add(page->lines, page->width, INDENT, DIM "%s", text);
    fold(page, 1, diff ? SHORT_DIFF_LINES : GLIMPSE_LINES);
}

/* Nothing here is folded or cut: it is exactly what is to be allowed. */
static void add_ask(const struct page *page, const cJSON *ask)
{
    const cJSON *request = dsh_json_get(ask, "request"),
                *preview = dsh_json_get(request, "preview");
    const char *text =
        dsh_json_string(preview, "text", dsh_json_string(request, "arguments", NULL));

    add_gap(page);
    if (*dsh_json_string(request, "reason", ""))
        lines_add(page->lines, page->width, WARN "┃ ", "%s",
                  dsh_json_string(request, "reason", ""));
    if (dsh_same(dsh_json_string(preview, "kind", NULL), "diff"))
        lines_add_diff(page->lines, page->width, WARN "┃ ", text);
    else if (text)
        lines_add(page->lines, page->width, WARN "┃ ", BOLD "%s", text);
    DSH_JSON_EACH(question, dsh_json_get(request, "questions"))
        lines_add_markdown(page->lines, page->width, WARN "┃ ",
                           dsh_str_of(dsh_json_string(question, "detail", "")));
}

static void add_remark(const struct page *page, const struct block *block)
{
    const char *text = dsh_json_string(block->entry, "text", "");
    const char *level = dsh_json_string(block->entry, "level", "info");
    bool is_failure =
        block_is(block, "end") && !dsh_same(dsh_json_string(block->entry, "reason", ""), "aborted");

    if (!*text || ((block_is(block, "context") || block_is(block, "result")) && !page->is_open))
        return;
    if (is_failure || dsh_same(level, "error"))
        lines_add(page->lines, page->width, BAD "! ", BAD "%s%s", text,
                  is_failure ? "\n/retry goes on." : "");
    else if (block_is(block, "output") || dsh_same(level, "warning"))
        lines_add(page->lines, page->width, block_is(block, "output") ? DIM "│ " : WARN "! ", "%s",
                  text);
    else
        lines_add(page->lines, page->width, DIM "· ", DIM "%s", text);
}

GPtrArray *block_lines(const struct talk *talk, struct block *block)
{
    if (block->lines && block->width == talk->width)
        return block->lines;
    const struct page page = {lines_new(), talk->width, talk->unfolded != block->toggled};

    if (block_is(block, "user"))
        add_said(&page, block->entry);
    else if (block_is(block, "assistant"))
        add_reply(talk, &page, block);
    else if (block_is(block, "call"))
        add_call(&page, block);
    else if (block_is(block, "ask"))
        add_ask(&page, dsh_json_get(block->entry, "ask"));
    else
        add_remark(&page, block);
    g_clear_pointer(&block->lines, g_ptr_array_unref);
    block->width = talk->width;
    return block->lines = page.lines;
}
