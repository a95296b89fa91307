/* The keys. One table gives them their meaning, the help screen and the palette. */
#include "app.h"

const char *const pane_names[] = {
    [PANE_RAIL] = "rail", [PANE_CONTEXT] = "context", [PANE_DOCK] = "dock"};

static void toggle(struct app *app, const char *name)
{
    enum pane pane = PANE_RAIL;
    dsh_error err;

    while (pane < PANE_DOCK && !dsh_same(pane_names[pane], name))
        pane++;
    bool shows = !pane_is_shown(app, pane);

    if (shows || app->focus == pane)
        app->focus = shows ? pane : PANE_COMPOSER;
    if (!pane_fits(app, pane))
        return;
    app->wanted[pane] = shows;
    if (dsh_ctx_save_setting(app->desk.ctx, &err, name, "%i", shows) < 0)
        app_hint(app, BAD "%s", err.message);
}

static void search(struct app *app, G_GNUC_UNUSED const char *text)
{
    app->focus = PANE_RAIL;
}

static void next_pane(struct app *app, const char *backwards)
{
    do
        app->focus = (app->focus + (backwards ? PANE_COUNT - 1 : 1)) % PANE_COUNT;
    while (app->focus != PANE_COMPOSER && !app->wanted[app->focus]);
}

static void steer(struct app *app, G_GNUC_UNUSED const char *text)
{
    composer_submit(app, true);
}

static void unfold(struct app *app, G_GNUC_UNUSED const char *text)
{
    talk_unfold(&app->talk);
}

static void follow(struct app *app, G_GNUC_UNUSED const char *text)
{
    feed_follow(app);
}

static void retry(struct app *app, G_GNUC_UNUSED const char *text)
{
    feed_follow(app);
    for (const GList *link = app->talk.blocks.tail; link; link = link->prev) {
        if (dsh_json_bool(block_at(link)->entry, "canRetry", false)) {
            act_submit(app, "/retry");
            return;
        }
    }
    app_hint(app, "No turn is waiting to be retried.");
}

static void open_waiting(struct app *app, G_GNUC_UNUSED const char *text)
{
    if (answer_enter(app))
        return;
    DSH_JSON_EACH(ask, app->desk.pending) {
        if (ask != dsh_desk_ask(&app->desk) && dsh_json_get(ask, "sessionId")) {
            session_open(app, dsh_json_string(ask, "sessionId", ""));
            return;
        }
    }
}

static void suspend(G_GNUC_UNUSED struct app *app, G_GNUC_UNUSED const char *text)
{
    screen_suspend();
}

static void repaint(struct app *app, G_GNUC_UNUSED const char *text)
{
    screen_repaint();
    sources_touch_all(app);
}

static void quit(struct app *app, G_GNUC_UNUSED const char *text)
{
    app->quits = app->may_quit || !g_hash_table_size(app->desk.running);
    app->may_quit = true;
    app_hint(app, WARN "A session is still running. Press again to stop it and quit.");
}

static action show_help, show_palette;

