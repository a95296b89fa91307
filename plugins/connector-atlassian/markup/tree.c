#include "tree.h"
#include <cmark-gfm-core-extensions.h>
#include <dshlib/wait.h>

enum {
    MAX_DEPTH = 24 /* as ADF, twice this is still within the JSON gate's limit */
};

static cmark_node *parse(dsh_str markdown)
{
    /* cmark-gfm changes tables of its own while it parses with extensions. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    DSH_LOCK(&lock);

    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE);

    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("table"));
    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("strikethrough"));
    cmark_parser_feed(parser, markdown.ptr, markdown.len);
    cmark_node *document = cmark_parser_finish(parser);

    cmark_parser_free(parser);
    return document;
}

static cmark_node *text_new(dsh_str text)
{
    cmark_node *node = cmark_node_new(CMARK_NODE_TEXT);
    g_autofree char *literal = g_strndup(text.ptr, text.len);

    cmark_node_set_literal(node, literal);
    return node;
}

static cmark_node *paragraph_new(dsh_str text)
{
    cmark_node *paragraph = cmark_node_new(CMARK_NODE_PARAGRAPH);

    for (dsh_str line; dsh_text_next_line(&text, &line);) {
        cmark_node_append_child(paragraph, text_new(line));
        if (text.len)
            cmark_node_append_child(paragraph, cmark_node_new(CMARK_NODE_LINEBREAK));
    }
    return paragraph;
}

static bool is_safe_url(const char *url)
{
    size_t scheme = strcspn(url, ":/?#");

    return url[scheme] != ':' ? *url
                              : g_ascii_strncasecmp(url, "http:", scheme + 1) == 0 ||
                                    g_ascii_strncasecmp(url, "https:", scheme + 1) == 0 ||
                                    g_ascii_strncasecmp(url, "mailto:", scheme + 1) == 0;
}

/* Puts a safe link, or else the bare text, in front of a link or an image. */
static void relink(cmark_node *node)
{
    const char *url = cmark_node_get_url(node);
    cmark_node *link = is_safe_url(url) ? cmark_node_new(CMARK_NODE_LINK) : NULL;

    if (!cmark_node_first_child(node))
        cmark_node_append_child(node, text_new(dsh_str_of(url)));
    if (link) {
        cmark_node_set_url(link, url);
        cmark_node_set_title(link, cmark_node_get_title(node));
        cmark_node_insert_before(node, link);
    }
    for (cmark_node *child; (child = cmark_node_first_child(node));)
        if (!(link ? cmark_node_append_child(link, child) : cmark_node_insert_before(node, child)))
            cmark_node_free(child);
}

static void simplify_node(cmark_node *node)
{
    const char *literal = cmark_node_get_literal(node);

    switch (cmark_node_get_type(node)) {
    case CMARK_NODE_HTML_BLOCK:
        cmark_node_insert_before(node, paragraph_new(dsh_str_of(literal)));
        break;
    case CMARK_NODE_HTML_INLINE:
        /* It stays, since a table's cell cannot hold a node for a line break. */
        if (dsh_list_has(DSH_LIST("<br>", "<br/>", "<br />"), literal))
            return;
        cmark_node_insert_before(node, text_new(dsh_str_of(literal)));
        break;
    case CMARK_NODE_LINK:
    case CMARK_NODE_IMAGE:
        relink(node);
        break;
    default:
        return;
    }
    cmark_node_free(node);
}

static bool simplify(cmark_node *parent, int depth)
{
    for (cmark_node *node = cmark_node_first_child(parent), *next; node; node = next) {
        next = cmark_node_next(node);
        if (depth == MAX_DEPTH || !simplify(node, depth + 1))
            return false;
        simplify_node(node);
    }
    return true;
}

cmark_node *tree_parse_loosely(dsh_str markdown, dsh_error *err)
{
    g_autoptr(cmark_node) document = parse(markdown);

    if (!simplify(document, 0)) {
        dsh_error_set(err, "invalid_arguments",
                      "the Markdown is nested more than %d deep; flatten its lists and quotes",
                      MAX_DEPTH);
        return NULL;
    }
    cmark_consolidate_text_nodes(document);
    return g_steal_pointer(&document);
}

/* As cmark counts them: LF, CR and CRLF each end one. */
static void split_lines(dsh_str text, GPtrArray *lines)
{
    for (size_t start = 0, at = 0; at <= text.len; at++) {
        if (at < text.len && text.ptr[at] != '\n' && text.ptr[at] != '\r')
            continue;
        g_ptr_array_add(lines, g_strndup(text.ptr + start, at - start));
        at += at + 1 < text.len && text.ptr[at] == '\r' && text.ptr[at + 1] == '\n';
        start = at + 1;
    }
}

/* The cells on a line of a table, which may start with indents and quote marks. */
static size_t count_cells(const char *line)
{
    size_t cells = 0, bars = 0;

    line += strspn(line, " \t>");
    for (const char *at = line + (*line == '|'); *at; at++) {
        if (*at == '|' && (at == line || at[-1] != '\\'))
            bars++;
        else if (!g_ascii_isspace(*at))
            cells = bars + 1;
    }
    return cells;
}

/* The number of a line whose row is wider than its table, or 0. `lines` is made when needed. */
static int find_wide_row(cmark_node *parent, dsh_str markdown, GPtrArray *lines)
{
    EACH_CHILD(node, parent) {
        int number = cmark_node_get_start_line(node);

        if (!tree_is(node, "table_row")) {
            if ((number = find_wide_row(node, markdown, lines)))
                return number;
            continue;
        }
        if (!lines->len)
            split_lines(markdown, lines);
        if (number > 0 && (guint)number <= lines->len &&
            count_cells(lines->pdata[number - 1]) > cmark_gfm_extensions_get_table_columns(parent))
            return number;
    }
    return 0;
}

cmark_node *tree_parse(dsh_str markdown, dsh_error *err)
{
    g_autoptr(cmark_node) document = tree_parse_loosely(markdown, err);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    int wide = document ? find_wide_row(document, markdown, lines) : 0;

    if (!wide)
        return g_steal_pointer(&document);
    dsh_error_set(err, "invalid_arguments",
                  "line %d of the Markdown has more cells than its table's header, and would lose "
                  "them; write a bar in a cell as \\|",
                  wide);
    return NULL;
}

bool tree_is(cmark_node *node, const char *type)
{
    return node && dsh_same(cmark_node_get_type_string(node), type);
}

bool tree_is_break(cmark_node *node)
{
    return tree_is(node, "linebreak") || tree_is(node, "softbreak") || tree_is(node, "html_inline");
}

bool tree_is_ordered(cmark_node *list)
{
    return cmark_node_get_list_type(list) == CMARK_ORDERED_LIST;
}

dsh_str tree_code(cmark_node *block)
{
    dsh_str code = dsh_str_of(cmark_node_get_literal(block));

    code.len -= code.len && code.ptr[code.len - 1] == '\n';
    return code;
}

dsh_str tree_language(cmark_node *block)
{
    const char *info = cmark_node_get_fence_info(block);
    size_t length = strspn(info, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+#-_/");

    return (dsh_str){info, info[length] == '=' ? 0 : length};
}

dsh_str tree_code_title(cmark_node *block)
{
    const char *start = strstr(cmark_node_get_fence_info(block), "title=\"");
    const char *title = start ? start + strlen("title=\"") : "", *end = strrchr(title, '"');

    return (dsh_str){title, end ? (size_t)(end - title) : 0};
}
