/* Where a space lies: in which checkout, and which other folders are the same project. */
#ifndef SPACES_PLACE_H
#define SPACES_PLACE_H

#include <dshlib.h>

/* Every path in it is real. */
struct place {
    char *top;                  /* of its checkout, or else the root itself */
    char *git_dir, *common_dir; /* NULL outside a repository */
    char *local;                /* the root as the repository's main checkout has it */
    GPtrArray *bases;           /* the root and each folder up to the top, in every checkout */
};

/* It reads a few of git's files, and starts no git. A repository above the root that also holds the
 * user's home directory is one of dotfiles, and does not count. */
void place_find(struct place *place, const char *root);
void place_clear(struct place *place);

#endif
