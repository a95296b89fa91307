/* Atlassian Document Format to Markdown. cJSON has limited the depth. */
#include "markup.h"
#include <dshlib/markdown.h>

static void read_node(struct dsh_md *md, const cJSON *node);

static const char *type_of(const cJSON *node)
{
    return dsh_json_string(node, "type", "");
}

static const char *attribute(const cJSON *node, const char *name, const char *fallback)
{
    return dsh_json_string(dsh_json_get(node, "attrs"), name, fallback);
}

static int64_t number(const cJSON *node, const char *name)
{
    return dsh_json_int(dsh_json_get(node, "attrs"), name, 1);
}

static const cJSON *mark_of(const cJSON *node, const char *type)
{
    DSH_JSON_EACH(mark, dsh_json_get(node, "marks"))
        if (dsh_same(type_of(mark), type))
            return mark;
    return NULL;
}

/* From the outermost to the innermost. */
static const struct {
    const char *type, *mark;
} styles[] = {{"link", NULL}, {"strike", "~~"}, {"strong", "**"}, {"em", "*"}};

/* How many of the styles, from the outermost, two neighbours agree on. */
static size_t shared_styles(const cJSON *a, const cJSON *b)
{
    size_t i = 0;

    for (; i < G_N_ELEMENTS(styles); i++) {
        const cJSON *of_a = mark_of(a, styles[i].type), *of_b = mark_of(b, styles[i].type);

        if (!of_a != !of_b || !dsh_same(attribute(of_a, "href", ""), attribute(of_b, "href", "")))
            break;
    }
    return i;
}

static void change_styles(struct dsh_md *md, const cJSON *before, const cJSON *after)
{
    size_t shared = shared_styles(before, after);

    for (size_t i = G_N_ELEMENTS(styles); i-- > shared;) {
        const cJSON *mark = mark_of(before, styles[i].type);

        if (mark && styles[i].mark)
            dsh_md_close(md, styles[i].mark);
        else if (mark)
            dsh_md_link_close(md, dsh_str_of(attribute(mark, "href", "")),
                              attribute(mark, "title", ""));
    }
    for (size_t i = shared; i < G_N_ELEMENTS(styles); i++) {
        const cJSON *mark = mark_of(after, styles[i].type);

        if (mark && styles[i].mark)
            dsh_md_open(md, styles[i].mark);
        else if (mark)
            dsh_md_link_open(md);
    }
}

static void read_content(struct dsh_md *md, const cJSON *parent)
{
    const cJSON *styled = NULL;

    DSH_JSON_EACH(node, dsh_json_get(parent, "content")) {
        const cJSON *text = dsh_same(type_of(node), "text") ? node : NULL;

        change_styles(md, styled, text);
        styled = text;
        read_node(md, node);
    }
    change_styles(md, styled, NULL);
}

static void read_list(struct dsh_md *md, const cJSON *list)
{
    int64_t next = dsh_same(type_of(list), "orderedList") ? MAX(number(list, "order"), 0) : -1;

    dsh_md_list(md);
    DSH_JSON_EACH(item, dsh_json_get(list, "content")) {
        size_t outer = dsh_md_item(md, next < 0 ? next : next++);

        if (dsh_same(type_of(item), "taskItem")) {
            dsh_md_raw(md, dsh_same(attribute(item, "state", ""), "DONE") ? "[x]" : "[ ]");
            md->space = true;
        }
        md->losses += !dsh_same(type_of(item), "listItem");
        read_content(md, item);
        dsh_md_leave(md, outer);
    }
    dsh_md_block(md);
}

static void read_table(struct dsh_md *md, const cJSON *table)
{
    bool first = true;

    dsh_md_block(md);
    DSH_JSON_EACH(row, dsh_json_get(table, "content")) {
        size_t cells = 0;

        DSH_JSON_EACH(cell, dsh_json_get(row, "content")) {
            md->losses += number(cell, "colspan") > 1 || number(cell, "rowspan") > 1;
            dsh_md_cell(md);
            read_content(md, cell);
            cells++;
        }
        dsh_md_row_end(md, first ? cells : 0);
        first &= !cells;
    }
    dsh_md_block(md);
}

static void read_code(struct dsh_md *md, const cJSON *block)
{
    DSH_BUF(code);

    DSH_JSON_EACH(text, dsh_json_get(block, "content"))
        dsh_buf_puts(&code, dsh_json_string(text, "text", ""));
    dsh_md_code_block(md, attribute(block, "language", ""), "", code.str);
}

/* Mentions, cards, media, panels, and whatever the format gains later. */
static void read_other(struct dsh_md *md, const cJSON *node)
{
    const char *shown = attribute(node, "text", attribute(node, "url", NULL))
                            ?: attribute(node, "shortName", attribute(node, "title", NULL));
    g_autofree char *label = NULL;

    md->losses++;
    if (dsh_same(type_of(node), "date")) {
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(
            g_ascii_strtoll(attribute(node, "timestamp", ""), NULL, 10) / 1000);

        shown = label = date ? g_date_time_format(date, "%F") : NULL;
    }
    if (dsh_json_get(node, "content")) {
        dsh_md_block(md);
        dsh_md_text(md, dsh_str_of(shown));
        dsh_md_block(md);
        read_content(md, node);
        dsh_md_block(md);
        return;
    }
    if (!shown)
        shown = label = g_strdup_printf("{{%s}}", attribute(node, "alt", type_of(node)));
    dsh_md_text(md, dsh_str_of(shown));
}

static void read_node(struct dsh_md *md, const cJSON *node)
{
    const char *type = type_of(node);
    dsh_str text = dsh_str_of(dsh_json_string(node, "text", ""));

    DSH_JSON_EACH(mark, dsh_json_get(node, "marks"))
        md->losses +=
            !dsh_list_has(DSH_LIST("link", "strike", "strong", "em", "code"), type_of(mark));
    if (dsh_same(type, "text") && mark_of(node, "code")) {
        dsh_md_code_span(md, text);
    } else if (dsh_same(type, "text")) {
        dsh_md_text(md, text);
    } else if (dsh_same(type, "hardBreak")) {
        dsh_md_line(md);
    } else if (dsh_same(type, "paragraph") || dsh_same(type, "heading")) {
        dsh_md_block(md);
        if (*type == 'h' && cJSON_GetArraySize(dsh_json_get(node, "content")))
            dsh_md_heading(md, number(node, "level"));
        read_content(md, node);
        dsh_md_block(md);
    } else if (g_str_has_suffix(type, "List")) {
        read_list(md, node);
    } else if (dsh_same(type, "blockquote")) {
        size_t outer = dsh_md_quote(md);

        read_content(md, node);
        dsh_md_leave(md, outer);
        dsh_md_block(md);
    } else if (dsh_same(type, "codeBlock")) {
        read_code(md, node);
    } else if (dsh_same(type, "rule")) {
        dsh_md_block(md);
        dsh_md_raw(md, "---");
        dsh_md_block(md);
    } else if (dsh_same(type, "table") && !md->in_cell) {
        read_table(md, node);
    } else {
        read_other(md, node);
    }
}

bool adf_read(const cJSON *document, dsh_buf *out)
{
    DSH_MD(md, out);

    read_content(&md, document);
    return !md.losses;
}
