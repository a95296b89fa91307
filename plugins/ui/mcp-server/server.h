/* `dshc mcp`: the profile's tools, for another agent, over the standard streams. */
#ifndef MCP_SERVER_SERVER_H
#define MCP_SERVER_SERVER_H

#include <dsh/approvals.h>
#include <dshlib.h>
#include <dshlib/rpc.h>

struct server {
    dsh_ctx *ctx;
    const dsh_tools_v1 *tools;
    dsh_rpc rpc;
    const dsh_invocation *command;
    _Atomic bool can_elicit;
    GPtrArray *requests; /* those with a thread; for the reading thread only */

    pthread_mutex_t write_lock;
    int out;
};

/* requests.c */
/* Answers tools/list or tools/call on a thread of its own. */
void request_start(struct server *server, bool is_call, dsh_str id, dsh_str params);
void request_cancel(struct server *server, dsh_str id);
/* [blocks] Frees the requests that have ended, or waits for all. */
void requests_collect(struct server *server, bool wait);

/* elicit.c */
extern const dsh_attendant_v1 elicitor;

#endif
