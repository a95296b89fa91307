/* Finding what has changed in a space: a closer look at the folders that a sweep finds stale. */
#include "ignore.h"
#include "mirror.h"
#include <dsh/spaces.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MAX_ENTRIES = 300000,
    SMALL_FILE_BYTES = 1 << 20, /* an ignored file is kept up to this size */

    WRITE_BYTES = 1 << 20,
    ENTRY_WORTH_BYTES = 4096, /* reading a file again costs as much as copying this many bytes */
    CLOCK_TICK_NS = 20 * 1000 * 1000,
};

/* An entry that waits for git's word on whether it is ignored. */
struct question {
    const char *path;
    struct version before;
};

struct scan {
    struct mirror *mirror;
    dsh_op *op;
    int root;
    dev_t device;
    int64_t started_ns;
    struct changes *changes; /* NULL while what differs is no change of any file */
    GHashTable *inodes;
    dsh_names *stale; /* folders */
    struct questions {
        struct question *items;
        size_t len, cap;
    } * questions;
    dsh_buf *unwritten; /* the end of the pack */
    bool rules_changed, has_new_link;
};

/* What has only just changed can change again within the clock's tick, and keep its stamp. Some
 * file systems count only in seconds, or in two. */
static struct stamp trusted_stamp(const struct scan *scan, const struct stat *info)
{
    struct stamp stamp = stamp_of(info);
    int64_t tick = info->st_ctim.tv_nsec ? CLOCK_TICK_NS : 2000000000;

    return stamp.changed_ns + tick < scan->started_ns ? stamp
                                                      : (struct stamp){.inode = stamp.inode};
}

/* The space itself comes first, and each folder before those in it. */
static int by_path(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;

    return strcmp(dsh_same(a, ".") ? "" : a, dsh_same(b, ".") ? "" : b);
}

static void sort_names(dsh_names *names)
{
    if (names->len)
        qsort(names->items, names->len, sizeof *names->items, by_path);
}

static const char *path_in(const struct scan *scan, const struct folder *folder, const char *name)
{
    return dsh_same(folder->path, ".") ? name
                                       : dsh_op_printf(scan->op, "%s/%s", folder->path, name);
}

static void report(struct scan *scan, const char *path, struct version before, struct version after)
{
    if (version_same(&before, &after))
        return;
    scan->mirror->unsaved_bytes += ENTRY_WORTH_BYTES;
    if (dsh_same(basename(path), ".gitignore"))
        scan->rules_changed = scan->mirror->has_rules = true;
    if (scan->changes)
        DSH_PUSH(scan->changes,
                 (struct change){dsh_op_copy(scan->op, dsh_str_of(path)), before, .after = after});
}

static void note_inode(struct scan *scan, const struct entry *entry)
{
    const uint64_t *inode = &entry->stamp.inode;

    if (scan->inodes && scan->changes && entry->version.mode && entry->version.offset != NOT_KEPT)
        g_hash_table_add(scan->inodes, g_memdup2(inode, sizeof *inode));
}

/* Forgets what is below a path, if that was a folder. */
static void drop_folder(struct scan *scan, const char *path)
{
    const struct folder *folder = g_hash_table_lookup(scan->mirror->folders, path);

    if (!folder)
        return;
    DSH_EACH(entry, folder) {
        const char *below = path_in(scan, folder, entry->name);

        drop_folder(scan, below);
        note_inode(scan, entry);
        report(scan, below, entry->version, (struct version){0});
    }
    scan->mirror->count -= folder->len;
    g_hash_table_remove(scan->mirror->folders, path);
}

static int flush(struct scan *scan)
{
    int outcome = dsh_fd_write(scan->mirror->pack, scan->unwritten->str);

    dsh_buf_set_len(scan->unwritten, 0);
    return outcome < 0 ? dsh_op_fail_errno(scan->op, "cannot write in '%s'", scan->mirror->place)
                       : 0;
}

/* Whether it is another name of a protected file. */
static bool is_protected_link(const struct scan *scan, const char *path, const struct stat *info)
{
    dsh_op *op = scan->op;
    const char *root = scan->mirror->root;
    const dsh_spaces_v1 *spaces = op->ctx->service(op->ctx, DSH_SPACES_V1);

    return info->st_nlink > 1 &&
           spaces->check(spaces, NULL, root, dsh_op_printf(op, "%s/%s", root, path),
                         DSH_ACCESS_READ, NULL) < 0;
}

