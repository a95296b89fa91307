/* What would have let the calls run that nobody was there to approve. */
#include "ui.h"

static void add_once(dsh_buf *list, const char *separator, const char *item)
{
    g_autofree char *all = g_strconcat(separator, list->ptr ?: "", separator, NULL);
    g_autofree char *own = g_strconcat(separator, item, separator, NULL);

    if (!strstr(all, own))
        dsh_buf_printf(list, "%s%s", list->len ? separator : "", item);
}

static void add_grant(struct wants *wants, const char *flag, const char *value)
{
    bool is_plain = !value[strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:")];
    g_autofree char *word = is_plain ? g_strdup(value) : g_shell_quote(value);
    g_autofree char *option = g_strconcat(flag, " ", word, NULL);

    add_once(&wants->flags, " ", option);
}

void wants_add(struct wants *wants, const cJSON *request, bool has_yes)
{
    static const char *const kinds[][2] = {{"allow_hosts", "--allow-host"},
                                           {"allow_read", "--allow-read"},
                                           {"allow_write", "--allow-write"}};
    const cJSON *grants = dsh_json_get(request, "grants");
    const char *rule = dsh_json_string(request, "rule", "");
    bool needs_person = dsh_json_bool(request, "personOnly", false);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        DSH_JSON_EACH(value, dsh_json_get(grants, kinds[i][0]))
            add_grant(wants, kinds[i][1], value->valuestring ?: "");
    /* Once it has its grants, a command is still asked about as any other is. */
    if (!has_yes && (!needs_person || (grants && dsh_json_get(request, "preview"))))
        add_once(&wants->flags, " ", "--yes");
    if (!needs_person || g_str_has_prefix(rule, "grants:"))
        return;
    g_autofree char *why = g_strdup_printf("%s (%s)", dsh_json_string(request, "toolName", ""),
                                           dsh_json_string(request, "reason", ""));

    add_once(&wants->reserved, "; ", why);
    wants->leaves_sandbox |= dsh_same(rule, "sandbox:escalate");
}

int wants_fail(const struct wants *wants, dsh_error *err)
{
    DSH_BUF(way);

    if (wants->flags.len)
        dsh_buf_printf(&way, " Run it again with %s.", wants->flags.ptr);
    if (wants->reserved.len)
        dsh_buf_printf(&way, " Only a person at a terminal%s can allow %s.",
                       wants->leaves_sandbox ? ", or --permission danger-full-access," : "",
                       wants->reserved.ptr);
    if (!way.len)
        return 0;
    return dsh_fail(
        err, DSH_E_UNATTENDED,
        "a call needed an approval that nobody could give, so the work may be unfinished.%s",
        g_strdelimit(way.ptr, "\n", ' '));
}
