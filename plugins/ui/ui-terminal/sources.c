/* Keeps what the panes show up to date. An event marks a source stale; it is fetched again once its
 * pane is shown, and no more often than its pause allows. */
#include "app.h"

enum {
    LISTED_SESSIONS = 200,
    POLL_MS = 1500,
};

static const struct {
    const char *command;
    enum pane pane;
    int pause_ms;
} sources[] = {
    [SOURCE_STATE] = {"workbench state", PANE_COMPOSER, 80},
    [SOURCE_SESSIONS] = {"session list", PANE_RAIL, 150},
    [SOURCE_SPACES] = {"space list", PANE_COMPOSER, 0},
    [SOURCE_KEYS] = {"auth status", PANE_COMPOSER, 0},
    [SOURCE_GIT] = {"git status", PANE_CONTEXT, 600},
    [SOURCE_WORKTREES] = {"worktree list", PANE_CONTEXT, 600},
    [SOURCE_COMPLETIONS] = {"workbench complete", PANE_COMPOSER, 0},
};

struct fetch {
    struct app *app;
    enum source source;
    const char *command;
    dsh_buf args;
    dsh_session *session;
    char *cwd;
};

static void take(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));
    enum source source = (enum source)dsh_json_int(answer, "source", 0);
    struct fetched *fetched = &app->fetched[source];

    fetched->is_running = false;
    fetched->taken_at = dsh_clock_ms();
    fetched->due_at = dsh_clock_ms() + sources[source].pause_ms;
    if (!dsh_same(dsh_json_string(answer, "session", NULL), session_id(app))) {
        fetched->is_stale = true;
        fetched->due_at = 0;
        return;
    }
    /* The worktrees are listed in the folder that the state names. */
    if (source == SOURCE_STATE &&
        !dsh_same(dsh_json_string(dsh_json_get(answer, "value"), "folder", NULL),
                  session_root(app)))
        source_touch(app, SOURCE_WORKTREES);
    cJSON_Delete(fetched->value);
    fetched->value = cJSON_DetachItemFromObjectCaseSensitive(answer, "value");
}

static void fetch_free(struct fetch *fetch)
{
    g_clear_pointer(&fetch->session, dsh_session_release);
    dsh_buf_free(&fetch->args);
    g_free(fetch->cwd);
    g_free(fetch);
}

static void work(void *data)
{
    struct fetch *fetch = data;
    struct app *app = fetch->app;
    /* The user sees every worktree of the project, and a session only its own. */
    dsh_session *session = fetch->source == SOURCE_WORKTREES ? NULL : fetch->session;
    dsh_invocation call = {fetch->args.str, session, fetch->cwd, .cancel = app->closing};
    DSH_BUF(result);
    DSH_BUF(json);

    app->commands->run(app->commands, fetch->command, &call, &result, NULL, NULL);
    dsh_jsonf(&json, "{'source':%d,'session':%s,'value':%p}", (int)fetch->source,
              fetch->session ? fetch->session->id : NULL, &result.str);
    fetch_free(fetch);
    mail_post(app, take, json.str);
}

static void start(struct app *app, enum source source)
{
    struct fetch *fetch = g_new(struct fetch, 1);
    g_autofree char *prefix = source == SOURCE_COMPLETIONS ? draft_prefix(app) : NULL;

    *fetch = (struct fetch){
        app, source, sources[source].command,
        .session = app->session ? app->session->retain(app->session) : NULL,
        .cwd = app->session && source != SOURCE_WORKTREES ? NULL : g_strdup(session_root(app))};
    if (source == SOURCE_COMPLETIONS) {
        dsh_jsonf(&fetch->args, "{'text':%s}", prefix ?: "");
    } else if (source == SOURCE_SESSIONS && app->search.text->len) {
        fetch->command = "session search";
        dsh_jsonf(&fetch->args, "{'text':%s,'limit':%d}", app->search.text->str, LISTED_SESSIONS);
    } else if (source == SOURCE_SESSIONS) {
        dsh_jsonf(&fetch->args, "{'limit':%d}", LISTED_SESSIONS);
    }
    app->fetched[source].is_stale = false;
    app->fetched[source].is_running = dsh_workers_run(&app->workers, work, fetch, NULL) == 0;
    if (!app->fetched[source].is_running)
        fetch_free(fetch);
}

/* A job opens ports and changes files without an event to say so. */
static void poll_while_work_runs(struct app *app)
{
    const struct fetched *state = &app->fetched[SOURCE_STATE];
    g_autoptr(GPtrArray) running = panels_strip(app);

    if (!running->len || state->is_running || !app_has_reached(app, state->taken_at + POLL_MS))
        return;
    source_touch(app, SOURCE_STATE);
    source_touch(app, SOURCE_GIT);
}

void sources_fetch(struct app *app)
{
    poll_while_work_runs(app);
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        const struct fetched *fetched = &app->fetched[source];

        if (fetched->is_stale && !fetched->is_running && pane_is_shown(app, sources[source].pane) &&
            app_has_reached(app, fetched->due_at))
            start(app, source);
    }
}