/* Reads a file into the pack, unless the entry has those bytes already. */
static int copy_file(struct scan *scan, struct entry *entry, const char *path,
                     const struct stat *info)
{
    struct mirror *mirror = scan->mirror;
    bool fits =
        info->st_size > MAX_FILE_BYTES || mirror->pack_size + info->st_size <= mirror->max_bytes;
    bool is_read =
        (fits || entry->version.size == info->st_size) && !is_protected_link(scan, path, info);
    DSH_BUF(bytes);
    struct version found =
        is_read ? version_read(scan->root, path, info, &bytes) : version_unread(info);

    if (version_same_bytes(&found, &entry->version)) {
        entry->version.mode = found.mode;
        return 0;
    }
    mirror->is_full |= !fits;
    entry->version = fits ? found : version_unread(info);
    if (entry->version.offset == NOT_KEPT)
        return 0;
    entry->version.offset = mirror->pack_size;
    mirror->pack_size += found.size;
    mirror->unsaved_bytes += found.size;
    dsh_buf_add(scan->unwritten, bytes.str);
    return scan->unwritten->len < WRITE_BYTES ? 0 : flush(scan);
}

static bool is_left_out(const struct scan *scan, const char *path, const char *name,
                        const struct stat *info)
{
    const char *hidden = scan->mirror->hidden;

    return !(S_ISREG(info->st_mode) || S_ISLNK(info->st_mode) || S_ISDIR(info->st_mode)) ||
           g_str_has_prefix(name, DSH_GIT_STAGE_PREFIX) ||
           (*hidden && strstr(hidden, dsh_op_printf(scan->op, "\n%s\n", path)));
}

/* Brings an entry, which may be a new one, up to date with what stat(2) says. */
static int update_entry(struct scan *scan, struct entry *entry, const char *path,
                        const struct stat *info)
{
    struct version before = entry->version;
    bool was_folder = S_ISDIR(before.mode), is_folder = S_ISDIR(info->st_mode);

    note_inode(scan, entry);
    entry->stamp = trusted_stamp(scan, info);
    scan->has_new_link |= !is_folder && info->st_nlink > 1;
    if (was_folder && !is_folder)
        drop_folder(scan, path);
    if (is_repository(path)) {
        entry->version = (struct version){info->st_mode & S_IFMT, .offset = NOT_KEPT};
    } else if (was_folder && is_folder) {
        entry->version = before.offset == NOT_KEPT ? version_unread(info)
                                                   : (struct version){.mode = info->st_mode};
    } else if (is_folder || (info->st_size > SMALL_FILE_BYTES && info->st_size <= MAX_FILE_BYTES &&
                             (before.size <= SMALL_FILE_BYTES || before.offset == NOT_KEPT))) {
        DSH_PUSH(scan->questions, (struct question){path, before});
        entry->version = version_unread(info);
        return 0;
    } else if (copy_file(scan, entry, path, info) < 0) {
        return -1;
    }
    report(scan, path, before, entry->version);
    return 0;
}

static void drop_entry(struct scan *scan, const struct folder *folder, const struct entry *entry)
{
    const char *path = path_in(scan, folder, entry->name);

    drop_folder(scan, path);
    note_inode(scan, entry);
    report(scan, path, entry->version, (struct version){0});
}

/* Adds the entry to `folder`, unless it is gone. */
static int visit(struct scan *scan, struct folder *folder, int fd, struct entry entry)
{
    struct stat info;

    if (fstatat(fd, entry.name, &info, AT_SYMLINK_NOFOLLOW) < 0) {
        if (errno == ENOENT)
            drop_entry(scan, folder, &entry);
        else if (entry.version.mode)
            DSH_PUSH(folder, entry);
        return 0;
    }
    if (!stamp_holds(&entry.stamp, &info)) {
        const char *path = path_in(scan, folder, entry.name);

        if (is_left_out(scan, path, entry.name, &info)) {
            drop_entry(scan, folder, &entry);
            return 0;
        }
        if (!entry.version.mode)
            entry.name = g_string_chunk_insert(scan->mirror->names, entry.name);
        if (update_entry(scan, &entry, path, &info) < 0)
            return -1;
    }
    DSH_PUSH(folder, entry);
    return 0;
}

