/* `usage`: tokens, cost, the cache's hit rate, and what has broken the cache. */
#include "budget.h"

enum {
    BREAKS_KEPT = 10
};

struct breaks {
    cJSON *header; /* of the requests so far */
    GQueue newest; /* as JSON */
};

static bool has_tool(const cJSON *tools, const cJSON *tool, bool identical)
{
    DSH_JSON_EACH(other, tools)
        if (identical
                ? cJSON_Compare(tool, other, true)
                : dsh_same(dsh_json_string(tool, "name", ""), dsh_json_string(other, "name", "")))
            return true;
    return false;
}

static void add_cause(dsh_buf *causes, const char *what, const char *name)
{
    dsh_buf_printf(causes, "%s%s%s", causes->len ? ", " : "", what, name);
}

static void compare_headers(const cJSON *before, const cJSON *after, dsh_buf *causes)
{
    const cJSON *old = dsh_json_get(before, "tools"), *new = dsh_json_get(after, "tools");
    const char *model = dsh_json_string(dsh_json_get(after, "config"), "model", "");

    if (!dsh_same(dsh_json_string(dsh_json_get(before, "config"), "model", ""), model))
        add_cause(causes, "the model became ", model);
    if (!dsh_same(dsh_json_string(before, "system", ""), dsh_json_string(after, "system", "")))
        add_cause(causes, "the system prompt changed", "");
    DSH_JSON_EACH(tool, new)
        if (!has_tool(old, tool, true))
            add_cause(causes, has_tool(old, tool, false) ? "changed tool " : "new tool ",
                      dsh_json_string(tool, "name", ""));
    DSH_JSON_EACH(tool, old)
        if (!has_tool(new, tool, false))
            add_cause(causes, "removed tool ", dsh_json_string(tool, "name", ""));
}

static void find_causes(struct breaks *breaks, const dsh_event *event, dsh_buf *causes)
{
    if (dsh_same(event->type, DSH_EVENT_REQUEST_HEADER)) {
        g_autoptr(cJSON) before = breaks->header;

        breaks->header = dsh_json_tree(dsh_json_member(event->data, "header"));
        if (before)
            compare_headers(before, breaks->header, causes);
    } else if (dsh_same(event->type, DSH_EVENT_COMPACTION_END)) {
        if (dsh_json_count(event->data, "tokensAfter") <
            dsh_json_count(event->data, "tokensBefore"))
            add_cause(causes, "the history was compacted", "");
    } else if (dsh_event_replaces(event)) {
        g_autofree char *row =
            dsh_json_unquote(dsh_json_member(dsh_json_member(event->data, "source"), "plugin"));

        if (row && !dsh_same(row, "compaction"))
            add_cause(causes, "the history was rewritten by ", row);
    }
}

static int breaks_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct breaks *breaks = state;
    DSH_BUF(causes);
    DSH_BUF(json);

    find_causes(breaks, event, &causes);
    if (!causes.len)
        return 0;
    dsh_jsonf(&json, "{'seq':%ld,'time':%ld,'cause':%s}", event->seq, event->time, causes.ptr);
    g_queue_push_tail(&breaks->newest, g_strdup(json.ptr));
    if (breaks->newest.length > BREAKS_KEPT)
        g_free(g_queue_pop_head(&breaks->newest));
    return 0;
}

static void breaks_clear(void *state)
{
    struct breaks *breaks = state;

    cJSON_Delete(breaks->header);
    g_queue_clear_full(&breaks->newest, g_free);
}

const dsh_projection_type breaks_type = {
    .size = sizeof(struct breaks),
    .events = DSH_LIST(DSH_EVENT_REQUEST_HEADER, DSH_EVENT_COMPACTION_END, DSH_EVENT_USER_MESSAGE),
    .apply = breaks_apply,
    .clear = breaks_clear,
};

static int usage_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct budget *budget = data;
    struct spending spent;
    DSH_PROJECT(struct breaks, breaks, budget->breaks, call->session, err);

    if (!breaks || spending_read(budget, call->session, &spent, err) < 0)
        return -1;
    g_autofree char *cost = money_text(budget, spent.cost);

    dsh_jsonf(result,
              "{'requests':%ld,'inputTokens':%ld,'cacheReadTokens':%ld,'outputTokens':%ld,"
              "'cacheWriteTokens':%ld,'cacheHitRate':%g",
              spent.requests, spent.input, spent.cached, spent.output, spent.written,
              (double)spent.cached / (double)MAX(spent.input + spent.cached + spent.written, 1));
    if (*spent.unpriced)
        dsh_jsonf(result, "'unpriced':%s", spent.unpriced);
    else
        dsh_jsonf(result, "'cost':%g,'costText':%s", spent.cost, cost);
    dsh_jsonf(result, "'cacheBreaks':[");
    for (const GList *link = breaks->newest.head; link; link = link->next)
        dsh_jsonf(result, "%p", &(dsh_str){link->data, strlen(link->data)});
    dsh_jsonf(result, "]}");
    return 0;
}

static void usage_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) usage = dsh_json_tree(result);

    dsh_buf_printf(text, "Requests  %ld\nInput     %ld new tokens, %ld cached (%.0f%% hits)\n",
                   dsh_json_int(usage, "requests", 0), dsh_json_int(usage, "inputTokens", 0),
                   dsh_json_int(usage, "cacheReadTokens", 0),
                   cJSON_GetNumberValue(dsh_json_get(usage, "cacheHitRate")) * 100);
    if (dsh_json_int(usage, "cacheWriteTokens", 0))
        dsh_buf_printf(text, "          and %ld written to the cache\n",
                       dsh_json_int(usage, "cacheWriteTokens", 0));
    dsh_buf_printf(text, "Output    %ld tokens\n", dsh_json_int(usage, "outputTokens", 0));
    if (dsh_json_get(usage, "cost"))
        dsh_buf_printf(text, "Cost      %s\n", dsh_json_string(usage, "costText", ""));
    else
        dsh_buf_printf(text, "Cost      unknown: budget.json has no price for %s\n",
                       dsh_json_string(usage, "unpriced", ""));
    DSH_JSON_EACH(each, dsh_json_get(usage, "cacheBreaks"))
        dsh_buf_printf(text, "The cache was broken at event %ld: %s\n",
                       dsh_json_int(each, "seq", 0), dsh_json_string(each, "cause", ""));
}

const dsh_command_v1 usage_command = {
    .name = "usage",
    .summary = "Show the tokens, cost and cache hits of a session and its subagents",
    .flags = DSH_COMMAND_NEEDS_SESSION,
    .run = usage_run,
    .render = usage_render,
};
