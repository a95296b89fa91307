/* tool_search. What it finds reaches the model as a result and is called through tool_call, so the
 * list of tools never changes, and the provider's cached prefix holds under every protocol. */
#include "tools.h"

#define BETWEEN_NAMES " \t\n,"

enum {
    NAME_WEIGHT = 3,
    EXACT_WEIGHT = 1000,
    MAX_FOUND_BYTES = 32 << 10, /* unless one tool has more */
};

struct match {
    const struct registered_tool *registered;
    double score;
};

static bool is_named(const char *name, const char *word)
{
    g_autofree char *ending = g_strconcat("__", word, NULL);

    return dsh_same(name, word) || g_str_has_suffix(name, ending);
}

/* How many of the tools that are held back go by that word. `found` gets one of them. */
static int count_named(const GPtrArray *held, const char *word, const char **found)
{
    int count = 0;

    for (guint i = 0; i < held->len; i++) {
        const char *name = TOOL_AT((const dsh_hook *)held->pdata[i])->name;

        if (is_named(name, word)) {
            *found = name;
            count++;
        }
    }
    return count;
}

char *search_full_name(const struct tools *tools, dsh_session *session, const char *name)
{
    OFFER(offer, tools, session);
    const char *found = NULL;

    return g_strdup(count_named(offer.held, name, &found) == 1 ? found : name);
}

static bool is_only_names(const GPtrArray *held, const char *query)
{
    g_auto(GStrv) words = g_strsplit_set(query, BETWEEN_NAMES, 0);
    const char *found;

    for (char **word = words; *word; word++)
        if (**word && !count_named(held, *word, &found))
            return false;
    return true;
}

/* A word counts for less the more tools have it. */
static void score_word(GArray *matches, const char *word)
{
    g_autofree int *hits = g_new0(int, matches->len);
    g_autofree char *stem = g_utf8_casefold(word, -1);
    size_t length = strlen(stem);
    int holders = 0;

    if (length > 3 && stem[length - 1] == 's')
        stem[length - 1] = '\0';
    for (guint i = 0; i < matches->len; i++) {
        const dsh_tool *tool = g_array_index(matches, struct match, i).registered->tool;

        hits[i] = NAME_WEIGHT * (strcasestr(tool->name, stem) != NULL) +
                  (strcasestr(tool->description, stem) != NULL);
        holders += hits[i] > 0;
    }
    for (guint i = 0; holders && i < matches->len; i++)
        g_array_index(matches, struct match, i).score += (double)hits[i] / g_bit_storage(holders);
}

static int compare_matches(const void *a, const void *b)
{
    const struct match *first = a, *second = b;

    return (first->score < second->score) - (first->score > second->score);
}

static GArray *rank(const GPtrArray *held, const char *query)
{
    g_auto(GStrv) names = g_strsplit_set(query, BETWEEN_NAMES, 0);
    g_auto(GStrv) words = g_strsplit_set(query, " \t\n,._-:*?\"'", 0);
    GArray *matches = g_array_new(false, false, sizeof(struct match));

    for (guint i = 0; i < held->len; i++) {
        struct match match = {((const dsh_hook *)held->pdata[i])->table, 0};

        for (char **name = names; *name; name++)
            match.score +=
                **name && is_named(match.registered->tool->name, *name) ? EXACT_WEIGHT : 0;
        g_array_append_val(matches, match);
    }
    for (char **word = words; *word; word++)
        if (strlen(*word) > 1)
            score_word(matches, *word);
    g_array_sort(matches, compare_matches);
    return matches;
}

static int search_run(void *data, dsh_call *call, dsh_buf *value, G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *query = dsh_json_unquote(dsh_json_member(call->args, "query"));
    int64_t limit = dsh_json_count(call->args, "limit"), shown = 0, others = 0;
    OFFER(offer, data, call->session);
    g_autoptr(GArray) matches = rank(offer.held, query);
    double least_shown = is_only_names(offer.held, query) ? EXACT_WEIGHT : 0;

    dsh_jsonf(value, "{'tools':[");
    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);

        if (match->score <= 0)
            break;
        if (shown == limit || match->score < least_shown || value->len > MAX_FOUND_BYTES) {
            others++;
            continue;
        }
        write_tool(match->registered, false, value);
        dsh_jsonf(value, "}");
        shown++;
    }
    dsh_jsonf(value, "],'other_matches':%ld}", others);
    return 0;
}

static const char input[] = DSH_JSON({"type": "object", "required": ["query"], "properties": {
    "query": {"type": "string", "minLength": 1, "maxLength": 500,
        "description": "Names of tools, or words for what you want to do"},
    "limit": {"type": "integer", "minimum": 1, "maximum": 20, "default": 5}}});

const dsh_tool search_tool = {
    .name = TOOL_SEARCH,
    .description = "Get the descriptions and schemas of further tools, which you then call through "
                   "tool_call. It is offered only while such tools exist.",
    .input_schema = input,
    .risk = DSH_RISK_READ,
    .run = search_run,
};