static const struct binding {
    int key, other_key;
    const char *keys, *label;
    action *act;
    const char *text;
} bindings[] = {
    {WITH_CTRL('P'), 0, "Ctrl+P", "Command palette", show_palette, NULL},
    {PRESS_F0 + 1, WITH_ALT('h'), "F1, Alt+H", "Help", show_help, NULL},
    {WITH_CTRL('N'), 0, "Ctrl+N", "New session", session_new, NULL},
    {WITH_CTRL('R'), 0, "Ctrl+R", "Search the sessions", search, NULL},
    {WITH_CTRL('T'), 0, "Ctrl+T", "Go to what waits for your answer", open_waiting, NULL},
    {WITH_CTRL('S'), 0, "Ctrl+S", "Steer the running turn with this message", steer, NULL},
    {WITH_ALT('u'), 0, "Alt+U", "Take the last queued message back to edit it", act_unqueue, NULL},
    {WITH_CTRL('G'), 0, "Ctrl+G", "Write the message in $EDITOR", act_editor, NULL},
    {WITH_CTRL('O'), 0, "Ctrl+O", "Unfold or fold reasoning and tool output", unfold, NULL},
    {WITH_ALT('o'), 0, "Alt+O", "Show all of the last output that is cut", act_show_whole, NULL},
    {WITH_ALT('r'), 0, "Alt+R", "Retry a turn that did not finish", retry, NULL},
    {WITH_ALT('z'), 0, "Alt+Z", "Undo: pick a turn", act_submit, "/undo"},
    {WITH_ALT('>'), 0, "Alt+>", "Go to the end of the transcript", follow, NULL},
    {WITH_CTRL('Y'), 0, "Ctrl+Y", "Copy the last message in view", act_copy, NULL},
    {PRESS_F0 + 2, WITH_ALT('1'), "F2, Alt+1", "Show or hide the rail", toggle, "rail"},
    {PRESS_F0 + 3, WITH_ALT('2'), "F3, Alt+2", "Show or hide the context pane", toggle, "context"},
    {PRESS_F0 + 4, WITH_ALT('3'), "F4, Alt+3", "Show or hide the command dock", toggle, "dock"},
    {PRESS_F0 + 5, WITH_ALT('w'), "F5, Alt+W", "Next space", act_next_space, NULL},
    {PRESS_F0 + 6, WITH_ALT('s'), "F6, Alt+S", "Next setup", act_next_setup, NULL},
    {WITH_ALT('m'), 0, "Alt+M", "Choose the model", act_pick_model, NULL},
    {WITH_ALT('k'), 0, "Alt+K", "Add or remove the API key", act_key, NULL},
    {WITH_ALT('p'), 0, "Alt+P", "Switch plan mode", act_submit, "/plan"},
    {0, 0, "", "Choose the permission", act_pick_permission, NULL},
    {0, 0, "", "Choose the setup", act_pick_setup, NULL},
    {0, 0, "", "New session in its own worktree", act_submit, "/worktree create"},
    {0, 0, "", "Rename this session", act_rename, NULL},
    {0, 0, "", "Fork this session", act_fork, NULL},
    {0, 0, "", "Export this session", act_export, NULL},
    {0, 0, "", "Archive this session", act_archive, NULL},
    {WITH_CTRL('L'), 0, "Ctrl+L", "Refresh the screen", repaint, NULL},
    {WITH_CTRL('Z'), 0, "Ctrl+Z", "Suspend", suspend, NULL},
    {WITH_CTRL('Q'), 0, "Ctrl+Q", "Quit", quit, NULL},
};

static void show_help(struct app *app, G_GNUC_UNUSED const char *text)
{
    static const char *const others[][2] = {
        {"Enter", "Send; while a turn runs, queue"},
        {"Ctrl+J", "A new line; so are Alt+Enter, and Enter after a backslash"},
        {"Esc", "Stop the turn, or leave a pane"},
        {"/ and @", "Commands and files; Tab completes"},
        {"!", "Run a shell command, whose result the model then sees"},
        {"Tab", "The next pane. In the rail, → has a session's actions"},
        {"Alt+Y, N, A", "Allow a call; deny it; answer in words"},
        {"PgUp, PgDn", "Scroll. A click unfolds; hold Shift to select text"},
    };
    DSH_BUF(lines);

    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        dsh_buf_printf(&lines, "%-13s%s\n", others[i][0], others[i][1]);
    for (const struct binding *each = bindings; each < bindings + G_N_ELEMENTS(bindings); each++)
        if (each->key)
            dsh_buf_printf(&lines, "%-13s%s\n", each->keys, each->label);
    dialog_page(app, "Keys", lines.ptr, NULL);
}

static void begin_command(struct app *app, const char *command)
{
    g_autofree char *line = g_strconcat(command, " ", NULL);

    app->focus = PANE_COMPOSER;
    app->composer.field.cursor = 0;
    field_replace(&app->composer.field, 0, line);
    source_touch(app, SOURCE_COMPLETIONS);
}

/* Skills are read from the disk, so the palette does not wait for them. */
static void add_commands(struct app *app, const dsh_outcome *outcome)
{
    if (!app->dialog.is_palette)
        return;
    app->dialog.is_palette = false;
    DSH_JSON_EACH(item, dsh_json_get(outcome->result, "items"))
        items_add(app->dialog.choices, begin_command, dsh_json_string(item, "insert", ""),
                  "%s  " DIM "%s", dsh_json_string(item, "label", ""),
                  dsh_json_string(item, "detail", ""));
    dialog_filter(&app->dialog);
}

