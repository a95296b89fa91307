#include "snapshot.h"
#include <stdlib.h>

struct survey {
    dsh_git_survey handle;
    dsh_git_process *status;
};

struct snapshot {
    dsh_git_snapshot handle;
    dsh_git_survey *survey;
    GHashTable *flags; /* lines of `ls-files -v`, by path; NULL until they are needed */
    dsh_file_stamp index_stamp;
};

static struct snapshot *snapshot_of(dsh_git_snapshot *handle)
{
    return (struct snapshot *)handle;
}

/* Splits `count` words off a line, and returns the rest. */
static const char *take_words(dsh_op *op, const char *line, const char **words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(line, " \t");

        words[i] = dsh_op_copy(op, (dsh_str){line, length});
        line += length + !!line[length];
    }
    return line;
}

static dsh_git_leaf leaf_of(const char *mode, const char *id)
{
    unsigned bits = strtoul(mode, NULL, 8);

    return (dsh_git_leaf){bits, bits ? id : NULL};
}

static void survey_tracked(dsh_op *op, const char *line, dsh_git_survey *survey)
{
    enum {
        STATES = 1,
        HEAD_MODE = 3,
        INDEX_MODE,
        DISK_MODE,
        HEAD_ID,
        INDEX_ID,
        WORDS
    };
    const char *words[WORDS], *path = take_words(op, line, words, WORDS);
    dsh_git_leaf index = leaf_of(words[INDEX_MODE], words[INDEX_ID]);
    dsh_git_leaf disk = leaf_of(words[DISK_MODE], "");

    if (words[STATES][0] != '.')
        dsh_changes_add(survey->staged, path, leaf_of(words[HEAD_MODE], words[HEAD_ID]), index);
    if (g_str_has_suffix(words[STATES], "."))
        return;
    if (disk.mode == DSH_GIT_SUBMODULE)
        dsh_names_add(survey->nested, path);
    else
        dsh_changes_add(survey->unstaged, path, index, disk);
}

static void survey_header(dsh_op *op, const char *line, dsh_git_survey *survey)
{
    const char *words[2], *value = take_words(op, line, words, 2);

    if (dsh_same(words[1], "branch.oid"))
        survey->head = dsh_same(value, "(initial)") ? NULL : value;
    else if (dsh_same(words[1], "branch.head"))
        survey->ref =
            dsh_same(value, "(detached)") ? "HEAD" : dsh_op_printf(op, "refs/heads/%s", value);
}

static int survey_end(dsh_git_survey *survey)
{
    dsh_git_process *scan = ((struct survey *)survey)->status;

    if (!dsh_git_finish(scan))
        return -1;
    dsh_op *op = scan->op;
    dsh_str rest = scan->out->str;
    const char *words[10];

    for (const char *line; (line = dsh_git_next_field(&rest));) {
        if (!*line || !line[1])
            continue;
        if (*line == '#')
            survey_header(op, line, survey);
        else if (*line == '1')
            survey_tracked(op, line, survey);
        else if (*line == 'u')
            dsh_names_add(survey->unmerged, take_words(op, line, words, 10));
        else if (*line == '!')
            dsh_names_add(survey->ignored, line + 2);
        else if (g_str_has_suffix(line, "/"))
            dsh_names_add(survey->nested, line + 2);
        else
            dsh_changes_add(survey->unstaged, line + 2, (dsh_git_leaf){0},
                            (dsh_git_leaf){DSH_GIT_FILE, ""});
    }
    return 0;
}

static dsh_git_survey *start_status(dsh_git_checkout *checkout, const char *untracked,
                                    bool with_ignored)
{
    dsh_op *op = checkout->op;
    struct survey *survey = dsh_op_new(op, struct survey);

    survey->handle = (dsh_git_survey){NULL,
                                      "HEAD",
                                      dsh_changes_new(op),
                                      dsh_changes_new(op),
                                      dsh_op_names(op),
                                      dsh_op_names(op),
                                      dsh_op_names(op),
                                      survey_end};
    /* "dirty" keeps git from running in a nested repository, whose config is not to be trusted. */
    survey->status = dsh_git_start(checkout, DSH_LIST("status", "--porcelain=v2", "-z", "--branch",
                                                      "--no-ahead-behind", "--no-renames",
                                                      "--ignore-submodules=dirty", untracked,
                                                      with_ignored ? "--ignored=matching" : NULL));
    return survey->status ? &survey->handle : NULL;
}

dsh_git_survey *survey_begin(dsh_git_checkout *checkout, bool with_ignored)
{
    return start_status(checkout, "-unormal", with_ignored);
}

/* `git hash-object` would disagree with `git add` over a file that is stored with CRLF, so this
 * goes through a small index that has the files' present entries. */
