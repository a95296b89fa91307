/* Which tools a model is offered, and in what words. */
#include "tools.h"

enum {
    MAX_LISTED_TOOLS = 128, /* OpenAI refuses more */
    SEARCH_TOOLS = 2,       /* which take the place of those held back */
    MAX_NAMES_BYTES = 6 << 10,
};

static bool is_offered(const dsh_hooks *hooks, dsh_session *session, const dsh_tool *tool)
{
    DSH_EACH_HOOK(hook, hooks) {
        const dsh_tool_hooks *stages = hook->table;

        if (stages->offers && !stages->offers(hook->data, session, tool))
            return false;
    }
    return tool->risk != DSH_RISK_UNDECLARED;
}

static size_t size_of(const struct registered_tool *registered)
{
    const dsh_tool *tool = registered->tool;

    return strlen(tool->name) + strlen(tool->description) + strlen(tool->input_schema);
}

/* The bytes that a row's on-demand tools add to a request; those of all rows if `row` is NULL. */
static size_t weigh(const GPtrArray *listed, const char *row)
{
    size_t bytes = 0;

    for (guint i = 0; i < listed->len; i++) {
        const dsh_hook *hook = listed->pdata[i];

        if (TOOL_AT(hook)->flags & DSH_TOOL_ON_DEMAND && (!row || dsh_same(hook->row, row)))
            bytes += size_of(hook->table);
    }
    return bytes;
}

static const char *heaviest_row(const GPtrArray *listed)
{
    const char *heaviest = NULL, *last = NULL;
    size_t most = 0;

    for (guint i = 0; i < listed->len; i++) {
        const char *row = ((const dsh_hook *)listed->pdata[i])->row;
        size_t bytes = dsh_same(row, last) ? 0 : weigh(listed, row);

        if (bytes > most) {
            most = bytes;
            heaviest = row;
        }
        last = row;
    }
    return heaviest;
}

/* Those of a row, or without one, those that no provider may be shown. */
static void hold(struct offer *offer, const char *row)
{
    for (guint i = 0; i < offer->listed->len;) {
        const dsh_hook *hook = offer->listed->pdata[i];
        const struct registered_tool *registered = hook->table;

        if (registered->tool->flags & DSH_TOOL_ON_DEMAND &&
            (row ? dsh_same(hook->row, row) : registered->has_odd_keys))
            g_ptr_array_add(offer->held, g_ptr_array_steal_index(offer->listed, i));
        else
            i++;
    }
}

/* Row by row, the heaviest first, so that a small server's tools stay at hand. */
static void hold_back(const struct tools *tools, struct offer *offer)
{
    const char *row;

    hold(offer, NULL);
    while ((weigh(offer->listed, NULL) > tools->max_listed_bytes ||
            offer->listed->len + (offer->held->len ? SEARCH_TOOLS : 0) > MAX_LISTED_TOOLS) &&
           (row = heaviest_row(offer->listed)))
        hold(offer, row);
}

void offer_init(struct offer *offer, const struct tools *tools, dsh_session *session)
{
    dsh_ctx *ctx = tools->ctx;
    g_autoptr(dsh_hooks) hooks = ctx->hooks(ctx, HOOKS_POINT, NULL);

    *offer = (struct offer){ctx->hooks(ctx, TOOL_POINT, NULL), g_ptr_array_new(), g_ptr_array_new(),
                            NULL};
    DSH_EACH_HOOK(hook, offer->all) {
        const dsh_tool *tool = TOOL_AT(hook);

        if ((tool->available && !tool->available(hook->data, session)) ||
            !is_offered(hooks, session, tool))
            continue;
        if (dsh_same(tool->name, TOOL_SEARCH))
            offer->search = tool;
        else
            g_ptr_array_add(offer->listed, (void *)hook);
    }
    if (session && offer->search)
        hold_back(tools, offer);
}

