#include "snapshot.h"
#include "index.h"
#include <stdlib.h>

/* Splits `count` words off a line, and returns the rest. */
static const char *take_words(struct job *job, const char *line, const char **words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(line, " \t");

        words[i] = job_copy(job, (dsh_str){line, length});
        line += length + !!line[length];
    }
    return line;
}

static struct leaf leaf_of(const char *mode, const char *id)
{
    unsigned bits = strtoul(mode, NULL, 8);

    return (struct leaf){bits, bits ? id : NULL};
}

struct git_process *survey_begin(const struct checkout *checkout, const char *untracked,
                                 bool with_ignored)
{
    /* "dirty" keeps git from running in a nested repository, whose config is not to be trusted. */
    return git_start(
        checkout, &(struct git_call){.args = DSH_LIST("status", "--porcelain=v2", "-z", "--branch",
                                                      "--no-ahead-behind", "--no-renames",
                                                      "--ignore-submodules=dirty", untracked,
                                                      with_ignored ? "--ignored=matching" : NULL)});
}

static void survey_tracked(struct job *job, const char *line, struct survey *survey)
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
    const char *words[WORDS], *path = take_words(job, line, words, WORDS);
    struct leaf index = leaf_of(words[INDEX_MODE], words[INDEX_ID]);
    struct leaf disk = leaf_of(words[DISK_MODE], "");

    if (words[STATES][0] != '.')
        changes_add(survey->staged, path, leaf_of(words[HEAD_MODE], words[HEAD_ID]), index);
    if (g_str_has_suffix(words[STATES], "."))
        return;
    if (disk.mode == MODE_SUBMODULE)
        g_ptr_array_add(survey->nested, (char *)path);
    else
        changes_add(survey->unstaged, path, index, disk);
}

static void survey_header(struct job *job, const char *line, struct survey *survey)
{
    const char *words[2], *value = take_words(job, line, words, 2);

    if (dsh_same(words[1], "branch.oid"))
        survey->head = dsh_same(value, "(initial)") ? NULL : value;
    else if (dsh_same(words[1], "branch.head"))
        survey->ref =
            dsh_same(value, "(detached)") ? "HEAD" : job_printf(job, "refs/heads/%s", value);
}

int survey_end(struct git_process *scan, struct survey *survey)
{
    if (!git_finish(scan))
        return -1;
    struct job *job = scan->job;
    dsh_str rest = scan->out->str;
    const char *words[10];

    *survey = (struct survey){NULL,          "HEAD",        changes_new(job), changes_new(job),
                              job_list(job), job_list(job), job_list(job)};
    for (const char *line; (line = git_next_field(&rest));) {
        if (!*line || !line[1])
            continue;
        if (*line == '#')
            survey_header(job, line, survey);
        else if (*line == '1')
            survey_tracked(job, line, survey);
        else if (*line == 'u')
            g_ptr_array_add(survey->unmerged, (char *)take_words(job, line, words, 10));
        else if (*line == '!')
            g_ptr_array_add(survey->ignored, (char *)line + 2);
        else if (g_str_has_suffix(line, "/"))
            g_ptr_array_add(survey->nested, (char *)line + 2);
        else
            changes_add(survey->unstaged, line + 2, (struct leaf){0}, (struct leaf){MODE_FILE, ""});
    }
    return 0;
}

/* `git hash-object` would disagree with `git add` over a file that is stored with CRLF, so this
 * goes through a small index that has the files' present entries. */
