/* Language servers: the tool `lsp`, and the new errors after each edit. */
#include "lsp.h"
#include <dsh/reach.h>

enum offer {
    OFFER_UNDECIDED,
    OFFER_NO,
    OFFER_YES,
};

static bool has_server(const struct lsp *lsp, const char *root)
{
    g_autoptr(cJSON) kind = kinds_find(&lsp->kinds, root, NULL);

    return kind;
}

/* A session keeps what its first request had, also when it is resumed, since a change would cost
 * the provider's cache. */
static bool decide_offer(const struct lsp *lsp, dsh_session *session)
{
    DSH_BUF(header);

    if (session->latest(session, DSH_EVENT_REQUEST_HEADER, &header) < 0)
        return has_server(lsp, session->root(session));
    return strstr(header.ptr, "{\"name\":\"lsp\",");
}

static enum offer recall_offer(struct lsp *lsp, const dsh_session *session)
{
    DSH_LOCK(&lsp->lock);

    return GPOINTER_TO_INT(g_hash_table_lookup(lsp->offers, session));
}

static bool is_offered(void *data, dsh_session *session)
{
    struct lsp *lsp = data;

    if (!session)
        return cJSON_GetArraySize(lsp->kinds.named) > 0 && kinds_can_run(&lsp->kinds);
    enum offer offer = recall_offer(lsp, session);

    if (offer == OFFER_UNDECIDED) {
        offer = decide_offer(lsp, session) ? OFFER_YES : OFFER_NO;
        DSH_LOCK(&lsp->lock);

        g_hash_table_insert(lsp->offers, session, GINT_TO_POINTER(offer));
    }
    return offer == OFFER_YES;
}

static void forget_session(void *data, dsh_session *session)
{
    struct lsp *lsp = data;
    DSH_LOCK(&lsp->lock);

    g_hash_table_remove(lsp->offers, session);
}

/* So an idle agent holds no memory, and a server outlives no change of the user's settings. */
static bool end_servers(void *data, const dsh_turn *turn, G_GNUC_UNUSED const dsh_error *failure)
{
    const struct lsp *lsp = data;
    dsh_session *session = turn->session, *owner = session->owner(session);

    if (owner == session || !dsh_same(owner->root(owner), session->root(session)))
        pool_rest(lsp->pool, session->root(session));
    return false;
}

static const char input_schema[] = DSH_JSON({
    "type": "object",
    "required": ["action", "path"],
    "properties": {
        "action": {"type": "string", "enum": ["definition", "references", "hover", "symbols"]},
        "path": {"type": "string", "minLength": 1},
        "line": {"type": "integer", "minimum": 1},
        "symbol": {"type": "string", "minLength": 1, "description": "A name on that line."}
    }
});

static const dsh_tool lsp_tool = {
    .name = "lsp",
    .description = "Ask the language server about a symbol on a line, or list a file's symbols.",
    .input_schema = input_schema,
    .risk = DSH_RISK_READ,
    .timeout_ms = 60000,
    .prepare = query_prepare,
    .run = query_run,
    .render = query_render,
    .available = is_offered,
};

static void free_tables(void *data)
{
    struct lsp *lsp = data;

    g_hash_table_unref(lsp->offers);
    g_hash_table_unref(lsp->edits);
}

static int lsp_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"lsp", "search", "Look up", "path", NULL};
    static const dsh_session_listener_v1 listener = {.closed = forget_session};
    static const dsh_agent_hooks_v1 agent_hooks = {.ended = end_servers};
    const cJSON *config = dsh_ctx_config(ctx);
    bool detects = !ctx->locked && !dsh_same(g_getenv("DSHC_LSP_DETECT"), "0");
    struct lsp *lsp = dsh_ctx_alloc(ctx, sizeof *lsp);

    *lsp = (struct lsp){
        .ctx = ctx,
        .spaces = dsh_ctx_reachable(ctx),
        .kinds = {ctx, dsh_json_get(config, "servers"), dsh_json_bool(config, "detect", detects)},
        .pool = pool_new(ctx),
        .diagnostics_ms = dsh_json_int(config, "diagnostics_ms", 0),
        .offers = g_hash_table_new(NULL, NULL),
        .edits = g_hash_table_new(NULL, NULL),
    };
    ctx->defer(ctx, free_tables, lsp);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, lsp);
    dsh_ctx_listen(ctx, DSH_HIDES_NOTHING_V1, NULL, NULL);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &agent_hooks, lsp);
    if (lsp->diagnostics_ms && (edits_watch(lsp, err) < 0 || warm_start(lsp, err) < 0))
        return -1;
    return dsh_ctx_add_faces(ctx, &face, 1, err) ?: dsh_ctx_add_tools(ctx, &lsp_tool, 1, lsp, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "detect": {"type": "boolean",
        "description": "Use the known servers on PATH; unless set, true without a managed layer"},
    "diagnostics_ms": {"type": "integer", "minimum": 0, "maximum": 60000, "default": 3000,
        "description": "How long an edit waits for its new errors; 0 turns the check off"},
    "servers": {"type": "object", "description": "More servers, by name",
        "additionalProperties": {"type": "object", "required": ["command", "languages"],
            "properties": {
                "command": {"type": "string", "minLength": 1,
                    "description": "A program on PATH, or its path"},
                "args": {"type": "array", "items": {"type": "string"}},
                "languages": {"type": "object", "additionalProperties": {"type": "string"},
                    "description": "The language id for each file extension"},
                "markers": {"type": "array", "items": {"type": "string"},
                    "description": "Use it only in a space that has one of these files"},
                "options": {"type": "object", "additionalProperties": true,
                    "description": "Its initializationOptions"}}}}}});

DSH_PLUGIN(.id = "tool-lsp", .summary = "Asks language servers about code, and checks each edit",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_PROCESS_V1, DSH_SPACES_V1),
           .uses = DSH_LIST(DSH_REACH_V1, DSH_SANDBOX_V1), .config_schema = config_schema,
           .critical = true, .start = lsp_start);
