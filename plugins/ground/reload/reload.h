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

/* marks.c: the lines that workbenches keep in the home's patch.yml, one for each setting. A NULL
 * `key` stands for the row's switch, `disabled`. */
char *marks_path(const dsh_ctx *ctx);
/* A missing file is empty. */
int marks_read(const char *path, dsh_buf *layer, dsh_error *err);
/* The JSON that the setting's line gives, as a slice of `layer`; empty if it has no line. */
dsh_str marks_find(dsh_str layer, const char *id, const char *key);
/* Replaces the setting's line with one at the end, or drops it if `value` is empty. */
int marks_put(const char *path, dsh_buf *layer, const char *id, const char *key, dsh_str value,
              dsh_error *err);

/* rows.c. A row is as the host describes it. */
/* The path of its settings file, to be freed; NULL if it has none. */
char *row_settings_path(const dsh_ctx *ctx, const cJSON *row);
/* Appends the object in a settings file. Returns 0 if there is no such file, and else 1. */
int row_settings_read(const char *path, dsh_buf *json, dsh_error *err);
/* What a person should know before they switch it off; NULL if nothing. Static. */
const char *row_warning(dsh_ctx *ctx, const cJSON *row);
extern const dsh_command_v1 rows_command;

/* row.c */
extern const dsh_command_v1 row_command;

#endif
