#include "index.h"
#include "tips.h"
#include <fcntl.h>

#define SOURCE "source-index" /* in the base: the real index that its own was made from */
#define EMPTY_BLOB_SHA1 "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
#define EMPTY_BLOB_SHA256 "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
#define LITERAL "GIT_LITERAL_PATHSPECS=1"

enum {
    LOCK_PATIENCE_MS = 1000,
    LOCK_POLL_MS = 5,
};

/* From each path to its records: "TAG MODE ID STAGE", a tab, the path and a NUL, for each stage. */
static GHashTable *list_entries(const struct sides *sides, dsh_git_process *listing)
{
    GHashTable *entries = dsh_git_finish(listing) ? dsh_op_table(sides->op) : NULL;
    dsh_str rest = entries ? listing->out->str : dsh_str_of("");

    for (const char *record; (record = dsh_git_next_field(&rest));) {
        const char *path = strchrnul(record, '\t') + 1;

        if (!g_hash_table_contains(entries, path))
            g_hash_table_insert(entries, (char *)path, (char *)record);
    }
    return entries;
}

/* The records of one path follow each other. */
static dsh_str records_of(GHashTable *entries, const char *path)
{
    const char *first = g_hash_table_lookup(entries, path), *end = first;

    while (end && *end && dsh_same(strchrnul(end, '\t') + 1, path))
        end += strlen(end) + 1;
    return (dsh_str){first ?: "", (size_t)(end - first)};
}

static dsh_git_process *start_listing(const struct sides *sides, const char *index)
{
    return dsh_git_start(sides->checkout, DSH_LIST("ls-files", "--stage", "-t", "-z"),
                         .index = index, .flags = DSH_GIT_OFFLINE);
}

static bool names_empty_blob(const char *record)
{
    return strstr(record, EMPTY_BLOB_SHA1) || strstr(record, EMPTY_BLOB_SHA256);
}

struct difference {
    dsh_buf *removed, *added; /* as update-index --index-info takes them */
    dsh_buf *skipped;         /* the paths that lie outside a sparse checkout */
    dsh_buf *blobs;           /* the ids that the repository must have, a line each */
    GHashTable *empty;        /* new and empty, or only meant to be added */
};

static void add_difference(const struct difference *difference, const char *path, dsh_str before,
                           dsh_str after)
{
    const char *any = before.len ? before.ptr : after.ptr;
    const char *id = any + strlen("H 100644 ");

    dsh_buf_printf(difference->removed, "0 %.*s\t", (int)strcspn(id, " "), id);
    dsh_git_add_field(difference->removed, path);
    if (after.len && *after.ptr == 'S')
        dsh_git_add_field(difference->skipped, path);
    if (!before.len && names_empty_blob(any))
        g_hash_table_add(difference->empty, (char *)path);
    for (const char *record; (record = dsh_git_next_field(&after));) {
        id = record + strlen("H 100644 ");
        dsh_git_add_field(difference->added, record + strlen("H "));
        if (*record != 'S' && !g_str_has_prefix(record + 1, " 160000") && !names_empty_blob(record))
            dsh_buf_printf(difference->blobs, "%.*s\n", (int)strcspn(id, " "), id);
    }
}

/* An editor that shows git's status holds the lock for a moment, again and again. */
static void let_lock_pass(const struct sides *sides)
{
    for (int waited = 0; waited < LOCK_PATIENCE_MS && file_exists(sides->real, "index.lock");
         waited += LOCK_POLL_MS)
        dsh_wait_fd(-1, 0, LOCK_POLL_MS, NULL, NULL);
}

static int update(const struct sides *sides, const char *index, const char *option, dsh_str input)
{
    if (!input.len)
        return 0;
    let_lock_pass(sides);
    bool takes_paths = !dsh_same(option, "--index-info");

    return dsh_git_run(sides->checkout,
                       DSH_LIST("update-index", "-z", option, takes_paths ? "--stdin" : NULL),
                       .input = input, .index = index, .flags = DSH_GIT_OFFLINE)
               ? 0
               : -1;
}

