/* One row: its library, the context that it is handed, and its effects. */
#include "managed.h"
#include "pin.h"
#include "roles.h"
#include "tree.h"
#include <dlfcn.h>
#include <unistd.h>

/* A sanitizer can name the code in a leak only while it is mapped. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define LOAD_FLAGS (RTLD_LOCAL | RTLD_NODELETE)
#else
#define LOAD_FLAGS RTLD_LOCAL
#endif

struct effect {
    void (*undo)(void *data);
    void *data;
};

#define UNDECLARED "it uses the service %s, which its descriptor does not list under `needs`"

/* Once a row runs, there is no way out of its code, so it is lent the service until it unloads. */
static const void *borrow_service(struct row *row, const char *id)
{
    dsh_hooks *held = g_datalist_get_data(&row->borrowed, id);

    if (held)
        return held->items->table;
    held = hooks_snapshot(&row->ctx, id, NULL);
    dsh_ctx_notice(&row->ctx, "row '%s': " UNDECLARED, row->ctx.row, id);
    if (!held->count)
        _exit(2); /* it would follow a null pointer */
    const void *table = held->items->table;

    g_datalist_set_data_full(&row->borrowed, id, held, (GDestroyNotify)dsh_hooks_release);
    return table;
}

/* A caller does not expect NULL, so a start that asks for too much is left where it stands. */
static const void *ctx_service(dsh_ctx *ctx, const char *id)
{
    struct row *row = (struct row *)ctx;

    for (guint i = 0; i < row->providers->len; i++)
        if (dsh_same(row->plugin->needs[i], id))
            return hooks_table_of(row->providers->pdata[i], id);
    if (!row->escape || !pthread_equal(row->starter, pthread_self()))
        return borrow_service(row, id);
    row_fail(row, UNDECLARED, id);
    longjmp(*row->escape, 1);
}

static void ctx_provide(dsh_ctx *ctx, const char *id, const void *table)
{
    struct row *row = (struct row *)ctx;

    if (dsh_list_has(row->plugin->provides, id))
        hooks_add(ctx, id, NULL, table, NULL, NULL);
    else if (row->escape)
        row_fail(row, "it provides %s, which its descriptor does not list", id);
}

static void ctx_defer(dsh_ctx *ctx, void (*undo)(void *data), void *data)
{
    struct row *row = (struct row *)ctx;
    DSH_LOCK(&row->host->lock);

    g_array_append_vals(row->effects, &(struct effect){undo, data}, 1);
}

static void ctx_notice(dsh_ctx *ctx, const char *text)
{
    g_autoptr(dsh_hooks) screens = hooks_snapshot(ctx, DSH_NOTICE_V1, NULL);
    bool shown = false;

    DSH_EACH_HOOK(hook, screens)
        shown |= ((const dsh_notice_v1 *)hook->table)->show(hook->data, ctx->row, text);
    if (!shown)
        dsh_print_inert(stderr, "dshc: %s\n", text);
}

struct row *row_new(struct host *host, struct spec *spec)
{
    struct row *row = g_new0(struct row, 1);

    row->host = host;
    row->spec = spec;
    row->providers = g_ptr_array_new();
    row->strings = g_string_chunk_new(128);
    row->effects = g_array_new(false, false, sizeof(struct effect));
    pthread_mutex_init(&row->config.lock, NULL);
    row->ctx = (dsh_ctx){
        .row = g_string_chunk_insert(row->strings, spec->id),
        .home = host->options.home,
        .lib_dir = host->lib_dir,
        .data_dir = host->data_dir,
        .layer_dir = g_string_chunk_insert(row->strings, spec->layer_dir ?: "/"),
        .locked = spec->locked,
        .stopping = host->stopping->child(host->stopping, NULL, 0),
        .service = ctx_service,
        .provide = ctx_provide,
        .defer = ctx_defer,
        .add_hook = hooks_add,
        .remove_hook = hooks_remove,
        .hooks = hooks_snapshot,
        .config = config_get,
        .edit_settings = config_edit_settings,
        .notice = ctx_notice,
    };
    return row;
}

void row_fail(struct row *row, const char *format, ...)
{
    va_list args;

    if (row->state == ROW_FAILED)
        return;
    va_start(args, format);
    row->reason = g_strdup_vprintf(format, args);
    va_end(args);
    row->state = ROW_FAILED;
}

static void row_refuse(struct row *row, const dsh_error *err, bool misconfigured)
{
    row->misconfigured = misconfigured;
    row_fail(row, "%s", err->message);
}

/* Brackets plugin code for the options' watcher. False if the row must not run. */
static bool row_enter(struct row *row)
{
    const struct host_options *options = &row->host->options;
    const char *reason = options->watch_row ? options->watch_row(row->ctx.row) : NULL;

    if (reason)
        row_fail(row, "%s", reason);
    return !reason;
}

static void row_leave(const struct row *row)
{
    if (row->host->options.watch_row)
        row->host->options.watch_row(NULL);
}

static void missing_library(struct row *row)
{
    g_autofree char *dir = g_path_get_dirname(row->spec->library);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    DSH_BUF(hint);

    for (const char *file; listing && (file = g_dir_read_name(listing));)
        if (g_str_has_suffix(file, ".so"))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".so")));
    dsh_text_suggest(&hint, row->spec->name, (const char *const *)names->pdata, names->len);
    row_fail(row, "%s: there is no library %s%s", row->spec->origin, row->spec->library, hint.ptr);
}

