/* A session that is running is locked to its own process. So from a shell these commands only find
 * its keeper, and `port open` forwards for as long as it runs itself. */
#include "ports.h"
#include <unistd.h>

enum {
    MAX_TABLE_BYTES = 64 << 20,
    PORT_COUNT = 65536,
    LOOK_EVERY_MS = 1000,
};

struct ports {
    const struct services *services;
    struct machines *machines;
};

/* One use of a command. */
struct target {
    const struct ports *ports;
    char *session_id;
    struct machine *machine; /* NULL unless it runs in this process */
    pid_t keeper;            /* 0 if it does not run at all */
    int port;
};

static void target_clear(struct target *target)
{
    if (target->machine)
        machines_give_back(target->ports->machines, target->machine);
    g_free(target->session_id);
}

static char *find_session(dsh_ctx *ctx, const dsh_invocation *call, const char *named,
                          dsh_error *err)
{
    DSH_ACQUIRE(dsh_sessions_v1, sessions, ctx, DSH_SESSIONS_V1);
    DSH_BUF(newest);

    if (!named && call->session)
        return g_strdup(call->session->id);
    if (!sessions || (!named && !sessions->newest(sessions, call->cwd, &newest))) {
        dsh_error_set(err, DSH_E_USAGE, "no session has worked in %s; name one with --session",
                      call->cwd);
        return NULL;
    }
    g_autoptr(dsh_session) session = sessions->open(sessions, named ?: newest.ptr, false, err);

    return session ? g_strdup(session->id) : NULL;
}

static int target_find(struct target *target, const dsh_invocation *call, dsh_error *err)
{
    dsh_ctx *ctx = target->ports->services->ctx;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    target->port = (int)dsh_json_int(args, "port", 0);
    if (!(target->session_id =
              find_session(ctx, call, dsh_json_string(args, "session", NULL), err)))
        return -1;
    target->machine = machines_find(target->ports->machines, target->session_id);
    target->keeper = machines_locate(ctx, target->session_id);
    return 0;
}

#define TARGET(name, data) DSH_CLEANUP(target_clear) struct target name = {.ports = (data)}

static struct network *network_of(const struct target *target)
{
    if (!target->machine)
        return NULL;
    DSH_LOCK(&target->machine->lock);

    return target->machine->network;
}

/* A line of the kernel's table is "N: ADDRESS:PORT PEER STATE ...", and state 0A listens. */
static void mark_listening(pid_t keeper, const char *table, bool *listening)
{
    DSH_FD(fd) = keeper ? keeper_open(keeper, table) : -1;
    DSH_BUF(text);

    if (fd < 0 || dsh_fd_read(fd, MAX_TABLE_BYTES, &text) < 0)
        return;
    dsh_str rest = text.str;

    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        g_autofree char *copy = g_strstrip(g_strndup(line.ptr, line.len));
        g_auto(GStrv) words = g_strsplit(copy, " ", 5);
        const char *colon = g_strv_length(words) > 3 ? strchr(words[1], ':') : NULL;

        if (colon && dsh_same(words[3], "0A"))
            listening[strtoul(colon + 1, NULL, 16) % PORT_COUNT] = true;
    }
}

/* By number. To be freed. */
static bool *find_listening(const struct target *target)
{
    bool *listening = g_new0(bool, PORT_COUNT);

    mark_listening(target->keeper, "net/tcp", listening);
    mark_listening(target->keeper, "net/tcp6", listening);
    listening[PROXY_PORT] = false;
    return listening;
}

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    TARGET(target, data);

    if (target_find(&target, call, err) < 0)
        return -1;
    g_autofree bool *listening = find_listening(&target);
    struct network *network = network_of(&target);

    dsh_jsonf(result, "{'ports':[");
    for (int port = 1; target.keeper && port < PORT_COUNT; port++) {
        int opened = listening[port] && network ? network_opened(network, port) : 0;
        g_autofree char *url = opened ? g_strdup_printf("http://localhost:%d", opened) : NULL;

        if (listening[port])
            dsh_jsonf(result, "{'port':%d,'url':%s}", port, url);
    }
    dsh_jsonf(result, "]}");
    return 0;
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    if (!cJSON_GetArraySize(dsh_json_get(tree, "ports")))
        dsh_buf_puts(text, "Nothing listens in this session's sandbox.\n");
    DSH_JSON_EACH(port, dsh_json_get(tree, "ports"))
        dsh_buf_printf(text, "%-6ld %s\n", dsh_json_int(port, "port", 0),
                       dsh_json_string(port, "url", "only inside the sandbox"));
}

