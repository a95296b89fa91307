/* Plans a swap: proves that it destroys nothing, and builds its new files aside. */
#include "swap.h"
#include <fcntl.h>
#include <unistd.h>

#define ATTRIBUTES_FILE ".gitattributes"

struct build {
    dsh_op *op;
    dsh_git_swap *swap;
    dsh_git_snapshot *snapshot;     /* NULL if the caller has built the files */
    const dsh_git_changes *changes; /* in step with the swap's moves */
    const dsh_git_swap *undone;
    const char *undone_from;
    dsh_git_checkout *checkout;
    GHashTable *earlier; /* the moves of the undone swap, by path */
    GHashTable *leaving; /* the paths whose files are to be removed */
    dsh_names *obstacles, *nested;
};

static dsh_git_move *move_of(const struct build *build, const dsh_git_change *change)
{
    return &build->swap->moves->items[change - build->changes->items];
}

static const char *slot_prefix(const struct build *build)
{
    return build->undone ? "rollback" : "preview";
}

static int look_at_files(struct build *build)
{
    dsh_git_swap *swap = build->swap;

    DSH_EACH(change, build->changes) {
        dsh_git_move move = {.path = change->path};

        if (change->before.mode == DSH_GIT_SUBMODULE || change->after.mode == DSH_GIT_SUBMODULE)
            dsh_names_add(build->nested, change->path);
        if (disk_image(build->checkout, swap->top, change->path, &move.images[DSH_GIT_BEFORE]) < 0)
            return -1;
        move.slots[DSH_GIT_BEFORE] =
            dsh_op_printf(build->op, "%s-%zu", slot_prefix(build), swap->moves->len);
        DSH_PUSH(swap->moves, move);
        if (build->snapshot)
            dsh_changes_add(build->snapshot->watched, move.path, (dsh_git_leaf){0},
                            move.images[DSH_GIT_BEFORE]);
        if (!change->after.mode)
            g_hash_table_add(build->leaving, (char *)change->path);
    }
    return 0;
}

/* Each file must be what the snapshot says. One that git ignores, or assumes unchanged, may not be.
 * Adds to `converted` those that a filter or a change of line ends stands between. */
static int check_held(struct build *build, dsh_git_changes *converted)
{
    DSH_EACH(change, build->changes) {
        dsh_git_leaf image = move_of(build, change)->images[DSH_GIT_BEFORE];
        const dsh_git_move *earlier = g_hash_table_lookup(build->earlier, change->path);

        if (dsh_same(image.id, change->before.id) ||
            (earlier && dsh_git_same(image, earlier->images[DSH_GIT_AFTER])))
            continue;
        if (change->before.mode && S_ISREG(image.mode))
            DSH_PUSH(converted, *change);
        else
            dsh_names_add(build->obstacles, change->path);
    }
    if (snapshot_hash(build->checkout, converted) < 0)
        return -1;
    DSH_EACH(change, converted)
        if (!dsh_same(change->before.id, change->after.id))
            dsh_names_add(build->obstacles, change->path);
    return 0;
}

/* Notes a folder that is there now; with `emptied`, all that is in it must be about to go. */
static int note_folder(struct build *build, const char *path, bool emptied)
{
    dsh_git_swap *swap = build->swap;
    struct stat info, inner;

    if (dsh_disk_stat(swap->top, path, &info) < 0 ||
        dsh_disk_stat(swap->top, dsh_op_printf(build->op, "%s/.git", path), &inner) < 0)
        return dsh_op_fail_errno(build->op, "cannot look at '%s'", path);
    if (!S_ISDIR(info.st_mode)) {
        if (info.st_mode && !g_hash_table_contains(build->leaving, path))
            dsh_names_add(build->obstacles, path);
        return 0;
    }
    swap_add_folder(swap, DSH_GIT_BEFORE, path, info.st_mode & ALLPERMS);
    bool is_nested = inner.st_mode && build->snapshot;

    if (is_nested)
        dsh_names_add(build->nested, path);
    if (is_nested || !emptied)
        return 0;
    const dsh_names *names = dsh_disk_list(build->op, swap->top, path);

    for (size_t i = 0; names && i < names->len; i++)
        if (note_folder(build, dsh_op_printf(build->op, "%s/%s", path, (char *)names->items[i]),
                        true) < 0)
            return -1;
    return names ? 0 : -1;
}

