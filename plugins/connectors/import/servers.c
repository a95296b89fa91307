/* An entry of "mcpServers", as a row of mcp-client. */
#include "import.h"
#include <dsh/credentials.h>
#include <dshlib/secret.h>

#define PLUGIN "mcp-client"
#define VARIABLE "\\$\\{([A-Za-z_]\\w*)(:-([^}]*))?\\}"
#define BEARER "Bearer "

struct server {
    const struct findings *findings;
    const char *row;
    cJSON *config, *secrets;
};

static gboolean expand_variable(const GMatchInfo *match, GString *text, void *err)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *has_default = g_match_info_fetch(match, 2);
    g_autofree char *fallback = g_match_info_fetch(match, 3);
    const char *value = g_getenv(name) ?: has_default && *has_default ? fallback : NULL;

    if (dsh_is_secret_name(name))
        dsh_error_set(err, DSH_E_CONFIG,
                      "${%s} is a secret, which only a whole value of env or a bearer token can be",
                      name);
    else if (!value)
        dsh_error_set(err, DSH_E_CONFIG, "the variable %s is not set", name);
    else
        g_string_append(text, value);
    return false;
}

/* Layers have no variables, so ${NAME} and ${NAME:-default} get today's values. */
static char *expand(const cJSON *value, const char *what, dsh_error *err)
{
    g_autoptr(GRegex) variable = g_regex_new(VARIABLE, 0, 0, NULL);
    dsh_error why = {0};

    if (cJSON_IsNumber(value))
        return g_strdup_printf("%.15g", value->valuedouble);
    if (!cJSON_IsString(value)) {
        dsh_error_set(err, DSH_E_CONFIG, "%s must be a string", what);
        return NULL;
    }
    g_autofree char *text =
        g_regex_replace_eval(variable, value->valuestring, -1, 0, 0, expand_variable, &why, NULL);

    if (*why.code)
        dsh_error_set(err, why.code, "in %s, %s", what, why.message);
    return *why.code ? NULL : g_steal_pointer(&text);
}

