#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include <dsh/host.h>
#include <dshlib.h>

struct commands {
    dsh_commands_v1 table;
    dsh_main_v1 main;
    dsh_ctx *ctx;
};

/* What the words of a command line say, besides the command's own arguments. */
struct common_options {
    bool json, help;
    const char *session; /* borrowed from the words */
};

/* run.c */
int command_run(dsh_ctx *ctx, const dsh_hook *hook, dsh_invocation *call, dsh_buf *result,
                dsh_buf *text, dsh_error *err);

/* find.c */
cJSON *command_schema(const dsh_command_v1 *command);
/* The command that the first one or two words name; `*words` moves past them. */
const dsh_hook *command_find(const dsh_hooks *all, const char *const **words);
/* Fails with the nearest name. */
int command_unknown(dsh_ctx *ctx, const char *const *words, const char *prefix, dsh_error *err);

/* args.c: appends the words as a JSON object. With `common` at NULL they come from a typed line. */
int args_from_words(const dsh_command_v1 *command, const char *const *words,
                    struct common_options *common, dsh_buf *json, dsh_error *err);
/* Splits a typed line. Text for a last "..." argument stays as it was typed, quotes and all. */
GStrv args_split_line(const dsh_command_v1 *command, const char *line, dsh_error *err);
/* A positional's property name, to be freed. */
char *args_positional_name(const char *positional);

/* help.c */
void help_usage(const dsh_command_v1 *command, dsh_buf *text);
void help_command(const dsh_command_v1 *command, const char *prefix, dsh_buf *text);
/* The commands whose name starts with the word `group`. False if there are none. */
bool help_list(const dsh_hooks *all, const char *group, bool in_shell, dsh_buf *text);
extern const dsh_command_v1 help_command_entry;

/* shell.c */
int shell_run(const dsh_main_v1 *self, const char *const *argv, dsh_cancel *interrupt);

#endif
