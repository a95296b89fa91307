/* A folder is listed again only if it has changed. That is learnt from a stat(2) of every folder,
 * or from inotify once a large tree has been asked about often enough to repay the watches. The
 * first survey of a process starts from the listings that an earlier one saved. */
#include "survey.h"
#include "listings.h"
#include "path.h"
#include "secrets.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_TREES = 8,
    WATCH_FROM_VISIT = 3,
    WATCH_FROM_FOLDERS = 64,
    MAX_WATCHES = 50000, /* the user's editor needs some too */
    WATCHED = IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_ONLYDIR | IN_DONT_FOLLOW,
    COARSEST_TIME_S = 2,
    SAVE_FROM_READS = 200,
    ENTRY_FOLDER = 'd',
    ENTRY_FIND = '0', /* plus its dsh_find */
};

struct find {
    dsh_find kind;
    char path[];
};

struct tree {
    struct folder *top;
    size_t folders, visits;
    GHashTable *with_finds; /* a set of folders */
    int inotify;            /* -1 while it is not watched */
    bool unwatchable;
    GHashTable *by_watch;
    struct listings *listings; /* during the first survey only */
    size_t reads;              /* of folders, from the disk */
};

struct folder {
    struct tree *tree;
    char *path;
    ino_t inode; /* 0 if it must be listed again */
    struct timespec changed;
    int watch;
    GHashTable *children; /* by name */
    GPtrArray *finds;
};

struct surveys {
    const char *home;
    pthread_mutex_t lock;
    GQueue trees; /* the last used first */
};

static void folder_unwatch(struct folder *folder)
{
    struct tree *tree = folder->tree;
    void *key = GINT_TO_POINTER(folder->watch);

    /* A folder that was moved has handed its watch on to its new place. */
    if (g_hash_table_lookup(tree->by_watch, key) == folder) {
        g_hash_table_remove(tree->by_watch, key);
        inotify_rm_watch(tree->inotify, folder->watch);
    }
    folder->watch = 0;
}

static void folder_free(void *data)
{
    struct folder *folder = data;

    folder_unwatch(folder);
    folder->tree->folders--;
    g_hash_table_remove(folder->tree->with_finds, folder);
    g_clear_pointer(&folder->children, g_hash_table_unref);
    g_ptr_array_unref(folder->finds);
    g_free(folder->path);
    g_free(folder);
}

static struct folder *folder_new(struct tree *tree, const char *parent, const char *name)
{
    struct folder *folder = g_new(struct folder, 1);

    *folder = (struct folder){tree, g_build_filename(parent, name, NULL),
                              .finds = g_ptr_array_new_with_free_func(g_free)};
    tree->folders++;
    return folder;
}

static void folder_watch(struct folder *folder)
{
    struct tree *tree = folder->tree;
    int watch = tree->inotify < 0 ? 0 : inotify_add_watch(tree->inotify, folder->path, WATCHED);

    tree->unwatchable |= (watch < 0 && errno != ENOENT) || tree->folders > MAX_WATCHES;
    if (watch <= 0)
        return;
    if (watch != folder->watch)
        folder_unwatch(folder);
    folder->watch = watch;
    g_hash_table_insert(tree->by_watch, GINT_TO_POINTER(watch), folder);
}

static void add_find(struct folder *folder, dsh_find kind, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    struct find *find = g_malloc(sizeof *find + strlen(path) + 1);

    find->kind = kind;
    memcpy(find->path, path, strlen(path) + 1);
    g_ptr_array_add(folder->finds, find);
    g_hash_table_add(folder->tree->with_finds, folder);
}

static void keep_child(struct folder *folder, GHashTable *old, const char *name)
{
    void *key = NULL, *child = NULL;

    if (!folder->children)
        folder->children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, folder_free);
    if (!old || !g_hash_table_steal_extended(old, name, &key, &child)) {
        key = g_strdup(name);
        child = folder_new(folder->tree, folder->path, name);
    }
    g_hash_table_insert(folder->children, key, child);
}

static int type_of(DIR *listing, const struct dirent *entry)
{
    struct stat info;

    if (entry->d_type != DT_UNKNOWN ||
        fstatat(dirfd(listing), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) < 0)
        return entry->d_type;
    return IFTODT(info.st_mode);
}

static void add_entry(dsh_buf *entries, int kind, const char *name)
{
    dsh_buf_printf(entries, "%c%s/", kind, name);
}

/* What matters in a folder: for each entry a letter, a name and a slash. This is saved, so a change
 * to what is found needs a new LISTINGS_FORMAT. */
