/* A unified diff as files and numbered lines, with the words that changed. */
#include <dshlib/diff.h>

enum {
    MAX_WORDS = 200, /* a longer line gets no marks, as finding them takes the square of this */
};

struct words {
    size_t count;
    dsh_str items[MAX_WORDS];
    bool changed[MAX_WORDS];
};

struct layout {
    dsh_buf *json;
    size_t room; /* in lines */
    bool was_cut;
    bool in_file, has_hunk;
    char *path;
    int64_t added, removed, hidden;
    int64_t old, new;           /* the numbers of the next lines */
    int64_t old_left, new_left; /* in this hunk */
    GArray *gone, *come;        /* of dsh_str: the run of changed lines at hand */
};

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

/* A word is a run of ASCII letters and digits, a run of spaces, or any one other character. */
static bool split_words(dsh_str line, struct words *words)
{
    const char *at = line.ptr, *end = line.ptr + line.len;

    for (words->count = 0; at < end && words->count < MAX_WORDS; words->count++) {
        const char *start = at++;

        while (at < end && ((is_word_byte(*start) && is_word_byte(*at)) ||
                            (*start == ' ' && *at == ' ') || (*at & 0xC0) == 0x80))
            at++;
        words->items[words->count] = (dsh_str){start, (size_t)(at - start)};
        words->changed[words->count] = true;
    }
    return at == end;
}

/* Unmarks the longest common subsequence. Returns its bytes, spaces aside. */
static size_t match_words(struct words *old, struct words *new)
{
    size_t width = new->count + 1, common = 0;
    g_autofree uint8_t *longest = g_new0(uint8_t, (old->count + 1) * width);

    for (size_t i = old->count; i-- > 0;)
        for (size_t j = new->count; j-- > 0;)
            longest[i * width + j] =
                dsh_str_equal(old->items[i], new->items[j])
                    ? longest[(i + 1) * width + j + 1] + 1
                    : MAX(longest[(i + 1) * width + j], longest[i * width + j + 1]);
    for (size_t i = 0, j = 0; i < old->count && j < new->count;) {
        if (dsh_str_equal(old->items[i], new->items[j])) {
            common += dsh_text_trim(old->items[i]).len;
            old->changed[i++] = new->changed[j++] = false;
        } else if (longest[(i + 1) * width + j] >= longest[i * width + j + 1]) {
            i++;
        } else {
            j++;
        }
    }
    return common;
}

/* The parts alternate, and the first is unchanged. */
static void write_parts(const struct words *words, dsh_buf *json)
{
    bool changed = false;

    dsh_jsonf(json, "'parts':[");
    for (size_t i = 0; i < words->count; changed = !changed) {
        dsh_str part = {words->items[i].ptr, 0};

        while (i < words->count && words->changed[i] == changed)
            part.len += words->items[i++].len;
        dsh_jsonf(json, "%.*s", DSH_STR_ARG(part));
    }
    dsh_jsonf(json, "]");
}

/* `other` is the line that took its place or gave it up, or NULL. */
static void write_marks(char sign, dsh_str line, const dsh_str *other, dsh_buf *json)
{
    struct words old, new;

    if (!other || !split_words(sign == '-' ? line : *other, &old) ||
        !split_words(sign == '-' ? *other : line, &new))
        return;
    /* Marks on lines that have little in common would be noise. */
    if (match_words(&old, &new) * 3 >= MIN(dsh_text_trim(line).len, dsh_text_trim(*other).len))
        write_parts(sign == '-' ? &old : &new, json);
}

static void write_line(struct layout *layout, char sign, dsh_str text, const dsh_str *other)
{
    bool is_old = sign == ' ' || sign == '-', is_new = sign == ' ' || sign == '+';

    layout->old += is_old;
    layout->new += is_new;
    if (!layout->room) {
        layout->hidden++;
        return;
    }
    layout->room--;
    dsh_jsonf(layout->json, "{'sign':%c,'text':%.*s", sign, DSH_STR_ARG(text));
    if (is_old)
        dsh_jsonf(layout->json, "'old':%ld", layout->old - 1);
    if (is_new)
        dsh_jsonf(layout->json, "'new':%ld", layout->new - 1);
    write_marks(sign, text, other, layout->json);
    dsh_jsonf(layout->json, "}");
}

static void write_side(struct layout *layout, char sign, const GArray *lines, const GArray *others)
{
    for (guint i = 0; i < lines->len; i++)
        write_line(layout, sign, g_array_index(lines, dsh_str, i),
                   i < others->len ? &g_array_index(others, dsh_str, i) : NULL);
}

static void flush_run(struct layout *layout)
{
    write_side(layout, '-', layout->gone, layout->come);
    write_side(layout, '+', layout->come, layout->gone);
    layout->removed += layout->gone->len;
    layout->added += layout->come->len;
    g_array_set_size(layout->gone, 0);
    g_array_set_size(layout->come, 0);
}

