/* Requests to a site: credentials, refusals and paging. */
#include "atlassian.h"

enum {
    MAX_FAULT_BYTES = 300,
    MAX_FAULTS_BYTES = 1200,
    MAX_PAGES = 50,
    PAGE_SIZE = 100,
};

static int authorize(const struct op *op, dsh_buf *header)
{
    const dsh_credentials_v1 *credentials = op->atlassian->credentials;
    const struct site *site = op->site;
    DSH_SECRET(token);
    DSH_SECRET(pair);

    if (!site->email_ref)
        return dsh_http_bearer(credentials, site->token_ref, header, op->err);
    if (credentials->resolve(credentials, site->token_ref, &token, op->err) < 0 ||
        credentials->resolve(credentials, site->email_ref, &pair, op->err) < 0)
        return -1;
    dsh_buf_puts(header, "Authorization: Basic ");
    dsh_buf_putc(&pair, ':');
    dsh_buf_add(&pair, token.str);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair.ptr, pair.len);

    dsh_buf_puts(header, encoded);
    explicit_bzero(encoded, strlen(encoded));
    return 0;
}

/* Adds the first line of a message, without the name of the Java exception that carried it. */
static void add_fault(const struct op *op, const char *field, const char *message, dsh_buf *faults)
{
    DSH_BUF(text);

    if (!message || faults->len > MAX_FAULTS_BYTES)
        return;
    /* Before the cut, which could leave part of a secret that no filter knows. */
    dsh_buf_puts(&text, message);
    if (dsh_filter_text(op->atlassian->ctx, DSH_TEXT_RESULT, &text, NULL) < 0)
        return;
    text.ptr[strcspn(text.ptr, "\r\n")] = '\0';
    const char *exception = g_strrstr(text.ptr, "Exception: ");
    dsh_str words = dsh_str_of(exception ? exception + strlen("Exception: ") : text.ptr);

    dsh_buf_printf(faults, "\n%.60s%s%.*s", field ?: "", field ? ": " : "",
                   DSH_STR_ARG(dsh_text_head(words, MAX_FAULT_BYTES)));
}

static int fail_rejected(const struct op *op, dsh_str body)
{
    g_autoptr(cJSON) answer = dsh_json_parse_prose(body, NULL);
    DSH_BUF(faults);

    DSH_JSON_EACH(message, dsh_json_get(answer, "errorMessages"))
        add_fault(op, NULL, cJSON_GetStringValue(message), &faults);
    DSH_JSON_EACH(error, dsh_json_get(answer, "errors"))
        add_fault(op, error->string, dsh_json_string(error, "title", cJSON_GetStringValue(error)),
                  &faults);
    add_fault(op, NULL, dsh_json_string(answer, "message", NULL), &faults);
    return dsh_fail(op->err, "rejected", "%s rejected the request%s%s", op->site->name,
                    faults.len ? ":" : ", and named no field", faults.ptr);
}

static int fail_unknown(const struct op *op, const char *cause)
{
    return dsh_fail(op->err, "outcome_unknown",
                    "%s may or may not have made the change (%s); read or search before trying "
                    "again",
                    op->site->name, cause);
}

static int fail_endpoint(const struct op *op, int status)
{
    return dsh_fail(op->err, "bad_endpoint",
                    "%s did not answer as its API does (HTTP %d); a sign-in page may be in the "
                    "way; check base_url and deployment in the row '%s'",
                    op->site->name, status, op->atlassian->ctx->row);
}

/* Only the answer to a malformed request is quoted. The rest are diagnostics for administrators. */
static int check_status(struct op *op, const dsh_http_response *response, bool reads)
{
    /* With a dead token, Jira runs a search as nobody and answers 200. */
    g_autofree char *login = dsh_http_header(response->headers.str, "x-seraph-loginreason");
    const char *name = op->site->name;
    int status = response->status;

    if (status == 401 || (login && (strstr(login, "FAILED") || strstr(login, "DENIED"))))
        return dsh_fail(op->err, "auth",
                        "%s did not accept the token, which may have expired; `dshc auth set %s` "
                        "replaces it",
                        name, op->site->token_ref);
    if (status / 100 == 2)
        return 0;
    if (status == 400 || status == 422)
        return fail_rejected(op, response->body.str);
    if (status == 403)
        return dsh_fail(op->err, "forbidden", "the %s account or its token may not do that", name);
    if (status == 404)
        return dsh_fail(op->err, "not_found", "%s has no such thing, or the account may not see it",
                        name);
    if (status == 409)
        return dsh_fail(op->err, "conflict",
                        "someone else changed it at the same time, so nothing was written; read "
                        "it again");
    if (status == 413)
        return dsh_fail(op->err, "too_large", "the request is too large for %s", name);
    if (status == 429)
        return dsh_fail(op->err, "rate_limit",
                        "%s is limiting requests, and did nothing; try again in %ld s", name,
                        MAX(dsh_http_retry_after_ms(response->headers.str) / 1000, 1));
    if (status < 500)
        return fail_endpoint(op, status);
    if (!reads)
        return fail_unknown(op, op_printf(op, "HTTP %d", status));
    return dsh_fail(op->err, "server_error", "%s failed (HTTP %d); try again later", name, status);
}

