/* Lists that a service hands out in pages. */
#include <dshlib.h>

enum {
    MAX_PAGES = 50,
    USUAL_LIMIT = 100,
};

static dsh_str item_at(dsh_str array, uint64_t index)
{
    for (dsh_json_walk walk = {.rest = array}; dsh_json_next(&walk);)
        if (index-- == 0)
            return walk.value;
    return dsh_str_of("");
}

static bool is_array(dsh_str json)
{
    return json.len && *json.ptr == '[';
}

/* A key may itself hold dots, as "@odata.nextLink" does. */
static dsh_str value_at(dsh_str json, const char *place)
{
    if (!place || !*place || !json.len)
        return json;
    size_t length = strcspn(place, ".");
    g_autofree char *step = g_strndup(place, length);
    dsh_str whole = *json.ptr == '{' ? dsh_json_member(json, place) : dsh_str_of("");
    dsh_str inner = dsh_str_of("");

    if (whole.len)
        return whole;
    if (is_array(json) && g_ascii_isdigit(*step))
        inner = item_at(json, g_ascii_strtoull(step, NULL, 10));
    else if (*json.ptr == '{')
        inner = dsh_json_member(json, step);
    return value_at(inner, place + length + (place[length] == '.'));
}

/* A string or a number; NULL if there is none, or it is empty. */
static char *text_at(dsh_str json, const char *place)
{
    dsh_str value = place ? value_at(json, place) : dsh_str_of("");

    if (value.len && g_ascii_isdigit(*value.ptr))
        return g_strndup(value.ptr, value.len);
    return dsh_str_is(value, "\"\"") ? NULL : dsh_json_unquote(value);
}

static char *position_in_link(const char *link, const char *param)
{
    const char *mark = link ? strchr(link, '?') : NULL;

    if (!mark)
        return NULL;
    g_autofree char *query = g_strndup(mark + 1, strcspn(mark + 1, "#"));

    if (!param)
        return g_uri_escape_string(query, "%&=+,;:/?@!$'()*", false);
    g_autoptr(GHashTable) values = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_NONE, NULL);

    return values ? g_strdup(g_hash_table_lookup(values, param)) : NULL;
}

/* The number of the first page, or the offset of the first item. */
static int64_t first_position(const dsh_api_call *call, const dsh_api_paging *paging)
{
    for (const char *const *pair = call->query; pair && *pair; pair += 2)
        if (pair[1] && dsh_same(pair[0], paging->param))
            return g_ascii_strtoll(pair[1], NULL, 10);
    return paging->by == DSH_PAGE_BY_NUMBER;
}

static void advance(dsh_api_pager *pager, int64_t first, dsh_str headers)
{
    const dsh_api_paging *paging = &pager->paging;
    dsh_str page = pager->page.str, items = value_at(page, paging->items);
    g_autofree char *before = g_steal_pointer(&pager->position);
    g_autofree char *total = text_at(page, paging->total);
    g_autofree char *next = text_at(page, paging->next);
    int64_t start = pager->offset;

    pager->pages++;
    pager->items = is_array(items) ? items : dsh_str_of("");
    for (dsh_json_walk walk = {.rest = pager->items}; dsh_json_next(&walk);)
        pager->offset++;
    if (paging->by == DSH_PAGE_BY_LINK && !paging->next)
        next = dsh_http_next_link(headers);
    if (paging->by == DSH_PAGE_BY_LINK)
        pager->position = position_in_link(next, paging->param);
    else if (paging->by == DSH_PAGE_BY_CURSOR)
        pager->position = g_strdup(next);
    else if (pager->offset > start)
        pager->position = g_strdup_printf(
            "%ld", first + (paging->by == DSH_PAGE_BY_OFFSET ? pager->offset : pager->pages));
    pager->more = (next || pager->position) && !(before && dsh_same(pager->position, before)) &&
                  (!paging->more || dsh_str_is(value_at(page, paging->more), "true")) &&
                  (!total || pager->offset < g_ascii_strtoll(total, NULL, 10));
}

/* The call's own query, without a first position that it may give. */
static void write_query(const dsh_api_call *call, const dsh_api_pager *pager, dsh_buf *target)
{
    const char *param = pager->paging.param;

    for (const char *const *pair = call->query; pair && *pair; pair += 2)
        if (!pager->position || !dsh_same(pair[0], param))
            dsh_url_add_query(target, DSH_LIST(pair[0], pair[1]));
    dsh_url_add_query(target, DSH_LIST(param, pager->position));
}

int dsh_api_next_page(const dsh_api *api, const dsh_api_call *call, dsh_api_pager *pager,
                      dsh_error *err)
{
    DSH_RESPONSE(response);
    DSH_BUF(target);
    dsh_api_call own = *call;

    if (pager->pages && !pager->position)
        return dsh_fail(err, "bad_response",
                        "the link to the next page does not say in its query where that starts");
    dsh_buf_puts(&target, call->target ?: "");
    if (dsh_url_add_path(&target, call->path, err) < 0)
        return -1;
    if (pager->position && pager->paging.by == DSH_PAGE_BY_LINK && !pager->paging.param) {
        dsh_buf_set_len(&target, strcspn(target.ptr, "?"));
        dsh_buf_printf(&target, "?%s", pager->position);
    } else {
        write_query(call, pager, &target);
    }
    own.path = own.query = NULL;
    own.target = target.ptr;
    own.response = call->response ?: &response;
    pager->items = dsh_str_of("");
    dsh_buf_free(&pager->page);
    if (dsh_api_send(api, &own, &pager->page, err) < 0)
        return -1;
    advance(pager, first_position(call, &pager->paging), own.response->headers.str);
    return 0;
}

void dsh_api_pager_clear(dsh_api_pager *pager)
{
    g_free(pager->position);
    dsh_buf_free(&pager->page);
}

/* Some services leave an empty array out. Another array in its place shows a slip in `items`. */
static bool is_empty_page(const dsh_api_pager *pager)
{
    if (!pager->paging.items || *pager->page.ptr != '{')
        return dsh_str_is(pager->page.str, "null");
    for (dsh_json_walk walk = {.rest = pager->page.str}; dsh_json_next(&walk);)
        if (is_array(walk.value) && walk.value.len > strlen("[]"))
            return false;
    return true;
}

int dsh_api_list(const dsh_api *api, const dsh_api_call *call, const dsh_api_paging *paging,
                 dsh_buf *json, dsh_error *err)
{
    DSH_CLEANUP(dsh_api_pager_clear) dsh_api_pager pager = {.paging = *paging, .more = true};
    size_t limit = paging->limit ?: USUAL_LIMIT, count = 0;
    DSH_BUF(items);

    if (paging->by != DSH_PAGE_BY_LINK && !paging->param)
        return dsh_fail(err, DSH_E_CONFIG, "this way of paging needs a `param`");
    dsh_jsonf(&items, "[");
    while (pager.more && pager.pages < MAX_PAGES && count < limit) {
        if (dsh_api_next_page(api, call, &pager, err) < 0)
            return -1;
        if (!pager.items.len && !is_empty_page(&pager))
            return dsh_fail(err, "bad_response", "the answer has no array at '%s'",
                            paging->items ?: "its top");
        for (dsh_json_walk walk = {.rest = pager.items}; dsh_json_next(&walk);)
            if (count++ < limit)
                dsh_jsonf(&items, "%p", &walk.value);
    }
    dsh_jsonf(&items, "]");
    dsh_jsonf(json, "{'items':%p,'more':%i}", &items.str, pager.more || count > limit);
    return 0;
}