static int forward_here(const struct target *target, dsh_invocation *call, dsh_error *err)
{
    const struct services *services = target->ports->services;
    struct keeper *keeper = keeper_start(services, target->keeper, NULL, err);
    struct network *network = keeper ? network_new(services->ctx, keeper, err) : NULL;
    int opened = network ? network_open(network, target->port, err) : -1;

    if (opened > 0) {
        printf("http://localhost:%d\n", opened);
        fflush(stdout);
        fputs("It stays open until you press Ctrl-C, or the session ends.\n", stderr);
    }
    while (opened > 0 && dsh_wait_fd(-1, 0, LOOK_EVERY_MS, call->cancel, NULL) == 0 &&
           machines_locate(services->ctx, target->session_id) == target->keeper)
        continue;
    g_clear_pointer(&network, network_free);
    g_clear_pointer(&keeper, keeper_free);
    return opened > 0 ? 0 : -1;
}

static int open_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    TARGET(target, data);

    if (target_find(&target, call, err) < 0)
        return -1;
    g_autofree bool *listening = find_listening(&target);
    struct network *network = network_of(&target);

    if (!listening[target.port] || (!network && !call->in_shell))
        return dsh_fail(err, "not_found",
                        "nothing listens on port %d in this session's sandbox; `port list` shows "
                        "what does",
                        target.port);
    if (!network)
        return forward_here(&target, call, err);
    int opened = network_open(network, target.port, err);
    g_autofree char *url = g_strdup_printf("http://localhost:%d", opened);

    if (opened < 0)
        return -1;
    dsh_jsonf(result, "{'port':%d,'url':%s,'then':{'url':%s}", target.port, url, url);
    return dsh_result_end(result, "Port %d is open at %s.", target.port, url);
}

static int close_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    TARGET(target, data);

    if (target_find(&target, call, err) < 0)
        return -1;
    struct network *network = network_of(&target);

    if (!network || !network_opened(network, target.port))
        return dsh_fail(err, "not_found", "port %d was not opened from here", target.port);
    network_close(network, target.port);
    dsh_jsonf(result, "{'port':%d", target.port);
    return dsh_result_end(result, "Port %d answers only inside the sandbox again.", target.port);
}

static void write_items(void *data, dsh_session *session, dsh_buf *json)
{
    dsh_invocation call = {dsh_str_of("{}"), .session = session};
    DSH_BUF(listed);

    list_run(data, &call, &listed, NULL);
    g_autoptr(cJSON) ports = dsh_json_tree(dsh_json_member(listed.str, "ports"));

    DSH_JSON_EACH(item, ports) {
        int64_t port = dsh_json_int(item, "port", 0);

        dsh_jsonf(json, "{'text':'Port %ld','detail':%s,'state':'running'", port,
                  dsh_json_string(item, "url", "in the sandbox"));
        dsh_jsonf(json, "'actions':[{'label':'Open','line':'/port open %ld'}]}", port);
    }
}

#define SESSION_PROPERTY \
    DSH_JSON("session": {"type": "string", "description": "By default this folder's newest"})
#define PORT_PROPERTY \
    DSH_JSON("port": {"type": "integer", "minimum": 1, "maximum": 65535, "description": "Its number"})

static const dsh_command_v1 commands[] = {
    {"port list", "List the ports that a session's commands listen on",
     DSH_ARGS((), SESSION_PROPERTY), .run = list_run, .render = list_render},
    {"port open", "Make such a port answer on your own loopback",
     DSH_ARGS(("port"), PORT_PROPERTY "," SESSION_PROPERTY), DSH_LIST("port"), .run = open_run},
    {"port close", "Close a port that was opened",
     DSH_ARGS(("port"), PORT_PROPERTY "," SESSION_PROPERTY), DSH_LIST("port"), .run = close_run},
};

int ports_start(const struct services *services, struct machines *machines, dsh_error *err)
{
    static const dsh_panel_v1 panel = {"Ports", write_items};
    struct ports *ports = dsh_ctx_alloc(services->ctx, sizeof *ports);

    *ports = (struct ports){services, machines};
    if (services->ctx->add_hook(services->ctx, DSH_PANEL_V1, "40-ports", &panel, ports, err) < 0)
        return -1;
    return dsh_ctx_add_commands(services->ctx, commands, G_N_ELEMENTS(commands), ports, err);
}
