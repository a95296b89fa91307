/* Which session is open, and what the runtime says. A listener only posts, and the front end's
 * thread takes what it sent. */
#include "desk-private.h"
#include <sys/eventfd.h>

/* Takes over the reference. */
static void move_to(dsh_desk *desk, dsh_session *session, const char *root, bool is_visit)
{
    g_autoptr(dsh_session) before = desk->session;
    g_autofree char *root_before = desk->root;

    dsh_desk_unwatch(desk);
    desk->watched = desk->session = session;
    desk->root = g_strdup(root);
    desk->visit += is_visit;
    desk->moves++;
    desk->front->moved(app_of(desk));
    desk_load_dock(desk);
    if (!session)
        return;
    dsh_desk_watch(desk);
    dsh_desk_call(desk, (dsh_order){"workbench watch", .scope = DSH_TO_READ});
}

int dsh_desk_enter(dsh_desk *desk, const char *id, bool is_visit, dsh_error *err)
{
    dsh_session *session = desk->sessions->open(desk->sessions, id, false, err);

    if (!session)
        return -1;
    move_to(desk, session, session->root(session), is_visit);
    return 0;
}

void dsh_desk_leave(dsh_desk *desk, const char *root, bool is_visit)
{
    g_autofree char *project = desk->session ? dsh_session_project(desk->session) : NULL;

    move_to(desk, NULL, root ?: project ?: desk->root, is_visit);
}

bool dsh_desk_take_folder(dsh_desk *desk, const cJSON *state)
{
    const char *folder = dsh_json_string(state, "folder", desk->root);

    if (!desk->session || dsh_same(folder, desk->root))
        return false;
    g_free(desk->root);
    desk->root = g_strdup(folder);
    return true;
}

bool dsh_desk_is_running(const dsh_desk *desk)
{
    return desk->session && g_hash_table_contains(desk->running, desk->session->id);
}

const cJSON *dsh_desk_ask(const dsh_desk *desk)
{
    DSH_JSON_EACH(ask, desk->pending) {
        const char *id = dsh_json_string(ask, "sessionId", NULL);

        if (!id || dsh_same(id, dsh_desk_id(desk)))
            return ask;
    }
    return NULL;
}

static void take_stale(struct app *app, G_GNUC_UNUSED const char *text)
{
    desk_of(app)->front->stale(app, atomic_exchange(&desk_of(app)->stale, 0));
}

/* Only the panes need this. The transcript comes from the view. */
static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    dsh_desk *desk = data;
    unsigned parts = DSH_STALE_STATE;

    if (session != desk->watched || dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        return;
    if (dsh_same(event->type, DSH_EVENT_SESSION_TITLE))
        parts |= DSH_STALE_SESSIONS;
    if (dsh_list_has(DSH_LIST(DSH_EVENT_TOOL_RESULT, DSH_EVENT_SUBAGENT_STATE, DSH_EVENT_JOB_STATUS,
                              DSH_EVENT_SESSION_SPACE),
                     event->type))
        parts |= DSH_STALE_FILES;
    if (!atomic_fetch_or(&desk->stale, parts))
        dsh_desk_post(desk, take_stale, dsh_str_of(""));
}

static void take_turn(struct app *app, const char *json)
{
    g_autoptr(cJSON) turn = dsh_json_tree(dsh_str_of(json));
    const char *id = dsh_json_string(turn, "id", "");
    bool is_running = dsh_json_bool(turn, "running", false);
    int64_t now = dsh_clock_ms();

    if (is_running)
        g_hash_table_insert(desk_of(app)->running, g_strdup(id), g_memdup2(&now, sizeof now));
    if (is_running || g_hash_table_remove(desk_of(app)->running, id))
        desk_of(app)->front->turn(app, id, is_running, dsh_json_bool(turn, "failed", false));
}