int snapshot_hash(const struct checkout *checkout, GArray *changes)
{
    struct job *job = checkout->job;
    const char *index = job_scratch_file(job);
    GArray *seeds = changes_new(job);
    GHashTable *by_path = job_table(job);
    DSH_BUF(paths);

    if (!changes->len)
        return 0;
    EACH_ITEM(struct change, change, changes) {
        if (change->before.mode && change->before.mode != MODE_SUBMODULE)
            changes_add(seeds, change->path, (struct leaf){0}, change->before);
        git_add_field(&paths, change->path);
        g_hash_table_insert(by_path, (char *)change->path, change);
        change->after = (struct leaf){0};
    }
    if (index_apply(checkout, index, seeds, GIT_SMALL_INDEX) < 0 ||
        !git_run(checkout,
                 DSH_LIST("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
                 paths.str, index, .flags = GIT_SMALL_INDEX))
        return -1;
    const struct git_process *listing = git_run(checkout, DSH_LIST("ls-files", "-s", "-z"),
                                                .index = index, .flags = GIT_SMALL_INDEX);

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    for (const char *line, *words[3]; (line = git_next_field(&rest));) {
        struct change *change = g_hash_table_lookup(by_path, take_words(job, line, words, 3));

        if (change)
            change->after = leaf_of(words[0], words[1]);
    }
    return 0;
}

static bool index_changed(struct snapshot *snapshot)
{
    return dsh_file_changed(
        job_printf(snapshot->store->job, "%s/index", snapshot->checkout->git_dir),
        &snapshot->index_stamp);
}

static struct snapshot *snapshot_new(struct store *store, const struct checkout *checkout)
{
    struct snapshot *snapshot = job_new(store->job, struct snapshot);

    *snapshot = (struct snapshot){store, checkout, .watched = changes_new(store->job)};
    index_changed(snapshot);
    return snapshot;
}

static int set_index(struct snapshot *snapshot, const GArray *staged, const GPtrArray *unmerged)
{
    struct store *store = snapshot->store;

    if (unmerged->len)
        return job_fail(store->job, "local_busy",
                        "%s has unresolved conflicts in %s; resolve them, then try again",
                        snapshot->checkout->name, job_names(store->job, unmerged));
    snapshot->trees.head = store_tree_of(store, snapshot->head);
    snapshot->trees.index = tree_patch(store, snapshot->trees.head, staged);
    return snapshot->trees.index ? 0 : -1;
}

struct snapshot *snapshot_begin(struct store *store, const struct checkout *checkout,
                                bool with_ignored)
{
    struct snapshot *snapshot = snapshot_new(store, checkout);

    snapshot->scan = survey_begin(checkout, "-uall", with_ignored);
    return snapshot->scan ? snapshot : NULL;
}

static int set_files(struct snapshot *snapshot, const GArray *unstaged, const GArray *known,
                     const GArray *forced)
{
    struct store *store = snapshot->store;
    GArray *unhashed = changes_new(store->job), *settled = changes_new(store->job);
    GHashTable *seen = job_table(store->job);
    struct leaf indexed;

    EACH_ITEM(struct change, change, known) {
        g_hash_table_add(seen, (char *)change->path);
        g_array_append_vals(settled, change, 1);
    }
    EACH_ITEM(struct change, change, forced) {
        if (tree_find(store, snapshot->trees.index, change->path, &indexed) < 0)
            return -1;
        g_hash_table_add(seen, (char *)change->path);
        changes_add(unhashed, change->path, indexed, indexed);
    }
    EACH_ITEM(struct change, change, unstaged)
        if (!g_hash_table_contains(seen, change->path))
            g_array_append_vals(change->after.mode ? unhashed : settled, change, 1);
    if (snapshot_hash(snapshot->checkout, unhashed) < 0)
        return -1;
    g_array_append_vals(settled, unhashed->data, unhashed->len);
    snapshot->trees.files = tree_patch(store, snapshot->trees.index, settled);
    return snapshot->trees.files ? 0 : -1;
}

struct snapshot *snapshot_end(struct snapshot *snapshot, const GArray *known, const GArray *forced)
{
    struct survey survey;

    if (!snapshot || survey_end(snapshot->scan, &survey) < 0)
        return NULL;
    struct job *job = snapshot->store->job;

    if (!survey.head)
        return job_fail_null(job, "unborn_head",
                             "the branch in %s has no commit yet; make one first",
                             snapshot->checkout->name);
    snapshot->head = survey.head;
    snapshot->ref = survey.ref;
    snapshot->nested = survey.nested;
    snapshot->ignored = survey.ignored;
    if (set_index(snapshot, survey.staged, survey.unmerged) < 0 ||
        set_files(snapshot, survey.unstaged, known ?: changes_new(job),
                  forced ?: changes_new(job)) < 0)
        return NULL;
    return snapshot;
}

static struct git_process *flags_begin(const struct checkout *checkout)
{
    return git_start(checkout, &(struct git_call){.args = DSH_LIST("ls-files", "-v", "-z")});
}

static GHashTable *flags_end(struct git_process *listing)
{
    if (!git_finish(listing))
        return NULL;
    GHashTable *flags = job_table(listing->job);
    dsh_str rest = listing->out->str;

    for (const char *line; (line = git_next_field(&rest));)
        if (*line != 'H')
            g_hash_table_insert(flags, (char *)line + 2, (char *)line);
    return flags;
}

int snapshot_flags(struct snapshot *snapshot, const char *path)
{
    if (!snapshot->flags && !(snapshot->flags = flags_end(flags_begin(snapshot->checkout))))
        return -1;
    const char *tag = g_hash_table_lookup(snapshot->flags, path) ?: "H";

    return (g_ascii_toupper(*tag) == 'S' ? FLAG_SKIP_WORKTREE : 0) |
           (g_ascii_islower(*tag) ? FLAG_ASSUME_UNCHANGED : 0);
}

struct snapshot *snapshot_of_index(struct store *store, const struct checkout *checkout,
                                   bool with_flags)
{
    enum {
        HEAD_MODE,
        INDEX_MODE,
        HEAD_ID,
        INDEX_ID,
        STATE,
        WORDS
    };
    struct snapshot *snapshot = snapshot_new(store, checkout);
    struct git_process *flags = with_flags ? flags_begin(checkout) : NULL;

    if (git_head(checkout, &snapshot->head, &snapshot->ref) < 0)
        return NULL;
    struct git_process *diff = git_start(
        checkout,
        &(struct git_call){.args = DSH_LIST("diff-index", "--cached", "--raw", "-z", "--no-renames",
                                            "--ita-invisible-in-index", "--ignore-submodules=none",
                                            snapshot->head, "--")});

    if ((with_flags && !(snapshot->flags = flags_end(flags))) || !git_finish(diff))
        return NULL;
    GArray *staged = changes_new(store->job);
    GPtrArray *unmerged = job_list(store->job);
    dsh_str rest = diff->out->str;

    for (const char *line, *path, *words[WORDS];
         (line = git_next_field(&rest)) && (path = git_next_field(&rest));) {
        take_words(store->job, line + 1, words, WORDS);
        if (dsh_same(words[STATE], "U"))
            g_ptr_array_add(unmerged, (char *)path);
        changes_add(staged, path, leaf_of(words[HEAD_MODE], words[HEAD_ID]),
                    leaf_of(words[INDEX_MODE], words[INDEX_ID]));
    }
    return set_index(snapshot, staged, unmerged) < 0 ? NULL : snapshot;
}

const char *snapshot_fingerprint(const struct snapshot *snapshot)
{
    struct job *job = snapshot->store->job;
    const char *all = job_printf(job, "%s\n%s\n%s\n%s\n", snapshot->head, snapshot->ref,
                                 snapshot->trees.index, snapshot->trees.files);

    return job_own(job, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1), g_free);
}

