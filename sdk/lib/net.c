#include <arpa/inet.h>
#include <dsh/plugin.h>
#include <dshlib/file.h>
#include <dshlib/net.h>
#include <errno.h>
#include <sys/un.h>

enum {
    MAX_PORT = 65535,
};

/* Returns the family, or 0 if `text` is no address. */
static int parse_address(const char *text, struct sockaddr_storage *address)
{
    *address = (struct sockaddr_storage){0};
    if (inet_pton(AF_INET, text, &((struct sockaddr_in *)address)->sin_addr) == 1)
        address->ss_family = AF_INET;
    else if (inet_pton(AF_INET6, text, &((struct sockaddr_in6 *)address)->sin6_addr) == 1)
        address->ss_family = AF_INET6;
    return address->ss_family;
}

static bool is_name(const char *name)
{
    const char *labels = name + (g_str_has_prefix(name, "*.") ? strlen("*.") : 0);
    struct in_addr ignored;

    /* The resolver takes 2130706433 and 0x7f.1 for addresses. */
    return *labels && *labels != '.' && !g_str_has_suffix(labels, ".") && !strstr(labels, "..") &&
           !inet_aton(labels, &ignored) &&
           !labels[strspn(labels, G_CSET_a_2_z G_CSET_DIGITS "._-")];
}

static bool take_name(dsh_str text, dsh_host *host)
{
    bool bracketed = text.len > 2 && *text.ptr == '[' && text.ptr[text.len - 1] == ']';
    g_autofree char *name = g_ascii_strdown(text.ptr + bracketed, (gssize)text.len - 2 * bracketed);
    struct sockaddr_storage address;

    if (g_str_has_suffix(name, "."))
        name[strlen(name) - 1] = '\0';
    int family = parse_address(name, &address);

    if (bracketed)
        return family == AF_INET6 &&
               inet_ntop(family, &((struct sockaddr_in6 *)&address)->sin6_addr, host->name,
                         sizeof host->name);
    return (family == AF_INET || is_name(name)) &&
           g_strlcpy(host->name, name, sizeof host->name) < sizeof host->name;
}

int dsh_host_parse(const char *text, dsh_host *host, dsh_error *err)
{
    const char *colon = strchr(strchr(text, ']') ?: text, ':');
    dsh_str name = {text, colon ? (size_t)(colon - text) : strlen(text)};
    guint64 port = 0;

    if (!take_name(name, host) ||
        (colon && !g_ascii_string_to_unsigned(colon + 1, 10, 1, MAX_PORT, &port, NULL)))
        return dsh_fail(err, "invalid_arguments",
                        "'%.300s' is not a host; write example.com, *.example.org or "
                        "localhost:5432, with no scheme and no path",
                        text);
    host->port = (int)port;
    if (host->port && dsh_list_has(DSH_LIST("127.0.0.1", "::1"), host->name))
        g_strlcpy(host->name, "localhost", sizeof host->name);
    return 0;
}

char *dsh_host_text(const dsh_host *host)
{
    bool bracketed = strchr(host->name, ':');
    DSH_BUF(text);

    dsh_buf_printf(&text, "%s%s%s", bracketed ? "[" : "", host->name, bracketed ? "]" : "");
    if (host->port)
        dsh_buf_printf(&text, ":%d", host->port);
    return g_strdup(text.ptr);
}

dsh_host_match dsh_hosts_match(const cJSON *grants, const dsh_host *host)
{
    dsh_host_match match = DSH_HOST_UNGRANTED;
    struct sockaddr_storage address;
    dsh_host grant;

    DSH_JSON_EACH(text, grants) {
        if (!cJSON_IsString(text) || dsh_host_parse(text->valuestring, &grant, NULL) < 0)
            continue;
        if (grant.port != host->port && (grant.port || (host->port != 80 && host->port != 443)))
            continue;
        if (dsh_same(grant.name, host->name))
            return DSH_HOST_BY_NAME;
        if (*grant.name == '*' && g_str_has_suffix(host->name, grant.name + 1) &&
            !parse_address(host->name, &address))
            match = DSH_HOST_BY_WILDCARD;
    }
    return match;
}

struct range {
    const char *start;
    unsigned bits;
    dsh_address_kind kind;
    unsigned carried_at; /* if not 0, the byte at which an IPv4 address begins, which decides */
};

