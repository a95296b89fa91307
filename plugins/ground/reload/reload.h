#ifndef RELOAD_RELOAD_H
#define RELOAD_RELOAD_H

#include <dsh/host.h>
#include <dshlib.h>

struct reload {
    dsh_ctx *ctx;
    const dsh_host_v1 *host;
    int inotify;
    pthread_t thread;
    GHashTable *stamps; /* path -> dsh_file_stamp; for the thread only */

    pthread_mutex_t lock;
    GHashTable *roots; /* of every space that has been seen */
};

void add_root(struct reload *reload, const char *root);
/* As the host's `files`. */
cJSON *list_files(const struct reload *reload);
/* [blocks] As the host's `reload`, with the layers that lie in a space left as they were. */
int reload_rows(struct reload *reload, dsh_buf *changed, dsh_error *err);

extern const dsh_command_v1 row_command;

#endif
