/* Confluence's storage format to Markdown. */
#include "label.h"

struct reader {
    struct view *view;
    struct dsh_md md;
    struct span *open;
};

/* What span_close needs of the moment at which a span was opened. */
struct opened {
    struct span *span, *parent;
    size_t losses;
};

static struct opened span_open(struct reader *reader, enum span_kind kind, struct range stored)
{
    struct opened opened = {g_new(struct span, 1), reader->open, reader->md.losses};

    *opened.span = (struct span){kind, .shown.start = reader->md.out->len, .stored = stored};
    g_ptr_array_add(reader->view->spans, opened.span);
    reader->open = opened.span;
    return opened;
}

/* A span that shows nothing is left out of the tree. */
static struct span *span_close(struct reader *reader, struct opened opened)
{
    struct span *span = opened.span, *parent = opened.parent;
    const dsh_buf *shown = reader->md.out;

    span->shown.end = span->shown.end ?: shown->len;
    while (span->kind != SPAN_CODE && span->shown.start < span->shown.end &&
           strchr(span->kind == SPAN_INLINE ? " \n>" : " \n", shown->ptr[span->shown.start]))
        span->shown.start++;
    span->lossy = reader->md.losses > opened.losses;
    reader->open = parent;
    if (parent && span->shown.start < span->shown.end)
        parent->last = *(parent->last ? &parent->last->next : &parent->first) = span;
    return span;
}

static void read_node(struct reader *reader, const xmlNode *node);

static void read_children(struct reader *reader, const xmlNode *parent)
{
    EACH_NODE(node, parent)
        read_node(reader, node);
}

static bool is_macro(const xmlNode *node)
{
    return xml_is_any(node, DSH_LIST("ac:structured-macro", "ac:macro"));
}

static bool is_heading(const xmlNode *node)
{
    return xml_is_any(node, DSH_LIST("h1", "h2", "h3", "h4", "h5", "h6"));
}

/* These only arrange other blocks. */
static bool is_frame(const xmlNode *node)
{
    return xml_is_any(node,
                      DSH_LIST("div", "section", "ac:layout", "ac:layout-section", "ac:layout-cell",
                               "ac:rich-text-body", "ac:task-body", "ac:adf-content", "thead",
                               "tbody", "tfoot", "tr", "td", "th"));
}

static const xmlNode *body_of(const xmlNode *node)
{
    const xmlNode *inner = xml_is(node, "ac:adf-extension") ? xml_child(node, "ac:adf-node") : NULL;

    if (inner)
        return xml_child(inner, "ac:adf-content");
    if (!is_macro(node))
        return NULL;
    return xml_child(node, "ac:rich-text-body") ?: xml_child(node, "ac:plain-text-body");
}

static bool is_block(const xmlNode *node)
{
    return is_heading(node) || is_frame(node) || body_of(node) ||
           xml_is_any(
               node, DSH_LIST("p", "ul", "ol", "table", "pre", "blockquote", "hr", "ac:task-list"));
}

/* Editors put ids on everything, and make them again when they are missing. */
static void count_attributes(struct reader *reader, const xmlNode *element)
{
    for (const xmlAttr *each = element->properties; each; each = each->next)
        reader->md.losses += !dsh_list_has(DSH_LIST("href", "start", "local-id", "ac:local-id"),
                                           (const char *)each->name);
}

/* Text that stands between blocks counts as a paragraph. */
static void read_blocks(struct reader *reader, const xmlNode *parent)
{
    struct opened blocks = span_open(reader, SPAN_BLOCKS, xml_inner(parent));

    for (const xmlNode *node = parent->children; node;) {
        struct opened member = span_open(reader, SPAN_MEMBER, xml_outer(node));

        if (is_block(node)) {
            read_node(reader, node);
            node = node->next;
        } else {
            struct opened text = span_open(reader, SPAN_INLINE, xml_outer(node));

            for (; node && !is_block(node); node = node->next) {
                read_node(reader, node);
                member.span->stored.end = text.span->stored.end = xml_outer(node).end;
            }
            span_close(reader, text);
        }
        span_close(reader, member);
    }
    span_close(reader, blocks);
}

static void read_text(struct reader *reader, const xmlNode *node)
{
    const char *storage = reader->view->storage.ptr;
    struct range stored = xml_outer(node);
    bool alone = (!node->prev || node->prev->type == XML_ELEMENT_NODE) &&
                 (!node->next || node->next->type == XML_ELEMENT_NODE);

    if (!alone) {
        dsh_md_text(&reader->md, dsh_str_of((const char *)node->content));
        return;
    }
    while (stored.start < stored.end && g_ascii_isspace(storage[stored.start]))
        stored.start++;
    while (stored.start < stored.end && g_ascii_isspace(storage[stored.end - 1]))
        stored.end--;
    struct opened text = span_open(reader, SPAN_INLINE, stored);

    text.span->shown.start = dsh_md_text(&reader->md, dsh_str_of((const char *)node->content));
    span_close(reader, text);
}

