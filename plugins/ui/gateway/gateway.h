/* The gateway. One thread serves every socket and never blocks; requests run on workers, and turns
 * on their own threads. Those only queue frames, and wake it. */
#ifndef GATEWAY_GATEWAY_H
#define GATEWAY_GATEWAY_H

#include <dsh/spaces.h>
#include <dsh/transcript.h>
#include <dsh/view.h>
#include <dshlib.h>
#include <stdatomic.h>

enum {
    MAX_FRAME_BYTES = 32 << 20,
    MAX_UNREAD_BYTES = 8 << 20, /* a client that is further behind is dropped */
    MAX_UNANSWERED = 256,       /* requests of one client */
    HISTORY_FORMAT = 4,         /* the one that the newest apps know */
    SECRET_SIZE = 44,           /* 32 bytes in base64url, and a NUL */
    CLOSE_OWN_FAULT = 1011,
    CLOSE_TOO_SLOW = 1013,
    CLOSE_REVOKED = 4003, /* an app then forgets its token */
};

/* {turn}: that turn has changed files. */
#define EVENT_CHANGES "workspace/changes"

enum direction {
    DOWNLOAD,
    UPLOAD,
    DIRECTIONS,
};

/* Where it listens. */
struct address {
    const char *host; /* an IP address */
    int port;
    const char *certificate, *key; /* both NULL without TLS */
    const char *public_url;        /* of a reverse proxy, or NULL */
    char *name; /* from the certificate, for a gateway beyond loopback; or NULL */
    bool is_loopback;
};

struct gateway {
    dsh_ctx *ctx;
    const cJSON *config;
    const dsh_commands_v1 *commands;
    const dsh_sessions_v1 *sessions;
    const dsh_agent_v1 *agent;
    const dsh_asks_v1 *asks;
    const dsh_transcript_v1 *transcript;
    const dsh_view_v1 *view;
    const dsh_tools_v1 *tools;
    const dsh_spaces_v1 *spaces;
    dsh_workers workers;
    size_t max_clients;

    /* Set before any client connects. */
    struct address address;
    char token[SECRET_SIZE]; /* of the page */
    const char *cwd;
    dsh_cancel *closing;
    atomic_bool serving;

    pthread_mutex_t activity_lock; /* from asking whether a session runs until that is told */
    pthread_mutex_t streams_lock;  /* for all streams; after a session's lock, and before `lock` */
    GPtrArray *streams;

    pthread_mutex_t lock; /* for the rest, and for each client's shared part; a leaf */
    struct lws_context *server;
    GQueue clients;
    GHashTable *audiences; /* session id -> GPtrArray of the clients that follow it */
    GPtrArray *unfiltered; /* mobile clients that get every session */
    GPtrArray *pages;
    GPtrArray *pending;  /* clients that have frames to write; each holds a reference */
    GHashTable *running; /* session ids */
    GHashTable *queues;  /* session id -> its waiting messages as JSON, unless there are none */
    GHashTable *stale;   /* ids of the sessions whose queue is to be pushed */
    GHashTable *moving;  /* call id -> the transfer that it is to carry out */
    bool stale_archives, refreshing;
};

struct client {
    struct gateway *gateway;
    atomic_int references;
    char *device;     /* the members that name it in a greeting; NULL for the page's token */
    char *device_key; /* the digest of its token */
    char *new_token;  /* if it has just paired */

    /* For the socket's thread. */
    struct lws *socket; /* NULL before it is open, and after */
    dsh_buf partial;
    dsh_file_stamp devices_seen;
    int refusal; /* a close code, once its device no longer counts as paired */

    /* Shared. */
    GList link; /* in gateway->clients, while it is connected */
    bool connected, is_page, is_pending, is_working;
    atomic_int close_code; /* once set, it is being dropped */
    dsh_session *followed;
    struct feed *feed; /* of a page that follows a session */
    atomic_bool is_streaming;
    struct stream *stream; /* under the streams' lock */
    struct transfer *transfers[DIRECTIONS];
    GQueue outbox, inbox;
    size_t unread_bytes, unanswered, unanswered_bytes;
};

/* clients.c. A frame is a whole JSON object. */
struct client *client_new(struct gateway *gateway);
struct client *client_retain(struct client *client);
void client_release(struct client *client);
void client_connect(struct client *client);
void client_disconnect(struct client *client);
/* Follows one session, which it retains, or with NULL none. A mobile client then gets them all. */
void client_follow(struct client *client, dsh_session *session);
void client_become_page(struct client *client);
void client_send(struct client *client, dsh_str frame);
void client_drop(struct client *client, int close_code);
/* Takes the next frame to write. It has room before it for the socket's header. To be freed. */
dsh_buf *client_next_frame(struct client *client);
/* Takes the clients that have something to write. */
GPtrArray *clients_take_pending(struct gateway *gateway);

