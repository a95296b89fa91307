/* What the runtime tells the window: which sessions run, wait or have finished. A listener only
 * posts, and GTK's thread takes what it sent. */
#include "app.h"

static bool is_in_sight(const struct app *app, const char *id)
{
    return (!id || dsh_same(id, app_session_id(app))) && gtk_window_is_active(app->window);
}

static void notify(struct app *app, const char *id, const char *text)
{
    const cJSON *session = json_find(source_get(app, SOURCE_SESSIONS, "sessions"), "id", id);
    g_autoptr(GNotification) notification = g_notification_new(text);
    /* A notification server may read the body as markup. */
    g_autofree char *title = g_strdelimit(g_strdup(json_text(session, "title")), "<>&", ' ');

    g_notification_set_body(notification, title);
    g_notification_set_default_action_and_target(notification, "app.show", "s", id ?: "");
    g_application_send_notification(G_APPLICATION(app->application), id, notification);
}

static void add_marks(cJSON *marks, GHashTable *ids, const char *mark)
{
    GHashTableIter each;
    void *id;

    for (g_hash_table_iter_init(&each, ids); g_hash_table_iter_next(&each, &id, NULL);)
        json_set(marks, id, cJSON_CreateString(mark));
}

void activity_update(struct app *app)
{
    cJSON *marks = cJSON_CreateObject(), *own = NULL;
    DSH_BUF(json);

    app->asks->pending(app->asks, &json);
    g_autoptr(cJSON) pending = dsh_json_tree(json.str);

    if (app->session && is_in_sight(app, app->session->id) &&
        g_hash_table_remove(app->unread, app->session->id))
        g_application_withdraw_notification(G_APPLICATION(app->application), app->session->id);
    add_marks(marks, app->unread, "unread");
    add_marks(marks, app->running, "running");
    DSH_JSON_EACH(ask, pending) {
        const char *id = dsh_json_string(ask, "sessionId", NULL);

        if (id)
            json_set(marks, id, cJSON_CreateString("waiting"));
        if (!own && (!id || dsh_same(id, app_session_id(app))))
            own = json_copy(ask);
    }
    source_set(app, SOURCE_MARKS, marks);
    source_set(app, SOURCE_ASK, own);
}

bool activity_is_running(const struct app *app)
{
    return app->session && g_hash_table_contains(app->running, app->session->id);
}

static void take_event(struct app *app, const cJSON *type)
{
    source_touch(app, SOURCE_STATE);
    if (dsh_same(type->valuestring, DSH_EVENT_SESSION_TITLE))
        source_touch(app, SOURCE_SESSIONS);
    if (dsh_list_has(DSH_LIST(DSH_EVENT_TOOL_RESULT, DSH_EVENT_SUBAGENT_STATE, DSH_EVENT_JOB_STATUS,
                              DSH_EVENT_SESSION_SPACE),
                     type->valuestring)) {
        source_touch(app, SOURCE_GIT);
        source_touch(app, SOURCE_WORKTREES);
    }
}

static void take_job(struct app *app, const cJSON *news)
{
    const cJSON *job = dsh_json_get(news, "job");
    g_autofree char *key = g_strjoin(" ", json_text(news, "id"), json_text(job, "jobId"), NULL);

    if (json_is(job, "status", "running"))
        g_hash_table_add(app->jobs, g_steal_pointer(&key));
    else
        g_hash_table_remove(app->jobs, key);
}

/* Only the panes need this. The transcript comes from the view. */
static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    struct app *app = data;

    if (dsh_same(event->type, DSH_EVENT_JOB_STATUS))
        mail_post(app, take_job, json_new("{'id':%s,'job':%p}", session->id, &event->data));
    if (session == app->watched && !dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        mail_post(app, take_event, cJSON_CreateString(event->type));
}

static void take_state(struct app *app, const cJSON *state)
{
    const char *id = json_text(state, "id");

    if (dsh_json_bool(state, "running", false)) {
        g_hash_table_add(app->running, g_strdup(id));
    } else if (g_hash_table_remove(app->running, id) && !is_in_sight(app, id)) {
        g_hash_table_add(app->unread, g_strdup(id));
        notify(app, id,
               dsh_json_bool(state, "failed", false) ? "The turn did not finish"
                                                     : "The agent has finished");
    }
    activity_update(app);
    sources_touch_all(app);
}

static void on_state(void *data, dsh_session *session, UNUSED bool running,
                     const dsh_error *failure)
{
    struct app *app = data;

    if (session->owner(session) == session)
        mail_post(app, take_state,
                  json_new("{'id':%s,'running':%i,'failed':%i}", session->id,
                           app->agent->running(app->agent, session), failure != NULL));
}

static void take_ask(struct app *app, const cJSON *ask)
{
    const char *id = dsh_json_string(ask, "sessionId", NULL);

    activity_update(app);
    if (ask && !is_in_sight(app, id))
        notify(app, id, "The agent needs you");
}

static bool on_asked(void *data, dsh_str ask, UNUSED dsh_cancel *cancel)
{
    mail_post(data, take_ask, dsh_json_tree(ask));
    return ((struct app *)data)->is_open;
}

static void on_resolved(void *data, UNUSED dsh_str ask, UNUSED dsh_str answer)
{
    mail_post(data, take_ask, NULL);
}

static void take_notice(struct app *app, const cJSON *notice)
{
    source_set(app, SOURCE_ALERT, json_copy(notice));
    sources_touch_all(app);
}

static bool on_notice(void *data, UNUSED const char *row, const char *text)
{
    mail_post(data, take_notice, json_new("{'text':%s,'level':'info'}", text));
    return ((struct app *)data)->is_open;
}

void activity_listen(struct app *app)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};
    static const dsh_agent_hooks_v1 hooks = {.state_changed = on_state};
    static const dsh_attendant_v1 attendant = {on_asked, on_resolved};
    static const dsh_notice_v1 notices = {on_notice};

    dsh_ctx_listen(app->ctx, DSH_SESSION_LISTENER_V1, &listener, app);
    dsh_ctx_listen(app->ctx, DSH_AGENT_HOOKS_V1, &hooks, app);
    dsh_ctx_listen(app->ctx, DSH_ATTENDANT_V1, &attendant, app);
    dsh_ctx_listen(app->ctx, DSH_NOTICE_V1, &notices, app);
}
