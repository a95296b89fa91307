/* Keeps what the panes show up to date. An event marks a source stale. It is fetched again once a
 * widget that watches it is on the screen, and no more often than its pause allows. */
#include "app.h"

static const struct origin {
    const char *command;
    dsh_scope scope;
    int pause_ms;
    bool is_placed; /* it depends on which session is open */
} origins[SOURCE_COUNT] = {
    [SOURCE_STATE] = {"workbench state", DSH_TO_READ, 80, true},
    [SOURCE_GIT] = {"git status", DSH_TO_READ, 500, true},
    [SOURCE_WORKTREES] = {"workbench worktrees", DSH_AS_USER, 500, true},
    [SOURCE_SESSIONS] = {"session list", DSH_AS_USER, 150, false},
    [SOURCE_SPACES] = {"space list", DSH_AS_USER, 0, false},
    [SOURCE_KEYS] = {"auth status", DSH_AS_USER, 0, false},
    [SOURCE_DEFAULTS] = {"workbench state", DSH_AS_USER, 0, false},
    [SOURCE_GRANTS] = {"grant list", DSH_TO_READ, 0, true},
    [SOURCE_ROWS] = {"config rows", DSH_AS_USER, 0, false},
};

struct watcher {
    GHook hook;
    struct supply *supply;
    char *member;
    GtkWidget *widget;
    updater *update;
    cJSON *seen;
};

const cJSON *source_get(const struct app *app, enum source source, const char *member)
{
    const cJSON *whole = app->supplies[source].value;
    const cJSON *value = member ? dsh_json_get(whole, member) : whole;

    return cJSON_IsNull(value) ? NULL : value;
}

static void refresh(void *data)
{
    struct watcher *watcher = data;
    struct app *app = watcher->supply->app;
    const cJSON *value = source_get(app, watcher->supply->source, watcher->member);

    if (value == watcher->seen || cJSON_Compare(value, watcher->seen, true))
        return;
    cJSON_Delete(watcher->seen);
    watcher->seen = json_copy(value);
    watcher->update(app, watcher->widget, watcher->seen);
}

void source_set(struct app *app, enum source source, cJSON *value)
{
    g_autoptr(cJSON) before = app->supplies[source].value;

    app->supplies[source].value = value;
    g_hook_list_invoke(&app->supplies[source].watchers, false);
}

static gboolean is_on_screen(GHook *hook, UNUSED void *data)
{
    return gtk_widget_get_mapped(((struct watcher *)hook)->widget);
}

static void fetch_if_due(struct supply *supply);

static void end_pause(void *data)
{
    struct supply *supply = data;

    supply->is_busy = false;
    fetch_if_due(supply);
}

static void take(struct app *app, const dsh_outcome *outcome, void *data)
{
    struct supply *supply = data;
    const struct origin *origin = &origins[supply->source];

    if (origin->is_placed && !outcome->is_here) {
        supply->is_stale = true;
        end_pause(supply);
        return;
    }
    if (supply->source == SOURCE_STATE && dsh_desk_take_folder(&app->desk, outcome->result))
        source_touch(app, SOURCE_WORKTREES);
    source_set(app, supply->source, json_copy(outcome->result));
    g_timeout_add_once(origin->pause_ms, end_pause, supply);
}

static void fetch_if_due(struct supply *supply)
{
    const struct origin *origin = &origins[supply->source];
    bool is_search = supply->source == SOURCE_SESSIONS && dsh_json_get(supply->args, "text");

    if (!supply->is_stale || supply->is_busy || !supply->app->desk.is_open ||
        !g_hook_find(&supply->watchers, true, is_on_screen, NULL))
        return;
    supply->is_stale = false;
    supply->is_busy = true;
    dsh_desk_call(&supply->app->desk,
                  (dsh_order){is_search ? "session search" : origin->command,
                              json_copy(supply->args), origin->scope, take, .data = supply});
}

void source_touch(struct app *app, enum source source)
{
    app->supplies[source].is_stale = true;
    fetch_if_due(&app->supplies[source]);
}

void sources_touch_all(struct app *app)
{
    for (enum source source = 0; origins[source].command; source++)
        source_touch(app, source);
}

void source_set_args(struct app *app, enum source source, cJSON *args)
{
    cJSON_Delete(app->supplies[source].args);
    app->supplies[source].args = args;
    source_touch(app, source);
}

static void watcher_clear(void *data)
{
    struct watcher *watcher = data;

    g_free(watcher->member);
    cJSON_Delete(watcher->seen);
}

static void unwatch(void *data, UNUSED GObject *widget)
{
    struct watcher *watcher = data;

    g_hook_destroy_link(&watcher->supply->watchers, &watcher->hook);
}

void source_watch(struct app *app, enum source source, const char *member, GtkWidget *widget,
                  updater *update)
{
    struct supply *supply = &app->supplies[source];
    struct watcher *watcher = (struct watcher *)g_hook_alloc(&supply->watchers);

    watcher->hook.func = refresh;
    watcher->hook.data = watcher;
    watcher->hook.destroy = watcher_clear;
    watcher->supply = supply;
    watcher->member = g_strdup(member);
    watcher->widget = widget;
    watcher->update = update;
    watcher->seen = json_copy(source_get(app, source, member));
    g_hook_append(&supply->watchers, &watcher->hook);
    g_object_weak_ref(G_OBJECT(widget), unwatch, watcher);
    g_signal_connect_data(widget, "map", G_CALLBACK(fetch_if_due), supply, NULL,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    update(app, widget, watcher->seen);
}

void sources_init(struct app *app)
{
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        app->supplies[source] =
            (struct supply){app, source, .is_stale = origins[source].command != NULL};
        g_hook_list_init(&app->supplies[source].watchers, sizeof(struct watcher));
    }
    app->supplies[SOURCE_DEFAULTS].args = json_new("{'defaults':true}");
}
