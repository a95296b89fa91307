/* What was found: the offers, and what is left behind. */
#include "import.h"
#include <dsh/host.h>

enum {
    DIGEST_LENGTH = 10
};

static void offer_free(void *data)
{
    struct offer *offer = data;

    DSH_JSON_EACH(secret, offer->secrets)
        explicit_bzero(secret->valuestring, strlen(secret->valuestring));
    g_free(offer->id);
    g_free(offer->shown);
    g_free(offer->row);
    cJSON_Delete(offer->config);
    cJSON_Delete(offer->secrets);
    cJSON_Delete(offer->exceptions);
    g_free(offer);
}

cJSON *read_approvals(const dsh_ctx *ctx)
{
    g_autofree char *path = g_build_filename(ctx->home, "approvals.json", NULL);
    DSH_BUF(json);

    if (dsh_settings_read(path, &json, NULL) < 0)
        return NULL;
    return dsh_json_tree(dsh_json_member(json.str, "tools"));
}

bool is_as_strict(const char *verdict, const char *wanted)
{
    return dsh_same(verdict, wanted) || dsh_same(verdict, "deny");
}

void findings_init(struct findings *findings, dsh_ctx *ctx)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(json);

    host->describe(host, &json);
    *findings = (struct findings){.ctx = ctx,
                                  .offers = g_ptr_array_new_with_free_func(offer_free),
                                  .left = g_ptr_array_new_with_free_func(g_free),
                                  .host = dsh_json_tree(json.str),
                                  .approvals = read_approvals(ctx),
                                  .held = cJSON_CreateObject(),
                                  .lost = cJSON_CreateArray(),
                                  .disabled = cJSON_CreateArray()};
}

void findings_clear(struct findings *findings)
{
    g_ptr_array_unref(findings->offers);
    g_ptr_array_unref(findings->left);
    cJSON_Delete(findings->host);
    cJSON_Delete(findings->approvals);
    cJSON_Delete(findings->held);
    cJSON_Delete(findings->lost);
    cJSON_Delete(findings->disabled);
}

char *short_digest(const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    return g_strndup(digest, DIGEST_LENGTH);
}

/* A file's own line breaks must not pass for lines of ours. */
static void add_line(dsh_buf *text, const char *indent, const char *line)
{
    g_autofree char *flat = g_strdelimit(g_strdup(line), "\r\n", ' ');

    dsh_buf_printf(text, "%s%s\n", indent, flat);
}

void findings_offer(struct findings *findings, const struct source *source, struct offer offer,
                    const char *title, const char *note)
{
    g_autofree char *heading = g_strdup_printf("%s %s, from %s", offer.kind, title, source->path);
    DSH_BUF(text);

    add_line(&text, "", heading);
    DSH_JSON_EACH(member, offer.config) {
        DSH_BUF(value);

        dsh_json_print(&value, member);
        g_autofree char *line = g_strdup_printf("%s: %s", member->string, value.ptr);

        add_line(&text, "    ", line);
    }
    DSH_JSON_EACH(secret, offer.secrets)
        dsh_buf_printf(&text, "    The secret %s goes to the credential store.\n", secret->string);
    if (note)
        add_line(&text, "    ", note);
    offer.shown = g_strdup(text.ptr);
    offer.id = short_digest(text.ptr);
    g_ptr_array_add(findings->offers, g_memdup2(&offer, sizeof offer));
}

void findings_leave(struct findings *findings, const struct source *source, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);

    va_end(args);
    g_ptr_array_add(findings->left,
                    g_strdelimit(g_strdup_printf("%s: %s", source->path, what), "\r\n", ' '));
}

bool findings_has_row(const struct findings *findings, const char *id)
{
    DSH_JSON_EACH(row, dsh_json_get(findings->host, "rows"))
        if (dsh_same(dsh_json_string(row, "id", NULL), id))
            return true;
    for (guint i = 0; i < findings->offers->len; i++)
        if (dsh_same(((struct offer *)findings->offers->pdata[i])->row, id))
            return true;
    return false;
}
