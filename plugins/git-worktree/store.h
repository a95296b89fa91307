/* Git's objects. Trees are read through one long-lived git, built in memory, and written only when
 * git is about to need them. Ids are hexadecimal. */
#ifndef WORKTREE_STORE_H
#define WORKTREE_STORE_H

#include "git.h"

enum {
    MODE_TREE = 040000,
    MODE_FILE = 0100644,
    MODE_PROGRAM = 0100755,
    MODE_LINK = 0120000,
    MODE_SUBMODULE = 0160000,
};

/* What is at a path. All zero if nothing is. */
struct leaf {
    unsigned mode;
    const char *id;
};

static inline bool leaf_same(struct leaf a, struct leaf b)
{
    return a.mode == b.mode && (!a.mode || strcmp(a.id, b.id) == 0);
}

struct entry {
    const char *name;
    struct leaf leaf;
};

struct store {
    struct job *job;
    const struct checkout *checkout;
    struct git_process *reader;
    GHashTable *trees;     /* by id: an array of entries, in the order of strcmp */
    GHashTable *unwritten; /* the ids of trees that may exist only here */
    const char *empty;     /* the id of the tree without entries */
    GPtrArray *conflicts;  /* the paths over which the last merge failed */
};

struct store *store_new(const struct checkout *checkout);
/* A tree's entries. `id` may be NULL, the result of an earlier failure, as it may below. */
const GArray *store_tree(struct store *store, const char *id);
/* Takes the entries, in any order, and returns the tree's id. */
const char *store_add_tree(struct store *store, GArray *entries);
/* Writes a tree, with those below it, to the repository. */
int store_write(struct store *store, const char *const *ids);
const char *store_tree_of(struct store *store, const char *commit);
/* Appends a blob and returns 1, or returns 0 if it has more than `max` bytes. */
int store_blob(struct store *store, const char *id, size_t max, dsh_buf *bytes);

/* A checksum that has taken in an object's header, and wants its bytes. */
GChecksum *object_hash_begin(GChecksumType hash, const char *type, size_t size);

#endif
