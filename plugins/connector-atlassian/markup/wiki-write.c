/* Markdown to the wiki markup of Jira Data Center. No text can become a macro, an image or a
 * mention. */
#include "markup.h"
#include "tree.h"

static char last_byte(const dsh_buf *out)
{
    return out->len ? out->ptr[out->len - 1] : '\n';
}

static bool starts_block(const char *text)
{
    return g_str_has_prefix(text, "bq.") ||
           (text[0] == 'h' && g_ascii_isdigit(text[1]) && text[2] == '.');
}

static void write_text(dsh_buf *out, dsh_str text)
{
    for (const char *at = text.ptr; at < text.ptr + text.len; at++) {
        char before = last_byte(out);
        bool opens = at[1] != ' ' && !g_ascii_isalnum(before);

        /* A backslash cannot escape these. */
        if (*at == '\\' || (*at == '&' && at[1] == '#') || (before == '\n' && starts_block(at))) {
            dsh_buf_printf(out, "&#%d;", *at);
            continue;
        }
        if (strchr("{}[]|", *at) || (*at == '!' && at[1] && at[1] != ' ') ||
            (*at == '?' && at[1] == '?') || (opens && strchr("*_-+^~", *at)) ||
            (before == '\n' && strchr("*#-", *at)))
            dsh_buf_putc(out, '\\');
        dsh_buf_putc(out, *at == '\n' || *at == '\r' ? ' ' : *at);
    }
}

static void write_inlines(dsh_buf *out, cmark_node *parent, const char *line_break);

static void write_styled(dsh_buf *out, cmark_node *node, const char *line_break)
{
    const char *next = cmark_node_get_literal(cmark_node_next(node)) ?: "";
    bool in_word = g_ascii_isalnum(last_byte(out)) || g_ascii_isalnum(*next);
    char mark = tree_is(node, "strong") ? '*' : tree_is(node, "emph") ? '_' : '-';

    dsh_buf_printf(out, in_word ? "{%c}" : "%c", mark);
    write_inlines(out, node, line_break);
    dsh_buf_printf(out, in_word ? "{%c}" : "%c", mark);
}

static void write_link(dsh_buf *out, cmark_node *link)
{
    const char *url = cmark_node_get_url(link);
    g_autofree char *escaped = g_uri_escape_string(url, ":/?#@$&'()*+,;=%", true);
    /* Without a scheme, the target would be a user, an attachment or an issue. */
    bool absolute = g_uri_peek_scheme(url);

    dsh_buf_puts(out, absolute ? "[" : "");
    write_inlines(out, link, " ");
    if (absolute)
        dsh_buf_printf(out, "|%s]", escaped);
}

static void write_inlines(dsh_buf *out, cmark_node *parent, const char *line_break)
{
    EACH_CHILD(node, parent) {
        if (tree_is(node, "text")) {
            write_text(out, dsh_str_of(cmark_node_get_literal(node)));
        } else if (tree_is(node, "code")) {
            dsh_buf_puts(out, "{{");
            write_text(out, dsh_str_of(cmark_node_get_literal(node)));
            dsh_buf_puts(out, "}}");
        } else if (tree_is_break(node)) {
            dsh_buf_puts(out, line_break);
        } else if (tree_is(node, "link")) {
            write_link(out, node);
        } else {
            write_styled(out, node, line_break);
        }
    }
}

static void write_code(dsh_buf *out, cmark_node *block)
{
    /* Jira shows an error for a language that it does not know. */
    static const char *const known[] = {"bash", "c",    "c#",     "c++",  "cpp",   "css",
                                        "go",   "html", "java",   "js",   "json",  "javascript",
                                        "perl", "php",  "python", "ruby", "scala", "sh",
                                        "sql",  "xml",  "yaml",   NULL};
    const char *literal = cmark_node_get_literal(block);
    g_autofree char *language = g_strndup(tree_language(block).ptr, tree_language(block).len);
    dsh_str code = tree_code(block);

    if (dsh_list_has(known, language) && !strcasestr(literal, "{code")) {
        dsh_buf_printf(out, "{code:%s}\n%.*s\n{code}", language, DSH_STR_ARG(code));
    } else if (!strcasestr(literal, "{noformat")) {
        dsh_buf_printf(out, "{noformat}\n%.*s\n{noformat}", DSH_STR_ARG(code));
    } else {
        /* It would end its own block. */
        for (dsh_str line; dsh_text_next_line(&code, &line); dsh_buf_putc(out, '\n'))
            write_text(out, line);
    }
}

static void write_row(dsh_buf *out, cmark_node *row)
{
    const char *bar = tree_is(row, "table_header") ? "||" : "|";

    EACH_CHILD(cell, row) {
        dsh_buf_printf(out, "%s%s", bar, cmark_node_first_child(cell) ? "" : " ");
        write_inlines(out, cell, " \\\\ ");
    }
    dsh_buf_puts(out, bar);
}

static void write_blocks(dsh_buf *out, cmark_node *parent, const char *bullets, bool quoted);

static void write_block(dsh_buf *out, cmark_node *node, const char *bullets, bool quoted)
{
    if (tree_is(node, "paragraph") || tree_is(node, "heading")) {
        if (tree_is(node, "heading"))
            dsh_buf_printf(out, "h%d. ", cmark_node_get_heading_level(node));
        write_inlines(out, node, "\n");
    } else if (tree_is(node, "item")) {
        g_autofree char *deeper =
            g_strconcat(bullets, tree_is_ordered(cmark_node_parent(node)) ? "#" : "*", NULL);

        dsh_buf_printf(out, "%s %s", deeper,
                       tree_is(cmark_node_first_child(node), "list") ? "\n" : "");
        write_blocks(out, node, deeper, quoted);
    } else if (tree_is(node, "block_quote") && !quoted) {
        dsh_buf_puts(out, "{quote}\n");
        write_blocks(out, node, "", true);
        dsh_buf_puts(out, "\n{quote}");
    } else if (tree_is(node, "code_block")) {
        write_code(out, node);
    } else if (tree_is(node, "thematic_break")) {
        dsh_buf_puts(out, "----");
    } else if (tree_is(cmark_node_parent(node), "table")) {
        write_row(out, node);
    } else {
        write_blocks(out, node, bullets, quoted);
    }
}

static void write_blocks(dsh_buf *out, cmark_node *parent, const char *bullets, bool quoted)
{
    /* A blank line would end a list or a table. */
    bool tight = *bullets || tree_is(parent, "list") || tree_is(parent, "table");

    EACH_CHILD(node, parent) {
        write_block(out, node, bullets, quoted);
        if (cmark_node_next(node))
            dsh_buf_puts(out, tight ? "\n" : "\n\n");
    }
}

int wiki_write(dsh_str markdown, dsh_buf *out, dsh_error *err)
{
    g_autoptr(cmark_node) document = tree_parse(markdown, err);

    if (!document)
        return -1;
    write_blocks(out, document, "", false);
    return 0;
}
