/* Texts that look the same and are not: they differ by a no-break space, a curly quote, or the form
 * of an accent. All texts here are valid UTF-8. */
#ifndef TOOL_FILES_LOOKALIKE_H
#define TOOL_FILES_LOOKALIKE_H

#include <dshlib.h>

/* Appends a form that look-alikes share. Lines keep their numbers. */
void lookalike_fold(dsh_buf *out, dsh_str text);
/* Appends a sentence that names the look-alikes which only one of the two texts has. */
void lookalike_explain(dsh_buf *out, dsh_str found, dsh_str given);

#endif