enum audience {
    TO_PLAIN = 1,
    TO_STREAMING = 2, /* apps whose events come through a stream */
    TO_MOBILE = TO_PLAIN | TO_STREAMING,
    TO_PAGES = 4,
};

/* To those who follow a session, or with NULL to everyone. */
void clients_send(struct gateway *gateway, enum audience audience, const char *session_id,
                  dsh_str frame);
enum audience clients_following(struct gateway *gateway, const char *session_id);

/* feed.c: a page gets the newest blocks of one session, and then each change. */
int feed_start(struct client *client, dsh_session *session, dsh_error *err);
/* Call it after client_disconnect, too. */
void feed_stop(struct client *client);

/* stream.c: an app gets a snapshot of one session, and then each event. */
/* Sends the snapshot that stream_prepare made, and takes over the stream. */
void stream_start(struct stream *stream);
void stream_stop(struct client *client);
void streams_offer(struct gateway *gateway, const char *session_id, const dsh_event *event);

/* transfers.c: cancels the client's download and upload. */
void transfers_stop(struct client *client);
/* carry.c */
int carry_add_tools(struct gateway *gateway, dsh_error *err);

/* goals.c: appends the member `goal`, from the data and the seq of a goal/state event. */
void goal_write(dsh_str state, int64_t seq, dsh_buf *json);
void goal_write_latest(dsh_session *session, dsh_buf *json);

/* changes.c: the agent's hook `ended`. */
bool changes_announce(void *gateway, const dsh_turn *turn, const dsh_error *failure);

/* server.c */
int server_open(struct gateway *gateway, dsh_error *err);
/* [blocks] Serves until `closing` fires, and then drops every client. */
void server_run(struct gateway *gateway);

/* wake.c */
void server_wake(struct gateway *gateway); /* needs the lock */
size_t server_header_room(void);

/* access.c: both return an HTTP status, and 200 admits. */
int access_check_host(const struct gateway *gateway, struct lws *socket);
int access_check_upgrade(struct client *client, struct lws *socket);

/* assets.c: returns as a libwebsockets callback does. */
int assets_serve(const struct gateway *gateway, struct lws *socket, const char *path);

/* devices.c. The store is HOME/devices.json, which has only digests of codes and tokens. */
void secret_new(char out[SECRET_SIZE]);
/* Makes a code valid for one pairing, and appends this home's stable id. */
int devices_offer(dsh_ctx *ctx, const char *code, int64_t expires_at, dsh_buf *gateway_id,
                  dsh_error *err);
/* These fill in the client's device. Code: unknown_device. */
int devices_pair(struct client *client, const char *code, const char *name, dsh_error *err);
int devices_admit(struct client *client, const char *token, dsh_error *err);
/* The code to close its socket with, or 0 while it may stay. */
int devices_refusal(struct client *client);
cJSON *devices_list(dsh_ctx *ctx, dsh_error *err);
int devices_revoke(dsh_ctx *ctx, const char *prefix, dsh_error *err);

/* token.c: the page's token, from HOME/web-token. It is made if there is none, or to `renew` it. */
int token_load(dsh_ctx *ctx, bool renew, char out[SECRET_SIZE], dsh_error *err);

/* pair.c */
int pair_add_commands(dsh_ctx *ctx, dsh_error *err);
/* Tells `dshc pair` where apps can reach this gateway: {url, port, loopback, certificate}. An empty
 * text takes that back. */
void pair_publish(dsh_ctx *ctx, dsh_str listening);

/* reach.c */
/* The host of an authority or a URL, in lower case and to be freed; NULL if it has none. */
char *url_host(const char *text);
/* The first whole host name in a PEM file's certificate, to be freed. NULL if it has none, or names
 * the IP address `host` itself. */
char *certificate_name(const char *path, const char *host);
/* Appends a line for each reason why an app could not use `url`. `listening` may be NULL. */
void reach_warn(const char *url, const cJSON *listening, dsh_buf *text);

/* requests.c: takes over one whole frame, and answers it on a worker. */
void requests_take(struct client *client, dsh_buf *frame);

/* push.c */
void push_start(struct gateway *gateway);
/* Greets a new client, and connects it, so that no other frame comes first. */
void push_greeting(struct client *client);
/* The pending asks again, in the mobile form. */
void push_replay_asks(struct client *client);
/* With a NULL id, the list of archived sessions. */
void push_queue_soon(struct gateway *gateway, const char *session_id);
/* Appends the ids of the archived sessions, as the member archivedSessionIds. */
void push_write_archived(struct gateway *gateway, dsh_buf *frame);

/* events.c: an event in the mobile protocol's two shapes. False if it is not for people. */
bool event_write_live(const struct gateway *gateway, const dsh_event *event, dsh_buf *json);
bool event_write_stored(const dsh_event *event, bool conversation, dsh_buf *json);

#endif
