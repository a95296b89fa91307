/* Markdown as widgets. The only markup that Pango gets is written here, around escaped text. */
#include "parts.h"
#include <dshlib/prose.h>

enum {
    MAX_DEPTH = 12, /* what is nested deeper is shown without its structure */
    BLOCK_GAP = 10,
    TIGHT_GAP = 3,
    LONG_LIST = 100,  /* items */
    LABEL_ITEMS = 25, /* of a long list */
    INDENT_SPACES = 6,
    CELL_CHARACTERS = 6,        /* a cell can be made this narrow */
    LIVE_COLOURED_BYTES = 1024, /* longer code gets its colours once it is whole */
};

/* How far a text that is streaming has been drawn for good. */
struct growth {
    size_t settled;
    GtkWidget *tail; /* all that follows */
    bool is_code;    /* that is one block of code, which grows by itself */
};

static void write_escaped(dsh_buf *markup, const char *text)
{
    g_autofree char *inert = text_inert(text);
    g_autofree char *escaped = g_markup_escape_text(inert, -1);

    dsh_buf_puts(markup, escaped);
}

static bool is_web_link(cmark_node *node)
{
    const char *scheme = g_uri_peek_scheme(cmark_node_get_url(node) ?: "");

    return scheme && dsh_list_has(DSH_LIST("http", "https", "mailto"), scheme);
}

/* The attributes of the span that a node stands for. */
static const char *span_of(cmark_node *node)
{
    static const char *const headings[] = {"weight='bold' size='130%'", "weight='bold' size='115%'",
                                           "weight='bold'"};
    static const char *const spans[][2] = {
        {"strong", "weight='bold'"},
        {"emph", "style='italic'"},
        {"strikethrough", "strikethrough='true'"},
        {"code", "face='monospace' size='88%' bgcolor='#808088' bgalpha='16%'"},
    };

    if (dsh_prose_is(node, "heading"))
        return headings[MIN(cmark_node_get_heading_level(node), 3) - 1];
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++)
        if (dsh_prose_is(node, spans[i][0]))
            return spans[i][1];
    return NULL;
}

static void write_flat(dsh_buf *markup, cmark_node *root)
{
    cmark_iter *nodes = cmark_iter_new(root);

    while (cmark_iter_next(nodes) != CMARK_EVENT_DONE)
        write_escaped(markup, cmark_node_get_literal(cmark_iter_get_node(nodes)));
    cmark_iter_free(nodes);
}

static void write_inline(dsh_buf *markup, cmark_node *node, int depth, bool in_link);

static void write_children(dsh_buf *markup, cmark_node *node, int depth, bool in_link)
{
    DSH_PROSE_EACH(child, node)
        write_inline(markup, child, depth + 1, in_link);
}

/* Only the web is opened, and the pointer shows where. Any other target is spelled out. */
static void write_link(dsh_buf *markup, cmark_node *node, int depth, bool in_link)
{
    DSH_BUF(url);
    DSH_BUF(tip);

    write_escaped(&url, cmark_node_get_url(node));
    if (in_link || !is_web_link(node)) {
        write_children(markup, node, depth, in_link);
        dsh_buf_printf(markup, "<span alpha='60%%'> (%s)</span>", url.ptr);
        return;
    }
    write_escaped(&tip, url.ptr); /* a title is itself markup */
    dsh_buf_printf(markup, "<a href=\"%s\" title=\"%s\">", url.ptr, tip.ptr);
    write_children(markup, node, depth, true);
    dsh_buf_puts(markup, "</a>");
}

static void write_inline(dsh_buf *markup, cmark_node *node, int depth, bool in_link)
{
    const char *span = span_of(node);

    if (span)
        dsh_buf_printf(markup, "<span %s>", span);
    if (dsh_prose_is(node, "softbreak") || dsh_prose_is(node, "linebreak"))
        dsh_buf_putc(markup, '\n');
    else if (cmark_node_get_literal(node) || depth > MAX_DEPTH)
        write_flat(markup, node);
    else if (cmark_node_get_url(node))
        write_link(markup, node, depth, in_link);
    else
        write_children(markup, node, depth, in_link);
    if (span)
        dsh_buf_puts(markup, "</span>");
}

static GtkWidget *paragraph_new(const char *markup)
{
    GtkWidget *label = prose_new("", "paragraph");

    gtk_label_set_markup(GTK_LABEL(label), markup);
    prose_fit(label);
    return label;
}

