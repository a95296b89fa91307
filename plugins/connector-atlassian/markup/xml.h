/* Confluence's storage format as a tree whose elements know where they are in the text. */
#ifndef MARKUP_XML_H
#define MARKUP_XML_H

#include <dshlib/text.h>
#include <libxml/tree.h>

/* The root element stands for the whole fragment. libxml2 limits the depth to 256. */
xmlDoc *xml_parse(dsh_str storage, dsh_error *err);
void xml_free(xmlDoc *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xml_free)

struct range {
    size_t start, end;
};

/* The bytes of a node. Text, CDATA and comments that follow one another share a range. */
struct range xml_outer(const xmlNode *node);
/* The bytes between an element's tags. For <a/>, an empty range at its end. */
struct range xml_inner(const xmlNode *element);

/* Names are given with their prefix, as "ac:link". The lists end in NULL. */
bool xml_is(const xmlNode *node, const char *name);
bool xml_is_any(const xmlNode *node, const char *const *names);
const xmlNode *xml_child(const xmlNode *element, const char *name);
/* Never NULL. */
const char *xml_attribute(const xmlNode *element, const char *name);
/* Appends all the text in a node, which may be NULL. */
void xml_text(const xmlNode *node, dsh_buf *out);

#define EACH_NODE(node, parent) \
    for (const xmlNode *node = (parent)->children; node; node = node->next)

#endif
