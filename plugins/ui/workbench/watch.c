/* `workbench watch`: takes in what another process appends to a session, for as long as it is open
 * here. Listeners then get those events like any others. */
#include "workbench.h"
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

struct watcher {
    dsh_ctx *ctx;
    dsh_workers workers;
    pthread_mutex_t lock; /* for the rest */
    int inotify;          /* -1 until the first watch */
    GHashTable *watches;  /* session id -> watch descriptor */
};

static void forget(void *data, dsh_session *session)
{
    struct watcher *watcher = data;
    DSH_LOCK(&watcher->lock);
    const int *descriptor = g_hash_table_lookup(watcher->watches, session->id);

    if (descriptor)
        inotify_rm_watch(watcher->inotify, *descriptor);
    g_hash_table_remove(watcher->watches, session->id);
}

/* Once it runs here, this process holds its lock until it is closed. */
static void state_changed(void *data, dsh_session *session, bool running,
                          G_GNUC_UNUSED const dsh_error *failure)
{
    if (running)
        forget(data, session);
}

static char *id_of(struct watcher *watcher, int wanted)
{
    DSH_LOCK(&watcher->lock);
    GHashTableIter watches;
    void *id, *descriptor;

    g_hash_table_iter_init(&watches, watcher->watches);
    while (g_hash_table_iter_next(&watches, &id, &descriptor))
        if (*(int *)descriptor == wanted)
            return g_strdup(id);
    return NULL;
}

static void follow_changes(void *data)
{
    struct watcher *watcher = data;
    const dsh_sessions_v1 *sessions = watcher->ctx->service(watcher->ctx, DSH_SESSIONS_V1);
    struct inotify_event change; /* that of a file has no name after it */

    while (dsh_wait_fd(watcher->inotify, POLLIN, -1, watcher->ctx->stopping, NULL) > 0) {
        if (read(watcher->inotify, &change, sizeof change) != sizeof change)
            continue;
        g_autofree char *id = id_of(watcher, change.wd);
        g_autoptr(dsh_session) session = id ? sessions->open(sessions, id, false, NULL) : NULL;

        if (session)
            session->follow(session, NULL);
    }
}

static int add_watch(struct watcher *watcher, dsh_session *session, dsh_error *err)
{
    DSH_LOCK(&watcher->lock);

    if (watcher->inotify < 0) {
        watcher->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        if (watcher->inotify >= 0 &&
            dsh_workers_run(&watcher->workers, follow_changes, watcher, NULL) < 0)
            dsh_fd_close(&watcher->inotify);
    }
    int descriptor = inotify_add_watch(watcher->inotify, session->path, IN_MODIFY);

    if (descriptor < 0)
        return dsh_fail_errno(err, "cannot watch the session's log");
    g_hash_table_insert(watcher->watches, g_strdup(session->id),
                        g_memdup2(&descriptor, sizeof descriptor));
    return 0;
}

/* Opening a log for writing ends a turn that a crash left open, and fails while it is in use. */
static void mend_open_turn(dsh_ctx *ctx, dsh_session *session)
{
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    int64_t ended = session->latest(session, DSH_EVENT_TURN_END, NULL);
    G_GNUC_UNUSED g_autoptr(dsh_session) mended =
        session->latest(session, DSH_EVENT_TURN_START, NULL) > ended
            ? sessions->open(sessions, session->id, true, NULL)
            : NULL;
}

static int watch_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    struct watcher *watcher = data;
    const dsh_agent_v1 *agent = watcher->ctx->service(watcher->ctx, DSH_AGENT_V1);

    if (agent->running(agent, call->session))
        return 0;
    mend_open_turn(watcher->ctx, call->session);
    return add_watch(watcher, call->session, err) ?: call->session->follow(call->session, err);
}

static void watcher_clear(void *data)
{
    struct watcher *watcher = data;

    dsh_workers_join(&watcher->workers);
    dsh_fd_close(&watcher->inotify);
    g_hash_table_unref(watcher->watches);
}

int watch_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 command = {"workbench watch",
                                           "Follow a session that another process may run",
                                           .flags = IN_SESSION, .run = watch_run};
    static const dsh_session_listener_v1 listener = {.closed = forget};
    static const dsh_agent_hooks_v1 hooks = {.state_changed = state_changed};
    struct watcher *watcher = dsh_ctx_alloc(ctx, sizeof *watcher);

    *watcher = (struct watcher){ctx, DSH_WORKERS_INIT, PTHREAD_MUTEX_INITIALIZER, -1,
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    ctx->defer(ctx, watcher_clear, watcher);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, watcher);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, watcher);
    return dsh_ctx_add_commands(ctx, &command, 1, watcher, err);
}
