/* The commands for those who write and install plugins. Each takes the row's context as
 * its data. */
#ifndef PLUGIN_KIT_KIT_H
#define PLUGIN_KIT_KIT_H

#include <dsh/host.h>
#include <dshlib.h>
#include <dshlib/process.h>

#define LINE_MARK "\x1e" /* sets the lines of probe.c apart from what a plugin prints */

extern const dsh_command_v1 new_command, check_command, probe_command, add_command, remove_command,
    catalog_command;

/* new.c: fails unless it is 2 to 64 lower-case letters, digits and hyphens. */
int check_name(const char *name, dsh_error *err);

/* check.c */
/* [blocks] Runs this same program, with `home` as its home. */
int run_dshc(dsh_ctx *ctx, const char *home, const char *const *args, dsh_cancel *cancel,
             dsh_process_output *output, dsh_error *err);
/* [blocks] Checks a library or a project, and appends {ok, id?, checks: [{name,
 * status, detail}]}. */
int check_path(dsh_ctx *ctx, const char *path, dsh_cancel *cancel, dsh_buf *report, dsh_error *err);
void check_render(dsh_str report, dsh_buf *text);
/* The libraries in a project's build folder. Fails if there are none. */
GPtrArray *project_libraries(const char *project, dsh_error *err);

/* files.c */
int copy_file(const char *from, const char *to, dsh_error *err);
/* `text` with each mention of the path `copy` changed to `original`. Free it with g_free. */
char *name_original(const char *text, const char *copy, const char *original);

/* symbols.c: appends the names that a library defines for others, a space before each. */
int list_exports(const char *path, dsh_buf *names, dsh_error *err);

#endif
