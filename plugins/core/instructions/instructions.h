/* AGENTS.md and CLAUDE.md. */
#ifndef INSTRUCTIONS_H
#define INSTRUCTIONS_H

#include <dshlib.h>
#include <dshlib/space.h>

struct instructions {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces, *reachable;
    size_t max_bytes;
    dsh_projection *cached, *told;
};

/* gather.c. Both append each file that they find, after a blank line, and a line for each fault. */

/* The home's files, and those from the git root down to the session's root. */
void gather_general(const struct instructions *instructions, dsh_session *session, dsh_buf *text,
                    dsh_buf *faults);
/* Those of one folder below the session's root. */
void gather_subfolder(const struct instructions *instructions, dsh_session *session,
                      const char *folder, dsh_buf *text, dsh_buf *faults);
/* Tells the user, but not again for each subagent. */
void gather_report(const struct instructions *instructions, dsh_session *session, dsh_str faults);

/* mentions.c */

/* The paths that a Markdown text names with an @, outside code and comments. To be freed. */
GPtrArray *mentions_find(dsh_str text);

/* subfolders.c */

/* [start] Has a subfolder's files sent when the model first touches it. */
void subfolders_listen(struct instructions *instructions);

#endif
