/* Appends to the chain. Threads and processes may share it. */
#ifndef AUDIT_CHAIN_H
#define AUDIT_CHAIN_H

#include "link.h"

struct chain {
    const char *path;
    int64_t max_bytes; /* of one file */

    pthread_mutex_t lock; /* over the rest */
    int fd;
    int64_t inode, size; /* as we left the file */
    int64_t reserved;    /* the disk has room up to here */
    struct link last;
    GQueue waiting; /* the members of records that could not be written yet */
    bool unsealed;  /* we have written since our last checkpoint */
    dsh_buf seed;
};

void chain_init(struct chain *chain, const char *path, int64_t max_bytes);
void chain_clear(struct chain *chain);

/* Fails unless earlier records are written and there is room for more. */
int chain_prepare(struct chain *chain, dsh_error *err);
/* Writes and syncs the record, or drops it and fails. */
int chain_commit(struct chain *chain, dsh_str members, dsh_error *err);
/* Writes the record. If that fails, it is kept and tried again before any other. */
int chain_append(struct chain *chain, dsh_str members, dsh_error *err);
/* Signs and syncs what this process has written. */
int chain_seal(struct chain *chain, dsh_error *err);

#endif
