/* A model provider over HTTP, apart from its protocol: config and presets, streaming, timeouts,
 * refusals and images. A plugin describes its protocol, and calls dsh_provider_start. */
#ifndef DSHLIB_PROVIDER_H
#define DSHLIB_PROVIDER_H

#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dsh/images.h>
#include <dsh/llm-blocks.h>
#include <dshlib/provider-config.h>
#include <dshlib/row.h>

typedef struct dsh_provider dsh_provider;

/* One message on its way into the wire's form. dshlib/wire.h has the helpers for it. */
typedef struct dsh_encoder {
    const dsh_provider *provider;
    const dsh_model *model;
    dsh_buf *out; /* holds the earlier messages, so the new one can join the last */
    bool own;     /* this row's model wrote it */
} dsh_encoder;

/* One request, while its reply streams in. Used from one thread. */
typedef struct dsh_attempt {
    const dsh_provider *provider;
    const dsh_llm_request *request;
    dsh_llm_stream *stream;
    const dsh_llm_blocks_v1 *blocks; /* NULL if the row `llm` keeps no opaque data */
    void *state;                     /* the protocol's; it starts zeroed */
    size_t progress;                 /* the protocol adds to it for each event with content */
    size_t held_bytes;
    bool finished; /* the reply has said why it ends */
    bool cut_off;  /* and that was the limit on tokens */
    bool done;     /* its last event has come */
} dsh_attempt;

typedef struct dsh_protocol {
    const char *name;               /* for messages */
    const char *path;               /* added to base_url */
    const char *key_header;         /* NULL for a bearer token */
    const char *const *headers;     /* may be NULL */
    const char *const *own_members; /* of the body, which extra_body cannot set */
    const char *text_part;          /* the type of a part of a message that is text */

    /* The efforts that go with a value of `thinking`, which may be NULL. */
    const char *const *(*efforts)(const char *thinking);
    void (*write_user)(const dsh_encoder *encoder, dsh_str blocks);
    void (*write_assistant)(const dsh_encoder *encoder, dsh_str blocks);
    void (*write_image)(dsh_buf *out, const char *media_type, const char *base64);
    /* The members that follow `model`, ending in the open array of messages. */
    void (*write_head)(const dsh_provider *provider, const dsh_llm_request *request, dsh_buf *out);
    /* The members that may change between two steps. They follow the messages. */
    void (*write_options)(const dsh_provider *provider, const dsh_llm_request *request,
                          dsh_buf *out);
    void (*write_tool)(dsh_buf *out, dsh_str tool);

    size_t state_size;
    int (*take)(dsh_attempt *attempt, dsh_str event, dsh_error *err);
    /* Both are optional. The first is called when the stream has come to its proper end. */
    int (*finish)(dsh_attempt *attempt, dsh_error *err);
    void (*clear)(void *state);
} dsh_protocol;

/* Read-only once the row has started, but for `refused`. */
struct dsh_provider {
    dsh_ctx *ctx;
    const dsh_protocol *protocol;
    const dsh_http_v1 *http;
    const dsh_credentials_v1 *credentials;
    const cJSON *config, *preset;
    const char *endpoint, *query;
    const char *url_origin; /* the setting that the URL comes from, for messages */
    const char *model;
    const char *key_ref; /* NULL for a server that needs no key */
    const char *fingerprint;

    _Atomic int64_t contacted_at; /* when a request to the server last began or ended */
    pthread_mutex_t lock;
    GHashTable *refused; /* hashes of the images and opaque data that the server would not take */
};

/* What a plugin may put in place of its row's config. Each may be NULL. */
typedef struct dsh_provider_overrides {
    const char *base_url, *url_origin, *model;
} dsh_provider_overrides;

#define DSH_PROVIDER_SERVICES                           \
    .needs = DSH_LIST(DSH_HTTP_V1, DSH_CREDENTIALS_V1), \
    .uses = DSH_LIST(DSH_LLM_BLOCKS_V1, DSH_IMAGES_V1)

/* [start] `protocol` must outlive the row, and `overrides` may be NULL. */
int dsh_provider_start(dsh_ctx *ctx, const dsh_protocol *protocol,
                       const dsh_provider_overrides *overrides, dsh_error *err);

/* The object that has the say on `key` for a model, or NULL: the row's entry in `per_model`, the
 * row, its entry in `served`, and then the first two in its preset. */
const cJSON *dsh_provider_source(const dsh_provider *provider, const char *model, const char *key);
const char *dsh_provider_string(const dsh_provider *provider, const char *model, const char *key,
                                const char *fallback);
int64_t dsh_provider_int(const dsh_provider *provider, const char *model, const char *key,
                         int64_t fallback);
bool dsh_provider_bool(const dsh_provider *provider, const char *model, const char *key,
                       bool fallback);
const cJSON *dsh_provider_get(const dsh_provider *provider, const char *model, const char *key);

/* A shipped preset, as {plugin, summary, config, ...}. Code: DSH_E_CONFIG. */
cJSON *dsh_preset_read(const dsh_ctx *ctx, const char *name, dsh_error *err);
/* The names of the shipped presets, sorted. */
GPtrArray *dsh_preset_names(const dsh_ctx *ctx);
/* Appends the header that carries the key. `name` is NULL for a bearer token. */
int dsh_provider_key_header(const dsh_credentials_v1 *credentials, const char *name,
                            const char *key_ref, dsh_buf *header, dsh_error *err);

/* For a protocol's `take`. */

/* Tokens as a server counted them; -1 for a kind that it did not. `input` includes the cache's. */
typedef struct dsh_usage {
    int64_t input, output, cache_read, cache_write, reasoning;
} dsh_usage;

void dsh_attempt_usage(dsh_attempt *attempt, const dsh_usage *usage);
/* NULL, with the attempt to be retried, unless the event is JSON. */
cJSON *dsh_attempt_parse(dsh_attempt *attempt, dsh_str event, dsh_error *err);
/* Hands on a delta of text or of reasoning, which may be NULL. */
void dsh_attempt_text(dsh_attempt *attempt, const char *delta);
void dsh_attempt_reasoning(dsh_attempt *attempt, const char *delta);
/* Ends the newest block with data that dsh_wire_opaque gives back to this server alone. */
void dsh_attempt_keep(dsh_attempt *attempt, const char *block_type, dsh_str data);
/* Counts bytes that the protocol holds until a block ends, and fails past the limit. */
int dsh_attempt_hold(dsh_attempt *attempt, size_t bytes, dsh_error *err);
/* Tells the user of a part of the reply that has no place in a message. */
void dsh_attempt_skip(dsh_attempt *attempt, const char *type);
/* Takes the reason for the reply's end, in any server's words. Fails if the reply is no answer. */
int dsh_attempt_end(dsh_attempt *attempt, const char *given, dsh_error *err);
/* Always fails, for an error that came inside a stream. */
int dsh_attempt_refuse(dsh_attempt *attempt, dsh_str error, dsh_error *err);
/* After the last event: fails unless the stream said that it was complete. */
int dsh_attempt_finish(dsh_attempt *attempt, dsh_error *err);

#endif
