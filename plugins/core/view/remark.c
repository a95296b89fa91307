/* The blocks that one event makes. Where the transcript has an entry, the block is made from it. */
#include "view.h"
#include <dsh/prices.h>
#include <dshlib/diff.h>

static cJSON *entry_of(const struct view *view, const dsh_event *event)
{
    DSH_BUF(json);

    view->transcript->entry(view->transcript, event, &json);
    return dsh_json_tree(json.str);
}

void reply_settle(const struct view *view, cJSON *block, const dsh_event *event)
{
    DSH_ACQUIRE(dsh_prices_v1, prices, view->ctx, DSH_PRICES_V1);
    g_autoptr(cJSON) entry = entry_of(view, event);
    DSH_BUF(cost);

    block_copy(block, entry, DSH_LIST("seq", "text", "reasoning", "usage"));
    block_set_text(block, "state", dsh_json_bool(entry, "interrupted", false) ? "stopped" : "done");
    dsh_jsonf(&cost, "{");
    if (prices)
        prices->write_cost(prices, event, &cost);
    dsh_jsonf(&cost, "}");
    block_set(block, "%p", &cost.str);
}

static void set_advice(const struct view *view, cJSON *block, const cJSON *entry)
{
    DSH_BUF(text);

    dsh_advice_for_workbench(view->ctx, dsh_json_string(entry, "text", ""), &text);
    block_set_text(block, "text", text.ptr);
}

static cJSON *end_of(const struct view *view, const dsh_event *event, const cJSON *entry)
{
    const char *reason = dsh_json_string(entry, "reason", "");

    if (dsh_same(reason, "completed"))
        return NULL;
    cJSON *block = block_new("end", event);

    block_set(block, "{'canRetry':true,'state':%s}",
              dsh_same(reason, "aborted")       ? "stopped"
              : dsh_same(reason, "interrupted") ? "interrupted"
                                                : "failed");
    set_advice(view, block, entry);
    return block;
}

static cJSON *from_entry(const struct view *view, const dsh_event *event, bool is_whole)
{
    g_autoptr(cJSON) entry = entry_of(view, event);
    const char *kind = dsh_json_string(entry, "kind", "");

    if (!entry || dsh_same(kind, "end"))
        return entry ? end_of(view, event, entry) : NULL;
    cJSON *block = block_new(kind, event);

    block_copy(block, entry, DSH_LIST("images", "references", "source", "level"));
    if (dsh_same(kind, "notice"))
        set_advice(view, block, entry);
    else /* A person's own words can be sent again, so they stay whole. */
        block_set_long(block, "text", dsh_json_string(entry, "text", ""),
                       is_whole || dsh_same(kind, "user"));
    return block;
}

static cJSON *job_of(const dsh_event *event)
{
    g_autoptr(cJSON) data = dsh_json_tree(event->data);
    const char *status = dsh_json_string(data, "status", "");

    if (dsh_same(status, "running"))
        return NULL;
    cJSON *block = block_new("job", event);
    DSH_BUF(subject);

    dsh_text_one_line(dsh_str_of(dsh_json_string(data, "command", "")), &subject);
    block_copy(block, data, DSH_LIST("command", "exitCode", "summary", "output", "durationMs"));
    block_set(block, "{'title':%s,'subject':%s,'state':%s}", dsh_json_string(data, "jobId", ""),
              subject.ptr,
              dsh_same(status, "killed")             ? "stopped"
              : dsh_json_bool(data, "failed", false) ? "failed"
                                                     : "done");
    block_set_tail(block, dsh_json_string(data, "output", ""));
    return block;
}

static cJSON *changes_of(const dsh_event *event, bool is_whole)
{
    g_autoptr(cJSON) data = dsh_json_tree(event->data);
    cJSON *block = block_new("changes", event);
    int64_t count = dsh_json_int(data, "count", 0);
    int64_t left_out = count - cJSON_GetArraySize(dsh_json_get(data, "files"));
    DSH_BUF(patch);
    DSH_BUF(summary);

    dsh_diff_join(&patch, dsh_json_get(data, "files"));
    dsh_buf_printf(&summary, "Changed %ld file%s", count, count == 1 ? "" : "s");
    if (left_out > 0)
        dsh_buf_printf(&summary, "; /diff shows the other %ld", left_out);
    block_copy(block, data, DSH_LIST("callId"));
    block_set_text(block, "summary", summary.ptr);
    block_set_diff(block, patch.ptr, is_whole);
    return block;
}

cJSON *remark_of(const struct view *view, const dsh_event *event, bool is_whole)
{
    if (dsh_same(event->type, DSH_EVENT_JOB_STATUS))
        return job_of(event);
    if (dsh_same(event->type, DSH_EVENT_FILE_CHANGED))
        return changes_of(event, is_whole);
    return from_entry(view, event, is_whole);
}
