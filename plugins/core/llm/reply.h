/* One attempt's reply, put together from a provider's deltas and logged as it grows. */
#ifndef LLM_REPLY_H
#define LLM_REPLY_H

#include "llm.h"

struct prose {
    const char *type;
    dsh_buf text;
    size_t logged; /* how much of it is in chunks */
};

struct reply {
    dsh_llm_stream stream;
    const dsh_llm_request *request;
    struct prose text, reasoning;
    struct prose *blocks[2]; /* those that have begun, in that order */
    int block_count;
    dsh_buf calls, usage;
    GHashTable *call_ids;
    size_t bytes, max_bytes;
    int64_t next_chunk_ms;
    bool cut_off;
    bool retryable;
    int64_t retry_after_ms;
};

void reply_init(struct reply *reply, const dsh_llm_request *request, size_t max_bytes);
void reply_clear(struct reply *reply);
/* Logs the deltas that are left. */
int reply_log_rest(struct reply *reply, dsh_error *err);
/* Fails if a reply that came to its end is no answer. Codes: empty_reply, malformed_reply,
 * reply_too_large. */
int reply_check(const struct reply *reply, dsh_error *err);
/* Appends {content, usage?, finish}. Only a `whole` reply keeps its calls. */
void reply_write(const struct reply *reply, bool whole, dsh_buf *json);

#endif