static void read_entries(const struct folder *folder, DIR *listing, dsh_buf *entries)
{
    bool is_dot_git = g_ascii_strcasecmp(strrchr(folder->path, '/'), "/.git") == 0;
    bool has_head = false;

    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        int type = type_of(listing, entry);

        has_head |= g_ascii_toupper(*name) == 'H' && g_ascii_strcasecmp(name, "HEAD") == 0;
        if (type == DT_DIR && !dsh_same(name, ".") && !dsh_same(name, "..") &&
            !(is_dot_git && dsh_same(name, "objects")))
            add_entry(entries, ENTRY_FOLDER, name);
        else if (type == DT_SOCK)
            add_entry(entries, ENTRY_FIND + DSH_FIND_SOCKET, name);
        else if (type != DT_DIR && *name == '.' && g_ascii_strcasecmp(name, ".git") == 0)
            add_entry(entries, ENTRY_FIND + DSH_FIND_GIT_LINK, name);
        else if (type != DT_DIR && secrets_is_env_name(name))
            add_entry(entries, ENTRY_FIND + DSH_FIND_ENV_FILE, name);
    }
    if (is_dot_git || (has_head && path_is_git_dir(folder->path)))
        add_entry(entries, ENTRY_FIND + DSH_FIND_REPOSITORY, "");
}

static void take_entries(struct folder *folder, const char *entries, GHashTable *old)
{
    for (const char *end; (end = strchr(entries, '/')); entries = end + 1) {
        g_autofree char *name = g_strndup(entries + 1, (size_t)(end - entries - 1));

        if (*entries == ENTRY_FOLDER)
            keep_child(folder, old, name);
        else
            add_find(folder, *entries - ENTRY_FIND, name);
    }
}

/* Git can work in a folder that may be entered but not listed, so that mode must hide nothing. */
static DIR *open_listing(struct folder *folder, const struct stat *info)
{
    bool unlistable =
        (info->st_mode & (S_IRUSR | S_IXUSR)) == S_IXUSR &&
        fchmodat(AT_FDCWD, folder->path, info->st_mode | S_IRUSR, AT_SYMLINK_NOFOLLOW) == 0;
    int fd = path_open_beneath("/", folder->path, O_RDONLY | O_DIRECTORY);

    if (fd >= 0)
        folder_watch(folder);
    if (unlistable && fchmodat(AT_FDCWD, folder->path, info->st_mode, AT_SYMLINK_NOFOLLOW) < 0)
        g_debug("a folder stays readable to its owner");
    return fd < 0 ? NULL : fdopendir(fd);
}

/* Whether a further change could leave the folder's time as it is. */
static bool is_too_fresh(struct timespec changed)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (!changed.tv_nsec)
        return changed.tv_sec + COARSEST_TIME_S >= now.tv_sec;
    return changed.tv_sec > now.tv_sec ||
           (changed.tv_sec == now.tv_sec && changed.tv_nsec >= now.tv_nsec);
}

static bool folder_read(struct folder *folder, const struct stat *info, dsh_buf *entries)
{
    struct tree *tree = folder->tree;

    if (tree->listings && listings_recall(tree->listings, folder->path, info, entries))
        return true;
    DIR *listing = open_listing(folder, info);

    if (!listing)
        return false;
    read_entries(folder, listing, entries);
    closedir(listing);
    tree->reads++;
    return true;
}

static void folder_list(struct folder *folder, const struct stat *info)
{
    struct listings *listings = folder->tree->listings;
    DSH_BUF(entries);
    g_autoptr(GHashTable) old = g_steal_pointer(&folder->children);
    bool settled = !is_too_fresh(info->st_ctim);
    bool listed = S_ISDIR(info->st_mode) && folder_read(folder, info, &entries);

    folder->inode = listed && settled ? info->st_ino : 0;
    folder->changed = info->st_ctim;
    g_ptr_array_set_size(folder->finds, 0);
    g_hash_table_remove(folder->tree->with_finds, folder);
    take_entries(folder, entries.ptr ?: "", old);
    if (listings && folder->inode)
        listings_note(listings, folder->path, info, entries.ptr ?: "");
}

/* Unless `deep`, it goes on only below a folder that has changed. */
static void folder_refresh(struct folder *folder, bool deep)
{
    struct stat info = {0};
    GHashTableIter children;
    bool same = lstat(folder->path, &info) == 0 && info.st_ino == folder->inode &&
                info.st_ctim.tv_sec == folder->changed.tv_sec &&
                info.st_ctim.tv_nsec == folder->changed.tv_nsec;

    if (!same)
        folder_list(folder, &info);
    else if (!folder->watch)
        folder_watch(folder);
    if (!folder->children || (same && !deep))
        return;
    g_hash_table_iter_init(&children, folder->children);
    for (void *child; g_hash_table_iter_next(&children, NULL, &child);)
        folder_refresh(child, deep);
}

