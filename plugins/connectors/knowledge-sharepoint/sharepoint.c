/* SharePoint and OneDrive as a source of knowledge, through Microsoft Graph's search. */
#include <dsh/knowledge.h>
#include <dshlib.h>

#define FOUND "value.0.hitsContainers.0"

enum {
    PAGE_SIZE = 50,
    MAX_PAGES = 4,
    MAX_RESPONSE_BYTES = 8 << 20,
};

struct sharepoint {
    const cJSON *config;
    dsh_api api;
};

/* Each word in quotes, so that none is an operator or a property of the query language. */
static void write_request(const struct sharepoint *sharepoint, const char *const *words,
                          int64_t from, dsh_buf *json)
{
    const char *region = dsh_json_string(sharepoint->config, "region", NULL);
    DSH_BUF(text);

    for (; *words; words++) {
        g_autofree char *word = g_strdelimit(g_strdup(*words), "\"*\\", ' ');
        g_autoptr(GString) plain = g_string_new(word);

        g_string_replace(plain, "\u201C", " ", 0);
        g_string_replace(plain, "\u201D", " ", 0);
        dsh_buf_printf(&text, "%s\"%s\"", text.len ? " " : "", plain->str);
    }
    dsh_jsonf(json,
              "{'requests':[{'entityTypes':['driveItem','listItem'],'query':{'queryString':%s},"
              "'from':%ld,'size':%d",
              text.ptr, from, PAGE_SIZE);
    if (region)
        dsh_jsonf(json, "'region':%s", region);
    dsh_jsonf(json, "}]}");
}

static int check_status(const dsh_api *api, G_GNUC_UNUSED const dsh_api_call *call,
                        const dsh_http_response *response, dsh_error *err)
{
    g_autoptr(cJSON) answer = dsh_json_parse_prose(response->body.str, NULL);

    if (response->status == 200 && cJSON_IsArray(dsh_json_get(answer, "value")))
        return 0;
    if (response->status == 401)
        return dsh_fail(err, "auth",
                        "Microsoft Graph did not accept the token, which may have expired; `dshc "
                        "auth set %s` replaces it",
                        api->token_ref);
    return dsh_fail(err, "rejected", "Microsoft Graph answered HTTP %d: %s", response->status,
                    dsh_json_string(dsh_json_get(answer, "error"), "message", "no results"));
}

/* NAME for /sites/NAME, else teams/NAME or personal/NAME, and "/" for the root site. */
static char *resource_of(const char *url)
{
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED, NULL) : NULL;

    if (!uri || *g_uri_get_path(uri) != '/')
        return NULL;
    g_auto(GStrv) parts = g_strsplit(g_uri_get_path(uri) + 1, "/", 3);
    g_autofree char *kind = g_ascii_strdown(parts[0] ?: "", -1);

    /* A sharing link, such as /:w:/s/..., does not say where its file is. */
    if (*kind == ':')
        return NULL;
    if (!dsh_list_has(DSH_LIST("sites", "teams", "personal", "portals"), kind) || !parts[1])
        return g_strdup("sharepoint:site:/");
    return dsh_same(kind, "sites") ? g_strconcat("sharepoint:site:", parts[1], NULL)
                                   : g_strdup_printf("sharepoint:site:%s/%s", kind, parts[1]);
}

static bool write_hit(dsh_call *call, const cJSON *hit, dsh_buf *json)
{
    const cJSON *item = dsh_json_get(hit, "resource");
    const char *url = dsh_json_string(item, "webUrl", NULL);
    g_autofree char *resource = resource_of(url);

    if (!resource || !call->in_scope(call, resource))
        return false;
    g_autofree char *last_segment = g_uri_unescape_string(strrchr(url, '/') + 1, NULL);
    g_autoptr(GString) summary = g_string_new(dsh_json_string(hit, "summary", ""));
    DSH_BUF(excerpt);

    g_string_replace(summary, "<ddd/>", " \u2026 ", 0);
    dsh_snippet_text(&excerpt, summary->str);
    dsh_jsonf(json, "{'title':%s,'excerpt':%s,'location':%s,'updated':%s,'resources':[%s]}",
              dsh_json_string(item, "name", last_segment), excerpt.ptr, url,
              dsh_json_string(item, "lastModifiedDateTime", NULL), resource);
    return true;
}

static int sharepoint_search(void *data, const dsh_knowledge_query *query, dsh_buf *json,
                             dsh_error *err)
{
    const struct sharepoint *sharepoint = data;
    DSH_API_PAGER(pager, .by = DSH_PAGE_BY_OFFSET, .items = FOUND ".hits",
                  .more = FOUND ".moreResultsAvailable");
    size_t count = 0;

    dsh_jsonf(json, "[");
    while (pager.more && pager.pages < MAX_PAGES && count < query->limit) {
        DSH_BUF(body);

        write_request(sharepoint, query->words, pager.offset, &body);
        const dsh_api_call call = {"POST", DSH_LIST("search", "query"), .body = body.str,
                                   .reads = true, .cancel = query->call->cancel};

        if (dsh_api_next_page(&sharepoint->api, &call, &pager, err) < 0)
            return -1;
        g_autoptr(cJSON) hits = dsh_json_tree(pager.items);

        DSH_JSON_EACH(hit, hits)
            count += count < query->limit && write_hit(query->call, hit, json);
    }
    dsh_jsonf(json, "]");
    return 0;
}

static int sharepoint_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_knowledge_source_v1 source = {sharepoint_search};
    struct sharepoint *sharepoint = dsh_ctx_alloc(ctx, sizeof *sharepoint);
    const cJSON *config = dsh_ctx_config(ctx);

    sharepoint->config = config;
    if (dsh_api_configure(&sharepoint->api, ctx, err) < 0)
        return -1;
    sharepoint->api.max_bytes = MAX_RESPONSE_BYTES;
    sharepoint->api.check = check_status;
    return ctx->add_hook(ctx, DSH_KNOWLEDGE_SOURCE_V1, dsh_json_string(config, "source", ""),
                         &source, sharepoint, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "base_url": {"type": "string", "default": "https://graph.microsoft.com/v1.0",
        "description": "Where Microsoft Graph is. HTTPS, unless it is on loopback."},
    "token_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$", "default": "GRAPH_ACCESS_TOKEN",
        "description": "The name of the access token."},
    "region": {"type": "string", "minLength": 1, "maxLength": 16,
        "description": "The tenant's region, such as NAM. An application's token needs it."},
    "source": {"type": "string", "minLength": 1, "maxLength": 64, "default": "files",
        "description": "Its name in knowledge_search."},
    "timeout_ms": {"type": "integer", "minimum": 1, "maximum": 600000, "default": 30000,
        "description": "The limit on one request."}}});

DSH_PLUGIN(.id = "knowledge-sharepoint", .summary = "SharePoint and OneDrive for knowledge_search",
           .needs = DSH_LIST(DSH_HTTP_V1, DSH_CREDENTIALS_V1), .config_schema = config_schema,
           .start = sharepoint_start);
