/* One session's store, HOME/sessions/ID.checkpoints/: a ledger of what each call changed, and for
 * each turn a pack of the bytes. Only the process that has the session writes it. */
#ifndef CHECKPOINTS_STORE_H
#define CHECKPOINTS_STORE_H

#include "version.h"

struct store {
    char *folder;
    int64_t max_bytes;
    int64_t pack_turn; /* of the pack that is open for writing, or 0 */
    int pack, ledger;  /* -1 until they are needed */
    int64_t used;      /* by all packs */
    GHashTable *known; /* the versions in the open pack, as a set */
};

/* It touches no file. */
void store_init(struct store *store, const char *home, const char *session_id, int64_t max_bytes);
void store_clear(struct store *store);
int store_make_folder(const struct store *store, dsh_error *err);

/* Gives a version a place in a turn's pack. The oldest packs make room, and if that is not enough
 * it becomes NOT_KEPT. It does so too if a write fails, and only then this fails, with
 * errno set. */
int store_keep(struct store *store, int64_t turn, struct version *version, dsh_str bytes);
/* As version_fetch. */
bool store_fetch(const struct store *store, const struct version *version, dsh_buf *bytes);
int store_sync(const struct store *store, dsh_error *err);

/* Adds one JSON object to the ledger. */
int store_append(struct store *store, dsh_str record, dsh_error *err);
/* Its readable records, as an array. */
cJSON *store_read(const struct store *store, dsh_op *op);

#endif
