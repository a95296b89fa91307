/* Two passes. The first only names the files that match. Those are then opened as read_file opens
 * them, and filtered whole, and the second pass searches that text. So no match can show, or even
 * confirm, a part of a secret or of a protected file. */
#include "excerpt.h"
#include "search.h"
#include <fcntl.h>
#include <sys/stat.h>

enum {
    MAX_MATCHES = 200,
    MAX_FILE_BYTES = 64 << 20,
    BATCH_BYTES = 1 << 20,
};

struct grep {
    const struct search *search;
    dsh_call *call;
    const char *pattern;
    dsh_buf text;  /* the files of one batch, end to end */
    GArray *files; /* of struct text_part */
    int64_t lines; /* in `text` */
    struct excerpts matches;
    GPtrArray *foreign;                   /* the files with matches that are not UTF-8 */
    bool last_is_binary, last_is_foreign; /* of the file that was last added */
    bool files_only;
    const char *last_path; /* that has a match */
    int count;
    bool truncated;
};

static void grep_clear(struct grep *grep)
{
    dsh_buf_free(&grep->text);
    dsh_buf_free(&grep->matches.json);
    g_array_unref(grep->files);
    g_ptr_array_unref(grep->foreign);
}

static void note_foreign(struct grep *grep, const char *shown)
{
    if (!g_ptr_array_find(grep->foreign, shown, NULL))
        g_ptr_array_add(grep->foreign, (char *)shown);
}

/* A file that may not be read, or is not text, is left out without a trace. */
static void add_file(struct grep *grep, const char *path)
{
    const dsh_spaces_v1 *spaces = grep->search->spaces;
    dsh_call *call = grep->call;
    struct text_part file = {dsh_call_shown_path(call, path), .lines_before = grep->lines};
    struct stat info;
    DSH_BUF(real);
    DSH_BUF(bytes);
    DSH_FD(fd) = spaces->open(spaces, call->session, call->root, path,
                              O_RDONLY | O_NONBLOCK | O_NOCTTY, DSH_ACCESS_READ, &real, NULL);

    if (fd < 0 || !dsh_call_in_scope(call, "file:%s", real.ptr) || fstat(fd, &info) < 0 ||
        !S_ISREG(info.st_mode) || info.st_size > MAX_FILE_BYTES ||
        dsh_fd_read(fd, MAX_FILE_BYTES, &bytes) < 0)
        return;
    file.is_foreign = dsh_text_decode(&bytes, 0, NULL) < 0;
    bool is_binary = file.is_foreign && memchr(bytes.ptr, '\0', bytes.len);

    grep->last_is_binary = is_binary;
    grep->last_is_foreign = file.is_foreign;
    if (is_binary || dsh_make_showable(grep->search->ctx, &bytes, NULL) < 0)
        return;
    const char *text = bytes.ptr;

    if (*text && !g_str_has_suffix(text, "\n")) {
        dsh_buf_printf(&grep->text, "%s\n", text);
        grep->lines++;
    } else {
        dsh_buf_puts(&grep->text, text);
    }
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        grep->lines++;
    file.last_line = grep->lines;
    g_array_append_val(grep->files, file);
}

/* `line` is NUMBER:TEXT. */
static void add_match(struct grep *grep, dsh_str line)
{
    char *colon;
    int64_t number = g_ascii_strtoll(line.ptr, &colon, 10);
    const struct text_part *file =
        &g_array_index(grep->files, struct text_part, grep->files->len - 1);
    dsh_str text = {colon + 1, (size_t)(line.ptr + line.len - colon - 1)};

    if (*colon != ':' || number < 1)
        return;
    while (file->lines_before >= number)
        file--;
    if (grep->files_only && file->path == grep->last_path)
        return;
    grep->truncated = grep->count == MAX_MATCHES || grep->matches.json.len > RESULT_BYTES;
    if (grep->truncated)
        return;
    if (grep->files_only)
        dsh_jsonf(&grep->matches.json, "{'path':%s}", file->path);
    else
        excerpts_add(&grep->matches, file, number, text);
    grep->last_path = file->path;
    grep->count++;
    if (file->is_foreign)
        note_foreign(grep, file->path);
}

static int search_batch(struct grep *grep, dsh_error *err)
{
    g_autofree char *limit = g_strdup_printf(
        "--max-count=%d", grep->files_only && grep->files->len > 1 ? INT_MAX : MAX_MATCHES + 1);
    DSH_OUTPUT(output, MAX_RIPGREP_BYTES);
    dsh_str line;

    if (grep->text.len &&
        search_ripgrep(grep->search, grep->call,
                       DSH_LIST("--line-number", limit, "--max-columns=400",
                                "--max-columns-preview", "--regexp", grep->pattern, "-"),
                       grep->text.str, &output, err) < 0)
        return -1;
    excerpts_begin(&grep->matches, grep->text.str);
    for (dsh_str rest = output.out.str; dsh_text_next_line(&rest, &line);)
        add_match(grep, line);
    excerpts_end(&grep->matches);
    grep->truncated |= output.exit.truncated;
    dsh_buf_set_len(&grep->text, 0);
    g_array_set_size(grep->files, 0);
    grep->lines = 0;
    return 0;
}

