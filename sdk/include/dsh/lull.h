/* Time that would otherwise be idle, in which a row can get ready for what probably comes next.
 * A lull may never come, so nothing may depend on one. */
#ifndef DSH_LULL_H
#define DSH_LULL_H

#include <dsh/agent.h>

/* Point, without keys. Either function may be NULL. Each runs on a thread of its own. */
#define DSH_LULL_V1 "dsh.lull/1"
typedef struct dsh_lull_v1 {
    /* [blocks] The agent has waited a while for a reply, in a step after the turn's first. The
     * turn's `cancel` fires when the reply ends, and its calls start only after this
     * has returned. */
    void (*model_thinks)(void *data, const dsh_turn *turn);
    /* [blocks] A person has begun to type a message for this model. */
    void (*person_types)(void *data, const dsh_model *model, dsh_cancel *cancel);
} dsh_lull_v1;

#endif
