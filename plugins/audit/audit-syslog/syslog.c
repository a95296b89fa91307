/* Sends the audit chain as RFC 5424 messages, framed by octet counts, over TLS or TCP. */
#include <dsh/audit.h>
#include <dshlib.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    FACILITY_AUDIT = 13,
    SEVERITY_WARNING = 4,
    SEVERITY_INFO = 6,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL, SSL_free)

struct syslog {
    const char *host, *port;
    int64_t timeout_ms;
    SSL_CTX *tls; /* NULL for plain TCP */
};

static void write_message(dsh_buf *frames, dsh_str line)
{
    struct utsname host;
    g_autoptr(cJSON) record = dsh_json_tree(line);
    bool denied = dsh_same(dsh_json_string(record, "outcome", NULL), "denied");
    g_autofree char *time = g_strdup(dsh_json_string(record, "time", "-"));
    g_autofree char *type = g_strdup(dsh_json_string(record, "type", "-"));
    DSH_BUF(message);

    uname(&host);
    dsh_buf_printf(&message, "<%d>1 %s %s dshc %ld %s - %.*s",
                   FACILITY_AUDIT * 8 + (denied ? SEVERITY_WARNING : SEVERITY_INFO),
                   g_strcanon(time, G_CSET_DIGITS "TZ:.-", '-'), host.nodename, (long)getuid(),
                   g_strcanon(type, G_CSET_a_2_z, '-'), DSH_STR_ARG(line));
    dsh_buf_printf(frames, "%zu %s", message.len, message.ptr);
}

static int connect_to(const struct syslog *syslog, dsh_error *err)
{
    const struct timeval limit = {syslog->timeout_ms / 1000, syslog->timeout_ms % 1000 * 1000};
    struct addrinfo *addresses;
    int fault = getaddrinfo(syslog->host, syslog->port,
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    int fd = -1;

    if (fault)
        return dsh_fail(err, "network", "cannot find %s: %s", syslog->host, gai_strerror(fault));
    for (const struct addrinfo *at = addresses; at && fd < 0; at = at->ai_next) {
        fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0 ||
            setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) < 0 ||
            connect(fd, at->ai_addr, at->ai_addrlen) < 0) {
            dsh_error_errno(err, "cannot reach %s:%s", syslog->host, syslog->port);
            dsh_fd_close(&fd);
        }
    }
    freeaddrinfo(addresses);
    return fd;
}

static int fail_tls(dsh_error *err, const char *what)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());

    ERR_clear_error();
    return dsh_fail(err, "tls", "%s: %s", what, reason ?: "it timed out, or cannot be read");
}

static int send_secure(const struct syslog *syslog, int fd, dsh_str frames, dsh_error *err)
{
    g_autoptr(SSL) tls = SSL_new(syslog->tls);
    char ignored[256];
    int count;

    if (!tls || !SSL_set_fd(tls, fd) || !SSL_set1_host(tls, syslog->host) ||
        !SSL_set_tlsext_host_name(tls, syslog->host) || SSL_connect(tls) != 1 ||
        (frames.len && SSL_write(tls, frames.ptr, (int)frames.len) <= 0) || SSL_shutdown(tls) < 0)
        return fail_tls(err, "TLS to the collector failed");
    shutdown(fd, SHUT_WR);
    while ((count = SSL_read(tls, ignored, sizeof ignored)) > 0)
        continue;
    if (SSL_get_error(tls, count) != SSL_ERROR_ZERO_RETURN)
        return fail_tls(err, "the collector did not take the records");
    return 0;
}

static int send_plain(int fd, dsh_str frames, dsh_error *err)
{
    DSH_BUF(ignored);

    if (dsh_fd_write(fd, frames) < 0 || shutdown(fd, SHUT_WR) < 0 ||
        dsh_fd_read(fd, BUFSIZ, &ignored) < 0)
        return dsh_fail_errno(err, "the collector did not take the records");
    return 0;
}

/* Syslog has no acknowledgement. A collector that closes cleanly after we do has read it all. */
static int syslog_send(void *data, const dsh_str *records, size_t count, dsh_error *err)
{
    const struct syslog *syslog = data;
    DSH_FD(fd) = connect_to(syslog, err);
    DSH_BUF(frames);

    if (fd < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        write_message(&frames, records[i]);
    return syslog->tls ? send_secure(syslog, fd, frames.str, err) : send_plain(fd, frames.str, err);
}

/* For `dshc doctor`: a connection that carries no record. */
static int check_run(void *syslog, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    dsh_error why;

    if (syslog_send(syslog, NULL, 0, &why) == 0)
        dsh_jsonf(result, "{'status':'ok','message':'the collector answers'}");
    else
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':%s}", why.message,
                  "check the collector, and the row's host, port and certificates");
    return 0;
}

