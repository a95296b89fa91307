/* The plain text of `session list`, `search` and `show`. */
#include "care.h"

static void write_time(dsh_buf *text, int64_t unix_ms)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(unix_ms / 1000);
    g_autofree char *shown = time ? g_date_time_format(time, "%F %R") : NULL;

    dsh_buf_puts(text, shown);
}

static const char *title_of(const cJSON *session)
{
    const char *title = dsh_json_string(session, "title", "");

    return *title ? title : "(untitled)";
}

void render_list(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(session, dsh_json_get(tree, "sessions")) {
        dsh_buf_printf(text, "%.8s  ", dsh_json_string(session, "id", ""));
        write_time(text, dsh_json_int(session, "updatedAt", 0));
        if (dsh_json_get(session, "error"))
            dsh_buf_printf(text, "  error: %s\n", dsh_json_string(session, "error", ""));
        else
            dsh_buf_printf(text, "  %s%s  (%s)\n", title_of(session),
                           dsh_json_bool(session, "archived", false) ? " [archived]" : "",
                           dsh_json_string(session, "project", ""));
        if (dsh_json_get(session, "snippet"))
            dsh_buf_printf(text, "          %s\n", dsh_json_string(session, "snippet", ""));
    }
    if (!text->len)
        dsh_buf_puts(text, "No sessions.");
    if (dsh_json_bool(tree, "more", false))
        dsh_buf_puts(text, "There are more; --limit 0 shows them all.");
}

static double seconds_of(const cJSON *stats, const char *key, int64_t count)
{
    return count ? (double)dsh_json_int(stats, key, 0) / 1000 / (double)count : 0;
}

static void render_stats(const cJSON *stats, dsh_buf *text)
{
    dsh_buf_printf(text, "Work     %ld turns, %ld steps, %ld tool calls\n",
                   dsh_json_int(stats, "turns", 0), dsh_json_int(stats, "steps", 0),
                   dsh_json_int(stats, "toolCalls", 0));
    dsh_buf_printf(text, "Tokens   %ld in (%.0f%% from the cache), %ld out; context %ld of %ld\n",
                   dsh_json_int(stats, "inputTokens", 0) +
                       dsh_json_int(stats, "cacheReadTokens", 0),
                   cJSON_GetNumberValue(dsh_json_get(stats, "cacheHitRate")) * 100,
                   dsh_json_int(stats, "outputTokens", 0), dsh_json_int(stats, "contextTokens", 0),
                   dsh_json_int(stats, "contextWindow", 0));
    dsh_buf_printf(text,
                   "Time     model %.1f s (first token after %.1f s on average), tools %.1f s\n",
                   seconds_of(stats, "llmMs", 1),
                   seconds_of(stats, "ttftMs", dsh_json_int(stats, "ttftSteps", 0)),
                   seconds_of(stats, "toolMs", 1));
}

static void render_entry(const cJSON *entry, dsh_buf *text)
{
    const char *kind = dsh_json_string(entry, "kind", ""),
               *said = dsh_json_string(entry, "text", "");

    if (dsh_same(kind, "user"))
        dsh_buf_printf(text, "\n> %s\n\n", said);
    else if (dsh_same(kind, "call"))
        dsh_buf_printf(text, "→ %s %s\n", dsh_json_string(entry, "name", ""),
                       dsh_json_string(entry, "subject", ""));
    else if (dsh_same(kind, "result") && dsh_json_bool(entry, "isError", false))
        dsh_buf_printf(text, "  %.*s\n", (int)strcspn(said, "\n"), said);
    else if (dsh_same(kind, "delta"))
        dsh_buf_puts(text, said);
    else if (*said && dsh_list_has(DSH_LIST("assistant", "notice", "end"), kind))
        dsh_buf_printf(text, "%s\n", said);
}

void render_show(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);
    const cJSON *session = dsh_json_get(tree, "session"), *page = dsh_json_get(tree, "transcript");

    dsh_buf_printf(text, "%s\n\nSession  %s\nRoot     %s\nModel    %s\nStarted  ",
                   title_of(session), dsh_json_string(session, "id", ""),
                   dsh_json_string(session, "root", ""), dsh_json_string(session, "model", ""));
    write_time(text, dsh_json_int(session, "createdAt", 0));
    dsh_buf_putc(text, '\n');
    if (dsh_json_get(session, "parentSession"))
        dsh_buf_printf(text, "Parent   %s\n", dsh_json_string(session, "parentSession", ""));
    render_stats(dsh_json_get(tree, "stats"), text);
    if (dsh_json_int(page, "first", 0))
        dsh_buf_printf(text, "\n(--before %ld shows what came earlier)\n",
                       dsh_json_int(page, "first", 0));
    DSH_JSON_EACH(entry, dsh_json_get(page, "entries"))
        render_entry(entry, text);
}
