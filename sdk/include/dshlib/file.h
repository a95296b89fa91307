/* Files that the program keeps for itself. */
#ifndef DSHLIB_FILE_H
#define DSHLIB_FILE_H

#include <dshlib/text.h>

/* Declares a descriptor that is closed at the end of its scope, unless it is negative. */
#define DSH_FD(name) DSH_CLEANUP(dsh_fd_close) int name
void dsh_fd_close(int *fd);

/* Both go on after short transfers and signals, and leave errno set when they fail. Reading fails
 * with EFBIG past `max` bytes, and with ENOMEM. */
int dsh_fd_write(int fd, dsh_str bytes);
int dsh_fd_read(int fd, size_t max, dsh_buf *bytes);
/* Extended attributes, among which are access control lists and security labels. */
int dsh_fd_copy_attributes(int from, int to);

/* Appends a file that a person may have edited, through dsh_text_decode. It must have at most
 * `max` bytes. Codes: not_found, too_large, invalid_text, io. */
int dsh_file_read_text(const char *path, size_t max, dsh_buf *text, dsh_error *err);

/* Creates a folder and its parents, owner-only and durably. */
int dsh_dir_make(const char *path, dsh_error *err);
int dsh_dir_sync(const char *path, dsh_error *err);
/* Deletes a folder and all in it, if it exists. It follows no link and enters no other mount. */
int dsh_dir_remove(const char *path, dsh_error *err);

/* Replaces a file, or the file that it links to, atomically and durably. It is owner-only, and its
 * folder is created. After a failure the old file is whole. */
int dsh_file_save(const char *path, dsh_str bytes, dsh_error *err);

/* [blocks] Takes the lock, shared between processes, that goes with `path`. Closing the returned
 * descriptor releases it. */
int dsh_file_lock(const char *path, dsh_error *err);

/* A path as a person gives it, which is below "~/", absolute or relative to `base`, made absolute.
 * It follows no link. To be freed. */
char *dsh_path_expand(const char *path, const char *base);
/* By its extension. "application/octet-stream" if that is unknown. */
const char *dsh_path_media_type(const char *path);
/* Whether `path` is `folder` or lies below it. Both must be canonical. */
bool dsh_path_within(const char *path, const char *folder);
/* Whether a path is relative and not empty, and has no ".." among its names. */
bool dsh_path_stays_inside(const char *path);

/* What stat(2) says of a file's identity and age; all zero if it is missing. */
typedef struct dsh_file_stamp {
    int64_t inode, size, changed_ns;
} dsh_file_stamp;

/* Updates `stamp`, and says whether it differs from before. */
bool dsh_file_changed(const char *path, dsh_file_stamp *stamp);

#endif
