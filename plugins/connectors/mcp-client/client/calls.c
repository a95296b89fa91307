/* What every call to a server goes through. */
#include "server.h"

bool server_serves(void *data, dsh_session *session)
{
    struct server *server = data;
    const char *owner = session ? session->owner(session)->id : "";
    DSH_LOCK(&server->client.lock);

    return !server->sessions || g_hash_table_contains(server->sessions, owner);
}

int server_claim(struct server *server, dsh_call *call, dsh_error *err)
{
    if (!server_serves(server, call->session))
        return dsh_fail(err, "unknown_tool", "this session has no tool '%s'", call->tool->name);
    return dsh_call_claim(call, err, "mcp:server:%s", server->client.name);
}

dsh_risk server_risk(const struct server *server, const char *tool)
{
    const cJSON *config = server->client.config;

    return dsh_risk_parse(dsh_json_string(dsh_json_get(config, "tool_risks"), tool,
                                          dsh_json_string(config, "risk", NULL)));
}

int server_call(struct server *server, const char *method, dsh_str params, dsh_call *call,
                dsh_buf *result, dsh_error *err)
{
    /* A front end that is sending a message cannot show a question until that has returned. */
    dsh_call *asker = dsh_same(call->caller, CALLER_MENTION) ? NULL : call;

    if (client_request(&server->client, method, params, asker, call->cancel, result, err) == 0)
        return 0;
    DSH_LOCK(&server->client.lock);

    if (!dsh_error_is(err, DSH_E_CANCELLED))
        server->last_error = *err;
    return -1;
}
