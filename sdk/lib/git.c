#include <dshlib/file.h>
#include <dshlib/git.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
    COMPLAINT_BYTES = 1000,
    MAX_NOTE_BYTES = 8192,
    MAX_MARKED_BYTES = 8 << 20,
    CONFLICT_FILES_SHOWN = 20,
    SIDE_LINES_SHOWN = 12,
    LINE_BYTES_SHOWN = 500, /* a longer one is left out, since a cut could split a secret */
    CONFLICT_BYTES_SHOWN = 16 << 10,
};

dsh_git_process *dsh_git_finish(dsh_git_process *process)
{
    return process && process->finish(process) == 0 ? process : NULL;
}

const char *dsh_git_line(const dsh_git_process *process)
{
    if (process && process->out->len && process->out->ptr[process->out->len - 1] == '\n')
        dsh_buf_set_len(process->out, process->out->len - 1);
    return process ? process->out->ptr : NULL;
}

const char *dsh_git_complaint(const dsh_git_process *process)
{
    char *text = dsh_op_own(process->op, g_utf8_make_valid(process->err->ptr, -1), g_free);

    return *g_strstrip(text) ? dsh_text_tail(dsh_str_of(text), COMPLAINT_BYTES).ptr
                             : dsh_op_printf(process->op, "exit code %d", process->code);
}

const char *dsh_git_next_field(dsh_str *rest)
{
    const char *field = rest->ptr, *end = memchr(rest->ptr, '\0', rest->len);

    if (!end)
        return NULL;
    *rest = (dsh_str){end + 1, rest->len - (size_t)(end + 1 - field)};
    return field;
}

void dsh_git_add_field(dsh_buf *fields, const char *text)
{
    dsh_buf_add(fields, (dsh_str){text, strlen(text) + 1});
}

int dsh_git_contains(dsh_git_checkout *checkout, const char *tip, const char *commit)
{
    if (dsh_same(tip, commit))
        return 1;
    const dsh_git_process *answer = dsh_git_run(
        checkout, DSH_LIST("merge-base", "--is-ancestor", commit, tip), .flags = DSH_GIT_MAY_FAIL);

    return answer ? answer->code == 0 : -1;
}

