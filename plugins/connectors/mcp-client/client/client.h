/* The protocol: one MCP server, reached over a child's standard streams or over HTTP. Each file
 * calls only those named below it. */
#ifndef MCP_CLIENT_CLIENT_H
#define MCP_CLIENT_CLIENT_H

#include <dshlib.h>
#include <dshlib/process.h>
#include <dshlib/rpc.h>

#define E_SESSION_LOST "session_lost"
#define E_REFUSED "bad_response" /* by a status, without an answer in JSON-RPC */
#define E_LOGIN "login_needed"

enum {
    UNASKED_SEND_MS = 1000 /* for a message that nobody waits for */
};

struct client;

/* `open` and `close` run with no message on its way. */
struct transport {
    int (*open)(struct client *client, dsh_error *err);
    int (*send)(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err);
    void (*close)(struct client *client);
};

struct client {
    dsh_ctx *ctx;
    const cJSON *config;
    const char *name;
    const char *dir; /* the base of relative paths */
    const char *url; /* NULL on stdio */
    dsh_cancel *stopping;
    const struct transport *transport;
    dsh_rpc rpc;

    /* Held for reading around a request, and for writing to connect. */
    pthread_rwlock_t connection;
    unsigned generation; /* counts connections */
    bool connected;
    dsh_child *child;
    pthread_t reader, listener;
    dsh_cancel *reading, *listening;
    dsh_cancel *heard; /* fires once the listener's first request has been answered */
    pthread_mutex_t write_lock;
    _Atomic int open_questions;
    _Atomic int64_t answered_at_ms;
    _Atomic bool stateless;     /* it speaks DSH_MCP_STATELESS */
    _Atomic bool tools_changed; /* or its prompts, or it has started anew */

    pthread_mutex_t lock; /* over the rest */
    char *revision, *session_id;
    char *endpoint;  /* where `url` has redirected to */
    cJSON *greeting; /* its {capabilities, instructions?} */
    dsh_buf stderr_tail;
    GHashTable *mirrors; /* a tool's name -> its schema, if that sends arguments as headers */
    GHashTable *reports; /* a running call's progress token -> the time of its last report */
    GSList *callers;     /* newest first */
};

/* request.c */
/* [blocks] Connects if need be, and appends the result. `call` is that for which the server may
 * question the user meanwhile, or NULL. */
int client_request(struct client *client, const char *method, dsh_str params, dsh_call *call,
                   dsh_cancel *cancel, dsh_buf *result, dsh_error *err);
/* [blocks] Gives `take` each item under `key`, from every page. Appends the last page to `last`,
 * if that is given. */
int client_list(struct client *client, const char *method, const char *key, dsh_cancel *cancel,
                int (*take)(void *data, dsh_str item, dsh_error *err), void *data, dsh_buf *last,
                dsh_error *err);

/* connection.c */
/* Takes the first six members as they are, and fills in the rest. */
void client_init(struct client *client);
void client_clear(struct client *client);
/* [blocks] One round of a request, on a new connection if the old one is lost. Appends the whole
 * response. Without a `method` it only connects. */
int client_exchange(struct client *client, const char *method, dsh_str params, dsh_cancel *cancel,
                    dsh_buf *response, dsh_error *err);
void client_disconnect(struct client *client);

/* handshake.c */
/* [blocks] Opens the transport, and agrees on a revision. */
int handshake(struct client *client, dsh_cancel *cancel, dsh_error *err);
/* [blocks] dsh_rpc_exchange, with what the revision adds to each request. */
int handshake_exchange(struct client *client, const char *method, dsh_str params,
                       dsh_cancel *cancel, dsh_buf *response, dsh_error *err);
/* Whether it has declared a capability, or one `detail` of it if that is given. */
bool client_can(struct client *client, const char *capability, const char *detail);

/* stdio.c */
extern const struct transport stdio_transport;

/* stream.c */
extern const struct transport http_transport;
/* [blocks] Takes what the server says unasked, until `cancel` fires or the server refuses. */
void stream_listen(struct client *client, dsh_cancel *cancel);

/* http.c */
/* [blocks] Sends with the connection's headers and token, after `more`, which may be NULL. Any
 * status but 401 and a redirect is a success. */
int http_request(struct client *client, dsh_http_request request, const GPtrArray *more,
                 dsh_http_response *response, dsh_error *err);
/* Fails with the server's own words. */
int http_refusal(struct client *client, const dsh_http_response *response, dsh_error *err);

/* headers.c */
/* Remembers which arguments of a tool also travel as headers. Fails if it asks for that wrongly. */
int headers_learn(struct client *client, const char *tool, dsh_str schema, dsh_error *err);
/* Adds the headers that repeat parts of a request, by which gateways route it. */
void headers_mirror(struct client *client, dsh_str message, GPtrArray *headers);

/* inbound.c */
/* Takes a line or an event from the server, and skips it if it is no message. */
void client_receive(void *data, dsh_str text);
void client_handle(void *data, const char *method, dsh_str id, dsh_str params);
/* Between these two, the server's questions can go to the user of that call. */
struct caller *caller_begin(struct client *client, dsh_call *call);
void caller_end(struct caller *caller);

/* elicit.c */
/* [blocks] Puts an elicitation to the user, and appends its result. */
void elicit(struct client *client, dsh_session *session, dsh_str params, dsh_cancel *cancel,
            dsh_buf *result);

/* words.c */
/* Fails with text from a server. It is filtered before it is cut, so that the cut leaves no half
 * of a secret. */
int fail_with_words(dsh_ctx *ctx, const char *code, const char *words, dsh_error *err);
/* Appends a response's result, or fails with its error. */
int read_response(dsh_ctx *ctx, dsh_str response, dsh_buf *result, dsh_error *err);

#endif
