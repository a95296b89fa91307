/* confluence_search, the same as a source of knowledge, and confluence_page_get. */
#include "confluence.h"
#include "query.h"

enum {
    DEFAULT_LIMIT = 10,
    MAX_REPLY_DEPTH = 8,
};

static const char *page_url(struct op *op, const char *id)
{
    return op_printf(op, "%s/pages/viewpage.action?pageId=%s", op->site->browse_url,
                     op_encode(op, id));
}

void page_put_id(struct op *op, const char *id)
{
    dsh_jsonf(op->value, "'id':%s,'url':%s", id, page_url(op, id));
}

int page_resolve(struct op *op, const char *argument, struct page *page)
{
    const char *id = op_arg(op, argument);
    bool cloud = op->site->cloud;
    const cJSON *found = site_get(
        op, cloud ? op_printf(op, "/api/v2/pages/%s?body-format=storage", id)
                  : op_printf(op, "/rest/api/content/%s?expand=body.storage,version,space", id));
    const cJSON *space = dsh_json_get(found, "space");

    if (!found)
        return -1;
    if (cloud && text_at(found, "spaceId") &&
        !(space = site_get(
              op, op_printf(op, "/api/v2/spaces/%s", op_encode(op, text_at(found, "spaceId"))))))
        return -1;
    *page = (struct page){
        .id = id,
        .title = text_at(found, "title") ?: "",
        .status = text_at(found, "status") ?: "current",
        .space_key = text_at(space, "key"),
        .storage = text_at(found, "body.storage.value"),
        .version = dsh_json_int(dsh_json_get(found, "version"), "number", 0),
    };
    if (page->space_key && space_claim(op, space) < 0)
        return -1;
    if (!dsh_same(dsh_json_string(found, "type", "page"), "page"))
        return dsh_fail(op->err, "not_found", "%s is not the id of a page", id);
    if (!page->space_key || !page->storage || page->version < 1)
        return dsh_fail(op->err, "bad_endpoint",
                        "Confluence left out the page's space, body or version");
    dsh_buf_printf(&op->about, "%s is '%s' in %s\n", argument, page->title, page->space_key);
    return 0;
}

static bool keeps_hit(struct op *op, const cJSON *hit)
{
    const cJSON *space = space_of_hit(op, hit);
    const char *id = text_at(hit, "content.id");

    return space && id &&
           dsh_call_in_scope(op->call, "confluence:space:%s", space_name_in_scope(op, space)) &&
           dsh_call_in_scope(op->call, "confluence:page:%s", id);
}

static const char *excerpt_of(struct op *op, const cJSON *hit)
{
    g_autoptr(GString) marked = g_string_new(text_at(hit, "excerpt"));
    DSH_BUF(text);

    g_string_replace(marked, "@@@hl@@@", "", 0);
    g_string_replace(marked, "@@@endhl@@@", "", 0);
    dsh_snippet_text(&text, marked->str);
    return op_keep(op, g_strdup(text.ptr));
}

/* Takes `cql` and `space_key` from the arguments, if there are any. */
static const cJSON *find_pages(struct op *op, const char *words, struct listing *listing)
{
    bool strict = dsh_json_bool(op->atlassian->config, "strict_queries", true);
    const char *space_key = op_arg(op, "space_key");
    DSH_BUF(cql);
    DSH_BUF(order);

    if (space_key && !dsh_call_in_scope(op->call, "confluence:space:%s", space_key) &&
        !space_resolve(op))
        return NULL;
    if (!scope_add(op, "confluence:space", "space", &cql))
        return op_keep_tree(op, cJSON_CreateArray());
    query_add_clause(&cql, "type = page");
    if (space_key)
        query_add_equal(&cql, "space", space_key);
    if ((words && query_add_words(&cql, words, op->err) < 0) ||
        query_add_foreign(&cql, op_arg(op, "cql") ?: "", strict, &order, op->err) < 0)
        return NULL;
    dsh_buf_add(&cql, order.str);
    listing->path = op_printf(op, "/rest/api/search?cql=%s&excerpt=highlight&expand=content.space",
                              op_encode(op, cql.ptr));
    listing->paging = PAGING_LINK;
    listing->member = "results";
    listing->keeps = keeps_hit;
    return site_list(op, listing);
}

static int search_run(struct op *op)
{
    struct listing listing = {.skip = dsh_json_int(op->args, "offset", 0),
                              .limit = dsh_json_int(op->args, "limit", DEFAULT_LIMIT)};
    const cJSON *hits = find_pages(op, op_arg(op, "query"), &listing);

    if (!hits)
        return -1;
    dsh_jsonf(op->value, "'pages':[");
    DSH_JSON_EACH(hit, hits) {
        const char *space = text_at(hit, "content.space.key");

        if (space_claim(op, space_of_hit(op, hit)) < 0)
            return -1;
        dsh_jsonf(op->value, "{");
        page_put_id(op, text_at(hit, "content.id"));
        op_put(op, "space_key", space);
        op_put(op, "title", text_at(hit, "content.title"));
        op_put(op, "excerpt", excerpt_of(op, hit));
        dsh_jsonf(op->value, "}");
    }
    dsh_jsonf(op->value, "],'more':%i", listing.more);
    return 0;
}