int snapshot_hash(dsh_git_checkout *checkout, dsh_git_changes *changes)
{
    dsh_op *op = checkout->op;
    const char *index = dsh_op_scratch_file(op);
    dsh_git_changes *seeds = dsh_changes_new(op);
    GHashTable *by_path = dsh_op_table(op);
    DSH_BUF(paths);

    if (!changes->len)
        return 0;
    DSH_EACH(change, changes) {
        if (change->before.mode && change->before.mode != DSH_GIT_SUBMODULE)
            dsh_changes_add(seeds, change->path, (dsh_git_leaf){0}, change->before);
        dsh_git_add_field(&paths, change->path);
        g_hash_table_insert(by_path, (char *)change->path, change);
        change->after = (dsh_git_leaf){0};
    }
    if (index_apply(checkout, index, seeds, DSH_GIT_SMALL_INDEX) < 0 ||
        !dsh_git_run(checkout,
                     DSH_LIST("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
                     paths.str, index, .flags = DSH_GIT_SMALL_INDEX))
        return -1;
    const dsh_git_process *listing = dsh_git_run(checkout, DSH_LIST("ls-files", "-s", "-z"),
                                                 .index = index, .flags = DSH_GIT_SMALL_INDEX);

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    for (const char *line, *words[3]; (line = dsh_git_next_field(&rest));) {
        dsh_git_change *change = g_hash_table_lookup(by_path, take_words(op, line, words, 3));

        if (change)
            change->after = leaf_of(words[0], words[1]);
    }
    return 0;
}

static bool index_changed(dsh_git_snapshot *snapshot)
{
    return dsh_file_changed(
        dsh_op_printf(snapshot->store->op, "%s/index", snapshot->checkout->git_dir),
        &snapshot_of(snapshot)->index_stamp);
}

static int set_index(dsh_git_snapshot *snapshot, const dsh_git_changes *staged,
                     const dsh_names *unmerged)
{
    dsh_git_store *store = snapshot->store;

    if (unmerged->len)
        return dsh_op_fail(store->op, "local_busy",
                           "%s has unresolved conflicts in %s; resolve them, then try again",
                           snapshot->checkout->name, dsh_names_line(store->op, unmerged));
    snapshot->trees.head = store_tree_of(store, snapshot->head);
    snapshot->trees.index = tree_patch(store, snapshot->trees.head, staged);
    return snapshot->trees.index ? 0 : -1;
}

static int set_files(dsh_git_snapshot *snapshot, const dsh_git_changes *unstaged,
                     const dsh_git_changes *known, const dsh_git_changes *forced)
{
    dsh_git_store *store = snapshot->store;
    dsh_git_changes *unhashed = dsh_changes_new(store->op), *settled = dsh_changes_new(store->op);
    GHashTable *seen = dsh_op_table(store->op);
    dsh_git_leaf indexed;

    DSH_EACH(change, known) {
        g_hash_table_add(seen, (char *)change->path);
        DSH_PUSH(settled, *change);
    }
    DSH_EACH(change, forced) {
        if (tree_find(store, snapshot->trees.index, change->path, &indexed) < 0)
            return -1;
        g_hash_table_add(seen, (char *)change->path);
        dsh_changes_add(unhashed, change->path, indexed, indexed);
    }
    DSH_EACH(change, unstaged)
        if (!g_hash_table_contains(seen, change->path))
            DSH_PUSH(change->after.mode ? unhashed : settled, *change);
    if (snapshot_hash(snapshot->checkout, unhashed) < 0)
        return -1;
    DSH_EACH(change, unhashed)
        DSH_PUSH(settled, *change);
    snapshot->trees.files = tree_patch(store, snapshot->trees.index, settled);
    return snapshot->trees.files ? 0 : -1;
}

static int snapshot_end(dsh_git_snapshot *snapshot, const dsh_git_changes *known,
                        const dsh_git_changes *forced)
{
    dsh_git_survey *survey = snapshot_of(snapshot)->survey;
    dsh_op *op = snapshot->store->op;

    if (survey_end(survey) < 0)
        return -1;
    if (!survey->head)
        return dsh_op_fail(op, "unborn_head", "the branch in %s has no commit yet; make one first",
                           snapshot->checkout->name);
    snapshot->head = survey->head;
    snapshot->ref = survey->ref;
    snapshot->nested = survey->nested;
    if (set_index(snapshot, survey->staged, survey->unmerged) < 0)
        return -1;
    return set_files(snapshot, survey->unstaged, known ?: dsh_changes_new(op),
                     forced ?: dsh_changes_new(op));
}

static dsh_git_process *flags_begin(dsh_git_checkout *checkout)
{
    return dsh_git_start(checkout, DSH_LIST("ls-files", "-v", "-z"));
}

static GHashTable *flags_end(dsh_git_process *listing)
{
    if (!dsh_git_finish(listing))
        return NULL;
    GHashTable *flags = dsh_op_table(listing->op);
    dsh_str rest = listing->out->str;

    for (const char *line; (line = dsh_git_next_field(&rest));)
        if (*line != 'H')
            g_hash_table_insert(flags, (char *)line + 2, (char *)line);
    return flags;
}

static int snapshot_flags(dsh_git_snapshot *snapshot, const char *path)
{
    GHashTable **flags = &snapshot_of(snapshot)->flags;

    if (!*flags && !(*flags = flags_end(flags_begin(snapshot->checkout))))
        return -1;
    const char *tag = g_hash_table_lookup(*flags, path) ?: "H";

    return (g_ascii_toupper(*tag) == 'S' ? DSH_GIT_SKIP_WORKTREE : 0) |
           (g_ascii_islower(*tag) ? DSH_GIT_ASSUME_UNCHANGED : 0);
}

/* Adds the paths that have been staged or unstaged. An editor's `git status` rewrites the index
 * too, and that is no change. */
static int find_restaged(dsh_git_snapshot *snapshot, dsh_names *changed)
{
    dsh_git_store *store = snapshot->store;

    if (!index_changed(snapshot))
        return 0;
    const dsh_git_snapshot *now = snapshot_of_index(snapshot->checkout, store, NULL, false);
    const dsh_git_changes *changes =
        now ? tree_diff(store, snapshot->trees.index, now->trees.index) : NULL;

    if (!changes)
        return -1;
    dsh_names_extend(changed, dsh_changes_paths(store->op, changes));
    snapshot_of(snapshot)->flags = NULL;
    return 0;
}

static int snapshot_check_current(dsh_git_snapshot *snapshot)
{
    dsh_git_checkout *checkout = snapshot->checkout;
    dsh_names *changed = dsh_op_names(checkout->op);
    int top = dsh_disk_open(checkout->op, checkout->top);
    const char *head, *ref;
    dsh_git_leaf image;

    if (top < 0 || git_head(checkout, &head, &ref) < 0 || find_restaged(snapshot, changed) < 0)
        return -1;
    if (!dsh_same(head, snapshot->head) || !dsh_same(ref, snapshot->ref))
        dsh_names_add(changed, "HEAD");
    DSH_EACH(watched, snapshot->watched) {
        if (disk_image(checkout, top, watched->path, &image) < 0)
            return -1;
        if (!dsh_git_same(image, watched->after))
            dsh_names_add(changed, watched->path);
    }
    if (changed->len)
        return dsh_op_fail(checkout->op, "stale_local",
                           "%s changed in %s meanwhile, so nothing was written; try again",
                           dsh_names_line(checkout->op, changed), checkout->name);
    return 0;
}

static dsh_git_snapshot *snapshot_new(dsh_git_store *store, dsh_git_checkout *checkout)
{
    dsh_git_snapshot *snapshot = &dsh_op_new(store->op, struct snapshot)->handle;

    *snapshot = (dsh_git_snapshot){
        store,
        checkout,
        .watched = dsh_changes_new(store->op),
        .end = snapshot_end,
        .flags = snapshot_flags,
        .check_current = snapshot_check_current,
        .draft_index = index_draft,
    };
    index_changed(snapshot);
    return snapshot;
}

dsh_git_snapshot *snapshot_begin(dsh_git_checkout *checkout, dsh_git_store *store)
{
    dsh_git_snapshot *snapshot = snapshot_new(store, checkout);

    snapshot_of(snapshot)->survey = start_status(checkout, "-uall", false);
    return snapshot_of(snapshot)->survey ? snapshot : NULL;
}

dsh_git_snapshot *snapshot_of_index(dsh_git_checkout *checkout, dsh_git_store *store,
                                    const char *index, bool with_flags)
{
    enum {
        HEAD_MODE,
        INDEX_MODE,
        HEAD_ID,
        INDEX_ID,
        STATE,
        WORDS
    };
    dsh_git_snapshot *snapshot = snapshot_new(store, checkout);
    dsh_git_process *flags = with_flags ? flags_begin(checkout) : NULL;

    if (git_head(checkout, &snapshot->head, &snapshot->ref) < 0)
        return NULL;
    dsh_git_process *diff = dsh_git_start(
        checkout,
        DSH_LIST("diff-index", "--cached", "--raw", "-z", "--no-renames",
                 "--ita-invisible-in-index", "--ignore-submodules=none", snapshot->head, "--"),
        .index = index);

    if ((with_flags && !(snapshot_of(snapshot)->flags = flags_end(flags))) || !dsh_git_finish(diff))
        return NULL;
    dsh_git_changes *staged = dsh_changes_new(store->op);
    dsh_names *unmerged = dsh_op_names(store->op);
    dsh_str rest = diff->out->str;

    for (const char *line, *path, *words[WORDS];
         (line = dsh_git_next_field(&rest)) && (path = dsh_git_next_field(&rest));) {
        take_words(store->op, line + 1, words, WORDS);
        if (dsh_same(words[STATE], "U"))
            dsh_names_add(unmerged, path);
        dsh_changes_add(staged, path, leaf_of(words[HEAD_MODE], words[HEAD_ID]),
                        leaf_of(words[INDEX_MODE], words[INDEX_ID]));
    }
    return set_index(snapshot, staged, unmerged) < 0 ? NULL : snapshot;
}
