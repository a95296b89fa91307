/* `git status`: the branch, and the changed files of the space with their line counts. */
#include "scan.h"

enum {
    MAX_FILES = 2000, /* on each side */
    FEW_FILES = 40,
    MAX_STATUS_BYTES = 16 << 20,
};

static const char *after_words(const char *line, int count)
{
    while (count-- > 0 && strchr(line, ' '))
        line = strchr(line, ' ') + 1;
    return line;
}

static const char *in_space(const struct scan *scan, const char *path)
{
    return path && g_str_has_prefix(path, scan->prefix) ? path + strlen(scan->prefix) : NULL;
}

static void read_header(struct status *status, const char *line)
{
    const char *value = after_words(line, 2);

    if (g_str_has_prefix(line, "# branch.oid ") && !dsh_same(value, "(initial)"))
        status->head = value;
    if (g_str_has_prefix(line, "# branch.head ") && !dsh_same(value, "(detached)"))
        status->branch = value;
    if (g_str_has_prefix(line, "# branch.upstream "))
        status->upstream = value;
    if (g_str_has_prefix(line, "# branch.ab ")) {
        status->ahead = g_ascii_strtoll(value, NULL, 10);
        status->behind =
            g_ascii_strtoll(value + strcspn(value, "-") + !!strchr(value, '-'), NULL, 10);
    }
}

/* The formats are those of git-status(1), "Porcelain Format Version 2". */
static struct entry read_entry(const char *line, dsh_str *rest)
{
    switch (strnlen(line, 3) == 3 ? *line : 0) {
    case '1':
        return (struct entry){after_words(line, 8), NULL, line[2], line[3]};
    case '2':
        return (struct entry){after_words(line, 9), dsh_git_next_field(rest), line[2], line[3]};
    case 'u':
        return (struct entry){after_words(line, 10), NULL, '.', 'U'};
    case '?':
        return (struct entry){after_words(line, 1), NULL, '.', '?'};
    default:
        return (struct entry){0};
    }
}

int status_read(struct status *status, const struct scan *scan)
{
    status->entries = g_array_new(false, false, sizeof(struct entry));
    /* To see inside a submodule, git would run there, under that repository's config. */
    const dsh_git_process *output = scan_git(
        scan,
        DSH_LIST("status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--find-renames",
                 "--untracked-files=all", "--ignore-submodules=dirty", "--", "."),
        MAX_STATUS_BYTES);

    if (!output)
        return -1;
    status->truncated = output->truncated;
    dsh_str rest = output->out->str;

    for (const char *line; (line = dsh_git_next_field(&rest));) {
        struct entry entry = read_entry(line, &rest);

        read_header(status, line);
        entry.path = in_space(scan, entry.path);
        entry.old_path = in_space(scan, entry.old_path);
        if (entry.path)
            g_array_append_val(status->entries, entry);
    }
    return 0;
}

void status_clear(struct status *status)
{
    g_clear_pointer(&status->entries, g_array_unref);
}

struct totals {
    int64_t added, removed;
    bool truncated;
};

/* Naming a few changed files spares git a second look at all the others. */
static char **numstat_words(const struct status *status, bool staged)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_addv(
        words, (const char **)DSH_LIST(SCAN_DIFF, "--numstat", "-z", staged ? "--cached" : "--"));
    for (guint i = 0; !staged && status->entries->len <= FEW_FILES && i < status->entries->len; i++)
        g_strv_builder_add(words, g_array_index(status->entries, struct entry, i).path);
    return g_strv_builder_end(words);
}

/* Maps each path to its line of --numstat: added, removed and the path, or - for binary. */
static int count_lines(const struct scan *scan, const struct status *status, bool staged,
                       GHashTable *counts, struct totals *totals)
{
    g_auto(GStrv) words = numstat_words(status, staged);
    const dsh_git_process *output = scan_git(scan, (const char *const *)words, MAX_STATUS_BYTES);

    if (!output)
        return -1;
    totals->truncated |= output->truncated;
    dsh_str rest = output->out->str;

    for (const char *line; (line = dsh_git_next_field(&rest));) {
        const char *first = strchr(line, '\t'), *second = first ? strchr(first + 1, '\t') : NULL;
        const char *path = second ? second + 1 : NULL;

        if (path && !*path && dsh_git_next_field(&rest))
            path = dsh_git_next_field(&rest); /* a rename gives both names as fields */
        if (path)
            g_hash_table_insert(counts, (char *)path, (char *)line);
    }
    return 0;
}