static void read_code(struct reader *reader, const xmlNode *macro, const xmlNode *body)
{
    DSH_BUF(language);
    DSH_BUF(title);
    DSH_BUF(code);

    reader->md.losses += !dsh_same(label_name(macro), "code");
    EACH_NODE(node, macro) {
        if (xml_is(node, "ac:parameter") && dsh_same(label_name(node), "language"))
            xml_text(node, &language);
        else
            reader->md.losses += xml_is(node, "ac:parameter");
        if (xml_is(node, "ac:parameter") && dsh_same(label_name(node), "title"))
            xml_text(node, &title);
    }
    xml_text(body, &code);
    struct opened inside = span_open(reader, SPAN_CODE, xml_inner(body));
    size_t start = dsh_md_code_block(&reader->md, language.ptr, title.ptr, code.str);

    inside.span->shown = (struct range){start, MIN(start + code.len, reader->md.out->len)};
    span_close(reader, inside);
}

/* A panel, an expander and the like: what is inside can be edited, but not the frame. */
static void read_macro(struct reader *reader, const xmlNode *macro, const xmlNode *body)
{
    struct dsh_md *md = &reader->md;

    md->losses++;
    dsh_md_block(md);
    label_frame(md, macro);
    dsh_md_block(md);
    read_blocks(reader, body);
    dsh_md_block(md);
    dsh_md_raw(md, "{{end}}");
    dsh_md_block(md);
}

static void read_task(struct reader *reader, const xmlNode *task)
{
    const xmlNode *body = xml_child(task, "ac:task-body");
    DSH_BUF(status);

    reader->md.losses++;
    xml_text(xml_child(task, "ac:task-status"), &status);
    dsh_md_raw(&reader->md, dsh_same(status.ptr, "complete") ? "[x]" : "[ ]");
    reader->md.space = true;
    if (body)
        read_blocks(reader, body);
}

static void read_list(struct reader *reader, const xmlNode *list)
{
    const char *start = xml_attribute(list, "start");
    int64_t first = *start ? g_ascii_strtoll(start, NULL, 10) : 1;
    int64_t next = xml_is(list, "ol") ? CLAMP(first, 0, 1000000) : -1;
    struct opened items = span_open(reader, SPAN_ITEMS, xml_inner(list));

    dsh_md_list(&reader->md);
    EACH_NODE(node, list) {
        if (xmlIsBlankNode(node))
            continue;
        struct opened member = span_open(reader, SPAN_MEMBER, xml_outer(node));
        size_t outer = dsh_md_item(&reader->md, next < 0 ? next : next++);

        if (xml_is(node, "li")) {
            count_attributes(reader, node);
            read_blocks(reader, node);
        } else if (xml_is(node, "ac:task")) {
            read_task(reader, node);
        } else {
            reader->md.losses++;
            read_node(reader, node);
        }
        dsh_md_leave(&reader->md, outer);
        span_close(reader, member);
    }
    span_close(reader, items);
}

static void read_row(struct reader *reader, const xmlNode *row)
{
    bool first = !reader->open->first;
    struct opened member = span_open(reader, SPAN_MEMBER, xml_outer(row));
    size_t cells = 0;

    count_attributes(reader, row);
    EACH_NODE(cell, row) {
        if (!xml_is_any(cell, DSH_LIST("td", "th"))) {
            reader->md.losses += !xmlIsBlankNode(cell);
            continue;
        }
        reader->md.losses += xml_is(cell, "th") != first;
        count_attributes(reader, cell);
        dsh_md_cell(&reader->md);
        read_blocks(reader, cell);
        cells++;
    }
    dsh_md_row_end(&reader->md, first ? cells : 0);
    /* The header is rewritten only with its table. */
    span_close(reader, member)->lossy |= first;
}

static void read_rows(struct reader *reader, const xmlNode *parent)
{
    EACH_NODE(node, parent) {
        if (xml_is(node, "tr"))
            read_row(reader, node);
        else if (xml_is_any(node, DSH_LIST("thead", "tbody", "tfoot")))
            read_rows(reader, node);
        else
            reader->md.losses += !xmlIsBlankNode(node);
    }
}

