/* glob: finds files by name. */
#include "search.h"

enum {
    MAX_PATHS = 500
};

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
    g_autofree char *type = names_as_type(pattern);
    g_autoptr(GPtrArray) paths = search_files(
        search, call, target.ptr, DSH_LIST("--files", type, "--type=wanted"), &listed, err);

    if (!paths || names_keep_matching(paths, pattern, target.ptr, call, err) < 0)
        return -1;
    dsh_texts_sort(paths);
    dsh_jsonf(value, "{'paths':[");
    for (guint i = 0, count = 0; i < paths->len && !truncated; i++) {
        const char *path = paths->pdata[i];

        if (!dsh_call_in_scope(call, "file:%s", path) ||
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
        dsh_buf_puts(text, "[No file matches. To look in an ignored folder, give it as path.]\n");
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
