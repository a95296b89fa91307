/* Patterns of commands. A command is one sub-command, with its words one space apart. */
#ifndef APPROVALS_MATCH_H
#define APPROVALS_MATCH_H

#include <dshlib.h>

#define WILDCARDS "*?["

/* Only '*' is special. A pattern that ends in " *" also matches without anything there. */
bool match_exactly(const char *pattern, const char *command);
/* For a pattern that holds something back: the program may be named by any path and in any letter
 * case, quotes count for nothing, and "touch:*", as other agents write it, stands for "touch *". */
bool match_widely(const char *pattern, const char *command);
/* Whether a command that does not match might still do what such a pattern names. */
bool match_possibly(const char *pattern, const char *command);
/* Whether a pattern of several sub-commands, as "curl * | tee *", has each among `commands`. */
bool match_chain(const char *pattern, const cJSON *commands);
/* Whether `tool` may be what the MCP client has made of the tool in a rule's `name`. */
bool match_alias(const char *name, const char *tool);

#endif
