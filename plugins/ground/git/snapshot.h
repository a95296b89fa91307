/* A checkout at one moment: as `git status` lists it, or as trees. */
#ifndef GIT_SNAPSHOT_H
#define GIT_SNAPSHOT_H

#include "index.h"

dsh_git_survey *survey_begin(dsh_git_checkout *checkout, bool with_ignored);
dsh_git_snapshot *snapshot_begin(dsh_git_checkout *checkout, dsh_git_store *store);
dsh_git_snapshot *snapshot_of_index(dsh_git_checkout *checkout, dsh_git_store *store,
                                    const char *index, bool with_flags);

/* Sets each change's `after` to what `git add` would make of its file, given that the index has its
 * `before`. */
int snapshot_hash(dsh_git_checkout *checkout, dsh_git_changes *changes);

#endif
