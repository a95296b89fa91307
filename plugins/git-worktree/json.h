/* Members of a JSON object. A missing text is "". What is replaced lasts as long as
 * the operation. */
#ifndef WORKTREE_JSON_H
#define WORKTREE_JSON_H

#include <dshlib.h>
#include <dshlib/git.h>

const char *json_text(const cJSON *object, const char *key);
void json_put(dsh_op *op, cJSON *object, const char *key, cJSON *value);
void json_set(dsh_op *op, cJSON *object, const char *key, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void json_drop(dsh_op *op, cJSON *object, const char *key);

/* A swap's journal, to be put in an object. */
cJSON *swap_json(const dsh_git_swap *swap);

#endif