/* A folder that is still there keeps the permissions that it has now. */
static void keep_folder(void *path, void *mode, void *swap)
{
    bool is_there = g_hash_table_contains(swap_of(swap)->folders[DSH_GIT_BEFORE], path);

    swap_add_folder(swap, DSH_GIT_AFTER, path, is_there ? 0 : *(unsigned *)mode);
}

static int check_folders(struct build *build)
{
    GHashTable *seen = dsh_op_table(build->op);

    DSH_EACH(change, build->changes) {
        bool stays = change->after.mode;

        if (stays && !move_of(build, change)->images[DSH_GIT_BEFORE].mode &&
            note_folder(build, change->path, true) < 0)
            return -1;
        for (const char *path = change->path; (path = dsh_path_parent(build->op, path));) {
            if (stays && !g_hash_table_contains(swap_of(build->swap)->folders[DSH_GIT_AFTER], path))
                swap_add_folder(build->swap, DSH_GIT_AFTER, path, 0);
            if (g_hash_table_add(seen, (char *)path) && note_folder(build, path, false) < 0)
                return -1;
        }
    }
    if (build->undone)
        g_hash_table_foreach(swap_of(build->undone)->folders[DSH_GIT_BEFORE], keep_folder,
                             build->swap);
    return 0;
}

static int refuse_obstacles(const struct build *build)
{
    dsh_op *op = build->op;
    const dsh_git_snapshot *then = build->snapshot;

    if (build->nested->len)
        return dsh_op_fail(
            op, "nested_repository",
            "the change reaches into a submodule or an embedded repository: %s; make "
            "that part by hand, and take it out of the task",
            dsh_names_line(op, build->nested));
    if (!build->obstacles->len)
        return 0;
    const dsh_git_snapshot *now =
        build->undone ? then : dsh_git_scanned(snapshot_begin(then->checkout, then->store));

    if (!now)
        return -1;
    if (!dsh_same(now->trees.files, then->trees.files))
        return dsh_op_fail(op, "stale_local",
                           "%s changed in %s meanwhile, so nothing was written; try again",
                           dsh_names_line(op, build->obstacles), build->checkout->name);
    return dsh_op_fail(op, "local_obstruction",
                       "%s has files in the way that git does not hold (they may be ignored, or "
                       "assumed unchanged): %s; move them away, then try again",
                       build->checkout->name, dsh_names_line(op, build->obstacles));
}

/* Adds the attribute files of `tree` that apply to the files. */
static int add_attributes(const struct build *build, const char *tree, dsh_git_changes *files)
{
    GHashTable *seen = dsh_op_table(build->op);
    dsh_git_leaf leaf;

    for (size_t i = 0, count = files->len; i < count; i++) {
        const char *folder = files->items[i].path;

        do {
            folder = dsh_path_parent(build->op, folder);
            const char *path =
                folder ? dsh_op_printf(build->op, "%s/" ATTRIBUTES_FILE, folder) : ATTRIBUTES_FILE;

            if (!g_hash_table_add(seen, (char *)path))
                break;
            if (tree_find(build->snapshot->store, tree, path, &leaf) < 0)
                return -1;
            if (leaf.mode)
                dsh_changes_add(files, path, leaf, leaf);
        } while (folder);
    }
    return 0;
}

static bool changes_attributes(const dsh_git_changes *changes)
{
    DSH_EACH(change, changes)
        if (dsh_same(basename(change->path), ATTRIBUTES_FILE))
            return true;
    return false;
}

/* Has git write each file's `after` below a folder of the stage. Git takes attributes from the
 * working tree first, so to use those of `tree` the empty folder stands in for it. */