static const char *name_of(char letter)
{
    static const char letters[] = "ADRCTU?";
    static const char *const names[] = {"added",        "deleted",    "renamed",  "copied",
                                        "type_changed", "conflicted", "untracked"};
    const char *found = strchr(letters, letter);

    return found ? names[found - letters] : "modified";
}

static int write_side(const struct scan *scan, const struct status *status, bool staged,
                      struct totals *totals, dsh_buf *json)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    bool counted = false;

    dsh_jsonf(json, "%s:[", staged ? "staged" : "unstaged");
    for (guint i = 0, shown = 0; i < status->entries->len; i++) {
        const struct entry *entry = &g_array_index(status->entries, struct entry, i);
        char letter = (char)(staged ? entry->staged : entry->unstaged);

        if (letter == '.')
            continue;
        if (letter != '?' && !counted && count_lines(scan, status, staged, counts, totals) < 0)
            return -1;
        counted |= letter != '?';
        const char *line = g_hash_table_lookup(counts, entry->path) ?: "0\t0";
        int64_t added = g_ascii_strtoll(line, NULL, 10);
        int64_t removed = g_ascii_strtoll(strchr(line, '\t'), NULL, 10);

        totals->added += added;
        totals->removed += removed;
        totals->truncated |= ++shown > MAX_FILES;
        if (shown <= MAX_FILES)
            dsh_jsonf(json,
                      "{'path':%s,'old_path':%s,'status':%s,'added':%ld,'removed':%ld,'binary':%i}",
                      entry->path, strchr("RC", letter) ? entry->old_path : NULL, name_of(letter),
                      added, removed, *line == '-');
    }
    dsh_jsonf(json, "]");
    return 0;
}

static int status_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    SCAN(scan);
    STATUS(status);
    struct totals totals = {0};

    if (scan_begin(&scan, ctx, call, err) < 0)
        return -1;
    if (!scan.prefix) {
        dsh_jsonf(result, "{'repository':false,'staged':[],'unstaged':[]}");
        return 0;
    }
    if (status_read(&status, &scan) < 0)
        return -1;
    dsh_jsonf(result,
              "{'repository':true,'branch':%s,'head':%s,'upstream':%s,'ahead':%ld,'behind':%ld",
              status.branch, status.head, status.upstream, status.ahead, status.behind);
    if (write_side(&scan, &status, true, &totals, result) < 0 ||
        write_side(&scan, &status, false, &totals, result) < 0)
        return -1;
    dsh_jsonf(result, "'added':%ld,'removed':%ld,'truncated':%i}", totals.added, totals.removed,
              totals.truncated || status.truncated);
    return 0;
}

static void render_side(const cJSON *files, const char *title, dsh_buf *text)
{
    if (cJSON_GetArraySize(files))
        dsh_buf_printf(text, "%s:\n", title);
    DSH_JSON_EACH(file, files) {
        int64_t added = dsh_json_int(file, "added", 0), removed = dsh_json_int(file, "removed", 0);

        dsh_buf_printf(text, "  %-12s %s", dsh_json_string(file, "status", ""),
                       dsh_json_string(file, "path", ""));
        if (added || removed)
            dsh_buf_printf(text, "  +%ld -%ld", added, removed);
        dsh_buf_putc(text, '\n');
    }
}

static void status_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);
    const char *upstream = dsh_json_string(tree, "upstream", NULL);

    if (!dsh_json_bool(tree, "repository", false)) {
        dsh_buf_puts(text, "This folder is not in a git repository.\n");
        return;
    }
    dsh_buf_printf(text, "On %s", dsh_json_string(tree, "branch", "a detached HEAD"));
    if (upstream)
        dsh_buf_printf(text, ", %ld ahead of and %ld behind %s", dsh_json_int(tree, "ahead", 0),
                       dsh_json_int(tree, "behind", 0), upstream);
    dsh_buf_printf(text, ": +%ld -%ld\n", dsh_json_int(tree, "added", 0),
                   dsh_json_int(tree, "removed", 0));
    render_side(dsh_json_get(tree, "staged"), "Staged", text);
    render_side(dsh_json_get(tree, "unstaged"), "Not staged", text);
    if (dsh_json_bool(tree, "truncated", false))
        dsh_buf_puts(text, "More files have changed than are listed.\n");
}

const dsh_command_v1 status_command = {
    .name = "git status",
    .summary = "Show the branch and the changed files",
    .run = status_run,
    .render = status_render,
};
