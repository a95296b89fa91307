/* ripgrep lists the files and the pattern is matched here, since its own --glob would bring back
 * ignored files. */
#include "search.h"

enum {
    MAX_PATHS = 500
};

static void add_literal(dsh_buf *regex, char byte)
{
    if (g_ascii_ispunct(byte))
        dsh_buf_putc(regex, '\\');
    dsh_buf_putc(regex, byte);
}

/* `at` is the opening bracket. Returns the closing one, or NULL. */
static const char *add_class(dsh_buf *regex, const char *at)
{
    bool negated = at[1] == '!' || at[1] == '^';
    const char *first = at + 1 + negated;
    const char *closing = *first ? strchr(first + 1, ']') : NULL;

    dsh_buf_puts(regex, negated ? "[^/" : "[");
    for (at = first; closing && at < closing; at++) {
        if (*at == '-' && at > first)
            dsh_buf_putc(regex, '-');
        else
            add_literal(regex, *at);
    }
    dsh_buf_putc(regex, ']');
    return closing;
}

static GRegex *compile(const char *glob, dsh_error *err)
{
    const char *at = glob + (g_str_has_prefix(glob, "./") ? 2 : 0);
    int depth = 0;
    DSH_BUF(regex);

    dsh_buf_puts(&regex, strchr(glob, '/') ? "^" : "^(?:.*/)?");
    for (; at && *at; at = at ? at + 1 : NULL) {
        size_t stars = strspn(at, "*");

        if (stars > 1 && at[stars] == '/') {
            dsh_buf_puts(&regex, "(?:.*/)?");
            at += stars;
        } else if (stars) {
            dsh_buf_puts(&regex, stars > 1 ? ".*" : "[^/]*");
            at += stars - 1;
        } else if (*at == '?') {
            dsh_buf_puts(&regex, "[^/]");
        } else if (*at == '[') {
            at = add_class(&regex, at);
        } else if (*at == '{' || (depth && strchr(",}", *at))) {
            dsh_buf_puts(&regex, *at == '{' ? "(?:" : (*at == ',' ? "|" : ")"));
            depth += (*at == '{') - (*at == '}');
        } else {
            at += *at == '\\' && at[1];
            add_literal(&regex, *at);
        }
    }
    dsh_buf_puts(&regex, "\\z");
    GRegex *compiled =
        at ? g_regex_new(regex.ptr, G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL) : NULL;

    if (!compiled)
        dsh_error_set(err, "invalid_pattern", "the pattern has an open [ or {, or a bad range");
    return compiled;
}

static bool name_matches(const GRegex *regex, const char *name)
{
    g_autofree char *valid = g_utf8_validate(name, -1, NULL) ? NULL : g_utf8_make_valid(name, -1);

    return g_regex_match(regex, valid ?: name, 0, NULL);
}

static int glob_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct search *search = data;
    const dsh_spaces_v1 *spaces = search->spaces;
    g_autofree char *pattern = dsh_json_unquote(dsh_json_member(call->args, "pattern"));
    DSH_OUTPUT(listed, MAX_RIPGREP_BYTES);
    DSH_BUF(target);
    bool truncated = false;

    if (search_target(search, call, &target, err) < 0)
        return -1;
    if (!g_file_test(target.ptr, G_FILE_TEST_IS_DIR))
        return dsh_fail(err, "not_a_folder", "glob's path must be a folder");
    g_autoptr(GRegex) regex = compile(pattern, err);
    g_autoptr(GPtrArray) paths =
        regex ? search_files(search, call, target.ptr, DSH_LIST("--files"), &listed, err) : NULL;
    size_t skipped = *pattern == '/' ? 0 : target.len + !dsh_same(target.ptr, "/");

    if (!paths)
        return -1;
    for (guint i = paths->len; i-- > 0;) {
        if (dsh_cancel_check(call->cancel, err) < 0)
            return -1;
        if (!name_matches(regex, (char *)paths->pdata[i] + skipped))
            g_ptr_array_remove_index_fast(paths, i);
    }
    dsh_texts_sort(paths);
    dsh_jsonf(value, "{'paths':[");
    for (guint i = 0, count = 0; i < paths->len && !truncated; i++) {
        const char *path = paths->pdata[i];

        if (!search_in_scope(call, path) ||
            spaces->check(spaces, call->session, call->root, path, DSH_ACCESS_READ, NULL) < 0)
            continue;
        truncated = count++ == MAX_PATHS || value->len > RESULT_BYTES;
        if (!truncated)
            dsh_jsonf(value, "%s", dsh_call_shown_path(call, path));
    }
    dsh_jsonf(value, "],'truncated':%i}", truncated || listed.exit.truncated);
    return 0;
}

static void glob_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(value);

    DSH_JSON_EACH(path, dsh_json_get(tree, "paths")) {
        search_show_path(text, path->valuestring);
        dsh_buf_putc(text, '\n');
    }
    if (!text->len)
        dsh_buf_puts(text, "[No file matches.]\n");
    if (dsh_json_bool(tree, "truncated", false))
        dsh_buf_puts(text, "[More files match. Narrow the pattern or the path.]\n");
}

static const char glob_input[] = DSH_JSON({"type": "object", "required": ["pattern"], "properties": {
    "pattern": {"type": "string", "minLength": 1, "maxLength": 1000,
        "description": "Such as src/**/*.{c,h}. Without a slash it matches names at any depth."},
    "path": {"type": "string", "description": "The folder to start from; default the root."}}});

static const char glob_output[] = DSH_JSON({"type": "object", "required": ["paths", "truncated"],
    "properties": {"truncated": {"type": "boolean"},
        "paths": {"type": "array", "items": {"type": "string"}}}});

const dsh_tool glob_tool = {
    .name = "glob",
    .description = "Find files that are not ignored, by name.",
    .input_schema = glob_input,
    .output_schema = glob_output,
    .risk = DSH_RISK_READ,
    .prepare = search_prepare,
    .run = glob_run,
    .render = glob_render,
};
