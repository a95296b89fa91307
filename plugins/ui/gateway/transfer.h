/* A file on its way to or from an app. It is held in memory, so that the filters see it whole, and
 * an unfinished one leaves nothing on disk. */
#ifndef GATEWAY_TRANSFER_H
#define GATEWAY_TRANSFER_H

#include "request.h"

enum {
    MAX_TRANSFER_BYTES = 32 << 20,
};

#define UPLOADS_FOLDER "uploads"

/* Counted, as a GLib atomic box. */
struct transfer {
    char id[DSH_UUID_SIZE];
    enum direction direction;
    char *session_id;
    dsh_cancel *cancel;
    atomic_bool is_busy; /* a call has the rest */
    char *path;          /* in the space */
    dsh_buf real;        /* the path that was judged */
    dsh_buf bytes;
    size_t size;  /* that an upload is to have */
    char *sha256; /* likewise */
};

/* [blocks] carry.c: reads or writes the file, by a call through the tool pipeline. */
int transfer_carry(struct transfer *transfer, const struct request *request);

#endif
