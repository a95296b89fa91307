#include "swap.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const folder_keys[] = {"folders_before", "folders_after"};

static const char *stage_name(dsh_op *op, const char *id)
{
    return dsh_op_printf(op, DSH_GIT_STAGE_PREFIX "%s", id);
}

static bool on_one_mount(const char *first, const char *second)
{
    struct statx a = {0}, b = {0};

    statx(AT_FDCWD, first, 0, STATX_MNT_ID, &a);
    statx(AT_FDCWD, second, 0, STATX_MNT_ID, &b);
    return a.stx_mnt_id == b.stx_mnt_id && a.stx_dev_major == b.stx_dev_major &&
           a.stx_dev_minor == b.stx_dev_minor;
}

static const char *stage_parent(dsh_git_checkout *checkout, const char *near)
{
    return on_one_mount(checkout->top, near) ? near : checkout->top;
}

int swap_remove_stage(dsh_git_checkout *checkout, const char *near, const char *id)
{
    const char *name = stage_name(checkout->op, id);
    int parent = dsh_disk_open(checkout->op, stage_parent(checkout, near));

    if (parent >= 0 && dsh_disk_remove(parent, name) < 0)
        return dsh_op_fail_errno(checkout->op, "cannot remove '%s'", name);
    return parent < 0 ? -1 : 0;
}

void swap_add_folder(dsh_git_swap *swap, dsh_git_side side, const char *path, unsigned mode)
{
    unsigned *kept = dsh_op_new(swap_of(swap)->checkout->op, unsigned);

    *kept = mode;
    g_hash_table_insert(swap_of(swap)->folders[side], (char *)path, kept);
}

/* Each folder comes before those below it. */
static GList *sorted_folders(const dsh_git_swap *swap, dsh_git_side side)
{
    return g_list_sort(g_hash_table_get_keys(swap_of(swap)->folders[side]), (GCompareFunc)strcmp);
}

static unsigned folder_mode(const dsh_git_swap *swap, dsh_git_side side, const char *path)
{
    const unsigned *mode = g_hash_table_lookup(swap_of(swap)->folders[side], path);

    return mode ? *mode : 0;
}

static void swap_journal(const dsh_git_swap *swap, dsh_buf *json)
{
    dsh_op *op = swap_of(swap)->checkout->op;
    g_autoptr(cJSON) stored = cJSON_CreateObject();
    cJSON *moves = cJSON_AddArrayToObject(stored, "moves");

    DSH_EACH(move, swap->moves) {
        cJSON *item = cJSON_CreateObject();

        cJSON_AddItemToArray(moves, item);
        cJSON_AddStringToObject(item, "path", dsh_path_encode(op, move->path));
        for (int side = DSH_GIT_BEFORE; side <= DSH_GIT_AFTER; side++)
            if (move->images[side].mode)
                cJSON_AddStringToObject(item, side == DSH_GIT_BEFORE ? "before" : "after",
                                        dsh_op_printf(op, "%o %s %s", move->images[side].mode,
                                                      move->images[side].id,
                                                      dsh_path_encode(op, move->slots[side])));
        if (move->lossy)
            cJSON_AddTrueToObject(item, "lossy");
    }
    for (int side = DSH_GIT_BEFORE; side <= DSH_GIT_AFTER; side++) {
        cJSON *folders = cJSON_AddObjectToObject(stored, folder_keys[side]);
        g_autoptr(GList) paths = sorted_folders(swap, side);

        for (const GList *path = paths; path; path = path->next)
            cJSON_AddNumberToObject(folders, dsh_path_encode(op, path->data),
                                    folder_mode(swap, side, path->data));
    }
    dsh_json_print(json, stored);
}

static void read_journal(dsh_git_swap *swap, dsh_str journal)
{
    dsh_op *op = swap_of(swap)->checkout->op;
    g_autoptr(cJSON) stored = dsh_json_tree(journal);

    DSH_JSON_EACH(item, dsh_json_get(stored, "moves")) {
        dsh_git_move move = {.path = dsh_path_decode(op, dsh_json_string(item, "path", "")),
                             .lossy = dsh_json_bool(item, "lossy", false)};

        for (int side = DSH_GIT_BEFORE; side <= DSH_GIT_AFTER; side++) {
            g_auto(GStrv) words = g_strsplit(
                dsh_json_string(item, side == DSH_GIT_BEFORE ? "before" : "after", ""), " ", 3);

            if (g_strv_length(words) < 3)
                continue;
            move.images[side] =
                (dsh_git_leaf){strtoul(words[0], NULL, 8), dsh_op_copy(op, dsh_str_of(words[1]))};
            move.slots[side] = dsh_path_decode(op, words[2]);
        }
        DSH_PUSH(swap->moves, move);
    }
    for (int side = DSH_GIT_BEFORE; side <= DSH_GIT_AFTER; side++)
        DSH_JSON_EACH(folder, dsh_json_get(stored, folder_keys[side]))
            swap_add_folder(swap, side, dsh_path_decode(op, folder->string), folder->valueint);
}