/* Of a file that was named, "no line matches" must not be all that is said if it cannot be read. */
static int search_one(struct grep *grep, const char *path, dsh_error *err)
{
    const char *shown = dsh_call_shown_path(grep->call, path);

    add_file(grep, path);
    if (grep->last_is_binary)
        return dsh_fail(err, "not_text", "'%s' is a binary file, or UTF-16 without a BOM", shown);
    if (grep->last_is_foreign)
        note_foreign(grep, shown);
    return search_batch(grep, err);
}

static int search_many(struct grep *grep, GPtrArray *paths, dsh_error *err)
{
    dsh_texts_sort(paths);
    for (guint i = 0; i < paths->len && !grep->truncated; i++) {
        add_file(grep, paths->pdata[i]);
        bool full = grep->text.len > BATCH_BYTES || grep->files->len > MAX_MATCHES;

        if (dsh_cancel_check(grep->call->cancel, err) < 0 ||
            ((full || i + 1 == paths->len) && search_batch(grep, err) < 0))
            return -1;
    }
    return 0;
}

static int grep_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autofree char *pattern = g_strconcat(dsh_json_bool(args, "ignore_case", false) ? "(?i)" : "",
                                           dsh_json_string(args, "pattern", ""), NULL);
    const char *glob = dsh_json_string(args, "glob", "");
    DSH_CLEANUP(grep_clear)
    struct grep grep = {data,
                        call,
                        pattern,
                        .files = g_array_new(0, 0, sizeof(struct text_part)),
                        .matches.context = dsh_json_int(args, "context", 0),
                        .foreign = g_ptr_array_new(),
                        .files_only = dsh_json_bool(args, "files_only", false)};
    DSH_OUTPUT(listed, MAX_RIPGREP_BYTES);
    DSH_BUF(target);
    struct stat info;

    if (search_target(data, call, &target, err) < 0)
        return -1;
    bool is_file = stat(target.ptr, &info) == 0 && S_ISREG(info.st_mode);

    if (is_file && info.st_size > MAX_FILE_BYTES)
        return dsh_fail(err, "too_large", "the file is over grep's limit of 64 MiB; use a command");
    g_autoptr(GPtrArray) paths =
        is_file ? NULL
                : search_files(data, call, target.ptr,
                               DSH_LIST("--files-with-matches", "--regexp", pattern), &listed, err);

    if (paths && *glob && names_keep_matching(paths, glob, target.ptr, call, err) < 0)
        return -1;
    if (is_file ? search_one(&grep, target.ptr, err) < 0
                : !paths || search_many(&grep, paths, err) < 0)
        return -1;
    dsh_jsonf(value, "{'matches':[");
    dsh_buf_add(value, grep.matches.json.str);
    dsh_jsonf(value, "],'truncated':%i", grep.truncated || listed.exit.truncated);
    if (grep.foreign->len) {
        g_ptr_array_add(grep.foreign, NULL);
        dsh_jsonf(value, "'not_utf8':");
        dsh_json_list(value, (const char *const *)grep.foreign->pdata);
    }
    dsh_jsonf(value, "}");
    return 0;
}

static void grep_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(value);

    DSH_JSON_EACH(match, dsh_json_get(tree, "matches")) {
        search_show_path(text, dsh_json_string(match, "path", ""));
        char sign = dsh_json_bool(match, "context", false) ? '-' : ':';

        if (dsh_json_get(match, "line"))
            dsh_buf_printf(text, "%c%ld%c%s", sign, dsh_json_int(match, "line", 0), sign,
                           dsh_json_string(match, "text", ""));
        dsh_buf_putc(text, '\n');
    }
    if (!text->len)
        dsh_buf_puts(text, "[No line matches.]\n");
    DSH_JSON_EACH(path, dsh_json_get(tree, "not_utf8")) {
        dsh_buf_putc(text, '[');
        search_show_path(text, path->valuestring);
        dsh_buf_puts(text, " is not UTF-8, so only its ASCII text can be searched.]\n");
    }
    if (dsh_json_bool(tree, "truncated", false))
        dsh_buf_puts(text, "[More lines match. Narrow the pattern or the path.]\n");
}

static const char grep_input[] = DSH_JSON({"type": "object", "required": ["pattern"], "properties": {
    "pattern": {"type": "string", "minLength": 1, "maxLength": 10000,
        "description": "A ripgrep regex."},
    "path": {"type": "string", "description": "A file or folder; default all."},
    "glob": {"type": "string", "maxLength": 1000, "description": "Only such files, as in *.{c,h}."},
    "context": {"type": "integer", "minimum": 0, "maximum": 50,
        "description": "Lines to show around each match."},
    "ignore_case": {"type": "boolean", "description": "Match either letter case."},
    "files_only": {"type": "boolean", "description": "Name the files, without lines."}}});

static const char grep_output[] = DSH_JSON({"type": "object", "required": ["matches", "truncated"],
    "properties": {"truncated": {"type": "boolean"},
        "not_utf8": {"type": "array", "items": {"type": "string"}}, "matches": {"type": "array", "items": {
        "type": "object", "required": ["path"], "properties": {"context": {"type": "boolean"},
            "path": {"type": "string"}, "line": {"type": "integer"}, "text": {"type": "string"}}}}}});

const dsh_tool grep_tool = {
    .name = "grep",
    .description = "Find lines in files that are not ignored.",
    .input_schema = grep_input,
    .output_schema = grep_output,
    .risk = DSH_RISK_READ,
    .prepare = search_prepare,
    .run = grep_run,
    .render = grep_render,
};
