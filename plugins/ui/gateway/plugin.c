/* `dshc web`: where to listen, and the link that opens the page. */
#include "gateway.h"
#include <arpa/inet.h>
#include <dsh/host.h>
#include <dshlib/net.h>
#include <dshlib/process.h>
#include <ifaddrs.h>
#include <unistd.h>

static const char *setting(const cJSON *args, const cJSON *config, const char *key)
{
    return dsh_json_string(args, key, dsh_json_string(config, key, NULL));
}

static int check_readable(const char *path, dsh_error *err)
{
    return !path || access(path, R_OK) == 0 ? 0 : dsh_fail_errno(err, "cannot read '%s'", path);
}

static bool is_every_address(const struct address *address)
{
    return dsh_list_has(DSH_LIST("0.0.0.0", "::"), address->host);
}

/* A row that the managed layer locks takes no address from the command line. */
static int choose_address(struct gateway *gateway, const cJSON *config, const cJSON *given,
                          dsh_error *err)
{
    const cJSON *args = gateway->ctx->locked ? NULL : given;
    struct address *address = &gateway->address;
    const char *host = setting(args, config, "host");

    *address = (struct address){
        .host = dsh_same(host, "localhost") ? "127.0.0.1" : host,
        .port = (int)dsh_json_int(given, "port", dsh_json_int(config, "port", 0)),
        .certificate = setting(args, config, "tls_cert"),
        .key = setting(args, config, "tls_key"),
        .public_url = setting(args, config, "public_url"),
    };
    address->is_loopback =
        g_str_has_prefix(address->host, "127.") || dsh_same(address->host, "::1");
    if (!address->is_loopback)
        address->name = certificate_name(address->certificate, address->host);
    if (!g_hostname_is_ip_address(address->host))
        return dsh_fail(err, DSH_E_USAGE,
                        "the host is an IP address to listen on, such as 0.0.0.0; give a name with "
                        "--public-url");
    if (!address->certificate != !address->key)
        return dsh_fail(err, DSH_E_USAGE, "give both --tls-cert and --tls-key");
    if (!address->is_loopback && !address->certificate &&
        !dsh_json_bool(args, "no_tls", dsh_json_bool(config, "no_tls", false)))
        return dsh_fail(
            err, DSH_E_USAGE,
            "beyond loopback, tokens and code would cross the network in the clear; add "
            "--tls-cert and --tls-key, or --no-tls on a network that you trust");
    return check_readable(address->certificate, err) ?: check_readable(address->key, err);
}

/* For a gateway on every address: the first that another machine could use. */
static void write_outer_host(dsh_buf *url)
{
    char text[INET_ADDRSTRLEN] = "127.0.0.1";
    struct ifaddrs *all = NULL;

    getifaddrs(&all);
    for (const struct ifaddrs *each = all; each && g_str_has_prefix(text, "127.");
         each = each->ifa_next)
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET)
            inet_ntop(AF_INET, &((struct sockaddr_in *)each->ifa_addr)->sin_addr, text,
                      sizeof text);
    freeifaddrs(all);
    dsh_buf_puts(url, text);
}

static void write_url(const struct address *address, dsh_buf *url)
{
    dsh_buf_puts(url, address->certificate ? "https://" : "http://");
    if (address->name)
        dsh_buf_puts(url, address->name);
    else if (is_every_address(address))
        write_outer_host(url);
    else
        dsh_buf_printf(url, strchr(address->host, ':') ? "[%s]" : "%s", address->host);
    dsh_buf_printf(url, ":%d", address->port);
}

/* Other users can read a command line, so the browser is given a private file that leads on. */
static void open_browser(const struct gateway *gateway, const char *path, const char *link)
{
    DSH_ACQUIRE(dsh_process_v1, process, gateway->ctx, DSH_PROCESS_V1);
    g_autofree char *page = g_markup_printf_escaped(
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=%s\">\n", link);

    if (!process || (!g_getenv("DISPLAY") && !g_getenv("WAYLAND_DISPLAY")) ||
        dsh_file_save(path, dsh_str_of(page), NULL) < 0)
        return;
    dsh_process_browse(process, "xdg-open", path, gateway->closing);
}

static void publish(const struct gateway *gateway, const char *origin)
{
    const struct address *address = &gateway->address;
    g_autofree char *url = g_strdup_printf("ws%s/ws/mobile", origin + strlen("http"));
    g_autofree char *certificate =
        address->certificate ? g_canonicalize_filename(address->certificate, NULL) : NULL;
    DSH_BUF(json);
    DSH_BUF(warnings);

    dsh_jsonf(&json, "{'url':%s,'port':%d,'loopback':%i,'certificate':%s}", url, address->port,
              address->is_loopback, certificate);
    pair_publish(gateway->ctx, json.str);
    g_autoptr(cJSON) listening = dsh_json_tree(json.str);

    if (!address->is_loopback || address->public_url)
        reach_warn(url, listening, &warnings);
    if (warnings.len)
        dsh_ctx_notice(gateway->ctx, "a phone app cannot connect to %s:%s", url, warnings.ptr);
}

static void announce(const struct gateway *gateway, const char *opener)
{
    const char *public_url = gateway->address.public_url;
    DSH_BUF(url);

    write_url(&gateway->address, &url);
    g_autofree char *link = g_strdup_printf("%s/#token=%s", url.ptr, gateway->token);

    publish(gateway, public_url ?: url.ptr);
    puts(link);
    if (public_url)
        printf("%s/#token=%s\n", public_url, gateway->token);
    fflush(stdout);
    if (opener)
        open_browser(gateway, opener, link);
}