static char *file_of(dsh_ctx *ctx, const cJSON *config, const char *key)
{
    const char *name = dsh_json_string(config, key, NULL);

    return name ? g_canonicalize_filename(name, ctx->layer_dir) : NULL;
}

/* Of a file that it cannot open, OpenSSL says only "system lib". */
static int fail_file(dsh_error *err, const char *key, const char *path)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());

    ERR_clear_error();
    if (access(path, R_OK) < 0)
        return dsh_fail_errno(err, "%s: cannot use '%s'", key, path);
    return dsh_fail(err, "tls", "%s: cannot use '%s' as PEM: %s", key, path,
                    reason ?: "it cannot be read");
}

static int prepare_tls(dsh_ctx *ctx, const cJSON *config, struct syslog *syslog, dsh_error *err)
{
    g_autofree char *authorities = file_of(ctx, config, "ca_file");
    g_autofree char *certificate = file_of(ctx, config, "cert_file");
    g_autofree char *key = file_of(ctx, config, "key_file");
    SSL_CTX *tls = syslog->tls = SSL_CTX_new(TLS_client_method());

    if (!tls)
        return fail_tls(err, "cannot set up TLS");
    ctx->defer(ctx, (GDestroyNotify)SSL_CTX_free, tls);
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
    if (!authorities && !SSL_CTX_load_verify_dir(tls, X509_get_default_cert_dir()))
        return fail_tls(err, "cannot load the system's authorities");
    if (authorities && !SSL_CTX_load_verify_file(tls, authorities))
        return fail_file(err, "ca_file", authorities);
    if (certificate && !SSL_CTX_use_certificate_chain_file(tls, certificate))
        return fail_file(err, "cert_file", certificate);
    if (certificate && !SSL_CTX_use_PrivateKey_file(tls, key ?: certificate, SSL_FILETYPE_PEM))
        return fail_file(err, key ? "key_file" : "the key in cert_file", key ?: certificate);
    return 0;
}

static int syslog_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_audit_v1 *audit = ctx->service(ctx, DSH_AUDIT_V1);
    const cJSON *config = dsh_ctx_config(ctx);
    struct syslog *syslog = dsh_ctx_alloc(ctx, sizeof *syslog);
    dsh_command_v1 *check = dsh_ctx_alloc(ctx, sizeof *check);

    *syslog = (struct syslog){
        .host = dsh_json_string(config, "host", ""),
        .port = dsh_ctx_printf(ctx, "%ld", dsh_json_int(config, "port", 0)),
        .timeout_ms = dsh_json_int(config, "timeout_ms", 0),
    };
    if (dsh_json_bool(config, "tls", true) && prepare_tls(ctx, config, syslog, err) < 0)
        return -1;
    *check = (dsh_command_v1){dsh_ctx_printf(ctx, "check audit-%s", ctx->row),
                              "Check that the collector answers", .flags = DSH_COMMAND_HIDDEN,
                              .run = check_run};
    if (dsh_ctx_add_commands(ctx, check, 1, syslog, err) < 0)
        return -1;
    return audit->forward(audit, ctx, syslog_send, syslog, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "required": ["host"],
    "properties": {
    "host": {"type": "string", "minLength": 1, "description": "The collector's name or address"},
    "port": {"type": "integer", "minimum": 1, "maximum": 65535, "default": 6514,
        "description": "Its port"},
    "tls": {"type": "boolean", "default": true, "description": "False sends over plain TCP"},
    "ca_file": {"type": "string", "description": "Authorities to trust in place of the system's"},
    "cert_file": {"type": "string", "description": "A client certificate, in PEM"},
    "key_file": {"type": "string", "description": "Its key, if that is in another file"},
    "timeout_ms": {"type": "integer", "minimum": 100, "maximum": 30000, "default": 2000,
        "description": "For each wait on the collector"}}});

DSH_PLUGIN(.id = "audit-syslog", .summary = "Sends audit records to a syslog collector",
           .needs = DSH_LIST(DSH_AUDIT_V1), .config_schema = config_schema, .critical = true,
           .start = syslog_start);
