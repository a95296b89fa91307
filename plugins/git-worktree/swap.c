#include "swap.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const folder_keys[] = {"folders_before", "folders_after"};

static const char *stage_name(struct job *job, const char *id)
{
    return job_printf(job, ".dshc-stage--%s", id);
}

static bool on_one_mount(const char *first, const char *second)
{
    struct statx a = {0}, b = {0};

    statx(AT_FDCWD, first, 0, STATX_MNT_ID, &a);
    statx(AT_FDCWD, second, 0, STATX_MNT_ID, &b);
    return a.stx_mnt_id == b.stx_mnt_id && a.stx_dev_major == b.stx_dev_major &&
           a.stx_dev_minor == b.stx_dev_minor;
}

/* The git directory, unless no rename can reach it from the checkout. */
static const char *stage_parent(const struct checkout *checkout)
{
    return on_one_mount(checkout->top, checkout->git_dir) ? checkout->git_dir : checkout->top;
}

struct swap *swap_unstaged(const struct checkout *checkout)
{
    struct job *job = checkout->job;
    struct swap *swap = job_new(job, struct swap);

    *swap = (struct swap){.checkout = checkout,
                          .top = disk_open(job, checkout->top),
                          .stage = -1,
                          .moves = job_array(job, sizeof(struct move)),
                          .folders = {job_table(job), job_table(job)}};
    return swap->top < 0 ? NULL : swap;
}

struct swap *swap_new(const struct checkout *checkout, const char *id)
{
    struct job *job = checkout->job;
    struct swap *swap = swap_unstaged(checkout);
    const char *parent = stage_parent(checkout);
    const char *path = job_printf(job, "%s/%s", parent, stage_name(job, id));

    if (!swap)
        return NULL;
    if (mkdir(path, 0700) < 0 && errno != EEXIST) {
        dsh_error_errno(job->err, "cannot create '%s'", path);
        return NULL;
    }
    if (parent == checkout->top &&
        dsh_file_save(job_printf(job, "%s/.gitignore", path), dsh_str_of("*\n"), job->err) < 0)
        return NULL;
    swap->stage_path = path;
    swap->stage = disk_open(job, path);
    return swap->stage < 0 ? NULL : swap;
}

int swap_remove_stage(const struct checkout *checkout, const char *id)
{
    const char *name = stage_name(checkout->job, id);
    int parent = disk_open(checkout->job, stage_parent(checkout));

    if (parent >= 0 && disk_remove(parent, name) < 0)
        return job_fail_errno(checkout->job, "cannot remove '%s'", name);
    return parent < 0 ? -1 : 0;
}

void swap_add_folder(struct swap *swap, enum side side, const char *path, unsigned mode)
{
    unsigned *kept = job_new(swap->checkout->job, unsigned);

    *kept = mode;
    g_hash_table_insert(swap->folders[side], (char *)path, kept);
}

/* Each folder comes before those below it. */
static GList *sorted_folders(const struct swap *swap, enum side side)
{
    return g_list_sort(g_hash_table_get_keys(swap->folders[side]), (GCompareFunc)strcmp);
}

static unsigned folder_mode(const struct swap *swap, enum side side, const char *path)
{
    return *(unsigned *)g_hash_table_lookup(swap->folders[side], path);
}

cJSON *swap_store(const struct swap *swap)
{
    struct job *job = swap->checkout->job;
    cJSON *stored = cJSON_CreateObject(), *moves = cJSON_AddArrayToObject(stored, "moves");

    EACH_ITEM(struct move, move, swap->moves) {
        cJSON *item = cJSON_CreateObject();

        cJSON_AddItemToArray(moves, item);
        cJSON_AddStringToObject(item, "path", path_encode(job, move->path));
        for (int side = BEFORE; side <= AFTER; side++)
            if (move->images[side].mode)
                cJSON_AddStringToObject(item, side == BEFORE ? "before" : "after",
                                        job_printf(job, "%o %s %s", move->images[side].mode,
                                                   move->images[side].id,
                                                   path_encode(job, move->slots[side])));
        if (move->lossy)
            cJSON_AddTrueToObject(item, "lossy");
    }
    for (int side = BEFORE; side <= AFTER; side++) {
        cJSON *folders = cJSON_AddObjectToObject(stored, folder_keys[side]);
        g_autoptr(GList) paths = sorted_folders(swap, side);

        for (const GList *path = paths; path; path = path->next)
            cJSON_AddNumberToObject(folders, path_encode(job, path->data),
                                    folder_mode(swap, side, path->data));
    }
    return stored;
}

struct swap *swap_load(const struct checkout *checkout, const char *id, const cJSON *stored)
{
    struct job *job = checkout->job;
    struct swap *swap = swap_new(checkout, id);

    if (!swap)
        return NULL;
    DSH_JSON_EACH(item, dsh_json_get(stored, "moves")) {
        struct move move = {.path = path_decode(job, json_text(item, "path")),
                            .lossy = dsh_json_bool(item, "lossy", false)};

        for (int side = BEFORE; side <= AFTER; side++) {
            g_auto(GStrv) words =
                g_strsplit(json_text(item, side == BEFORE ? "before" : "after"), " ", 3);

            if (g_strv_length(words) < 3)
                continue;
            move.images[side] =
                (struct leaf){strtoul(words[0], NULL, 8), job_copy(job, dsh_str_of(words[1]))};
            move.slots[side] = path_decode(job, words[2]);
        }
        g_array_append_val(swap->moves, move);
    }
    for (int side = BEFORE; side <= AFTER; side++)
        DSH_JSON_EACH(folder, dsh_json_get(stored, folder_keys[side]))
            swap_add_folder(swap, side, path_decode(job, folder->string), folder->valueint);
    return swap;
}

