/* Requests to a site: what its refusals mean, and how its lists are paged. */
#include "atlassian.h"

enum {
    MAX_FAULT_BYTES = 300,
    MAX_FAULTS_BYTES = 1200,
    MAX_PAGES = 50,
    PAGE_SIZE = 100,
};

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
static int check_status(const dsh_api *api, const dsh_api_call *call,
                        const dsh_http_response *response, dsh_error *err)
{
    struct op *op = api->data;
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
        return dsh_api_check_status(api, call, response, err);
    if (status < 500)
        return fail_endpoint(op, status);
    if (!dsh_api_only_reads(call))
        return fail_unknown(op, op_printf(op, "HTTP %d", status));
    return dsh_fail(op->err, "server_error", "%s failed (HTTP %d); try again later", name, status);
}

static dsh_api api_of(struct op *op)
{
    const struct atlassian *atlassian = op->atlassian;

    return (dsh_api){
        .http = atlassian->http,
        .credentials = atlassian->credentials,
        .base_url = op->site->base_url,
        .token_ref = op->site->token_ref,
        .user_ref = op->site->email_ref,
        .name = op->site->name,
        .retries = (int)dsh_json_int(atlassian->config, "retries", 0),
        .timeout_ms = dsh_json_int(atlassian->config, "timeout_ms", 0),
        .max_bytes = (size_t)dsh_json_int(atlassian->config, "max_response_bytes", 0),
        .check = check_status,
        .data = op,
    };
}

/* Text or nothing in place of JSON is most often a sign-in page. */
static cJSON *read_answer(struct op *op, const dsh_api_call *call, dsh_str json)
{
    bool reads = dsh_api_only_reads(call);

    if (*json.ptr == '{' || *json.ptr == '[')
        return op_keep_tree(op, dsh_json_tree(json));
    if (reads)
        fail_endpoint(op, call->response->status);
    else if (dsh_str_is(json, "null"))
        return op_keep_tree(op, cJSON_CreateObject());
    else
        fail_unknown(op, "its answer is not JSON");
    return NULL;
}

/* With a pager, it is for that pager's next page. */
static cJSON *request(struct op *op, dsh_api_call call, dsh_api_pager *pager)
{
    const dsh_api api = api_of(op);
    DSH_RESPONSE(response);
    DSH_BUF(json);

    call.takes_text = true;
    call.cancel = op->call->cancel;
    call.response = &response;
    if ((pager ? dsh_api_next_page(&api, &call, pager, op->err)
               : dsh_api_send(&api, &call, &json, op->err)) < 0)
        return NULL;
    return read_answer(op, &call, pager ? pager->page.str : json.str);
}

cJSON *site_get(struct op *op, const char *path)
{
    return request(op, (dsh_api_call){.method = "GET", .target = path}, NULL);
}

cJSON *site_write(struct op *op, const char *method, const char *path, dsh_str body)
{
    op->reached_write = true;
    return op->previewing
               ? NULL
               : request(op, (dsh_api_call){.method = method, .target = path, .body = body}, NULL);
}

const char *site_written(struct op *op, const cJSON *answer, const char *path)
{
    const char *text = text_at(answer, path);

    if (answer && !text)
        fail_unknown(op, "its answer is incomplete");
    return text;
}

static dsh_api_paging paging_of(const struct op *op, const struct listing *listing)
{
    if (listing->paging == PAGING_TOKEN)
        return (dsh_api_paging){DSH_PAGE_BY_CURSOR, .next = "nextPageToken"};
    if (listing->paging == PAGING_LINK)
        return (dsh_api_paging){DSH_PAGE_BY_LINK, .next = "_links.next",
                                .param = op->site->cloud ? "cursor" : "start"};
    return (dsh_api_paging){.by = DSH_PAGE_BY_OFFSET};
}

static cJSON *fetch_page(struct op *op, const struct listing *listing, dsh_api_pager *pager,
                         int64_t offset, int64_t size)
{
    const char *count = op_printf(op, "%ld", size);
    const char *const *by_link = DSH_LIST("limit", count);
    const char *const *by_offset =
        DSH_LIST("startAt", op_printf(op, "%ld", offset), "maxResults", count);
    dsh_api_call call = {.method = "GET", .target = listing->path, .reads = true};
    DSH_BUF(body);

    if (listing->body.len) {
        dsh_jsonf(&body, "{%p,'maxResults':%ld", &listing->body, size);
        if (listing->paging == PAGING_OFFSET)
            dsh_jsonf(&body, "'startAt':%ld", offset);
        else if (pager->position)
            dsh_jsonf(&body, "'nextPageToken':%s", pager->position);
        dsh_jsonf(&body, "}");
        call.method = "POST";
        call.body = body.str;
    } else if (listing->paging != PAGING_NONE) {
        call.query = listing->paging == PAGING_LINK ? by_link : by_offset;
    }
    return request(op, call, pager->paging.by == DSH_PAGE_BY_OFFSET ? NULL : pager);
}

/* Jira's offset pages say in three ways that they are the last. */
static bool has_more(const cJSON *page, const cJSON *items, int64_t offset)
{
    return items->child && !dsh_json_bool(page, "isLast", dsh_json_bool(page, "last", false)) &&
           offset < dsh_json_int(page, "total", 0);
}

const cJSON *site_list(struct op *op, struct listing *listing)
{
    DSH_CLEANUP(dsh_api_pager_clear) dsh_api_pager pager = {.paging = paging_of(op, listing)};
    cJSON *kept = op_keep_tree(op, cJSON_CreateArray());
    int64_t wanted = listing->skip + listing->limit, seen = 0, offset = 0;

    listing->more = true;
    for (int pages = 0; pages < MAX_PAGES && listing->more; pages++) {
        /* One more than is wanted tells whether there is more. */
        cJSON *page =
            fetch_page(op, listing, &pager, offset, pages ? PAGE_SIZE : MIN(wanted + 1, PAGE_SIZE));
        cJSON *items = dsh_json_get(page, listing->member ?: "") ?: dsh_json_get(page, "values") ?: page;

        if (!items || !cJSON_IsArray(items)) {
            if (page)
                fail_endpoint(op, 200);
            return NULL;
        }
        DSH_JSON_EACH(item, items) {
            offset++;
            if (listing->keeps && !listing->keeps(op, item))
                continue;
            if (seen == wanted)
                return kept;
            if (seen++ >= listing->skip)
                cJSON_AddItemReferenceToArray(kept, (cJSON *)item);
        }
        listing->more = pager.pages ? pager.more : has_more(page, items, offset);
    }
    return kept;
}
