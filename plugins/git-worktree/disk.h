/* Files below an open folder. No function here follows a symbolic link or replaces a file.
 * Those without a job fail with errno set. */
#ifndef WORKTREE_DISK_H
#define WORKTREE_DISK_H

#include "store.h"
#include <sys/stat.h>

/* A descriptor that the job closes. */
int disk_open(struct job *job, const char *folder);
/* Opens the folder that holds `path`, and points `name` at the last part. */
int disk_open_parent(int root, const char *path, const char **name);
/* `st_mode` is 0 if nothing is there, or if a file or a link is where a folder would be. */
int disk_stat(int root, const char *path, struct stat *info);
/* The image of a file or link: its st_mode, and the id of its raw bytes as a blob. A folder has
 * none. */
int disk_image(const struct checkout *checkout, int root, const char *path, struct leaf *image);

int disk_move(int from_root, const char *from, int to_root, const char *to);
/* Keeps the permissions and the time of the last change. */
int disk_copy(int from_root, const char *from, int to_root, const char *to);
/* Succeeds if the folder is there already. A `mode` of 0 is the usual one. */
int disk_make_folder(int root, const char *path, mode_t mode);
/* Removes a file, or a folder with all that is in it, if it exists. It enters no other mount. */
int disk_remove(int root, const char *name);
/* The names in a folder. */
GPtrArray *disk_list(struct job *job, int root, const char *path);

#endif
