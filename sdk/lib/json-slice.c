/* Parts of checked text, found without building a tree and passed on byte for byte. */
#include "json-scan.h"

static const char *skip_value(const char *at, const char *end)
{
    int depth = 0;

    if (*at != '"' && *at != '{' && *at != '[') {
        while (at < end && (g_ascii_isalnum(*at) || *at == '-' || *at == '+' || *at == '.'))
            at++;
        return at;
    }
    do {
        if (*at == '{' || *at == '[')
            depth++;
        else if (*at == '}' || *at == ']')
            depth--;
        at = *at == '"' ? skip_string(at, end) : at + 1;
    } while (depth && at < end);
    return at;
}

bool dsh_json_next(dsh_json_walk *walk)
{
    if (!walk->rest.len)
        return false;
    const char *end = walk->rest.ptr + walk->rest.len;
    const char *at = skip_space(walk->rest.ptr, end);

    if (at == end || (walk->container ? *at != ',' : *at != '{' && *at != '['))
        return false;
    if (!walk->container)
        walk->container = *at;
    at = skip_space(at + 1, end);
    if (at == end || *at == '}' || *at == ']')
        return false;
    if (walk->container == '{') {
        const char *after = skip_string(at, end), *colon = skip_space(after, end);

        if (colon == end || skip_space(colon + 1, end) == end)
            return false;
        walk->key = (dsh_str){at + 1, (size_t)(after - at) - 2};
        at = skip_space(colon + 1, end);
    }
    walk->value = (dsh_str){at, (size_t)(skip_value(at, end) - at)};
    at += walk->value.len;
    walk->rest = (dsh_str){at, (size_t)(end - at)};
    return true;
}

static char *unquote_with_cjson(dsh_str value)
{
    g_autoptr(cJSON) string = dsh_json_tree(value);

    return string ? g_steal_pointer(&string->valuestring) : NULL;
}

/* cJSON goes byte by byte, so it gets only the rare string with an escape that source
 * text lacks. */
char *dsh_json_unquote(dsh_str value)
{
    static const char usual[256] = {
        ['n'] = '\n', ['t'] = '\t', ['r'] = '\r', ['"'] = '"', ['\\'] = '\\'};

    if (value.len < 2 || *value.ptr != '"')
        return NULL;
    const char *at = value.ptr + 1, *end = value.ptr + value.len - 1;
    g_autofree char *text = g_malloc(value.len);
    char *to = text;

    for (const char *escape; at < end && (escape = memchr(at, '\\', (size_t)(end - at)));
         at = escape + 2) {
        if (escape + 1 == end || !usual[(unsigned char)escape[1]])
            return unquote_with_cjson(value);
        to = mempcpy(to, at, (size_t)(escape - at));
        *to++ = usual[(unsigned char)escape[1]];
    }
    *(char *)mempcpy(to, at, (size_t)(end - at)) = '\0';
    return g_steal_pointer(&text);
}

static dsh_str quoted_key(const dsh_json_walk *walk)
{
    return (dsh_str){walk->key.ptr - 1, walk->key.len + 2};
}

static bool key_is(const dsh_json_walk *walk, const char *key)
{
    if (walk->container != '{')
        return false;
    if (!memchr(walk->key.ptr, '\\', walk->key.len))
        return dsh_str_is(walk->key, key);
    g_autofree char *decoded = dsh_json_unquote(quoted_key(walk));

    return dsh_same(decoded, key);
}

dsh_str dsh_json_member(dsh_str object, const char *key)
{
    for (dsh_json_walk walk = {.rest = object}; dsh_json_next(&walk);)
        if (key_is(&walk, key))
            return walk.value;
    return (dsh_str){"", 0};
}

int dsh_json_line_of(dsh_str text, const char *pointer)
{
    g_auto(GStrv) steps = g_strsplit(*pointer ? pointer + 1 : "", "/", -1);
    dsh_str value = text;
    const char *place = skip_space(text.ptr, text.ptr + text.len);

    for (char **step = steps; *step; step++) {
        g_autoptr(GString) key = g_string_new(*step);
        uint64_t index = g_ascii_strtoull(*step, NULL, 10);
        dsh_json_walk walk = {.rest = value};
        bool found = false;

        g_string_replace(key, "~1", "/", 0);
        g_string_replace(key, "~0", "~", 0);
        while (!found && dsh_json_next(&walk))
            found = walk.container == '[' ? index-- == 0 : key_is(&walk, key->str);
        if (!found)
            break;
        value = walk.value;
        place = walk.container == '[' ? value.ptr : walk.key.ptr;
    }
    return dsh_text_line_at(text, (size_t)(place - text.ptr));
}

void dsh_json_with(dsh_buf *out, dsh_str object, const char *key, dsh_str value)
{
    bool placed = !value.len;

    dsh_jsonf(out, "{");
    for (dsh_json_walk walk = {.rest = object}; dsh_json_next(&walk);) {
        bool replaced = key_is(&walk, key);
        dsh_str name = quoted_key(&walk);

        if (!replaced || value.len)
            dsh_jsonf(out, "%p:%p", &name, replaced ? &value : &walk.value);
        placed |= replaced;
    }
    if (!placed)
        dsh_jsonf(out, "%s:%p", key, &value);
    dsh_jsonf(out, "}");
}

int dsh_json_map_strings(dsh_str json, dsh_json_string_visit *visit, void *data, dsh_buf *rewritten,
                         dsh_error *err)
{
    const char *end = json.ptr + json.len, *copied = json.ptr, *value_start = NULL;
    g_autofree char *decoded_key = NULL;
    dsh_str key = {"", 0};

    for (const char *at = json.ptr; (at = memchr(at, '"', (size_t)(end - at)));) {
        const char *after = skip_string(at, end), *next = skip_space(after, end);
        dsh_str literal = {at, (size_t)(after - at)};
        g_autofree char *decoded = memchr(at, '\\', literal.len) ? dsh_json_unquote(literal) : NULL;
        dsh_str text = decoded ? dsh_str_of(decoded) : (dsh_str){at + 1, literal.len - 2};
        DSH_BUF(changed);
        int result = visit(data, at == value_start ? key : dsh_str_of(""), text, &changed, err);

        if (result < 0)
            return -1;
        if (result > 0) {
            dsh_buf_add(rewritten, (dsh_str){copied, (size_t)(at - copied)});
            dsh_json_quote(rewritten, changed.str);
            copied = after;
        }
        if (next < end && *next == ':') {
            g_free(decoded_key);
            decoded_key = g_steal_pointer(&decoded);
            key = text;
            value_start = skip_space(next + 1, end);
        }
        at = after;
    }
    if (copied == json.ptr)
        return 0;
    dsh_buf_add(rewritten, (dsh_str){copied, (size_t)(end - copied)});
    return 1;
}

int64_t dsh_json_count(dsh_str object, const char *key)
{
    dsh_str value = dsh_json_member(object, key);

    /* A digit is always followed by more of the object, which ends the number. */
    return value.len ? CLAMP(g_ascii_strtoll(value.ptr, NULL, 10), 0, INT64_C(1) << 40) : 0;
}