static int knowledge_search(void *data, const dsh_knowledge_query *query, dsh_buf *json,
                            dsh_error *err)
{
    const struct atlassian *atlassian = data;
    OP(op, .atlassian = atlassian, .site = &atlassian->confluence, .call = query->call,
       .value = json, .err = err);
    struct listing listing = {.limit = (int64_t)query->limit};
    const cJSON *hits =
        find_pages(&op, op_keep(&op, g_strjoinv(" ", (char **)query->words)), &listing);

    if (!hits)
        return -1;
    dsh_jsonf(json, "[");
    DSH_JSON_EACH(hit, hits) {
        const char *id = text_at(hit, "content.id");

        dsh_jsonf(
            json, "{'title':%s,'excerpt':%s,'location':%s,'resources':[%s,%s]",
            text_at(hit, "content.title"), excerpt_of(&op, hit), page_url(&op, id),
            op_printf(&op, "confluence:space:%s", space_name_in_scope(&op, space_of_hit(&op, hit))),
            op_printf(&op, "confluence:page:%s", id));
        op_put(&op, "updated", text_at(hit, "lastModified"));
        dsh_jsonf(json, "'sample_data':%i}", atlassian->sample);
    }
    dsh_jsonf(json, "]");
    return 0;
}

const dsh_knowledge_source_v1 confluence_knowledge = {knowledge_search};

/* Storage, never the rendered view, which would expand macros that show other pages and issues. */
static int put_body(struct op *op, const char *storage)
{
    const struct markup *markup = markup_load(op->atlassian->ctx, op->err);
    DSH_BUF(markdown);

    if (!markup || markup->storage_read(dsh_str_of(storage), &markdown, op->err) < 0)
        return -1;
    dsh_jsonf(op->value, "'body':%s", markdown.ptr);
    return 0;
}

struct thread {
    int64_t room;
    bool more;
};

/* Data Center lists replies with the rest. Cloud lists them under each comment. */
static int put_comments(struct op *op, const char *path, const char *parent, int depth,
                        struct thread *thread)
{
    struct listing listing = {
        .path = path, .paging = PAGING_LINK, .member = "results", .limit = thread->room};
    const cJSON *comments = site_list(op, &listing);

    thread->more |= listing.more;
    DSH_JSON_EACH(comment, comments) {
        const char *id = text_at(comment, "id") ?: "";
        const cJSON *ancestors = dsh_json_get(comment, "ancestors");
        const cJSON *above = cJSON_GetArrayItem(ancestors, cJSON_GetArraySize(ancestors) - 1);

        if (!thread->room) {
            thread->more = true;
            break;
        }
        thread->room--;
        dsh_jsonf(op->value, "{'id':%s", id);
        op_put(op, "reply_to", parent ?: text_at(above, "id"));
        op_put(op, "author",
               text_at(comment, "version.by.displayName") ?: text_at(comment, "version.authorId"));
        if (put_body(op, text_at(comment, "body.storage.value")) < 0)
            return -1;
        dsh_jsonf(op->value, "}");
        if (op->site->cloud && depth < MAX_REPLY_DEPTH &&
            put_comments(op,
                         op_printf(op, "/api/v2/footer-comments/%s/children?body-format=storage",
                                   op_encode(op, id)),
                         id, depth + 1, thread) < 0)
            return -1;
    }
    return comments ? 0 : -1;
}

static int get_run(struct op *op)
{
    struct thread thread = {.room = dsh_json_int(op->args, "comments", 0)};
    struct page page;

    if (page_resolve(op, "page_id", &page) < 0)
        return -1;
    page_put_id(op, page.id);
    dsh_jsonf(op->value, "'space_key':%s,'title':%s,'version':%ld", page.space_key, page.title,
              page.version);
    if (thread.room) {
        const char *path =
            op->site->cloud
                ? op_printf(op, "/api/v2/pages/%s/footer-comments?body-format=storage", page.id)
                : op_printf(op,
                            "/rest/api/content/%s/child/comment?depth=all&expand=body.storage,"
                            "version,ancestors",
                            page.id);

        dsh_jsonf(op->value, "'comments':[");
        if (put_comments(op, path, NULL, 0, &thread) < 0)
            return -1;
        dsh_jsonf(op->value, "],'more':%i", thread.more);
    }
    return put_body(op, page.storage);
}

/* The body goes unescaped, so that the model can quote it for an edit. */
static void get_render(dsh_str value, dsh_buf *text)
{
    g_autofree char *body = dsh_json_unquote(dsh_json_member(value, "body"));

    dsh_json_with(text, value, "body", dsh_str_of(""));
    dsh_buf_printf(text, "\n\n%s", body);
}

// clang-format off
const struct action confluence_search = {
    .tool.name = "confluence_search",
    .tool.description = "Find Confluence pages by plain words (query), CQL or space.",
    .tool.input_schema = DSH_ARGS((), QUERY("query") "," QUERY("cql") "," STRING_OF("space_key") "," WINDOW),
    .tool.output_schema = RESULT(("pages", "more"),
        LIST_OF("pages", ("id", "url", "space_key"), ID_AND_URL "," STRING_OF("space_key") ","
                STRING_OF("title") "," STRING_OF("excerpt")) "," MORE),
    .tool.risk = DSH_RISK_READ,
    .run = search_run,
};

const struct action confluence_page_get = {
    .tool.name = "confluence_page_get",
    .tool.description = "Read a Confluence page, and a number of its comments. {{... #hash}} stands for a macro, image or mention.",
    .tool.input_schema = DSH_ARGS(("page_id"), STRING_OF("page_id") "," COMMENTS),
    .tool.output_schema = RESULT(("id", "url", "space_key", "title", "version", "body"),
        ID_AND_URL "," STRING_OF("space_key") "," STRING_OF("title") "," VERSION "," STRING_OF("body") ","
        LIST_OF("comments", ("id", "body"), STRING_OF("id") "," STRING_OF("reply_to") ","
                STRING_OF("author") "," STRING_OF("body")) "," MORE),
    .tool.risk = DSH_RISK_READ,
    .tool.render = get_render,
    .run = get_run,
};
// clang-format on
