/* Which session is open. */
#include "app.h"

enum {
    PAGE_ENTRIES = 200,
    PAGE_BYTES = 512 << 10,
};

static void load_page(struct app *app, int64_t end)
{
    dsh_error err;
    DSH_BUF(json);

    if (app->transcript->page(app->transcript, app->session, end, PAGE_ENTRIES, PAGE_BYTES, &json,
                              &err) < 0) {
        app->talk.first = 0;
        app_show(app, err.message, true);
        return;
    }
    g_autoptr(cJSON) page = dsh_json_tree(json.str);

    DSH_JSON_EACH(entry, end == DSH_SEQ_END ? dsh_json_get(page, "entries") : NULL)
        if (dsh_same(dsh_json_string(entry, "kind", NULL), "user"))
            composer_remember(app, dsh_json_string(entry, "text", ""));
    talk_add_page(&app->talk, page);
}

void session_scroll(struct app *app, int lines)
{
    int wanted = app->talk_box.height + MAX(lines, 0);

    while (app->talk.first > 0 && talk_lines_above(&app->talk, wanted) < wanted)
        load_page(app, app->talk.first);
    talk_scroll(&app->talk, lines, app->talk_box.height);
}

/* Takes over the reference. */
static void switch_to(struct app *app, dsh_session *session, const char *root)
{
    g_autoptr(dsh_session) before = app->session;
    g_autofree char *root_before = app->root;

    app->watched = app->session = session;
    app->root = g_strdup(root);
    talk_clear(&app->talk);
    talk_init(&app->talk);
    app->focus = PANE_COMPOSER;
    sources_touch_all(app);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        app->fetched[source].due_at = 0;
}

static void ignore(G_GNUC_UNUSED struct app *app, G_GNUC_UNUSED const char *text)
{
}

void session_open(struct app *app, const char *id)
{
    dsh_error err;
    dsh_session *session = app->sessions->open(app->sessions, id, false, &err);

    if (!session) {
        app_show(app, err.message, true);
        return;
    }
    switch_to(app, session, session->root(session));
    g_hash_table_remove(app->unread, session->id);
    load_page(app, DSH_SEQ_END);
    call(app, 0, ignore, "workbench watch", "{}");
}

void session_new(struct app *app, const char *root)
{
    switch_to(app, NULL, root ?: session_root(app));
}

const char *session_root(const struct app *app)
{
    return app->session ? app->session->root(app->session) : app->root;
}

int session_ensure(struct app *app)
{
    dsh_error err;
    DSH_BUF(options);

    if (app->session)
        return 0;
    dsh_jsonf(&options, "{'cwd':%s}", app->root);
    app->watched = app->session = app->sessions->create(app->sessions, options.str, &err);
    if (!app->session)
        app_show(app, err.message, true);
    return app->session ? 0 : -1;
}

bool session_is_running(const struct app *app)
{
    return app->session && g_hash_table_contains(app->running, app->session->id);
}

bool session_is_waiting(const struct app *app, const char *id)
{
    DSH_JSON_EACH(ask, app->pending)
        if (dsh_same(dsh_json_string(ask, "sessionId", NULL), id))
            return true;
    return false;
}