static GtkWidget *text_new(cmark_node *node)
{
    DSH_BUF(markup);

    write_inline(&markup, node, 0, false);
    return paragraph_new(markup.ptr);
}

static GtkWidget *element_new(cmark_node *block, int depth, bool is_live);

static GtkWidget *elements_new(cmark_node *parent, int gap, int depth, bool is_live)
{
    GtkWidget *box = stack_new(gap);

    DSH_PROSE_EACH(block, parent)
        box_add(box, element_new(block, depth + 1, is_live));
    return box;
}

static char *bullet_of(cmark_node *item, int number)
{
    if (dsh_prose_is(item, "tasklist"))
        return g_strdup(cmark_gfm_extensions_get_tasklist_item_checked(item) ? "☑" : "☐");
    if (cmark_node_get_list_type(cmark_node_parent(item)) == CMARK_ORDERED_LIST)
        return g_strdup_printf("%d.", number);
    return g_strdup("•");
}

/* Its items at all depths, or -1 if it holds more than paragraphs and lists. */
static int count_items(cmark_node *list, int depth)
{
    int count = 0;

    DSH_PROSE_EACH(item, list) {
        DSH_PROSE_EACH(block, item) {
            bool nests = dsh_prose_is(block, "list") && depth < MAX_DEPTH;
            int inner = nests ? count_items(block, depth + 1) : 0;

            if (inner < 0 || (!nests && !dsh_prose_is(block, "paragraph")))
                return -1;
            count += inner;
        }
        count++;
    }
    return count;
}

/* Adds the markup of each item, and of each further paragraph, as a line. */
static void write_items(GPtrArray *lines, cmark_node *list, int indent)
{
    int number = cmark_node_get_list_start(list);

    DSH_PROSE_EACH(item, list) {
        g_autofree char *bullet = bullet_of(item, number++);
        cmark_node *block = cmark_node_first_child(item);
        DSH_BUF(line);

        dsh_buf_printf(&line, "%*s<span alpha='60%%'>%s</span>  ", indent, "", bullet);
        if (block && dsh_prose_is(block, "paragraph")) {
            write_inline(&line, block, 0, false);
            block = cmark_node_next(block);
        }
        g_ptr_array_add(lines, g_strdup(line.ptr));
        for (; block; block = cmark_node_next(block)) {
            DSH_BUF(more);

            if (dsh_prose_is(block, "list")) {
                write_items(lines, block, indent + INDENT_SPACES);
                continue;
            }
            write_inline(&more, block, 0, false);
            g_ptr_array_add(lines, g_strdup_printf("%*s%s", indent + INDENT_SPACES, "", more.ptr));
        }
    }
}

/* Three widgets for each item would take seconds, so its items share labels. The price is that a
 * wrapped line is not indented. */
static GtkWidget *long_list_new(cmark_node *list)
{
    GtkWidget *box = stack_new(0);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

    write_items(lines, list, 0);
    for (guint first = 0; first < lines->len; first += LABEL_ITEMS) {
        DSH_BUF(markup);

        for (guint i = first; i < MIN(first + LABEL_ITEMS, lines->len); i++)
            dsh_buf_printf(&markup, "%s%s", i > first ? "\n" : "", (char *)lines->pdata[i]);
        box_add(box, paragraph_new(markup.ptr));
    }
    return box;
}

static GtkWidget *list_new(cmark_node *list, int depth, bool is_live)
{
    int gap = cmark_node_get_list_tight(list) ? TIGHT_GAP : BLOCK_GAP;
    int number = cmark_node_get_list_start(list);
    GtkWidget *box = stack_new(gap);

    DSH_PROSE_EACH(item, list) {
        GtkWidget *row = box_add(box, row_new(6));
        g_autofree char *bullet = bullet_of(item, number++);
        cmark_node *first = cmark_node_first_child(item);
        bool is_plain = first && dsh_prose_is(first, "paragraph") && !cmark_node_next(first);
        GtkWidget *content = is_plain ? text_new(first) : elements_new(item, gap, depth, is_live);
        GtkAlign align = is_plain ? GTK_ALIGN_BASELINE : GTK_ALIGN_START;

        g_object_set(box_add(row, word_new(bullet, "paragraph bullet dim numeric")), "valign",
                     align, "xalign", 1.0, NULL);
        gtk_widget_set_valign(box_add(row, expanded(content)), align);
    }
    return box;
}