void offer_clear(struct offer *offer)
{
    g_ptr_array_unref(offer->listed);
    g_ptr_array_unref(offer->held);
    offer->all->release(offer->all);
}

void write_tool(const struct registered_tool *registered, bool for_model, dsh_buf *json)
{
    const dsh_tool *tool = registered->tool;
    const char *repaired = for_model ? registered->portable_schema : registered->valid_schema;

    dsh_jsonf(json, "{'name':%s,'description':%s,'parameters':", tool->name, tool->description);
    dsh_json_compact(json, dsh_str_of(repaired ?: tool->input_schema));
}

/* Takes a member out of compact JSON wherever it is 1,000 or more. llama.cpp makes a grammar of the
 * schemas, and gives up on all of them if one has such a bound. Calls are still held to it. */
static void drop_large_bound(dsh_buf *json, size_t from, const char *key)
{
    for (char *start = json->ptr + from; (start = strstr(start, key));) {
        size_t digits = strspn(start + strlen(key), G_CSET_DIGITS);
        char *end = start + strlen(key) + digits;

        if (digits < strlen("1000") || !strchr(",{", start[-1]) || !strchr(",}", *end)) {
            start = end;
            continue;
        }
        if (*end == ',')
            end++;
        else
            start -= start[-1] == ',';
        memmove(start, end, (size_t)(json->ptr + json->len - end));
        dsh_buf_set_len(json, json->len - (size_t)(end - start));
    }
}

/* The start that a server's tools share, as in mcp__github__, is written once. */
static void write_names(const GPtrArray *held, dsh_buf *text)
{
    dsh_str group = {0};
    bool is_cut = false;

    for (guint i = 0; i < held->len; i++) {
        const char *name = TOOL_AT((const dsh_hook *)held->pdata[i])->name;
        const char *first = strstr(name, "__"), *second = first ? strstr(first + 2, "__") : NULL;
        dsh_str start = {name, second ? (size_t)(second + 2 - name) : 0};

        if (!i || !dsh_str_equal(start, group)) {
            dsh_buf_printf(text, "\n%.*s*: %s", DSH_STR_ARG(start), name + start.len);
            is_cut = false;
        } else if (!is_cut) {
            is_cut = text->len > MAX_NAMES_BYTES;
            dsh_buf_printf(text, ", %s", is_cut ? "and more" : name + start.len);
        }
        group = start;
    }
}

static void write_search(const struct offer *offer, dsh_buf *json)
{
    static const char call[] =
        DSH_JSON({"name": "tool_call",
        "description": "Call a tool that tool_search has described.",
        "parameters": {"type": "object", "required": ["name", "arguments"], "properties": {
            "name": {"type": "string", "description": "Its full name"},
            "arguments": {"type": "object", "additionalProperties": true,
                "description": "As its schema says"}}}});
    DSH_BUF(description);

    dsh_buf_puts(&description, offer->search->description);
    write_names(offer->held, &description);
    dsh_jsonf(json, "{'name':%s,'description':%s,'parameters':", TOOL_SEARCH, description.ptr);
    dsh_json_compact(json, dsh_str_of(offer->search->input_schema));
    dsh_buf_puts(json, "},");
    dsh_json_compact(json, dsh_str_of(call));
}

void offer_write(const dsh_tools_v1 *self, dsh_session *session, dsh_buf *json)
{
    OFFER(offer, (const struct tools *)self, session);

    dsh_jsonf(json, "[");
    for (guint i = 0; i < offer.listed->len; i++) {
        size_t start = json->len;

        write_tool(((const dsh_hook *)offer.listed->pdata[i])->table, session, json);
        drop_large_bound(json, start, "\"maxLength\":");
        drop_large_bound(json, start, "\"maxItems\":");
        dsh_jsonf(json, "}");
    }
    if (offer.search && offer.held->len)
        write_search(&offer, json);
    dsh_jsonf(json, "]");
}
