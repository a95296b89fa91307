/* The command dock: the session's newest calls of allowed programs, and a line for the next. */
#include "app.h"

static bool is_running(const struct app *app)
{
    const GList *last = app->dock_talk.blocks.tail;

    return last && dsh_same(dsh_json_string(block_at(last)->entry, "state", NULL), "running");
}

bool dock_stop(struct app *app)
{
    if (is_running(app))
        dsh_desk_call(&app->desk, (dsh_order){"workbench cancel",
                                              dsh_json_tree(dsh_str_of(DSH_JSON({"dock": true}))),
                                                            .scope = DSH_TO_READ});
    return is_running(app);
}

static void give_back(struct app *app, const char *line)
{
    if (!app->dock.text->len)
        field_set(&app->dock, line);
}

static void run_line(struct app *app);

static void allow_and_run(struct app *app, const char *line)
{
    act_submit(app, line);
    run_line(app);
}

/* A line whose program is not listed waits in the dock, and runs once that is allowed. */
static void take_answer(struct app *app, const dsh_outcome *outcome)
{
    submit_obey(app, outcome);
    if (!dsh_json_get(outcome->result, "confirm"))
        return;
    give_back(app, app->dock_line);
    if (dsh_same(app->dock.text->str, app->dock_line))
        app->dialog.accept = allow_and_run;
}

static void run_line(struct app *app)
{
    DSH_BUF(args);

    g_free(app->dock_line);
    app->dock_line = g_strdup(app->dock.text->str);
    dsh_jsonf(&args, "{'text':%s,'dock':true}", app->dock_line);
    field_set(&app->dock, "");
    app->dock_talk.anchor = NULL;
    call_submit(app, take_answer, args.str, give_back, app->dock_line);
}

void dock_press(struct app *app, const struct press *press)
{
    struct talk *talk = &app->dock_talk;
    int key = press->key;

    if (talk_scroll_of(talk, key))
        talk_scroll(talk, talk_scroll_of(talk, key));
    else if (key == PRESS_CLICK && press->y == talk->box.top + talk->box.height)
        dock_stop(app);
    else if (key == PRESS_ENTER && app->dock.text->len)
        run_line(app);
    else if (key == PRESS_UP && app->dock_line)
        give_back(app, app->dock_line);
    else
        field_press(&app->dock, press);
}

struct cursor dock_draw(struct app *app, struct box box)
{
    int room = box.height - 1;

    app->dock_box = app->dock_talk.box = box;
    app->dock_talk.box.height = room;
    talk_scroll(&app->dock_talk, 0);
    if (talk_draw(&app->dock_talk))
        app_wake_in(app, TICK_MS);
    screen_put(box, room, ACCENT "$", false);
    return field_draw(&app->dock, (struct box){box.top + room, box.left + 2, 1, box.width - 2},
                      is_running(app) ? ACCENT "› Stop" DIM "  Ctrl+C"
                                      : DIM "A program and its arguments, without a shell");
}
