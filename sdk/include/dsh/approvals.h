/* The user's permission rules, and the questions that wait for a person. */
#ifndef DSH_APPROVALS_H
#define DSH_APPROVALS_H

#include <dsh/tools.h>

#define DSH_PRESET_READ_ONLY "read-only"
#define DSH_PRESET_WORKSPACE_WRITE "workspace-write"
#define DSH_PRESET_AUTO "auto"
#define DSH_PRESET_FULL_ACCESS "danger-full-access"

#define DSH_PERMISSIONS_V1 "dsh.permissions/1"
typedef struct dsh_permissions_v1 dsh_permissions_v1;
struct dsh_permissions_v1 {
    /* The preset in force in a session, or for a call in `root` without one. Static. */
    const char *(*preset)(const dsh_permissions_v1 *self, dsh_session *session, const char *root);
};

/* A tool's `prepare` can annotate its call for the rules:
 *   "sandbox"   "full" if every protected path holds, "partial" if not; absent if unconfined
 *   "subjects"  the sub-commands that a rule such as bash(git *) must each match, as an array of
 *               strings; null if the command was not fully understood
 *   "remember"  {session?, always?}: labels of lasting answers to an ask that only a person can
 *               answer. The one that they choose becomes the call's "remembered" note, and whoever
 *               offered it keeps it. */
#define DSH_APPROVALS_V1 "dsh.approvals/1"
typedef struct dsh_approvals_v1 dsh_approvals_v1;
struct dsh_approvals_v1 {
    /* [blocks] For the pipeline: gets an answer to a call's ask, and logs both. Appends who allowed
     * it. Fails with DSH_E_DENIED, DSH_E_UNATTENDED or DSH_E_CANCELLED. */
    int (*approve)(const dsh_approvals_v1 *self, dsh_call *call, dsh_str preview, dsh_buf *approver,
                   dsh_error *err);
};

/* A pending ask is {id, kind, sessionId?, subagent?: {sessionId, title}, request}. For a subagent,
 * `sessionId` is its owner's.
 *
 * An approval's request is {toolName, callId, arguments, reason, rule, personOnly, grants?,
 * preview?: {kind, text}, choices: [{id, label}]}. The ids are among once, session, auto, always
 * and deny, and `arguments` is JSON inside a string. Its answer is {choice, by: "person"|"flag",
 * reason?}, and the model hears a denial's reason.
 *
 * A question's request is {questions: [{id, question, header?, detail?, multiSelect?, intent?,
 * options?: [{label, description?}]}]}. Its answer is {answers: [{id, selected: [label], custom?}]}
 * or {cancelled: true}.
 *
 * To either, {unavailable: true} says that nobody is there. */
#define DSH_ASKS_V1 "dsh.asks/1"
typedef struct dsh_asks_v1 dsh_asks_v1;
struct dsh_asks_v1 {
    /* [blocks] Waits for the first answer. Fails with DSH_E_UNATTENDED or DSH_E_CANCELLED. */
    int (*ask)(const dsh_asks_v1 *self, dsh_session *session, const char *kind, dsh_str request,
               dsh_cancel *cancel, dsh_buf *answer, dsh_error *err);
    /* Codes: not_pending, bad_answer. */
    int (*answer)(const dsh_asks_v1 *self, const char *id, dsh_str answer, dsh_error *err);
    /* Appends the pending asks as an array, oldest first. */
    void (*pending)(const dsh_asks_v1 *self, dsh_buf *json);
};

/* A front end lets nothing answer an ask until it has been on show for this long, since input that
 * was already on its way was meant for something else. */
#define DSH_ASK_GRACE_MS 500

/* Point, without keys: a front end through which someone can answer. Both are called on the
 * asking thread, with no lock held. */
#define DSH_ATTENDANT_V1 "dsh.attendant/1"
typedef struct dsh_attendant_v1 {
    /* Returns true if it has answered or will. `cancel` is the asker's, for one that blocks. */
    bool (*asked)(void *data, dsh_str ask, dsh_cancel *cancel);
    /* Optional. `answer` is empty if the ask was cancelled. */
    void (*resolved)(void *data, dsh_str ask, dsh_str answer);
} dsh_attendant_v1;

#endif
