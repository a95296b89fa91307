#ifndef TOOL_SEARCH_SEARCH_H
#define TOOL_SEARCH_SEARCH_H

#include <dshlib.h>
#include <dshlib/process.h>
#include <dshlib/space.h>

enum {
    RESULT_BYTES = 40 << 10,
    MAX_RIPGREP_BYTES = 256 << 20,
};

struct search {
    dsh_ctx *ctx;
    const dsh_process_v1 *process;
    const dsh_spaces_v1 *spaces;
};

/* Claims the call's `path`. */
int search_prepare(void *data, dsh_call *call, dsh_error *err);
/* Appends the real path of that argument, which must be a file or a folder. */
int search_target(const struct search *search, dsh_call *call, dsh_buf *real, dsh_error *err);

int find_ripgrep(const struct search *search, const char *root, dsh_buf *path, dsh_error *err);
/* [blocks] Runs ripgrep with `options`. Finding nothing is no failure. Code: invalid_pattern. */
int search_ripgrep(const struct search *search, dsh_call *call, const char *const *options,
                   dsh_str input, dsh_process_output *output, dsh_error *err);
/* [blocks] Runs it over `target` with options that make it list files. Returns their real paths,
 * which point into `output`. They have not been checked against the protected paths. */
GPtrArray *search_files(const struct search *search, dsh_call *call, const char *target,
                        const char *const *options, dsh_process_output *output, dsh_error *err);
/* Appends a path as the model reads it, so that one name cannot read as two. */
void search_show_path(dsh_buf *text, const char *path);

/* In names.c. Drops the paths that do not match below `folder`, and leaves the rest in any order.
 * Code: invalid_pattern. */
int names_keep_matching(GPtrArray *paths, const char *glob, const char *folder,
                        const dsh_call *call, dsh_error *err);
/* A ripgrep option that defines the file type "wanted": all names that can match, and
 * maybe more. */
char *names_as_type(const char *glob);

extern const dsh_tool grep_tool, glob_tool;

#endif
