/* Moments in a session that neither the agent's hooks nor the tool pipeline's show. */
#ifndef DSH_MOMENTS_H
#define DSH_MOMENTS_H

#include <dsh/agent.h>

/* Point, without keys. Either function may be NULL, and neither can stop what it hears of. */
#define DSH_MOMENTS_V1 "dsh.moments/1"
typedef struct dsh_moments_v1 {
    /* [blocks] The history is about to be compacted. `cause` is pressure, overflow or user. */
    void (*compacting)(void *data, const dsh_turn *turn, const char *cause);
    /* A person is about to be asked (dsh/approvals.h). `session` may be NULL. It must not block. */
    void (*asking)(void *data, dsh_session *session, const char *kind, dsh_str request);
} dsh_moments_v1;

#endif
