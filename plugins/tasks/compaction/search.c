/* session_search: the log has everything that compaction took from the model. */
#include "compaction.h"

enum {
    MAX_HITS = 20,
    BEFORE_BYTES = 120,
    EXCERPT_BYTES = 400,
    PAGE_BYTES = 16 << 10,
};

#define SEARCHED \
    DSH_LIST(DSH_EVENT_USER_MESSAGE, DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_TOOL_RESULT)

struct search {
    dsh_cancel *cancel;
    GPtrArray *patterns; /* one for each word */
    GQueue hits;         /* the newest, as JSON */
    int64_t total;
};

static bool is_own(const cJSON *object, const char *key)
{
    return dsh_same(dsh_json_string(object, key, NULL), search_tool.name);
}

static int write_text(void *text, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) data = dsh_json_tree(event->data);
    const cJSON *message = dsh_json_get(data, "message") ?: data;

    if (is_own(dsh_json_get(data, "meta"), "tool"))
        return 0;
    dsh_message_text(message, text);
    DSH_JSON_EACH(block, dsh_json_get(message, "content"))
        if (dsh_json_get(block, "arguments") && !is_own(block, "name"))
            dsh_buf_printf(text, "\n%s %s", dsh_json_string(block, "name", ""),
                           dsh_json_string(block, "arguments", ""));
    return 0;
}

/* Where the first word is, if the text has them all; else -1. */
static int find_words(const GPtrArray *patterns, const char *text)
{
    int start = -1;

    for (guint i = patterns->len; i-- > 0;) {
        g_autoptr(GMatchInfo) match = NULL;

        if (!g_regex_match(patterns->pdata[i], text, 0, &match))
            return -1;
        g_match_info_fetch_pos(match, 0, &start, NULL);
    }
    return start;
}

static int consider(void *data, const dsh_event *event, dsh_error *err)
{
    struct search *search = data;
    DSH_BUF(text);
    DSH_BUF(hit);

    if (!dsh_event_replaces(event))
        write_text(&text, event, NULL);
    int start = find_words(search->patterns, text.ptr);

    if (start >= 0) {
        const char *from = dsh_text_tail((dsh_str){text.ptr, (size_t)start}, BEFORE_BYTES).ptr;

        dsh_jsonf(&hit, "{'seq':%ld,'type':%s,'bytes':%zu,'excerpt':%.*s}", event->seq, event->type,
                  text.len, DSH_STR_ARG(dsh_text_head(dsh_str_of(from), EXCERPT_BYTES)));
        g_queue_push_head(&search->hits, g_strdup(hit.ptr));
        if (++search->total > MAX_HITS)
            g_free(g_queue_pop_tail(&search->hits));
    }
    return dsh_cancel_check(search->cancel, err);
}

static int find(const dsh_call *call, const char *query, int64_t before, dsh_buf *value,
                dsh_error *err)
{
    g_auto(GStrv) words = g_strsplit_set(query, " \t\n", -1);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    struct search search = {call->cancel, patterns, G_QUEUE_INIT, 0};

    for (char **word = words; *word; word++) {
        g_autofree char *literal = g_regex_escape_string(*word, -1);

        if (**word)
            g_ptr_array_add(patterns, g_regex_new(literal, G_REGEX_CASELESS, 0, NULL));
    }
    int result = call->session->read(call->session, 0, before, SEARCHED, consider, &search, err);

    dsh_jsonf(value, "{'total':%ld,'hits':[", search.total);
    for (char *hit; (hit = g_queue_pop_head(&search.hits)); g_free(hit))
        dsh_jsonf(value, "%p", &(dsh_str){hit, strlen(hit)});
    dsh_jsonf(value, "]}");
    return result;
}

static int read_page(dsh_session *session, int64_t seq, size_t offset, dsh_buf *value,
                     dsh_error *err)
{
    DSH_BUF(text);

    if (session->read(session, seq, seq + 1, SEARCHED, write_text, &text, err) < 0)
        return -1;
    if (!text.len)
        return dsh_fail(err, "not_found", "no message has seq %ld; search with `query` first", seq);
    size_t start = dsh_text_head(text.str, offset).len;
    dsh_str page = dsh_text_head(dsh_str_of(text.ptr + start), PAGE_BYTES);

    dsh_jsonf(value, "{'text':%.*s", DSH_STR_ARG(page));
    if (start + page.len < text.len)
        dsh_jsonf(value, "'next_offset':%zu", start + page.len);
    dsh_jsonf(value, "}");
    return 0;
}

static int search_run(G_GNUC_UNUSED void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *query = dsh_json_string(args, "query", NULL);
    int64_t seq = dsh_json_int(args, "seq", DSH_SEQ_END);

    if (!call->session)
        return dsh_fail(err, DSH_E_USAGE, "this tool needs a session; add --session ID");
    if (query)
        return find(call, query, seq, value, err);
    if (seq == DSH_SEQ_END)
        return dsh_fail(err, "invalid_arguments", "give `query` to search, or `seq` to read");
    return read_page(call->session, seq, (size_t)dsh_json_int(args, "offset", 0), value, err);
}

static bool has_compacted(G_GNUC_UNUSED void *data, dsh_session *session)
{
    return session && session->latest(session, DSH_EVENT_COMPACTION_START, NULL) >= 0;
}

static const char input[] = DSH_JSON({"type": "object", "properties": {
    "query": {"type": "string", "minLength": 1, "maxLength": 500,
        "description": "Words that a message must all have"},
    "seq": {"type": "integer", "minimum": 0, "maximum": 1000000000000,
        "description": "The message to read; with a query, search only before it"},
    "offset": {"type": "integer", "minimum": 0, "description": "The byte to read from"}}});

const dsh_tool search_tool = {
    .name = "session_search",
    .description = "Search or read this session's whole history, including what was compacted.",
    .input_schema = input,
    .risk = DSH_RISK_READ,
    .run = search_run,
    .available = has_compacted,
};