/* The end of one turn and the start of the next come on different threads, in either order. */
static void on_state(void *data, dsh_session *session, G_GNUC_UNUSED bool was_running,
                     const dsh_error *failure)
{
    dsh_desk *desk = data;
    const dsh_agent_v1 *agent = desk->ctx->service(desk->ctx, DSH_AGENT_V1);
    DSH_BUF(json);

    if (!desk->is_open || session->owner(session) != session)
        return;
    DSH_LOCK(&desk->turn_lock);

    dsh_jsonf(&json, "{'id':%s,'running':%i,'failed':%i}", session->id,
              agent->running(agent, session), failure != NULL);
    dsh_desk_post(desk, take_turn, json.str);
}

static void take_asks(struct app *app, const char *new_ask)
{
    dsh_desk *desk = desk_of(app);
    g_autoptr(cJSON) ask = dsh_json_tree(dsh_str_of(new_ask));
    DSH_BUF(json);

    desk->asks->pending(desk->asks, &json);
    cJSON_Delete(desk->pending);
    desk->pending = dsh_json_tree(json.str);
    desk->front->asked(app, ask);
}

static bool on_asked(void *desk, dsh_str ask, G_GNUC_UNUSED dsh_cancel *cancel)
{
    dsh_desk_post(desk, take_asks, ask);
    return ((dsh_desk *)desk)->is_open;
}

static void on_resolved(void *desk, G_GNUC_UNUSED dsh_str ask, G_GNUC_UNUSED dsh_str answer)
{
    dsh_desk_post(desk, take_asks, dsh_str_of(""));
}

static void take_notice(struct app *app, const char *text)
{
    desk_of(app)->front->notice(app, text, false);
}

static bool on_notice(void *desk, G_GNUC_UNUSED const char *row, const char *text)
{
    dsh_desk_post(desk, take_notice, dsh_str_of(text));
    return ((dsh_desk *)desk)->is_open;
}

void dsh_desk_init(dsh_desk *desk, dsh_ctx *ctx, const dsh_front *front)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};
    static const dsh_agent_hooks_v1 hooks = {.state_changed = on_state};
    static const dsh_attendant_v1 attendant = {on_asked, on_resolved};
    static const dsh_notice_v1 notices = {on_notice};

    *desk = (dsh_desk){
        .ctx = ctx,
        .front = front,
        .commands = ctx->service(ctx, DSH_COMMANDS_V1),
        .sessions = ctx->service(ctx, DSH_SESSIONS_V1),
        .asks = ctx->service(ctx, DSH_ASKS_V1),
        .view = ctx->service(ctx, DSH_VIEW_V1),
        .workers = DSH_WORKERS_INIT,
        .turn_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = -1,
    };
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, desk);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, desk);
    dsh_ctx_listen(ctx, DSH_ATTENDANT_V1, &attendant, desk);
    dsh_ctx_listen(ctx, DSH_NOTICE_V1, &notices, desk);
}

int dsh_desk_open(dsh_desk *desk, const dsh_invocation *call, dsh_error *err)
{
    DSH_LOCK(&desk->lock);

    desk->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (desk->wake < 0)
        return dsh_fail_errno(err, "cannot make an eventfd");
    desk->cwd = call->cwd;
    desk->root = g_strdup(call->cwd);
    desk->closing = call->cancel->child(call->cancel, NULL, 0);
    desk->interrupt = desk->closing->child(desk->closing, NULL, 0);
    desk->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    desk->is_open = true;
    return 0;
}

void dsh_desk_close(dsh_desk *desk)
{
    desk->is_open = false;
    desk->closing->fire(desk->closing);
    dsh_workers_join(&desk->workers);
    dsh_desk_unwatch(desk);
    pthread_mutex_lock(&desk->lock);
    dsh_fd_close(&desk->wake);
    pthread_mutex_unlock(&desk->lock);
    dsh_desk_deliver(desk);
    desk->watched = NULL;
    g_clear_pointer(&desk->session, dsh_session_release);
    dsh_cancel_release(desk->interrupt);
    dsh_cancel_release(desk->closing);
    g_hash_table_unref(desk->running);
    cJSON_Delete(desk->pending);
    cJSON_Delete(desk->dock);
    g_free(desk->root);
}
