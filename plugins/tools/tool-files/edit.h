/* Replacing text in a file's bytes. LF and CRLF match each other; all else is literal. */
#ifndef TOOL_FILES_EDIT_H
#define TOOL_FILES_EDIT_H

#include <dshlib.h>

struct edit {
    dsh_str old_text, new_text; /* the first is not empty */
    bool replace_all;
};

/* Appends `text` with the edit made, and returns the number of replacements. Bytes outside the
 * matches stay, and new lines end as the lines that they replace do. Errors quote `text`. Codes:
 * no_match, ambiguous_match, no_change, too_large. */
long edit_apply(const struct edit *edit, dsh_str text, size_t max, dsh_buf *out, dsh_error *err);

/* For text in an unknown encoding: the line of a match that could begin or end inside a character,
 * or 0 if there is none. */
int edit_splitting_line(const struct edit *edit, dsh_str text);

#endif
