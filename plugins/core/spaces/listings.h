/* Saves what a survey has seen in each folder of a large tree, for the next process. A listing
 * holds while the folder has the same inode and change time, which no command can set. The file
 * lies in dshc's home, out of every command's reach, and losing it costs only time. Not
 * thread-safe. */
#ifndef SPACES_LISTINGS_H
#define SPACES_LISTINGS_H

#include <dshlib.h>
#include <sys/stat.h>

#define LISTINGS_FORMAT "1"

/* [blocks] Starts empty if no whole file was saved for the tree at `top`. */
struct listings *listings_load(const char *home, const char *top);
/* Appends the entries that were saved, unless the folder has changed since. */
bool listings_recall(const struct listings *listings, const char *path, const struct stat *info,
                     dsh_buf *entries);
/* Adds a folder to what `listings_save` writes. */
void listings_note(struct listings *listings, const char *path, const struct stat *info,
                   const char *entries);
/* [blocks] */
void listings_save(const struct listings *listings);
void listings_free(struct listings *listings);

#endif
