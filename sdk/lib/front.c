#include <dshlib/front.h>
#include <dshlib/row.h>

#define SHELL_PREFIX "`dshc "
#define SETS_KEY "auth set"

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

void dsh_text_one_line(dsh_str text, dsh_buf *line)
{
    dsh_str rest = text, first = text;

    dsh_text_next_line(&rest, &first);
    dsh_str start = dsh_text_head(first, MAX_SUBJECT_BYTES);

    dsh_buf_add(line, start);
    dsh_buf_puts(line, start.len < text.len ? "…" : "");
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
    dsh_text_one_line(whole.str, line);
}

int dsh_ctx_add_faces(dsh_ctx *ctx, const dsh_tool_face_v1 *faces, size_t count, dsh_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (ctx->add_hook(ctx, DSH_TOOL_FACE_V1, faces[i].tool, &faces[i], NULL, err) < 0)
            return -1;
    return 0;
}

static bool starts_with_typed_command(const dsh_hooks *commands, const char *words)
{
    DSH_EACH_HOOK(hook, commands) {
        const dsh_command_v1 *command = hook->table;

        if (!(command->flags & DSH_COMMAND_SHELL_ONLY) && g_str_has_prefix(words, hook->key) &&
            strchr(" `", words[strlen(hook->key)]))
            return true;
    }
    return false;
}

void dsh_advice_for_workbench(dsh_ctx *ctx, const char *message, dsh_buf *text)
{
    g_autoptr(dsh_hooks) workbench = ctx->hooks(ctx, DSH_COMMAND_V1, "workbench submit");

    for (const char *at; workbench->count && (at = strstr(message, SHELL_PREFIX));) {
        g_autoptr(dsh_hooks) commands = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
        const char *words = at + strlen(SHELL_PREFIX);
        bool sets_key = g_str_has_prefix(words, SETS_KEY);

        dsh_buf_add(text, (dsh_str){message, (size_t)(at - message)});
        dsh_buf_puts(text, sets_key                                     ? "`/key"
                           : starts_with_typed_command(commands, words) ? "`/"
                                                                        : SHELL_PREFIX);
        message = words + (sets_key ? strlen(SETS_KEY) : 0);
    }
    dsh_buf_puts(text, message);
}

char *dsh_retry_text(const cJSON *retry)
{
    const char *message = dsh_json_string(retry, "message", "");

    if (dsh_same(dsh_json_string(retry, "code", NULL), "fallback"))
        return g_strdup(message);
    return g_strdup_printf("Trying again in %.1f s: %s",
                           (double)dsh_json_int(retry, "delayMs", 0) / 1000, message);
}

char *dsh_session_caption(const cJSON *summary)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(dsh_json_int(summary, "updatedAt", 0) / 1000);
    bool is_this_year = time && g_date_time_get_year(time) == g_date_time_get_year(now);
    g_autofree char *date =
        time ? g_date_time_format(time, is_this_year ? "%b %-d %R" : "%F") : NULL;
    g_autofree char *project = g_path_get_basename(dsh_json_string(summary, "project", ""));

    return g_strjoin(" · ", date ?: "", project, NULL);
}

const cJSON *dsh_menu_step(const cJSON *items, int step)
{
    int count = cJSON_GetArraySize(items), index = 0;

    DSH_JSON_EACH(item, items) {
        if (dsh_json_bool(item, "isChosen", false))
            return cJSON_GetArrayItem(items, (index + step + count) % count);
        index++;
    }
    return step ? cJSON_GetArrayItem(items, 0) : NULL;
}
