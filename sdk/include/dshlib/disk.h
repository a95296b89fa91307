/* Files below an open folder. No function here follows a symbolic link or replaces a file.
 * Those without an operation fail with errno set. */
#ifndef DSHLIB_DISK_H
#define DSHLIB_DISK_H

#include <dshlib/op.h>
#include <limits.h>
#include <sys/stat.h>

/* A descriptor that the operation closes. */
int dsh_disk_open(dsh_op *op, const char *folder);
/* As openat(2). */
int dsh_disk_open_at(int root, const char *path, int flags);
/* Opens the folder that holds `path`, and points `name` at the last part. */
int dsh_disk_open_parent(int root, const char *path, const char **name);
/* `st_mode` is 0 if nothing is there, or if a file or a link is where a folder would be. */
int dsh_disk_stat(int root, const char *path, struct stat *info);
ssize_t dsh_disk_read_link(int root, const char *path, char target[PATH_MAX]);
/* The names in a folder. */
dsh_names *dsh_disk_list(dsh_op *op, int root, const char *path);
/* Whether a tool makes this folder again: node_modules, __pycache__, or one with a CACHEDIR.TAG. */
bool dsh_disk_is_cache(int root, const char *path);

int dsh_disk_move(int from_root, const char *from, int to_root, const char *to);
/* Keeps the permissions and the time of the last change. */
int dsh_disk_copy(int from_root, const char *from, int to_root, const char *to);
/* Succeeds if the folder is there already. A `mode` of 0 is the usual one. */
int dsh_disk_make_folder(int root, const char *path, mode_t mode);
/* Removes a file, or a folder with all that is in it, if it exists. It enters no other mount. */
int dsh_disk_remove(int root, const char *name);

#endif
