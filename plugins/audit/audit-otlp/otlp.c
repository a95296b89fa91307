/* Sends the audit chain to an OpenTelemetry collector, as OTLP/HTTP logs in JSON. */
#include <dsh/audit.h>
#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dshlib.h>

enum {
    SEVERITY_INFO = 9,
    SEVERITY_WARN = 13
};

struct otlp {
    const cJSON *config;
    const dsh_http_v1 *http;
    const dsh_credentials_v1 *credentials;
};

static void write_attribute(dsh_buf *json, const char *key, const char *value)
{
    if (value)
        dsh_jsonf(json, "{'key':%s,'value':{'stringValue':%s}}", key, value);
}

/* The body is the line itself, so that the collector's copy can be verified. */
static void write_record(dsh_buf *json, dsh_str line)
{
    g_autoptr(cJSON) record = dsh_json_tree(line);
    g_autoptr(GDateTime) made =
        g_date_time_new_from_iso8601(dsh_json_string(record, "time", ""), NULL);
    int64_t micros =
        made ? g_date_time_to_unix(made) * G_USEC_PER_SEC + g_date_time_get_microsecond(made)
             : g_get_real_time();
    g_autofree char *nanos = g_strdup_printf("%ld000", micros);
    g_autofree char *seq = g_strdup_printf("%ld", dsh_json_int(record, "seq", 0));
    bool denied = dsh_same(dsh_json_string(record, "outcome", NULL), "denied");

    dsh_jsonf(json, "{'timeUnixNano':%s,'severityNumber':%d,'body':{'stringValue':%.*s}", nanos,
              denied ? SEVERITY_WARN : SEVERITY_INFO, DSH_STR_ARG(line));
    dsh_jsonf(json, "'attributes':[{'key':'dshc.seq','value':{'intValue':%s}}", seq);
    for (const char *const *name = DSH_LIST("type", "hash", "user", "tool", "outcome", "rule");
         *name; name++) {
        g_autofree char *key = g_strconcat("dshc.", *name, NULL);

        write_attribute(json, key, dsh_json_string(record, *name, NULL));
    }
    dsh_jsonf(json, "]}");
}

static void write_request(dsh_buf *json, const dsh_str *records, size_t count)
{
    dsh_jsonf(json, "{'resourceLogs':[{'resource':{'attributes':[");
    write_attribute(json, "service.name", "dshc");
    write_attribute(json, "host.name", g_get_host_name());
    write_attribute(json, "process.owner", g_get_user_name());
    dsh_jsonf(json, "]},'scopeLogs':[{'scope':{'name':'dshc.audit'},'logRecords':[");
    for (size_t i = 0; i < count; i++)
        write_record(json, records[i]);
    dsh_jsonf(json, "]}]}]}");
}

static int otlp_send(void *data, const dsh_str *records, size_t count, dsh_error *err)
{
    const struct otlp *otlp = data;
    const char *token_ref = dsh_json_string(otlp->config, "token_ref", NULL);
    DSH_SECRET(authorization);
    DSH_RESPONSE(response);
    DSH_BUF(body);

    if (token_ref && dsh_http_bearer(otlp->credentials, token_ref, &authorization, err) < 0)
        return -1;
    write_request(&body, records, count);
    const dsh_http_request request = {
        .method = "POST",
        .url = dsh_json_string(otlp->config, "url", ""),
        .headers = DSH_LIST("Content-Type: application/json", token_ref ? authorization.ptr : NULL),
        .body = &body.str,
        .body_pieces = 1,
        .timeout_ms = dsh_json_int(otlp->config, "timeout_ms", 0),
    };

    if (otlp->http->send(otlp->http, &request, &response, err) < 0)
        return -1;
    if (response.status / 100 != 2)
        return dsh_fail(err, "network", "the collector answered with status %d", response.status);
    return 0;
}

static int otlp_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_audit_v1 *audit = ctx->service(ctx, DSH_AUDIT_V1);
    struct otlp *otlp = dsh_ctx_alloc(ctx, sizeof *otlp);

    *otlp = (struct otlp){dsh_ctx_config(ctx), ctx->service(ctx, DSH_HTTP_V1),
                          ctx->service(ctx, DSH_CREDENTIALS_V1)};
    if (otlp->http->check_url(otlp->http, dsh_json_string(otlp->config, "url", ""), false, err) < 0)
        return dsh_fail_prefix(err, "url: ");
    return audit->forward(audit, ctx, otlp_send, otlp, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "required": ["url"], "properties": {
    "url": {"type": "string", "description": "The collector's whole URL, ending in /v1/logs"},
    "token_ref": {"type": "string", "description": "The name of a bearer credential"},
    "timeout_ms": {"type": "integer", "minimum": 100, "maximum": 30000, "default": 2000,
        "description": "For one batch of records"}}});

DSH_PLUGIN(.id = "audit-otlp", .summary = "Sends audit records to an OpenTelemetry collector",
           .needs = DSH_LIST(DSH_AUDIT_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .config_schema = config_schema, .critical = true, .start = otlp_start);
