/* What the web page asks besides the mobile requests: any command, and whole asks. */
#include "request.h"
#include <dshlib/space.h>

/* From here on the client gets the view's blocks, and not the mobile events. */
static int open_workbench(struct request *request)
{
    struct gateway *gateway = request->gateway;
    g_autofree char *top = dsh_git_top(gateway->cwd);

    client_become_page(request->client);
    dsh_jsonf(request->reply, "'project':%s,'asks':", top ? gateway->cwd : NULL);
    gateway->asks->pending(gateway->asks, request->reply);
    DSH_LOCK(&gateway->lock);
    g_autofree void **running = g_hash_table_get_keys_as_array(gateway->running, NULL);

    dsh_jsonf(request->reply, "'running':");
    dsh_json_list(request->reply, (const char *const *)running);
    return 0;
}

static void show_progress(void *data, const char *text)
{
    DSH_BUF(frame);

    dsh_jsonf(&frame, "{'kind':'progress','text':%s}", text);
    client_send(data, frame.str);
}

/* A command by its `name` and `args`, or a typed `line`. */
static int call(struct request *request)
{
    const dsh_commands_v1 *commands = request->gateway->commands;
    const char *line = dsh_json_string(request->args, "line", NULL);
    const char *name = line ?: request_need(request, "name");
    dsh_invocation invocation = {
        .args = dsh_json_member(request->json, "args"),
        .session = request->session,
        .cwd = request->session ? NULL : dsh_json_string(request->args, "cwd", NULL),
        .cancel = request->gateway->closing,
        .progress = show_progress,
        .progress_data = request->client,
    };
    DSH_BUF(result);
    DSH_BUF(text);

    if (!name || (line ? commands->run_line : commands->run)(commands, name, &invocation, &result,
                                                             line ? &text : NULL, request->err) < 0)
        return -1;
    dsh_jsonf(request->reply, "'result':%p,'text':%s", &result.str, text.ptr);
    return 0;
}

static int answer(struct request *request)
{
    const dsh_asks_v1 *asks = request->gateway->asks;
    const char *id = request_need(request, "id");

    return id ? asks->answer(asks, id, dsh_json_member(request->json, "answer"), request->err) : -1;
}

const struct handler page_handlers[] = {
    {"workbench", .answer = open_workbench},
    {"call", call, .flags = WRITES | OPTIONAL | LONG},
    {"answer", .answer = answer},
    {0},
};
