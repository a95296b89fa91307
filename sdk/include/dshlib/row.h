/* Shorthands for what a row does through its context. */
#ifndef DSHLIB_ROW_H
#define DSHLIB_ROW_H

#include <dsh/commands.h>
#include <dsh/plugin.h>
#include <dshlib/json.h>
#include <pthread.h>

/* Zeroed memory, and a string, that are freed when the row unloads. */
void *dsh_ctx_alloc(dsh_ctx *ctx, size_t size);
const char *dsh_ctx_printf(dsh_ctx *ctx, const char *format, ...) G_GNUC_PRINTF(2, 3);
void dsh_ctx_notice(dsh_ctx *ctx, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* [start] The row's config, kept until it unloads. Never NULL. A row that may have a settings file
 * uses dsh_settings instead, to see it change. */
const cJSON *dsh_ctx_config(dsh_ctx *ctx);

/* A row's config, as it changes with its settings file. */
typedef struct dsh_settings {
    pthread_mutex_t lock;
    dsh_ctx *ctx;
    uint64_t revision;
    cJSON *tree;
} dsh_settings;

/* [start] Freed when the row unloads. */
dsh_settings *dsh_settings_new(dsh_ctx *ctx);
/* Hold `lock` while you call this and use its result. NULL while the file has never been valid. */
const cJSON *dsh_settings_get(dsh_settings *settings, dsh_error *err);

/* Appends a settings file's JSON object. Code: not_found, among others. */
int dsh_settings_read(const char *path, dsh_buf *json, dsh_error *err);

/* Saves one key of the row's settings file. Its value is a dsh_jsonf template. */
int dsh_ctx_save_setting(dsh_ctx *ctx, dsh_error *err, const char *key, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define dsh_ctx_save_setting(ctx, err, key, ...) \
    (DSH_JSON_CHECK_ARGS(__VA_ARGS__), dsh_ctx_save_setting(ctx, err, key, __VA_ARGS__))

static inline void dsh_hooks_release(dsh_hooks *hooks)
{
    hooks->release(hooks);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dsh_hooks, dsh_hooks_release)

#define DSH_EACH_HOOK(hook, hooks) \
    for (const dsh_hook *hook = (hooks)->items; hook < (hooks)->items + (hooks)->count; hook++)

/* Declares `name` as the table of a service in `uses`, or NULL, held until the end of the scope. */
#define DSH_ACQUIRE(type, name, ctx, id)                            \
    g_autoptr(dsh_hooks) name##_held = (ctx)->hooks(ctx, id, NULL); \
    const type *name = name##_held->count ? name##_held->items[0].table : NULL

/* Registers a table at a point without keys. */
void dsh_ctx_listen(dsh_ctx *ctx, const char *point, const void *table, void *data);
/* An object's schema from shared pieces: DSH_ARGS(("id"), ID_PROPERTY "," NAME_PROPERTY). */
#define DSH_ARGS(required, properties)                                                           \
    "{\"type\": \"object\", \"required\": [" DSH_JSON required "], \"properties\": {" properties \
    "}}"
/* Registers commands, which must outlive the row. */
int dsh_ctx_add_commands(dsh_ctx *ctx, const dsh_command_v1 *commands, size_t count, void *data,
                         dsh_error *err);
/* Ends a command's open result with the `message` that people read. Returns 0. */
int dsh_result_end(dsh_buf *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* [blocks] Runs another command for the same user, in `session`. It needs DSH_COMMANDS_V1. The
 * arguments are a dsh_jsonf template. NULL if it fails. */
cJSON *dsh_command_call(dsh_ctx *ctx, dsh_session *session, dsh_cancel *cancel, dsh_error *err,
                        const char *name, const char *format, ...) G_GNUC_PRINTF(6, 7);
#define dsh_command_call(ctx, session, cancel, err, name, ...) \
    (DSH_JSON_CHECK_ARGS(__VA_ARGS__),                         \
     dsh_command_call(ctx, session, cancel, err, name, __VA_ARGS__))
/* Reports a long step of a command, if its caller listens. */
void dsh_invocation_progress(dsh_invocation *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both need DSH_HOST_V1. The second fails under a managed layer that does not open `plugin` to
 * users. */
bool dsh_ctx_is_managed(dsh_ctx *ctx);
int dsh_ctx_check_open(dsh_ctx *ctx, const char *plugin, dsh_error *err);
/* Appends the catalog of the shipped plugins, as checked JSON. */
int dsh_catalog_read(const dsh_ctx *ctx, dsh_buf *json, dsh_error *err);

/* A symbol of a library in dshc's lib_dir that is linked with -z nodelete, so that only the first
 * call loads it. A plugin keeps there what needs a heavy library. */
const void *dsh_ctx_load_part(const dsh_ctx *ctx, const char *file, const char *symbol,
                              dsh_error *err);

#endif
