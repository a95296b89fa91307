/* What the window does with the desk's news: which sessions run, wait or have finished. */
#include "app.h"

static bool is_in_sight(const struct app *app, const char *id)
{
    return (!id || dsh_same(id, dsh_desk_id(&app->desk))) && gtk_window_is_active(app->window);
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
    cJSON *marks = cJSON_CreateObject();

    if (app->desk.session && is_in_sight(app, app->desk.session->id) &&
        g_hash_table_remove(app->unread, app->desk.session->id))
        g_application_withdraw_notification(G_APPLICATION(app->application), app->desk.session->id);
    add_marks(marks, app->unread, "unread");
    add_marks(marks, app->desk.running, "running");
    DSH_JSON_EACH(ask, app->desk.pending)
        if (*json_text(ask, "sessionId"))
            json_set(marks, json_text(ask, "sessionId"), cJSON_CreateString("waiting"));
    source_set(app, SOURCE_MARKS, marks);
    source_set(app, SOURCE_ASK, json_copy(dsh_desk_ask(&app->desk)));
}

void activity_moved(struct app *app)
{
    source_set(app, SOURCE_ALERT, NULL);
    source_set(app, SOURCE_PLACE,
               json_new("{'session':%s,'moves':%d}", dsh_desk_id(&app->desk), app->desk.moves));
    activity_update(app);
    sources_touch_all(app);
}

void activity_stale(struct app *app, unsigned parts)
{
    source_touch(app, SOURCE_STATE);
    if (parts & DSH_STALE_SESSIONS)
        source_touch(app, SOURCE_SESSIONS);
    if (parts & DSH_STALE_FILES) {
        source_touch(app, SOURCE_GIT);
        source_touch(app, SOURCE_WORKTREES);
    }
}

void activity_turn(struct app *app, const char *id, bool is_running, bool has_failed)
{
    if (!is_running && !is_in_sight(app, id)) {
        g_hash_table_add(app->unread, g_strdup(id));
        notify(app, id, has_failed ? "The turn did not finish" : "The agent has finished");
    }
    activity_update(app);
    sources_touch_all(app);
}

void activity_asked(struct app *app, const cJSON *ask)
{
    const char *id = dsh_json_string(ask, "sessionId", NULL);

    activity_update(app);
    if (ask && !is_in_sight(app, id))
        notify(app, id, "The agent needs you");
}

void activity_notice(struct app *app, const char *text, bool is_error)
{
    source_set(app, SOURCE_ALERT,
               json_new("{'text':%s,'level':%s}", text, is_error ? "error" : "info"));
    sources_touch_all(app);
}

static void take_job(struct app *app, const char *json)
{
    g_autoptr(cJSON) news = dsh_json_tree(dsh_str_of(json));
    const cJSON *job = dsh_json_get(news, "job");
    g_autofree char *key = g_strjoin(" ", json_text(news, "id"), json_text(job, "jobId"), NULL);

    if (json_is(job, "status", "running"))
        g_hash_table_add(app->jobs, g_steal_pointer(&key));
    else
        g_hash_table_remove(app->jobs, key);
}

static void on_event(void *desk, dsh_session *session, const dsh_event *event)
{
    DSH_BUF(json);

    if (!dsh_same(event->type, DSH_EVENT_JOB_STATUS))
        return;
    dsh_jsonf(&json, "{'id':%s,'job':%p}", session->id, &event->data);
    dsh_desk_post(desk, take_job, json.str);
}

void activity_count_jobs(struct app *app)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};

    dsh_ctx_listen(app->desk.ctx, DSH_SESSION_LISTENER_V1, &listener, &app->desk);
}
