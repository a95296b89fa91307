#include <dshlib/file.h>
#include <dshlib/rpc.h>
#include <dshlib/wait.h>
#include <poll.h>
#include <sys/eventfd.h>

static const struct cancellation {
    const char *method, *key;
} cancellations[] = {
    [DSH_RPC_MCP] = {"notifications/cancelled", "requestId"},
    [DSH_RPC_LSP] = {"$/cancelRequest", "id"},
    [DSH_RPC_ACP] = {"$/cancel_request", "requestId"},
};

struct waiter {
    char id[24];
    int wake;
    dsh_buf response;
};

G_GNUC_PRINTF(4, 5)
static int send_message(dsh_rpc *rpc, dsh_cancel *cancel, dsh_error *err, const char *format, ...)
{
    DSH_BUF(message);
    DSH_BUF(line);
    va_list args;

    dsh_jsonf(&message, "{'jsonrpc':'2.0'");
    va_start(args, format);
    dsh_jsonv(&message, format, args);
    va_end(args);
    dsh_jsonf(&message, "}");
    dsh_json_compact(&line, message.str);
    return rpc->send(rpc->data, line.str, cancel, err);
}

int dsh_rpc_notify(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                   dsh_error *err)
{
    if (!params.len)
        return send_message(rpc, cancel, err, "'method':%s", method);
    return send_message(rpc, cancel, err, "'method':%s,'params':%p", method, &params);
}

void dsh_rpc_answer(dsh_rpc *rpc, dsh_str id, dsh_str result)
{
    send_message(rpc, NULL, &(dsh_error){0}, "'id':%p,'result':%p", &id, &result);
}

void dsh_rpc_refuse(dsh_rpc *rpc, dsh_str id, int code, const char *message)
{
    send_message(rpc, NULL, &(dsh_error){0}, "'id':%p,'error':{'code':%d,'message':%s}", &id, code,
                 message);
}

void dsh_rpc_refuse_with(dsh_rpc *rpc, dsh_str id, int code, const char *message, dsh_str data)
{
    send_message(rpc, NULL, &(dsh_error){0}, "'id':%p,'error':{'code':%d,'message':%s,'data':%p}",
                 &id, code, message, &data);
}

static int fail_closed(dsh_error *err)
{
    return dsh_fail(err, "disconnected", "the connection has ended");
}

static int begin_wait(dsh_rpc *rpc, struct waiter *waiter, dsh_error *err)
{
    DSH_LOCK(&rpc->lock);

    if (rpc->closed)
        return fail_closed(err);
    g_snprintf(waiter->id, sizeof waiter->id, "%ld", ++rpc->last_id);
    rpc->waiting = g_slist_prepend(rpc->waiting, waiter);
    return 0;
}

static void end_wait(dsh_rpc *rpc, const struct waiter *waiter)
{
    DSH_LOCK(&rpc->lock);

    rpc->waiting = g_slist_remove(rpc->waiting, waiter);
}

int dsh_rpc_read_response(dsh_str response, dsh_buf *result, dsh_error *err)
{
    dsh_str value = dsh_json_member(response, "result");
    g_autoptr(cJSON) error = dsh_json_tree(dsh_json_member(response, "error"));

    if (!value.len)
        return dsh_fail(err, "rpc_error", "%s (error %ld)",
                        dsh_json_string(error, "message", "no reason given"),
                        dsh_json_int(error, "code", 0));
    dsh_buf_add(result, value);
    return 0;
}

int dsh_rpc_exchange(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                     dsh_buf *response, dsh_error *err)
{
    DSH_FD(wake) = eventfd(0, EFD_CLOEXEC);
    struct waiter waiter = {.wake = wake};

    if (wake < 0)
        return dsh_fail_errno(err, "cannot make a descriptor");
    if (begin_wait(rpc, &waiter, err) < 0)
        return -1;
    dsh_str id = dsh_str_of(waiter.id);
    int sent = params.len ? send_message(rpc, cancel, err, "'id':%p,'method':%s,'params':%p", &id,
                                         method, &params)
                          : send_message(rpc, cancel, err, "'id':%p,'method':%s", &id, method);
    bool woken = sent == 0 && dsh_wait_fd(wake, POLLIN, -1, cancel, err) > 0;
    const struct cancellation *cancellation = &cancellations[rpc->protocol];

    end_wait(rpc, &waiter);
    int outcome = !woken ? -1 : waiter.response.len ? 0 : fail_closed(err);

    if (outcome == 0)
        dsh_buf_add(response, waiter.response.str);
    dsh_buf_free(&waiter.response);
    if (!woken && dsh_cancel_check(cancel, NULL) < 0 && !dsh_same(method, "initialize"))
        send_message(rpc, NULL, &(dsh_error){0}, "'method':%s,'params':{%s:%p}",
                     cancellation->method, cancellation->key, &id);
    return outcome;
}

int dsh_rpc_call(dsh_rpc *rpc, const char *method, dsh_str params, dsh_cancel *cancel,
                 dsh_buf *result, dsh_error *err)
{
    DSH_BUF(response);

    if (dsh_rpc_exchange(rpc, method, params, cancel, &response, err) < 0)
        return -1;
    return dsh_rpc_read_response(response.str, result, err);
}

static void deliver(dsh_rpc *rpc, dsh_str id, dsh_str response)
{
    DSH_LOCK(&rpc->lock);

    for (const GSList *item = rpc->waiting; item; item = item->next) {
        struct waiter *waiter = item->data;

        if (dsh_str_is(id, waiter->id) && !waiter->response.len) {
            dsh_buf_add(&waiter->response, response);
            eventfd_write(waiter->wake, 1);
        }
    }
}

bool dsh_rpc_feed(dsh_rpc *rpc, dsh_str message)
{
    dsh_str id = dsh_json_member(message, "id");
    g_autofree char *method = dsh_json_unquote(dsh_json_member(message, "method"));
    bool answers = dsh_json_member(message, "result").len || dsh_json_member(message, "error").len;

    if (method)
        rpc->handle(rpc->data, method, id, dsh_json_member(message, "params"));
    else if (answers)
        deliver(rpc, id, message);
    return method || answers;
}

void dsh_rpc_set_closed(dsh_rpc *rpc, bool closed)
{
    DSH_LOCK(&rpc->lock);

    rpc->closed = closed;
    for (const GSList *item = rpc->waiting; closed && item; item = item->next)
        eventfd_write(((struct waiter *)item->data)->wake, 1);
}

dsh_str dsh_rpc_cancelled_id(const dsh_rpc *rpc, const char *method, dsh_str params)
{
    const struct cancellation *cancellation = &cancellations[rpc->protocol];

    return dsh_same(method, cancellation->method) ? dsh_json_member(params, cancellation->key)
                                                  : dsh_str_of("");
}
