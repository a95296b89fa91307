/* The tool `lsp`: a question about a name on a line, and the places that answer it. */
#include "lsp.h"

enum {
    MAX_PLACES = 200,
    LINE_BYTES = 200,
    HOVER_BYTES = 4000,
};

struct query {
    const struct lsp *lsp;
    dsh_call *call;
    struct server *server;
    dsh_str about; /* {textDocument, position?}, left open */
};

/* The file of the last place, since a file's places come together. */
struct source {
    char *path;
    bool admitted;
    GStrv lines; /* NULL if it cannot be read, or holds a secret, which may span lines */
};

static void source_clear(struct source *source)
{
    g_free(source->path);
    g_strfreev(source->lines);
    *source = (struct source){0};
}

static void source_turn_to(struct source *source, const struct query *query, const char *path)
{
    DSH_BUF(text);

    if (dsh_same(source->path, path))
        return;
    source_clear(source);
    source->path = g_strdup(path);
    source->admitted = path && sight_admits(query->lsp, query->call, path);
    if (source->admitted && sight_read(query->lsp, query->call, path, &text, NULL) == 0 &&
        dsh_make_showable(query->lsp->ctx, &text, NULL) == 0)
        source->lines = g_strsplit(text.ptr, "\n", -1);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

static const char *find_word(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(word)]))
            return at;
    return NULL;
}

/* The position of the symbol's last character, so that `a.b` means b. It counts UTF-16 units. */
static int write_position(const cJSON *args, const char *text, dsh_buf *about, dsh_error *err)
{
    const char *symbol = dsh_json_string(args, "symbol", NULL);
    int64_t number = dsh_json_int(args, "line", 0);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    glong units = 0;

    if (!symbol || !number)
        return dsh_fail(err, "invalid_arguments", "this action needs `line` and `symbol`");
    const char *at = number <= g_strv_length(lines) ? find_word(lines[number - 1], symbol) : NULL;

    if (!at)
        return dsh_fail(err, "not_found", "line %ld does not have '%s'; grep finds its line",
                        number, symbol);
    const char *line = lines[number - 1], *last = g_utf8_prev_char(at + strlen(symbol));

    g_free(g_utf8_to_utf16(line, last - line, NULL, &units, NULL));
    dsh_jsonf(about, "'position':{'line':%ld,'character':%ld}", number - 1, units);
    return 0;
}

static cJSON *ask(const struct query *query, const char *method, const char *more, dsh_error *err)
{
    DSH_BUF(params);

    dsh_buf_printf(&params, "%.*s%s}", DSH_STR_ARG(query->about), more);
    cJSON *result = server_ask(query->server, method, params.str, query->call->cancel, err);

    if (!cJSON_IsObject(result))
        return result;
    cJSON *list = cJSON_CreateArray();

    cJSON_AddItemToArray(list, result);
    return list;
}

/* An item is a Location, or a SymbolInformation that has one. */
static const cJSON *location_of(const cJSON *item)
{
    return dsh_json_get(item, "location") ?: item;
}

static char *path_of(const cJSON *item)
{
    return g_filename_from_uri(dsh_json_string(location_of(item), "uri", ""), NULL, NULL);
}

static void write_place(const struct query *query, const struct source *source, const cJSON *item,
                        dsh_buf *value)
{
    const cJSON *start = dsh_json_get(dsh_json_get(location_of(item), "range"), "start");
    int64_t line = CLAMP(dsh_json_int(start, "line", 0), 0, G_MAXINT);
    const char *name = dsh_json_string(item, "name", NULL);
    bool has_line = source->lines && line < g_strv_length(source->lines);
    dsh_str text = dsh_text_trim(dsh_str_of(has_line ? source->lines[line] : ""));

    dsh_jsonf(value, "{'path':%s,'line':%ld", dsh_call_shown_path(query->call, source->path),
              line + 1);
    if (name)
        dsh_jsonf(value, "'name':%s", name);
    text = dsh_text_head(text, LINE_BYTES);
    dsh_jsonf(value, "'text':%.*s}", DSH_STR_ARG(text));
}

static int list_places(const struct query *query, const char *method, const char *more,
                       dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) items = ask(query, method, more, err);
    DSH_CLEANUP(source_clear) struct source source = {0};
    int count = 0;

    if (!items)
        return -1;
    dsh_jsonf(value, "{'places':[");
    DSH_JSON_EACH(item, items) {
        g_autofree char *path = path_of(item);

        source_turn_to(&source, query, path);
        if (source.admitted && ++count > MAX_PLACES)
            break;
        if (source.admitted)
            write_place(query, &source, item, value);
    }
    dsh_jsonf(value, "],'truncated':%i", count > MAX_PLACES);
    return 0;
}

