/* OAuth's authorization code flow, with PKCE, as a native program runs it. */
#include "servers.h"
#include <sys/random.h>

enum {
    RANDOM_BYTES = 32,
    LOGIN_MS = 5 * 60 * 1000,
};

struct login {
    struct client *client;
    dsh_invocation *call;
    struct authority authority;
    cJSON *grant; /* as it grows */
    char *redirect_uri, *state, *verifier;
};

static void login_clear(struct login *login)
{
    authority_clear(&login->authority);
    cJSON_Delete(login->grant);
    g_free(login->redirect_uri);
    g_free(login->state);
    g_free(login->verifier);
}

static char *base64url(const guchar *bytes, size_t size)
{
    char *text = g_strdelimit(g_strdelimit(g_base64_encode(bytes, size), "+", '-'), "/", '_');

    text[strcspn(text, "=")] = '\0';
    return text;
}

static int make_random(char **text, dsh_error *err)
{
    guchar bytes[RANDOM_BYTES];

    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return dsh_fail_errno(err, "cannot get random bytes");
    *text = base64url(bytes, sizeof bytes);
    return 0;
}

static char *challenge_of(const char *verifier)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar digest[32];
    size_t size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)verifier, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return base64url(digest, size);
}

static const char *about(const struct login *login, const char *key)
{
    return dsh_json_string(login->authority.metadata, key, NULL);
}

static bool supports(const struct login *login, const char *list, const char *item)
{
    return dsh_json_has_string(dsh_json_get(login->authority.metadata, list), item);
}

static const char *secret_method(const struct login *login)
{
    static const char methods[] = "token_endpoint_auth_methods_supported";

    return supports(login, methods, "client_secret_post") &&
                   !supports(login, methods, "client_secret_basic")
               ? "client_secret_post"
               : "client_secret_basic";
}

