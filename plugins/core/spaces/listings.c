/* The file is a list of fields that a NUL ends: a checksum of the rest, and then a key and the
 * entries for each folder. A damaged one must not hide a folder, hence the checksum. */
#include "listings.h"
#include <dsh/reach.h>
#include <dshlib/git.h>
#include <unistd.h>

enum {
    KEPT_S = 30 * 24 * 3600
};

struct listings {
    char *file;
    char *loaded;
    GHashTable *by_key; /* borrows from `loaded` */
    dsh_buf noted;
};

static char *checksum_of(dsh_str bytes)
{
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, bytes.ptr, (gssize)bytes.len);
}

static char *key_of(const char *path, const struct stat *info)
{
    return g_strdup_printf("%lx %lx %lx.%lx %s", info->st_dev, info->st_ino, info->st_ctim.tv_sec,
                           info->st_ctim.tv_nsec, path);
}

struct listings *listings_load(const char *home, const char *top)
{
    struct listings *listings = g_new(struct listings, 1);
    g_autofree char *name = checksum_of(dsh_str_of(top));
    dsh_str rest = {0};

    *listings = (struct listings){
        g_strdup_printf("%s/" DSH_CACHE_DIR "/listings/%s." LISTINGS_FORMAT, home, name),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!g_file_get_contents(listings->file, &listings->loaded, &rest.len, NULL))
        return listings;
    rest.ptr = listings->loaded;
    const char *saved_sum = dsh_git_next_field(&rest);
    g_autofree char *sum = checksum_of(rest);

    if (dsh_same(saved_sum, sum))
        for (const char *key; (key = dsh_git_next_field(&rest));)
            g_hash_table_insert(listings->by_key, (char *)key, (char *)dsh_git_next_field(&rest));
    return listings;
}

bool listings_recall(const struct listings *listings, const char *path, const struct stat *info,
                     dsh_buf *entries)
{
    g_autofree char *key = key_of(path, info);
    const char *saved = g_hash_table_lookup(listings->by_key, key);

    if (saved)
        dsh_buf_puts(entries, saved);
    return saved;
}

void listings_note(struct listings *listings, const char *path, const struct stat *info,
                   const char *entries)
{
    g_autofree char *key = key_of(path, info);

    dsh_git_add_field(&listings->noted, key);
    dsh_git_add_field(&listings->noted, entries);
}

/* Worktrees come and go, and nothing says when a tree is gone for good. */
static void forget_old(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    struct stat info;

    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (lstat(path, &info) == 0 && info.st_mtime + KEPT_S < time(NULL))
            unlink(path);
    }
}

void listings_save(const struct listings *listings)
{
    if (!listings->noted.len)
        return;
    g_autofree char *folder = g_path_get_dirname(listings->file);
    g_autofree char *sum = checksum_of(listings->noted.str);
    DSH_BUF(bytes);

    dsh_git_add_field(&bytes, sum);
    dsh_buf_add(&bytes, listings->noted.str);
    g_mkdir_with_parents(folder, 0700);
    forget_old(folder);
    g_file_set_contents_full(listings->file, bytes.ptr, (gssize)bytes.len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

void listings_free(struct listings *listings)
{
    g_hash_table_unref(listings->by_key);
    dsh_buf_free(&listings->noted);
    g_free(listings->loaded);
    g_free(listings->file);
    g_free(listings);
}
