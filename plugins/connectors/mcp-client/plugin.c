/* A row for one MCP server, which starts only once its tools are wanted. */
#include "client.h"
#include <poll.h>
#include <sys/eventfd.h>

enum {
    MAX_SERVER_NAME = 32,
    RETRY_MS = 30000,
};

struct source {
    struct client client; /* its lock also guards the rest */
    struct catalog *catalog;
    pthread_t thread;
    bool started, running;
    bool retrying; /* it has failed before, so no turn waits for it */
    int finished;  /* an eventfd, readable while no search is running */
    int64_t failed_at_ms;
    dsh_error failure;
};

static void *find_tools(void *data)
{
    struct source *source = data;
    dsh_error err;
    int result = catalog_refresh(source->catalog, &err);
    DSH_LOCK(&source->client.lock);

    source->failure = result < 0 ? err : (dsh_error){0};
    source->failed_at_ms = dsh_clock_ms();
    source->running = false;
    eventfd_write(source->finished, 1);
    return NULL;
}

static bool concerns(const struct source *source, const char *name)
{
    return !name || g_str_has_prefix(name, source->client.prefix);
}

static void source_begin(void *data, const char *name)
{
    struct source *source = data;
    DSH_LOCK(&source->client.lock);
    bool failed = *source->failure.code;
    bool due = failed ? dsh_clock_ms() - source->failed_at_ms > RETRY_MS
                      : !source->started || source->client.tools_changed;
    eventfd_t ignored;

    source->retrying = failed;
    if (!concerns(source, name) || source->running || !due)
        return;
    if (source->started)
        pthread_join(source->thread, NULL);
    source->client.tools_changed = false;
    source->started = source->running =
        dsh_thread_start(&source->thread, find_tools, source, &source->failure) == 0;
    if (source->running)
        eventfd_read(source->finished, &ignored);
}

static bool is_retrying(struct source *source)
{
    DSH_LOCK(&source->client.lock);

    return source->retrying;
}

static int source_wait(void *data, const char *name, dsh_cancel *cancel, dsh_error *err)
{
    struct source *source = data;

    if (!concerns(source, name) || (!name && is_retrying(source)))
        return 0;
    if (dsh_wait_fd(source->finished, POLLIN, -1, cancel, err) < 0)
        return -1;
    DSH_LOCK(&source->client.lock);

    *err = source->failure;
    return *err->code ? -1 : 0;
}

static void source_stop(void *data)
{
    struct source *source = data;

    if (source->started)
        pthread_join(source->thread, NULL);
    client_disconnect(&source->client);
    dsh_buf_free(&source->client.stderr_tail);
    dsh_fd_close(&source->finished);
}

static int check_config(dsh_ctx *ctx, const cJSON *config, dsh_error *err)
{
    const dsh_http_v1 *http = ctx->service(ctx, DSH_HTTP_V1);
    const char *url = dsh_json_string(config, "url", NULL);

    if (!url == !dsh_json_get(config, "command"))
        return dsh_fail(err, DSH_E_CONFIG, "give either 'command' or 'url'");
    if (strlen(ctx->row) > MAX_SERVER_NAME || strchr(ctx->row, '.') || strstr(ctx->row, "__"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "the row's id is part of each tool's name, so it has at most %d "
                        "characters, and no '.' or '__'",
                        MAX_SERVER_NAME);
    g_autofree char *before_query = url ? g_strndup(url, strcspn(url, "?")) : NULL;

    if (url && http->check_url(http, before_query, false, err) < 0)
        return dsh_fail_prefix(err, "url: ");
    return 0;
}

static int mcp_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_source_v1 hook = {source_begin, source_wait};
    const cJSON *config = dsh_ctx_config(ctx);
    const struct transport *transport =
        dsh_json_get(config, "url") ? &http_transport : &stdio_transport;
    struct source *source = dsh_ctx_alloc(ctx, sizeof *source);

    if (check_config(ctx, config, err) < 0)
        return -1;
    source->client = (struct client){
        .ctx = ctx,
        .config = config,
        .prefix = dsh_ctx_printf(ctx, "mcp__%s__", ctx->row),
        .transport = transport,
        .rpc = {.send = transport->send, .handle = client_handle, .data = &source->client},
        .connection = PTHREAD_RWLOCK_INITIALIZER,
        .write_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    source->catalog = catalog_new(&source->client);
    source->finished = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
    if (source->finished < 0)
        return dsh_fail_errno(err, "cannot make a descriptor");
    ctx->defer(ctx, source_stop, source);
    dsh_ctx_listen(ctx, DSH_TOOL_SOURCE_V1, &hook, source);
    return 0;
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "command": {"type": "string", "minLength": 1, "description": "The program of a stdio server"},
    "args": {"type": "array", "items": {"type": "string"}, "description": "Its arguments"},
    "cwd": {"type": "string", "description": "Its folder; by default, that of the layer"},
    "pass_env": {"type": "array", "items": {"type": "string"}, "default": ["PATH", "HOME", "LANG"],
        "description": "The only variables that it inherits"},
    "env": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Variables to set"},
    "env_refs": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Variables to set to the credentials of these names"},
    "url": {"type": "string", "description": "The endpoint of an HTTP server: HTTPS, or loopback"},
    "token_ref": {"type": "string", "description": "The name of its bearer credential"},
    "headers": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Further headers, which must hold no secret"},
    "tools": {"type": "array", "items": {"type": "string"},
        "description": "The only tools to take, by the server's names"},
    "risk": {"enum": ["read", "write", "execute"], "default": "execute",
        "description": "The risk of its tools"},
    "tool_risks": {"type": "object", "additionalProperties": {"enum": ["read", "write", "execute"]},
        "description": "Exceptions, by the server's names"},
    "timeout_ms": {"type": "integer", "minimum": 1, "default": 120000,
        "description": "The limit on one call"},
    "start_timeout_ms": {"type": "integer", "minimum": 1, "maximum": 600000, "default": 15000,
        "description": "The limit on connecting"}}});

DSH_PLUGIN(.id = "mcp-client", .summary = "Offers the tools of one MCP server",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_PROCESS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .config_schema = config_schema, .start = mcp_start);
