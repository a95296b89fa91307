/* Markdown as styled lines. HTML stays text. */
#include "lines.h"
#include <cmark-gfm-core-extensions.h>

enum {
    MAX_DEPTH = 24, /* what is nested deeper is shown without its structure */
    MAX_COLUMNS = 32,
};

#define EACH_CHILD(child, parent) \
    for (cmark_node *child = cmark_node_first_child(parent); child; child = cmark_node_next(child))

struct page {
    GPtrArray *lines;
    int width, depth;
    const char *first, *rest; /* what starts the next line, and the ones after it */
};

static bool is_kind(cmark_node *node, const char *kind)
{
    return dsh_same(cmark_node_get_type_string(node), kind);
}

static const char *style_of(cmark_node *node, cmark_node *block, const char *usual)
{
    for (int depth = 0; node != block && depth < MAX_DEPTH;
         node = cmark_node_parent(node), depth++) {
        if (is_kind(node, "code"))
            return CODE;
        if (is_kind(node, "link") || is_kind(node, "image"))
            return LINK;
        if (is_kind(node, "strong") || is_kind(node, "emph"))
            return is_kind(node, "emph") ? ITALIC : BOLD;
        if (is_kind(node, "strikethrough"))
            return DIM;
    }
    return usual;
}

static void write_inline(cmark_node *block, const char *usual, dsh_buf *text)
{
    cmark_iter *nodes = cmark_iter_new(block);

    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes), *label = cmark_node_first_child(node);
        const char *literal = cmark_node_get_literal(node), *url = cmark_node_get_url(node);

        if (literal) {
            dsh_buf_puts(text, style_of(node, block, usual));
            style(text, "%s", literal);
        } else if (is_kind(node, "softbreak") || is_kind(node, "linebreak")) {
            dsh_buf_putc(text, is_kind(node, "softbreak") ? ' ' : '\n');
        } else if (url && event == CMARK_EVENT_EXIT &&
                   !dsh_same(url, cmark_node_get_literal(label))) {
            style(text, DIM " (%s)", url);
        }
    }
    cmark_iter_free(nodes);
}

static void add_text(struct page *page, const char *text)
{
    lines_wrap(page->lines, page->width, page->first, page->rest, text);
    page->first = page->rest;
}

static void add_blocks(struct page *page, cmark_node *parent, bool spaced);

static void add_nested(struct page *page, cmark_node *node, const char *first, const char *rest,
                       bool spaced)
{
    g_autofree char *own_first = g_strconcat(page->first, first, NULL);
    g_autofree char *own_rest = g_strconcat(page->rest, rest, NULL);

    add_blocks(&(struct page){page->lines, page->width, page->depth + 1, own_first, own_rest}, node,
               spaced);
    page->first = page->rest;
}

static void add_list(struct page *page, cmark_node *list)
{
    int number = cmark_node_get_list_start(list);

    EACH_CHILD(item, list) {
        g_autofree char *bullet = cmark_node_get_list_type(list) == CMARK_ORDERED_LIST
                                      ? g_strdup_printf(DIM "%d. ", number++)
                                      : g_strdup(DIM "• ");
        g_autofree char *indent = g_strnfill(styled_width(bullet), ' ');

        add_nested(page, item, bullet, indent, !cmark_node_get_list_tight(list));
    }
}

/* With `text` at NULL, it only widens the columns to fit the row. */
static void write_row(cmark_node *row, int *widths, dsh_buf *text)
{
    int column = 0;

    EACH_CHILD(cell, row) {
        int *width = &widths[MIN(column, MAX_COLUMNS - 1)];
        DSH_BUF(own);

        write_inline(cell, is_kind(row, "table_header") ? BOLD : PLAIN, &own);
        if (text)
            dsh_buf_printf(text, "%s%s" PLAIN "%*s", column ? DIM " │ " : "", own.ptr,
                           cmark_node_next(cell) ? MAX(*width - styled_width(own.ptr), 0) : 0, "");
        else
            *width = MAX(*width, styled_width(own.ptr));
        column++;
    }
}

static void add_table(struct page *page, cmark_node *table)
{
    int widths[MAX_COLUMNS] = {0}, total = styled_width(page->rest);

    EACH_CHILD(row, table)
        write_row(row, widths, NULL);
    for (int i = 0; i < MAX_COLUMNS; i++)
        total += widths[i] ? widths[i] + 3 : 0;
    if (total - 3 > page->width)
        memset(widths, 0, sizeof widths); /* padding would only make the rows wrap more */
    EACH_CHILD(row, table) {
        DSH_BUF(text);

        write_row(row, widths, &text);
        add_text(page, text.ptr);
    }
}

static void add_code(struct page *page, cmark_node *block)
{
    g_autofree char *prefix = g_strconcat(page->rest, "  ", NULL);
    const char *code = cmark_node_get_literal(block);

    if (dsh_same(cmark_node_get_fence_info(block), "diff") && strstr(code, "@@ "))
        lines_add_diff(page->lines, page->width, page->rest, code);
    else
        lines_add(page->lines, page->width, prefix, CODE "%s", code);
}

static void add_block(struct page *page, cmark_node *block)
{
    bool may_nest = page->depth < MAX_DEPTH;
    DSH_BUF(text);

    if (is_kind(block, "list") && may_nest) {
        add_list(page, block);
    } else if (is_kind(block, "block_quote") && may_nest) {
        add_nested(page, block, DIM "│ ", DIM "│ ", true);
    } else if (is_kind(block, "table")) {
        add_table(page, block);
    } else if (is_kind(block, "code_block")) {
        add_code(page, block);
    } else if (is_kind(block, "thematic_break")) {
        add_text(page, DIM "────────");
    } else {
        write_inline(block, is_kind(block, "heading") ? ACCENT : PLAIN, &text);
        add_text(page, text.ptr);
    }
}

static void add_blocks(struct page *page, cmark_node *parent, bool spaced)
{
    EACH_CHILD(block, parent) {
        if (spaced && cmark_node_previous(block))
            add_text(page, "");
        add_block(page, block);
    }
}

void lines_add_markdown(GPtrArray *lines, int width, const char *prefix, dsh_str markdown)
{
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE);

    cmark_gfm_core_extensions_ensure_registered();
    for (const char *const *name = DSH_LIST("table", "strikethrough"); *name; name++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(*name));
    cmark_parser_feed(parser, markdown.ptr, markdown.len);
    cmark_node *document = cmark_parser_finish(parser);

    add_blocks(&(struct page){lines, width, 0, prefix, prefix}, document, true);
    cmark_node_free(document);
    cmark_parser_free(parser);
}
