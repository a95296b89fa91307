/* What every part of the plugin uses: the services, the way to tell, and files that a command can
 * reach. A command may have put anything in their place, so nothing here follows a link. */
#ifndef SANDBOX_BASE_H
#define SANDBOX_BASE_H

#include <dsh/machine.h>
#include <dsh/reach.h>
#include <dshlib.h>
#include <dshlib/disk.h>
#include <dshlib/git.h>
#include <dshlib/process.h>

enum {
    FIRST_PASSED_FD = 3 /* of those that a spec gives a child */
};

struct services {
    dsh_ctx *ctx;
    const dsh_process_v1 *process;
    const dsh_spaces_v1 *spaces;
    const dsh_reach_v1 *reach;
    const dsh_git_v1 *git;
};

/* `watcher` may be NULL. */
void tell(const dsh_machine_watcher *watcher, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both are to be freed. The first is a folder of the home's cache, named by a hash of `key` if
 * that is given. */
char *cache_path(const dsh_ctx *ctx, const char *kind, const char *key);
char *helper_path(const dsh_ctx *ctx, const char *name);

/* Opens a real path with O_PATH, or fails with errno set. */
int folder_open(const char *real);
/* Creates a folder and its parents, and removes whatever else is in their place. */
int folder_force(int root, const char *path);
bool file_exists(int root, const char *path);
/* Appends a regular file of up to 1 GiB. False if there is none. */
bool file_load(int root, const char *path, dsh_buf *bytes);
/* Replaces a file at one instant, unless it has those bytes. Both fail with errno set. */
int file_store(int root, const char *path, dsh_str bytes);
int file_remove(int root, const char *path);

/* Tells whether some files have changed. Start it zeroed. */
struct stamp {
    guint64 hash;
    int64_t newest_ns;
};

enum stamp_depth {
    STAMP_ITSELF,
    STAMP_FOLDERS, /* and the folders below, which is enough where files change by renames */
    STAMP_ALL,
};

void stamp_add(struct stamp *stamp, int root, const char *path, enum stamp_depth depth);
void stamp_add_each(struct stamp *stamp, int root, const char *const *paths);
void stamp_add_text(struct stamp *stamp, const char *text);
/* Whether any further change to the files will show. The clock of file times is coarse. */
bool stamp_is_settled(const struct stamp *stamp);
/* Whether it is the one that `stamp_save` has left at a path in dshc's home. */
bool stamp_matches(const struct stamp *stamp, const char *path);
/* The same, but if not, it waits until the stamp is settled. So read the files only afterwards. */
bool stamp_is_saved(const struct stamp *stamp, const char *path);
void stamp_save(const struct stamp *stamp, const char *path);

#endif
