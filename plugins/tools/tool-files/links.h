/* The other names of a file that has hard links. */
#ifndef TOOL_FILES_LINKS_H
#define TOOL_FILES_LINKS_H

#include "files.h"

/* [blocks] Whether the file has a name that this call may not write, such as one outside
 * the space. */
bool links_lead_out(const struct files *files, dsh_call *call, const struct text_file *file);

#endif