static int web_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    struct gateway *gateway = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autofree char *opener = g_build_filename(gateway->ctx->home, "open-web.html", NULL);

    gateway->cwd = call->cwd;
    gateway->closing = call->cancel;
    if (choose_address(gateway, gateway->config, args, err) < 0 ||
        dsh_dir_make(gateway->ctx->home, err) < 0 ||
        token_load(gateway->ctx, dsh_json_bool(args, "new_token", false), gateway->token, err) <
            0 ||
        server_open(gateway, err) < 0)
        return -1;
    DSH_FD(mark) = dsh_gateway_mark(gateway->address.port);

    gateway->serving = true;
    announce(gateway, dsh_json_bool(args, "no_open", false) ? NULL : opener);
    server_run(gateway);
    gateway->serving = false;
    dsh_workers_join(&gateway->workers);
    pair_publish(gateway->ctx, dsh_str_of(""));
    unlink(opener);
    return 0;
}

#define ADDRESS \
    DSH_JSON( \
    "tls_cert": {"type": "string", "description": "A PEM certificate chain, to serve HTTPS"}, \
    "tls_key": {"type": "string", "description": "Its PEM key"}, \
    "no_tls": {"type": "boolean", "description": "Allow plain HTTP beyond loopback"}, \
    "public_url": {"type": "string", "pattern": "^https?://[-a-z0-9.:]+$", \
        "description": "The origin that clients use, such as a reverse proxy's"})
#define WEB_ARGS \
    DSH_JSON( \
    "host": {"type": "string", "description": "The address to listen on; 0.0.0.0 for all"}, \
    "port": {"type": "integer", "minimum": 0, "maximum": 65535, \
        "description": "The port; 0 picks a free one"}, \
    "no_open": {"type": "boolean", "description": "Open no browser"}, \
    "new_token": {"type": "boolean", "description": "Lock out every earlier link and tab"})
#define CONFIG \
    DSH_JSON( \
    "host": {"type": "string", "default": "127.0.0.1", "description": "The address to listen on"}, \
    "port": {"type": "integer", "minimum": 0, "maximum": 65535, "default": 3080, \
        "description": "The port"}, \
    "max_clients": {"type": "integer", "minimum": 1, "maximum": 20000, "default": 2000, \
        "description": "Further sockets get HTTP 503"}, \
    "transfers": {"enum": ["all", "text", "off"], \
        "description": "The files that apps may move: all, or text under a managed layer"})

static const dsh_command_v1 web_command = {
    .name = "web",
    .summary = "Serve the web workbench and the mobile apps",
    .args_schema = DSH_ARGS((), WEB_ARGS "," ADDRESS),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = web_run,
};

static void gateway_clear(void *data)
{
    struct gateway *gateway = data;

    dsh_workers_join(&gateway->workers);
    g_free(gateway->address.name);
    g_ptr_array_unref(gateway->pending);
    g_ptr_array_unref(gateway->unfiltered);
    g_ptr_array_unref(gateway->pages);
    g_ptr_array_unref(gateway->streams);
    g_hash_table_unref(gateway->moving);
    g_hash_table_unref(gateway->audiences);
    g_hash_table_unref(gateway->running);
    g_hash_table_unref(gateway->queues);
    g_hash_table_unref(gateway->stale);
}

static GHashTable *by_session_id(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static int gateway_start(dsh_ctx *ctx, dsh_error *err)
{
    struct gateway *gateway = dsh_ctx_alloc(ctx, sizeof *gateway);
    const cJSON *config = dsh_ctx_config(ctx);

    *gateway = (struct gateway){
        .ctx = ctx,
        .config = config,
        .commands = ctx->service(ctx, DSH_COMMANDS_V1),
        .sessions = ctx->service(ctx, DSH_SESSIONS_V1),
        .agent = ctx->service(ctx, DSH_AGENT_V1),
        .asks = ctx->service(ctx, DSH_ASKS_V1),
        .transcript = ctx->service(ctx, DSH_TRANSCRIPT_V1),
        .view = ctx->service(ctx, DSH_VIEW_V1),
        .tools = ctx->service(ctx, DSH_TOOLS_V1),
        .spaces = ctx->service(ctx, DSH_SPACES_V1),
        .activity_lock = PTHREAD_MUTEX_INITIALIZER,
        .streams_lock = PTHREAD_MUTEX_INITIALIZER,
        .streams = g_ptr_array_new(),
        .moving = g_hash_table_new(g_str_hash, g_str_equal),
        .workers = DSH_WORKERS_INIT,
        .max_clients = (size_t)dsh_json_int(config, "max_clients", 1),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .audiences = by_session_id((GDestroyNotify)g_ptr_array_unref),
        .unfiltered = g_ptr_array_new(),
        .pages = g_ptr_array_new(),
        .pending = g_ptr_array_new_with_free_func((GDestroyNotify)client_release),
        .running = by_session_id(NULL),
        .queues = by_session_id(g_free),
        .stale = by_session_id(NULL),
    };
    ctx->defer(ctx, gateway_clear, gateway);
    push_start(gateway);
    if (dsh_ctx_add_commands(ctx, &web_command, 1, gateway, err) < 0 ||
        carry_add_tools(gateway, err) < 0)
        return -1;
    return pair_add_commands(ctx, err);
}

DSH_PLUGIN(.id = "gateway", .summary = "Serves the web workbench and the mobile protocol",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_ASKS_V1,
                             DSH_TRANSCRIPT_V1, DSH_VIEW_V1, DSH_TOOLS_V1, DSH_SPACES_V1,
                             DSH_HOST_V1),
           .uses = DSH_LIST(DSH_PROCESS_V1), .config_schema = DSH_ARGS((), CONFIG "," ADDRESS),
           .resident = true, .start = gateway_start);
