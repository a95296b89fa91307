/* The state machine: what a record's state is, what may be done in it, and what is said of it. */
#ifndef WORKTREE_STATE_H
#define WORKTREE_STATE_H

#include <dshlib/json.h>

enum state {
    STATE_WORKING,
    STATE_READY,
    STATE_PREVIEW,
    STATE_DETACHED,
    STATE_FINALIZED,
    STATE_RETAINED,
    STATE_DELIVERED,
    STATE_DISCARDED,
    /* These are phases that hide the delivery state. */
    STATE_PREPARING,
    STATE_MUTATING,
    STATE_RECOVERY,
    STATE_UNKNOWN,
};

/* In the order in which they are offered. */
enum verb {
    VERB_RESOLVE,
    VERB_PREVIEW,
    VERB_FINALIZE,
    VERB_ROLLBACK,
    VERB_DIFF,
    VERB_READY,
    VERB_FINISH,
    VERB_PREFLIGHT,
    VERB_CHECKPOINT,
    VERB_CONTINUE,
    VERB_RECOVER,
    VERB_CLEANUP,
    VERB_RETAIN,
    VERB_NEXT,
    VERB_DISCARD,
    VERB_REMOVE,
    VERB_STATUS,
    VERB_LIST,
    VERB_CREATE,
    VERB_COUNT,
};

enum state state_of(const cJSON *record);
const char *state_name(enum state state);
/* The phase that goes with a delivery state while nothing is under way. */
const char *state_phase(enum state state);
enum state state_named(const char *name);
/* Completes "The worktree ...", for the user. */
const char *state_meaning(enum state state);
/* What the model is told; where tools may not write, it is also the reason. */
const char *state_instruction(enum state state);

bool state_is_closed(enum state state);
bool state_lets_tools_write(enum state state);
/* Whether a record keeps others from writing to its Local. */
bool record_holds_slot(const cJSON *record);
/* Whether an operation on it was cut short, or is still running. */
bool record_is_unsettled(const cJSON *record);

const char *verb_name(enum verb verb);
const char *verb_label(enum verb verb);
bool verb_is_allowed(enum verb verb, const cJSON *record);
/* Whether it is a natural next step. */
bool verb_is_offered(enum verb verb, enum state state);

#endif
