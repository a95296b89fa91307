/* Finding the folders in which something has changed: one stat(2) for each entry, on several
 * threads. In a large space the kernel watches the folders, and those that it has nothing to say of
 * are left out. Whenever its word is in doubt, all are looked at. */
#include "mirror.h"
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    ENTRIES_PER_THREAD = 2000,
    MAX_THREADS = 8,
    /* Below this a sweep costs less than it does to close a watcher. */
    ENTRIES_WORTH_WATCHING = 3000,
    EVENTS = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE |
             IN_MOVE_SELF | IN_DELETE_SELF | IN_ONLYDIR,
    ZFS_MAGIC = 0x2fc12fc1,
};

struct look {
    struct folder *folder;
    int watch; /* -1 if it has none */
    bool is_stale;
};

struct sweep {
    int root, watcher;
    struct look *looks;
    size_t count;
    atomic_size_t next;
};

/* Elsewhere, as on NFS, a file can change without this kernel's knowing. */
static bool is_local(int root)
{
    static const unsigned kinds[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                     ZFS_MAGIC};
    struct statfs info = {0};

    fstatfs(root, &info);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((unsigned)info.f_type == kinds[i])
            return true;
    return false;
}

/* Returns false if events were lost, or a folder has moved and taken its watches along. */
static bool take_events(struct mirror *mirror)
{
    char events[16384] __attribute__((aligned(__alignof__(struct inotify_event))));
    bool is_whole = true;

    for (ssize_t length; (length = read(mirror->watcher, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + length;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            const char *path = g_hash_table_lookup(mirror->watched, &event->wd);
            struct folder *folder = path ? g_hash_table_lookup(mirror->folders, path) : NULL;

            if (folder)
                folder->is_quiet = false;
            if (event->mask & IN_IGNORED)
                g_hash_table_remove(mirror->watched, &event->wd);
            is_whole &= !(event->mask & (IN_Q_OVERFLOW | IN_MOVE_SELF | IN_UNMOUNT));
            at += sizeof *event + event->len;
        }
    }
    return is_whole;
}

/* The watch comes first, so that no change can fall between it and the look. No watch tells of a
 * write through another name, or of one inside an ignored folder. */
static void look_at(const struct sweep *sweep, struct look *look)
{
    struct folder *folder = look->folder;
    DSH_FD(fd) = dsh_disk_open_at(sweep->root, folder->path, O_PATH | O_DIRECTORY);
    char name[32];
    struct stat info;

    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    look->watch = sweep->watcher < 0 ? -1 : inotify_add_watch(sweep->watcher, name, EVENTS);
    look->is_stale = fd < 0 || fstat(fd, &info) < 0 || !stamp_holds(&folder->stamp, &info);
    bool can_be_quiet = look->watch >= 0;

    for (size_t i = 0; i < folder->len && !look->is_stale; i++) {
        const struct entry *entry = &folder->items[i];

        look->is_stale = fstatat(fd, entry->name, &info, AT_SYMLINK_NOFOLLOW) < 0 ||
                         !stamp_holds(&entry->stamp, &info);
        can_be_quiet &=
            S_ISDIR(info.st_mode) ? entry->version.offset != NOT_KEPT : info.st_nlink == 1;
    }
    folder->is_quiet = can_be_quiet && !look->is_stale;
}

static void *look_at_some(void *data)
{
    struct sweep *sweep = data;

    for (size_t i; (i = sweep->next++) < sweep->count;)
        look_at(sweep, &sweep->looks[i]);
    return NULL;
}

static void look_at_all(struct sweep *sweep, size_t entries)
{
    size_t wanted = entries / ENTRIES_PER_THREAD, started = 0;
    pthread_t helpers[MAX_THREADS];

    wanted = wanted > 1 ? MIN(wanted, MIN(g_get_num_processors(), MAX_THREADS)) : 1;
    while (started + 1 < wanted &&
           dsh_thread_start(&helpers[started], look_at_some, sweep, NULL) == 0)
        started++;
    look_at_some(sweep);
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* The path of the space leads elsewhere once a folder above it has been replaced. */
static bool is_same_root(const struct mirror *mirror, int root)
{
    const struct folder *top = g_hash_table_lookup(mirror->folders, ".");
    struct stat info;

    return fstat(root, &info) == 0 && info.st_ino == top->stamp.inode;
}

void mirror_sweep(struct mirror *mirror, int root, dsh_names *stale, bool looks_at_all)
{
    if (mirror->watcher < 0 && mirror->count >= ENTRIES_WORTH_WATCHING && is_local(root))
        mirror->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    bool trusts_watcher =
        mirror->watcher >= 0 && take_events(mirror) && is_same_root(mirror, root) && !looks_at_all;
    g_autofree struct look *looks = g_new(struct look, g_hash_table_size(mirror->folders));
    struct sweep sweep = {root, mirror->watcher, looks, 0, 0};
    size_t entries = 0;
    GHashTableIter each;
    void *value;

    for (g_hash_table_iter_init(&each, mirror->folders);
         g_hash_table_iter_next(&each, NULL, &value);) {
        struct folder *folder = value;

        if (trusts_watcher && folder->is_quiet)
            continue;
        looks[sweep.count++].folder = folder;
        entries += folder->len;
    }
    look_at_all(&sweep, entries);
    for (const struct look *look = looks; look < looks + sweep.count; look++) {
        if (look->is_stale)
            dsh_names_add(stale, look->folder->path);
        if (look->watch >= 0)
            g_hash_table_insert(mirror->watched, g_memdup2(&look->watch, sizeof look->watch),
                                (char *)look->folder->path);
    }
}