static int produce(const struct build *build, dsh_git_changes *files, const char *name,
                   const char *tree)
{
    dsh_git_checkout *checkout = build->checkout;
    dsh_op *op = build->op;
    const char *index = dsh_op_scratch_file(op);
    const char *folder = dsh_op_printf(op, "%s/%s/", swap_of(build->swap)->stage_path, name);
    const char *const *own_tree = DSH_LIST(dsh_op_printf(op, "GIT_DIR=%s", checkout->git_dir),
                                           dsh_op_printf(op, "GIT_WORK_TREE=%s", folder));
    dsh_git_checkout *place =
        checkout->sibling(checkout, tree ? folder : checkout->top, checkout->git_dir);

    if (!files->len)
        return 0;
    if (dsh_disk_remove(build->swap->stage, name) < 0 || mkdir(folder, 0700) < 0)
        return dsh_op_fail_errno(op, "cannot create '%s'", folder);
    if (tree && !checkout_of(place)->settings) {
        place->top = checkout->top;
        if (git_run_filters_in(place, checkout->top) < 0)
            return -1;
        place->top = folder;
    }
    if ((tree && add_attributes(build, tree, files) < 0) ||
        index_apply(checkout, index, files, DSH_GIT_SMALL_INDEX) < 0)
        return -1;
    return dsh_git_run(place,
                       DSH_LIST("checkout-index", "--all",
                                tree ? NULL : dsh_op_printf(op, "--prefix=%s", folder)),
                       .index = index, .env = tree ? own_tree : NULL,
                       .flags = DSH_GIT_SMALL_INDEX | DSH_GIT_WRITES)
               ? 0
               : -1;
}

/* Marks the files that hold more than git has stored of them, as under a filter that strips. */
static int find_lossy(const struct build *build, dsh_git_changes *converted)
{
    const dsh_git_swap *swap = build->swap;
    GHashTable *paths = dsh_op_table(build->op);
    dsh_git_leaf again;

    DSH_EACH(change, converted)
        g_hash_table_add(paths, (char *)change->path);
    if (produce(build, converted, "again", NULL) < 0)
        return -1;
    DSH_EACH(move, swap->moves) {
        if (!g_hash_table_contains(paths, move->path))
            continue;
        if (disk_image(build->checkout, swap->stage,
                       dsh_op_printf(build->op, "again/%s", move->path), &again) < 0)
            return -1;
        move->lossy = !dsh_same(again.id, move->images[DSH_GIT_BEFORE].id);
    }
    dsh_disk_remove(swap->stage, "again");
    return 0;
}

/* Uses the very file that the undone swap parked, if the change leads back to it. */
static int reuse_parked(const struct build *build, const dsh_git_change *change)
{
    const dsh_git_move *earlier = g_hash_table_lookup(build->earlier, change->path);
    dsh_git_move *move = move_of(build, change);
    dsh_git_leaf then;

    if (!earlier || !earlier->images[DSH_GIT_BEFORE].mode)
        return 0;
    if (tree_find(build->snapshot->store, build->undone_from, change->path, &then) < 0)
        return -1;
    if (!dsh_git_same(then, change->after))
        return 0;
    move->slots[DSH_GIT_AFTER] = earlier->slots[DSH_GIT_BEFORE];
    return disk_image(build->checkout, build->swap->stage, move->slots[DSH_GIT_AFTER],
                      &move->images[DSH_GIT_AFTER]);
}

/* A file that is replaced keeps its permissions, but for a change of the executable bit. */
static mode_t permissions_after(const dsh_git_change *change, mode_t old)
{
    if (change->before.mode == change->after.mode)
        return old & ACCESSPERMS;
    return (old & 0666) | (change->after.mode == DSH_GIT_PROGRAM ? (old & 0444) >> 2 : 0);
}

