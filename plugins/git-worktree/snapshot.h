/* A checkout at one moment, as trees. Taking one never writes its index. */
#ifndef WORKTREE_SNAPSHOT_H
#define WORKTREE_SNAPSHOT_H

#include "disk.h"
#include "plan.h"

struct snapshot {
    struct store *store;
    const struct checkout *checkout;
    const char *head, *ref; /* as git_head gives them */
    struct layers trees;    /* `files` is what `git add -A` would record */
    GPtrArray *nested;      /* embedded repositories and moved submodules, which `files` omits */
    GPtrArray *ignored;     /* if asked for; a folder ends in a slash */
    GArray *watched;        /* changes whose `after` is an image, for snapshot_check_current */
    GHashTable *flags;
    dsh_file_stamp index_stamp;
    struct git_process *scan;
};

/* Starts the one scan of a checkout, so that two can run at once. */
struct snapshot *snapshot_begin(struct store *store, const struct checkout *checkout,
                                bool with_ignored);
/* Ends it. `known` (or NULL) has changes whose `after` stands for what is on disk, and `forced` (or
 * NULL) those whose files count even if git ignores them. Takes NULL for an earlier failure. */
struct snapshot *snapshot_end(struct snapshot *snapshot, const GArray *known, const GArray *forced);
/* HEAD and the index alone, without a look at any file. */
struct snapshot *snapshot_of_index(struct store *store, const struct checkout *checkout,
                                   bool with_flags);

const char *snapshot_fingerprint(const struct snapshot *snapshot);
/* The flags of a path's index entry. */
int snapshot_flags(struct snapshot *snapshot, const char *path);
enum {
    FLAG_SKIP_WORKTREE = 1,
    FLAG_ASSUME_UNCHANGED = 2,
};

/* Fails if HEAD, the index or a watched file has changed. Code: stale_local. */
int snapshot_check_current(struct snapshot *snapshot);

/* Sets each change's `after` to what `git add` would make of its file, given that the index has its
 * `before`. */
int snapshot_hash(const struct checkout *checkout, GArray *changes);

/* What `git status` lists, without hashing anything. */
struct survey {
    const char *head, *ref;
    GArray *staged;   /* from HEAD to the index */
    GArray *unstaged; /* from the index; `after` has only a mode, which is 0 for a deletion */
    GPtrArray *nested, *ignored, *unmerged;
};

/* `untracked` is -uall or -unormal. */
struct git_process *survey_begin(const struct checkout *checkout, const char *untracked,
                                 bool with_ignored);
int survey_end(struct git_process *scan, struct survey *survey);

#endif
