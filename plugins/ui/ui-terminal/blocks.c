/* What each kind of block looks like. */
#include "talk.h"

#define SAID ACCENT "▌ "
#define OUTPUT DIM "│ "
#define ASKED WARN "┃ "

enum {
    FOLDED_MESSAGE_LINES = 12,
    FOLDED_DIFF_LINES = 24,
    LIVE_REASONING_BYTES = 16 << 10,
};

bool block_is(const struct block *block, const char *kind)
{
    return dsh_same(dsh_json_string(block->entry, "kind", NULL), kind);
}

void block_forget_lines(struct block *block)
{
    g_clear_pointer(&block->lines, g_ptr_array_unref);
}

static const char *text_of(const struct block *block)
{
    return dsh_json_string(block->entry, "text", "");
}

static bool is_in_state(const struct block *block, const char *state)
{
    return dsh_same(dsh_json_string(block->entry, "state", NULL), state);
}

static void add_said(struct page *page, const struct block *block)
{
    if (*text_of(block))
        lines_add(page->lines, page->width, SAID, BOLD "%s", text_of(block));
    page_fold(page, 0, FOLDED_MESSAGE_LINES, SAID);
    DSH_JSON_EACH(image, dsh_json_get(block->entry, "images"))
        page_add_line(page, SAID DIM "[Image: %s]", dsh_json_string(image, "name", ""));
    if (dsh_json_bool(block->entry, "isRewound", false))
        page_add_line(page, SAID "↶ Taken back: the model no longer sees this turn");
}

static void add_reasoning(struct page *page, const struct block *block)
{
    dsh_str shown =
        dsh_text_tail(block->reasoning.str, is_in_state(block, "streaming") ? LIVE_REASONING_BYTES
                                                                            : block->reasoning.len);
    g_autofree char *text = g_strchomp(g_strndup(shown.ptr, shown.len));
    const char *last = strrchr(text, '\n');

    if (page->is_open)
        lines_add(page->lines, page->width, DIM "│ ", DIM "%s", text);
    else
        page_add_line(page, DIM "▸ Thinking: %s", last ? last + 1 : text);
}

static void add_reply(struct page *page, const struct block *block)
{
    if (block->reasoning.len)
        add_reasoning(page, block);
    if (block->reasoning.len && block->piece.len)
        page_add_gap(page);
    if (block->piece.len)
        page_add_markdown(page, "", block->piece.ptr);
}

static void add_changes(struct page *page, const struct block *block)
{
    lines_add(page->lines, page->width, "  ", DIM "%s",
              dsh_json_string(block->entry, "summary", ""));
    DSH_JSON_EACH(file, dsh_json_get(block->entry, "diff"))
        page_add_file(page, "  ", file, true);
    page_fold(page, 1, FOLDED_DIFF_LINES, "  ");
}

/* Nothing here is folded or cut: it is exactly what is to be allowed. */
static void add_ask(struct page *page, const struct block *block)
{
    const cJSON *request = dsh_json_get(dsh_json_get(block->entry, "ask"), "request");
    const cJSON *preview = dsh_json_get(request, "preview");
    const char *text =
        dsh_json_string(preview, "text", dsh_json_string(request, "arguments", NULL));

    if (*dsh_json_string(request, "reason", ""))
        lines_add(page->lines, page->width, ASKED, "%s", dsh_json_string(request, "reason", ""));
    if (dsh_same(dsh_json_string(preview, "kind", NULL), "diff"))
        page_add_patch(page, ASKED, text);
    else if (text)
        lines_add(page->lines, page->width, ASKED, BOLD "%s", text);
    DSH_JSON_EACH(question, dsh_json_get(request, "questions"))
        page_add_markdown(page, ASKED, dsh_json_string(question, "detail", ""));
}

static void add_marked(struct page *page, const char *mark, const char *ink, const char *text)
{
    DSH_BUF(styled);

    dsh_buf_puts(&styled, ink);
    style(&styled, "%s", text);
    lines_wrap(page->lines, page->width, mark, "  ", styled.ptr);
}