static int adopt_produced(const struct build *build, const dsh_git_change *change)
{
    const dsh_git_swap *swap = build->swap;
    dsh_git_move *move = move_of(build, change);
    const char *slot = dsh_op_printf(build->op, "%s/%s", slot_prefix(build), move->path);
    dsh_git_leaf *image = &move->images[DSH_GIT_AFTER];

    move->slots[DSH_GIT_AFTER] = slot;
    if (disk_image(build->checkout, swap->stage, slot, image) < 0)
        return -1;
    if (!image->mode)
        return dsh_op_fail(build->op, "git_error", "git refuses to write the path %s", move->path);
    if (!S_ISREG(image->mode) || !S_ISREG(move->images[DSH_GIT_BEFORE].mode))
        return 0;
    mode_t permissions = permissions_after(change, move->images[DSH_GIT_BEFORE].mode);
    DSH_FD(fd) = openat(swap->stage, slot, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

    /* What a rollback builds holds edits that the user has made since the preview. */
    if (fd < 0 || fchmod(fd, permissions) < 0 || (build->undone && fsync(fd) < 0))
        return dsh_op_fail_errno(build->op, "cannot write '%s'", move->path);
    image->mode = S_IFREG | permissions;
    return 0;
}

static int build_files(const struct build *build, const char *target)
{
    dsh_git_changes *files = dsh_changes_new(build->op);

    DSH_EACH(change, build->changes) {
        if (change->after.mode && reuse_parked(build, change) < 0)
            return -1;
        if (change->after.mode && !move_of(build, change)->images[DSH_GIT_AFTER].mode)
            DSH_PUSH(files, *change);
    }
    if (produce(build, files, slot_prefix(build),
                changes_attributes(build->changes) ? target : NULL) < 0)
        return -1;
    DSH_EACH(change, build->changes)
        if (change->after.mode && !move_of(build, change)->images[DSH_GIT_AFTER].mode &&
            adopt_produced(build, change) < 0)
            return -1;
    return 0;
}

static struct build build_new(dsh_git_swap *swap, dsh_git_snapshot *snapshot,
                              const dsh_git_changes *changes)
{
    dsh_git_checkout *checkout = swap_of(swap)->checkout;
    dsh_op *op = checkout->op;

    return (struct build){op,
                          swap,
                          snapshot,
                          changes,
                          .checkout = checkout,
                          .earlier = dsh_op_table(op),
                          .leaving = dsh_op_table(op),
                          .obstacles = dsh_op_names(op),
                          .nested = dsh_op_names(op)};
}

static int check_lossless(struct build *build, dsh_git_changes *converted)
{
    if (look_at_files(build) < 0 || check_held(build, converted) < 0 || check_folders(build) < 0)
        return -1;
    return refuse_obstacles(build);
}

int swap_check(dsh_git_checkout *checkout, dsh_git_snapshot *snapshot,
               const dsh_git_changes *changes)
{
    dsh_git_swap *swap = changes ? swap_unstaged(checkout) : NULL;

    if (!swap)
        return -1;
    struct build build = build_new(swap, snapshot, changes);

    return check_lossless(&build, dsh_changes_new(build.op));
}

int swap_build(dsh_git_swap *swap, dsh_git_snapshot *snapshot, const dsh_git_changes *changes,
               const char *target, const dsh_git_swap *undone, const char *undone_from)
{
    struct build build = build_new(swap, snapshot, changes);
    dsh_git_changes *converted = dsh_changes_new(build.op);

    build.undone = undone;
    build.undone_from = undone_from;
    if (undone)
        DSH_EACH(move, undone->moves)
            g_hash_table_insert(build.earlier, (char *)move->path, move);
    if (!changes || check_lossless(&build, converted) < 0 || find_lossy(&build, converted) < 0)
        return -1;
    return build_files(&build, target);
}

int swap_adopt(dsh_git_swap *swap, const dsh_git_changes *changes)
{
    struct build build = build_new(swap, NULL, changes);

    if (!changes || look_at_files(&build) < 0 || check_folders(&build) < 0)
        return -1;
    DSH_EACH(change, changes) {
        dsh_git_move *move = move_of(&build, change);

        if (!dsh_git_same(move->images[DSH_GIT_BEFORE], change->before))
            return dsh_op_fail(build.op, "stale_local",
                               "%s changed meanwhile, so nothing was written; try again",
                               change->path);
        move->slots[DSH_GIT_AFTER] = change->after.id;
        if (change->after.mode && disk_image(build.checkout, swap->stage, change->after.id,
                                             &move->images[DSH_GIT_AFTER]) < 0)
            return -1;
    }
    if (!build.obstacles->len)
        return 0;
    return dsh_op_fail(
        build.op, "local_obstruction",
        "other files are in the way, so nothing was written: %s; move them away, then try again",
        dsh_names_line(build.op, build.obstacles));
}
