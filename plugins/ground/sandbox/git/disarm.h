/* Takes from a repository that a command could write all that would make git run a program. Nothing
 * is deleted: it is set aside, under its name with .dshc-disarmed added. Nothing shows who made a
 * file, so the person is told each time how to put it back. */
#ifndef SANDBOX_GIT_DISARM_H
#define SANDBOX_GIT_DISARM_H

#include "../base.h"

/* Sets a real path aside, or the link that leads to it, and tells the person how to put it back.
 * Fails with errno set. */
int disarm_path(const struct services *services, const char *path);
/* It may borrow objects from below the `lenders`, a list that ends in NULL and starts with the
 * space's own git directory if there is one. While `in_use`, a rebase that is under way is left to
 * the command that runs it. */
void disarm_repository(const struct services *services, const char *git_dir,
                       const char *const *lenders, bool in_use, const dsh_machine_watcher *watcher);
/* Whether a repository is as a command left it, disarmed. It is the user's once they change it. */
bool disarm_left_it(const struct services *services, const char *git_dir);
/* Sets aside what the user's own config, as by a relative core.hooksPath, would run from the work
 * tree of a disarmed repository. `entry` is its .git. */
void disarm_work_tree(const struct services *services, const char *entry,
                      const dsh_machine_watcher *watcher);

#endif
