#include "state.h"

#define RECOVERY_INSTRUCTION "Recovery is needed. Change and delete nothing."
#define FROZEN_INSTRUCTION "Frozen until the user cleans up."
#define BUSY_INSTRUCTION "The user is moving the work. Change nothing until that has ended."

static const struct {
    const char *name, *phase, *meaning, *instruction;
} states[] = {
    [STATE_WORKING] = {"working", "ready", "is being worked in",
                       "When validated, call worktree_ready_for_review last; put the report only "
                       "there."},
    [STATE_READY] = {"ready_for_review", "ready", "is ready for review",
                     "Review pending. Discuss freely; call worktree_resume_revision before any "
                     "edit."},
    [STATE_PREVIEW] = {"preview_active", "ready", "is previewed in Local",
                       "A preview is in Local. Change nothing; the user decides."},
    [STATE_DETACHED] = {"preview_detached", "ready", "has a preview that Local has moved away from",
                        RECOVERY_INSTRUCTION},
    [STATE_FINALIZED] = {"finalized", "finalized", "is delivered, but not yet cleaned up",
                         FROZEN_INSTRUCTION},
    [STATE_RETAINED] = {"retained", "retained", "is delivered, and its folder is kept",
                        FROZEN_INSTRUCTION},
    [STATE_DELIVERED] = {"delivered", "discarded", "is delivered and cleaned up",
                         "Call worktree_begin_next_iteration before any edit."},
    [STATE_DISCARDED] = {"discarded", "discarded", "is discarded",
                         "The user has discarded this worktree. Change nothing."},
    [STATE_PREPARING] = {"preparing", "preparing", "is being created", BUSY_INSTRUCTION},
    [STATE_MUTATING] = {"mutating", "mutating", "is in the middle of an operation",
                        BUSY_INSTRUCTION},
    [STATE_RECOVERY] = {"recovery_required", "recovery_required", "needs recovery",
                        RECOVERY_INSTRUCTION},
};

enum {
    WORKING = 1 << STATE_WORKING,
    READY = 1 << STATE_READY,
    PREVIEW = 1 << STATE_PREVIEW,
    DETACHED = 1 << STATE_DETACHED,
    FROZEN = 1 << STATE_FINALIZED | 1 << STATE_RETAINED,
    DELIVERED = 1 << STATE_DELIVERED,
    CLOSED = DELIVERED | 1 << STATE_DISCARDED,
    STUCK = 1 << STATE_PREPARING | 1 << STATE_MUTATING | 1 << STATE_RECOVERY,
    LIVE = WORKING | READY | PREVIEW,
    ANY = LIVE | DETACHED | FROZEN | CLOSED | STUCK,
};

static const struct {
    const char *name, *label;
    unsigned allowed, offered;
} verbs[VERB_COUNT] = {
    [VERB_RESOLVE] = {"resolve", "Have the agent resolve it", WORKING | READY, WORKING | READY},
    [VERB_PREVIEW] = {"preview", "Preview in Local", READY, READY},
    [VERB_FINALIZE] = {"finalize", "Accept as one commit", PREVIEW | DETACHED, PREVIEW | DETACHED},
    [VERB_ROLLBACK] = {"rollback", "Take the preview back", PREVIEW | DETACHED, PREVIEW | DETACHED},
    [VERB_DIFF] = {"diff", "Show the changes", LIVE | DETACHED | FROZEN, LIVE},
    [VERB_READY] = {"ready", "Mark as ready for review", WORKING | READY, WORKING},
    [VERB_FINISH] = {"finish", "Commit without a preview", LIVE, WORKING | READY},
    [VERB_PREFLIGHT] = {"preflight", "Check for conflicts", WORKING | READY, READY},
    [VERB_CHECKPOINT] = {"checkpoint", "Save a checkpoint and go on", LIVE, READY | PREVIEW},
    [VERB_CONTINUE] = {"continue", "Go back to work", WORKING | READY, READY},
    [VERB_RECOVER] = {"recover", "Try recovery again", ANY, DETACHED | STUCK},
    [VERB_CLEANUP] = {"cleanup", "Remove the folder", FROZEN, FROZEN},
    [VERB_RETAIN] = {"retain", "Keep the folder", FROZEN, FROZEN},
    [VERB_NEXT] = {"next", "Start the next iteration", DELIVERED, DELIVERED},
    [VERB_DISCARD] = {"discard", "Discard", LIVE | FROZEN, LIVE},
    [VERB_REMOVE] = {"remove", "Remove", LIVE | FROZEN | CLOSED, 0},
    [VERB_STATUS] = {"status", "Show the state", ANY, 0},
    [VERB_LIST] = {"list", "List the worktrees", ANY, 0},
    [VERB_CREATE] = {"create", "Create a worktree", ANY, 0},
};

enum state state_named(const char *name)
{
    enum state state = STATE_WORKING;

    while (state < STATE_UNKNOWN && !dsh_same(states[state].name, name))
        state++;
    return state;
}

enum state state_of(const cJSON *record)
{
    const char *phase = dsh_json_string(record, "phase", NULL);
    enum state delivery = state_named(dsh_json_string(record, "delivery", NULL));

    if (delivery >= STATE_PREPARING)
        return STATE_UNKNOWN;
    if (dsh_same(phase, states[delivery].phase))
        return delivery;
    return state_named(phase) >= STATE_PREPARING ? state_named(phase) : STATE_UNKNOWN;
}

const char *state_name(enum state state)
{
    return states[state].name;
}

const char *state_phase(enum state state)
{
    return states[state].phase;
}

const char *state_meaning(enum state state)
{
    return states[state].meaning;
}

const char *state_instruction(enum state state)
{
    return states[state].instruction;
}

bool state_is_closed(enum state state)
{
    return 1 << state & CLOSED;
}

bool state_lets_tools_write(enum state state)
{
    return 1 << state & (WORKING | READY);
}

bool record_holds_slot(const cJSON *record)
{
    return dsh_json_get(record, "receipt") &&
           (dsh_json_get(record, "journal") ||
            !dsh_same(dsh_json_string(record, "delivery", NULL), states[STATE_DETACHED].name));
}

bool record_is_unsettled(const cJSON *record)
{
    return state_of(record) != STATE_RECOVERY &&
           (dsh_json_get(record, "journal") ||
            dsh_json_get(dsh_json_get(record, "receipt"), "transient"));
}

const char *verb_name(enum verb verb)
{
    return verbs[verb].name;
}

const char *verb_label(enum verb verb)
{
    return verbs[verb].label;
}

bool verb_is_allowed(enum verb verb, const cJSON *record)
{
    enum state state = state_of(record);

    /* A preview can be taken back whatever has become of the worktree. */
    if (verb == VERB_ROLLBACK && state == STATE_RECOVERY)
        return dsh_json_get(record, "receipt") && !dsh_json_get(record, "journal");
    return verbs[verb].allowed & 1 << state;
}

bool verb_is_offered(enum verb verb, enum state state)
{
    return verbs[verb].offered & 1 << state;
}
