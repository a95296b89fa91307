/* HOME/managed-checkouts.json: {version, records}, oldest first. A reader needs no lock. */
#ifndef WORKTREE_REGISTRY_H
#define WORKTREE_REGISTRY_H

#include "json.h"

#define REGISTRY_FILE "managed-checkouts.json"

/* Appends the file's bytes; none if it is missing. */
int registry_read(const char *path, dsh_buf *text, dsh_error *err);
/* The array of records in those bytes, the caller's to free. Code: registry_corrupt. */
cJSON *registry_parse(const char *path, dsh_str text, dsh_error *err);
cJSON *registry_load(dsh_op *op);

cJSON *registry_find(const cJSON *records, const char *id);
/* The newest record that has this text under `key`. Of an owner, that is its binding. */
cJSON *registry_newest(const cJSON *records, const char *key, const char *value);

/* Saves a record and raises its revision, which must be the stored one, or 0 for a new record.
 * Codes: stale_target, target_already_bound. */
int registry_save(dsh_op *op, cJSON *record);
int registry_forget(dsh_op *op, const char *id);

#endif