/* The name of the credential that stands for a value which is just one variable; else NULL. */
static char *variable_in(const char *value)
{
    g_autoptr(GRegex) whole = g_regex_new("^\\$\\{([A-Z_][A-Z0-9_]*)(:-)?\\}$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(whole, value, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Returns a name under which no credential is stored yet. */
static char *keep_secret(struct server *server, const char *purpose, const char *value)
{
    dsh_ctx *ctx = server->findings->ctx;
    const dsh_credentials_v1 *keys = ctx->service(ctx, DSH_CREDENTIALS_V1);
    g_autofree char *joined = g_strdup_printf("MCP_%s_%s", server->row, purpose);
    g_autofree char *base = g_strcanon(g_ascii_strup(joined, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
    char *name = g_strdup(base);

    for (int n = 2; keys->source(keys, name) || dsh_json_get(server->secrets, name); n++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", base, n);
    }
    cJSON_AddStringToObject(server->secrets, name, value);
    return name;
}

static void put(cJSON *config, const char *group, const char *key, const char *value)
{
    cJSON_AddStringToObject(dsh_json_get(config, group) ?: cJSON_AddObjectToObject(config, group),
                            key, value);
}

static int take_variable(struct server *server, const cJSON *given, dsh_error *err)
{
    const char *name = given->string ?: "";
    g_autofree char *reference = variable_in(given->valuestring ?: "");
    g_autofree char *value = reference ? NULL : expand(given, name, err);

    if (!reference && !value)
        return -1;
    if (value && *value && (dsh_is_secret_name(name) || holds_secret(value)))
        reference = keep_secret(server, name, value);
    put(server->config, reference ? "env_refs" : "env", name, reference ?: value);
    return 0;
}

static int take_header(struct server *server, const cJSON *given, dsh_error *err)
{
    const char *name = given->string ?: "";
    const char *text = given->valuestring ?: "";

    if (g_ascii_strcasecmp(name, "Authorization") == 0 &&
        g_ascii_strncasecmp(text, BEARER, strlen(BEARER)) == 0) {
        const char *token = text + strlen(BEARER);
        g_autofree char *reference = variable_in(token);

        if (!reference && strstr(token, "${"))
            return dsh_fail(err, DSH_E_CONFIG, "its token is more than one plain variable");
        reference = reference ?: keep_secret(server, "TOKEN", token);
        cJSON_AddStringToObject(server->config, "token_ref", reference);
        return 0;
    }
    g_autofree char *value = expand(given, name, err);

    if (!value)
        return -1;
    if (dsh_is_secret_name(name) || holds_secret(value))
        return dsh_fail(err, DSH_E_CONFIG,
                        "its header %s holds a secret, and only a bearer token can be stored",
                        name);
    put(server->config, "headers", name, value);
    return 0;
}

static int take_http(struct server *server, const cJSON *entry, dsh_error *err)
{
    g_autofree char *url = expand(dsh_json_get(entry, "url"), "url", err);

    if (!url)
        return -1;
    if (holds_secret(url))
        return dsh_fail(err, DSH_E_CONFIG,
                        "its URL seems to hold a secret, which a layer must not");
    cJSON_AddStringToObject(server->config, "url", url);
    DSH_JSON_EACH(header, dsh_json_get(entry, "headers"))
        if (take_header(server, header, err) < 0)
            return -1;
    return 0;
}

static int take_stdio(struct server *server, const cJSON *entry, const char *project,
                      dsh_error *err)
{
    g_autofree char *command = expand(dsh_json_get(entry, "command"), "command", err);
    DSH_SECRET(line);

    if (!command)
        return -1;
    g_autofree char *program =
        project && strchr(command, '/') ? g_canonicalize_filename(command, project) : NULL;

    cJSON_AddStringToObject(server->config, "command", program ?: command);
    cJSON *args = cJSON_AddArrayToObject(server->config, "args");

    dsh_buf_puts(&line, command);
    DSH_JSON_EACH(given, dsh_json_get(entry, "args")) {
        g_autofree char *word = expand(given, "args", err);

        if (!word)
            return -1;
        cJSON_AddItemToArray(args, cJSON_CreateString(word));
        dsh_buf_printf(&line, " %s", word);
    }
    if (holds_secret(line.ptr))
        return dsh_fail(err, DSH_E_CONFIG, "its arguments seem to hold a secret; move it to env");
    if (project)
        cJSON_AddStringToObject(server->config, "cwd", project);
    DSH_JSON_EACH(variable, dsh_json_get(entry, "env"))
        if (take_variable(server, variable, err) < 0)
            return -1;
    return 0;
}

static int convert(struct server *server, const cJSON *entry, const char *project, dsh_error *err)
{
    const char *type =
        dsh_json_string(entry, "type", dsh_json_get(entry, "url") ? "http" : "stdio");

    if (dsh_ctx_check_open(server->findings->ctx, PLUGIN, err) < 0)
        return -1;
    if (dsh_json_has_string(server->findings->disabled, entry->string ?: ""))
        return dsh_fail(err, DSH_E_CONFIG, "it is switched off there");
    if (findings_has_row(server->findings, server->row))
        return dsh_fail(err, DSH_E_CONFIG, "there is already a row '%s'", server->row);
    DSH_JSON_EACH(member, entry)
        if (!dsh_list_has(
                DSH_LIST("type", "command", "args", "env", "url", "headers", "description"),
                member->string ?: ""))
            return dsh_fail(err, DSH_E_CONFIG, "dshc has nothing like its '%s'",
                            member->string ?: "");
    if (dsh_same(type, "stdio"))
        return take_stdio(server, entry, project, err);
    if (dsh_list_has(DSH_LIST("http", "streamable-http"), type))
        return take_http(server, entry, err);
    return dsh_fail(err, DSH_E_CONFIG, "dshc speaks stdio and streamable HTTP, not '%s'", type);
}

void find_servers(struct findings *findings, const struct source *source, const cJSON *servers)
{
    DSH_JSON_EACH(entry, servers) {
        const char *name = entry->string ?: "";
        g_autofree char *row =
            g_strcanon(g_strdup(name), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
        g_autoptr(cJSON) config = cJSON_CreateObject();
        g_autoptr(cJSON) secrets = cJSON_CreateObject();
        struct server server = {findings, row, config, secrets};
        dsh_error why;

        if (convert(&server, entry, source->project, &why) < 0) {
            findings_leave(findings, source, "the server '%s': %s", name, why.message);
            continue;
        }
        const struct offer offer = {.kind = "server",
                                    .row = g_strdup(row),
                                    .plugin = PLUGIN,
                                    .config = g_steal_pointer(&config),
                                    .secrets = g_steal_pointer(&secrets)};

        findings_offer(findings, source, offer, row,
                       "It works outside the sandbox, and its tools are offered in every project.");
    }
}
