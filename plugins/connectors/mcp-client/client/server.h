/* What dshc makes of one MCP server: tools, instructions, resources and prompts. Each file calls
 * only those named below it, and those of client.h. */
#ifndef MCP_CLIENT_SERVER_H
#define MCP_CLIENT_SERVER_H

#include "client.h"
#include <dsh/host.h>
#include <dsh/images.h>
#include <dsh/masking.h>

#define SERVER_NEEDS \
    DSH_LIST(DSH_TOOLS_V1, DSH_PROCESS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1, DSH_HOST_V1)
#define SERVER_USES DSH_LIST(DSH_ASKS_V1, DSH_IMAGES_V1, DSH_MASKING_V1, DSH_AGENT_V1)

/* The tools that dshc adds to a server's own, by the ends of their names. */
#define LIST_RESOURCES "resources-list"
#define READ_RESOURCE "resources-read"
#define GET_PROMPT "prompts-get"
/* The caller of what a person has named in a message. */
#define CALLER_MENTION "reference"

enum {
    MAX_SERVER_NAME = 32
};

/* It lives until its row unloads. */
struct server {
    struct client client; /* its lock also guards the rest, from `sessions` on */
    const char *prefix;   /* mcp__NAME__ */
    GHashTable *offered;  /* the server's name of a tool -> struct remote_tool; for the search */
    dsh_tool own_tools[3];
    int finished; /* an eventfd, readable while no search is running */

    GHashTable *sessions; /* the ids of those that have it; NULL if all do */
    pthread_t thread;     /* which searches for its tools */
    bool started, running;
    bool retrying;    /* it has failed before, so no turn waits for it */
    bool was_awaited; /* by a turn, which told of its failure, if any */
    int64_t failed_at_ms, stale_at_ms;
    dsh_error failure;    /* of the last search */
    dsh_error last_error; /* of anything */
    int tool_count;
    _Atomic unsigned list_changes; /* how often a tool has come or gone */
    bool has_resources;
    _Atomic bool keeps_resources; /* someone has wanted their names completed */
    cJSON *prompts, *resources;   /* filtered */
    char *instructions;
};

/* Point, without keys: each server, for the commands. Both plugins are built from these headers. */
#define SERVER_POINT "mcp-client.server"

/* config.c */
extern const char server_schema[];
int server_check(dsh_ctx *ctx, const char *name, const cJSON *config, dsh_error *err);

/* server.c */
/* `name`, `config` and `dir` must outlive the row. With a `session`, only that one has it. */
struct server *server_new(dsh_ctx *ctx, const char *name, const cJSON *config, const char *dir,
                          const dsh_session *session, dsh_error *err);
/* [blocks] Ends it for good, and takes its tools away. */
void server_stop(struct server *server);

/* mentions.c */
void mentions_listen(struct server *server);

/* search.c */
/* Starts a search for its tools if one is due, or, with `now`, in any case. */
void search_begin(struct server *server, bool now);
/* [blocks] Fails if the last search did. */
int search_wait(struct server *server, dsh_cancel *cancel, dsh_error *err);

/* tools.c */
/* [blocks] Asks for the server's tools, and offers them in place of the last ones. */
int tools_refresh(struct server *server, dsh_cancel *cancel, dsh_error *err);
void tools_withdraw(struct server *server);

/* resources.c */
/* [blocks] The same for the tools that read its resources and prompts. */
int resources_refresh(struct server *server, dsh_cancel *cancel, dsh_error *err);
void resources_withdraw(struct server *server);

/* calls.c: what all of a server's tools share. */
bool server_serves(void *data, dsh_session *session);
/* Refuses another session's call, and claims the server. */
int server_claim(struct server *server, dsh_call *call, dsh_error *err);
/* Only the row decides this. A server's own hints are not trusted. */
dsh_risk server_risk(const struct server *server, const char *tool);
/* [blocks] client_request for a call, within the row's time limit. */
int server_call(struct server *server, const char *method, dsh_str params, dsh_call *call,
                dsh_buf *result, dsh_error *err);

/* content.c */
/* Content as a tool's value: {text, attachment?: [image]}. Start it zeroed but for `ctx`. */
struct content {
    dsh_ctx *ctx;
    dsh_buf text, images;
    int image_count;
};
#define CONTENT(name, context) DSH_CLEANUP(content_clear) struct content name = {.ctx = (context)}
/* Takes a block of content, or the contents of a resource. */
void content_add(struct content *content, const cJSON *block);
/* Leaves the object open. */
void content_write(const struct content *content, dsh_buf *value);
void content_clear(struct content *content);
void content_render(dsh_str value, dsh_buf *text);

#endif
