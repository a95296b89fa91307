/* A folder of text files as a source of knowledge. It keeps no index: each search reads them. */
#include <dsh/knowledge.h>
#include <dsh/spaces.h>
#include <dshlib.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>

enum {
    MAX_FILE_BYTES = 4 << 20,
    MOST_COUNTED = 10, /* of one word in one file, so that length alone does not win */
    TITLE_WEIGHT = 10,
    EXCERPT_BEFORE = 100,
    EXCERPT_BYTES = 400,
};

struct folder {
    dsh_ctx *ctx;
    const cJSON *config;
    const dsh_spaces_v1 *spaces;
};

struct hit {
    size_t score;
    char *json;
};

struct search {
    const struct folder *folder;
    dsh_call *call;
    const char *root; /* what confines the files: the space, or a folder that the config names */
    GPtrArray *words; /* of GRegex */
    GArray *hits;
};

static size_t count_word(const GRegex *word, dsh_str text, size_t most, size_t *first)
{
    g_autoptr(GMatchInfo) match = NULL;
    size_t count = 0;
    int start;

    g_regex_match_full(word, text.ptr, (gssize)text.len, 0, 0, &match, NULL);
    while (g_match_info_matches(match)) {
        if (first && g_match_info_fetch_pos(match, 0, &start, NULL))
            *first = MIN(*first, (size_t)start);
        if (++count == most)
            break;
        g_match_info_next(match, NULL);
    }
    return count;
}

/* 0 unless every word is in the title or the text. */
static size_t score_of(const struct search *search, const char *title, dsh_str text, size_t *first)
{
    size_t score = 0;

    for (guint i = 0; i < search->words->len; i++) {
        const GRegex *word = search->words->pdata[i];
        size_t count = count_word(word, text, first ? MOST_COUNTED : 1, first) +
                       count_word(word, dsh_str_of(title), 1, NULL) * TITLE_WEIGHT;

        if (!count)
            return 0;
        score += count;
    }
    return score;
}

static bool read_text(int fd, dsh_buf *text)
{
    if (fd < 0 || dsh_fd_read(fd, MAX_FILE_BYTES, text) < 0)
        return false;
    if (dsh_text_decode(text, 0, NULL) == 0)
        return true;
    if (memchr(text->ptr, 0, text->len))
        return false;
    g_autofree char *valid = g_utf8_make_valid(text->ptr, (gssize)text->len);

    dsh_buf_set_len(text, 0);
    dsh_buf_puts(text, valid);
    return true;
}

static char *excerpt_at(dsh_str text, size_t at)
{
    const char *start = dsh_text_tail((dsh_str){text.ptr, at}, EXCERPT_BEFORE).ptr;
    dsh_str piece = dsh_text_head(dsh_str_of(start), EXCERPT_BYTES);
    g_autofree char *lines = g_strndup(piece.ptr, piece.len);
    g_autoptr(GRegex) spaces = g_regex_new("[\\s\\x{FEFF}]+", 0, 0, NULL);

    return g_strstrip(g_regex_replace_literal(spaces, lines, -1, 0, " ", 0, NULL));
}

/* Reads the file as a tool may, and matches what the filters leave of it: a search must not tell
 * what a secret is by what it finds. */
static void add_hit(struct search *search, const FTSENT *file, const char *title)
{
    const dsh_spaces_v1 *spaces = search->folder->spaces;
    dsh_call *call = search->call;
    size_t first = SIZE_MAX;
    DSH_BUF(path);
    DSH_BUF(text);
    DSH_BUF(json);
    DSH_FD(fd) = spaces->open(spaces, call->session, search->root, file->fts_path,
                              O_RDONLY | O_NONBLOCK, DSH_ACCESS_READ, &path, NULL);
    g_autofree char *resource = g_strconcat("file:", path.ptr, NULL);

    if (!read_text(fd, &text) || !call->in_scope(call, resource) ||
        dsh_filter_text(search->folder->ctx, DSH_TEXT_RESULT, &text, NULL) < 0)
        return;
    size_t score = score_of(search, title, text.str, &first);
    g_autoptr(GDateTime) changed = g_date_time_new_from_unix_utc(file->fts_statp->st_mtime);

    if (!score)
        return;
    g_autofree char *excerpt = excerpt_at(text.str, first == SIZE_MAX ? 0 : first);
    g_autofree char *updated = changed ? g_date_time_format_iso8601(changed) : NULL;

    dsh_jsonf(&json, "{'title':%s,'excerpt':%s,'location':%s,'updated':%s,'resources':[%s]}", title,
              excerpt, path.ptr, updated, resource);
    g_array_append_vals(search->hits, &(struct hit){score, g_strdup(json.ptr)}, 1);
}

