/* Subagents: sessions that work for another one, with its folder and never more than its rights. */
#ifndef DSH_SUBAGENTS_H
#define DSH_SUBAGENTS_H

#include <dsh/sessions.h>

#define DSH_SUBAGENTS_V1 "dsh.subagents/1"
typedef struct dsh_subagents_v1 dsh_subagents_v1;
struct dsh_subagents_v1 {
    /* Starts a child of `parent`, and returns it for you to release. `request` is {description,
     * prompt, fork?, background?, sessionId?}. `sessionId` names a child that exists, which is then
     * sent the prompt. The parent's agent is told when a background child ends; wait for any other.
     * Codes: depth_limit, too_many_subagents. */
    dsh_session *(*start)(const dsh_subagents_v1 *self, dsh_session *parent, dsh_str request,
                          dsh_error *err);
    /* [blocks] As the agent service's `wait`. */
    int (*wait)(const dsh_subagents_v1 *self, dsh_session *child, dsh_cancel *cancel,
                dsh_buf *answer, dsh_error *err);
};

#endif
