/* The sample site's Confluence. Every list fits one page. */
#include "sample.h"

enum {
    EXCERPT_BYTES = 200
};

static int search(struct exchange *exchange)
{
    dsh_jsonf(exchange->answer, "{'results':[");
    DSH_JSON_EACH(page, dsh_json_get(exchange->site, "pages")) {
        const char *space =
            text_at(sample_find(exchange, "spaces", "id", text_at(page, "spaceId")), "key");
        const char *title = text_at(page, "title");
        g_autoptr(GString) spaced = g_string_new(text_at(page, "body.storage.value"));
        DSH_BUF(text);
        DSH_BUF(json);

        g_string_replace(spaced, "><", "> <", 0);
        dsh_snippet_text(&text, spaced->str);
        dsh_jsonf(&json, "{'type':['page'],'space':[%s],'title':[%s],'text':[%s,%s]}", space, title,
                  title, text.ptr);
        g_autoptr(cJSON) facts = dsh_json_tree(json.str);
        int matches = sample_matches(g_hash_table_lookup(exchange->query, "cql"), facts);

        if (matches < 0)
            return sample_reject(exchange, SAMPLE_QUERY_LIMITS);
        if (matches)
            dsh_jsonf(exchange->answer,
                      "{'content':{'id':%s,'title':%s,'space':{'key':%s}},'excerpt':%.*s}",
                      text_at(page, "id"), title, space,
                      DSH_STR_ARG(dsh_text_head(text.str, EXCERPT_BYTES)));
    }
    dsh_jsonf(exchange->answer, "]}");
    return 200;
}

static void set_body(const struct exchange *exchange, cJSON *content)
{
    cJSON_DeleteItemFromObjectCaseSensitive(content, "body");
    sample_set(cJSON_AddObjectToObject(content, "body"), "storage",
               dsh_json_get(exchange->body, "body"));
}

static int create_page(struct exchange *exchange)
{
    const char *title = text_at(exchange->body, "title");
    const char *space = text_at(exchange->body, "spaceId");

    if (dsh_same(text_at(sample_find(exchange, "pages", "title", title), "spaceId"), space))
        return sample_reject(exchange, "the space has a page with that title");
    cJSON *page = sample_add(exchange, dsh_json_get(exchange->site, "pages"),
                             "'title':%s,'spaceId':%s,'version':{'number':1}", title, space);

    set_body(exchange, page);
    return sample_answer(exchange, page);
}

static int64_t version_of(const cJSON *page)
{
    return dsh_json_int(dsh_json_get(page, "version"), "number", 0);
}

static int update_page(struct exchange *exchange)
{
    cJSON *page = sample_find(exchange, "pages", "id", exchange->id);

    if (!page || version_of(exchange->body) != version_of(page) + 1)
        return page ? 409 : 404;
    sample_set(page, "title", dsh_json_get(exchange->body, "title"));
    sample_set(page, "version", dsh_json_get(exchange->body, "version"));
    set_body(exchange, page);
    return sample_answer(exchange, page);
}

static int add_comment(struct exchange *exchange)
{
    const char *parent = text_at(exchange->body, "parentCommentId");
    const char *page = text_at(
        parent ? sample_find(exchange, "comments", "id", parent) : exchange->body, "pageId");
    cJSON *comment = sample_add(exchange, dsh_json_get(exchange->site, "comments"),
                                "'pageId':%s,'below':%s", page, parent ?: page);

    set_body(exchange, comment);
    return sample_answer(exchange, comment);
}

static int answer_where(struct exchange *exchange, const char *list, const char *key,
                        const char *value)
{
    dsh_jsonf(exchange->answer, "{'results':[");
    DSH_JSON_EACH(item, dsh_json_get(exchange->site, list))
        if (g_ascii_strcasecmp(text_at(item, key) ?: "", value ?: "") == 0)
            dsh_json_print(exchange->answer, item);
    dsh_jsonf(exchange->answer, "]}");
    return 200;
}

static int list_comments(struct exchange *exchange)
{
    return answer_where(exchange, "comments", "below", exchange->id);
}

static int list_spaces(struct exchange *exchange)
{
    return answer_where(exchange, "spaces", "key", g_hash_table_lookup(exchange->query, "keys"));
}

#define V2 "/wiki/api/v2"

const struct route sample_confluence_routes[] = {
    {"GET", "/wiki/rest/api/search", .handle = search},
    {"GET", V2 "/spaces", .handle = list_spaces},
    {"GET", V2 "/spaces/*", .member = "spaces"},
    {"POST", V2 "/pages", .handle = create_page},
    {"GET", V2 "/pages/*", .member = "pages"},
    {"PUT", V2 "/pages/*", .handle = update_page},
    {"GET", V2 "/pages/*/footer-comments", .handle = list_comments},
    {"POST", V2 "/footer-comments", .handle = add_comment},
    {"GET", V2 "/footer-comments/*", .member = "comments"},
    {"GET", V2 "/footer-comments/*/children", .handle = list_comments},
    {0},
};
