/* Sends the audit chain to an OpenTelemetry collector, as OTLP/HTTP logs in JSON. */
#include <dsh/audit.h>
#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dshlib.h>

enum {
    SEVERITY_INFO = 9,
    SEVERITY_WARN = 13,
    MAX_QUOTED_BYTES = 300,
};

struct otlp {
    dsh_ctx *ctx;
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

/* [blocks] */
static int post(const struct otlp *otlp, const dsh_str *records, size_t count,
                dsh_http_response *response, dsh_error *err)
{
    const char *token_ref = dsh_json_string(otlp->config, "token_ref", NULL);
    DSH_SECRET(authorization);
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

    return otlp->http->send(otlp->http, &request, response, err);
}

/* The protocol forbids sending these again. They stay in the local chain, and the user is told. */
static void report_rejected(const struct otlp *otlp, const dsh_str *records, size_t count,
                            int64_t rejected, const char *why)
{
    dsh_ctx_notice(otlp->ctx,
                   "the collector of row '%s' rejected %ld of the audit records %ld to %ld, which "
                   "are now only in the local chain: %.*s",
                   otlp->ctx->row, rejected, dsh_json_count(records[0], "seq"),
                   dsh_json_count(records[count - 1], "seq"),
                   DSH_STR_ARG(dsh_text_head(dsh_str_of(why), MAX_QUOTED_BYTES)));
}

/* JSON for this protocol writes a 64-bit number as a string, or as a number. */
static void check_partial(const struct otlp *otlp, const dsh_str *records, size_t count,
                          const cJSON *answer)
{
    const cJSON *partial = dsh_json_get(answer, "partialSuccess");
    const char *why = dsh_json_string(partial, "errorMessage", "");
    int64_t rejected =
        dsh_json_int(partial, "rejectedLogRecords",
                     g_ascii_strtoll(dsh_json_string(partial, "rejectedLogRecords", ""), NULL, 10));

    if (rejected > 0)
        report_rejected(otlp, records, count, rejected, *why ? why : "it gave no reason");
    else if (*why)
        dsh_ctx_notice(otlp->ctx, "the collector of row '%s' warns: %.*s", otlp->ctx->row,
                       DSH_STR_ARG(dsh_text_head(dsh_str_of(why), MAX_QUOTED_BYTES)));
}

/* A collector, or a proxy before it, that refuses even an empty batch is set up wrongly. Then no
 * record is at fault, and all must wait. */
static int check_takes_any(const struct otlp *otlp, const char *why, dsh_error *err)
{
    DSH_RESPONSE(response);

    if (post(otlp, NULL, 0, &response, err) < 0)
        return -1;
    if (response.status / 100 == 2)
        return 0;
    return dsh_fail(err, "network", "the collector refuses every batch with status %d: %.*s",
                    response.status, DSH_STR_ARG(dsh_text_head(dsh_str_of(why), MAX_QUOTED_BYTES)));
}

/* A batch that is refused for its size or its content goes again in halves, until only the record
 * that is at fault is left. */
static int otlp_send(void *data, const dsh_str *records, size_t count, dsh_error *err)
{
    const struct otlp *otlp = data;
    DSH_RESPONSE(response);

    if (post(otlp, records, count, &response, err) < 0)
        return -1;
    g_autoptr(cJSON) answer = dsh_json_parse_prose(response.body.str, NULL);
    const char *why = dsh_json_string(answer, "message", response.body.ptr);

    if (response.status / 100 == 2) {
        check_partial(otlp, records, count, answer);
        return 0;
    }
    if (response.status != 400 && response.status != 413)
        return dsh_fail(err, "network", "the collector answered with status %d", response.status);
    if (count > 1)
        return otlp_send(data, records, count / 2, err)
                   ?: otlp_send(data, records + count / 2, count - count / 2, err);
    if (check_takes_any(otlp, why, err) < 0)
        return -1;
    report_rejected(otlp, records, 1, 1, *why ? why : "it gave no reason");
    return 0;
}

/* For `dshc doctor`: an empty batch shows whether the collector would take records. */
static int check_run(void *otlp, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    dsh_error why;

    if (check_takes_any(otlp, "records wait in the local chain", &why) == 0)
        dsh_jsonf(result, "{'status':'ok','message':'the collector answers'}");
    else
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':%s}", why.message,
                  "check the collector, and the row's url and token_ref");
    return 0;
}

static int otlp_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_audit_v1 *audit = ctx->service(ctx, DSH_AUDIT_V1);
    struct otlp *otlp = dsh_ctx_alloc(ctx, sizeof *otlp);
    dsh_command_v1 *check = dsh_ctx_alloc(ctx, sizeof *check);

    *otlp = (struct otlp){ctx, dsh_ctx_config(ctx), ctx->service(ctx, DSH_HTTP_V1),
                          ctx->service(ctx, DSH_CREDENTIALS_V1)};
    if (otlp->http->check_url(otlp->http, dsh_json_string(otlp->config, "url", ""), false, err) < 0)
        return dsh_fail_prefix(err, "url: ");
    *check = (dsh_command_v1){dsh_ctx_printf(ctx, "check audit-%s", ctx->row),
                              "Check that the collector answers", .flags = DSH_COMMAND_HIDDEN,
                              .run = check_run};
    if (dsh_ctx_add_commands(ctx, check, 1, otlp, err) < 0)
        return -1;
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
