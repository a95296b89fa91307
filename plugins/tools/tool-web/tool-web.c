/* web_fetch: one page of a URL's text. */
#include "web.h"
#include <dsh/approvals.h>
#include <dsh/process.h>
#include <dsh/reach.h>
#include <dshlib/space.h>

enum {
    PAGE_BYTES = 40 << 10,
    MAX_RESPONSE_BYTES = 10 << 20,
    TIMEOUT_MS = 45000,
    MAX_REDIRECTS = 10,
};

static int fetch_prepare(void *data, dsh_call *call, dsh_error *err)
{
    return target_request(data, call, err);
}

static int fetch_once(dsh_ctx *ctx, dsh_call *call, struct target *target,
                      dsh_http_response *response, dsh_error *err)
{
    DSH_ACQUIRE(dsh_http_guarded_v1, http, ctx, DSH_HTTP_GUARDED_V1);
    const dsh_http_request request = {
        .url = target->url,
        .headers = DSH_LIST("Accept: text/markdown, text/html;q=0.9, */*;q=0.5"),
        .timeout_ms = -1, /* the tool's own limit covers all redirects together */
        .max_bytes = MAX_RESPONSE_BYTES,
        .cancel = call->cancel,
    };

    if (!http)
        return dsh_fail(err, DSH_E_CONFIG, "web_fetch needs the shipped row 'http'");
    if (http->send(http, &request, target_admit, target, response, err) == 0)
        return 0;
    if (strstr(err->message, "wrong version number"))
        return dsh_fail(err, err->code, "that port does not speak TLS; start the URL with http://");
    return -1;
}

/* Returns the last status. */
static int fetch(dsh_ctx *ctx, dsh_call *call, struct target *target, dsh_buf *text, dsh_error *err)
{
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        DSH_RESPONSE(response);

        if (fetch_once(ctx, call, target, &response, err) < 0)
            return -1;
        g_autofree char *location = dsh_http_header(response.headers.str, "location");

        if (response.status / 100 != 3 || !location)
            return text_of_response(ctx, &response, target->url, call->cancel, text, err)
                       ?: response.status;
        if (target_follow(target, ctx, call, location, err) < 0)
            return -1;
    }
    return dsh_fail(err, "redirected", "the page redirects more than %d times", MAX_REDIRECTS);
}

/* It ends with a line, unless that would leave it half empty. */
static dsh_str page_of(dsh_str rest)
{
    dsh_str page = dsh_text_head(rest, PAGE_BYTES);
    const char *line_end = page.len < rest.len ? memrchr(page.ptr, '\n', page.len) : NULL;

    if (line_end && line_end - page.ptr > PAGE_BYTES / 2)
        page.len = (size_t)(line_end + 1 - page.ptr);
    return page;
}

static int fetch_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    size_t offset = (size_t)dsh_json_count(call->args, "offset");
    TARGET(target);
    DSH_BUF(text);
    int status = target_first(&target, data, call, err) ?: fetch(data, call, &target, &text, err);

    /* The filters see the whole text, since a page could end in the middle of a secret. */
    if (status < 0 || dsh_make_showable(data, &text, err) < 0)
        return -1;
    if (offset && offset >= text.len)
        return dsh_fail(err, "past_end", "the text has only %zu bytes", text.len);
    dsh_str rest = dsh_text_tail(text.str, text.len - offset), page = page_of(rest);

    dsh_jsonf(value, "{'url':%s,'status':%d,'total_bytes':%zu", target.url, status, text.len);
    if (page.len < rest.len)
        dsh_jsonf(value, "'next_offset':%zu", text.len - rest.len + page.len);
    dsh_jsonf(value, "'content':%.*s}", DSH_STR_ARG(page));
    return 0;
}

static void fetch_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) page = dsh_json_tree(value);
    int64_t next = dsh_json_int(page, "next_offset", 0);

    dsh_buf_printf(text, "[%s, status %ld]\n%s", dsh_json_string(page, "url", ""),
                   dsh_json_int(page, "status", 0), dsh_json_string(page, "content", ""));
    if (!*dsh_json_string(page, "content", ""))
        dsh_buf_puts(text, "[The page has no text. It may need scripts, which are not run.]");
    if (next)
        dsh_buf_printf(text, "\n[The text has %ld bytes. Read on with offset %ld.]",
                       dsh_json_int(page, "total_bytes", 0), next);
}

static const char fetch_input[] = DSH_JSON({"type": "object", "required": ["url"], "properties": {
    "url": {"type": "string", "minLength": 1, "maxLength": 8000, "description": "http or https."},
    "offset": {"type": "integer", "minimum": 0, "description": "Where to read on."}}});

static const char fetch_output[] = DSH_JSON({"type": "object",
    "required": ["url", "status", "total_bytes", "content"], "properties": {
    "url": {"type": "string"}, "status": {"type": "integer"}, "total_bytes": {"type": "integer"},
    "next_offset": {"type": "integer"}, "content": {"type": "string"}}});

static int web_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"web_fetch", "fetch", "Fetch", "url", NULL};
    static const dsh_tool tool = {
        .name = "web_fetch",
        .description = "Read a web page as Markdown. The user is asked about a new host.",
        .input_schema = fetch_input,
        .output_schema = fetch_output,
        .risk = DSH_RISK_READ,
        .flags = DSH_TOOL_EXTERNAL,
        .timeout_ms = TIMEOUT_MS,
        .prepare = fetch_prepare,
        .run = fetch_run,
        .render = fetch_render,
    };

    return dsh_ctx_add_faces(ctx, &face, 1, err) ?: dsh_ctx_add_tools(ctx, &tool, 1, ctx, err);
}

DSH_PLUGIN(.id = "tool-web", .summary = "Reads web pages from the hosts that are granted",
           .needs = DSH_LIST(DSH_TOOLS_V1),
           .uses = DSH_LIST(DSH_HTTP_GUARDED_V1, DSH_GRANTS_V1, DSH_REACH_V1, DSH_PERMISSIONS_V1,
                            DSH_PROCESS_V1),
           .start = web_start);
