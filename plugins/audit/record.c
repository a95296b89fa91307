/* What a record says of a call. It holds no result, and nothing that the filters would redact. */
#include "audit.h"
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MAX_NAME_BYTES = 128,
    MAX_RESOURCE_BYTES = 2048, /* together; syslog servers take 8 KiB by default */
    MAX_ARGUMENT_BYTES = 2048,
};

/* From the kernel and the user database, since the environment is the user's to set. */
static void write_identity(struct audit *audit, dsh_buf *members)
{
    DSH_LOCK(&audit->lock);

    if (!audit->identity.len) {
        struct passwd entry, *found = NULL;
        struct utsname host;
        char room[4096];

        uname(&host);
        getpwuid_r(getuid(), &entry, room, sizeof room, &found);
        dsh_jsonf(&audit->identity, "'user':%s,'uid':%ld,'host':%s,'pid':%d",
                  found ? found->pw_name : NULL, (long)getuid(), host.nodename, getpid());
    }
    dsh_jsonf(members, "%p", &audit->identity.str);
}

static void write_time(dsh_buf *members)
{
    int64_t now = dsh_unix_ms();
    struct tm parts;
    char seconds[32], text[40];

    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&(time_t){now / 1000}, &parts));
    g_snprintf(text, sizeof text, "%s.%03dZ", seconds, (int)(now % 1000));
    dsh_jsonf(members, "'time':%s", text);
}

/* Filtered first and cut afterwards, so that a cut cannot hide a secret from the filters. */
static void write_text(dsh_ctx *ctx, const char *text, size_t max, dsh_buf *members)
{
    DSH_BUF(copy);

    dsh_buf_puts(&copy, text);
    if (dsh_filter_text(ctx, DSH_TEXT_ARGUMENTS, &copy, NULL) < 0)
        dsh_jsonf(members, "null");
    else
        dsh_jsonf(members, "%.*s", DSH_STR_ARG(dsh_text_head(copy.str, max)));
}

static void write_resources(dsh_ctx *ctx, const cJSON *resources, dsh_buf *members)
{
    size_t start = members->len;
    int left = cJSON_GetArraySize(resources);

    dsh_jsonf(members, "'resources':[");
    DSH_JSON_EACH(resource, resources) {
        if (members->len - start > MAX_RESOURCE_BYTES)
            break;
        write_text(ctx, resource->valuestring, MAX_RESOURCE_BYTES / 2, members);
        left--;
    }
    dsh_jsonf(members, "]");
    if (left)
        dsh_jsonf(members, "'more_resources':%d", left);
}

static int hide_by_name(G_GNUC_UNUSED void *data, dsh_str key, G_GNUC_UNUSED dsh_str text,
                        dsh_buf *hidden, G_GNUC_UNUSED dsh_error *err)
{
    static const char *const words[] = {"authorization", "cookie", "credential", "passw",
                                        "secret",        "token",  "api_key",    "apikey"};
    g_autofree char *name = g_ascii_strdown(key.ptr, (gssize)key.len);

    for (size_t i = 0; i < G_N_ELEMENTS(words) && !hidden->len; i++)
        if (strstr(name, words[i]))
            dsh_buf_puts(hidden, DSH_REDACTED_PREFIX "by-name]");
    return hidden->len > 0;
}

static void write_arguments(dsh_ctx *ctx, dsh_str args, dsh_buf *members)
{
    DSH_BUF(filtered);
    DSH_BUF(hidden);
    DSH_BUF(compact);

    dsh_filter_arguments(ctx, args, &filtered);
    dsh_json_map_strings(filtered.str, hide_by_name, NULL, &hidden, NULL);
    dsh_json_compact(&compact, hidden.len ? hidden.str : filtered.str);
    if (compact.len <= MAX_ARGUMENT_BYTES)
        dsh_jsonf(members, "'arguments':%p", &compact.str);
    else
        dsh_jsonf(members, "'arguments_start':%.*s",
                  DSH_STR_ARG(dsh_text_head(compact.str, MAX_ARGUMENT_BYTES)));
}

static void copy_member(const cJSON *from, const char *key, const char *as, dsh_buf *members)
{
    if (dsh_json_get(from, key)) {
        dsh_jsonf(members, "%s:", as);
        dsh_json_print(members, dsh_json_get(from, key));
    }
}

void record_write(struct audit *audit, dsh_call *call, const char *type, dsh_buf *members)
{
    dsh_ctx *ctx = audit->ctx;
    g_autoptr(cJSON) report = dsh_call_report(call);
    const char *rule = dsh_json_string(report, "rule", NULL);

    dsh_jsonf(members, "'type':%s", type);
    write_time(members);
    write_identity(audit, members);
    dsh_jsonf(members, "'session':%s,'caller':%s,'call':", call->session ? call->session->id : NULL,
              call->caller);
    write_text(ctx, call->id, MAX_NAME_BYTES, members);
    dsh_jsonf(members, "'tool':");
    write_text(ctx, call->tool->name, MAX_NAME_BYTES, members);
    dsh_jsonf(members, "'risk':%s", dsh_risk_name(call->tool->risk));
    write_resources(ctx, dsh_json_get(report, "resources"), members);
    copy_member(report, "verdict", "decision", members);
    if (rule) {
        dsh_jsonf(members, "'rule':");
        write_text(ctx, rule, MAX_NAME_BYTES, members);
    }
    copy_member(report, "approver", "approver", members);
    copy_member(report, "outcome", "outcome", members);
    copy_member(report, "errorCode", "error_code", members);
    copy_member(report, "durationMs", "duration_ms", members);
    /* Other notes can quote the arguments. */
    for (const char *const *note = DSH_LIST("policy", "dlp_arguments", "dlp_result", "sandbox");
         *note; note++)
        copy_member(dsh_json_get(report, "notes"), *note, *note, members);
    if (audit->include_arguments)
        write_arguments(ctx, call->args, members);
}
