/* `dshc mcp`: the profile's tools, for another agent, over the standard streams. Each file calls
 * only those named below it. */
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
    _Atomic bool can_elicit; /* as `initialize` said */

    pthread_mutex_t lock; /* over the requests, and what changes in them */
    GPtrArray *requests;
    bool input_ended;

    int out;
};

/* What a request says of its client. */
struct terms {
    bool stateless, can_elicit;
};

/* elicit.c */
extern const dsh_attendant_v1 elicitor;

/* requests.c */
/* Answers tools/list or tools/call on a thread of its own, or goes on with a call that waits. */
void request_start(struct server *server, bool is_call, struct terms terms, dsh_str id,
                   dsh_str params);
void request_cancel(struct server *server, dsh_str id);
/* [blocks] Puts an elicitation to the client that made the running call, and appends its result. */
int request_elicit(struct server *server, dsh_str params, dsh_cancel *cancel, dsh_buf *result,
                   dsh_error *err);
/* [blocks] At the end of the input: waits for every request, and frees it. */
void requests_finish(struct server *server);
/* Answers with an open object, to which it adds what the revision wants of a result. */
void answer_with(struct server *server, struct terms terms, dsh_str id, dsh_buf *result);

/* tools.c. Both leave the result open. */
void tools_list(const struct server *server, dsh_cancel *cancel, dsh_buf *result);
int tools_call(const struct server *server, dsh_str params, dsh_cancel *cancel, dsh_buf *result,
               dsh_error *err);

#endif
