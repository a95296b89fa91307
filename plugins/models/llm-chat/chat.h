/* What the files of the llm-chat plugin share. */
#ifndef CHAT_H
#define CHAT_H

#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dsh/llm.h>
#include <dshlib.h>

/* Read-only once the row has started. */
struct chat {
    dsh_ctx *ctx;
    const dsh_http_v1 *http;
    const dsh_credentials_v1 *credentials;
    const cJSON *config;
    const char *url;
    const char *url_origin; /* the setting that the URL comes from, for messages */
    const char *model;
    const char *key_ref; /* NULL for a server that needs no key */
    const char *thinking;
};

bool chat_takes_images(const struct chat *chat, const dsh_model *model);

/* Appends the wire messages for one of ours, each after a comma. */
int chat_encode(void *data, const dsh_model *model, dsh_str message, dsh_buf *encoded,
                dsh_error *err);

/* A request's body. The history is borrowed, never copied. */
struct body {
    dsh_buf head, tail;
    dsh_str pieces[3];
};

void body_init(struct body *body, const struct chat *chat, const dsh_llm_request *request);
void body_clear(struct body *body);

/* [blocks] */
int chat_stream(void *data, const dsh_llm_request *request, dsh_llm_stream *stream, dsh_error *err);

/* An error as a server gave it: as a response, or inside a stream that began well. */
struct refusal {
    int status;
    dsh_str headers, body;
};

/* Always fails, with the server's words and what to do. Tells `stream` if a retry may help. */
int refusal_report(const struct chat *chat, const struct refusal *refusal, dsh_llm_stream *stream,
                   dsh_error *err);

#endif