/* Adds the paths that have been staged or unstaged. An editor's `git status` rewrites the index
 * too, and that is no change. */
static int find_restaged(struct snapshot *snapshot, GPtrArray *changed)
{
    struct store *store = snapshot->store;

    if (!index_changed(snapshot))
        return 0;
    const struct snapshot *now = snapshot_of_index(store, snapshot->checkout, false);
    const GArray *changes = now ? tree_diff(store, snapshot->trees.index, now->trees.index) : NULL;

    if (!changes)
        return -1;
    g_ptr_array_extend(changed, changes_paths(store->job, changes), NULL, NULL);
    snapshot->flags = NULL;
    return 0;
}

int snapshot_check_current(struct snapshot *snapshot)
{
    const struct checkout *checkout = snapshot->checkout;
    GPtrArray *changed = job_list(checkout->job);
    int top = disk_open(checkout->job, checkout->top);
    const char *head, *ref;
    struct leaf image;

    if (top < 0 || git_head(checkout, &head, &ref) < 0 || find_restaged(snapshot, changed) < 0)
        return -1;
    if (!dsh_same(head, snapshot->head) || !dsh_same(ref, snapshot->ref))
        g_ptr_array_add(changed, "HEAD");
    EACH_ITEM(struct change, watched, snapshot->watched) {
        if (disk_image(checkout, top, watched->path, &image) < 0)
            return -1;
        if (!leaf_same(image, watched->after))
            g_ptr_array_add(changed, (char *)watched->path);
    }
    if (changed->len)
        return job_fail(checkout->job, "stale_local",
                        "%s changed in %s meanwhile, so nothing was written; try again",
                        job_names(checkout->job, changed), checkout->name);
    return 0;
}
