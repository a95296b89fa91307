#include "xml.h"
#include <libxml/HTMLparser.h>
#include <libxml/parser.h>

enum {
    LONGEST_ENTITY = 10
};

struct place {
    struct range outer, inner;
};

__attribute__((constructor)) static void xml_start(void)
{
    xmlInitParser();
}

/* The length of the CDATA section, comment or instruction at `at`, or 0. */
static size_t literal_length(const char *at, const char *end)
{
    static const char *const kinds[][2] = {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}};

    for (size_t i = 0; *at == '<' && i < G_N_ELEMENTS(kinds); i++) {
        size_t opener = strlen(kinds[i][0]), left = (size_t)(end - at);

        if (left < opener || memcmp(at, kinds[i][0], opener) != 0)
            continue;
        const char *close = memmem(at + opener, left - opener, kinds[i][1], strlen(kinds[i][1]));

        return close ? (size_t)(close - at) + strlen(kinds[i][1]) : left;
    }
    return 0;
}

/* Appends the reference at `at` as XML knows it, and returns how much of it that took. */
static size_t copy_entity(const char *at, const char *end, dsh_buf *xml)
{
    const char *semicolon = memchr(at, ';', MIN((size_t)(end - at), LONGEST_ENTITY));
    g_autofree char *name = semicolon ? g_strndup(at + 1, (size_t)(semicolon - at - 1)) : NULL;
    const htmlEntityDesc *entity = name ? htmlEntityLookup((const xmlChar *)name) : NULL;

    if (entity) {
        dsh_buf_printf(xml, "&#%u;", entity->value);
        return strlen(name) + 2;
    }
    dsh_buf_puts(xml, at + 1 < end && at[1] == '#' ? "&" : "&amp;");
    return 1;
}

/* The fragment starts inside an element, where no DTD, and so no entity, can be declared. Its
 * prefixes stay undeclared, and so libxml2 keeps them in the names. */
static void make_document(dsh_str storage, dsh_buf *xml)
{
    dsh_buf_puts(xml, "<page>");
    for (const char *at = storage.ptr, *end = at + storage.len; at < end;) {
        if (*at == '&') {
            at += copy_entity(at, end, xml);
            continue;
        }
        size_t length = MAX(literal_length(at, end), 1);

        while (at + length < end && at[length] != '<' && at[length] != '&')
            length++;
        dsh_buf_add(xml, (dsh_str){at, length});
        at += length;
    }
    dsh_buf_puts(xml, "</page>");
}

/* The first tag from `from` on, in text that is known to be well formed. */
static struct range next_tag(dsh_str storage, size_t from)
{
    const char *at = storage.ptr + from, *end = storage.ptr + storage.len;

    while (at < end && (*at != '<' || literal_length(at, end)))
        at += MAX(literal_length(at, end), 1);
    const char *start = at;

    for (char quote = 0; at < end && (quote || *at != '>'); at++)
        if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
            quote = quote ? 0 : *at;
    return (struct range){(size_t)(start - storage.ptr), (size_t)(at + (at < end) - storage.ptr)};
}

static void set_place(GPtrArray *places, xmlNode *node, struct place place)
{
    node->_private = g_memdup2(&place, sizeof place);
    g_ptr_array_add(places, node->_private);
}

/* libxml2 keeps no offsets, so this walks the tags in step with the tree. Returns the end. */
static size_t locate_children(GPtrArray *places, xmlNode *parent, dsh_str storage, size_t at)
{
    struct range tag = next_tag(storage, at);

    for (xmlNode *node = parent->children; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE) {
            set_place(places, node, (struct place){.outer = {at, tag.start}});
            continue;
        }
        struct place place = {tag, {tag.end, tag.end}};

        if (storage.ptr[tag.end - 2] != '/') {
            place.inner.end = locate_children(places, node, storage, tag.end);
            place.outer.end = next_tag(storage, place.inner.end).end;
        }
        set_place(places, node, place);
        at = place.outer.end;
        tag = next_tag(storage, at);
    }
    return tag.start;
}

static void ignore_error(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *format, ...)
{
}

xmlDoc *xml_parse(dsh_str storage, dsh_error *err)
{
    DSH_BUF(xml);

    make_document(storage, &xml);
    xmlSetGenericErrorFunc(NULL, ignore_error);
    xmlDoc *document =
        memchr(xml.ptr, '\0', xml.len)
            ? NULL
            : xmlReadMemory(xml.ptr, (int)xml.len, NULL, NULL,
                            XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);

    xmlResetLastError();
    if (!document) {
        dsh_error_set(err, "bad_page",
                      "the stored body is not well-formed; save the page once in a browser");
        return NULL;
    }
    xmlNode *root = xmlDocGetRootElement(document);

    document->_private = g_ptr_array_new_with_free_func(g_free);
    set_place(document->_private, root, (struct place){{0, storage.len}, {0, storage.len}});
    locate_children(document->_private, root, storage, 0);
    return document;
}

void xml_free(xmlDoc *document)
{
    g_ptr_array_unref(document->_private);
    xmlFreeDoc(document);
}

struct range xml_outer(const xmlNode *node)
{
    return ((const struct place *)node->_private)->outer;
}

struct range xml_inner(const xmlNode *element)
{
    return ((const struct place *)element->_private)->inner;
}

bool xml_is(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

bool xml_is_any(const xmlNode *node, const char *const *names)
{
    return node->type == XML_ELEMENT_NODE && dsh_list_has(names, (const char *)node->name);
}

const xmlNode *xml_child(const xmlNode *element, const char *name)
{
    EACH_NODE(node, element)
        if (xml_is(node, name))
            return node;
    return NULL;
}

const char *xml_attribute(const xmlNode *element, const char *name)
{
    for (const xmlAttr *each = element->properties; each; each = each->next)
        if (dsh_same((const char *)each->name, name) && each->children && each->children->content)
            return (const char *)each->children->content;
    return "";
}

void xml_text(const xmlNode *node, dsh_buf *out)
{
    if (!node)
        return;
    if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE)
        dsh_buf_puts(out, (const char *)node->content);
    else if (node->type == XML_ELEMENT_NODE)
        EACH_NODE(child, node)
            xml_text(child, out);
}
