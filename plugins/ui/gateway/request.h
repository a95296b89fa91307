/* One request from a client, on a worker. */
#ifndef GATEWAY_REQUEST_H
#define GATEWAY_REQUEST_H

#include "gateway.h"

struct request {
    struct gateway *gateway;
    struct client *client;
    dsh_str json;
    const cJSON *args;
    dsh_session *session; /* the one that it names; the reply names it too */
    dsh_buf *reply;       /* an open object */
    dsh_error *err;
    /* For after the reply. */
    struct stream *stream;
    bool replays_asks;
};

enum {
    READS = 1,    /* it opens the session that it names */
    WRITES = 2,   /* for writing */
    OPTIONAL = 4, /* it need not name one */
    LONG = 8,     /* later requests do not wait for it */
    PLACED = 16,  /* the reply repeats its seq and index */
    OPENS = 32,   /* the reply names a new transfer, and not one that the request names */
};

/* A table of these ends with a zeroed one. */
struct handler {
    const char *type;
    int (*answer)(struct request *request);
    unsigned flags;
    const char *kind;  /* of the reply, if that is not the type */
    const char *error; /* the code of a failure that has no usual one */
};

extern const struct handler session_handlers[], settings_handlers[], workspace_handlers[],
    page_handlers[], command_handlers[], goal_handlers[], change_handlers[], transfer_handlers[];

/* A string member; a missing one fails the request, and gives NULL. */
const char *request_need(const struct request *request, const char *key);
/* [blocks] Runs a command in the request's session, with a dsh_jsonf template as its arguments. */
#define request_call(request, ...)                                                             \
    dsh_command_call((request)->gateway->ctx, (request)->session, (request)->gateway->closing, \
                     (request)->err, __VA_ARGS__)
/* Frees a result, and fails if there was none. */
int request_done(cJSON *result);

/* The newest events before a seq. */
struct history_range {
    int64_t before, max_messages, max_bytes;
    bool conversation, is_newest;
};

/* history.c */
int history_answer(struct request *request);
int history_write(struct request *request, struct history_range range);
/* stream.c: makes the request's `stream`. */
int stream_prepare(struct request *request);
/* transfers.c: appends the uploads that a message names, as `workbench send` takes files. */
int uploads_write_attached(struct request *request, dsh_buf *files);
/* settings.c: appends the model in use, as the member `key`. */
int selection_write(struct request *request, const char *key);
/* settings.c: appends tokenUsage, contextPressure and sessionStats. */
int statistics_write(struct request *request);
/* workspaces.c: sets the request's session to a new one, in its `workspaceId` or `cwd`. */
int workspace_start_session(struct request *request);

#endif
