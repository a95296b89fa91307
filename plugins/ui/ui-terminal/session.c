/* Which session is open. */
#include "app.h"

/* Takes over the reference. */
static void switch_to(struct app *app, dsh_session *session, const char *root)
{
    g_autoptr(dsh_session) before = app->session;
    g_autofree char *root_before = app->root;

    feed_stop(app);
    talk_clear(&app->dock_talk);
    app->watched = app->session = session;
    app->root = g_strdup(root);
    cJSON_DeleteItemFromObjectCaseSensitive(app->fetched[SOURCE_STATE].value, "folder");
    feed_start(app);
    sources_touch_all(app);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        app->fetched[source].due_at = 0;
}

static void take_dock(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));
    const GList *live = app->dock_talk.blocks.head;

    if (!dsh_same(dsh_json_string(answer, "session", NULL), session_id(app)))
        return;
    /* What the watch has brought meanwhile is newer. */
    DSH_JSON_EACH(block, dsh_json_get(dsh_json_get(answer, "result"), "blocks"))
        if (!talk_find(&app->dock_talk, dsh_json_string(block, "id", "")))
            talk_insert(&app->dock_talk, (GList *)live, cJSON_Duplicate(block, true));
}

void session_enter(struct app *app, const char *id)
{
    dsh_error err;
    dsh_session *session = app->sessions->open(app->sessions, id, false, &err);

    if (!session) {
        app_show(app, err.message, true);
        return;
    }
    switch_to(app, session, session->root(session));
    g_hash_table_remove(app->unread, session->id);
    for (const GList *link = app->talk.blocks.head; link; link = link->next)
        if (block_is(link->data, "user"))
            draft_remember(app, dsh_json_string(block_at(link)->entry, "text", ""));
    call(app, 0, act_nothing, "workbench watch", "{}");
    call(app, 0, take_dock, "workbench dock", "{}");
}

void session_leave(struct app *app, const char *root)
{
    const cJSON *summary = app->session ? source_get(app, SOURCE_STATE, "session") : NULL;

    switch_to(app, NULL, root ?: dsh_json_string(summary, "project", app->root));
}

void session_open(struct app *app, const char *id)
{
    app->visit++;
    app->focus = PANE_COMPOSER;
    session_enter(app, id);
}

void session_new(struct app *app, const char *root)
{
    app->visit++;
    app->focus = PANE_COMPOSER;
    session_leave(app, root);
}
