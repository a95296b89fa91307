/* The sample site's state and routing. It answers at the HTTP seam, so the connector runs as it
 * does against a real site. Writes last as long as the row. */
#include "sample.h"
#include <fnmatch.h>

struct sample {
    dsh_ctx *ctx;
    pthread_mutex_t lock;
    cJSON *site; /* made on first use */
};

static int site_make(struct sample *sample, dsh_error *err)
{
    const struct markup *markup = markup_load(sample->ctx, err);

    if (!markup)
        return -1;
    sample->site = dsh_json_tree(dsh_str_of(sample_data));
    DSH_JSON_EACH(issue, dsh_json_get(sample->site, "issues")) {
        DSH_BUF(json);

        markup->adf_write(dsh_str_of(text_at(issue, "fields.description")), &json, NULL);
        g_autoptr(cJSON) description = dsh_json_tree(json.str);

        sample_set(dsh_json_get(issue, "fields"), "description", description);
    }
    return 0;
}

static int answer_member(const struct route *route, struct exchange *exchange)
{
    const cJSON *member = dsh_json_get(exchange->site, route->member);

    if (route->under)
        return sample_answer_list(exchange, route->under, member);
    return sample_answer(exchange, *exchange->id
                                       ? sample_find(exchange, route->member, "id", exchange->id)
                                       : member);
}

static int dispatch(const struct route *route, const char *method, const char *path,
                    struct exchange *exchange)
{
    for (; route->method; route++) {
        if (!dsh_same(route->method, method) || fnmatch(route->path, path, FNM_PATHNAME) != 0)
            continue;
        const char *rest = path + strcspn(route->path, "*");
        g_autofree char *id = g_strndup(rest, strcspn(rest, "/"));

        exchange->id = id;
        int status = route->handle ? route->handle(exchange) : answer_member(route, exchange);

        exchange->id = NULL;
        return status;
    }
    return 404;
}

static int serve(void *data, const dsh_http_request *request, dsh_http_response *response,
                 dsh_error *err)
{
    struct sample *sample = data;
    g_autofree char *path = NULL, *query = NULL;

    g_uri_split(request->url, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, &query, NULL,
                NULL);
    g_autoptr(GHashTable) parameters = g_uri_parse_params(query ?: "", -1, "&", 0, NULL);
    g_autoptr(cJSON) body = request->body_pieces ? dsh_json_parse(*request->body, NULL) : NULL;
    DSH_LOCK(&sample->lock);

    if (!path || !parameters)
        return dsh_fail(err, "bad_request", "the sample site cannot read that URL");
    if (!sample->site && site_make(sample, err) < 0)
        return -1;
    struct exchange exchange = {sample->site, .query = parameters, .body = body,
                                .answer = &response->body};

    response->status =
        dispatch(g_str_has_prefix(path, "/wiki/") ? sample_confluence_routes : sample_jira_routes,
                 request->method, path, &exchange);
    return 0;
}

static void sample_clear(void *data)
{
    cJSON_Delete(((struct sample *)data)->site);
}

int sample_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_http_site_v1 site = {serve};
    struct sample *sample = dsh_ctx_alloc(ctx, sizeof *sample);

    *sample = (struct sample){.ctx = ctx, .lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, sample_clear, sample);
    return ctx->add_hook(ctx, DSH_HTTP_SITE_V1, SAMPLE_HOST, &site, sample, err);
}
