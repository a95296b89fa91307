/* One frame: where each part goes. */
#include "app.h"

enum {
    RAIL_WIDTH = 28,
    CONTEXT_WIDTH = 34,
    DOCK_ROWS = 8,
    COMPOSER_ROWS = 8,
    OFFER_ROWS = 8,
    WAITING_ROWS = 3,
};

/* Each of these takes its part off `box`. */
static struct box take_bottom(struct box *box, int rows)
{
    rows = CLAMP(rows, 0, MAX(box->height, 0));
    box->height -= rows;
    return (struct box){box->top + box->height, box->left, rows, box->width};
}

static struct box take_side(struct box *box, int width, bool is_left)
{
    width = MIN(width, box->width / 2);
    struct box side = {box->top, is_left ? box->left : box->left + box->width - width, box->height,
                       width};
    struct box divider = {box->top, is_left ? side.left + width + 1 : side.left - 2, box->height,
                          1};

    for (int row = 0; row < box->height; row++)
        screen_put(divider, row, DIM "│", false);
    box->width -= width + 3;
    box->left += is_left ? width + 3 : 0;
    return side;
}

static void take_rule(struct box *box, bool has_focus)
{
    DSH_BUF(rule);

    dsh_buf_puts(&rule, has_focus ? ACCENT : DIM);
    for (int i = 0; i < box->width; i++)
        dsh_buf_puts(&rule, "─");
    screen_put(take_bottom(box, 1), 0, rule.ptr, false);
}

static void take_lines(struct box *box, const GPtrArray *lines, int most)
{
    struct box own = take_bottom(box, MIN((int)lines->len, most));

    for (int row = 0; row < own.height; row++)
        screen_put(own, row, lines->pdata[row], false);
}

static void take_waiting(const struct app *app, struct box *box)
{
    g_autoptr(GPtrArray) lines = lines_new();

    DSH_JSON_EACH(item, source_get(app, SOURCE_STATE, "queue")) {
        bool is_queued = dsh_same(dsh_json_string(item, "placement", NULL), "queued");
        const char *text = dsh_json_string(item, "text", "");
        DSH_BUF(line);

        style(&line, DIM "%s: " PLAIN "%s", is_queued ? "queued" : "next step",
              *text ? text : "[image]");
        g_ptr_array_add(lines, g_strdup(line.ptr));
    }
    take_lines(box, lines, WAITING_ROWS);
}

static const char *composer_hint(const struct app *app)
{
    if (dsh_desk_ask(&app->desk) && app->answer.is_ready)
        return DIM "Down and Enter choose; PgUp shows more; Esc stops the turn";
    return dsh_desk_is_running(&app->desk) ? DIM "Enter queues, Ctrl+S steers, Esc stops"
                                           : DIM "Message, /command, @file or !shell";
}

static struct cursor take_composer(struct app *app, struct box *box)
{
    struct composer *composer = &app->composer;
    g_autoptr(GPtrArray) title = answer_prepare(app, box->width);
    g_autoptr(GPtrArray) hint = lines_new();
    struct box own = take_bottom(box, MIN(field_rows(&composer->field, box->width - 2),
                                          MIN(COMPOSER_ROWS, box->height / 3 + 1)));

    screen_put(own, 0, ACCENT "›", false);
    own.left += 2;
    own.width -= 2;
    take_rule(box, app->focus == PANE_COMPOSER);
    list_set(&composer->offers, composer_offers(app));
    composer->offers.selected = MAX(composer->offers.selected, 0);
    list_draw(&composer->offers,
              take_bottom(box, MIN((int)composer->offers.items->len, OFFER_ROWS)), true);
    if (composer->offers.items->len)
        take_rule(box, false);
    if (app->hint)
        lines_wrap(hint, box->width, "", "", app->hint);
    take_lines(box, hint, WAITING_ROWS);
    list_draw(&app->answer.choices, take_bottom(box, (int)app->answer.choices.items->len), true);
    take_lines(box, title, box->height / 2);
    take_waiting(app, box);
    list_set(&app->strip,
             pane_is_shown(app, PANE_CONTEXT) || title->len ? items_new() : panels_strip(app));
    list_draw(&app->strip, take_bottom(box, MIN((int)app->strip.items->len, WAITING_ROWS)), false);
    return field_draw(&composer->field, own, composer_hint(app));
}

void app_draw(struct app *app)
{
    struct box box = app->screen = screen_begin();
    struct cursor cursors[PANE_COUNT] = {[PANE_CONTEXT] = {-1, 0}};

    box.left++;
    box.width -= 2;
    status_draw(app, take_bottom(&box, 1));
    if (pane_is_shown(app, PANE_RAIL))
        cursors[PANE_RAIL] = rail_draw(app, app->rail_box = take_side(&box, RAIL_WIDTH, true));
    if (pane_is_shown(app, PANE_CONTEXT)) {
        struct box side = take_side(&box, CONTEXT_WIDTH, false);

        list_set(&app->context, context_items(app, side.width));
        list_draw(&app->context, side, app->focus == PANE_CONTEXT);
    }
    if (pane_is_shown(app, PANE_DOCK)) {
        cursors[PANE_DOCK] = dock_draw(app, take_bottom(&box, MIN(DOCK_ROWS, box.height / 3)));
        take_rule(&box, app->focus == PANE_DOCK);
    }
    cursors[PANE_COMPOSER] = take_composer(app, &box);
    transcript_draw(app, box);
    struct cursor cursor = app->dialog.kind == DIALOG_NONE ? cursors[app->focus] : dialog_draw(app);

    screen_end(cursor.y, cursor.x);
}
