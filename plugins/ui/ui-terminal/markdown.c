/* Markdown as styled lines. */
#include "page.h"
#include <dshlib/prose.h>

enum {
    MAX_DEPTH = 24, /* what is nested deeper is shown without its structure */
    MAX_COLUMNS = 32,
    COLUMN_GAP = 3,
};

struct flow {
    struct page *page;
    int depth;
    const char *first, *rest; /* what starts the next line, and the ones after it */
};

static const char *style_of(cmark_node *node, cmark_node *block, const char *usual)
{
    for (int depth = 0; node != block && depth < MAX_DEPTH;
         node = cmark_node_parent(node), depth++) {
        if (dsh_prose_is(node, "code"))
            return CODE;
        if (dsh_prose_is(node, "link") || dsh_prose_is(node, "image"))
            return LINK;
        if (dsh_prose_is(node, "strong") || dsh_prose_is(node, "emph"))
            return dsh_prose_is(node, "emph") ? ITALIC : BOLD;
        if (dsh_prose_is(node, "strikethrough"))
            return DIM;
    }
    return usual;
}

/* A bare link is its own label, perhaps without its scheme. */
static bool is_bare(cmark_node *link)
{
    const char *label = cmark_node_get_literal(cmark_node_first_child(link)) ?: "";
    const char *url = cmark_node_get_url(link);
    g_autofree char *start = g_strndup(url, strlen(url) - MIN(strlen(label), strlen(url)));

    return g_str_has_suffix(url, label) && dsh_list_has(DSH_LIST("", "http://", "mailto:"), start);
}

static void write_inline(cmark_node *block, const char *usual, dsh_buf *text)
{
    cmark_iter *nodes = cmark_iter_new(block);

    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes);
        const char *literal = cmark_node_get_literal(node), *url = cmark_node_get_url(node);

        if (literal) {
            dsh_buf_puts(text, style_of(node, block, usual));
            style(text, "%s", literal);
        } else if (dsh_prose_is(node, "softbreak") || dsh_prose_is(node, "linebreak")) {
            dsh_buf_putc(text, '\n');
        } else if (dsh_prose_is(node, "strikethrough")) {
            style(text, DIM "~~"); /* ncurses cannot strike text out */
        } else if (url && event == CMARK_EVENT_EXIT && !is_bare(node)) {
            style(text, DIM " (%s)", url);
        }
    }
    cmark_iter_free(nodes);
}

static void add_text(struct flow *flow, const char *text)
{
    lines_wrap(flow->page->lines, flow->page->width, flow->first, flow->rest, text);
    flow->first = flow->rest;
}

static void add_blocks(struct flow *flow, cmark_node *parent, bool spaced);

static void add_nested(struct flow *flow, cmark_node *node, const char *first, const char *rest,
                       bool spaced)
{
    g_autofree char *own_first = g_strconcat(flow->first, first, NULL);
    g_autofree char *own_rest = g_strconcat(flow->rest, rest, NULL);
    struct flow nested = {flow->page, flow->depth + 1, own_first, own_rest};

    if (!cmark_node_first_child(node) || dsh_prose_is(cmark_node_first_child(node), "code_block"))
        add_text(&nested, "");
    add_blocks(&nested, node, spaced);
    flow->first = flow->rest;
}

static void add_list(struct flow *flow, cmark_node *list)
{
    int number = cmark_node_get_list_start(list);

    DSH_PROSE_EACH(item, list) {
        bool is_task = dsh_prose_is(item, "tasklist");
        DSH_BUF(bullet);

        if (cmark_node_get_list_type(list) == CMARK_ORDERED_LIST)
            style(&bullet, DIM "%ld. ", (long)number++);
        else if (!is_task)
            style(&bullet, DIM "• ");
        if (is_task)
            style(&bullet, DIM "[%s] ",
                  cmark_gfm_extensions_get_tasklist_item_checked(item) ? "x" : " ");
        g_autofree char *indent = g_strnfill(styled_width(bullet.ptr), ' ');

        add_nested(flow, item, bullet.ptr, indent, !cmark_node_get_list_tight(list));
    }
}

static void write_cell(cmark_node *cell, dsh_buf *text)
{
    write_inline(cell, dsh_prose_is(cmark_node_parent(cell), "table_header") ? BOLD : PLAIN, text);
}

