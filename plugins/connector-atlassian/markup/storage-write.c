/* Markdown to Confluence's storage format. The only macro that it can make is `code`. */
#include "storage.h"
#include "tree.h"

struct writer {
    const struct view *page;
    dsh_buf *out;
    bool unknown_placeholder;
};

/* The length of the character at `at`, if XML cannot hold it; else 0. */
static size_t forbidden_length(dsh_str text, size_t at)
{
    const char *bytes = text.ptr + at;

    if ((unsigned char)*bytes < ' ')
        return *bytes != '\n' && *bytes != '\t';
    bool last_two = text.len - at >= 3 && (memcmp(bytes, "\xEF\xBF\xBE", 3) == 0 ||
                                           memcmp(bytes, "\xEF\xBF\xBF", 3) == 0);

    return last_two ? 3 : 0;
}

static void write_escaped(dsh_buf *out, dsh_str text, bool in_cdata)
{
    static const char *const entities[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};

    for (size_t at = 0; at < text.len; at++) {
        size_t forbidden = forbidden_length(text, at);
        unsigned char byte = (unsigned char)text.ptr[at];

        if (forbidden) {
            dsh_buf_puts(out, "\uFFFD");
            at += forbidden - 1;
        } else if (in_cdata && byte == '>' && at >= 2 && memcmp(text.ptr + at - 2, "]]", 2) == 0) {
            dsh_buf_puts(out, "]]><![CDATA[>");
        } else if (!in_cdata && entities[byte]) {
            dsh_buf_puts(out, entities[byte]);
        } else {
            dsh_buf_putc(out, (char)byte);
        }
    }
}

void storage_write_cdata(dsh_str text, dsh_buf *out)
{
    dsh_buf_puts(out, "<![CDATA[");
    write_escaped(out, text, true);
    dsh_buf_puts(out, "]]>");
}

/* The hash of the placeholder that starts at `at`, or NULL. A label holds no two opening braces. */
static const char *placeholder_hash(const char *at)
{
    for (at++; *at && *at != '\n' && !(at[0] == '{' && at[1] == '{'); at++)
        if (*at == '#' && strspn(at + 1, "0123456789abcdef") == PLACEHOLDER_HASH_LENGTH &&
            strncmp(at + 1 + PLACEHOLDER_HASH_LENGTH, "}}", 2) == 0)
            return at + 1;
    return NULL;
}

size_t storage_count_placeholders(const char *markdown)
{
    size_t count = 0;

    for (const char *at = markdown; (at = strstr(at, "{{")); at++)
        count += placeholder_hash(at) != NULL;
    return count;
}

static void write_text(struct writer *writer, const char *text)
{
    for (const char *at = text; (at = strstr(at, "{{"));) {
        const char *hash = placeholder_hash(at);

        if (!hash) {
            at++;
            continue;
        }
        g_autofree char *key = g_strndup(hash, PLACEHOLDER_HASH_LENGTH);
        const char *element =
            writer->page ? g_hash_table_lookup(writer->page->placeholders, key) : NULL;

        writer->unknown_placeholder |= !element;
        write_escaped(writer->out, (dsh_str){text, (size_t)(at - text)}, false);
        dsh_buf_puts(writer->out, element ?: key);
        at = text = hash + PLACEHOLDER_HASH_LENGTH + 2;
    }
    write_escaped(writer->out, dsh_str_of(text), false);
}

static void write_code(dsh_buf *out, cmark_node *block)
{
    dsh_str language = tree_language(block), title = tree_code_title(block);

    dsh_buf_puts(out, "<ac:structured-macro ac:name=\"code\">");
    if (language.len)
        dsh_buf_printf(out, "<ac:parameter ac:name=\"language\">%.*s</ac:parameter>",
                       DSH_STR_ARG(language));
    if (title.len) {
        dsh_buf_puts(out, "<ac:parameter ac:name=\"title\">");
        write_escaped(out, title, false);
        dsh_buf_puts(out, "</ac:parameter>");
    }
    dsh_buf_puts(out, "<ac:plain-text-body>");
    storage_write_cdata(tree_code(block), out);
    dsh_buf_puts(out, "</ac:plain-text-body></ac:structured-macro>");
}

