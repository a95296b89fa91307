/* Splits a bash command for the approval rules. */
#ifndef TOOL_SHELL_SPLIT_H
#define TOOL_SHELL_SPLIT_H

#include <dshlib.h>

/* Appends the sub-commands as a JSON array, each with its words one space apart. Appends null
 * unless the command is plain words and quotes, joined by &&, ||, |, ; and line breaks. */
void split_command(const char *command, dsh_buf *json);
/* Adds one literal word to such a sub-command, in quotes if it needs them. */
void split_add_word(dsh_buf *line, const char *word);

#endif
