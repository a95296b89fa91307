/* What can be said of a server. */
#include "server.h"

int server_check(dsh_ctx *ctx, const char *name, const cJSON *config, dsh_error *err)
{
    const dsh_http_v1 *http = ctx->service(ctx, DSH_HTTP_V1);
    const char *url = dsh_json_string(config, "url", NULL);
    const cJSON *oauth = dsh_json_get(config, "oauth");

    if (!url == !dsh_json_get(config, "command"))
        return dsh_fail(err, DSH_E_CONFIG, "give either 'command' or 'url'");
    if (strlen(name) > MAX_SERVER_NAME || strchr(name, '.') || strstr(name, "__"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "the row's id is part of each tool's name, so it has at most %d "
                        "characters, and no '.' or '__'",
                        MAX_SERVER_NAME);
    if (dsh_json_get(oauth, "client_secret_ref") &&
        !(dsh_json_get(oauth, "client_id") && dsh_json_get(oauth, "issuer")))
        return dsh_fail(err, DSH_E_CONFIG,
                        "oauth: 'client_secret_ref' needs 'client_id', and the 'issuer' that alone "
                        "may be sent the secret");
    g_autofree char *before_query = url ? g_strndup(url, strcspn(url, "?")) : NULL;

    if (url && http->check_url(http, before_query, false, err) < 0)
        return dsh_fail_prefix(err, "url: ");
    return 0;
}

const char server_schema[] = DSH_JSON({"type": "object", "properties": {
    "command": {"type": "string", "minLength": 1, "description": "The program of a stdio server"},
    "args": {"type": "array", "items": {"type": "string"}, "description": "Its arguments"},
    "cwd": {"type": "string", "description": "Its folder; by default, that of the layer"},
    "pass_env": {"type": "array", "items": {"type": "string"}, "default": ["PATH", "HOME", "LANG"],
        "description": "The only variables that it inherits"},
    "env": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Variables to set"},
    "env_refs": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Variables to set to the credentials of these names"},
    "url": {"type": "string", "description": "The endpoint of an HTTP server: HTTPS, or loopback"},
    "token_ref": {"type": "string", "description": "The name of its bearer credential"},
    "oauth": {"type": "object", "description": "For a login that needs more than the url", "properties": {
        "client_id": {"type": "string", "minLength": 1,
            "description": "That of a client which you registered, or the URL of its metadata"},
        "client_secret_ref": {"type": "string", "description": "The name of its secret"},
        "issuer": {"type": "string", "description": "The only authorization server to accept"},
        "scopes": {"type": "array", "items": {"type": "string"},
            "description": "To ask for, in place of those that the server names"},
        "callback_port": {"type": "integer", "minimum": 1, "maximum": 65535,
            "description": "The port in http://127.0.0.1:PORT/callback; by default, a free one"}}},
    "headers": {"type": "object", "additionalProperties": {"type": "string"},
        "description": "Further headers, which must hold no secret"},
    "tools": {"type": "array", "items": {"type": "string"},
        "description": "The only tools to take, by the server's names"},
    "resources": {"type": "boolean",
        "description": "Take its resources; the default is true, but not with `tools` or a managed layer"},
    "prompts": {"type": "boolean", "description": "The same for its prompts"},
    "stateless": {"type": "boolean", "default": true,
        "description": "Prefer revision 2026-07-28 if an HTTP server also speaks an earlier one"},
    "risk": {"enum": ["read", "write", "execute"], "default": "execute",
        "description": "The risk of its tools"},
    "tool_risks": {"type": "object", "additionalProperties": {"enum": ["read", "write", "execute"]},
        "description": "Exceptions, by the server's names"},
    "timeout_ms": {"type": "integer", "minimum": 1, "default": 120000,
        "description": "The limit on one call; reports of progress stretch it, up to ten times"},
    "start_timeout_ms": {"type": "integer", "minimum": 1, "maximum": 600000, "default": 15000,
        "description": "The limit on connecting"}}});
