/* Slash commands that are not known in advance. */
#ifndef DSH_COMMAND_FALLBACK_H
#define DSH_COMMAND_FALLBACK_H

#include <dsh/commands.h>

/* Point, without keys: takes typed lines that name no command, such as a project's own prompts. */
#define DSH_COMMAND_FALLBACK_V1 "dsh.command-fallback/1"
typedef struct dsh_command_fallback_v1 {
    /* [blocks] `line` has no slash, and `call` no `args` and perhaps no `cwd`. Returns 1 if it has
     * acted on the line, and 0 if it does not know the name either. */
    int (*run_line)(void *data, const char *line, const dsh_invocation *call, dsh_error *err);
} dsh_command_fallback_v1;

#endif