static void open_library(struct row *row, const char *allowed)
{
    const char *path = row->spec->library;
    /* A shipped plugin is linked to bind at once by itself. That spares its system libraries. */
    int binding = dsh_path_within(path, row->ctx.lib_dir) ? RTLD_LAZY : RTLD_NOW;

    row->library = dlopen(allowed, binding | LOAD_FLAGS);
    const dsh_plugin *plugin = row->library ? dlsym(row->library, DSH_PLUGIN_SYMBOL) : NULL;

    if (!row->library && !g_file_test(path, G_FILE_TEST_EXISTS))
        missing_library(row);
    else if (!row->library)
        row_fail(row, "cannot load it: %s", dlerror());
    else if (!plugin)
        row_fail(row, "%s is not a plugin: it does not export " DSH_PLUGIN_SYMBOL, path);
    else if (plugin->abi_revision != DSH_ABI_REVISION)
        row_fail(row,
                 "%s is built for ABI revision %u, and this dshc has revision %d; rebuild it "
                 "against this SDK",
                 path, plugin->abi_revision, DSH_ABI_REVISION);
    else if (!plugin->id || !plugin->version || !plugin->start)
        row_fail(row, "the descriptor in %s lacks an id, a version or a start function", path);
    else
        row->plugin = plugin;
}

void row_load(struct row *row, const struct fold *fold)
{
    const struct spec *spec = row->spec;
    bool mounted = roles_mount(fold, spec, row->host->options.command);
    dsh_error err;

    row->state = spec->disabled ? ROW_DISABLED : ROW_UNMOUNTED;
    /* A user's `for` could hide a critical plugin, so its descriptor is read even
     * when unmounted. */
    if (spec->disabled || (!mounted && spec->shipped_mount))
        return;
    g_autofree char *allowed = managed_allow_library(fold, spec->library, &err);

    if (!allowed && dsh_error_is(&err, "not_found"))
        missing_library(row);
    else if (!allowed)
        row_fail(row, "%s", err.message);
    else if (row_enter(row))
        open_library(row, allowed);
    row_leave(row);
    if (!row->plugin)
        return;
    row->ctx.critical = row->plugin->critical;
    row->closed_point = pin_closed_point(fold, spec, row->plugin->id);
    if (row->plugin->critical && (spec->optional || spec->commands))
        row_fail(row,
                 "%s: the plugin '%s' is critical, so its row cannot have '%s', which would let "
                 "dshc run without it",
                 spec->origin, row->plugin->id, spec->optional ? "optional" : "for");
    else if (managed_check_plugin(fold, spec, row->plugin->id, &err) < 0)
        row_fail(row, "%s", err.message);
    else if (mounted && config_init(row, &err) < 0)
        row_refuse(row, &err, true);
    else if (mounted)
        row->state = ROW_LOADED;
}

static void row_undo(struct row *row)
{
    struct host *host = row->host;

    row->ctx.stopping->fire(row->ctx.stopping);
    pthread_mutex_lock(&host->lock);
    while (row->effects->len) {
        struct effect effect = g_array_index(row->effects, struct effect, row->effects->len - 1);

        g_array_set_size(row->effects, row->effects->len - 1);
        pthread_mutex_unlock(&host->lock);
        effect.undo(effect.data);
        pthread_mutex_lock(&host->lock);
    }
    hooks_drop_row(row);
    for (guint i = 0; i < row->providers->len; i++)
        ((struct row *)row->providers->pdata[i])->pins--;
    g_ptr_array_set_size(row->providers, 0);
    pthread_mutex_unlock(&host->lock);
    g_datalist_clear(&row->borrowed);
}

static void run_start(struct row *row)
{
    dsh_error err = {.message = "its start function gave no reason"};
    jmp_buf escape;

    row->starter = pthread_self();
    row->escape = &escape;
    if (setjmp(escape) == 0) {
        if (row->plugin->start(&row->ctx, &err) < 0)
            row_refuse(row, &err, dsh_error_is(&err, DSH_E_CONFIG));
    }
    row->escape = NULL;
}

void row_start(struct row *row)
{
    if (row->state != ROW_FAILED && row_enter(row))
        run_start(row);
    for (const char *const *id = row->plugin->provides; id && *id; id++)
        if (!hooks_table_of(row, *id))
            row_fail(row, "it lists the service %s but did not provide it", *id);
    if (row->state == ROW_FAILED)
        row_undo(row);
    else
        row->state = ROW_RUNNING;
    row_leave(row);
}

void row_free(struct row *row)
{
    row_undo(row);
    /* At the very end nothing is gained by closing, and the host's own effects may still
     * need it. */
    if (row->library && !row->host->stopping->fired(row->host->stopping))
        dlclose(row->library);
    row->ctx.stopping->release(row->ctx.stopping);
    config_clear(&row->config);
    spec_free(row->spec);
    g_ptr_array_unref(row->providers);
    g_string_chunk_free(row->strings);
    g_array_unref(row->effects);
    g_free(row->reason);
    g_free(row);
}
