/* The command dock: one allowed program at a time, and its newest results. */
#include "app.h"

enum {
    KEPT_RESULTS = 20,
    WHEEL_ROWS = 3,
};

static void take_result(struct app *app, const char *json)
{
    g_queue_push_tail(&app->dock_results,
                      dsh_json_tree(dsh_json_member(dsh_str_of(json), "result")));
    if (app->dock_results.length > KEPT_RESULTS)
        cJSON_Delete(g_queue_pop_head(&app->dock_results));
    app->dock_scroll = 0;
}

void dock_press(struct app *app, const struct press *press)
{
    int key = press->key, rows = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN
                                     ? app->dock_box.height - 2
                                     : WHEEL_ROWS;

    if (key == PRESS_PAGE_UP || key == PRESS_WHEEL_UP) {
        app->dock_scroll += rows;
    } else if (key == PRESS_PAGE_DOWN || key == PRESS_WHEEL_DOWN) {
        app->dock_scroll -= rows;
    } else if (key == PRESS_ENTER && app->dock.text->len) {
        call(app, app->session ? CALL_IN_SESSION : 0, take_result, "workbench dock", "{'line':%s}",
             app->dock.text->str);
        field_set(&app->dock, "");
    } else if (key == PRESS_UP) {
        field_set(&app->dock, dsh_json_string(g_queue_peek_tail(&app->dock_results), "line", ""));
    } else {
        field_press(&app->dock, press);
    }
}

struct cursor dock_draw(struct app *app, struct box box)
{
    g_autoptr(GPtrArray) lines = lines_new();
    int room = box.height - 1;

    app->dock_box = box;
    for (const GList *link = app->dock_results.tail;
         link && (int)lines->len < room + app->dock_scroll; link = link->prev) {
        GPtrArray *own = lines_new();

        lines_add(own, box.width, dsh_json_bool(link->data, "failed", false) ? BAD "$ " : GOOD "$ ",
                  BOLD "%s", dsh_json_string(link->data, "line", ""));
        lines_add(own, box.width, "", "%s", dsh_json_string(link->data, "message", ""));
        g_ptr_array_extend_and_steal(own, lines);
        lines = own;
    }
    app->dock_scroll = MAX(MIN(app->dock_scroll, (int)lines->len - room), 0);
    for (int row = room, index = (int)lines->len - app->dock_scroll; row > 0 && index > 0;)
        screen_put(box, --row, lines->pdata[--index], false);
    screen_put(box, room, ACCENT "$", false);
    return field_draw(&app->dock, (struct box){box.top + room, box.left + 2, 1, box.width - 2},
                      DIM "A program from shell.json, and its arguments");
}
