/* Plans a swap: proves that it destroys nothing, and builds its new files aside. */
#include "index.h"
#include "swap.h"
#include <fcntl.h>
#include <unistd.h>

#define ATTRIBUTES_FILE ".gitattributes"

struct build {
    struct job *job;
    struct swap *swap;
    struct snapshot *snapshot;
    const GArray *changes; /* in step with the swap's moves */
    const struct undone *undone;
    GHashTable *earlier; /* the moves of the undone swap, by path */
    GHashTable *leaving; /* the paths whose files are to be removed */
    GPtrArray *obstacles, *nested;
};

static struct move *move_of(const struct build *build, const struct change *change)
{
    return &g_array_index(build->swap->moves, struct move,
                          change - (struct change *)build->changes->data);
}

static const char *slot_prefix(const struct build *build)
{
    return build->undone ? "rollback" : "preview";
}

static int look_at_files(struct build *build)
{
    struct swap *swap = build->swap;

    EACH_ITEM(struct change, change, build->changes) {
        struct move move = {.path = change->path};

        if (change->before.mode == MODE_SUBMODULE || change->after.mode == MODE_SUBMODULE)
            g_ptr_array_add(build->nested, (char *)change->path);
        if (disk_image(swap->checkout, swap->top, change->path, &move.images[BEFORE]) < 0)
            return -1;
        move.slots[BEFORE] = job_printf(build->job, "%s-%u", slot_prefix(build), swap->moves->len);
        g_array_append_val(swap->moves, move);
        changes_add(build->snapshot->watched, move.path, (struct leaf){0}, move.images[BEFORE]);
        if (!change->after.mode)
            g_hash_table_add(build->leaving, (char *)change->path);
    }
    return 0;
}

/* Each file must be what the snapshot says. One that git ignores, or assumes unchanged, may not be.
 * Adds to `converted` those that a filter or a change of line ends stands between. */
static int check_held(struct build *build, GArray *converted)
{
    EACH_ITEM(struct change, change, build->changes) {
        struct leaf image = move_of(build, change)->images[BEFORE];
        const struct move *earlier = g_hash_table_lookup(build->earlier, change->path);

        if (dsh_same(image.id, change->before.id) ||
            (earlier && leaf_same(image, earlier->images[AFTER])))
            continue;
        if (change->before.mode && S_ISREG(image.mode))
            g_array_append_vals(converted, change, 1);
        else
            g_ptr_array_add(build->obstacles, (char *)change->path);
    }
    if (snapshot_hash(build->swap->checkout, converted) < 0)
        return -1;
    EACH_ITEM(struct change, change, converted)
        if (!dsh_same(change->before.id, change->after.id))
            g_ptr_array_add(build->obstacles, (char *)change->path);
    return 0;
}

/* Notes a folder that is there now; with `emptied`, all that is in it must be about to go. */
static int note_folder(struct build *build, const char *path, bool emptied)
{
    struct swap *swap = build->swap;
    struct stat info, inner;

    if (disk_stat(swap->top, path, &info) < 0 ||
        disk_stat(swap->top, job_printf(build->job, "%s/.git", path), &inner) < 0)
        return job_fail_errno(build->job, "cannot look at '%s'", path);
    if (!S_ISDIR(info.st_mode)) {
        if (info.st_mode && !g_hash_table_contains(build->leaving, path))
            g_ptr_array_add(build->obstacles, (char *)path);
        return 0;
    }
    swap_add_folder(swap, BEFORE, path, info.st_mode & ALLPERMS);
    if (inner.st_mode)
        g_ptr_array_add(build->nested, (char *)path);
    if (inner.st_mode || !emptied)
        return 0;
    const GPtrArray *names = disk_list(build->job, swap->top, path);

    for (guint i = 0; names && i < names->len; i++)
        if (note_folder(build, job_printf(build->job, "%s/%s", path, (char *)names->pdata[i]),
                        true) < 0)
            return -1;
    return names ? 0 : -1;
}

static void keep_folder(void *path, void *mode, void *swap)
{
    swap_add_folder(swap, AFTER, path, *(unsigned *)mode);
}

