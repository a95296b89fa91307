#ifndef COMPACTION_COMPACTION_H
#define COMPACTION_COMPACTION_H

#include <dshlib.h>

/* One message of the history. */
struct item {
    int64_t seq, tokens;
    bool is_result; /* it cannot be parted from the call before it */
};

/* One compaction. Its sizes are tokens as the provider would count them. */
struct job {
    dsh_ctx *ctx;
    const dsh_llm_v1 *llm;
    const dsh_turn *turn;
    GArray *items;
    int64_t fixed;  /* the system prompt and the tools */
    double density; /* real tokens for each guessed one */
};

/* history.c */
int history_measure(struct job *job, dsh_error *err);
int64_t history_tokens(const struct job *job, size_t from, size_t to);
/* Where a tail of at most `tokens` starts. It always has the newest reply with its results. */
size_t history_tail(const struct job *job, int64_t tokens);
/* Visits the messages from index `from` up to `to`. */
int history_visit(const struct job *job, size_t from, size_t to, dsh_event_visit *visit, void *data,
                  dsh_error *err);

/* prune.c: both are about the long tool results before index `end`. */
int64_t prune_saving(const struct job *job, size_t end);
int prune(const struct job *job, size_t end, dsh_error *err);

/* summary.c: [blocks] Appends the model's summary of the messages before index `end`. */
int summary_write(const struct job *job, size_t end, dsh_buf *summary, dsh_error *err);

/* requests.c: appends the blocks of the user's unfinished requests that lie before index `end`. */
int requests_write(const struct job *job, size_t end, dsh_buf *blocks, dsh_error *err);

/* compact.c */
enum cause {
    CAUSE_PRESSURE,
    CAUSE_OVERFLOW,
    CAUSE_USER,
};

/* The size of a request at which compaction starts. */
int64_t compact_limit(const dsh_model *model);
/* [blocks] Returns 1 if the history is now shorter. A failure leaves it whole. */
int compact(dsh_ctx *ctx, const dsh_turn *turn, enum cause cause, dsh_error *err);

extern const dsh_tool search_tool;

#endif
