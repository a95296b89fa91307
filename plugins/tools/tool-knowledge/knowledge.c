/* knowledge_search: asks every source, trims the hits to what is in scope, and merges them. */
#include <dsh/knowledge.h>
#include <dshlib.h>

enum {
    DEFAULT_LIMIT = 10,
    MAX_WORDS = 32,
    MAX_EXCERPT_BYTES = 600,
};

struct answer {
    const char *source;
    cJSON *hits;       /* NULL if the source failed */
    const cJSON *next; /* the best hit that is not yet merged */
};

static void answer_clear(void *data)
{
    cJSON_Delete(((struct answer *)data)->hits);
}

/* Borrows from `text`, which it cuts up. */
static GPtrArray *split_words(char *text)
{
    GPtrArray *words = g_ptr_array_new();
    char *rest = NULL;

    for (char *word; (word = strtok_r(rest ? NULL : text, " \t\r\n\",;?!()", &rest));)
        g_ptr_array_add(words, word);
    g_ptr_array_add(words, NULL);
    return words;
}

static cJSON *ask(dsh_ctx *ctx, const dsh_hook *hook, const dsh_knowledge_query *query)
{
    const dsh_knowledge_source_v1 *source = hook->table;
    dsh_error why = {.message = "it gave no list of hits"};
    DSH_BUF(json);
    DSH_BUF(message);
    g_autoptr(cJSON) hits =
        source->search(hook->data, query, &json, &why) < 0 ? NULL : dsh_json_parse(json.str, &why);

    if (cJSON_IsArray(hits))
        return g_steal_pointer(&hits);
    dsh_buf_puts(&message, why.message);
    if (!query->call->cancel->fired(query->call->cancel) &&
        dsh_filter_text(ctx, DSH_TEXT_RESULT, &message, NULL) >= 0)
        dsh_ctx_notice(ctx, "cannot search '%s': %s", hook->key, message.ptr);
    return NULL;
}

static bool is_admitted(dsh_call *call, const cJSON *hit)
{
    const cJSON *resources = dsh_json_get(hit, "resources");

    DSH_JSON_EACH(resource, resources)
        if (!cJSON_IsString(resource) || !call->in_scope(call, resource->valuestring))
            return false;
    return cJSON_IsArray(resources) && resources->child;
}

static const cJSON *take_hit(dsh_call *call, struct answer *answer)
{
    const cJSON *hit = answer->next;

    while (hit && !is_admitted(call, hit))
        hit = hit->next;
    answer->next = hit ? hit->next : NULL;
    return hit;
}

static int write_hit(dsh_ctx *ctx, dsh_call *call, const char *source, const cJSON *hit,
                     dsh_buf *value, dsh_error *err)
{
    DSH_BUF(excerpt);

    DSH_JSON_EACH(resource, dsh_json_get(hit, "resources"))
        if (call->claim(call, resource->valuestring, err) < 0)
            return -1;
    /* Before the cut, which could leave part of a secret that no filter knows. */
    dsh_buf_puts(&excerpt, dsh_json_string(hit, "excerpt", ""));
    if (dsh_filter_text(ctx, DSH_TEXT_RESULT, &excerpt, err) < 0)
        return -1;
    dsh_jsonf(value, "{'source':%s,'title':%s,'excerpt':%.*s,'location':%s", source,
              dsh_json_string(hit, "title", ""),
              DSH_STR_ARG(dsh_text_head(excerpt.str, MAX_EXCERPT_BYTES)),
              dsh_json_string(hit, "location", ""));
    if (dsh_json_string(hit, "updated", NULL))
        dsh_jsonf(value, "'updated':%.*s",
                  DSH_STR_ARG(dsh_text_head(dsh_str_of(dsh_json_string(hit, "updated", "")),
                                            strlen("YYYY-MM-DD"))));
    dsh_jsonf(value, dsh_json_bool(hit, "sample_data", false) ? ",'sample_data':true}" : "}");
    return 0;
}

