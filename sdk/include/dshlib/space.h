/* Shorthands for tools that work on the files of a space. */
#ifndef DSHLIB_SPACE_H
#define DSHLIB_SPACE_H

#include <dsh/commands.h>
#include <dsh/spaces.h>
#include <dshlib/pipeline.h>

/* [start] The row's dsh.spaces/1, made to admit the whole allow-list of dsh/reach.h wherever a row
 * provides that. The plugin needs the first service and uses the second. */
const dsh_spaces_v1 *dsh_ctx_reachable(dsh_ctx *ctx);

/* Claims the real path of `path`. One that is outside the space or protected denies the call. */
int dsh_call_claim_path(dsh_call *call, const dsh_spaces_v1 *spaces, const char *path,
                        dsh_access access, dsh_error *err);
/* A real path as results show it: relative, if it lies in the space. */
const char *dsh_call_shown_path(const dsh_call *call, const char *real);

/* Whether a path pattern names a real path, or a folder above it. A pattern is absolute, below
 * "~/", relative to `root`, or a name without a slash, which may be at any depth. Its '*' crosses
 * slashes. */
bool dsh_path_matches(const char *pattern, const char *root, const char *real);
/* The same for a pattern that holds something back, and so errs towards a match. It also ignores
 * letter case, follows the links that it names, counts from the repository's top, and takes lists,
 * braces, quotes and other programs' spellings for what they mean there. */
bool dsh_path_may_match(const char *pattern, const char *root, const char *real);

/* Runs each hidden command whose name has this prefix, in the call's session and at its root. Any
 * of them may refuse what is about to happen to the space. */
int dsh_space_vetoes(dsh_ctx *ctx, const char *prefix, const dsh_invocation *call, dsh_error *err);

/* The vetoes against sending a person's front end a file that is not text. */
#define DSH_OPAQUE_VETO "opaque-veto "

/* The nearest folder, from `folder` up, that has a .git. To be freed; NULL if there is none. */
char *dsh_git_top(const char *folder);

/* A file that instructs the agent. One in a repository may be a link, so it is held to `confine`
 * and to the protected paths. The user's own have no `confine`. */
typedef struct dsh_agent_file {
    const char *path, *confine;
} dsh_agent_file;

/* Appends its decoded text, with LF line ends. Past `max` bytes it fails with too_large,
 * and still appends the start. */
int dsh_agent_file_read(const dsh_spaces_v1 *spaces, dsh_session *session, dsh_agent_file file,
                        size_t max, dsh_buf *text, dsh_error *err);
/* Visits the entries of .agents/KIND in `root`, in its repository's top and in the user's home
 * directory, and then those of KIND in dshc's home. Each folder's come by name. */
void dsh_agent_files_each(dsh_ctx *ctx, const char *root, const char *kind,
                          void (*visit)(void *data, dsh_agent_file entry), void *data);
/* The same for another agent's `folder`, such as ".claude/skills", in the first three places. */
void dsh_agent_files_each_in(const char *root, const char *folder,
                             void (*visit)(void *data, dsh_agent_file entry), void *data);
/* The same for the entries of one folder. */
void dsh_agent_folder_each(dsh_agent_file folder, void (*visit)(void *data, dsh_agent_file entry),
                           void *data);

/* Turns bytes into what may leave a tool: valid UTF-8 that has passed the filters. Returns 1 if
 * they redacted something. */
int dsh_make_showable(dsh_ctx *ctx, dsh_buf *text, dsh_error *err);

#endif
