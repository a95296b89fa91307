/* Parsed Markdown, for the writers. */
#ifndef MARKUP_TREE_H
#define MARKUP_TREE_H

#include <cmark-gfm.h>
#include <dsh/plugin.h>
#include <dshlib/text.h>

/* CommonMark with tables and strikethrough. The tree is shallow enough to recurse over. Raw HTML
 * has become text and line breaks, and a link that is not to the web or to mail is gone. */
cmark_node *tree_parse(dsh_str markdown, dsh_error *err);
/* The same, but it drops the cells of a row that go beyond its header, where that one fails. */
cmark_node *tree_parse_loosely(dsh_str markdown, dsh_error *err);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_node, cmark_node_free)

/* `type` is cmark's name for it: "strikethrough", "table", "table_header", "table_row", ... */
bool tree_is(cmark_node *node, const char *type);
bool tree_is_break(cmark_node *node);
bool tree_is_ordered(cmark_node *list);
/* A code block's text without its last line break, and its language, which may be empty. */
dsh_str tree_code(cmark_node *block);
dsh_str tree_language(cmark_node *block);
/* What its info string gives as title="...", or nothing. */
dsh_str tree_code_title(cmark_node *block);

#define EACH_CHILD(child, parent) \
    for (cmark_node *child = cmark_node_first_child(parent); child; child = cmark_node_next(child))

#endif
