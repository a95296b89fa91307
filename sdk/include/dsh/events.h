/* The types of event in a session's log, each with its data. A plugin may log types of its own,
 * and a reader skips a type that it does not know. */
#ifndef DSH_EVENTS_H
#define DSH_EVENTS_H

#include <dsh/base.h>

/* Turns and steps. A step is one reply and its calls. */

/* {turn} */
#define DSH_EVENT_TURN_START "turn/start"
/* {turn, reason: {kind}}: completed, aborted, blocked, error, max-tokens or interrupted. */
#define DSH_EVENT_TURN_END "turn/end"
/* {turn, note}: this turn and the later ones are undone. Before the next turn starts, the note
 * takes their place in the history. A `turn` of 0 withdraws the mark. */
#define DSH_EVENT_TURN_UNDONE "turn/undone"
/* {turn, step} */
#define DSH_EVENT_STEP_START "step/start"
/* {turn, step} */
#define DSH_EVENT_STEP_END "step/end"

/* The history, which is what the model sees. */

/* {id, role, content, source: {kind}}, where the kind is user or plugin. */
#define DSH_EVENT_USER_MESSAGE "user/message"
/* {message, usage, interrupted?}: a whole reply. */
#define DSH_EVENT_ASSISTANT_MESSAGE "assistant/message"
/* {message, error?: {code}, meta}, where `meta` has the tool, its duration and a short value. */
#define DSH_EVENT_TOOL_RESULT "tool/result"

/* On the way to the history. */

/* {inserted, placement} or {removedId}: a message began or ceased to wait for its turn. */
#define DSH_EVENT_INBOX_SPLICED "agent/inbox/spliced"
/* {chunk}: a text-delta or a reasoning-delta of the reply that is streaming. */
#define DSH_EVENT_ASSISTANT_CHUNK "assistant/chunk"
/* {callId, name, arguments}, with the arguments as JSON in a string. */
#define DSH_EVENT_TOOL_CALL "tool/call"

/* Requests to the model. */

/* {header, reason}: the model, the system prompt and the tools, whenever they change. */
#define DSH_EVENT_REQUEST_HEADER "request/header"
/* {provider, model, contextWindow}, after each header. */
#define DSH_EVENT_REQUEST_CONTEXT "request/context"
/* {turn, step, attempt, delayMs, code, message}: a new attempt voids the step's chunks so far. */
#define DSH_EVENT_LLM_RETRY "llm/retry"
/* {provider, state, failures}: the breaker opened or closed. */
#define DSH_EVENT_LLM_CIRCUIT "llm/circuit"
/* {turn, provider, model, chosen, code}: the rest of the turn goes to that model, not `chosen`. */
#define DSH_EVENT_LLM_FALLBACK "llm/fallback"
/* {provider, model, sessionId, usage?} of a request that gave this session no whole reply: a
 * summary's, a subagent's, or one that was stopped or broke off. */
#define DSH_EVENT_LLM_USAGE "llm/usage"

/* Approvals. */

/* {callId, ...}: a person is asked about a call. */
#define DSH_EVENT_APPROVAL_ASKED "approval/asked"
/* {callId, outcome, choice, by?} */
#define DSH_EVENT_APPROVAL_DECIDED "approval/decided"
/* An answer that holds for the rest of the session. */
#define DSH_EVENT_APPROVAL_GRANTED "approval/granted"
/* {ms, sessionId?}: a person has just taken this long over a question. With `sessionId`, it was
 * over any ask of that subagent. */
#define DSH_EVENT_ASK_WAITED "ask/waited"
/* {}: a person let a repeating call go on. */
#define DSH_EVENT_REPEAT_ALLOWED "repeat/allowed"

/* State. The newest event of each type holds. */

/* {title, automatic?} */
#define DSH_EVENT_SESSION_TITLE "session/title"
/* {root, space?}: the folder that the session works in. */
#define DSH_EVENT_SESSION_SPACE "session/space"
/* {root}: the checkout that a worktree's session is listed under, and shows once its own
 * is gone. */
#define DSH_EVENT_SESSION_PROJECT "session/project"
/* {archived} */
#define DSH_EVENT_SESSION_ARCHIVED "session/archived"
/* {provider, model, reasoningEffort?} */
#define DSH_EVENT_MODEL_SELECTED "model/selected"
/* {id} */
#define DSH_EVENT_SETUP_SELECTED "setup/selected"
/* {id}: the default when the session began, which holds until a setup is selected. */
#define DSH_EVENT_SETUP_DEFAULT "setup/default"
/* {preset} */
#define DSH_EVENT_PERMISSION_PRESET "permission/preset"
/* {allow_hosts?, allow_read?, allow_write?}: what is granted for the rest of the session. */
#define DSH_EVENT_GRANT_STATE "grant/state"
/* {active, plan?} */
#define DSH_EVENT_PLAN_MODE "plan/mode"
/* The goal that the session works towards, and how far it is. */
#define DSH_EVENT_GOAL_STATE "goal/state"
/* {todos} */
#define DSH_EVENT_TODO_WRITE "todo/write"
/* {turn}: in this turn, which reviews changes, tools may only read. */
#define DSH_EVENT_REVIEW_TURN "review/turn"
/* {maxTokens, maxCost, times} */
#define DSH_EVENT_BUDGET_SET "budget/set"

/* Compaction. */

/* {cause} */
#define DSH_EVENT_COMPACTION_START "compaction/start"
/* {summary} */
#define DSH_EVENT_COMPACTION_SUMMARY "compaction/summary"
/* {tokensBefore, tokensAfter, contextWindow, error?} */
#define DSH_EVENT_COMPACTION_END "compaction/end"

/* Files, and work that runs beside the turn. */

/* {path, hash} of a file as the model last saw it. */
#define DSH_EVENT_FILE_OBSERVED "file/observed"
/* {values: [{rule, length, head, tail, digest}]}: keyed hashes of secrets that DLP has found. */
#define DSH_EVENT_DLP_SEEN "dlp/seen"
/* {turn, callId, count, files: [{path, status, note?, patch}]}: what a command has changed. */
#define DSH_EVENT_FILE_CHANGED "file/changed"
/* {jobId, status}: running, ended or killed. An end also has {command, failed, exitCode, summary,
 * durationMs, output}, with the last lines of the output. */
#define DSH_EVENT_JOB_STATUS "job/status"
/* {sessionId, description, background, status} */
#define DSH_EVENT_SUBAGENT_STATE "subagent/state"
/* {definition} */
#define DSH_EVENT_WORKFLOW_START "workflow/start"
/* One agent of a workflow, with its session and its `answer`. */
#define DSH_EVENT_WORKFLOW_AGENT "workflow/agent"
/* {} */
#define DSH_EVENT_WORKFLOW_END "workflow/end"

/* For people only. */

/* {level, text} */
#define DSH_EVENT_SESSION_NOTICE "session/notice"
/* {seq, rating, note?} about the reply at `seq`. */
#define DSH_EVENT_MESSAGE_FEEDBACK "message/feedback"

/* Marks in the log itself. */

/* {}: ends the events that a fork or a subagent inherited. */
#define DSH_EVENT_SESSION_END_SEED "session/end-seed"
/* {was?}: stands, in a repaired copy, for an event that could not be read. `was` is its type, given
 * only if that is known and has no bearing on the session's rights. */
#define DSH_EVENT_SESSION_LOST "session/lost"

#endif
