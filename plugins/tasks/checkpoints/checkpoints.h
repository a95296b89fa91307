#ifndef CHECKPOINTS_CHECKPOINTS_H
#define CHECKPOINTS_CHECKPOINTS_H

#include "branch.h"
#include "mirror.h"
#include "moved.h"
#include <dsh/spaces.h>

struct checkpoints {
    dsh_ctx *ctx;
    int64_t max_bytes;
    dsh_projection *keepers; /* of struct keeper */
    pthread_mutex_t lock;    /* for the one below */
    GHashTable *crews;       /* see company.c */
};

/* What records one session and its subagents. */
struct keeper {
    struct store store;
    struct mirror *mirror; /* NULL until the first command */
    struct branch branch;
    struct origins origins;
    GHashTable *calls;  /* those that are running */
    unsigned commands;  /* how many of those are watched by scans */
    GHashTable *edited; /* by path: the versions that file tools have left since the last scan */
    GHashTable *secret_files; /* the paths at which the space has had any, as a set */
    bool has_warned;
};

/* company.c: what else may be changing the space. */
enum {
    OVERLAP_JOB = 1,
    OVERLAP_SESSION = 2,
};

/* [start] */
void company_start(struct checkpoints *checkpoints);
/* Says that a session works in a space, as do its commands while `has_commands`. */
void company_announce(struct checkpoints *checkpoints, dsh_session *session, const char *root,
                      bool has_commands);
/* What has been at work since the last time that this was asked. */
unsigned company_take_overlaps(struct checkpoints *checkpoints, dsh_session *owner);
bool company_has_had_jobs(struct checkpoints *checkpoints, dsh_session *owner);
/* [blocks] Stops the jobs of a session and its subagents. Code: agent_busy, if any has a turn. */
int company_stop(struct checkpoints *checkpoints, dsh_session *owner, dsh_op *op);

/* record.c */
/* [start] */
int record_start(struct checkpoints *checkpoints, dsh_error *err);
/* Locks a session's keeper until dsh_projection_unlock. */
struct keeper *keeper_lock(struct checkpoints *checkpoints, dsh_session *session);
#define KEEPER(name, checkpoints, session) \
    DSH_CLEANUP(dsh_projection_unlock) struct keeper *name = keeper_lock(checkpoints, session)
/* Records what has changed while jobs ran, if any have. */
void record_jobs(struct checkpoints *checkpoints, struct keeper *keeper, dsh_session *owner);
int64_t latest_turn(dsh_session *session);

/* ledger.c: a store's records, with each undo and redo applied. */
struct ledger {
    const cJSON *records;
    struct records {
        const cJSON **items;
        size_t len, cap;
    } * live, *undos; /* the calls whose changes stand, and the undos that do; oldest first */
};

int ledger_load(struct ledger *ledger, const struct store *store, dsh_op *op);
/* Adds changes, which are in the order of time, to a table of vectors by path. Where one starts
 * from what the last one left, the two become one. Returns the paths, sorted. */
dsh_names *changes_by_path(dsh_op *op, const struct changes *changes, GHashTable *by_path);

/* secrets.c */
/* Looks for files with secrets among what a scan has found, or with NULL in the whole mirror. */
void secrets_note(struct keeper *keeper, dsh_op *op, const struct changes *found);
/* Keeps those files as they are now. Each is the `before` of a change. */
struct changes *secrets_keep(struct keeper *keeper, dsh_op *op, const char *root, int64_t turn);
/* Has the secrets in every recorded version of a file masked, though the file has lost them. */
void secrets_recall(dsh_op *op, const struct store *store, const struct ledger *ledger);

/* The same for the versions in some changes. */
void secrets_recall_changes(dsh_op *op, const struct store *store, const struct changes *changes);

/* patches.c */
/* How much of some changes is shown. */
struct room {
    size_t files, patch_bytes, bytes;
};

/* Adds {path, status, note, added, removed, patch} items to an open array, and counts all the files
 * in `count`. Returns how many are left out. */
size_t patches_write(dsh_op *op, const struct store *store, dsh_session *session,
                     const struct changes *changes, struct room room, size_t *count, dsh_buf *json);
/* Logs the start of what a command has changed, for people to see. */
void patches_log(dsh_op *op, const struct store *store, const dsh_call *call, int64_t turn,
                 const struct changes *changes);

/* revert.c: one undo or redo, up to its first write. */
struct revert {
    dsh_op *op;
    struct store *store;
    dsh_session *session;
    const char *root;
    bool skips_conflicts;

    dsh_git_swap *swap;
    struct changes *made;  /* what the swap will change */
    dsh_names *unrestored; /* paths, each with its reason */
};

/* Plans the swap that takes the changes back, and keeps what has changed since.
 * Code: undo_conflict. */
int revert_plan(struct revert *revert, const struct changes *changes);

/* journal.c */
/* The operation must hold the lock in the store's folder. */
int journal_lock(dsh_op *op, const struct store *store, int64_t patience_ms);
dsh_git_swap *journal_open_swap(dsh_op *op, const struct store *store, const char *root,
                                dsh_str stored);
void journal_drop_stage(dsh_op *op, const struct store *store, const char *root);
/* Runs the swap, adds `record` to the ledger, and does what the record says of the branch and the
 * conversation. If it fails, the files are as before, or else all is ended at the next start. */
int journal_carry_out(const struct revert *revert, dsh_str record);
/* Ends the session's undo that was cut short, if it has one. */
int journal_settle(dsh_op *op, struct store *store, dsh_session *session);
/* The same for every session that is not in use. */
void journal_settle_all(dsh_ctx *ctx);

/* undo.c, diff.c */
extern const dsh_command_v1 undo_command, redo_command, diff_command;

#endif