static int write_failed(const dsh_git_swap *swap, const char *path)
{
    if (errno == EEXIST || errno == ENOTDIR || errno == ELOOP)
        return dsh_op_fail(swap_of(swap)->checkout->op, "recovery_unsafe",
                           "something has appeared in the way of %s; move it away", path);
    return dsh_op_fail_errno(swap_of(swap)->checkout->op, "cannot write '%s'", path);
}

/* The file is looked at once it is out of reach, so no edit can slip in between look and move. */
static int park(const dsh_git_swap *swap, const dsh_git_move *move, dsh_git_side from)
{
    const char *slot = move->slots[from];
    dsh_git_leaf parked;

    if (dsh_disk_move(swap->top, move->path, swap->stage, slot) < 0 &&
        (errno != EEXIST || unlinkat(swap->stage, slot, 0) < 0 ||
         dsh_disk_move(swap->top, move->path, swap->stage, slot) < 0))
        return write_failed(swap, move->path);
    if (disk_image(swap_of(swap)->checkout, swap->stage, slot, &parked) < 0)
        return -1;
    if (dsh_git_same(parked, move->images[from]))
        return 0;
    dsh_disk_move(swap->stage, slot, swap->top, move->path);
    return dsh_op_fail(swap_of(swap)->checkout->op, "stale_local",
                       "%s changed while it was being replaced", move->path);
}

static int install(const dsh_git_swap *swap, const dsh_git_move *move, dsh_git_side to)
{
    /* A file that comes back must look new, or `make` would keep what it built from the other. */
    utimensat(swap->stage, move->slots[to], NULL, AT_SYMLINK_NOFOLLOW);
    if (dsh_disk_move(swap->stage, move->slots[to], swap->top, move->path) < 0)
        return write_failed(swap, move->path);
    return 0;
}

/* A folder that still holds anything stays. */
static int prune_folders(const dsh_git_swap *swap, dsh_git_side to)
{
    g_autoptr(GList) paths = g_list_reverse(sorted_folders(swap, !to));

    for (const GList *path = paths; path; path = path->next) {
        const char *name;

        if (g_hash_table_contains(swap_of(swap)->folders[to], path->data))
            continue;
        DSH_FD(parent) = dsh_disk_open_parent(swap->top, path->data, &name);

        if (parent >= 0 && unlinkat(parent, name, AT_REMOVEDIR) < 0 &&
            (errno == ENOSPC || errno == EIO))
            return write_failed(swap, path->data);
    }
    return 0;
}

static int make_folders(const dsh_git_swap *swap, dsh_git_side to)
{
    g_autoptr(GList) paths = sorted_folders(swap, to);

    for (const GList *path = paths; path; path = path->next) {
        unsigned mode = folder_mode(swap, to, path->data);

        if (!g_hash_table_contains(swap_of(swap)->folders[!to], path->data) &&
            dsh_disk_make_folder(swap->top, path->data, mode ? mode | S_IRWXU : 0) < 0)
            return write_failed(swap, path->data);
    }
    return 0;
}

/* Succeeds if the folder is not there. */
static int set_mode(const dsh_git_swap *swap, const char *path, unsigned mode)
{
    const char *name;
    struct stat info;

    if (dsh_disk_stat(swap->top, path, &info) < 0 || !S_ISDIR(info.st_mode) ||
        (info.st_mode & ALLPERMS) == mode)
        return 0;
    DSH_FD(parent) = dsh_disk_open_parent(swap->top, path, &name);

    return parent < 0 || fchmodat(parent, name, mode, AT_SYMLINK_NOFOLLOW) < 0
               ? write_failed(swap, path)
               : 0;
}

static bool is_closed(unsigned mode)
{
    return mode && (mode & S_IRWXU) != S_IRWXU;
}

/* A read-only folder is made writable for as long as the swap runs. */
static int open_folders(const dsh_git_swap *swap, dsh_git_side side)
{
    g_autoptr(GList) paths = sorted_folders(swap, side);

    for (const GList *path = paths; path; path = path->next) {
        unsigned mode = folder_mode(swap, side, path->data);

        if (is_closed(mode) && set_mode(swap, path->data, mode | S_IRWXU) < 0)
            return -1;
    }
    return 0;
}

/* Gives each folder whose permissions the swap has touched, or is to change, its final ones. */
static int close_folders(const dsh_git_swap *swap, dsh_git_side to)
{
    g_autoptr(GList) paths = g_list_reverse(g_list_sort(
        g_list_concat(sorted_folders(swap, to), sorted_folders(swap, !to)), (GCompareFunc)strcmp));

    for (const GList *path = paths; path; path = path->next) {
        unsigned old = folder_mode(swap, !to, path->data),
                 new = folder_mode(swap, to, path->data) ?: old;

        if ((is_closed(new) || (old && old != new)) && set_mode(swap, path->data, new) < 0)
            return -1;
    }
    return 0;
}

