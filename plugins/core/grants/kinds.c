#include "kinds.h"
#include <dshlib/net.h>
#include <errno.h>

const struct kind kinds[KIND_COUNT] = {{DSH_GRANT_HOSTS, "host", "reach"},
                                       {DSH_GRANT_READ, "read", "read"},
                                       {DSH_GRANT_WRITE, "write", "write"}};

static bool is_own_port(const dsh_host *host)
{
    return host->port && dsh_same(host->name, "localhost");
}

static int check_host(const dsh_host *host, dsh_error *err)
{
    if (is_own_port(host) && dsh_gateway_has_port(host->port))
        return dsh_fail(err, DSH_E_DENIED, "port %d is dshc's gateway, which no grant opens",
                        host->port);
    if (!is_own_port(host) && dsh_host_judge(host) == DSH_ADDRESS_CLOSED)
        return dsh_fail(err, DSH_E_DENIED,
                        "%s is a loopback or link-local address, which no grant opens; "
                        "localhost:PORT grants one port of the user's machine",
                        host->name);
    return 0;
}

static int check_writable(const dsh_reach_v1 *reach, const char *root, const char *real,
                          dsh_error *err)
{
    DSH_BUF(json);

    if (reach->describe(reach, NULL, root, dsh_str_of(""), &json, err) < 0)
        return -1;
    g_autoptr(cJSON) list = dsh_json_tree(json.str);

    DSH_JSON_EACH(fixed, dsh_json_get(list, "fixed"))
        if (dsh_path_within(real, fixed->valuestring))
            return dsh_fail(err, DSH_E_DENIED,
                            "%s is among the user's toolchains and package stores, which are never "
                            "writable; the space has stores of its own",
                            real);
    return 0;
}

static char *admit_path(const dsh_reach_v1 *reach, const char *root, const char *base,
                        const char *path, dsh_access access, dsh_error *err)
{
    bool in_home = dsh_same(path, "~") || g_str_has_prefix(path, "~/");
    g_autofree char *whole = in_home ? g_strconcat(g_get_home_dir(), path + 1, NULL)
                                     : g_build_filename(*path == '/' ? "/" : base, path, NULL);
    g_autofree char *real = realpath(whole, NULL);
    dsh_error why;

    if (!real)
        dsh_error_set(err, "invalid_arguments",
                      "cannot grant '%s': %s; name a file or a folder that exists", path,
                      g_strerror(errno));
    else if (dsh_path_within(real, "/proc") || dsh_path_within(real, "/dev"))
        dsh_error_set(err, DSH_E_DENIED, "no grant opens the host's devices or processes");
    else if (reach->files->check(reach->files, NULL, root, real, access, &why) < 0)
        dsh_error_set(err, DSH_E_DENIED, "%s", why.message);
    else if (access == DSH_ACCESS_READ || check_writable(reach, root, real, err) == 0)
        return g_steal_pointer(&real);
    return NULL;
}

char *kind_admit(const struct kind *kind, const dsh_reach_v1 *reach, const char *root,
                 const char *base, const char *value, dsh_error *err)
{
    dsh_host host;

    if (!kind_is_host(kind))
        return admit_path(reach, root, base, value,
                          dsh_same(kind->key, DSH_GRANT_READ) ? DSH_ACCESS_READ : DSH_ACCESS_WRITE,
                          err);
    if (dsh_host_parse(value, &host, err) < 0 || check_host(&host, err) < 0)
        return NULL;
    return dsh_host_text(&host);
}

/* A name is not resolved before it is granted, so nobody knows yet where it leads. */
void kind_describe(const struct kind *kind, const char *value, dsh_buf *text)
{
    dsh_host host;

    dsh_buf_printf(text, "%s %s", kind->verb, value);
    if (!kind_is_host(kind) || dsh_host_parse(value, &host, NULL) < 0 || *host.name == '*')
        return;
    if (is_own_port(&host))
        dsh_buf_puts(text, " on your machine");
    else if (dsh_host_judge(&host) == DSH_ADDRESS_PRIVATE)
        dsh_buf_puts(text, " (a private address)");
    else if (!g_hostname_is_ip_address(host.name))
        dsh_buf_puts(text, " (even if that is a private address)");
}
