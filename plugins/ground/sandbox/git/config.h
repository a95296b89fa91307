/* Git's config, as it crosses the sandbox's wall. Going in, a key must hold no secret. Coming out,
 * it must name no program. */
#ifndef SANDBOX_GIT_CONFIG_H
#define SANDBOX_GIT_CONFIG_H

#include "../base.h"

void config_write(dsh_buf *text, const char *key, const char *value);
/* The key, value, key, value in the text of a config file, which git reads alone. */
dsh_names *config_parse(const dsh_git_v1 *git, dsh_op *op, dsh_str text);
/* Whether a setting, which a command may have made, can stay where git runs unconfined. */
bool config_runs_nothing(const char *key, const char *value);

/* Adds the files that the next two read. */
void git_settings_stamp(dsh_op *op, const dsh_git_controls *controls, const char *path,
                        struct stamp *stamp);
/* Writes the user's settings for the space at `root` to settings/gitconfig in the open folder
 * `cache`, which is at `path`. */
int git_settings_write_global(const dsh_git_v1 *git, dsh_op *op, const char *root, int cache,
                              const char *path);
/* Appends those of `settings`, a checkout's, that may go in. */
void git_settings_filter(const dsh_names *settings, dsh_buf *text);
/* Appends the lists of ignored files and of attributes that the repository names for itself. */
void git_settings_name_lists(dsh_git_checkout *checkout, const dsh_names *settings,
                             const dsh_machine_watcher *watcher, dsh_buf *text);
/* The value that holds for a key, or NULL. */
const char *git_settings_value(const dsh_names *settings, const char *key);

#endif