/* What `git add -N` has named is listed as an empty file, and must not be staged as one. */
static int export_intents(const struct sides *sides, const char *index, GHashTable *empty)
{
    if (!g_hash_table_size(empty))
        return 0;
    const dsh_git_process *meant = dsh_git_run(
        sides->checkout,
        DSH_LIST("diff-files", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules"),
        .index = index, .flags = DSH_GIT_OFFLINE);
    dsh_str rest = meant ? meant->out->str : dsh_str_of("");
    DSH_BUF(paths);

    for (const char *path; (path = dsh_git_next_field(&rest));)
        if (g_hash_table_contains(empty, path))
            dsh_git_add_field(&paths, path);
    if (!meant || update(sides, NULL, "--force-remove", paths.str) < 0)
        return -1;
    if (paths.len &&
        !dsh_git_run(sides->checkout,
                     DSH_LIST("add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"),
                     .input = paths.str, .env = DSH_LIST(LITERAL), .flags = DSH_GIT_MAY_FAIL))
        return -1;
    return 0;
}

static int check_blobs(const struct sides *sides, dsh_git_process *check)
{
    const char *types = dsh_git_line(dsh_git_finish(check));

    if (types && strstr(types, "missing"))
        return dsh_op_fail(sides->op, "git_error", "the index names a file that git does not have");
    return types ? 0 : -1;
}

static const char *in_checkout(const struct sides *sides, const char *path)
{
    return dsh_op_printf(sides->op, "%s/%s", plan_place(sides->plan, "top"), path);
}

/* Git goes on with a switch or a stash when it cannot change a file. The next `git add -A` would
 * then commit the old content as if it were new work. */
static void tell_left_behind(const struct sides *sides, const char *index, const dsh_names *changed,
                             GHashTable *entries)
{
    GHashTable *read_only = dsh_op_table(sides->op);
    dsh_names *left = dsh_op_names(sides->op);

    DSH_EACH(path, changed) {
        const char *whole = in_checkout(sides, *path);

        if (plan_mode(sides->plan, whole) != MODE_READ)
            continue;
        if (g_hash_table_contains(entries, *path))
            g_hash_table_add(read_only, (char *)*path);
        else if (g_file_test(whole, G_FILE_TEST_EXISTS))
            dsh_names_add(left, *path);
    }
    const dsh_git_process *differing =
        g_hash_table_size(read_only)
            ? dsh_git_run(sides->checkout,
                          DSH_LIST("diff-files", "-z", "--name-only", "--ignore-submodules"),
                          .index = index, .flags = DSH_GIT_OFFLINE)
            : NULL;
    dsh_str rest = differing ? differing->out->str : dsh_str_of("");

    for (const char *path; (path = dsh_git_next_field(&rest));)
        if (g_hash_table_contains(read_only, path))
            dsh_names_add(left, path);
    if (left->len)
        tell(sides->watcher,
             "git: the index changed for files that are read-only to commands, and those are as "
             "they were: %s. If git was to change them, as in a switch, merge or stash, do not add "
             "or commit them. Finish the change with escalate: `git restore` each that is tracked, "
             "and delete the rest.",
             dsh_names_line(sides->op, left));
}

static int export_difference(const struct sides *sides, const struct index_export *export)
{
    dsh_op *op = sides->op;
    const char *index = export->path;
    GHashTable *after = list_entries(sides, export->after);
    GHashTable *before = after ? list_entries(sides, export->before) : NULL;
    const struct difference difference = {dsh_op_buf(op), dsh_op_buf(op), dsh_op_buf(op),
                                          dsh_op_buf(op), dsh_op_table(op)};

    if (!before)
        return -1;
    const dsh_names *paths = tips_names(op, (GHashTable *[]){before, after, NULL});
    dsh_names *changed = dsh_op_names(op);

    DSH_EACH(path, paths)
        if (!dsh_str_equal(records_of(before, *path), records_of(after, *path)))
            dsh_names_add(changed, *path);
    DSH_EACH(path, changed)
        add_difference(&difference, *path, records_of(before, *path), records_of(after, *path));
    if (!difference.removed->len)
        return 0;
    dsh_buf_add(difference.removed, difference.added->str);
    dsh_git_process *check =
        dsh_git_start(sides->checkout, DSH_LIST("cat-file", "--batch-check=%(objecttype)"),
                      .input = difference.blobs->str, .flags = DSH_GIT_OFFLINE);

    /* Writing an index can make git hash a file, through a filter that lies in the space. */
    if (sides->checkout->run_filters_in(sides->checkout, NULL) < 0 ||
        check_blobs(sides, check) < 0 ||
        update(sides, NULL, "--index-info", difference.removed->str) < 0 ||
        update(sides, NULL, "--skip-worktree", difference.skipped->str) < 0)
        return -1;
    if (sides->plan)
        tell_left_behind(sides, index, changed, after);
    return export_intents(sides, index, difference.empty);
}

struct index_export index_export_begin(const struct sides *sides)
{
    dsh_op *op = sides->op;
    struct index_export export = {.own = side_load(sides, sides->own, "index")};
    int scratch = dsh_disk_open(op, op->scratch);

    if (side_same(export.own, side_load(sides, sides->base, "index")))
        return export;
    export.path = dsh_op_printf(op, "%s/own-index", op->scratch);
    if (scratch < 0 || side_store(sides, scratch, "own-index", export.own) < 0)
        return export;
    export.before = start_listing(sides, dsh_op_printf(op, "%s/index", sides->base_path));
    export.after = start_listing(sides, export.path);
    return export;
}

int index_export_end(const struct sides *sides, const struct index_export *export)
{
    if (!export->path)
        return 0;
    if (export_difference(sides, export) < 0)
        return -1;
    return side_store(sides, sides->base, "index", export->own);
}

static bool is_split(const struct sides *sides)
{
    const dsh_names *names = dsh_disk_list(sides->op, sides->real, ".");

    for (size_t i = 0; names && i < names->len; i++)
        if (g_str_has_prefix(names->items[i], "sharedindex."))
            return true;
    return false;
}

static int adapt(const struct sides *sides, const char *index, const dsh_names *hidden)
{
    dsh_names *args = dsh_op_names(sides->op);
    bool split = is_split(sides);

    if (!split && !hidden->len)
        return 0;
    for (const char *const *word = DSH_LIST("ls-files", "-z", "--"); *word; word++)
        dsh_names_add(args, *word);
    dsh_names_extend(args, hidden);
    dsh_names_add(args, NULL);
    const dsh_git_process *tracked =
        sides->checkout->run_filters_in(sides->checkout, NULL) < 0
            ? NULL
            : dsh_git_run(sides->checkout, args->items, .index = index, .env = DSH_LIST(LITERAL));

    if (!tracked || (!split && !tracked->out->len))
        return tracked ? 0 : -1;
    return dsh_git_run(sides->checkout,
                       DSH_LIST("-c", "core.splitIndex=false", "update-index", "--no-split-index",
                                "--skip-worktree", "-z", "--stdin"),
                       .input = hidden->len ? tracked->out->str : dsh_str_of(""), .index = index)
               ? 0
               : -1;
}

int index_import(const struct sides *sides, const dsh_names *hidden, bool afresh)
{
    dsh_op *op = sides->op;
    struct stat info = {0};
    int scratch = dsh_disk_open(op, op->scratch);

    fstatat(sides->real, "index", &info, 0);
    const dsh_buf *real = side_load(sides, sides->real, "index");

    if (!afresh && side_same(real, side_load(sides, sides->base, SOURCE)))
        return 0;
    /* Git looks again at each file that is no older than the index, so a copy keeps its time. */
    const struct timespec times[] = {info.st_atim, info.st_mtim};

    if (scratch < 0 || side_store(sides, scratch, "index", real) < 0)
        return -1;
    utimensat(scratch, "index", times, 0);
    if (real && adapt(sides, dsh_op_printf(op, "%s/index", op->scratch), hidden) < 0)
        return -1;
    const dsh_buf *copy = side_load(sides, scratch, "index");

    if (side_store(sides, sides->own, "index", copy) < 0 ||
        side_store(sides, sides->base, "index", copy) < 0)
        return -1;
    utimensat(sides->own, "index", times, AT_SYMLINK_NOFOLLOW);
    return side_store(sides, sides->base, SOURCE, real);
}
