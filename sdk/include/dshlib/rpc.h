/* One end of a JSON-RPC 2.0 conversation, over any transport, as MCP, LSP or ACP holds it. */
#ifndef DSHLIB_RPC_H
#define DSHLIB_RPC_H

#include <dshlib/json.h>
#include <pthread.h>

enum {
    DSH_RPC_PARSE_ERROR = -32700,
    DSH_RPC_INVALID_REQUEST = -32600,
    DSH_RPC_NO_SUCH_METHOD = -32601,
    DSH_RPC_INVALID_PARAMS = -32602,
    DSH_RPC_INTERNAL_ERROR = -32603,
    DSH_RPC_CANCELLED = -32800,
    DSH_MCP_UNSUPPORTED_REVISION = -32022,
    DSH_RPC_MAX_BYTES = 32 << 20, /* of one message */
};

/* The revision of MCP without a handshake: each request has these keys in its `_meta`. */
#define DSH_MCP_STATELESS "2026-07-28"
#define DSH_MCP_KEY(name) "io.modelcontextprotocol/" name
/* The revisions that start with `initialize`, newest first. */
#define DSH_MCP_REVISIONS DSH_LIST("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")

/* It decides how a message is framed, and how a request is cancelled. */
typedef enum dsh_rpc_protocol {
    DSH_RPC_MCP, /* lines; notifications/cancelled */
    DSH_RPC_LSP, /* Content-Length headers; $/cancelRequest */
    DSH_RPC_ACP, /* lines; $/cancel_request */
} dsh_rpc_protocol;

/* Fill in the first four and zero the rest. Any thread may use it. */
typedef struct dsh_rpc {
    /* [blocks] Sends one message, which has no line break; on a stream, through dsh_rpc_frame.
     * `cancel` may be NULL. */
    int (*send)(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err);
    /* A request, or with an empty `id` a notification. It runs on the thread that feeds. */
    void (*handle)(void *data, const char *method, dsh_str id, dsh_str params);
    void *data;
    dsh_rpc_protocol protocol;

    pthread_mutex_t lock, write_lock;
    GSList *waiting;
    int64_t last_id;
    bool closed;
} dsh_rpc;

/* [blocks] Appends the result. Empty `params` are left out. If `cancel` fires, the other end is
 * told. Codes: rpc_error, disconnected, and those of the cancel token. */
int dsh_rpc_call(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                 dsh_buf *result, dsh_error *err);
/* Its two halves, for a caller that reads an error's code or data. */
int dsh_rpc_exchange(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                     dsh_buf *response, dsh_error *err);
int dsh_rpc_read_response(dsh_str response, dsh_buf *result, dsh_error *err);
int dsh_rpc_notify(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                   dsh_error *err);
void dsh_rpc_answer(dsh_rpc *rpc, dsh_str id, dsh_str result);
void dsh_rpc_refuse(dsh_rpc *rpc, dsh_str id, int code, const char *message);
void dsh_rpc_refuse_with(dsh_rpc *rpc, dsh_str id, int code, const char *message, dsh_str data);

/* Takes in one message of checked JSON. False if it is no JSON-RPC. */
bool dsh_rpc_feed(dsh_rpc *rpc, dsh_str message);
/* While closed, every call fails, the waiting ones too. */
void dsh_rpc_set_closed(dsh_rpc *rpc, bool closed);

/* If a notification cancels a request of the other end, that request's id; otherwise empty. */
dsh_str dsh_rpc_cancelled_id(const dsh_rpc *rpc, const char *method, dsh_str params);

/* Appends a message as it goes on a byte stream. */
void dsh_rpc_frame(const dsh_rpc *rpc, dsh_str message, dsh_buf *bytes);
/* The way back: dsh_rpc_take_lines for any protocol's frames. It also fails, as bad_frame, at
 * headers that give no length. After a failure the stream cannot be read on. */
int dsh_rpc_take(const dsh_rpc *rpc, dsh_buf *bytes, size_t fresh,
                 void (*take)(void *data, dsh_str message), void *data, dsh_error *err);
/* Gives `take` each whole line in `bytes`, and leaves the rest there. The last `fresh` bytes are
 * new. Fails once a line passes DSH_RPC_MAX_BYTES. */
int dsh_rpc_take_lines(dsh_buf *bytes, size_t fresh, void (*take)(void *data, dsh_str line),
                       void *data, dsh_error *err);

/* For a server on the standard streams. It returns a descriptor of the standard output, and sends
 * whatever a plugin prints there to the standard error, out of the conversation. */
int dsh_rpc_take_stdout(dsh_error *err);
/* [blocks] Frames a message and writes it, never in the middle of another. */
int dsh_rpc_write(dsh_rpc *rpc, int fd, dsh_str message, dsh_error *err);
/* [blocks] Feeds each line of the standard input, or refuses it, until the input ends. */
int dsh_rpc_serve(dsh_rpc *rpc, dsh_cancel *cancel, dsh_error *err);

#endif
