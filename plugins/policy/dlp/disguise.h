/* Ordinary commands show a secret in forms that no pattern knows. These undo them. */
#ifndef POLICY_DISGUISE_H
#define POLICY_DISGUISE_H

#include "pattern.h"

/* Appends the text without a terminal's colour codes, and without the NULs or U+FFFD that stand
 * between the letters of UTF-16. Returns false, and appends nothing, if it has none of them. */
bool disguise_strip(dsh_str text, dsh_buf *plain);
/* Turns spans in that plain text, which lie `stride` bytes apart, into spans of `text`. */
void disguise_restore(dsh_str text, struct span *first, size_t count, size_t stride);

/* Finds the next run of base64 after `run`, which starts zeroed, that holds text. It may go over
 * several lines. The text replaces `decoded`. */
bool disguise_next_base64(dsh_str text, struct span *run, dsh_buf *decoded);

#endif
