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
    [SOURCE_WORKTREES] = {"workbench worktrees", PANE_CONTEXT, 600},
    [SOURCE_COMPLETIONS] = {"workbench complete", PANE_COMPOSER, 0},
};

static void take(struct app *app, const dsh_outcome *outcome, void *data)
{
    struct fetched *fetched = data;
    enum source source = (enum source)(fetched - app->fetched);

    fetched->is_running = false;
    fetched->taken_at = dsh_clock_ms();
    fetched->due_at = outcome->is_here ? dsh_clock_ms() + sources[source].pause_ms : 0;
    fetched->is_stale |= !outcome->is_here;
    if (!outcome->is_here)
        return;
    /* The worktrees are listed in the folder that the state names. */
    if (source == SOURCE_STATE && dsh_desk_take_folder(&app->desk, outcome->result))
        source_touch(app, SOURCE_WORKTREES);
    cJSON_Delete(fetched->value);
    fetched->value = cJSON_Duplicate(outcome->result, true);
}

static void start(struct app *app, enum source source)
{
    g_autofree char *prefix = source == SOURCE_COMPLETIONS ? draft_prefix(app) : NULL;
    /* The user sees every worktree of the project, and a session only its own. */
    dsh_order order = {sources[source].command, cJSON_CreateObject(),
                       source == SOURCE_WORKTREES ? DSH_AS_USER : DSH_TO_READ, take,
                       .data = &app->fetched[source]};

    if (source == SOURCE_COMPLETIONS)
        cJSON_AddStringToObject(order.args, "text", prefix ?: "");
    if (source == SOURCE_SESSIONS)
        cJSON_AddNumberToObject(order.args, "limit", LISTED_SESSIONS);
    if (source == SOURCE_SESSIONS && app->search.text->len) {
        order.command = "session search";
        cJSON_AddStringToObject(order.args, "text", app->search.text->str);
    }
    app->fetched[source].is_stale = false;
    app->fetched[source].is_running = true;
    dsh_desk_call(&app->desk, order);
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
