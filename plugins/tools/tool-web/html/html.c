/* dshc-html URL CHARSET: writes the page on stdin to stdout, as Markdown. With an empty CHARSET,
 * the page says which it has. */
#include <dshlib.h>
#include <dshlib/markdown.h>
#include <libxml/HTMLparser.h>
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 64 << 20,
    MAX_DEPTH = 200, /* below it, only the text is kept */
};

struct page {
    struct dsh_md md;
    const char *url;
    int depth;
    int64_t next_number; /* of the innermost list; -1 for bullets */
    size_t rows;         /* of the innermost table, so far */
};

typedef xmlChar xml_text;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xml_text, xmlFree)

static void write_node(struct page *page, xmlNode *node);

static bool is_any(const xmlNode *node, const char *const *names)
{
    return node->type == XML_ELEMENT_NODE && dsh_list_has(names, (const char *)node->name);
}

static const char *attribute(xmlNode *element, const char *name)
{
    const xmlAttr *found = xmlHasProp(element, (const xmlChar *)name);

    return found && found->children ? (const char *)found->children->content : "";
}

static void write_children(struct page *page, xmlNode *parent)
{
    for (xmlNode *node = parent->children; node; node = node->next)
        write_node(page, node);
}

static void write_link(struct page *page, xmlNode *element, const char *target, const char *label)
{
    g_autofree char *url = g_uri_resolve_relative(
        page->url, target, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    bool leads_away = *target && *target != '#' && url && g_str_has_prefix(url, "http");

    if (leads_away)
        dsh_md_link_open(&page->md);
    dsh_md_text(&page->md, dsh_str_of(label));
    write_children(page, element);
    if (leads_away)
        dsh_md_link_close(&page->md, dsh_str_of(url), "");
}

static void write_marked(struct page *page, xmlNode *element, const char *mark)
{
    dsh_md_open(&page->md, mark);
    write_children(page, element);
    dsh_md_close(&page->md, mark);
}

static void write_code(struct page *page, xmlNode *element)
{
    g_autoptr(xml_text) code = xmlNodeGetContent(element);

    if (is_any(element, DSH_LIST("pre")))
        dsh_md_code_block(&page->md, "", "", dsh_str_of(g_strchomp((char *)code)));
    else
        dsh_md_code_span(&page->md, dsh_str_of((char *)code));
}

static void write_list(struct page *page, xmlNode *list)
{
    int64_t outer = page->next_number;
    int64_t first = g_ascii_strtoll(attribute(list, "start"), NULL, 10);

    page->next_number = is_any(list, DSH_LIST("ol")) ? CLAMP(first, 1, 1000000) : -1;
    dsh_md_list(&page->md);
    write_children(page, list);
    dsh_md_block(&page->md);
    page->next_number = outer;
}

static void write_indented(struct page *page, xmlNode *element, size_t outer)
{
    write_children(page, element);
    dsh_md_leave(&page->md, outer);
}

static void write_row(struct page *page, xmlNode *row)
{
    size_t cells = 0;

    for (xmlNode *cell = row->children; cell; cell = cell->next) {
        if (!is_any(cell, DSH_LIST("td", "th")))
            continue;
        dsh_md_cell(&page->md);
        write_children(page, cell);
        cells++;
    }
    if (cells)
        dsh_md_row_end(&page->md, page->rows++ ? 0 : cells);
}

static void write_block(struct page *page, xmlNode *element)
{
    dsh_md_block(&page->md);
    if (is_any(element, DSH_LIST("table")) && !page->md.in_cell)
        page->rows = 0;
    if (is_any(element, DSH_LIST("h1", "h2", "h3", "h4", "h5", "h6")) && element->children)
        dsh_md_heading(&page->md, element->name[1] - '0');
    if (is_any(element, DSH_LIST("pre")))
        write_code(page, element);
    else if (is_any(element, DSH_LIST("blockquote")))
        write_indented(page, element, dsh_md_quote(&page->md));
    else
        write_children(page, element);
    dsh_md_block(&page->md);
}

static bool is_block(const xmlNode *node)
{
    return is_any(node, DSH_LIST("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "hr",
                                 "title", "blockquote", "table", "caption", "tr", "td", "th", "dl",
                                 "dt", "dd", "section", "article", "main", "nav", "aside", "header",
                                 "footer", "figure", "figcaption", "details", "summary", "form"));
}

static bool is_unseen(xmlNode *element)
{
    return is_any(element, DSH_LIST("script", "style", "template", "svg", "iframe", "select")) ||
           (xmlHasProp(element, (const xmlChar *)"hidden") &&
            !dsh_same(attribute(element, "hidden"), "until-found"));
}

static void write_element(struct page *page, xmlNode *element)
{
    if (is_any(element, DSH_LIST("a")))
        write_link(page, element, attribute(element, "href"), "");
    else if (is_any(element, DSH_LIST("img")) && *attribute(element, "alt"))
        write_link(page, element, attribute(element, "src"), attribute(element, "alt"));
    else if (is_any(element, DSH_LIST("b", "strong")))
        write_marked(page, element, "**");
    else if (is_any(element, DSH_LIST("i", "em")))
        write_marked(page, element, "*");
    else if (is_any(element, DSH_LIST("s", "del")))
        write_marked(page, element, "~~");
    else if (is_any(element, DSH_LIST("code", "kbd", "tt")))
        write_code(page, element);
    else if (is_any(element, DSH_LIST("br")))
        dsh_md_line(&page->md);
    else if (is_any(element, DSH_LIST("ul", "ol")))
        write_list(page, element);
    else if (is_any(element, DSH_LIST("li")))
        write_indented(page, element,
                       dsh_md_item(&page->md, page->next_number < 0 ? -1 : page->next_number++));
    else if (is_any(element, DSH_LIST("tr")) && !page->md.in_cell)
        write_row(page, element);
    else if (is_block(element))
        write_block(page, element);
    else
        write_children(page, element);
}

static void write_node(struct page *page, xmlNode *node)
{
    bool is_element = node->type == XML_ELEMENT_NODE;

    if (is_element ? is_unseen(node) : node->type != XML_TEXT_NODE)
        return;
    if (!is_element || page->depth == MAX_DEPTH) {
        g_autoptr(xml_text) text = xmlNodeGetContent(node);

        dsh_md_text(&page->md, dsh_str_of((char *)text));
        return;
    }
    page->depth++;
    write_element(page, node);
    page->depth--;
}

int main(int argc, char **argv)
{
    DSH_BUF(html);
    DSH_BUF(markdown);

    if (argc != 3 || dsh_fd_read(STDIN_FILENO, MAX_INPUT_BYTES, &html) < 0)
        return 2;
    struct page page = {{.out = &markdown}, argv[1], .next_number = -1};
    htmlDocPtr document = htmlReadMemory(
        html.ptr, (int)html.len, NULL, *argv[2] ? argv[2] : NULL,
        HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET |
            XML_PARSE_HUGE | (*argv[2] ? HTML_PARSE_IGNORE_ENC : 0));

    for (xmlNode *node = document ? document->children : NULL; node; node = node->next)
        write_node(&page, node);
    dsh_md_clear(&page.md);
    xmlFreeDoc(document);
    return dsh_fd_write(STDOUT_FILENO, markdown.str) < 0;
}