static void end_file(struct layout *layout)
{
    flush_run(layout);
    if (layout->in_file)
        dsh_jsonf(layout->json, "],'path':%s,'added':%ld,'removed':%ld,'hiddenLines':%ld}",
                  layout->path ?: "", layout->added, layout->removed, layout->hidden);
    g_free(layout->path);
    *layout = (struct layout){layout->json, layout->room, layout->was_cut || layout->hidden,
                              .gone = layout->gone, .come = layout->come};
}

static void begin_file(struct layout *layout)
{
    if (!layout->in_file)
        dsh_jsonf(layout->json, "{'lines':[");
    layout->in_file = true;
}

/* Git puts a name with unusual bytes in quotes, and a tab after one that has a space. */
static void take_path(struct layout *layout, const char *name)
{
    g_autofree char *inner = g_strndup(name + (*name == '"'), strcspn(name, "\t"));

    if (*name == '"' && g_str_has_suffix(inner, "\""))
        inner[strlen(inner) - 1] = '\0';
    g_autofree char *path = *name == '"' ? g_strcompress(inner) : g_strdup(inner);
    bool has_side = g_str_has_prefix(path, "a/") || g_str_has_prefix(path, "b/");

    if (dsh_same(path, "/dev/null"))
        return;
    g_free(layout->path);
    layout->path = g_strdup(path + (has_side ? strlen("a/") : 0));
}

/* Reads "START,COUNT", in which the count is 1 if it is left out. */
static void take_range(const char *text, int64_t *start, int64_t *count)
{
    char *end;

    *start = strtol(text ? text + 1 : "", &end, 10);
    *start = CLAMP(*start, 0, INT32_MAX);
    *count = *end == ',' ? strtol(end + 1, NULL, 10) : 1;
}

static void take_header(struct layout *layout, const char *line)
{
    bool is_first = g_str_has_prefix(line, "diff ");

    if (is_first || (g_str_has_prefix(line, "--- ") && layout->has_hunk))
        end_file(layout);
    flush_run(layout);
    begin_file(layout);
    if (is_first) {
        const char *name = g_strrstr(line, " \"b/") ?: g_strrstr(line, " b/");

        take_path(layout, name ? name + 1 : "");
    } else if (g_str_has_prefix(line, "--- ") || g_str_has_prefix(line, "+++ ")) {
        take_path(layout, line + strlen("--- "));
    } else if (g_str_has_prefix(line, "@@ -")) {
        take_range(strchr(line, '-'), &layout->old, &layout->old_left);
        take_range(strchr(line, '+'), &layout->new, &layout->new_left);
        layout->has_hunk = true;
        write_line(layout, '@', dsh_str_of(line), NULL);
    } else if (*line && !g_str_has_prefix(line, "index ")) {
        write_line(layout, '\\', dsh_text_trim(dsh_str_of(line + (*line == '\\'))), NULL);
    }
}

static void take_line(struct layout *layout, dsh_str line)
{
    char sign = line.len ? *line.ptr : ' ';
    dsh_str text = {line.ptr + (line.len > 0), line.len - (line.len > 0)};
    bool in_hunk = layout->old_left > 0 || layout->new_left > 0;

    if (!in_hunk || (sign != ' ' && sign != '-' && sign != '+')) {
        g_autofree char *header = g_strndup(line.ptr, line.len);

        take_header(layout, header);
        return;
    }
    if (sign == ' ' || (sign == '-' && layout->come->len))
        flush_run(layout);
    layout->old_left -= sign != '+';
    layout->new_left -= sign != '-';
    if (sign == ' ')
        write_line(layout, sign, text, NULL);
    else
        g_array_append_val(sign == '-' ? layout->gone : layout->come, text);
}

bool dsh_diff_layout(dsh_str patch, size_t max_lines, dsh_buf *json)
{
    g_autoptr(GArray) gone = g_array_new(false, false, sizeof(dsh_str));
    g_autoptr(GArray) come = g_array_new(false, false, sizeof(dsh_str));
    struct layout layout = {json, max_lines, .gone = gone, .come = come};

    dsh_jsonf(json, "[");
    for (dsh_str line; dsh_text_next_line(&patch, &line);)
        take_line(&layout, line);
    end_file(&layout);
    dsh_jsonf(json, "]");
    return layout.was_cut;
}

cJSON *dsh_diff_files(const char *patch)
{
    DSH_BUF(json);

    dsh_diff_layout(dsh_str_of(patch), SIZE_MAX, &json);
    return dsh_json_tree(json.str);
}

void dsh_diff_join(dsh_buf *patch, const cJSON *files)
{
    DSH_JSON_EACH(file, files) {
        g_autofree char *path = g_strescape(dsh_json_string(file, "path", ""), NULL);
        const char *note = dsh_json_string(file, "note", NULL);

        dsh_buf_printf(patch, "diff --git \"a/%s\" \"b/%s\"\n", path, path);
        if (note)
            dsh_buf_printf(patch, "\\ %s (%s)\n", dsh_json_string(file, "status", ""), note);
        dsh_buf_puts(patch, dsh_json_string(file, "patch", ""));
    }
}