static const char *tag_of(cmark_node *node)
{
    static const char *const headings[] = {"h1", "h2", "h3", "h4", "h5", "h6"};
    static const char *const tags[][2] = {
        {"paragraph", "p"},     {"strong", "strong"},
        {"emph", "em"},         {"strikethrough", "del"},
        {"link", "a"},          {"code", "code"},
        {"item", "li"},         {"block_quote", "blockquote"},
        {"table", "table"},     {"table_row", "tr"},
        {"table_header", "tr"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (tree_is(node, tags[i][0]))
            return tags[i][1];
    if (tree_is(node, "heading"))
        return headings[cmark_node_get_heading_level(node) - 1];
    if (tree_is(node, "list"))
        return tree_is_ordered(node) ? "ol" : "ul";
    return tree_is(cmark_node_parent(node), "table_header") ? "th" : "td";
}

static void write_children(struct writer *writer, cmark_node *parent);

static void write_element(struct writer *writer, cmark_node *node)
{
    dsh_buf *out = writer->out;
    const char *tag = tag_of(node);

    dsh_buf_printf(out, "<%s", tag);
    if (tree_is(node, "link")) {
        const char *title = cmark_node_get_title(node);

        dsh_buf_puts(out, " href=\"");
        write_escaped(out, dsh_str_of(cmark_node_get_url(node)), false);
        dsh_buf_puts(out, *title ? "\" title=\"" : "");
        write_escaped(out, dsh_str_of(title), false);
        dsh_buf_putc(out, '"');
    } else if (dsh_same(tag, "ol") && cmark_node_get_list_start(node) != 1) {
        dsh_buf_printf(out, " start=\"%d\"", cmark_node_get_list_start(node));
    }
    dsh_buf_puts(out, tree_is(node, "table") ? "><tbody>" : ">");
    if (tree_is(node, "code"))
        write_escaped(out, dsh_str_of(cmark_node_get_literal(node)), false);
    write_children(writer, node);
    dsh_buf_printf(out, "%s</%s>", tree_is(node, "table") ? "</tbody>" : "", tag);
}

static void write_children(struct writer *writer, cmark_node *parent)
{
    EACH_CHILD(node, parent) {
        if (tree_is(node, "text"))
            write_text(writer, cmark_node_get_literal(node));
        else if (tree_is_break(node))
            dsh_buf_puts(writer->out, "<br/>");
        else if (tree_is(node, "thematic_break"))
            dsh_buf_puts(writer->out, "<hr/>");
        else if (tree_is(node, "code_block"))
            write_code(writer->out, node);
        else
            write_element(writer, node);
    }
}

int storage_write_for(const struct view *page, dsh_str markdown, dsh_buf *out, dsh_error *err)
{
    g_autoptr(cmark_node) document = tree_parse(markdown, err);
    struct writer writer = {.page = page, .out = out};

    if (!document)
        return -1;
    dsh_buf_reserve(out, markdown.len);
    write_children(&writer, document);
    if (writer.unknown_placeholder)
        return dsh_fail(err, "invalid_arguments",
                        "a {{... #hash}} placeholder works only in an edit of the page that shows "
                        "it; copy it exactly, or leave it out");
    return 0;
}

bool storage_write_canonical(dsh_str markdown, dsh_buf *out)
{
    g_autoptr(cmark_node) document = tree_parse_loosely(markdown, NULL);

    if (document)
        write_children(&(struct writer){.out = out}, document);
    return document;
}

int storage_write(dsh_str markdown, dsh_buf *out, dsh_error *err)
{
    return storage_write_for(NULL, markdown, out, err);
}