/* A new client for each login, so that no credential of an earlier one goes anywhere. */
static int register_client(struct login *login, const char *scope, dsh_error *err)
{
    static const char methods[] = "token_endpoint_auth_methods_supported";
    bool is_public =
        supports(login, methods, "none") || !dsh_json_get(login->authority.metadata, methods);
    const char *method = is_public ? "none" : secret_method(login);
    DSH_RESPONSE(response);
    DSH_BUF(body);

    if (!about(login, "registration_endpoint"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "%.200s registers no clients by itself. Register one there, with the "
                        "redirect URI http://127.0.0.1:PORT/callback, and give its client_id and "
                        "callback_port under 'oauth' in the row",
                        about(login, "issuer"));
    dsh_jsonf(&body,
              "{'client_name':'dshc','application_type':'native','redirect_uris':[%s],"
              "'grant_types':['authorization_code','refresh_token'],'response_types':['code'],"
              "'token_endpoint_auth_method':%s",
              login->redirect_uri, method);
    if (scope)
        dsh_jsonf(&body, "'scope':%s", scope);
    dsh_jsonf(&body, "}");
    if (plain_request(login->client, about(login, "registration_endpoint"), body.str,
                      login->call->cancel, &response, err) < 0)
        return -1;
    g_autoptr(cJSON) answer = dsh_json_parse(response.body.str, NULL);
    const char *secret = dsh_json_string(answer, "client_secret", NULL);

    if (response.status / 100 != 2 || !dsh_json_string(answer, "client_id", NULL)) {
        http_refusal(login->client, &response, err);
        return dsh_fail_prefix(err,
                               "dshc could not register with %.200s: ", about(login, "issuer"));
    }
    grant_set(login->grant, "client_id", dsh_json_string(answer, "client_id", NULL));
    grant_set(login->grant, "client_secret", secret);
    grant_set(login->grant, "auth_method",
              dsh_json_string(answer, "token_endpoint_auth_method", method));
    return 0;
}

static int identify_client(struct login *login, const char *scope, dsh_error *err)
{
    dsh_ctx *ctx = login->client->ctx;
    const dsh_credentials_v1 *store = ctx->service(ctx, DSH_CREDENTIALS_V1);
    const cJSON *oauth = dsh_json_get(login->client->config, "oauth");
    const char *secret_ref = dsh_json_string(oauth, "client_secret_ref", NULL);
    DSH_SECRET(secret);

    if (!dsh_json_get(oauth, "client_id"))
        return register_client(login, scope, err);
    if (secret_ref && store->resolve(store, secret_ref, &secret, err) < 0)
        return -1;
    grant_set(login->grant, "client_id", dsh_json_string(oauth, "client_id", NULL));
    grant_set(login->grant, "client_secret", secret_ref ? secret.ptr : NULL);
    grant_set(login->grant, "auth_method", secret_ref ? secret_method(login) : "none");
    return 0;
}

/* What the server suggests, what was granted before, and what a call has lacked. NULL for none. */
static char *choose_scope(const struct login *login)
{
    g_autoptr(cJSON) last = grant_load(login->client);
    const cJSON *kept =
        dsh_same(dsh_json_string(last, "issuer", NULL), about(login, "issuer")) ? last : NULL;
    bool is_fixed = dsh_json_get(dsh_json_get(login->client->config, "oauth"), "scopes");
    g_autofree char *all = g_strjoin(
        " ", login->authority.scope ?: "", dsh_json_string(is_fixed ? NULL : kept, "scope", ""),
        dsh_json_string(is_fixed ? NULL : kept, "wanted_scope", ""), NULL);
    g_auto(GStrv) words = g_strsplit(all, " ", 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    dsh_buf scope = {0};

    for (char **word = words; *word; word++)
        if (**word && g_hash_table_add(seen, *word))
            dsh_buf_printf(&scope, "%s%s", scope.len ? " " : "", *word);
    if (scope.len && !is_fixed && supports(login, "scopes_supported", "offline_access") &&
        !g_hash_table_contains(seen, "offline_access"))
        dsh_buf_puts(&scope, " offline_access");
    return scope.ptr;
}

static void open_browser(dsh_ctx *ctx, const char *url, dsh_cancel *cancel)
{
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);
    const char *chosen = g_getenv("BROWSER");

    if (chosen || g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY"))
        dsh_process_browse(process, chosen && *chosen ? chosen : "xdg-open", url, cancel);
}

static void send_user(const struct login *login, const char *scope)
{
    dsh_ctx *ctx = login->client->ctx;
    g_autofree char *challenge = challenge_of(login->verifier);
    DSH_BUF(url);

    dsh_buf_puts(&url, about(login, "authorization_endpoint"));
    dsh_url_add_query(&url, DSH_LIST("response_type", "code", "client_id",
                                     dsh_json_string(login->grant, "client_id", ""), "redirect_uri",
                                     login->redirect_uri, "state", login->state, "code_challenge",
                                     challenge, "code_challenge_method", "S256", "resource",
                                     login->authority.resource, "scope", scope));
    g_autofree char *text =
        g_strdup_printf("To log in to '%s', open this page in a browser on this machine:\n%s",
                        login->client->name, url.ptr);

    if (login->call->in_shell)
        dsh_invocation_progress(login->call, "%s", text);
    else if (login->call->session)
        dsh_session_notice(login->call->session, "info", "%s", text);
    else
        ctx->notice(ctx, text);
    open_browser(ctx, url.ptr, login->call->cancel);
}

/* A code from another issuer must not reach this one's token endpoint (RFC 9207). */
static int check_outcome(const struct login *login, GHashTable *query, dsh_error *err)
{
    const char *from = g_hash_table_lookup(query, "iss");
    bool is_promised = dsh_json_bool(login->authority.metadata,
                                     "authorization_response_iss_parameter_supported", false);

    if ((from || is_promised) && !dsh_same(from, about(login, "issuer")))
        return dsh_fail(err, E_OAUTH, "the answer in the browser did not come from %.200s",
                        about(login, "issuer"));
    if (g_hash_table_contains(query, "code"))
        return 0;
    g_autofree char *words =
        g_strdup_printf("the login was refused: %s %s",
                        (char *)g_hash_table_lookup(query, "error") ?: "no reason given",
                        (char *)g_hash_table_lookup(query, "error_description") ?: "");

    return fail_with_words(login->client->ctx, E_OAUTH, words, err);
}

static int take_code(struct login *login, int listener, dsh_error *err)
{
    dsh_cancel *cancel = login->call->cancel;
    g_autoptr(dsh_cancel) timed = cancel->child(cancel, login->client->stopping, LOGIN_MS);
    g_autoptr(GHashTable) query = callback_wait(listener, login->state, timed, err);

    if (!query && dsh_error_is(err, "timeout"))
        return dsh_fail(err, "timeout", "the browser did not come back within five minutes");
    if (!query || check_outcome(login, query, err) < 0)
        return -1;
    return grant_redeem(login->client, login->grant,
                        DSH_LIST("grant_type", "authorization_code", "code",
                                 g_hash_table_lookup(query, "code"), "redirect_uri",
                                 login->redirect_uri, "code_verifier", login->verifier, "resource",
                                 login->authority.resource),
                        cancel, err);
}

static int run_login(struct login *login, dsh_error *err)
{
    int port = (int)dsh_json_int(dsh_json_get(login->client->config, "oauth"), "callback_port", 0);
    DSH_FD(listener) = callback_listen(&port, err);

    if (listener < 0 || make_random(&login->state, err) < 0 ||
        make_random(&login->verifier, err) < 0 ||
        authority_find(login->client, login->call->cancel, &login->authority, err) < 0)
        return -1;
    g_autofree char *scope = choose_scope(login);

    login->redirect_uri = g_strdup_printf("http://127.0.0.1:%d/callback", port);
    for (const char *const *key = DSH_LIST("issuer", "token_endpoint", "revocation_endpoint"); *key;
         key++)
        grant_set(login->grant, *key, about(login, *key));
    grant_set(login->grant, "resource", login->authority.resource);
    grant_set(login->grant, "scope", scope);
    if (identify_client(login, scope, err) < 0)
        return -1;
    send_user(login, scope);
    return take_code(login, listener, err);
}

int oauth_login(struct client *client, dsh_invocation *call, dsh_error *err)
{
    DSH_CLEANUP(login_clear) struct login login = {client, call, .grant = cJSON_CreateObject()};

    if (run_login(&login, err) < 0)
        return dsh_fail_prefix(err, "cannot log in to the MCP server '%s': ", client->name);
    return 0;
}

int oauth_logout(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    g_autoptr(cJSON) grant = grant_load(client);
    const char *endpoint = dsh_json_string(grant, "revocation_endpoint", NULL);
    const char *token =
        dsh_json_string(grant, "refresh_token", dsh_json_string(grant, "access_token", ""));
    DSH_RESPONSE(response);

    if (!grant)
        return 0;
    if (grant_remove(client, err) < 0)
        return -1;
    if (endpoint)
        grant_post(client, grant, endpoint, DSH_LIST("token", token), cancel, &response,
                   &(dsh_error){0});
    return 1;
}
