/* Models, whatever protocol they speak.
 *
 * A message is {role: "user"|"assistant", content: [block]}, and a block one of
 *   {type: "text"|"reasoning", text}
 *   {type: "tool-call", id, name, arguments}              arguments is JSON inside a string
 *   {type: "tool-result", toolCallId, content, isError}   in a user message
 *   {type: "image", attachment: {attachmentId, mediaType}}   stored in HOME/attachments/ID */
#ifndef DSH_LLM_H
#define DSH_LLM_H

#include <dsh/sessions.h>

typedef struct dsh_model {
    char provider[80]; /* the id of its row */
    char id[160];
    char effort[16];   /* of reasoning; empty for the provider's default */
    char encoding[80]; /* equal for two models exactly when their encoded messages are */
    int64_t context_window, max_tokens;
    bool stand_in; /* nobody chose it: the default model has no key, so the local adapter answers */
} dsh_model;

typedef struct dsh_llm_request {
    const dsh_model *model;
    dsh_str system;
    dsh_str tools;      /* [{name, description, parameters}]; may be empty */
    dsh_str messages;   /* what `encode` appended for each message, in order */
    int64_t max_tokens; /* 0 for the model's */
    /* Optional. Gets llm/retry and llm/circuit, and assistant/chunk if `turn` is above 0. Its owner
     * gets llm/usage {provider, model, usage?, sessionId}, unless the reply is whole and
     * one of its own steps. */
    dsh_session *session;
    int64_t turn, step;
    dsh_cancel *cancel;
    bool once; /* make no second attempt */
} dsh_llm_request;

#define DSH_LLM_V1 "dsh.llm/1"
typedef struct dsh_llm_v1 dsh_llm_v1;
struct dsh_llm_v1 {
    /* The model called `name` (ROW, ROW/MODEL or MODEL); without a name, the one in the session's
     * last model/selected event; without that, the default. */
    int (*select)(const dsh_llm_v1 *self, dsh_session *session, const char *name, dsh_model *model,
                  dsh_error *err);
    /* Appends one message in the provider's form, so that it is serialised only once. */
    int (*encode)(const dsh_llm_v1 *self, const dsh_model *model, dsh_str message, dsh_buf *encoded,
                  dsh_error *err);
    /* [blocks] Asks the model, with retries. Appends {content: [block], usage?, finish: "stop"|
     * "tool-calls"|"max-tokens"}. When cancelled, it fails and still appends what had arrived,
     * without calls. Codes include context_overflow and DSH_E_CANCELLED. */
    int (*complete)(const dsh_llm_v1 *self, const dsh_llm_request *request, dsh_buf *reply,
                    dsh_error *err);
};

/* Where a provider puts one attempt's reply as it arrives. Used from one thread. */
typedef struct dsh_llm_stream dsh_llm_stream;
struct dsh_llm_stream {
    void (*text)(dsh_llm_stream *self, dsh_str delta);
    void (*reasoning)(dsh_llm_stream *self, dsh_str delta);
    /* One whole call. An empty or repeated id is replaced. */
    void (*call)(dsh_llm_stream *self, const char *id, const char *name, dsh_str arguments);
    /* {inputTokens, outputTokens, cacheReadTokens?, cacheWriteTokens?, reasoningTokens?}. The
     * input leaves out what was read from or written to the cache. The newest holds. */
    void (*usage)(dsh_llm_stream *self, dsh_str json);
    /* The reply ended at the token limit. */
    void (*cut_off)(dsh_llm_stream *self);
    /* The coming failure is worth another attempt, after at least this long (0 if not said). */
    void (*retry)(dsh_llm_stream *self, int64_t after_ms);
    /* Call it before each wait. It logs the deltas that are due, and returns the milliseconds
     * after which to call it again, or fails. */
    int (*flush)(dsh_llm_stream *self, dsh_error *err);
};

/* Point, keyed by the provider's row id. */
#define DSH_LLM_PROVIDER_V1 "dsh.llm-provider/1"
typedef struct dsh_llm_provider_v1 {
    /* Fills in the rest of `model` for its `id`, or for the row's default if that is empty. Code:
     * credential_missing, with `model` still filled in. */
    int (*describe)(void *data, dsh_model *model, dsh_error *err);
    /* Appends [{id, efforts: [name], price?}]: the models that the row knows. Any other id passes
     * too. A price is as in budget.json, in US dollars. */
    void (*models)(void *data, dsh_buf *json);
    int (*encode)(void *data, const dsh_model *model, dsh_str message, dsh_buf *encoded,
                  dsh_error *err);
    /* [blocks] One attempt. It succeeds only if the reply came to its proper end. With the code
     * malformed_reply, the model is asked again. */
    int (*stream)(void *data, const dsh_llm_request *request, dsh_llm_stream *stream,
                  dsh_error *err);
} dsh_llm_provider_v1;

#endif