static int write_failed(const struct swap *swap, const char *path)
{
    if (errno == EEXIST || errno == ENOTDIR || errno == ELOOP)
        return job_fail(swap->checkout->job, "recovery_unsafe",
                        "something has appeared in the way of %s; move it away", path);
    return job_fail_errno(swap->checkout->job, "cannot write '%s'", path);
}

/* The file is looked at once it is out of reach, so no edit can slip in between look and move. */
static int park(const struct swap *swap, const struct move *move, enum side from)
{
    const char *slot = move->slots[from];
    struct leaf parked;

    if (disk_move(swap->top, move->path, swap->stage, slot) < 0 &&
        (errno != EEXIST || unlinkat(swap->stage, slot, 0) < 0 ||
         disk_move(swap->top, move->path, swap->stage, slot) < 0))
        return write_failed(swap, move->path);
    if (disk_image(swap->checkout, swap->stage, slot, &parked) < 0)
        return -1;
    if (leaf_same(parked, move->images[from]))
        return 0;
    disk_move(swap->stage, slot, swap->top, move->path);
    return job_fail(swap->checkout->job, "stale_local", "%s changed while it was being replaced",
                    move->path);
}

static int install(const struct swap *swap, const struct move *move, enum side to)
{
    /* A file that comes back must look new, or `make` would keep what it built from the other. */
    utimensat(swap->stage, move->slots[to], NULL, AT_SYMLINK_NOFOLLOW);
    if (disk_move(swap->stage, move->slots[to], swap->top, move->path) < 0)
        return write_failed(swap, move->path);
    return 0;
}

/* A folder that still holds anything stays. */
static int prune_folders(const struct swap *swap, enum side to)
{
    g_autoptr(GList) paths = g_list_reverse(sorted_folders(swap, !to));

    for (const GList *path = paths; path; path = path->next) {
        const char *name;

        if (g_hash_table_contains(swap->folders[to], path->data))
            continue;
        DSH_FD(parent) = disk_open_parent(swap->top, path->data, &name);

        if (parent >= 0 && unlinkat(parent, name, AT_REMOVEDIR) < 0 &&
            (errno == ENOSPC || errno == EIO))
            return write_failed(swap, path->data);
    }
    return 0;
}

static int make_folders(const struct swap *swap, enum side to)
{
    g_autoptr(GList) paths = sorted_folders(swap, to);

    for (const GList *path = paths; path; path = path->next) {
        if (g_hash_table_contains(swap->folders[!to], path->data))
            continue;
        if (disk_make_folder(swap->top, path->data, folder_mode(swap, to, path->data)) < 0)
            return write_failed(swap, path->data);
    }
    return 0;
}

/* Removals come first, since a file and a folder may be trading places. */
static int run_moves(const struct swap *swap, const GArray *moves, enum side to)
{
    EACH_ITEM(struct move, move, moves)
        if (!move->images[to].mode && move->images[!to].mode && park(swap, move, !to) < 0)
            return -1;
    if (prune_folders(swap, to) < 0 || make_folders(swap, to) < 0)
        return -1;
    EACH_ITEM(struct move, move, moves)
        if (move->images[to].mode &&
            ((move->images[!to].mode && park(swap, move, !to) < 0) || install(swap, move, to) < 0))
            return -1;
    return 0;
}

int swap_run(const struct swap *swap)
{
    return run_moves(swap, swap->moves, AFTER);
}

/* Returns 1 if a move can be ended without loss, and adds what is left of it to `left`. */
static int examine(const struct swap *swap, const struct move *move, enum side to, GArray *left)
{
    struct leaf now, parked[2] = {0};
    struct move rest = *move;

    if (disk_image(swap->checkout, swap->top, move->path, &now) < 0)
        return -1;
    for (int side = BEFORE; side <= AFTER; side++)
        if (move->images[side].mode &&
            disk_image(swap->checkout, swap->stage, move->slots[side], &parked[side]) < 0)
            return -1;
    if (parked[!to].mode && !leaf_same(parked[!to], move->images[!to]))
        return 0;
    if (leaf_same(now, move->images[to]))
        return 1;
    /* The user has edited a file that the swap never reached. */
    if (to == BEFORE && now.mode && !parked[BEFORE].mode &&
        leaf_same(parked[AFTER], move->images[AFTER]))
        return 1;
    rest.images[!to] = now;
    g_array_append_val(left, rest);
    return (!now.mode || leaf_same(now, move->images[!to])) &&
           (!move->images[to].mode || parked[to].mode);
}

int swap_settle(const struct swap *swap, enum side to)
{
    struct job *job = swap->checkout->job;
    GArray *left = job_array(job, sizeof(struct move));
    GPtrArray *strange = job_list(job);

    EACH_ITEM(struct move, move, swap->moves) {
        int is_safe = examine(swap, move, to, left);

        if (is_safe < 0)
            return -1;
        if (!is_safe)
            g_ptr_array_add(strange, (char *)move->path);
    }
    if (strange->len)
        return job_fail(job, "recovery_unsafe",
                        "%s changed in Local while files were being replaced; move them away",
                        job_names(job, strange));
    return run_moves(swap, left, to);
}