/* Returns false if events were lost. */
static bool follow_events(struct tree *tree)
{
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    _Alignas(struct inotify_event) char bytes[16 << 10];
    GHashTableIter watches;
    bool whole = true;

    for (ssize_t count; (count = read(tree->inotify, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + count;) {
            const struct inotify_event *event = (const struct inotify_event *)at;

            whole &= !(event->mask & IN_Q_OVERFLOW);
            g_hash_table_add(touched, GINT_TO_POINTER(event->wd));
            at += sizeof *event + event->len;
        }
    }
    g_hash_table_iter_init(&watches, touched);
    for (void *watch; whole && g_hash_table_iter_next(&watches, &watch, NULL);) {
        struct folder *folder = g_hash_table_lookup(tree->by_watch, watch);

        if (folder) {
            folder->inode = 0;
            folder_refresh(folder, false);
        }
    }
    return whole;
}

static void tree_unwatch(struct tree *tree)
{
    g_hash_table_remove_all(tree->by_watch);
    dsh_fd_close(&tree->inotify);
}

static void tree_refresh(struct tree *tree)
{
    bool followed = tree->inotify >= 0 && follow_events(tree);

    if (tree->inotify < 0 && !tree->unwatchable && ++tree->visits >= WATCH_FROM_VISIT &&
        tree->folders >= WATCH_FROM_FOLDERS)
        tree->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    folder_refresh(tree->top, !followed);
    if (tree->unwatchable)
        tree_unwatch(tree);
    if (tree->listings && tree->reads >= SAVE_FROM_READS)
        listings_save(tree->listings);
    g_clear_pointer(&tree->listings, listings_free);
}

static void tree_free(void *data)
{
    struct tree *tree = data;

    tree_unwatch(tree);
    folder_free(tree->top);
    g_hash_table_unref(tree->by_watch);
    g_hash_table_unref(tree->with_finds);
    g_free(tree);
}

static struct tree *tree_take(struct surveys *surveys, const char *folder)
{
    for (GList *link = surveys->trees.head; link; link = link->next) {
        struct tree *tree = link->data;

        if (dsh_same(tree->top->path, folder)) {
            g_queue_delete_link(&surveys->trees, link);
            return tree;
        }
    }
    if (surveys->trees.length >= MAX_TREES)
        tree_free(g_queue_pop_tail(&surveys->trees));
    struct tree *tree = g_new(struct tree, 1);

    *tree = (struct tree){.with_finds = g_hash_table_new(NULL, NULL),
                          .inotify = -1,
                          .by_watch = g_hash_table_new(NULL, NULL),
                          .listings = listings_load(surveys->home, folder)};
    tree->top = folder_new(tree, folder, NULL);
    return tree;
}

static void copy_finds(void *key, G_GNUC_UNUSED void *value, void *copies)
{
    const GPtrArray *finds = ((struct folder *)key)->finds;

    for (guint i = 0; i < finds->len; i++) {
        const struct find *find = finds->pdata[i];

        g_ptr_array_add(copies, g_memdup2(find, sizeof *find + strlen(find->path) + 1));
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(struct find *const *)a)->path, (*(struct find *const *)b)->path);
}

void surveys_visit(struct surveys *surveys, const char *folder, dsh_find_visit *visit, void *data)
{
    g_autoptr(GPtrArray) finds = g_ptr_array_new_with_free_func(g_free);

    pthread_mutex_lock(&surveys->lock);
    struct tree *tree = tree_take(surveys, folder);

    g_queue_push_head(&surveys->trees, tree);
    tree_refresh(tree);
    g_hash_table_foreach(tree->with_finds, copy_finds, finds);
    pthread_mutex_unlock(&surveys->lock);
    g_ptr_array_sort(finds, by_path);
    for (guint i = 0; i < finds->len; i++) {
        const struct find *find = finds->pdata[i];

        visit(data, find->kind, find->path);
    }
}

static void surveys_clear(void *data)
{
    g_queue_clear_full(&((struct surveys *)data)->trees, tree_free);
}

struct surveys *surveys_new(dsh_ctx *ctx)
{
    struct surveys *surveys = dsh_ctx_alloc(ctx, sizeof *surveys);

    *surveys = (struct surveys){ctx->home, .lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, surveys_clear, surveys);
    return surveys;
}