/* The widest columns give way until the table fits. False if it cannot. */
static bool fit_columns(cmark_node *table, int count, int room, int *widths)
{
    DSH_PROSE_EACH(row, table) {
        int *width = widths;

        DSH_PROSE_EACH(cell, row) {
            DSH_BUF(text);

            write_cell(cell, &text);
            *width = MAX(*width, styled_width(text.ptr));
            width += width < widths + count - 1;
        }
    }
    for (int most = room; most >= LEAST_ROOM; most--) {
        int total = (count - 1) * COLUMN_GAP;

        for (int i = 0; i < count; i++)
            total += widths[i] = MIN(widths[i], most);
        if (total <= room)
            return true;
    }
    return false;
}

static void add_row(struct flow *flow, cmark_node *row, int count, const int *widths)
{
    const uint8_t *alignments = cmark_gfm_extensions_get_table_alignments(cmark_node_parent(row));
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    guint height = 0;

    DSH_PROSE_EACH(cell, row) {
        GPtrArray *lines = lines_new();
        DSH_BUF(text);

        write_cell(cell, &text);
        lines_wrap(lines, widths[MIN((int)cells->len, count - 1)], "", "", text.ptr);
        height = MAX(height, lines->len);
        g_ptr_array_add(cells, lines);
    }
    for (guint y = 0; y < height; y++) {
        DSH_BUF(line);

        for (int x = 0; x < count && x < (int)cells->len; x++) {
            const GPtrArray *lines = cells->pdata[x];
            const char *text = y < lines->len ? lines->pdata[y] : "";
            int spare = MAX(widths[x] - styled_width(text), 0);
            int before = alignments[x] == 'r' ? spare : 0;

            dsh_buf_printf(&line, "%s%*s%s" PLAIN "%*s", x ? DIM " │ " : "", before, "", text,
                           x < count - 1 ? spare - before : 0, "");
        }
        add_text(flow, line.ptr);
    }
}

static void add_rule(struct flow *flow, int count, const int *widths)
{
    DSH_BUF(line);

    for (int x = 0; x < count; x++) {
        dsh_buf_puts(&line, x ? "─┼─" : DIM);
        for (int i = 0; i < widths[x]; i++)
            dsh_buf_puts(&line, "─");
    }
    add_text(flow, line.ptr);
}

static void add_unaligned_row(struct flow *flow, cmark_node *row)
{
    DSH_BUF(text);

    DSH_PROSE_EACH(cell, row) {
        dsh_buf_puts(&text, cmark_node_previous(cell) ? DIM " │ " : "");
        write_cell(cell, &text);
    }
    add_text(flow, text.ptr);
}

static void add_table(struct flow *flow, cmark_node *table)
{
    int widths[MAX_COLUMNS] = {0}, count = cmark_gfm_extensions_get_table_columns(table);
    bool fits = count <= MAX_COLUMNS &&
                fit_columns(table, count, flow->page->width - styled_width(flow->rest), widths);

    DSH_PROSE_EACH(row, table) {
        if (fits)
            add_row(flow, row, count, widths);
        else
            add_unaligned_row(flow, row);
        if (fits && dsh_prose_is(row, "table_header"))
            add_rule(flow, count, widths);
    }
}

/* A model miscounts its hunks, so even a diff is shown as it was written. */
static void add_code(struct flow *flow, cmark_node *block)
{
    g_autofree char *prefix = g_strconcat(flow->rest, "  ", NULL);
    g_autofree char *language = dsh_prose_language(block);

    page_add_code(flow->page, prefix, language, cmark_node_get_literal(block));
}

static void add_block(struct flow *flow, cmark_node *block)
{
    bool may_nest = flow->depth < MAX_DEPTH;
    DSH_BUF(text);

    if (dsh_prose_is(block, "list") && may_nest) {
        add_list(flow, block);
    } else if (dsh_prose_is(block, "block_quote") && may_nest) {
        add_nested(flow, block, DIM "│ ", DIM "│ ", true);
    } else if (dsh_prose_is(block, "table")) {
        add_table(flow, block);
    } else if (dsh_prose_is(block, "code_block")) {
        add_code(flow, block);
    } else if (dsh_prose_is(block, "thematic_break")) {
        add_text(flow, DIM "────────");
    } else {
        write_inline(block, dsh_prose_is(block, "heading") ? ACCENT : PLAIN, &text);
        add_text(flow, text.ptr);
    }
}

static void add_blocks(struct flow *flow, cmark_node *parent, bool spaced)
{
    DSH_PROSE_EACH(block, parent) {
        if (spaced && cmark_node_previous(block))
            add_text(flow, "");
        add_block(flow, block);
    }
}

void page_add_markdown(struct page *page, const char *prefix, const char *markdown)
{
    g_autoptr(cmark_node) document = dsh_prose_parse(dsh_str_of(markdown));

    add_blocks(&(struct flow){page, 0, prefix, prefix}, document, true);
}