static void show_palette(struct app *app, G_GNUC_UNUSED const char *text)
{
    GPtrArray *choices = items_new();

    panels_add_actions(app, choices);
    for (const struct binding *each = bindings + 1; each < bindings + G_N_ELEMENTS(bindings);
         each++)
        items_add(choices, each->act, each->text, "%s  " DIM "%s", each->label, each->keys);
    dialog_pick(app, "Commands", choices);
    app->dialog.is_palette = true;
    call(app, DSH_TO_READ, add_commands, "workbench complete", "{'text':'/'}");
}

/* Ctrl+C clears the message, else stops the turn, else quits on a second press. */
static void interrupt(struct app *app)
{
    if (app->focus == PANE_DOCK && dock_stop(app))
        return;
    if (app->composer.field.text->len) {
        draft_remember(app, app->composer.field.text->str);
        field_set(&app->composer.field, "");
    } else if (dsh_desk_is_running(&app->desk) || app->desk.ordered.length || app->shows_timer) {
        act_stop(app, NULL);
    } else {
        app->quits = app->may_quit;
        app->may_quit = true;
        app_hint(app, "Press Ctrl+C again to quit.");
    }
}

static void escape(struct app *app)
{
    if (app->focus == PANE_COMPOSER)
        act_stop(app, NULL);
    if (app->focus == PANE_RAIL) {
        field_set(&app->search, "");
        source_touch(app, SOURCE_SESSIONS);
    }
    app->focus = PANE_COMPOSER;
}

static void press_pane(struct app *app, enum pane pane, const struct press *press)
{
    int key = press->key;

    /* That pane has no field. Else the words would be lost, and their Enter would act on a row. */
    if (pane == PANE_CONTEXT &&
        (key == PRESS_PASTE || (key > ' ' && key < PRESS_UP && key != PRESS_BACKSPACE)))
        pane = app->focus = PANE_COMPOSER;
    if (pane == PANE_RAIL)
        rail_press(app, press);
    else if (pane == PANE_CONTEXT)
        list_press(app, &app->context, press);
    else if (pane == PANE_DOCK)
        dock_press(app, press);
    else if (talk_scroll_of(&app->talk, key))
        feed_scroll(app, talk_scroll_of(&app->talk, key));
    else if (key == PRESS_CLICK && box_has(app->strip.box, press->y, press->x))
        panels_click_strip(app, press);
    else if (key == PRESS_CLICK && box_has(app->talk.box, press->y, press->x) &&
             !composer_has_offers(app))
        transcript_click(app, press->y - app->talk.box.top);
    else if (composer_has_offers(app) || !answer_press(app, press))
        composer_press(app, press);
}

static void press_mouse(struct app *app, const struct press *press)
{
    const struct box boxes[] = {[PANE_RAIL] = app->rail_box,
                                [PANE_CONTEXT] = app->context.box,
                                [PANE_DOCK] = app->dock_box};
    enum pane pane = PANE_DOCK;

    while (pane != PANE_COMPOSER &&
           !(pane_is_shown(app, pane) && box_has(boxes[pane], press->y, press->x)))
        pane--;
    if (press->key == PRESS_CLICK)
        app->focus = pane;
    press_pane(app, pane, press);
}

static const struct binding *find_binding(int key)
{
    for (const struct binding *each = bindings; each < bindings + G_N_ELEMENTS(bindings); each++)
        if (key == each->key || key == each->other_key)
            return each;
    return NULL;
}

void app_press(struct app *app, const struct press *press)
{
    bool ends_input = press->key == WITH_CTRL('D') && app->focus == PANE_COMPOSER &&
                      !app->composer.field.text->len;
    int key = ends_input ? WITH_CTRL('Q') : press->key;
    const struct binding *binding = find_binding(key);
    bool offers = composer_has_offers(app);

    if (!key)
        return;
    g_clear_pointer(&app->hint, g_free);
    app->may_quit &= key == WITH_CTRL('C') || key == WITH_CTRL('Q');
    if (app->dialog.kind != DIALOG_NONE && press->key != WITH_CTRL('Q'))
        dialog_press(app, press);
    else if (binding)
        binding->act(app, binding->text);
    else if (key >= PRESS_CLICK && key <= PRESS_WHEEL_DOWN)
        press_mouse(app, press);
    else if (key == WITH_CTRL('C'))
        interrupt(app);
    else if (key == PRESS_ESCAPE && !offers)
        escape(app);
    else if (key == PRESS_BACK_TAB || (key == PRESS_TAB && !composer_is_completing(app)))
        next_pane(app, key == PRESS_BACK_TAB ? "backwards" : NULL);
    else
        press_pane(app, app->focus, press);
}