static cJSON *request(struct op *op, const char *method, const char *path, dsh_str body, bool reads)
{
    const cJSON *config = op->atlassian->config;
    DSH_SECRET(authorization);
    DSH_RESPONSE(response);

    if (op->site->token_ref && authorize(op, &authorization) < 0)
        return NULL;
    dsh_http_request request = {
        .method = method,
        .url = op_printf(op, "%s%s", op->site->base_url, path),
        .headers = DSH_LIST("Accept: application/json", "Content-Type: application/json",
                            authorization.len ? authorization.ptr : NULL),
        .body = &body,
        .body_pieces = body.len > 0,
        .timeout_ms = dsh_json_int(config, "timeout_ms", 0),
        .max_bytes = (size_t)dsh_json_int(config, "max_response_bytes", 0),
        .cancel = op->call->cancel,
    };

    if (dsh_http_send_retrying(op->atlassian->http, &request, reads,
                               (int)dsh_json_int(config, "retries", 0), &response, op->err) < 0) {
        if (!reads && response.sent && dsh_error_is(op->err, DSH_E_CANCELLED))
            dsh_error_set(op->err, DSH_E_CANCELLED, "cancelled; the change may have been made");
        else if (!reads && response.sent)
            fail_unknown(op, op_keep(op, g_strdup(op->err->code)));
        return NULL;
    }
    if (check_status(op, &response, reads) < 0)
        return NULL;
    cJSON *answer = reads || response.body.len ? dsh_json_parse_prose(response.body.str, NULL)
                                               : cJSON_CreateObject();

    if (!answer && reads)
        fail_endpoint(op, response.status);
    else if (!answer)
        fail_unknown(op, "its answer is not JSON");
    return op_keep_tree(op, answer);
}

cJSON *site_get(struct op *op, const char *path)
{
    return request(op, "GET", path, dsh_str_of(""), true);
}

cJSON *site_write(struct op *op, const char *method, const char *path, dsh_str body)
{
    op->reached_write = true;
    return op->previewing ? NULL : request(op, method, path, body, false);
}

const char *site_written(struct op *op, const cJSON *answer, const char *path)
{
    const char *text = text_at(answer, path);

    if (answer && !text)
        fail_unknown(op, "its answer is incomplete");
    return text;
}

/* Where the next page starts: an offset, a token, or a parameter of the query. */
struct position {
    int64_t offset;
    const char *token;
};

static cJSON *fetch_page(struct op *op, const struct listing *listing, struct position at,
                         int64_t size)
{
    const char *join = strchr(listing->path, '?') ? "&" : "?";
    DSH_BUF(body);

    if (listing->paging == PAGING_NONE)
        return site_get(op, listing->path);
    if (listing->paging == PAGING_LINK)
        return site_get(
            op, op_printf(op, "%s%slimit=%ld%s", listing->path, join, size, at.token ?: ""));
    if (!listing->body.len)
        return site_get(op, op_printf(op, "%s%sstartAt=%ld&maxResults=%ld", listing->path, join,
                                      at.offset, size));
    dsh_jsonf(&body, "{%p,'maxResults':%ld", &listing->body, size);
    if (listing->paging == PAGING_OFFSET)
        dsh_jsonf(&body, "'startAt':%ld", at.offset);
    else if (at.token)
        dsh_jsonf(&body, "'nextPageToken':%s", at.token);
    dsh_jsonf(&body, "}");
    return request(op, "POST", listing->path, body.str, true);
}

/* The link is never followed: the token goes only where the config says. */
static const char *parameter_of_link(struct op *op, const char *link)
{
    const char *query = link ? strchr(link, '?') : NULL;
    g_autoptr(GHashTable) parameters =
        query ? g_uri_parse_params(query + 1, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    const char *name = op->site->cloud ? "cursor" : "start";
    const char *value = parameters ? g_hash_table_lookup(parameters, name) : NULL;

    return value ? op_printf(op, "&%s=%s", name, op_encode(op, value)) : NULL;
}

/* False after the last page. Pages may be short, or even empty, before that. */
static bool advance(struct op *op, const struct listing *listing, const cJSON *page,
                    struct position *at)
{
    const char *before = at->token;

    if (listing->paging == PAGING_OFFSET)
        return !dsh_json_bool(page, "isLast", dsh_json_bool(page, "last", false)) &&
               at->offset < dsh_json_int(page, "total", 0);
    at->token = listing->paging == PAGING_TOKEN
                    ? dsh_json_string(page, "nextPageToken", NULL)
                    : parameter_of_link(op, text_at(page, "_links.next"));
    return at->token && !dsh_same(at->token, before);
}

const cJSON *site_list(struct op *op, struct listing *listing)
{
    cJSON *kept = op_keep_tree(op, cJSON_CreateArray());
    int64_t wanted = listing->skip + listing->limit, seen = 0;
    struct position at = {0};

    listing->more = true;
    for (int pages = 0; pages < MAX_PAGES && listing->more; pages++) {
        /* One more than is wanted tells whether there is more. */
        cJSON *page = fetch_page(op, listing, at, pages ? PAGE_SIZE : MIN(wanted + 1, PAGE_SIZE));
        cJSON *items = dsh_json_get(page, listing->member ?: "") ?: dsh_json_get(page, "values") ?: page;

        if (!items || !cJSON_IsArray(items)) {
            if (page)
                fail_endpoint(op, 200);
            return NULL;
        }
        DSH_JSON_EACH(item, items) {
            at.offset++;
            if (listing->keeps && !listing->keeps(op, item))
                continue;
            if (seen == wanted)
                return kept;
            if (seen++ >= listing->skip)
                cJSON_AddItemReferenceToArray(kept, (cJSON *)item);
        }
        listing->more =
            advance(op, listing, page, &at) && (items->child || listing->paging != PAGING_OFFSET);
    }
    return kept;
}
