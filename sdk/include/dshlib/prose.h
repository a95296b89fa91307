/* Reads the Markdown of a model's reply, so that every front end shows what the model meant. The
 * rules are GitHub's, with the changes in test/formats/README.md. Link cmark-gfm and its extensions
 * to use it; in this tree, that is the target dsh::prose. */
#ifndef DSHLIB_PROSE_H
#define DSHLIB_PROSE_H

#include <cmark-gfm-core-extensions.h>
#include <dshlib/text.h>

/* [any-thread] The tree has tables, struck text, task lists and bare links, and HTML is text in it.
 * Its texts may hold control characters. Declare the result g_autoptr(cmark_node). */
cmark_node *dsh_prose_parse(dsh_str markdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_node, cmark_node_free)

/* `kind` is cmark's name, such as "strong", "code_block", "strikethrough" or "table_header". */
static inline bool dsh_prose_is(cmark_node *node, const char *kind)
{
    return dsh_same(cmark_node_get_type_string(node), kind);
}

/* The language that a code block names, or "", to be freed with g_free. */
char *dsh_prose_language(cmark_node *code_block);

#define DSH_PROSE_EACH(child, parent) \
    for (cmark_node *child = cmark_node_first_child(parent); child; child = cmark_node_next(child))

#endif