/* Judging a path costs more than reading it, so only a file that has the words is judged. */
static void visit(struct search *search, const FTSENT *file)
{
    const char *extension = strrchr(file->fts_name, '.');
    g_autofree char *kind = g_ascii_strdown(extension ? extension + 1 : "", -1);

    if (!dsh_json_has_string(dsh_json_get(search->folder->config, "extensions"), kind) ||
        file->fts_statp->st_size > MAX_FILE_BYTES)
        return;
    g_autofree char *title =
        g_utf8_make_valid(file->fts_name, extension ? extension - file->fts_name : -1);
    DSH_FD(fd) = open(file->fts_path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    DSH_BUF(text);

    if (read_text(fd, &text) && score_of(search, title, text.str, NULL))
        add_hit(search, file, title);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int walk(struct search *search, char *start, dsh_error *err)
{
    FTS *tree = fts_open((char *[]){start, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    int result = 0;

    if (!tree)
        return dsh_fail_errno(err, "cannot read '%s'", start);
    for (FTSENT *entry; result == 0 && (entry = fts_read(tree));) {
        if (entry->fts_level && *entry->fts_name == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            visit(search, entry);
        result = dsh_cancel_check(search->call->cancel, err);
    }
    fts_close(tree);
    return result;
}

static void hit_clear(void *data)
{
    g_free(((struct hit *)data)->json);
}

static int by_score(const void *a, const void *b)
{
    size_t first = ((const struct hit *)a)->score, second = ((const struct hit *)b)->score;

    return (first < second) - (first > second);
}

/* A relative path is in the space and must stay there, whatever links a repository holds. */
static char *root_of(const char *path, const dsh_call *call)
{
    g_autofree char *in_home = g_str_has_prefix(path, "~/") ? dsh_path_expand(path, NULL) : NULL;

    return realpath(in_home ?: *path == '/' ? path : call->root, NULL);
}

static int folder_search(void *data, const dsh_knowledge_query *query, dsh_buf *json,
                         dsh_error *err)
{
    const struct folder *folder = data;
    const char *path = dsh_json_string(folder->config, "path", "");
    g_autofree char *root = root_of(path, query->call);
    DSH_BUF(start);

    if (!root)
        return dsh_fail_errno(err, "cannot open '%s'", path);
    DSH_FD(fd) = folder->spaces->open(folder->spaces, query->call->session, root, path,
                                      O_RDONLY | O_DIRECTORY, DSH_ACCESS_READ, &start, err);

    /* Not every space has the folder. */
    if (fd < 0 && !dsh_error_is(err, "not_found"))
        return -1;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(struct hit));
    struct search search = {folder, query->call, root, words, hits};

    g_array_set_clear_func(hits, hit_clear);
    for (const char *const *word = query->words; *word; word++) {
        g_autofree char *pattern = g_regex_escape_string(*word, -1);

        g_ptr_array_add(words, g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL));
    }
    if (fd >= 0 && walk(&search, start.ptr, err) < 0)
        return -1;
    g_array_sort(hits, by_score);
    dsh_jsonf(json, "[");
    for (guint i = 0; i < MIN(hits->len, query->limit); i++) {
        dsh_str hit = dsh_str_of(g_array_index(hits, struct hit, i).json);

        dsh_jsonf(json, "%p", &hit);
    }
    dsh_jsonf(json, "]");
    return 0;
}

static int folder_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_knowledge_source_v1 source = {folder_search};
    struct folder *folder = dsh_ctx_alloc(ctx, sizeof *folder);

    *folder = (struct folder){ctx, dsh_ctx_config(ctx), ctx->service(ctx, DSH_SPACES_V1)};
    return ctx->add_hook(ctx, DSH_KNOWLEDGE_SOURCE_V1,
                         dsh_json_string(folder->config, "source", ""), &source, folder, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "path": {"type": "string", "minLength": 1, "default": "docs",
        "description": "The folder: absolute, below ~/, or relative to the space."},
    "source": {"type": "string", "minLength": 1, "maxLength": 64, "default": "docs",
        "description": "Its name in knowledge_search."},
    "extensions": {"type": "array", "items": {"type": "string", "pattern": "^[a-z0-9]*$"},
        "default": ["md", "markdown", "mdx", "txt", "rst", "adoc", "org"],
        "description": "The kinds of file to read, in lower case and without the dot."}}});

DSH_PLUGIN(.id = "knowledge-folder", .summary = "A folder of text files for knowledge_search",
           .needs = DSH_LIST(DSH_SPACES_V1), .config_schema = config_schema, .start = folder_start);
