/* Going to another session. */
#include "app.h"

void session_enter(struct app *app, const char *id, bool is_visit)
{
    dsh_error err;

    if (dsh_desk_enter(&app->desk, id, is_visit, &err) < 0) {
        app_show(app, err.message, true);
        return;
    }
    g_hash_table_remove(app->unread, dsh_desk_id(&app->desk));
    for (const GList *link = app->talk.blocks.head; link; link = link->next)
        if (block_is(link->data, "user"))
            draft_remember(app, dsh_json_string(block_at(link)->entry, "text", ""));
}

void session_open(struct app *app, const char *id)
{
    app->focus = PANE_COMPOSER;
    session_enter(app, id, true);
}

void session_new(struct app *app, const char *root)
{
    app->focus = PANE_COMPOSER;
    dsh_desk_leave(&app->desk, root, true);
}
