/* Which revision a server speaks, and what it can do. */
#include "client.h"

#define CAPABILITIES "{'elicitation':{'form':{},'url':{}}}"

int handshake_exchange(struct client *client, const char *method, dsh_str params,
                       dsh_cancel *cancel, dsh_buf *response, dsh_error *err)
{
    dsh_str token = dsh_json_member(dsh_json_member(params, "_meta"), "progressToken");
    DSH_BUF(meta);
    DSH_BUF(whole);

    if (!client->stateless)
        return dsh_rpc_exchange(&client->rpc, method, params, cancel, response, err);
    dsh_jsonf(&meta, "{%s:%s,%s:" CAPABILITIES ",%s:{'name':'dshc','version':%s}",
              DSH_MCP_KEY("protocolVersion"), DSH_MCP_STATELESS, DSH_MCP_KEY("clientCapabilities"),
              DSH_MCP_KEY("clientInfo"), DSH_PLUGIN_VERSION);
    if (token.len)
        dsh_jsonf(&meta, "'progressToken':%p", &token);
    dsh_jsonf(&meta, "}");
    dsh_json_with(&whole, params, "_meta", meta.str);
    return dsh_rpc_exchange(&client->rpc, method, whole.str, cancel, response, err);
}

bool client_can(struct client *client, const char *capability, const char *detail)
{
    DSH_LOCK(&client->lock);
    const cJSON *declared =
        dsh_json_get(dsh_json_get(client->greeting, "capabilities"), capability);

    return detail ? dsh_json_bool(declared, detail, false) : cJSON_IsObject(declared);
}

/* Takes over `greeting`, which may be NULL. */
static void speak(struct client *client, const char *revision, cJSON *greeting)
{
    DSH_LOCK(&client->lock);

    g_free(client->revision);
    cJSON_Delete(client->greeting);
    client->revision = g_strdup(revision);
    client->greeting = greeting;
    client->stateless = dsh_same(revision, DSH_MCP_STATELESS);
}

/* Whether it refused a request for its revision, but names the stateless one among its own. */
static bool suggests_stateless(dsh_str response)
{
    g_autoptr(cJSON) error = dsh_json_tree(dsh_json_member(response, "error"));

    return dsh_json_int(error, "code", 0) == DSH_MCP_UNSUPPORTED_REVISION &&
           dsh_json_has_string(dsh_json_get(dsh_json_get(error, "data"), "supported"),
                               DSH_MCP_STATELESS);
}

static int ask_statelessly(struct client *client, const char *method, dsh_cancel *cancel,
                           dsh_buf *result, dsh_error *err)
{
    DSH_BUF(response);

    speak(client, DSH_MCP_STATELESS, NULL);
    for (int asked = 0; asked < 2 && (!asked || suggests_stateless(response.str)); asked++) {
        dsh_buf_set_len(&response, 0);
        if (handshake_exchange(client, method, dsh_str_of("{}"), cancel, &response, err) < 0)
            return -1;
    }
    return read_response(client->ctx, response.str, result, err);
}

static int discover(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    DSH_BUF(result);

    if (ask_statelessly(client, "server/discover", cancel, &result, err) < 0)
        return -1;
    g_autoptr(cJSON) greeting = dsh_json_tree(result.str);

    if (!dsh_json_has_string(dsh_json_get(greeting, "supportedVersions"), DSH_MCP_STATELESS))
        return dsh_fail(err, E_REFUSED, "it speaks no revision of MCP that dshc does");
    speak(client, DSH_MCP_STATELESS, g_steal_pointer(&greeting));
    return 0;
}

static int initialize(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    DSH_BUF(params);
    DSH_BUF(response);
    DSH_BUF(result);

    speak(client, NULL, NULL);
    dsh_jsonf(&params,
              "{'protocolVersion':%s,'capabilities':" CAPABILITIES
              ",'clientInfo':{'name':'dshc','version':%s}}",
              DSH_MCP_REVISIONS[0], DSH_PLUGIN_VERSION);
    if (handshake_exchange(client, "initialize", params.str, cancel, &response, err) < 0 ||
        read_response(client->ctx, response.str, &result, err) < 0)
        return -1;
    g_autofree char *revision = dsh_json_unquote(dsh_json_member(result.str, "protocolVersion"));

    if (!revision || !dsh_list_has(DSH_MCP_REVISIONS, revision))
        return dsh_fail(err, E_REFUSED, "it speaks MCP revision %.40s, which dshc does not",
                        revision ?: "(none)");
    speak(client, revision, dsh_json_tree(result.str));
    return dsh_rpc_notify(&client->rpc, "notifications/initialized", dsh_str_of("{}"), cancel, err);
}

static bool is_refusal(const dsh_error *err)
{
    return dsh_list_has(DSH_LIST("rpc_error", E_REFUSED), err->code);
}

/* Returns 1 if the server answers a stateless request as one. That request is of a method that
 * every revision has, since an unknown one brings down servers on older releases of the Python SDK,
 * for all of their users. */
static int probe(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    DSH_BUF(result);

    if (ask_statelessly(client, "tools/list", cancel, &result, err) == 0)
        return dsh_json_member(result.str, "resultType").len > 0;
    return is_refusal(err) || dsh_error_is(err, "disconnected") ? 0 : -1;
}

/* On stdio there is no probe: older programs die or fall silent at a request before `initialize`,
 * which cannot be told from a slow start. If both ways fail, the error is that of `initialize`,
 * which servers of either kind explain. */
static int negotiate(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    bool may_probe = client->url && dsh_json_bool(client->config, "stateless", true);
    int is_stateless = may_probe ? probe(client, cancel, err) : 0;

    if (is_stateless < 0)
        return -1;
    if ((is_stateless && discover(client, cancel, err) == 0) ||
        initialize(client, cancel, err) == 0)
        return 0;
    return !is_stateless && is_refusal(err) ? discover(client, cancel, &(dsh_error){0}) : -1;
}

int handshake(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    int64_t limit_ms = dsh_json_int(client->config, "start_timeout_ms", 0);
    g_autoptr(dsh_cancel) timed = cancel->child(cancel, NULL, limit_ms);

    dsh_rpc_set_closed(&client->rpc, false);
    if (client->transport->open(client, err) == 0 && negotiate(client, timed, err) == 0)
        return 0;
    if (dsh_error_is(err, "timeout"))
        dsh_error_set(err, "timeout", "it did not start within %ld ms (start_timeout_ms)",
                      limit_ms);
    if (dsh_error_is(err, E_REFUSED) && client->url && g_str_has_suffix(client->url, "/sse"))
        dsh_fail_prefix(err, "dshc does not speak the old transport at /sse; try /mcp. Here ");
    return -1;
}
