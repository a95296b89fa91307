/* A session as people read it, worked out once for every front end.
 *
 * An entry is {kind, seq, time, turn?, step?} and, by its kind:
 *   user       text, images: [attachment], references: [name]
 *   context    text, source          said by the runtime or a plugin; usually folded away
 *   delta      text, reasoning       part of a reply; the step's assistant entry replaces them all
 *   assistant  text, reasoning, interrupted, usage?
 *   call       callId, name, subject, arguments
 *   result     callId, name, text, isError, durationMs, value     value: short members, and `diff`
 *              failed                an error, or a command that did not exit 0
 *   notice     text, level: "info"|"warning"|"error", voids?   voids: drop the step's deltas
 *   end        reason, text          of a turn; text is empty if it completed
 * Texts of calls and results are cut at 16 KiB. */
#ifndef DSH_TRANSCRIPT_H
#define DSH_TRANSCRIPT_H

#include <dsh/sessions.h>

#define DSH_TRANSCRIPT_V1 "dsh.transcript/1"
typedef struct dsh_transcript_v1 dsh_transcript_v1;
struct dsh_transcript_v1 {
    /* Appends the event's entry, if it has one. It takes no lock, so a listener may call it. */
    bool (*entry)(const dsh_transcript_v1 *self, const dsh_event *event, dsh_buf *json);
    /* Appends {entries, first, end}: the newest entries before seq `end`, oldest first, that fit
     * both limits, and at least one. `first` is the `end` of the page before; 0 if there is none.
     * Deltas appear only for a reply that has not been logged whole. */
    int (*page)(const dsh_transcript_v1 *self, dsh_session *session, int64_t end,
                size_t max_entries, size_t max_bytes, dsh_buf *json, dsh_error *err);
    /* Appends {id, root, project, title, model, setup, archived, events, blank, createdAt,
     * parentSession?, origin?}. It reads only a few events. */
    void (*summary)(const dsh_transcript_v1 *self, dsh_session *session, dsh_buf *json);
    /* Appends {turns, steps, toolCalls, inputTokens, outputTokens, cacheReadTokens,
     * reasoningTokens, cacheHitRate, contextTokens, contextWindow, llmMs, toolMs, ttftMs,
     * ttftSteps, decodeMs, decodeTokens}. Times are sums, and toolMs has no waits for approval.
     * Never call it from a session listener. */
    int (*stats)(const dsh_transcript_v1 *self, dsh_session *session, dsh_buf *json,
                 dsh_error *err);
};

#endif
