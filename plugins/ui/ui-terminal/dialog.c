/* One window above the rest: a list to pick from, a line to type, or text to read. */
#include "app.h"

enum {
    WIDEST = 120,
    PICKER_WIDTH = 76,
    PICKER_ROWS = 14,
};

void dialog_close(struct app *app)
{
    struct dialog *dialog = &app->dialog;

    if (dialog->kind == DIALOG_NONE)
        return;
    g_free(dialog->title);
    field_clear(&dialog->field);
    list_set(&dialog->list, NULL);
    g_clear_pointer(&dialog->choices, g_ptr_array_unref);
    *dialog = (struct dialog){0};
}

static void dialog_open(struct app *app, int kind, const char *title, GPtrArray *choices)
{
    DSH_BUF(styled);

    style(&styled, BOLD " %s ", title);
    dialog_close(app);
    app->dialog = (struct dialog){kind, g_strdup(styled.ptr), field_new(false), .choices = choices};
    app->dialog.list.items = g_ptr_array_new();
    if (choices)
        g_ptr_array_extend(app->dialog.list.items, choices, NULL, NULL);
}

void dialog_pick(struct app *app, const char *title, GPtrArray *choices)
{
    dialog_open(app, DIALOG_PICKER, title, choices);
}

void dialog_page(struct app *app, const char *title, GPtrArray *lines)
{
    GPtrArray *items = items_new();

    for (guint i = 0; i < lines->len; i++)
        items_add_styled(items, lines->pdata[i]);
    g_ptr_array_unref(lines);
    dialog_open(app, DIALOG_PAGER, title, items);
}

void dialog_prompt(struct app *app, const char *title, const char *value, const char *subject,
                   action *accept)
{
    g_autofree char *before = app->subject;

    app->subject = g_strdup(subject);
    dialog_open(app, DIALOG_PROMPT, title, NULL);
    app->dialog.accept = accept;
    app->dialog.field.multiline = strchr(value, '\n');
    field_set(&app->dialog.field, value);
}

int dialog_width(const struct app *app)
{
    return MIN(app->screen.width - 2, WIDEST) - 4;
}

static void filter(struct dialog *dialog)
{
    g_auto(GStrv) words = g_strsplit(dialog->field.text->str, " ", -1);

    g_ptr_array_set_size(dialog->list.items, 0);
    dialog->list.selected = dialog->list.top = 0;
    for (guint i = 0; i < dialog->choices->len; i++) {
        struct item *item = dialog->choices->pdata[i];
        char **word = words;

        while (*word && strcasestr(item->line, *word))
            word++;
        if (!*word)
            g_ptr_array_add(dialog->list.items, item);
    }
}

/* It closes first, since the action may open another. */
static void accept(struct app *app, action *act, const char *text)
{
    g_autofree char *own = text ? g_strstrip(g_strdup(text)) : NULL;

    dialog_close(app);
    act(app, own);
}

void dialog_press(struct app *app, const struct press *press)
{
    struct dialog *dialog = &app->dialog;
    bool clicks_row = press->key == PRESS_CLICK && box_has(dialog->list.box, press->y, press->x);

    if (clicks_row)
        dialog->list.selected = dialog->list.top + press->y - dialog->list.box.top;
    const struct item *item = list_selected(&dialog->list);

    if ((press->key == PRESS_ENTER || clicks_row) && item)
        accept(app, item->act, item->text);
    else if (press->key == PRESS_ENTER && dialog->accept)
        accept(app, dialog->accept, dialog->field.text->str);
    else if (press->key == PRESS_ESCAPE || press->key == WITH_CTRL('C') ||
             (dialog->kind == DIALOG_PAGER && (press->key == 'q' || press->key == PRESS_ENTER)))
        dialog_close(app);
    else if (!list_press(app, &dialog->list, press) && dialog->kind != DIALOG_PAGER &&
             field_press(&dialog->field, press) && dialog->choices)
        filter(dialog);
}

static void draw_edge(struct box box, int row, const char *left, const char *middle,
                      const char *right)
{
    DSH_BUF(line);

    dsh_buf_printf(&line, DIM "%s", left);
    for (int i = 2; i < box.width; i++)
        dsh_buf_puts(&line, middle);
    dsh_buf_puts(&line, right);
    screen_put(box, row, line.ptr, false);
}

static void draw_frame(struct box box, const char *title)
{
    draw_edge(box, 0, "╭", "─", "╮");
    for (int row = 1; row < box.height - 1; row++)
        draw_edge(box, row, "│", " ", "│");
    draw_edge(box, box.height - 1, "╰", "─", "╯");
    screen_put((struct box){box.top, box.left + 2, 1, MIN(styled_width(title), box.width - 4)}, 0,
               title, false);
}

struct cursor dialog_draw(struct app *app)
{
    struct dialog *dialog = &app->dialog;
    bool is_pager = dialog->kind == DIALOG_PAGER;
    int width = is_pager ? dialog_width(app) : MIN(dialog_width(app), PICKER_WIDTH);
    int typed = is_pager ? 0 : MIN(field_rows(&dialog->field, width), PICKER_ROWS);
    int listed = dialog->choices ? (int)dialog->choices->len : 0;
    int height =
        MIN(typed + (is_pager ? listed : MIN(listed, PICKER_ROWS)), app->screen.height - 2);
    struct box inner = {MAX((app->screen.height - height) / 3, 1), (app->screen.width - width) / 2,
                        height, width};

    draw_frame((struct box){inner.top - 1, inner.left - 2, height + 2, width + 4}, dialog->title);
    list_draw(&dialog->list, (struct box){inner.top + typed, inner.left, height - typed, width},
              true);
    inner.height = typed;
    return is_pager ? (struct cursor){-1, 0}
                    : field_draw(&dialog->field, inner,
                                 dialog->choices ? DIM "Type to filter"
                                                 : DIM "Enter saves, Esc cancels");
}
