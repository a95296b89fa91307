/* What the provider-*.c files share. Each calls only what stands below it here. */
#ifndef DSHLIB_PROVIDER_PRIVATE_H
#define DSHLIB_PROVIDER_PRIVATE_H

#include <dshlib.h>
#include <dshlib/wire.h>

/* provider-stream.c: [blocks] */
int provider_stream(void *data, const dsh_llm_request *given, dsh_llm_stream *stream,
                    dsh_error *err);
/* Opens the connection that the next request will use. */
void provider_connect(void *data, const dsh_model *model, dsh_cancel *cancel);

/* provider-body.c: a request's body. The history is borrowed, never copied. */
struct body {
    GArray *pieces;   /* of dsh_str */
    GPtrArray *owned; /* the pieces that are not the history's */
    GArray *images;   /* of guint: the hash of each image in it, newest first */
};

void provider_body_init(struct body *body, const dsh_provider *provider,
                        const dsh_llm_request *request);
void provider_body_clear(struct body *body);
/* Each has later bodies leave something out, and returns false if this one had none of it. */
bool provider_drop_opaque(dsh_provider *provider, const dsh_llm_request *request);
bool provider_drop_images(dsh_provider *provider, const struct body *body, guint keep);

/* provider-refusal.c: an error as a server gave it: as a response, or inside a stream. */
struct refusal {
    int status;
    dsh_str headers, body;
};

/* Always fails, with the server's words and what to do. Tells the stream if a retry may help. */
int provider_refusal_report(dsh_attempt *attempt, const struct refusal *refusal, dsh_error *err);
/* Whether the server blames the images, or the opaque data, in the request. */
bool provider_refusal_names_images(const struct refusal *refusal);
bool provider_refusal_names_opaque(const struct refusal *refusal);

/* provider-wire.c. JSON has no raw control character in a string, so these can mark the history.
 * The first two are white space, and are sent as they are. */
#define ITEM_MARK '\n'     /* before each item */
#define OPTIONAL_MARK '\t' /* on both sides of what dsh_wire_optional wrote */
#define IMAGE_MARK '\1'    /* on both sides of an attachment's id */

void provider_write_text_part(const dsh_provider *provider, dsh_buf *out, const char *text);

/* provider-config.c */
bool provider_takes_images(const dsh_provider *provider, const char *model);
/* Names the server whose opaque data a model can be given, in a string to be freed. */
char *provider_origin(const dsh_provider *provider, const char *model);

#endif
