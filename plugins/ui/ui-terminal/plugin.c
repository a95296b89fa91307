/* Plain `dshc`: sets the workbench up, and runs its loop. */
#include "app.h"
#include <dsh/process.h>
#include <poll.h>
#include <unistd.h>

/* Sleeps until a key, a letter, a signal or a source that is due. False once it is time to go. */
static bool wait_for_event(const struct app *app, int timeout_ms)
{
    struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0},
                             {app->desk.wake, POLLIN, 0},
                             {app->desk.closing->fd(app->desk.closing), POLLIN, 0}};

    poll(waits, G_N_ELEMENTS(waits), timeout_ms);
    return !(waits[0].revents & (POLLHUP | POLLERR)) &&
           !app->desk.closing->fired(app->desk.closing);
}

static void run_loop(struct app *app)
{
    do {
        screen_attend();
        app->sleep_ms = -1;
        dsh_desk_deliver(&app->desk);
        dsh_desk_feed(&app->desk);
        for (struct press press; !app->quits && screen_read(&press); dsh_buf_wipe(&press.text))
            app_press(app, &press);
        app_draw(app);
        sources_fetch(app);
        highlighter_run(app);
    } while (!app->quits && wait_for_event(app, app->sleep_ms));
}

static void read_settings(struct app *app)
{
    DSH_LOCK(&app->settings->lock);
    const cJSON *config = dsh_settings_get(app->settings, NULL);

    for (enum pane pane = PANE_RAIL; pane < PANE_COUNT; pane++)
        app->wanted[pane] = dsh_json_bool(config, pane_names[pane], pane != PANE_DOCK);
}

static void app_init(struct app *app)
{
    app->unread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    app->composer =
        (struct composer){field_new(true), .history = g_ptr_array_new_with_free_func(g_free)};
    app->search = field_new(false);
    app->dock = field_new(false);
    app->rail.selected = app->context.selected = -1;
    app->talk.colours = app->dock_talk.colours = &app->colours;
    app->dock_talk.unfolded = true;
    app->colours.is_off = !screen_has_colours();
    app->feed =
        (struct feed){.end = DSH_SEQ_END, .ends = g_array_new(false, false, sizeof(int64_t))};
    read_settings(app);
    sources_touch_all(app);
}

static void app_clear(struct app *app)
{
    dsh_desk_close(&app->desk);
    dialog_close(app);
    feed_clear(app);
    g_array_unref(app->feed.ends);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        cJSON_Delete(app->fetched[source].value);
    for (struct list *const *list =
             (struct list *[]){&app->rail, &app->context, &app->strip, &app->composer.offers,
                               &app->answer.choices, NULL};
         *list; list++)
        list_set(*list, NULL);
    field_clear(&app->composer.field);
    field_clear(&app->search);
    field_clear(&app->dock);
    talk_clear(&app->dock_talk);
    colours_clear(&app->colours);
    g_clear_pointer(&app->colouring, colouring_free);
    g_ptr_array_unref(app->composer.history);
    g_free(app->dock_line);
    g_hash_table_unref(app->unread);
    cJSON_Delete(app->answer.given);
    cJSON_Delete(app->answer.ticked);
    g_free(app->answer.id);
    g_free(app->subject);
    g_free(app->hint);
}

/* What the command line asks for. */
struct opening {
    cJSON *args, *worktree;
    dsh_session *session;
};

static void opening_clear(struct opening *opening)
{
    cJSON_Delete(opening->args);
    cJSON_Delete(opening->worktree);
    g_clear_pointer(&opening->session, dsh_session_release);
}

static int find_first(const struct app *app, const dsh_invocation *call, struct opening *opening,
                      dsh_error *err)
{
    const char *named = dsh_json_string(opening->args, "session", NULL);
    bool continues = dsh_json_bool(opening->args, "continue", false);
    bool isolates = dsh_json_bool(opening->args, "worktree", false);
    DSH_BUF(id);

    if (isolates && (named || continues))
        return dsh_fail(err, DSH_E_USAGE,
                        "--worktree starts a new session; leave out --continue and --session");
    if (isolates && screen_check(err) < 0)
        return -1;
    if (isolates && !(opening->worktree = dsh_command_call(app->desk.ctx, NULL, call->cancel, err,
                                                           "worktree create", "{}")))
        return -1;
    dsh_buf_puts(&id, named ?: dsh_json_string(opening->worktree, "target_session_id", ""));
    if (!id.len && continues && !app->desk.sessions->newest(app->desk.sessions, call->cwd, &id))
        return dsh_fail(err, DSH_E_USAGE, "no session has worked in %s; leave out --continue",
                        call->cwd);
    opening->session =
        id.len ? app->desk.sessions->open(app->desk.sessions, id.ptr, false, err) : NULL;
    return id.len && !opening->session ? -1 : 0;
}

static void begin(struct app *app, struct opening *opening)
{
    if (opening->session)
        session_open(app, opening->session->id);
    g_clear_pointer(&opening->session, dsh_session_release);
    if (opening->worktree)
        app_show(app, dsh_json_string(opening->worktree, "outcome", ""), false);
    field_set(&app->composer.field, dsh_json_string(opening->args, "message", ""));
    composer_submit(app, false);
}

static int terminal_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                        dsh_error *err)
{
    struct app *app = data;
    DSH_CLEANUP(opening_clear) struct opening opening = {.args = dsh_json_tree(call->args)};

    if (find_first(app, call, &opening, err) < 0 || dsh_desk_open(&app->desk, call, err) < 0)
        return -1;
    if (screen_open(app->desk.wake, err) < 0) {
        dsh_desk_close(&app->desk);
        return -1;
    }
    app_init(app);
    begin(app, &opening);
    run_loop(app);
    app->desk.is_open = false;
    screen_close();
    if (app->desk.session &&
        app->desk.session->latest(app->desk.session, DSH_EVENT_TURN_START, NULL) >= 0)
        printf("To go on: dshc --session %.8s\n", app->desk.session->id);
    app_clear(app);
    return 0;
}

static const char args_schema[] = DSH_JSON({"properties": {
    "message": {"type": "string", "description": "Send this at once"},
    "worktree": {"type": "boolean", "description": "Work in a new git worktree"},
    "continue": {"type": "boolean", "description": "Open this folder's newest session"},
    "session": {"type": "string", "description": "Open this session"}}});

static const dsh_command_v1 command = {
    .name = "terminal",
    .summary = "Open the terminal workbench, as plain `dshc` does",
    .args_schema = args_schema,
    .positional = DSH_LIST("message"),
    .short_options = DSH_LIST("c=continue"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = terminal_run,
};

static int terminal_start(dsh_ctx *ctx, dsh_error *err)
{
    struct app *app = dsh_ctx_alloc(ctx, sizeof *app);

    *app = (struct app){.settings = dsh_settings_new(ctx)};
    dsh_desk_init(&app->desk, ctx, &terminal_front);
    return dsh_ctx_add_commands(ctx, &command, 1, app, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "rail": {"type": "boolean", "default": true, "description": "Show the spaces and sessions"},
    "context": {"type": "boolean", "default": true, "description": "Show the task and git"},
    "dock": {"type": "boolean", "default": false, "description": "Show the command dock"}}});

DSH_PLUGIN(.id = "ui-terminal", .summary = "The full-screen workbench in a terminal",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_ASKS_V1,
                             DSH_VIEW_V1),
           .uses = DSH_LIST(DSH_PROCESS_V1), .config_schema = config_schema, .resident = true,
           .start = terminal_start);