/* Removals come first, since a file and a folder may be trading places. */
static int run_moves(const dsh_git_swap *swap, const dsh_git_moves *moves, dsh_git_side to)
{
    if (open_folders(swap, DSH_GIT_BEFORE) < 0 || open_folders(swap, DSH_GIT_AFTER) < 0)
        return -1;
    DSH_EACH(move, moves)
        if (!move->images[to].mode && move->images[!to].mode && park(swap, move, !to) < 0)
            return -1;
    if (prune_folders(swap, to) < 0 || make_folders(swap, to) < 0)
        return -1;
    DSH_EACH(move, moves)
        if (move->images[to].mode &&
            ((move->images[!to].mode && park(swap, move, !to) < 0) || install(swap, move, to) < 0))
            return -1;
    return close_folders(swap, to);
}

static int swap_run(const dsh_git_swap *swap)
{
    return run_moves(swap, swap->moves, DSH_GIT_AFTER);
}

/* Returns 1 if a move can be ended without loss, and adds what is left of it to `left`. */
static int examine(const dsh_git_swap *swap, const dsh_git_move *move, dsh_git_side to,
                   dsh_git_moves *left)
{
    dsh_git_leaf now, parked[2] = {0};
    dsh_git_move rest = *move;

    if (disk_image(swap_of(swap)->checkout, swap->top, move->path, &now) < 0)
        return -1;
    for (int side = DSH_GIT_BEFORE; side <= DSH_GIT_AFTER; side++)
        if (move->images[side].mode &&
            disk_image(swap_of(swap)->checkout, swap->stage, move->slots[side], &parked[side]) < 0)
            return -1;
    if (parked[!to].mode && !dsh_git_same(parked[!to], move->images[!to]))
        return 0;
    if (dsh_git_same(now, move->images[to]))
        return 1;
    /* The user has edited a file that the swap never reached. */
    if (to == DSH_GIT_BEFORE && now.mode && !parked[DSH_GIT_BEFORE].mode &&
        dsh_git_same(parked[DSH_GIT_AFTER], move->images[DSH_GIT_AFTER]))
        return 1;
    rest.images[!to] = now;
    DSH_PUSH(left, rest);
    return (!now.mode || dsh_git_same(now, move->images[!to])) &&
           (!move->images[to].mode || parked[to].mode);
}

static int swap_settle(const dsh_git_swap *swap, dsh_git_side to)
{
    dsh_op *op = swap_of(swap)->checkout->op;
    dsh_git_moves *left = dsh_op_vector(op, dsh_git_moves);
    dsh_names *strange = dsh_op_names(op);

    DSH_EACH(move, swap->moves) {
        int is_safe = examine(swap, move, to, left);

        if (is_safe < 0)
            return -1;
        if (!is_safe)
            dsh_names_add(strange, move->path);
    }
    if (strange->len)
        return dsh_op_fail(op, "recovery_unsafe",
                           "%s changed in %s while files were being replaced; move them away",
                           dsh_names_line(op, strange), swap_of(swap)->checkout->name);
    return run_moves(swap, left, to);
}

dsh_git_swap *swap_unstaged(dsh_git_checkout *checkout)
{
    dsh_op *op = checkout->op;
    struct swap *swap = dsh_op_new(op, struct swap);

    *swap = (struct swap){{.top = dsh_disk_open(op, checkout->top),
                           .stage = -1,
                           .moves = dsh_op_vector(op, dsh_git_moves),
                           .add_folder = swap_add_folder,
                           .journal = swap_journal,
                           .run = swap_run,
                           .settle = swap_settle},
                          checkout,
                          .folders = {dsh_op_table(op), dsh_op_table(op)}};
    return swap->handle.top < 0 ? NULL : &swap->handle;
}

dsh_git_swap *swap_open(dsh_git_checkout *checkout, const char *near, const char *id,
                        dsh_str journal)
{
    dsh_op *op = checkout->op;
    dsh_git_swap *swap = swap_unstaged(checkout);
    const char *parent = stage_parent(checkout, near);
    const char *path = dsh_op_printf(op, "%s/%s", parent, stage_name(op, id));

    if (!swap)
        return NULL;
    if (mkdir(path, 0700) < 0 && errno != EEXIST) {
        dsh_error_errno(op->err, "cannot create '%s'", path);
        return NULL;
    }
    if (parent == checkout->top &&
        dsh_file_save(dsh_op_printf(op, "%s/.gitignore", path), dsh_str_of("*\n"), op->err) < 0)
        return NULL;
    swap_of(swap)->stage_path = path;
    swap->stage = dsh_disk_open(op, path);
    read_journal(swap, journal);
    return swap->stage < 0 ? NULL : swap;
}