/* Git drops the line ends at the end, and no others: a folder's name may have one. */
static const char *read_note(dsh_op *op, const char *folder, const char *file, int flags)
{
    DSH_FD(fd) = open(dsh_op_printf(op, "%s/%s", folder, file),
                      O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    dsh_buf *text = dsh_op_buf(op);

    if (fd < 0 || dsh_fd_read(fd, MAX_NOTE_BYTES, text) < 0)
        return NULL;
    dsh_str note = text->str;

    while (note.len && (note.ptr[note.len - 1] == '\n' || note.ptr[note.len - 1] == '\r'))
        note.len--;
    return dsh_op_copy(op, note);
}

const char *dsh_git_note(dsh_op *op, const char *folder, const char *file)
{
    return read_note(op, folder, file, O_NOFOLLOW);
}

static const char *read_path(dsh_op *op, const char *folder, const char *file, int flags)
{
    const char *prefix = g_ascii_strcasecmp(file, ".git") == 0 ? "gitdir: " : "";
    const char *note = read_note(op, folder, file, flags);

    if (!note)
        return NULL;
    if (!g_str_has_prefix(note, prefix)) {
        errno = EINVAL;
        return NULL;
    }
    const char *path = note + strlen(prefix);

    return *path == '/' ? path : dsh_op_printf(op, "%s/%s", folder, path);
}

const char *dsh_git_named_path(dsh_op *op, const char *folder, const char *file)
{
    return read_path(op, folder, file, 0);
}

const char *dsh_git_pointer(dsh_op *op, const char *folder, const char *file)
{
    const char *path = read_path(op, folder, file, O_NOFOLLOW);

    return path ? dsh_op_own(op, realpath(path, NULL), free) : NULL;
}

dsh_git_snapshot *dsh_git_scanned(dsh_git_snapshot *scan)
{
    return scan && scan->end(scan, NULL, NULL) == 0 ? scan : NULL;
}

static bool starts_with(dsh_str line, const char *prefix)
{
    return dsh_str_is((dsh_str){line.ptr, MIN(line.len, strlen(prefix))}, prefix);
}

/* Appends each stretch between markers, under its place. Returns whether there was one. */
static bool add_marked_lines(dsh_buf *out, const char *path, dsh_str text, const char *opening)
{
    size_t start = out->len, number = 0, on_this_side = 0;
    bool is_inside = false;

    for (dsh_str line; dsh_text_next_line(&text, &line) && out->len < CONFLICT_BYTES_SHOWN;) {
        bool opens = starts_with(line, opening), closes = starts_with(line, ">>>>>>> ");

        number++;
        if (opens)
            dsh_buf_printf(out, "%s:%zu:\n", path, number);
        is_inside |= opens;
        on_this_side = opens || closes || starts_with(line, "=======") ? 0 : on_this_side + 1;
        if (is_inside && on_this_side <= SIDE_LINES_SHOWN)
            dsh_buf_printf(
                out, "%.*s\n",
                DSH_STR_ARG(line.len > LINE_BYTES_SHOWN ? dsh_str_of("[a long line]") : line));
        else if (is_inside && on_this_side == SIDE_LINES_SHOWN + 1)
            dsh_buf_puts(out, "[more lines]\n");
        is_inside &= !closes;
    }
    return out->len > start;
}

const char *dsh_git_conflict_lines(dsh_git_store *store, const char *ours, const char *theirs)
{
    dsh_op *op = store->op;
    const char *tree = store->marked(store, ours, theirs);
    const char *opening = dsh_op_printf(op, "<<<<<<< %s", ours);
    DSH_BUF(lines);
    size_t shown = 0;

    for (; shown < MIN(store->conflicts->len, CONFLICT_FILES_SHOWN) &&
           lines.len < CONFLICT_BYTES_SHOWN;
         shown++) {
        const char *path = store->conflicts->items[shown];
        dsh_git_leaf leaf;
        DSH_BUF(text);

        if (store->find(store, tree, path, &leaf) < 0 ||
            (leaf.mode && leaf.mode != DSH_GIT_SUBMODULE &&
             store->blob(store, path, leaf.id, MAX_MARKED_BYTES, &text) < 0))
            return NULL;
        if (!add_marked_lines(&lines, path, text.str, opening))
            dsh_buf_printf(&lines,
                           "%s: both sides changed it as a whole: it is not text, or one side "
                           "added, moved or deleted it\n",
                           path);
    }
    if (shown < store->conflicts->len)
        dsh_buf_printf(&lines, "[%zu more files]\n", store->conflicts->len - shown);
    return dsh_op_own(op, g_strchomp(g_utf8_make_valid(lines.ptr, (gssize)lines.len)), g_free);
}

dsh_git_changes *dsh_changes_new(dsh_op *op)
{
    return dsh_op_vector(op, dsh_git_changes);
}

void dsh_changes_add(dsh_git_changes *changes, const char *path, dsh_git_leaf before,
                     dsh_git_leaf after)
{
    DSH_PUSH(changes, (dsh_git_change){path, before, after});
}

dsh_names *dsh_changes_paths(dsh_op *op, const dsh_git_changes *changes)
{
    dsh_names *paths = dsh_op_names(op);

    DSH_EACH(change, changes)
        dsh_names_add(paths, change->path);
    return paths;
}

dsh_names *dsh_git_settings(const dsh_git_process *listing)
{
    if (!listing)
        return NULL;
    dsh_names *settings = dsh_op_names(listing->op);
    dsh_str rest = listing->out->str;

    for (const char *line; (line = dsh_git_next_field(&rest));) {
        size_t length = strcspn(line, "\n");

        dsh_names_add(settings, dsh_op_copy(listing->op, (dsh_str){line, length}));
        dsh_names_add(settings, line[length] ? line + length + 1 : "true");
    }
    return settings;
}
