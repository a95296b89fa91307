/* What could follow an @, for the front ends' completion. */
#include "references.h"
#include <dshlib/process.h>

enum {
    USUAL_ITEMS = 30,
    SEARCH_MS = 300,
    SEARCH_BYTES = 256 << 10,
};

static void add_sessions(dsh_ctx *ctx, const dsh_invocation *call, const char *start,
                         dsh_buf *result)
{
    g_autoptr(cJSON) list = dsh_command_call(ctx, NULL, call->cancel, NULL, "session list", "{}");

    DSH_JSON_EACH(session, dsh_json_get(list, "sessions")) {
        const char *id = dsh_json_string(session, "id", "");
        const char *title = dsh_json_string(session, "title", "");
        g_autofree char *insert = g_strdup_printf("@" SESSION_PREFIX "%.8s", id);

        if (*title && (g_str_has_prefix(id, start) || strcasestr(title, start)))
            dsh_jsonf(result, "{'insert':%s,'label':%s,'kind':'session'}", insert, title);
    }
}

/* The entries of the folder that the prefix names, as far as it matches them. */
static void list_folder(const char *root, const char *prefix, GPtrArray *paths)
{
    const char *slash = strrchr(prefix, '/'), *start = slash ? slash + 1 : prefix;
    g_autofree char *below = g_strndup(prefix, start - prefix);
    g_autofree char *folder = g_build_filename(root, below, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_ascii_strncasecmp(name, start, strlen(start)) || (*name == '.' && *start != '.'))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);

        g_ptr_array_add(paths, g_strconcat(below, name,
                                           g_file_test(path, G_FILE_TEST_IS_DIR) ? "/" : "", NULL));
    }
}

/* Files anywhere below whose name has the word. A type, unlike a glob, keeps to the
 * ignore files. */
static void search_names(dsh_ctx *ctx, const dsh_invocation *call, const char *word,
                         GPtrArray *paths)
{
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);
    g_autofree char *plain = g_strdelimit(g_strdup(word), "*[]{}\\:,", '?');
    g_autofree char *type = g_strdup_printf("--type-add=named:*%s*", plain);
    DSH_BUF(program);
    DSH_OUTPUT(output, SEARCH_BYTES);

    if (process->find(process, "rg", call->cwd, &program, NULL) < 0)
        return;
    const dsh_process_spec spec = {
        .argv = DSH_LIST(program.ptr, "--no-config", "--files", type, "--type=named"),
        .cwd = call->cwd,
        .flags = DSH_PROCESS_LIGHT,
        .timeout_ms = SEARCH_MS};

    process->run(process, &spec, dsh_str_of(""), call->cancel, &output, NULL);
    for (dsh_str rest = output.out.str, line; dsh_text_next_line(&rest, &line);)
        if (memchr(line.ptr, '/', line.len))
            g_ptr_array_add(paths, g_strndup(line.ptr, line.len));
}

static int depth_of(const char *path)
{
    int depth = 0;

    for (; *path; path++)
        depth += *path == '/' && path[1];
    return depth;
}

static int nearest_first(const void *a, const void *b)
{
    const char *one = *(char *const *)a, *other = *(char *const *)b;

    return depth_of(one) - depth_of(other) ?: strcmp(one, other);
}

static void add_paths(dsh_ctx *ctx, const dsh_invocation *call, const char *prefix, dsh_buf *result)
{
    const dsh_spaces_v1 *spaces = ctx->service(ctx, DSH_SPACES_V1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    list_folder(call->cwd, prefix, paths);
    if (strlen(prefix) > 1 && !strchr(prefix, '/'))
        search_names(ctx, call, prefix, paths);
    g_ptr_array_sort(paths, nearest_first);
    for (guint i = 0; i < MIN(paths->len, dsh_json_count(call->args, "limit") ?: USUAL_ITEMS);
         i++) {
        const char *path = paths->pdata[i], *quote = strchr(path, ' ') ? "\"" : "";
        g_autofree char *insert = g_strconcat("@", quote, path, quote, NULL);
        DSH_BUF(real);

        if (spaces->resolve(spaces, call->session, call->cwd, path, DSH_ACCESS_READ, &real, NULL) ==
            0)
            dsh_jsonf(result, "{'insert':%s,'label':%s,'kind':%s}", insert, path,
                      g_str_has_suffix(path, "/") ? "folder" : "file");
    }
}

static int complete_run(void *data, dsh_invocation *call, dsh_buf *result,
                        G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *prefix = dsh_json_unquote(dsh_json_member(call->args, "prefix"));

    dsh_jsonf(result, "{'items':[");
    if (g_str_has_prefix(prefix, SESSION_PREFIX))
        add_sessions(data, call, prefix + strlen(SESSION_PREFIX), result);
    else
        add_paths(data, call, prefix, result);
    if (g_str_has_prefix("session", prefix))
        dsh_jsonf(result,
                  "{'insert':'@" SESSION_PREFIX "','label':'another session','kind':'folder'}");
    dsh_jsonf(result, "]}");
    return 0;
}

static const char args_schema[] = DSH_JSON({"required": ["prefix"], "properties": {
    "prefix": {"type": "string", "maxLength": 4096, "description": "What is typed after the @"},
    "limit": {"type": "integer", "minimum": 1, "maximum": 5000, "description": "The most paths"}}});

const dsh_command_v1 complete_command = {
    .name = "reference complete",
    .summary = "List what an @ could name",
    .args_schema = args_schema,
    .positional = DSH_LIST("prefix"),
    .flags = DSH_COMMAND_HIDDEN,
    .run = complete_run,
};
