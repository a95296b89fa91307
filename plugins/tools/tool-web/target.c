/* Which URLs may be fetched: those of the hosts that commands may reach. */
#include "web.h"
#include <dsh/approvals.h>
#include <dsh/reach.h>

#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

void target_clear(struct target *target)
{
    g_clear_pointer(&target->url, g_free);
}

static int usual_port(const char *scheme)
{
    return dsh_same(scheme, "https") ? 443 : 80;
}

static bool has_usual_port(const dsh_host *host)
{
    return host->port == usual_port("http") || host->port == usual_port("https");
}

/* The host as a grant names it. To be freed. */
static char *grant_of(dsh_host host)
{
    host.port = has_usual_port(&host) ? 0 : host.port;
    return dsh_host_text(&host);
}

static int parse(struct target *target, const char *base, const char *text, dsh_error *err)
{
    g_autofree char *whole = g_uri_resolve_relative(base, text, URI_FLAGS, NULL);
    g_autoptr(GUri) uri = whole ? g_uri_parse(whole, URI_FLAGS, NULL) : NULL;
    const char *name = uri ? g_uri_get_host(uri) : NULL;

    if (!name || *name == '*' || g_uri_get_userinfo(uri) ||
        !dsh_list_has(DSH_LIST("http", "https"), g_uri_get_scheme(uri)))
        return dsh_fail(err, "invalid_arguments",
                        "write the URL as https://HOST/PATH, without a user or a password");
    const char *scheme = g_uri_get_scheme(uri), *query = g_uri_get_query(uri);
    int port = g_uri_get_port(uri) < 0 ? usual_port(scheme) : g_uri_get_port(uri);
    g_autofree char *ascii = g_hostname_to_ascii(name);
    g_autofree char *host = strchr(name, ':') ? g_strdup_printf("[%s]:%d", name, port)
                                              : g_strdup_printf("%s:%d", ascii ?: name, port);
    g_autofree char *rest = g_strconcat(g_uri_get_path(uri), query ? "?" : "", query, NULL);
    g_autofree char *escaped = g_uri_escape_string(rest, "%/?:@!$&'()*+,;=[]", false);

    if (dsh_host_parse(host, &target->host, err) < 0)
        return -1;
    dsh_host shown = target->host;

    shown.port = port == usual_port(scheme) && !strchr(name, ':') ? 0 : port;
    g_autofree char *authority = dsh_host_text(&shown);

    g_free(target->url);
    target->url = g_strdup_printf("%s://%s%s", scheme, authority, *escaped ? escaped : "/");
    return 0;
}

static int parse_own(struct target *target, const dsh_call *call, dsh_error *err)
{
    g_autofree char *url = g_strstrip(dsh_json_unquote(dsh_json_member(call->args, "url")));
    g_autofree char *whole = g_strconcat(strstr(url, "://") ? "" : "https://", url, NULL);

    return parse(target, NULL, whole, err);
}

static bool has_full_access(dsh_ctx *ctx, const dsh_call *call)
{
    DSH_ACQUIRE(dsh_permissions_v1, permissions, ctx, DSH_PERMISSIONS_V1);

    return permissions && dsh_same(permissions->preset(permissions, call->session, call->root),
                                   DSH_PRESET_FULL_ACCESS);
}

static dsh_host_match match_grants(dsh_ctx *ctx, const dsh_call *call, const dsh_host *host)
{
    DSH_ACQUIRE(dsh_reach_v1, reach, ctx, DSH_REACH_V1);
    DSH_BUF(json);

    if (!reach ||
        reach->describe(reach, call->session, call->root, dsh_str_of(""), &json, NULL) < 0)
        return DSH_HOST_UNGRANTED;
    g_autoptr(cJSON) hosts = dsh_json_tree(dsh_json_member(json.str, "hosts"));

    return dsh_hosts_match(hosts, host);
}

static bool is_own_port(const dsh_host *host)
{
    return dsh_same(host->name, "localhost") && !has_usual_port(host) &&
           !dsh_gateway_has_port(host->port);
}

/* An address that stands in the URL is judged here too, since a proxy would dial it unseen. */
static int claim(dsh_call *call, const dsh_host *host, dsh_error *err)
{
    if (dsh_host_judge(host) == DSH_ADDRESS_CLOSED && !is_own_port(host))
        return dsh_fail(err, DSH_E_DENIED,
                        "no grant opens a loopback or link-local address, or dshc's gateway; "
                        "localhost:PORT is one port of the user's machine");
    return dsh_call_claim(call, err, DSH_HOST_RESOURCE "%s", host->name);
}

int target_request(dsh_ctx *ctx, dsh_call *call, dsh_error *err)
{
    DSH_ACQUIRE(dsh_grants_v1, grants, ctx, DSH_GRANTS_V1);
    TARGET(target);
    DSH_BUF(wanted);

    if (parse_own(&target, call, err) < 0 || claim(call, &target.host, err) < 0)
        return -1;
    if (has_full_access(ctx, call) || match_grants(ctx, call, &target.host) != DSH_HOST_UNGRANTED)
        return 0;
    if (!grants)
        return dsh_fail(err, "grants_unavailable",
                        "no host can be granted, as this profile lacks the row 'grants'");
    g_autofree char *grant = grant_of(target.host);

    dsh_jsonf(&wanted, "{%s:[%s]}", DSH_GRANT_HOSTS, grant);
    return grants->request(grants, call, wanted.str, err);
}

int target_first(struct target *target, dsh_ctx *ctx, dsh_call *call, dsh_error *err)
{
    g_autoptr(cJSON) report = dsh_call_report(call);
    const cJSON *approved = dsh_json_get(dsh_json_get(report, "notes"), "grants");

    if (parse_own(target, call, err) < 0)
        return -1;
    target->match = has_full_access(ctx, call)
                        ? DSH_HOST_BY_NAME
                        : dsh_hosts_match(dsh_json_get(approved, DSH_GRANT_HOSTS), &target->host)
                              ?: match_grants(ctx, call, &target->host);
    return target->match ? 0 : dsh_fail(err, DSH_E_DENIED, "the host's grant was withdrawn");
}

int target_follow(struct target *target, dsh_ctx *ctx, dsh_call *call, const char *location,
                  dsh_error *err)
{
    g_autofree char *before = grant_of(target->host);

    if (parse(target, target->url, location, err) < 0)
        return dsh_fail(err, "redirected", "the page redirects to a URL that cannot be fetched");
    g_autofree char *after = grant_of(target->host);

    if (dsh_same(before, after))
        return 0;
    if (claim(call, &target->host, err) < 0)
        return -1;
    target->match =
        has_full_access(ctx, call) ? DSH_HOST_BY_NAME : match_grants(ctx, call, &target->host);
    if (target->match == DSH_HOST_UNGRANTED)
        return dsh_fail(err, "redirected",
                        "the page redirects to another host; to ask for that one, fetch %s",
                        target->url);
    return 0;
}

int target_admit(void *data, const struct sockaddr *address, dsh_error *err)
{
    const struct target *target = data;

    if (is_own_port(&target->host))
        return 0;
    return dsh_address_check(address, target->host.name, target->match, err);
}