/* Scores of different engines do not compare, so the sources take turns. */
static int merge(dsh_ctx *ctx, const dsh_knowledge_query *query, GArray *answers, dsh_buf *value,
                 dsh_error *err)
{
    size_t count = 0;

    dsh_jsonf(value, "'results':[");
    for (guint turn = 0, idle = 0; idle < answers->len && count < query->limit; turn++) {
        struct answer *answer = &g_array_index(answers, struct answer, turn % answers->len);
        const cJSON *hit = take_hit(query->call, answer);

        if (hit && write_hit(ctx, query->call, answer->source, hit, value, err) < 0)
            return -1;
        count += hit != NULL;
        idle = hit ? 0 : idle + 1;
    }
    dsh_jsonf(value, "]");
    return 0;
}

static int fail_no_source(dsh_ctx *ctx, const char *name, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_KNOWLEDGE_SOURCE_V1, NULL);
    g_autofree const char **names = g_new(const char *, all->count + 1);
    DSH_BUF(hint);

    if (!name || !all->count)
        return dsh_fail(err, "unavailable", "no source of knowledge is configured");
    for (size_t i = 0; i < all->count; i++)
        names[i] = all->items[i].key;
    dsh_text_suggest(&hint, name, names, all->count);
    return dsh_fail(err, "invalid_arguments", "there is no source '%s'%s", name, hint.ptr);
}

static int search_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autoptr(GPtrArray) words = split_words(dsh_json_get(args, "query")->valuestring);
    const char *name = dsh_json_string(args, "source", NULL);
    g_autoptr(dsh_hooks) sources = ctx->hooks(ctx, DSH_KNOWLEDGE_SOURCE_V1, name);
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(struct answer));
    dsh_knowledge_query query = {(const char *const *)words->pdata,
                                 (size_t)dsh_json_int(args, "limit", DEFAULT_LIMIT), call};
    size_t failures = 0;
    DSH_BUF(failed);

    g_array_set_clear_func(answers, answer_clear);
    if (words->len == 1 || words->len - 1 > MAX_WORDS)
        return dsh_fail(err, "invalid_arguments", "query must have 1 to %d words", MAX_WORDS);
    if (!sources->count)
        return fail_no_source(ctx, name, err);
    DSH_EACH_HOOK(hook, sources) {
        cJSON *hits = ask(ctx, hook, &query);

        g_array_append_vals(answers, &(struct answer){hook->key, hits, hits ? hits->child : NULL},
                            1);
        if (dsh_cancel_check(call->cancel, err) < 0)
            return -1;
        if (!hits)
            dsh_jsonf(&failed, "%s", hook->key);
        failures += !hits;
    }
    if (failures == sources->count)
        return dsh_fail(err, "unavailable", "cannot search %s; the user has been told why",
                        failed.ptr);
    dsh_jsonf(value, "{");
    if (failures)
        dsh_jsonf(value, "'unavailable':[%p]", &failed.str);
    int result = merge(ctx, &query, answers, value, err);

    dsh_jsonf(value, "}");
    return result;
}

static const char search_input[] =
    DSH_JSON({"type": "object", "required": ["query"], "properties": {
    "query": {"type": "string", "maxLength": 1000, "description": "A few words; a result has them all."},
    "source": {"type": "string", "maxLength": 64, "description": "Only this one."},
    "limit": {"type": "integer", "minimum": 1, "maximum": 50}}});

static const char search_output[] = DSH_JSON({"type": "object", "required": ["results"], "properties": {
    "unavailable": {"type": "array", "items": {"type": "string"}},
    "results": {"type": "array", "items": {"type": "object",
        "required": ["source", "title", "excerpt", "location"], "properties": {
            "source": {"type": "string"}, "title": {"type": "string"}, "excerpt": {"type": "string"},
            "location": {"type": "string"}, "updated": {"type": "string"}, "sample_data": {"const": true}}}}}});

static const dsh_tool search_tool = {
    .name = "knowledge_search",
    .description = "Search the organisation's documents.",
    .input_schema = search_input,
    .output_schema = search_output,
    .risk = DSH_RISK_READ,
    .flags = DSH_TOOL_EXTERNAL,
    .run = search_run,
};

static int knowledge_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"knowledge_search", "search", "Search knowledge", "query",
                                          NULL};
    return dsh_ctx_add_faces(ctx, &face, 1, err)
               ?: dsh_ctx_add_tools(ctx, &search_tool, 1, ctx, err);
}

DSH_PLUGIN(.id = "tool-knowledge", .summary = "One search tool over every source of knowledge",
           .needs = DSH_LIST(DSH_TOOLS_V1), .start = knowledge_start);