static int check_hover(const struct query *query, dsh_error *err)
{
    g_autoptr(cJSON) definitions = ask(query, "textDocument/definition", "", err);

    if (!definitions)
        return -1;
    DSH_JSON_EACH(definition, definitions) {
        g_autofree char *path = path_of(definition);

        if (!path || !sight_admits(query->lsp, query->call, path))
            return dsh_fail(err, DSH_E_DENIED, "it is defined in a file that may not be read");
    }
    if (!sight_admits_prose(query->lsp, query->call, query->call->cancel))
        return dsh_fail(err, DSH_E_DENIED,
                        "hover could quote a file that a rule holds back; use definition");
    return 0;
}

/* Contents are a string, an object with a value, or an array of those. */
static void add_contents(const cJSON *contents, dsh_buf *text)
{
    const cJSON *first = cJSON_IsArray(contents) ? contents->child : contents;

    for (const cJSON *part = first; part; part = part == contents ? NULL : part->next)
        dsh_buf_printf(text, "%s%s", text->len ? "\n" : "",
                       cJSON_GetStringValue(part) ?: dsh_json_string(part, "value", ""));
}

static int hover(const struct query *query, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) found =
        check_hover(query, err) < 0 ? NULL : ask(query, "textDocument/hover", "", err);
    DSH_BUF(text);
    DSH_BUF(shown);

    if (!found)
        return -1;
    add_contents(dsh_json_get(found->child, "contents"), &text);
    sight_quote(query->lsp, text.ptr, HOVER_BYTES, &shown);
    dsh_jsonf(value, "{'text':%s", shown.ptr);
    return 0;
}

static int answer(const struct query *query, const char *action, dsh_buf *value, dsh_error *err)
{
    if (dsh_same(action, "hover"))
        return hover(query, value, err);
    if (dsh_same(action, "symbols"))
        return list_places(query, "textDocument/documentSymbol", "", value, err);
    if (dsh_same(action, "definition"))
        return list_places(query, "textDocument/definition", "", value, err);
    return list_places(query, "textDocument/references",
                       ",\"context\":{\"includeDeclaration\":true}", value, err);
}

int query_prepare(void *data, dsh_call *call, dsh_error *err)
{
    const struct lsp *lsp = data;
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));

    return dsh_call_claim_path(call, lsp->spaces, path, DSH_ACCESS_READ, err);
}

int query_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct lsp *lsp = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *action = dsh_json_string(args, "action", "");
    const char *path = dsh_json_string(args, "path", "");
    DSH_BUF(real);
    DSH_BUF(text);
    DSH_BUF(about);
    LEASE(lease);

    if (lsp->spaces->resolve(lsp->spaces, call->session, call->root, path, DSH_ACCESS_READ, &real,
                             err) < 0 ||
        sight_read(lsp, call, real.ptr, &text, err) < 0)
        return -1;
    g_autoptr(cJSON) kind = kinds_find(&lsp->kinds, call->root, real.ptr);
    g_autofree char *uri = g_filename_to_uri(real.ptr, NULL, NULL);

    if (!kind)
        return dsh_fail(err, "no_server", "no language server is set up for '%s'; use grep", path);
    dsh_jsonf(&about, "{'textDocument':{'uri':%s}", uri);
    if ((!dsh_same(action, "symbols") && write_position(args, text.ptr, &about, err) < 0) ||
        pool_lend(lsp->pool, kind, call->root, call->cancel, &lease, err) < 0 ||
        server_drop_stale(lease.server, real.ptr, call->cancel, err) < 0 ||
        server_show(lease.server, real.ptr, kind_language(kind, real.ptr), text.ptr, call->cancel,
                    err) < 0 ||
        answer(&(struct query){lsp, call, lease.server, about.str}, action, value, err) < 0)
        return -1;
    if (dsh_same(action, "references") && dsh_json_get(kind, "caveat"))
        dsh_jsonf(value, "'caveat':%s", dsh_json_string(kind, "caveat", ""));
    dsh_jsonf(value, "}");
    return 0;
}

void query_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) result = dsh_json_tree(value);

    dsh_buf_puts(text, dsh_json_string(result, "text", ""));
    DSH_JSON_EACH(place, dsh_json_get(result, "places")) {
        const char *line = dsh_json_string(place, "text", "");

        dsh_buf_printf(text, "%s:%ld: %s\n", dsh_json_string(place, "path", ""),
                       dsh_json_int(place, "line", 0),
                       *line ? line : dsh_json_string(place, "name", ""));
    }
    if (!text->len)
        dsh_buf_puts(text, "Nothing found.\n");
    if (dsh_json_bool(result, "truncated", false))
        dsh_buf_printf(text, "[Only the first %d; grep can narrow it down.]\n", MAX_PLACES);
    dsh_buf_puts(text, dsh_json_string(result, "caveat", ""));
}
