/* Which session is open. */
#include "app.h"

/* Takes over the reference. */
static void switch_to(struct app *app, dsh_session *session, const char *root)
{
    /* It is held until the transcript has stopped watching it. */
    g_autoptr(dsh_session) before = app->session;
    g_autofree char *root_before = app->root;

    app->watched = app->session = session;
    app->root = g_strdup(root);
    cJSON_DeleteItemFromObjectCaseSensitive(app->supplies[SOURCE_STATE].value, "folder");
    source_set(app, SOURCE_ALERT, NULL);
    source_set(app, SOURCE_PLACE,
               json_new("{'session':%s,'visit':%d}", app_session_id(app), app->visit));
    activity_update(app);
    sources_touch_all(app);
}

static int enter(struct app *app, const char *id, int visit, dsh_error *err)
{
    dsh_session *session = app->sessions->open(app->sessions, id, false, err);

    if (!session)
        return -1;
    app->visit = visit;
    switch_to(app, session, session->root(session));
    call(app, (struct order){"workbench watch", .scope = SCOPE_READ});
    return 0;
}

int session_open(struct app *app, const char *id, dsh_error *err)
{
    return dsh_same(id, app_session_id(app)) ? 0 : enter(app, id, app->visit + 1, err);
}

int session_adopt(struct app *app, const char *id, dsh_error *err)
{
    return enter(app, id, app->visit, err);
}

void session_new(struct app *app, const char *root)
{
    g_autofree char *project = app->session ? dsh_session_project(app->session) : NULL;

    app->visit++;
    switch_to(app, NULL, root ?: project ?: app->root);
}