static void read_block(struct reader *reader, const xmlNode *node)
{
    struct dsh_md *md = &reader->md;
    const xmlNode *body = body_of(node);

    dsh_md_block(md);
    if (!body)
        count_attributes(reader, node);
    if (body && xml_is(body, "ac:plain-text-body")) {
        read_code(reader, node, body);
    } else if (body) {
        read_macro(reader, node, body);
    } else if (xml_is(node, "p") || is_heading(node)) {
        if (is_heading(node) && node->children)
            dsh_md_heading(md, node->name[1] - '0');
        struct opened inside = span_open(reader, SPAN_INLINE, xml_inner(node));

        read_children(reader, node);
        span_close(reader, inside);
        md->begun |= is_heading(node) && node->children;
    } else if (xml_is_any(node, DSH_LIST("ul", "ol", "ac:task-list"))) {
        read_list(reader, node);
    } else if (xml_is(node, "table") && !md->in_cell) {
        struct opened rows = span_open(reader, SPAN_ROWS, xml_inner(node));

        read_rows(reader, node);
        span_close(reader, rows);
    } else if (xml_is(node, "blockquote")) {
        size_t outer = dsh_md_quote(md);

        read_blocks(reader, node);
        dsh_md_leave(md, outer);
    } else if (xml_is(node, "pre")) {
        DSH_BUF(code);

        md->losses++;
        xml_text(node, &code);
        dsh_md_code_block(md, "", "", code.str);
    } else if (xml_is(node, "hr")) {
        dsh_md_raw(md, "---");
    } else {
        md->losses++;
        read_blocks(reader, node);
    }
    dsh_md_block(md);
}

static const char *mark_of(const xmlNode *element)
{
    if (xml_is_any(element, DSH_LIST("strong", "b")))
        return "**";
    if (xml_is_any(element, DSH_LIST("em", "i")))
        return "*";
    return xml_is_any(element, DSH_LIST("del", "s")) ? "~~" : NULL;
}

static void read_inline(struct reader *reader, const xmlNode *element)
{
    struct dsh_md *md = &reader->md;
    const char *mark = mark_of(element);

    count_attributes(reader, element);
    if (mark) {
        dsh_md_open(md, mark);
        read_children(reader, element);
        dsh_md_close(md, mark);
    } else if (xml_is(element, "a")) {
        dsh_md_link_open(md);
        read_children(reader, element);
        dsh_md_link_close(md, dsh_str_of(xml_attribute(element, "href")),
                          xml_attribute(element, "title"));
    } else if (xml_is(element, "code")) {
        DSH_BUF(code);

        md->losses += xmlChildElementCount((xmlNode *)element);
        xml_text(element, &code);
        dsh_md_code_span(md, code.str);
    } else if (xml_is(element, "br")) {
        dsh_md_line(md);
    } else {
        md->losses += !xml_is(element, "span");
        read_children(reader, element);
    }
}

static void read_node(struct reader *reader, const xmlNode *node)
{
    if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE)
        read_text(reader, node);
    else if (node->type != XML_ELEMENT_NODE)
        reader->md.losses++;
    else if (is_block(node))
        read_block(reader, node);
    else if (mark_of(node) ||
             xml_is_any(node, DSH_LIST("a", "code", "br", "span", "u", "sub", "sup", "small", "big",
                                       "ins", "li", "ac:inline-comment-marker")))
        read_inline(reader, node);
    else
        label_placeholder(reader->view, &reader->md, node);
}

static size_t find_append_point(const xmlNode *parent)
{
    const xmlNode *last = xmlLastElementChild((xmlNode *)parent);
    bool descends = last && xml_inner(last).end < xml_outer(last).end &&
                    xml_is_any(last, DSH_LIST("ac:layout", "ac:layout-section", "ac:layout-cell"));

    return descends ? find_append_point(last) : xml_inner(parent).end;
}

int view_build(struct view *view, dsh_str storage, dsh_error *err)
{
    g_autoptr(xmlDoc) document = xml_parse(storage, err);

    if (!document)
        return -1;
    *view = (struct view){
        .storage = storage,
        .markdown.str = {"", 0},
        .spans = g_ptr_array_new_with_free_func(g_free),
        .placeholders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .append_at = find_append_point(xmlDocGetRootElement(document)),
    };
    struct reader reader = {.view = view, .md.out = &view->markdown};

    read_blocks(&reader, xmlDocGetRootElement(document));
    view->root = view->spans->pdata[0];
    dsh_md_clear(&reader.md);
    return 0;
}

void view_clear(struct view *view)
{
    dsh_buf_free(&view->markdown);
    g_clear_pointer(&view->spans, g_ptr_array_unref);
    g_clear_pointer(&view->placeholders, g_hash_table_unref);
}

int storage_read(dsh_str storage, dsh_buf *out, dsh_error *err)
{
    VIEW(view);

    if (view_build(&view, storage, err) < 0)
        return -1;
    dsh_buf_add(out, view.markdown.str);
    return 0;
}