static int check_folders(struct build *build)
{
    GHashTable *seen = job_table(build->job);

    EACH_ITEM(struct change, change, build->changes) {
        bool stays = change->after.mode;

        if (stays && !move_of(build, change)->images[BEFORE].mode &&
            note_folder(build, change->path, true) < 0)
            return -1;
        for (const char *path = change->path; (path = path_parent(build->job, path));) {
            if (stays && !g_hash_table_contains(build->swap->folders[AFTER], path))
                swap_add_folder(build->swap, AFTER, path, 0);
            if (g_hash_table_add(seen, (char *)path) && note_folder(build, path, false) < 0)
                return -1;
        }
    }
    if (build->undone)
        g_hash_table_foreach(build->undone->swap->folders[BEFORE], keep_folder, build->swap);
    return 0;
}

static int refuse_obstacles(const struct build *build)
{
    struct job *job = build->job;
    const struct snapshot *then = build->snapshot;

    if (build->nested->len)
        return job_fail(job, "nested_repository",
                        "the change reaches into a submodule or an embedded repository: %s; make "
                        "that part by hand, and take it out of the task",
                        job_names(job, build->nested));
    if (!build->obstacles->len)
        return 0;
    const struct snapshot *now =
        build->undone
            ? then
            : snapshot_end(snapshot_begin(then->store, then->checkout, false), NULL, NULL);

    if (!now)
        return -1;
    if (!dsh_same(now->trees.files, then->trees.files))
        return job_fail(job, "stale_local",
                        "%s changed in Local meanwhile, so nothing was written; try again",
                        job_names(job, build->obstacles));
    return job_fail(job, "local_obstruction",
                    "Local has files in the way that git does not hold (they may be ignored, or "
                    "assumed unchanged): %s; move them away, then try again",
                    job_names(job, build->obstacles));
}

/* Adds the attribute files of `tree` that apply to the files. */
static int add_attributes(const struct build *build, const char *tree, GArray *files)
{
    GHashTable *seen = job_table(build->job);
    struct leaf leaf;

    for (guint i = 0, count = files->len; i < count; i++) {
        const char *folder = g_array_index(files, struct change, i).path;

        do {
            folder = path_parent(build->job, folder);
            const char *path =
                folder ? job_printf(build->job, "%s/" ATTRIBUTES_FILE, folder) : ATTRIBUTES_FILE;

            if (!g_hash_table_add(seen, (char *)path))
                break;
            if (tree_find(build->snapshot->store, tree, path, &leaf) < 0)
                return -1;
            if (leaf.mode)
                changes_add(files, path, leaf, leaf);
        } while (folder);
    }
    return 0;
}

static bool changes_attributes(const GArray *changes)
{
    EACH_ITEM(struct change, change, changes)
        if (dsh_same(basename(change->path), ATTRIBUTES_FILE))
            return true;
    return false;
}

/* Has git write each file's `after` below a folder of the stage. Git takes attributes from the
 * working tree first, so to use those of `tree` the empty folder stands in for it. */
static int produce(const struct build *build, GArray *files, const char *name, const char *tree)
{
    const struct checkout *checkout = build->swap->checkout;
    struct job *job = build->job;
    const char *index = job_scratch_file(job);
    const char *folder = job_printf(job, "%s/%s/", build->swap->stage_path, name);
    const char *const *own_tree = DSH_LIST(job_printf(job, "GIT_DIR=%s", checkout->git_dir),
                                           job_printf(job, "GIT_WORK_TREE=%s", folder));
    struct checkout place = *checkout;

    if (!files->len)
        return 0;
    if (disk_remove(build->swap->stage, name) < 0 || mkdir(folder, 0700) < 0)
        return job_fail_errno(job, "cannot create '%s'", folder);
    if ((tree && (add_attributes(build, tree, files) < 0 ||
                  git_run_filters_in(&place, checkout->top) < 0)) ||
        index_apply(checkout, index, files, GIT_SMALL_INDEX) < 0)
        return -1;
    place.top = tree ? folder : checkout->top;
    return git_run(&place,
                   DSH_LIST("checkout-index", "--all",
                            tree ? NULL : job_printf(job, "--prefix=%s", folder)),
                   .index = index, .env = tree ? own_tree : NULL,
                   .flags = GIT_SMALL_INDEX | GIT_WRITES)
               ? 0
               : -1;
}

/* Marks the files that hold more than git has stored of them, as under a filter that strips. */
static int find_lossy(const struct build *build, GArray *converted)
{
    const struct swap *swap = build->swap;
    GHashTable *paths = job_table(build->job);
    struct leaf again;

    EACH_ITEM(struct change, change, converted)
        g_hash_table_add(paths, (char *)change->path);
    if (produce(build, converted, "again", NULL) < 0)
        return -1;
    EACH_ITEM(struct move, move, swap->moves) {
        if (!g_hash_table_contains(paths, move->path))
            continue;
        if (disk_image(swap->checkout, swap->stage, job_printf(build->job, "again/%s", move->path),
                       &again) < 0)
            return -1;
        move->lossy = !dsh_same(again.id, move->images[BEFORE].id);
    }
    disk_remove(swap->stage, "again");
    return 0;
}

