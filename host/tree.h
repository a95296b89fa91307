/* The running rows. Shared by the host's own files only. */
#ifndef HOST_TREE_H
#define HOST_TREE_H

#include "fold.h"
#include <dsh/host.h>
#include <setjmp.h>

enum row_state {
    ROW_DISABLED,
    ROW_UNMOUNTED,
    ROW_LOADED,
    ROW_STARTING,
    ROW_RUNNING,
    ROW_FAILED
};

struct row_config {
    cJSON *schema;
    dsh_buf given;        /* by the layers */
    dsh_buf layered;      /* the same, with the schema's defaults */
    GPtrArray *overrides; /* the members that outrank the settings file */
    char *settings_path;  /* NULL unless a settings file applies */

    pthread_mutex_t lock; /* for the rest */
    dsh_file_stamp stamp;
    bool stamped;
    uint64_t revision; /* 0 until some config has been valid */
    dsh_buf json;
    char *fault; /* what is wrong with the settings file now */
};

struct row {
    dsh_ctx ctx;
    struct host *host;
    struct spec *spec; /* under host->apply_lock */
    void *library;
    const dsh_plugin *plugin;
    const char *closed_point; /* where a pin keeps it from registering */
    enum row_state state;
    char *reason;            /* why it failed */
    bool blameless;          /* it failed only because a row that it needs did */
    bool misconfigured;      /* it failed because of its own config */
    jmp_buf *_Atomic escape; /* out of `start`, while that runs */
    pthread_t starter;
    GData *borrowed; /* snapshots of the services that it took without declaring them */
    struct row_config config;
    GPtrArray *providers; /* the rows behind `needs`, each pinned once */
    GStringChunk *strings;

    /* Under host->lock. */
    GArray *effects;
    guint index;   /* in the folded list */
    unsigned pins; /* snapshots and dependants that hold it */
    bool visible;  /* its hooks appear in snapshots */
    bool retiring; /* on its way out, so its keys are free */
};

struct host {
    dsh_host_v1 service;
    dsh_launch_v1 launch;
    struct host_options options;
    char *lib_dir, *data_dir;
    dsh_cancel *stopping;
    struct row *own_row;

    pthread_mutex_t apply_lock; /* for the next three; recursive, as a starting row may look */
    struct fold *fold;          /* its specs have moved into the rows */
    GPtrArray *rows;
    GPtrArray *retired; /* hidden, and waiting for their last calls */

    pthread_mutex_t lock;
    pthread_cond_t unpinned;
    GHashTable *points; /* name -> GArray of struct hook */
};

/* hooks.c */
int hooks_add(dsh_ctx *ctx, const char *point, const char *key, const void *table, void *data,
              dsh_error *err);
void hooks_remove(dsh_ctx *ctx, const char *point, const char *key);
dsh_hooks *hooks_snapshot(dsh_ctx *ctx, const char *point, const char *key);
/* Whether the row both needs and provides the service, and so stands in front of its provider. */
bool hooks_row_wraps(const struct row *row, const char *id);
/* What a row has registered, visible or not. */
const void *hooks_table_of(struct row *row, const char *point);
/* Both need host->lock. */
void hooks_drop_row(struct row *row);
void hooks_sort(struct host *host);

/* config.c */
int config_init(struct row *row, dsh_error *err);
void config_clear(struct row_config *config);
int config_get(dsh_ctx *ctx, uint64_t *revision, dsh_buf *json, dsh_error *err);
int config_edit_settings(dsh_ctx *ctx, dsh_settings_edit *edit, void *data, dsh_error *err);
/* What is wrong with the row's settings file, to be freed; or NULL. */
char *config_fault(struct row *row);

/* row.c */
struct row *row_new(struct host *host, struct spec *spec);
/* Opens the library and checks the row against its descriptor, if the row is to run. */
void row_load(struct row *row, const struct fold *fold);
/* Runs `start`. A failure is undone. */
void row_start(struct row *row);
void row_fail(struct row *row, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Nothing may pin the row. Undoes its effects, closes its library and frees it. */
void row_free(struct row *row);

/* activate.c: starts the loaded rows, each after those that it needs. */
void rows_activate(GPtrArray *rows, struct row *own_row, bool show);

/* tree.c */
int tree_apply(struct host *host, const char *const *frozen, dsh_buf *changed, dsh_error *err);
void tree_stop(struct host *host);

/* describe.c */
void describe_tree(const dsh_host_v1 *self, dsh_buf *json);
void describe_files(const dsh_host_v1 *self, dsh_buf *json);

#endif
