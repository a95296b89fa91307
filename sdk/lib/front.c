#include <dsh/plugin.h>
#include <dshlib/front.h>

enum {
    MAX_SUBJECT_BYTES = 160
};

int dsh_exit_code(const dsh_error *err)
{
    if (dsh_list_has(DSH_LIST(DSH_E_USAGE, DSH_E_CONFIG), err->code))
        return 2;
    if (dsh_list_has(DSH_LIST(DSH_E_DENIED, DSH_E_UNATTENDED), err->code))
        return 3;
    return dsh_error_is(err, DSH_E_CANCELLED) ? 130 : 1;
}

void dsh_call_subject(dsh_str args, dsh_buf *line)
{
    g_autoptr(cJSON) tree = dsh_json_parse(args, NULL);
    const char *chosen = NULL;
    DSH_BUF(whole);

    for (const char *const *key = DSH_LIST("pattern", "path", "command", "description", "binary");
         *key && !chosen; key++)
        chosen = dsh_json_string(tree, *key, NULL);
    DSH_JSON_EACH(member, tree)
        chosen = chosen ?: cJSON_GetStringValue(member);
    dsh_buf_puts(&whole, chosen);
    DSH_JSON_EACH(word, dsh_json_get(tree, "args"))
        dsh_buf_printf(&whole, " %s", cJSON_GetStringValue(word) ?: "");
    dsh_str start =
        dsh_text_head((dsh_str){whole.ptr, strcspn(whole.ptr, "\n")}, MAX_SUBJECT_BYTES);

    dsh_buf_add(line, start);
    dsh_buf_puts(line, start.len < whole.len ? "…" : "");
}

char *dsh_retry_text(const cJSON *retry)
{
    const char *message = dsh_json_string(retry, "message", "");

    if (dsh_same(dsh_json_string(retry, "code", NULL), "fallback"))
        return g_strdup(message);
    return g_strdup_printf("Trying again in %.1f s: %s",
                           (double)dsh_json_int(retry, "delayMs", 0) / 1000, message);
}