/* Uses the very file that the undone swap parked, if the change leads back to it. */
static int reuse_parked(const struct build *build, const struct change *change)
{
    const struct move *earlier = g_hash_table_lookup(build->earlier, change->path);
    struct move *move = move_of(build, change);
    struct leaf then;

    if (!earlier || !earlier->images[BEFORE].mode)
        return 0;
    if (tree_find(build->snapshot->store, build->undone->tree, change->path, &then) < 0)
        return -1;
    if (!leaf_same(then, change->after))
        return 0;
    move->slots[AFTER] = earlier->slots[BEFORE];
    return disk_image(build->swap->checkout, build->swap->stage, move->slots[AFTER],
                      &move->images[AFTER]);
}

/* A file that is replaced keeps its permissions, but for a change of the executable bit. */
static mode_t permissions_after(const struct change *change, mode_t old)
{
    if (change->before.mode == change->after.mode)
        return old & ACCESSPERMS;
    return (old & 0666) | (change->after.mode == MODE_PROGRAM ? (old & 0444) >> 2 : 0);
}

static int adopt_produced(const struct build *build, const struct change *change)
{
    const struct swap *swap = build->swap;
    struct move *move = move_of(build, change);
    const char *slot = job_printf(build->job, "%s/%s", slot_prefix(build), move->path);
    struct leaf *image = &move->images[AFTER];

    move->slots[AFTER] = slot;
    if (disk_image(swap->checkout, swap->stage, slot, image) < 0)
        return -1;
    if (!image->mode)
        return job_fail(build->job, "git_error", "git refuses to write the path %s", move->path);
    if (!S_ISREG(image->mode) || !S_ISREG(move->images[BEFORE].mode))
        return 0;
    mode_t permissions = permissions_after(change, move->images[BEFORE].mode);
    DSH_FD(fd) = openat(swap->stage, slot, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

    /* What a rollback builds holds edits that the user has made since the preview. */
    if (fd < 0 || fchmod(fd, permissions) < 0 || (build->undone && fsync(fd) < 0))
        return job_fail_errno(build->job, "cannot write '%s'", move->path);
    image->mode = S_IFREG | permissions;
    return 0;
}

static int build_files(const struct build *build, const char *target)
{
    GArray *files = changes_new(build->job);

    EACH_ITEM(struct change, change, build->changes) {
        if (change->after.mode && reuse_parked(build, change) < 0)
            return -1;
        if (change->after.mode && !move_of(build, change)->images[AFTER].mode)
            g_array_append_vals(files, change, 1);
    }
    if (produce(build, files, slot_prefix(build),
                changes_attributes(build->changes) ? target : NULL) < 0)
        return -1;
    EACH_ITEM(struct change, change, build->changes)
        if (change->after.mode && !move_of(build, change)->images[AFTER].mode &&
            adopt_produced(build, change) < 0)
            return -1;
    return 0;
}

static int check_lossless(struct build *build, GArray *converted)
{
    struct job *job = build->job;

    build->earlier = job_table(job);
    build->leaving = job_table(job);
    build->obstacles = job_list(job);
    build->nested = job_list(job);
    if (build->undone)
        EACH_ITEM(struct move, move, build->undone->swap->moves)
            g_hash_table_insert(build->earlier, (char *)move->path, move);
    if (look_at_files(build) < 0 || check_held(build, converted) < 0 || check_folders(build) < 0)
        return -1;
    return refuse_obstacles(build);
}

int swap_check(struct snapshot *snapshot, const GArray *changes)
{
    struct job *job = snapshot->store->job;
    struct build build = {job, swap_unstaged(snapshot->checkout), snapshot, changes,
                          .undone = NULL};

    return build.swap ? check_lossless(&build, changes_new(job)) : -1;
}

int swap_build(struct swap *swap, struct snapshot *snapshot, const GArray *changes,
               const char *target, const struct undone *undone)
{
    struct build build = {swap->checkout->job, swap, snapshot, changes, .undone = undone};
    GArray *converted = changes_new(build.job);

    if (check_lossless(&build, converted) < 0 || find_lossy(&build, converted) < 0)
        return -1;
    return build_files(&build, target);
}