static void add_end(struct page *page, const struct block *block)
{
    if (is_in_state(block, "failed"))
        add_marked(page, mark_of("failed"), BAD, text_of(block));
    else
        add_marked(page, is_in_state(block, "stopped") ? mark_of("stopped") : WARN "! ",
                   is_in_state(block, "stopped") ? CAUTION : WARN, text_of(block));
    if (dsh_json_bool(block->entry, "canRetry", false))
        page_add_line(page, "  " ACCENT "› Retry" DIM "  Alt+R");
}

/* What a command says is often a table, so a line wraps below its last column. */
static void add_output(struct page *page, dsh_str text)
{
    for (dsh_str line; dsh_text_next_line(&text, &line);) {
        g_autofree char *plain = g_strndup(line.ptr, line.len);
        DSH_BUF(styled);

        style(&styled, "%s", plain);
        const char *gap = g_strrstr(styled.ptr ?: "", "  ");
        int indent = gap ? styled_width(styled.ptr) - styled_width(gap + strlen("  ")) : 0;
        g_autofree char *rest =
            g_strdup_printf(OUTPUT "%*s", indent < page->width / 2 ? indent : 0, "");

        lines_wrap(page->lines, page->width, OUTPUT, rest, styled.ptr ?: "");
    }
}

static void add_remark(struct page *page, const struct block *block)
{
    const char *level = dsh_json_string(block->entry, "level", "info");

    if (!*text_of(block) || (block_is(block, "context") && !page->is_open))
        return;
    if (dsh_same(level, "error"))
        add_marked(page, BAD "! ", BAD, text_of(block));
    else if (dsh_same(level, "warning"))
        add_marked(page, WARN "! ", PLAIN, text_of(block));
    else if (block_is(block, "output"))
        add_output(page, dsh_str_of(text_of(block)));
    else if (block_is(block, "text"))
        lines_add(page->lines, page->width, "", "%s", text_of(block));
    else
        add_marked(page, DIM "· ", DIM, text_of(block));
}

static void add_block(struct page *page, const struct block *block)
{
    if (block_is(block, "user"))
        add_said(page, block);
    else if (block_is(block, "reply"))
        add_reply(page, block);
    else if (block_is(block, "call") || block_is(block, "job"))
        page_add_call(page, block->entry);
    else if (block_is(block, "changes"))
        add_changes(page, block);
    else if (block_is(block, "file"))
        page_add_file(page, "", block->entry, true);
    else if (block_is(block, "ask"))
        add_ask(page, block);
    else if (block_is(block, "end"))
        add_end(page, block);
    else
        add_remark(page, block);
    if (page->is_open && dsh_json_bool(block->entry, "isCut", false))
        page_add_line(page, "  " ACCENT "› Show all of it" DIM "  Alt+O");
}

static bool only_looks(const struct block *block)
{
    return dsh_list_has(DSH_LIST("read", "search", "fetch", "other"),
                        dsh_json_string(block->entry, "action", ""));
}

static bool is_silent(const struct block *block)
{
    return block_is(block, "context") ||
           (block_is(block, "reply") && !block->piece.len && !block->reasoning.len);
}

/* A run of calls that only look at things reads as one paragraph. */
static bool starts_paragraph(const GList *link)
{
    const struct block *block = link->data;
    const GList *before = link->prev;

    if (block->continues)
        return !block->carried && g_str_has_suffix(block_at(before)->piece.ptr, "\n\n");
    while (before && is_silent(before->data))
        before = before->prev;
    if (!before || block_is(block, "changes") || block_is(block, "ask"))
        return false;
    return !only_looks(block) || !only_looks(before->data);
}

GPtrArray *block_lines(struct talk *talk, const GList *link)
{
    struct block *block = link->data;

    if (block->lines && block->width == talk->box.width)
        return block->lines;
    struct page page = {lines_new(), talk->box.width, talk->unfolded != block->toggled,
                        .colours = talk->colours};

    add_block(&page, block);
    if (dsh_json_bool(block->entry, "isRewound", false))
        lines_fade(page.lines);
    if (page.lines->len && starts_paragraph(link))
        g_ptr_array_insert(page.lines, 0, g_strdup(""));
    block_forget_lines(block);
    block->width = page.width;
    block->awaits_colours = page.awaits_colours;
    block->has_timer = page.has_timer;
    talk->laid_out++;
    return block->lines = page.lines;
}
