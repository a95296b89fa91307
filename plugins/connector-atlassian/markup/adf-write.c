/* Markdown to Atlassian Document Format. What ADF does not allow in a list item or a quote is
 * flattened to paragraphs there. */
#include "markup.h"
#include "tree.h"

struct marks {
    bool strong, em, strike, code;
    const char *href;
};

static void write_text(dsh_buf *out, const char *text, struct marks marks)
{
    if (!*text)
        return;
    if (marks.code)
        marks = (struct marks){.code = true, .href = marks.href};
    dsh_jsonf(out, "{'type':'text','text':%s", text);
    if (marks.strong || marks.em || marks.strike || marks.code || marks.href) {
        const char *const types[] = {marks.strong ? "strong" : NULL, marks.em ? "em" : NULL,
                                     marks.strike ? "strike" : NULL, marks.code ? "code" : NULL};

        dsh_jsonf(out, "'marks':[");
        for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
            if (types[i])
                dsh_jsonf(out, "{'type':%s}", types[i]);
        if (marks.href)
            dsh_jsonf(out, "{'type':'link','attrs':{'href':%s}}", marks.href);
        dsh_jsonf(out, "]");
    }
    dsh_jsonf(out, "}");
}

static void write_inlines(dsh_buf *out, cmark_node *parent, struct marks outer)
{
    EACH_CHILD(node, parent) {
        struct marks marks = {
            .strong = outer.strong || tree_is(node, "strong"),
            .em = outer.em || tree_is(node, "emph"),
            .strike = outer.strike || tree_is(node, "strikethrough"),
            .code = tree_is(node, "code"),
            .href = cmark_node_get_url(node) ?: outer.href,
        };

        if (tree_is_break(node))
            dsh_jsonf(out, "{'type':'hardBreak'}");
        else if (cmark_node_get_literal(node))
            write_text(out, cmark_node_get_literal(node), marks);
        else
            write_inlines(out, node, marks);
    }
}

static void write_paragraph(dsh_buf *out, cmark_node *node, bool strong)
{
    dsh_jsonf(out, "{'type':'paragraph','content':[");
    write_inlines(out, node, (struct marks){.strong = strong});
    dsh_jsonf(out, "]}");
}

static void write_blocks(dsh_buf *out, cmark_node *parent, bool nested);

/* These must hold at least one block. */
static void write_container(dsh_buf *out, const char *type, cmark_node *node)
{
    dsh_jsonf(out, "{'type':%s,'content':[", type);
    size_t empty = out->len;

    write_blocks(out, node, true);
    if (out->len == empty)
        dsh_jsonf(out, "{'type':'paragraph'}");
    dsh_jsonf(out, "]}");
}

static void write_list(dsh_buf *out, cmark_node *list)
{
    if (tree_is_ordered(list))
        dsh_jsonf(out, "{'type':'orderedList','attrs':{'order':%d},'content':[",
                  cmark_node_get_list_start(list));
    else
        dsh_jsonf(out, "{'type':'bulletList','content':[");
    EACH_CHILD(item, list)
        write_container(out, "listItem", item);
    dsh_jsonf(out, "]}");
}

static void write_code(dsh_buf *out, cmark_node *block)
{
    dsh_str code = tree_code(block), language = tree_language(block);

    dsh_jsonf(out, "{'type':'codeBlock'");
    if (language.len)
        dsh_jsonf(out, "'attrs':{'language':%.*s}", DSH_STR_ARG(language));
    if (code.len)
        dsh_jsonf(out, "'content':[{'type':'text','text':%.*s}]", DSH_STR_ARG(code));
    dsh_jsonf(out, "}");
}

static void write_table(dsh_buf *out, cmark_node *table)
{
    dsh_jsonf(out, "{'type':'table','content':[");
    EACH_CHILD(row, table) {
        dsh_jsonf(out, "{'type':'tableRow','content':[");
        EACH_CHILD(cell, row) {
            dsh_jsonf(out, "{'type':%s,'content':[",
                      tree_is(row, "table_header") ? "tableHeader" : "tableCell");
            write_paragraph(out, cell, false);
            dsh_jsonf(out, "]}");
        }
        dsh_jsonf(out, "]}");
    }
    dsh_jsonf(out, "]}");
}

static void write_flat_row(dsh_buf *out, cmark_node *row)
{
    dsh_jsonf(out, "{'type':'paragraph','content':[");
    EACH_CHILD(cell, row) {
        write_inlines(out, cell, (struct marks){.strong = tree_is(row, "table_header")});
        write_text(out, cmark_node_next(cell) ? " | " : "", (struct marks){0});
    }
    dsh_jsonf(out, "]}");
}

static void write_blocks(dsh_buf *out, cmark_node *parent, bool nested)
{
    EACH_CHILD(node, parent) {
        if (tree_is(node, "paragraph") || (nested && tree_is(node, "heading"))) {
            write_paragraph(out, node, tree_is(node, "heading"));
        } else if (tree_is(node, "list")) {
            write_list(out, node);
        } else if (tree_is(node, "code_block")) {
            write_code(out, node);
        } else if (tree_is(parent, "table")) {
            write_flat_row(out, node);
        } else if (nested) {
            write_blocks(out, node, true);
        } else if (tree_is(node, "heading")) {
            dsh_jsonf(out, "{'type':'heading','attrs':{'level':%d},'content':[",
                      cmark_node_get_heading_level(node));
            write_inlines(out, node, (struct marks){0});
            dsh_jsonf(out, "]}");
        } else if (tree_is(node, "block_quote")) {
            write_container(out, "blockquote", node);
        } else if (tree_is(node, "table")) {
            write_table(out, node);
        } else {
            dsh_jsonf(out, "{'type':'rule'}");
        }
    }
}

int adf_write(dsh_str markdown, dsh_buf *out, dsh_error *err)
{
    g_autoptr(cmark_node) document = tree_parse(markdown, err);

    if (!document)
        return -1;
    dsh_jsonf(out, "{'type':'doc','version':1,'content':[");
    write_blocks(out, document, false);
    dsh_jsonf(out, "]}");
    return 0;
}
