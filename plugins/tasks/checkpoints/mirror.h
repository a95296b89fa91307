/* A copy of a space's files as they were at the last scan. It is where a file's earlier bytes come
 * from once a command has changed them, and it is only a cache. */
#ifndef CHECKPOINTS_MIRROR_H
#define CHECKPOINTS_MIRROR_H

#include "version.h"

/* What stat(2) said. A zero time matches nothing. */
struct stamp {
    uint64_t inode;
    int64_t size, changed_ns;
};

static inline struct stamp stamp_of(const struct stat *info)
{
    return (struct stamp){info->st_ino, info->st_size,
                          info->st_ctim.tv_sec * 1000000000 + info->st_ctim.tv_nsec};
}

static inline bool stamp_holds(const struct stamp *stamp, const struct stat *info)
{
    struct stamp now = stamp_of(info);

    return memcmp(stamp, &now, sizeof now) == 0;
}

/* A folder whose version is NOT_KEPT is not entered. */
struct entry {
    const char *name;
    struct stamp stamp;
    struct version version;
};

/* Of a .git, only that it is there is recorded, so that undo can name one that has come or gone. */
static inline bool is_repository(const char *path)
{
    return g_ascii_strcasecmp(basename(path), ".git") == 0;
}

struct folder {
    const char *path; /* "." for the space itself */
    struct stamp stamp;
    bool is_quiet;       /* it was as recorded, and the kernel will tell of any change */
    struct entry *items; /* by name */
    size_t len, cap;
};

struct mirror {
    char *root;
    char *place;  /* its own folder, when it was opened */
    char *hidden; /* the protected paths that it leaves out, each between line breaks */
    int64_t max_bytes;
    int folder, pack;
    int watcher;         /* an inotify descriptor, or -1 */
    GHashTable *watched; /* folders' paths, by watch */
    int64_t pack_size, unsaved_bytes;
    GStringChunk *names;
    GHashTable *folders; /* by path */
    size_t count;        /* of entries */
    bool has_rules;      /* a .gitignore has been seen */
    bool is_full;        /* it has left something out for lack of room */
};

/* mirror.c */
/* Takes the space's mirror over from the session that had it last, so that there is one, and it
 * goes when its session does. `store` is the new session's folder. */
struct mirror *mirror_open(dsh_op *op, const char *store, const char *root, const char *hidden,
                           int64_t max_bytes);
void mirror_free(struct mirror *mirror);
struct folder *mirror_add_folder(struct mirror *mirror, const char *path);
/* Writes its index, if enough has changed for that to save the next process time. */
void mirror_save(struct mirror *mirror);
/* Whether its pack is mostly old versions, so that it is time to open it afresh. */
bool mirror_is_wasteful(const struct mirror *mirror);

/* sweep.c */
/* Adds the folders in which anything may differ from the mirror. `root` is the space, open. With
 * `looks_at_all` it takes no folder for quiet. */
void mirror_sweep(struct mirror *mirror, int root, dsh_names *stale, bool looks_at_all);

/* scan.c */
/* Brings it up to date, and adds what has changed to `changes`, with offsets in its pack. The
 * inodes that those files had in the mirror go to the set `inodes`, if it is given. After a failure
 * it can only be freed. */
int mirror_scan(struct mirror *mirror, dsh_op *op, struct changes *changes, GHashTable *inodes);

#endif
