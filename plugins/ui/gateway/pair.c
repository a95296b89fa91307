/* `dshc pair`: a QR code that lets one app in, and the list of those that are in. */
#include "gateway.h"
#include <qrencode.h>
#include <sodium.h>
#include <unistd.h>

enum {
    CODE_LIFE_MS = 5 * 60 * 1000,
    QUIET_ZONE = 2,
};

static char *address_path(const dsh_ctx *ctx)
{
    return g_build_filename(ctx->home, "gateway-address", NULL);
}

void pair_publish(dsh_ctx *ctx, dsh_str listening)
{
    g_autofree char *path = address_path(ctx);

    if (listening.len)
        g_file_set_contents_full(path, listening.ptr, (gssize)listening.len,
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    else
        unlink(path);
}

static bool is_dark(const QRcode *code, int x, int y)
{
    return x >= 0 && y >= 0 && x < code->width && y < code->width &&
           code->data[y * code->width + x] & 1;
}

/* Two rows to a line, in black on white whatever the terminal's colours. */
static void print_code(const char *text)
{
    static const char *const cells[] = {" ", "▀", "▄", "█"};
    QRcode *code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);

    for (int y = -QUIET_ZONE; code && y < code->width + QUIET_ZONE; y += 2) {
        fputs("\033[30;107m", stdout);
        for (int x = -QUIET_ZONE; x < code->width + QUIET_ZONE; x++)
            fputs(cells[is_dark(code, x, y) + 2 * is_dark(code, x, y + 1)], stdout);
        puts("\033[0m");
    }
    QRcode_free(code);
}

static cJSON *read_listening(const dsh_ctx *ctx)
{
    g_autofree char *path = address_path(ctx);
    DSH_BUF(json);

    return dsh_file_read_text(path, 16 << 10, &json, NULL) < 0 ? NULL
                                                               : dsh_json_parse(json.str, NULL);
}

/* An address may be given as a browser has it, and without the socket's path. */
static int find_url(dsh_str args, const cJSON *listening, dsh_buf *url, dsh_error *err)
{
    g_autofree char *given = dsh_json_unquote(dsh_json_member(args, "url"));
    const char *address = given ?: dsh_json_string(listening, "url", "");
    const char *authority = strstr(address, "://");
    g_autofree char *host = url_host(address);

    if (!authority)
        return dsh_fail(
            err, DSH_E_USAGE,
            "no gateway is running; start `dshc web` first, or give its address with --url");
    if (!host || dsh_list_has(DSH_LIST("", "0.0.0.0", "::"), host) || strpbrk(address, "?#\\"))
        return dsh_fail(err, DSH_E_USAGE,
                        "an app cannot connect to '%s'; give an address such as "
                        "wss://agent.example/ws/mobile",
                        address);
    const char *path = strchrnul(authority + strlen("://"), '/');
    bool is_secure = g_str_has_prefix(address, "wss:") || g_str_has_prefix(address, "https:");

    dsh_buf_printf(url, "%s%.*s%s", is_secure ? "wss" : "ws", (int)(path - authority), authority,
                   strlen(path) > 1 ? path : "/ws/mobile");
    return 0;
}

static int pair_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    int64_t expires_at = dsh_unix_ms() + CODE_LIFE_MS;
    char code[SECRET_SIZE];
    DSH_BUF(url);
    DSH_BUF(id);
    DSH_BUF(offer);
    DSH_BUF(warnings);
    g_autoptr(cJSON) listening = read_listening(data);

    secret_new(code);
    if (find_url(call->args, listening, &url, err) < 0 ||
        devices_offer(data, code, expires_at, &id, err) < 0)
        return -1;
    dsh_jsonf(&offer,
              "{'version':2,'publicUrl':%s,'pairingCode':%s,'expiresAt':%ld,'gatewayId':%s}",
              url.ptr, code, expires_at, id.ptr);
    size_t size = sodium_base64_encoded_len(offer.len, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    g_autofree char *text = sodium_bin2base64(g_malloc(size), size, (unsigned char *)offer.ptr,
                                              offer.len, sodium_base64_VARIANT_URLSAFE_NO_PADDING);

    if (!call->wants_json && isatty(STDOUT_FILENO))
        print_code(text);
    reach_warn(url.ptr, listening, &warnings);
    dsh_jsonf(result, "{'qr':%s,'offer':%p", text, &offer.str);
    return dsh_result_end(result,
                          "Scan or paste this in the app. It works once, for five minutes.\n%s\n"
                          "The app will connect to %s%s",
                          text, url.ptr, warnings.ptr);
}

static int list_run(void *data, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) devices = devices_list(data, err);
    DSH_BUF(text);

    dsh_jsonf(result, "{'devices':[");
    DSH_JSON_EACH(device, devices) {
        const char *id = dsh_json_string(device, "id", ""),
                   *name = dsh_json_string(device, "name", "");
        int64_t paired_at = dsh_json_int(device, "createdAt", 0);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(paired_at / 1000);
        g_autofree char *day = time ? g_date_time_format(time, "%F") : NULL;

        dsh_jsonf(result, "{'id':%s,'name':%s,'createdAt':%ld}", id, name, paired_at);
        dsh_buf_printf(&text, "%.8s  %s  %s\n", id, day ?: "", name);
    }
    dsh_jsonf(result, "]");
    return devices ? dsh_result_end(result, "%s", text.len ? text.ptr : "No device is paired.")
                   : -1;
}

static int revoke_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));

    dsh_jsonf(result, "{");
    return devices_revoke(data, id, err) ?: dsh_result_end(result, "The device is revoked.");
}

static const char pair_schema[] = DSH_JSON({"properties": {
    "url": {"type": "string", "pattern": "^(wss?|https?)://[!-~]+$", "maxLength": 400,
        "description": "The address as the app sees it, such as https://agent.example"}}});

static const char revoke_schema[] = DSH_JSON({"required": ["id"], "properties": {
    "id": {"type": "string", "minLength": 1, "description": "The device's id, or its start"}}});

static const dsh_command_v1 commands[] = {
    {"pair", "Show a QR code that pairs a mobile app", pair_schema, .flags = DSH_COMMAND_SHELL_ONLY,
     .run = pair_run},
    {"pair list", "List the paired devices", .run = list_run},
    {"pair revoke", "Shut a device out", revoke_schema, DSH_LIST("id"), .run = revoke_run},
};

int pair_add_commands(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}
