/* Watches the layers of a long-running front end, and has the host apply each change. */
#include "reload.h"
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    SETTLE_MS = 15, /* an editor saves in several steps */
    CHANGES = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE | IN_CREATE,
};

static void note_root(void *data, dsh_session *session, const dsh_event *event)
{
    if (dsh_same(event->type, DSH_EVENT_TOOL_CALL))
        add_root(data, session->root(session));
}

/* A file is replaced by renaming, and may not exist yet, so the nearest folder is watched. */
static void watch_folder_of(int inotify, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);

    if (inotify_add_watch(inotify, folder, CHANGES) < 0 && !dsh_same(folder, path))
        watch_folder_of(inotify, folder);
}

/* Watches a file, and says whether it has changed since the last look. */
static bool look_at(struct reload *reload, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    dsh_file_stamp *stamp = g_hash_table_lookup(reload->stamps, path);
    bool known = stamp != NULL;

    watch_folder_of(reload->inotify, path);
    watch_folder_of(reload->inotify, real ?: path);
    if (!known)
        g_hash_table_insert(reload->stamps, g_strdup(path), stamp = g_new0(dsh_file_stamp, 1));
    return dsh_file_changed(path, stamp) && known;
}

static bool look_at_layers(struct reload *reload)
{
    g_autoptr(cJSON) files = list_files(reload);
    g_autofree char *installed = g_build_filename(reload->ctx->home, "plugins", NULL);
    bool changed = look_at(reload, installed);

    inotify_add_watch(reload->inotify, installed, CHANGES);
    DSH_JSON_EACH(layer, dsh_json_get(files, "layers"))
        changed |= look_at(reload, layer->valuestring);
    return changed;
}

static void apply(struct reload *reload)
{
    DSH_BUF(changed);
    DSH_BUF(names);
    dsh_error err;

    if (reload_rows(reload, &changed, &err) < 0) {
        dsh_ctx_notice(reload->ctx, "the last good rows stay: %s", err.message);
        return;
    }
    g_autoptr(cJSON) rows = dsh_json_tree(changed.str);

    DSH_JSON_EACH(row, rows)
        dsh_buf_printf(&names, "%s%s", names.len ? ", " : "", row->valuestring);
    if (names.len)
        dsh_ctx_notice(reload->ctx, "reloaded: %s", names.ptr);
}

static void drain_events(int inotify)
{
    char events[4096];

    while (read(inotify, events, sizeof events) > 0)
        continue;
}

static void *watch(void *data)
{
    struct reload *reload = data;
    dsh_cancel *stopping = reload->ctx->stopping;
    DSH_BUF(tree);

    reload->host->describe(reload->host, &tree); /* waits for the tree to be up */
    if (dsh_str_is(dsh_json_member(tree.str, "mending"), "true"))
        return NULL;
    dsh_buf_free(&tree);
    /* A reload can bring new layers to look at. */
    do {
        drain_events(reload->inotify);
        while (look_at_layers(reload) && !stopping->fired(stopping))
            apply(reload);
    } while (dsh_wait_fd(reload->inotify, POLLIN, -1, stopping, NULL) > 0 &&
             dsh_wait_fd(-1, 0, SETTLE_MS, stopping, NULL) == 0);
    return NULL;
}

static void reload_clear(void *data)
{
    struct reload *reload = data;

    dsh_fd_close(&reload->inotify);
    g_hash_table_unref(reload->stamps);
    g_hash_table_unref(reload->roots);
}

static void reload_join(void *data)
{
    pthread_join(((struct reload *)data)->thread, NULL);
}

static int reload_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_session_listener_v1 listener = {.event = note_root};
    struct reload *reload = dsh_ctx_alloc(ctx, sizeof *reload);
    g_autofree char *cwd = realpath(".", NULL);

    *reload = (struct reload){
        .ctx = ctx,
        .host = ctx->service(ctx, DSH_HOST_V1),
        .inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
        .stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    ctx->defer(ctx, reload_clear, reload);
    if (reload->inotify < 0)
        return dsh_fail_errno(err, "cannot watch the layers");
    add_root(reload, cwd ?: "/");
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, reload);
    if (dsh_thread_start(&reload->thread, watch, reload, err) < 0)
        return -1;
    ctx->defer(ctx, reload_join, reload);
    if (dsh_ctx_add_commands(ctx, &rows_command, 1, reload, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &row_command, 1, reload, err);
}

DSH_PLUGIN(.id = "reload", .summary = "Applies changes to the layers while a front end runs",
           .needs = DSH_LIST(DSH_HOST_V1), .uses = DSH_LIST(DSH_COMMANDS_V1), .resident = true,
           .start = reload_start);