/* The first that holds an address decides. */
static const struct range ranges[] = {
    {"0.0.0.0", 8, .kind = DSH_ADDRESS_CLOSED},
    {"127.0.0.0", 8, .kind = DSH_ADDRESS_CLOSED},
    {"169.254.0.0", 16, .kind = DSH_ADDRESS_CLOSED},
    {"224.0.0.0", 3, .kind = DSH_ADDRESS_CLOSED},
    {"100.100.100.200", 32, .kind = DSH_ADDRESS_CLOSED}, /* Alibaba's metadata service */
    {"168.63.129.16", 32, .kind = DSH_ADDRESS_CLOSED},   /* Azure's */
    {"10.0.0.0", 8, .kind = DSH_ADDRESS_PRIVATE},
    {"100.64.0.0", 10, .kind = DSH_ADDRESS_PRIVATE},
    {"172.16.0.0", 12, .kind = DSH_ADDRESS_PRIVATE},
    {"192.0.0.0", 24, .kind = DSH_ADDRESS_PRIVATE},
    {"192.168.0.0", 16, .kind = DSH_ADDRESS_PRIVATE},
    {"198.18.0.0", 15, .kind = DSH_ADDRESS_PRIVATE},
    {"0.0.0.0", 0, .kind = DSH_ADDRESS_PUBLIC},
    {"::ffff:0:0", 96, .carried_at = 12},
    {"64:ff9b::", 96, .carried_at = 12},
    {"2002::", 16, .carried_at = 2},
    {"fd00:ec2::", 32, .kind = DSH_ADDRESS_CLOSED}, /* AWS's */
    {"fd20:ce::", 32, .kind = DSH_ADDRESS_CLOSED},  /* Google's */
    {"fc00::", 7, .kind = DSH_ADDRESS_PRIVATE},
    {"fec0::", 10, .kind = DSH_ADDRESS_PRIVATE},
    {"2000::", 3, .kind = DSH_ADDRESS_PUBLIC},
};

static bool range_holds(const struct range *range, int family, const uint8_t *bytes)
{
    uint8_t start[sizeof(struct in6_addr)];
    unsigned whole = range->bits / 8, rest = range->bits % 8;

    return inet_pton(family, range->start, start) == 1 && memcmp(bytes, start, whole) == 0 &&
           (!rest || (bytes[whole] ^ start[whole]) >> (8 - rest) == 0);
}

bool dsh_address_in_range(const char *address, const char *range)
{
    int family = strchr(address, ':') ? AF_INET6 : AF_INET;
    const char *slash = strchrnul(range, '/');
    g_autofree char *start = g_strndup(range, (size_t)(slash - range));
    guint64 bits = 8 * (family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr));
    uint8_t bytes[sizeof(struct in6_addr)];

    return inet_pton(family, address, bytes) == 1 &&
           (!*slash || g_ascii_string_to_unsigned(slash + 1, 10, 0, bits, &bits, NULL)) &&
           range_holds(&(struct range){.start = start, .bits = (unsigned)bits}, family, bytes);
}

static dsh_address_kind judge_bytes(int family, const uint8_t *bytes)
{
    for (const struct range *range = ranges; range < ranges + G_N_ELEMENTS(ranges); range++)
        if (range_holds(range, family, bytes))
            return range->carried_at ? judge_bytes(AF_INET, bytes + range->carried_at)
                                     : range->kind;
    return DSH_ADDRESS_CLOSED;
}

dsh_address_kind dsh_address_judge(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return judge_bytes(AF_INET,
                           (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    if (address->sa_family == AF_INET6)
        return judge_bytes(AF_INET6, ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr);
    return DSH_ADDRESS_CLOSED;
}

dsh_address_kind dsh_host_judge(const dsh_host *host)
{
    struct sockaddr_storage address;

    if (parse_address(host->name, &address))
        return dsh_address_judge((struct sockaddr *)&address);
    if (dsh_same(host->name, "localhost") || g_str_has_suffix(host->name, ".localhost"))
        return DSH_ADDRESS_CLOSED;
    return DSH_ADDRESS_PUBLIC;
}

int dsh_address_check(const struct sockaddr *address, const char *name, dsh_host_match match,
                      dsh_error *err)
{
    dsh_address_kind kind = dsh_address_judge(address);

    if (match == DSH_HOST_UNGRANTED)
        return dsh_fail(err, DSH_E_DENIED, "%s is not granted", name);
    if (kind == DSH_ADDRESS_CLOSED)
        return dsh_fail(err, DSH_E_DENIED,
                        "%s leads to a loopback or link-local address, which no grant opens", name);
    if (kind == DSH_ADDRESS_PRIVATE && match != DSH_HOST_BY_NAME)
        return dsh_fail(err, DSH_E_DENIED,
                        "%s leads to a private address, which needs a grant of that exact name",
                        name);
    return 0;
}

/* An abstract name goes with its process, so no crash leaves a mark behind. */
static struct sockaddr_un mark_address(int port)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "dshc-gateway-%d", port);
    return address;
}

int dsh_gateway_mark(int port)
{
    struct sockaddr_un address = mark_address(port);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    dsh_fd_close(&fd);
    return -1;
}

bool dsh_gateway_has_port(int port)
{
    struct sockaddr_un address = mark_address(port);
    DSH_FD(fd) = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0 || errno != ECONNREFUSED;
}
