/* A plugin's one exported descriptor, and the context through which a row reaches the host. */
#ifndef DSH_PLUGIN_H
#define DSH_PLUGIN_H

#include <dsh/base.h>

#define DSH_ABI_REVISION 1
#define DSH_PLUGIN_SYMBOL "dsh_plugin_entry"

/* One registration at a hook point. The point's header says what type `table` has. */
typedef struct dsh_hook {
    const void *table;
    void *data;           /* the first argument of the table's functions */
    const char *key;      /* NULL at points without names */
    const char *row;      /* the id of the row that added it */
    dsh_cancel *stopping; /* fires when that row wants its running calls to end */
} dsh_hook;

/* A snapshot of a point, by key and then in row order. Its rows stay loaded until `release`. */
typedef struct dsh_hooks dsh_hooks;
struct dsh_hooks {
    size_t count;
    const dsh_hook *items;
    void (*release)(dsh_hooks *self);
};

/* Turns the current settings (a JSON object) into the new ones. */
typedef int dsh_settings_edit(void *data, dsh_str current, dsh_buf *edited, dsh_error *err);

/* One row of the running tree. Valid until the row's last effect has been undone. */
typedef struct dsh_ctx dsh_ctx;
struct dsh_ctx {
    const char *row;       /* this row's id */
    const char *home;      /* $DSHC_HOME, absolute; it may not exist yet */
    const char *lib_dir;   /* where the product's plugins/ and helper programs are */
    const char *data_dir;  /* where its profiles/ and other data are */
    const char *layer_dir; /* base for relative paths in config: the folder of its layer */
    bool critical;         /* the descriptor's flag */
    bool locked;           /* the managed layer fixes this row: ignore environment overrides */
    dsh_cancel *stopping;  /* fires when the row is being unloaded */

    /* The table of a service in `needs`. It outlives this row. */
    const void *(*service)(dsh_ctx *self, const char *id);
    /* [start] Publishes a service in `provides`. `table` must outlive the row. */
    void (*provide)(dsh_ctx *self, const char *id, const void *table);

    /* Adds an effect. Effects are undone in reverse, on unload or after a failed start, once no
     * snapshot holds the row. Stop and join threads here. */
    void (*defer)(dsh_ctx *self, void (*undo)(void *data), void *data);

    /* Registers at a point until unload. A key, if given, is copied and must be unique there.
     * `table` and `data` must outlive the row, even after `remove_hook`. */
    int (*add_hook)(dsh_ctx *self, const char *point, const char *key, const void *table,
                    void *data, dsh_error *err);
    void (*remove_hook)(dsh_ctx *self, const char *point, const char *key);
    /* What is registered at a point; only under `key` if that is given. Never NULL. A service's id
     * is a point with at most one item, which is how a service in `uses` is acquired. */
    dsh_hooks *(*hooks)(dsh_ctx *self, const char *point, const char *key);

    /* The row's config, checked against the schema and with its top-level defaults. A settings
     * file is reread when it has changed. Start `*revision` at 0. Returns 1 and appends the config
     * if it is newer than `*revision`, else 0. Fails while the settings file has never been valid:
     * the plugin must then take its narrowest behaviour. */
    int (*config)(dsh_ctx *self, uint64_t *revision, dsh_buf *json, dsh_error *err);
    /* Rewrites the row's settings file, atomically and under a lock shared between processes.
     * Fails if the file is invalid, or if a layer overrides it. */
    int (*edit_settings)(dsh_ctx *self, dsh_settings_edit *edit, void *data, dsh_error *err);

    /* Tells the user something that stops nothing: through DSH_NOTICE_V1, else on stderr. */
    void (*notice)(dsh_ctx *self, const char *text);
};

/* Point, without keys: a front end that owns the screen shows notices itself. */
#define DSH_NOTICE_V1 "dsh.notice/1"
typedef struct dsh_notice_v1 {
    /* Returns false to leave the notice to stderr. */
    bool (*show)(void *data, const char *row, const char *text);
} dsh_notice_v1;

/* Lists end in NULL, and may be NULL. A plugin keeps no globals, and `start` takes nothing that
 * only one instance can hold (a port, say): on reload the new row starts before the old one stops.
 * A plugin that both needs and provides a service wraps it: every other row gets the wrapper. */
typedef struct dsh_plugin {
    uint32_t abi_revision;
    const char *id;
    const char *version;
    const char *summary;
    const char *const *provides;
    const char *const *needs;  /* started before this row, and stopped after it */
    const char *const *uses;   /* services that it can do without, acquired per use */
    const char *config_schema; /* JSON Schema of an object; NULL if it takes no config */
    bool critical;             /* it guards, filters or audits, so it cannot be optional */
    bool resident;             /* it holds live sessions or a front end, so no reload restarts it */
    int (*start)(dsh_ctx *ctx, dsh_error *err);
} dsh_plugin;

#define DSH_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* JSON written in place, as a string constant. */
#define DSH_JSON(...) #__VA_ARGS__

/* The build defines DSH_PLUGIN_VERSION from the project's version. */
#define DSH_PLUGIN(...)                                                          \
    __attribute__((visibility("default"))) const dsh_plugin dsh_plugin_entry = { \
        .abi_revision = DSH_ABI_REVISION, .version = DSH_PLUGIN_VERSION, __VA_ARGS__}

#endif