static GtkWidget *table_new(cmark_node *table)
{
    const uint8_t *alignments = cmark_gfm_extensions_get_table_alignments(table);
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "halign", GTK_ALIGN_START, NULL);
    int y = 0;

    DSH_PROSE_EACH(row, table) {
        int x = 0;

        DSH_PROSE_EACH(cell, row) {
            GtkWidget *label = styled(text_new(cell), y ? "cell" : "cell top");

            gtk_label_set_xalign(GTK_LABEL(label), alignments[x] == 'r'   ? 1
                                                   : alignments[x] == 'c' ? 0.5F
                                                                          : 0);
            gtk_label_set_width_chars(
                GTK_LABEL(label),
                MIN(gtk_label_get_width_chars(GTK_LABEL(label)), CELL_CHARACTERS));
            gtk_grid_attach(GTK_GRID(grid), label, x++, y, 1, 1);
        }
        y++;
    }
    return sideways_new(grid);
}

static GtkWidget *fenced_new(cmark_node *block, bool is_live)
{
    g_autofree char *language = dsh_prose_language(block);
    const char *code = cmark_node_get_literal(block);

    return snippet_new(code, is_live && strlen(code) > LIVE_COLOURED_BYTES ? "" : language);
}

static GtkWidget *element_new(cmark_node *block, int depth, bool is_live)
{
    if (dsh_prose_is(block, "list") && depth < MAX_DEPTH)
        return count_items(block, depth) > LONG_LIST ? long_list_new(block)
                                                     : list_new(block, depth, is_live);
    if (dsh_prose_is(block, "block_quote") && depth < MAX_DEPTH)
        return styled(elements_new(block, BLOCK_GAP, depth, is_live), "quote");
    if (dsh_prose_is(block, "table"))
        return table_new(block);
    if (dsh_prose_is(block, "code_block"))
        return fenced_new(block, is_live);
    if (dsh_prose_is(block, "thematic_break"))
        return gtk_separator_new(GTK_ORIENTATION_HORIZONTAL);
    return text_new(block);
}

GtkWidget *markdown_new(const char *text)
{
    g_autoptr(cmark_node) document = dsh_prose_parse(dsh_str_of(text));

    return elements_new(document, BLOCK_GAP, 0, false);
}

/* The last block whose first line is whole, and where that begins: nothing before it can change. */
static cmark_node *find_unsettled(cmark_node *document, const char *text, size_t *start)
{
    cmark_node *unsettled = cmark_node_first_child(document);
    dsh_str rest = dsh_str_of(text), line;
    int number = 1;

    /* cmark counts a lone CR as the end of a line. */
    DSH_PROSE_EACH(block, strchr(text, '\r') ? NULL : document) {
        while (number < cmark_node_get_start_line(block) && dsh_text_next_line(&rest, &line))
            number++;
        if (!memchr(rest.ptr, '\n', rest.len))
            break;
        unsettled = block;
        *start = rest.ptr - text;
    }
    return unsettled;
}

static void renew_tail(GtkWidget *markdown, struct growth *growth, cmark_node *document,
                       const cmark_node *unsettled, bool is_code)
{
    bool is_live = false;

    if (growth->tail)
        gtk_box_remove(GTK_BOX(markdown), growth->tail);
    growth->tail = is_code ? styled(stack_new(0), "well padded") : stack_new(BLOCK_GAP);
    DSH_PROSE_EACH(block, document) {
        is_live |= block == unsettled;
        if (!is_live || !is_code)
            box_add(is_live ? growth->tail : markdown, element_new(block, 0, is_live));
    }
    box_add(markdown, growth->tail);
}

void markdown_grow(GtkWidget *markdown, const char *text)
{
    struct growth *growth = g_object_get_data(G_OBJECT(markdown), "growth");

    if (!growth) {
        growth = g_new0(struct growth, 1);
        g_object_set_data_full(G_OBJECT(markdown), "growth", growth, g_free);
    }
    const char *rest = text + growth->settled;
    g_autoptr(cmark_node) document = dsh_prose_parse(dsh_str_of(rest));
    size_t length = 0;
    cmark_node *unsettled = find_unsettled(document, rest, &length);
    bool is_code =
        unsettled && dsh_prose_is(unsettled, "code_block") && !cmark_node_next(unsettled);

    if (length || !is_code || !growth->is_code)
        renew_tail(markdown, growth, document, unsettled, is_code);
    growth->settled += length;
    growth->is_code = is_code;
    if (is_code) {
        g_autofree char *language = dsh_prose_language(unsettled);

        code_grow(growth->tail, cmark_node_get_literal(unsettled), language);
    }
}
