/* Git's objects. Trees are read through one long-lived git, built in memory, and written only when
 * git is about to need them. */
#ifndef GIT_STORE_H
#define GIT_STORE_H

#include "call.h"

struct entry {
    const char *name;
    dsh_git_leaf leaf;
};

/* In the order of strcmp. */
struct entries {
    struct entry *items;
    size_t len, cap;
};

struct store {
    dsh_git_store handle;
    dsh_git_checkout *checkout;
    dsh_git_process *reader;
    GHashTable *trees;     /* entries, by id */
    GHashTable *unwritten; /* the ids of trees that may exist only here */
    /* Of the last conflict: the tree that git made, and the commits that its markers name. */
    const char *marked, *ours, *theirs;
};

static inline struct store *store_of(dsh_git_store *handle)
{
    return (struct store *)handle;
}

/* `functions` has the handle's functions. */
dsh_git_store *store_new(dsh_git_checkout *checkout, const dsh_git_store *functions);
const struct entries *store_tree(dsh_git_store *store, const char *id);
/* Takes the entries, in any order, and returns the tree's id. */
const char *store_add_tree(dsh_git_store *store, struct entries *entries);
int store_write(dsh_git_store *store, const char *const *ids);
const char *store_tree_of(dsh_git_store *store, const char *commit);
int store_blob(dsh_git_store *store, const char *path, const char *id, size_t max, dsh_buf *bytes);
const char *store_add_blob(dsh_git_store *store, dsh_str bytes);
/* 1 if git-crypt has encrypted the blob. */
int store_is_encrypted(dsh_git_store *store, const char *id);
/* Adds the bytes as the filters of `path` make them. */
const char *store_add_filtered(dsh_git_store *store, const char *path, dsh_str bytes);

int disk_image(dsh_git_checkout *checkout, int root, const char *path, dsh_git_leaf *image);

#endif
