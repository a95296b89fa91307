/* Lists of changed files, and git's own. */
#include "panes.h"

enum {
    MOST_FILES = 200,
    MOST_LINE_BYTES = 4000,
};

GtkWidget *section_new(const char *title)
{
    GtkWidget *box = styled(stack_new(2), "section");

    box_add(box, line_new(title, "section-title"));
    return box;
}

GtkWidget *change_new(struct app *app, const char *key, const cJSON *file, drawer *draw)
{
    const char *path = json_text(file, "path"), *status = json_text(file, "status");
    const char *note =
        dsh_json_string(file, "note", dsh_json_bool(file, "binary", false) ? "binary" : "");
    g_autofree char *own_key = g_strjoin(" ", key, path, NULL);
    GtkWidget *head = row_new(8);

    gtk_label_set_ellipsize(GTK_LABEL(box_add(head, expanded(line_new(path, "code")))),
                            PANGO_ELLIPSIZE_START);
    box_add(head, line_new(*note || dsh_same(status, "modified") ? note : status, "dim small"));
    box_add(head, counts_new(file));
    return fold_new(app, (struct fold){own_key, path, head, .draw = draw, .value = file});
}

/* One line of a minified file would hold up the window for seconds. */
static void shorten_lines(dsh_str patch, dsh_buf *shortened)
{
    while (patch.len) {
        const char *end = memchr(patch.ptr, '\n', patch.len);
        dsh_str line = {patch.ptr, end ? (size_t)(end - patch.ptr) : patch.len};
        dsh_str kept = dsh_text_head(line, MOST_LINE_BYTES);
        size_t taken = line.len + (end != NULL);

        dsh_buf_add(shortened, kept);
        if (kept.len < line.len)
            dsh_buf_printf(shortened, " … (%zu more bytes are not shown)", line.len - kept.len);
        dsh_buf_putc(shortened, '\n');
        patch = (dsh_str){patch.ptr + taken, patch.len - taken};
    }
}

static GtkWidget *draw_patch(UNUSED struct app *app, const cJSON *result)
{
    DSH_BUF(patch);

    shorten_lines(dsh_str_of(json_text(result, "diff")), &patch);
    g_autoptr(cJSON) diff = dsh_diff_files(patch.ptr);
    GtkWidget *box = diff_new(diff, false);

    if (dsh_json_bool(result, "truncated", false))
        box_add(box, line_new("Only the start of this diff is shown.", "dim small"));
    return box;
}

static GtkWidget *load_patch(struct app *app, const cJSON *file, bool is_staged)
{
    cJSON *args = json_new("{'path':%s,'staged':%i}", json_text(file, "path"), is_staged);

    return loaded_new(app, (dsh_order){"git diff", args, .scope = DSH_TO_READ}, draw_patch);
}

static GtkWidget *draw_staged(struct app *app, const cJSON *file)
{
    return load_patch(app, file, true);
}

static GtkWidget *draw_unstaged(struct app *app, const cJSON *file)
{
    return load_patch(app, file, false);
}

static GtkWidget *side_new(struct app *app, const char *title, const cJSON *files, drawer *draw)
{
    int count = cJSON_GetArraySize(files), shown = 0;
    g_autofree char *rest = g_strdup_printf("%d more files are not listed", count - MOST_FILES);
    GtkWidget *section = count ? section_new(title) : NULL;

    DSH_JSON_EACH(file, files)
        if (shown++ < MOST_FILES)
            box_add(section, change_new(app, title, file, draw));
    if (count > MOST_FILES)
        box_add(section, line_new(rest, "dim small"));
    return section;
}

static GtkWidget *distance_new(const cJSON *git, const char *direction)
{
    int64_t commits = dsh_json_int(git, direction, 0);
    g_autofree char *text = g_strdup_printf("%ld %s", commits, direction);

    return commits ? word_new(text, "chip") : NULL;
}

GtkWidget *git_new(struct app *app, const cJSON *git)
{
    GtkWidget *box = stack_new(0), *section = box_add(box, section_new("Git"));

    if (!dsh_json_bool(git, "repository", false)) {
        box_add(section, line_new("This folder is in no repository.", "dim"));
        return box;
    }
    GtkWidget *branch = box_add(section, row_new(8));

    box_add(branch, line_new(dsh_json_string(git, "branch", "Detached"), "title"));
    box_add(branch, distance_new(git, "ahead"));
    box_add(branch, distance_new(git, "behind"));
    box_add(branch, expanded(row_new(0)));
    box_add(branch, counts_new(git));
    if (dsh_json_bool(git, "truncated", false))
        box_add(section, notice_new("More has changed than can be listed here.", "warning"));
    box_add(box, side_new(app, "Staged", dsh_json_get(git, "staged"), draw_staged));
    box_add(box, side_new(app, "Not staged", dsh_json_get(git, "unstaged"), draw_unstaged));
    if (gtk_widget_get_last_child(box) == section)
        box_add(section, line_new("Nothing has changed.", "dim"));
    return box;
}
