/* What the runtime tells the workbench. A listener only posts, and the loop takes what it sent. */
#include "app.h"

static void take_event(struct app *app, const char *type)
{
    source_touch(app, SOURCE_STATE);
    if (dsh_same(type, DSH_EVENT_SESSION_TITLE))
        source_touch(app, SOURCE_SESSIONS);
    if (dsh_list_has(
            DSH_LIST(DSH_EVENT_TOOL_RESULT, DSH_EVENT_SUBAGENT_STATE, DSH_EVENT_SESSION_SPACE),
            type)) {
        source_touch(app, SOURCE_GIT);
        source_touch(app, SOURCE_WORKTREES);
    }
}

/* Only the panes need this. The transcript comes from the view. */
static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    struct app *app = data;

    if (session == app->watched && !dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        mail_post(app, take_event, dsh_str_of(event->type));
}

static void take_start(struct app *app, const char *id)
{
    int64_t now = dsh_clock_ms();

    g_hash_table_insert(app->running, g_strdup(id), g_memdup2(&now, sizeof now));
    source_touch(app, SOURCE_SESSIONS);
}

static void take_end(struct app *app, const char *id)
{
    g_hash_table_remove(app->running, id);
    sources_touch_all(app);
    if (app->session && dsh_same(id, app->session->id))
        return;
    g_hash_table_add(app->unread, g_strdup(id));
    screen_bell();
}

static void state_changed(void *data, dsh_session *session, G_GNUC_UNUSED bool was_running,
                          G_GNUC_UNUSED const dsh_error *failure)
{
    struct app *app = data;

    if (session->owner(session) == session)
        mail_post(app, app->agent->running(app->agent, session) ? take_start : take_end,
                  dsh_str_of(session->id));
}

static void take_asks(struct app *app, const char *new_ask)
{
    DSH_BUF(json);

    app->asks->pending(app->asks, &json);
    cJSON_Delete(app->pending);
    app->pending = dsh_json_tree(json.str);
    if (*new_ask)
        screen_bell();
}

static bool asked(void *data, G_GNUC_UNUSED dsh_str ask, G_GNUC_UNUSED dsh_cancel *cancel)
{
    mail_post(data, take_asks, dsh_str_of("new"));
    return ((struct app *)data)->active;
}

static void resolved(void *data, G_GNUC_UNUSED dsh_str ask, G_GNUC_UNUSED dsh_str answer)
{
    mail_post(data, take_asks, dsh_str_of(""));
}

static void take_notice(struct app *app, const char *text)
{
    app_show(app, text, false);
    sources_touch_all(app);
}

static bool show_notice(void *data, G_GNUC_UNUSED const char *row, const char *text)
{
    mail_post(data, take_notice, dsh_str_of(text));
    return ((struct app *)data)->active;
}

void app_listen(struct app *app)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};
    static const dsh_agent_hooks_v1 hooks = {.state_changed = state_changed};
    static const dsh_attendant_v1 attendant = {asked, resolved};
    static const dsh_notice_v1 notices = {show_notice};

    dsh_ctx_listen(app->ctx, DSH_SESSION_LISTENER_V1, &listener, app);
    dsh_ctx_listen(app->ctx, DSH_AGENT_HOOKS_V1, &hooks, app);
    dsh_ctx_listen(app->ctx, DSH_ATTENDANT_V1, &attendant, app);
    dsh_ctx_listen(app->ctx, DSH_NOTICE_V1, &notices, app);
}
