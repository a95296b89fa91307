/* What a path holds at one moment, and the packs in which its bytes are kept. */
#ifndef CHECKPOINTS_VERSION_H
#define CHECKPOINTS_VERSION_H

#include <dshlib.h>
#include <dshlib/disk.h>
#include <dshlib/git.h>

enum {
    MAX_FILE_BYTES = 32 << 20,
    NOT_KEPT = -1,
};

/* All zero if nothing is there. A link's bytes are its target, and a folder has none. */
struct version {
    uint32_t mode; /* the whole st_mode */
    int32_t pack;  /* the turn whose pack has the bytes */
    int64_t size;
    int64_t offset;   /* in the pack, or NOT_KEPT */
    uint64_t hash[2]; /* of the bytes; if those were not read, the inode and its time of change */
};

struct change {
    const char *path; /* in the space */
    struct version before, after;
    bool is_move; /* see moved.h */
};

struct changes {
    struct change *items;
    size_t len, cap;
};

bool version_same_bytes(const struct version *a, const struct version *b);
bool version_same(const struct version *a, const struct version *b);
/* Of bytes that are in no pack yet. */
struct version version_of(uint32_t mode, dsh_str bytes);
/* Of a file or folder whose content is not recorded. */
struct version version_unread(const struct stat *info);
/* Reads what `info` describes into an empty buffer. What is too large, unreadable or neither a
 * file, a link nor a folder is NOT_KEPT. */
struct version version_read(int root, const char *path, const struct stat *info, dsh_buf *bytes);
/* Reads a version from its pack into an empty buffer. False if the bytes are gone or damaged. */
bool version_fetch(const struct version *version, int pack, dsh_buf *bytes);

/* [[path, before, after, "moved"?]], and the way back. */
void changes_write(dsh_op *op, const struct changes *changes, dsh_buf *json);
void changes_read(dsh_op *op, const cJSON *json, struct changes *changes);

#endif
