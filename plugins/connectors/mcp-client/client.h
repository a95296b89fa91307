/* One MCP server, reached over a child's standard streams or over HTTP. */
#ifndef MCP_CLIENT_CLIENT_H
#define MCP_CLIENT_CLIENT_H

#include <dshlib.h>
#include <dshlib/process.h>
#include <dshlib/rpc.h>

#define E_SESSION_LOST "session_lost"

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
extern const struct transport stdio_transport, http_transport;

struct client {
    dsh_ctx *ctx;
    const cJSON *config;
    const char *prefix; /* mcp__SERVER__ */
    const struct transport *transport;
    dsh_rpc rpc;

    /* Held for reading around a request, and for writing to connect. */
    pthread_rwlock_t connection;
    unsigned generation; /* counts connections */
    bool connected;
    dsh_child *child;
    pthread_t reader;
    dsh_cancel *reading;
    pthread_mutex_t write_lock;

    pthread_mutex_t lock; /* over the rest */
    char *revision, *session_id;
    dsh_buf stderr_tail;
    bool tools_changed;
};

/* connection.c */
/* [blocks] Connects if need be, and appends the result. */
int client_request(struct client *client, const char *method, dsh_str params, dsh_cancel *cancel,
                   dsh_buf *result, dsh_error *err);
/* Takes a line or an event from the server, and skips it if it is no message. */
void client_receive(void *data, dsh_str text);
void client_handle(void *data, const char *method, dsh_str id, dsh_str params);
void client_disconnect(struct client *client);

/* tools.c */
struct catalog;
struct catalog *catalog_new(struct client *client);
/* [blocks] Asks for the server's tools, and offers them in place of the last ones. One thread at a
 * time. */
int catalog_refresh(struct catalog *catalog, dsh_error *err);

#endif
