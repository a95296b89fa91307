/* One attempt's reply, put together from a provider's deltas and logged as it grows. */
#ifndef LLM_REPLY_H
#define LLM_REPLY_H

#include <dsh/llm-blocks.h>
#include <dshlib.h>

struct reply {
    dsh_llm_stream stream;
    const dsh_llm_request *request;
    GArray *blocks;      /* in the order in which they came */
    guint logged_blocks; /* those before this index are whole in the log's chunks */
    dsh_buf usage;
    GHashTable *call_ids;
    size_t bytes, opaque_bytes, max_bytes; /* the first includes the second */
    int64_t next_chunk_ms;
    bool unlogged, cut_off;
    bool retryable;
    int64_t retry_after_ms;
};

extern const dsh_llm_blocks_v1 reply_blocks;

void reply_init(struct reply *reply, const dsh_llm_request *request, size_t max_bytes);
void reply_clear(struct reply *reply);
/* Logs the deltas that are left. */
int reply_log_rest(struct reply *reply, dsh_error *err);
/* Fails if a reply that came to its end is no answer. Codes: empty_reply, reply_too_large. */
int reply_check(const struct reply *reply, dsh_error *err);
/* Appends {content, usage?, finish}. Only a `whole` reply keeps its calls and its usage. */
void reply_write(const struct reply *reply, bool whole, dsh_buf *json);

#endif