/* A folder that cannot be listed stays as it was last seen. */
static int relist(struct scan *scan, struct folder *folder)
{
    DSH_FD(fd) = dsh_disk_open_at(scan->root, folder->path, O_PATH | O_DIRECTORY);
    struct stat info;
    dsh_names *names = fd < 0 || fstat(fd, &info) < 0 ? NULL : dsh_disk_list(scan->op, fd, ".");

    if (!names)
        return 0;
    g_autofree struct entry *olds = g_steal_pointer(&folder->items);
    size_t old_count = folder->len, old = 0;

    sort_names(names);
    *folder = (struct folder){folder->path, .stamp = trusted_stamp(scan, &info)};
    DSH_EACH(name, names) {
        while (old < old_count && strcmp(olds[old].name, *name) < 0)
            drop_entry(scan, folder, &olds[old++]);
        bool is_known = old < old_count && dsh_same(olds[old].name, *name);

        if (visit(scan, folder, fd, is_known ? olds[old++] : (struct entry){.name = *name}) < 0)
            return -1;
    }
    while (old < old_count)
        drop_entry(scan, folder, &olds[old++]);
    scan->mirror->count += folder->len - old_count;
    return 0;
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

static struct entry *find_entry(const struct scan *scan, const char *path)
{
    const struct folder *folder =
        g_hash_table_lookup(scan->mirror->folders, dsh_path_parent(scan->op, path) ?: ".");

    return folder && folder->len ? bsearch(basename(path), folder->items, folder->len,
                                           sizeof *folder->items, compare_name)
                                 : NULL;
}

/* No rename reaches another mount, so undo could not work there. */
static int take_answer(struct scan *scan, const struct question *question, bool is_ignored)
{
    struct mirror *mirror = scan->mirror;
    const char *path = question->path;
    struct entry *entry = find_entry(scan, path);
    struct stat info;

    if (!entry || dsh_disk_stat(scan->root, path, &info) < 0 ||
        (info.st_mode & S_IFMT) != (entry->version.mode & S_IFMT))
        return 0;
    if (is_ignored || (S_ISDIR(info.st_mode) && info.st_dev != scan->device)) {
        drop_folder(scan, path);
        entry->version = version_unread(&info);
    } else if (!S_ISDIR(info.st_mode)) {
        if (copy_file(scan, entry, path, &info) < 0)
            return -1;
    } else if (!g_hash_table_contains(mirror->folders, path)) {
        mirror->is_full |= mirror->count >= MAX_ENTRIES;
        if (mirror->count < MAX_ENTRIES) {
            entry->version = (struct version){.mode = info.st_mode};
            dsh_names_add(scan->stale, mirror_add_folder(mirror, path)->path);
        }
    }
    report(scan, path, question->before, entry->version);
    return 0;
}

static int ask_git(struct scan *scan)
{
    dsh_op *op = scan->op;
    const struct mirror *mirror = scan->mirror;
    dsh_names *paths = dsh_op_names(op);

    DSH_EACH(question, scan->questions)
        dsh_names_add(paths, question->path);
    GHashTable *ignored = ignore_find(op, mirror->root, paths, mirror->has_rules,
                                      dsh_op_printf(op, "%s/checkpoints/empty", op->ctx->home));

    DSH_EACH(question, scan->questions)
        if (dsh_cancel_check(op->cancel, op->err) < 0 ||
            take_answer(scan, question, g_hash_table_contains(ignored, question->path)) < 0)
            return -1;
    scan->questions->len = 0;
    return 0;
}

/* Goes down a level at a time, so that git is asked once for each. */
static int work_off(struct scan *scan)
{
    while (scan->stale->len || scan->questions->len) {
        sort_names(scan->stale);
        DSH_EACH(path, scan->stale) {
            struct folder *folder = g_hash_table_lookup(scan->mirror->folders, *path);

            if (dsh_cancel_check(scan->op->cancel, scan->op->err) < 0 ||
                (folder && relist(scan, folder) < 0))
                return -1;
        }
        scan->stale->len = 0;
        if (scan->questions->len && ask_git(scan) < 0)
            return -1;
    }
    return 0;
}

/* A folder that is no longer ignored has not been created, and undo must not take it for that. */
static int apply_new_rules(struct scan *scan)
{
    GHashTableIter each;
    void *value;

    scan->changes = NULL;
    for (g_hash_table_iter_init(&each, scan->mirror->folders);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const struct folder *folder = value;

        DSH_EACH(entry, folder)
            if ((S_ISDIR(entry->version.mode) && !is_repository(entry->name)) ||
                entry->version.size > SMALL_FILE_BYTES)
                DSH_PUSH(scan->questions,
                         (struct question){path_in(scan, folder, entry->name), entry->version});
    }
    return work_off(scan);
}

static int scan_locked(struct scan *scan)
{
    bool is_first = !scan->mirror->count;

    scan->mirror->pack_size = lseek(scan->mirror->pack, 0, SEEK_END);
    if (work_off(scan) < 0)
        return -1;
    /* The kernel tells of a write only in the folder of the name that was used. */
    if (scan->has_new_link && !is_first)
        mirror_sweep(scan->mirror, scan->root, scan->stale, true);
    if (work_off(scan) < 0 || (scan->rules_changed && !is_first && apply_new_rules(scan) < 0))
        return -1;
    return flush(scan);
}

int mirror_scan(struct mirror *mirror, dsh_op *op, struct changes *changes, GHashTable *inodes)
{
    struct scan scan = {mirror,
                        op,
                        dsh_disk_open(op, mirror->root),
                        .started_ns = g_get_real_time() * 1000,
                        .changes = changes,
                        .inodes = inodes,
                        .stale = dsh_op_names(op),
                        .questions = dsh_op_vector(op, struct questions),
                        .unwritten = dsh_op_buf(op)};
    struct stat info;

    if (scan.root < 0 || fstat(scan.root, &info) < 0)
        return -1;
    scan.device = info.st_dev;
    mirror_sweep(mirror, scan.root, scan.stale, false);
    if (!scan.stale->len)
        return 0;
    TEMP_FAILURE_RETRY(flock(mirror->pack, LOCK_EX));
    int outcome = scan_locked(&scan);

    flock(mirror->pack, LOCK_UN);
    if (outcome == 0)
        mirror_save(mirror);
    return outcome;
}
