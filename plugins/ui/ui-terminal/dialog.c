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
    talk_clear(&dialog->pages);
    g_free(dialog->offer);
    g_free(dialog->offered);
    *dialog = (struct dialog){0};
}

static void dialog_open(struct app *app, int kind, const char *title, GPtrArray *choices)
{
    DSH_BUF(styled);

    style(&styled, BOLD " %s ", title);
    dialog_close(app);
    app->dialog = (struct dialog){kind, g_strdup(styled.ptr), field_new(false), .choices = choices,
                                  .pages = {.colours = &app->colours, .unfolded = true}};
    app->dialog.list.items = g_ptr_array_new();
    if (choices)
        g_ptr_array_extend(app->dialog.list.items, choices, NULL, NULL);
}

void dialog_pick(struct app *app, const char *title, GPtrArray *choices)
{
    dialog_open(app, DIALOG_PICKER, title, choices);
}

void dialog_page(struct app *app, const char *title, const char *text, const cJSON *diff)
{
    struct talk *pages = &app->dialog.pages;

    dialog_open(app, DIALOG_PAGER, title, NULL);
    if (*text)
        talk_add(pages, "{'kind':'text','text':%s}", text);
    DSH_JSON_EACH(file, diff) {
        cJSON *entry = cJSON_Duplicate(file, true);

        cJSON_AddStringToObject(entry, "kind", "file");
        talk_insert(pages, NULL, entry);
    }
    pages->anchor = pages->blocks.head;
}

void dialog_offer(struct app *app, const char *label, action *act, const char *text)
{
    app->dialog.accept = act;
    app->dialog.offer = g_strdup(label);
    app->dialog.offered = g_strdup(text);
    app->dialog.ready_at = dsh_clock_ms() + DSH_ASK_GRACE_MS;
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

void dialog_filter(struct dialog *dialog)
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

static void press_pager(struct app *app, int key)
{
    struct dialog *dialog = &app->dialog;

    if (key == PRESS_ENTER && dialog->accept) {
        if (app_has_reached(app, dialog->ready_at))
            accept(app, dialog->accept, dialog->offered);
    } else if (key == PRESS_ENTER || key == 'q') {
        dialog_close(app);
    } else {
        talk_scroll(&dialog->pages,
                    talk_scroll_of(&dialog->pages, key == ' ' ? PRESS_PAGE_DOWN : key) +
                        (key == PRESS_UP) - (key == PRESS_DOWN));
    }
}

void dialog_press(struct app *app, const struct press *press)
{
    struct dialog *dialog = &app->dialog;
    bool clicks_row = press->key == PRESS_CLICK && box_has(dialog->list.box, press->y, press->x);

    if (clicks_row)
        dialog->list.selected = dialog->list.top + press->y - dialog->list.box.top;
    const struct item *item = list_selected(&dialog->list);

    if (press->key == PRESS_ESCAPE || press->key == WITH_CTRL('C'))
        dialog_close(app);
    else if (dialog->kind == DIALOG_PAGER)
        press_pager(app, press->key);
    else if ((press->key == PRESS_ENTER || clicks_row) && item)
        accept(app, item->act, item->text);
    else if (press->key == PRESS_ENTER && dialog->accept)
        accept(app, dialog->accept, dialog->field.text->str);
    else if (!list_press(app, &dialog->list, press) && field_press(&dialog->field, press) &&
             dialog->choices)
        dialog_filter(dialog);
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

static void put_on_edge(struct box box, int row, const char *text)
{
    screen_put((struct box){box.top + row, box.left + 2, 1, MIN(styled_width(text), box.width - 4)},
               0, text, false);
}

/* Returns the room inside it. */
static struct box draw_frame(const struct app *app, int height, int width, const char *footer)
{
    struct box inner = {MAX((app->screen.height - height) / 3, 1), (app->screen.width - width) / 2,
                        height, width};
    struct box box = {inner.top - 1, inner.left - 2, height + 2, width + 4};

    draw_edge(box, 0, "╭", "─", "╮");
    for (int row = 1; row < box.height - 1; row++)
        draw_edge(box, row, "│", " ", "│");
    draw_edge(box, box.height - 1, "╰", "─", "╯");
    put_on_edge(box, 0, app->dialog.title);
    put_on_edge(box, box.height - 1, footer);
    return inner;
}

static void draw_pager(struct app *app, int width, int room)
{
    struct dialog *dialog = &app->dialog;
    struct talk *pages = &dialog->pages;
    DSH_BUF(footer);

    pages->box = (struct box){.height = room, .width = width};
    talk_scroll(pages, 0);
    if (dialog->accept && app_has_reached(app, dialog->ready_at))
        style(&footer, ACCENT " Enter: %s" DIM " ·", dialog->offer);
    style(&footer, DIM " Esc: go back " WARN "%s", pages->anchor ? "↓ more (PgDn) " : "");
    int height = talk_lines_below(pages, room);

    pages->box = draw_frame(app, MIN(height, room), width, footer.ptr);
    talk_draw(pages);
}

struct cursor dialog_draw(struct app *app)
{
    struct dialog *dialog = &app->dialog;
    int widest = MIN(app->screen.width - 2, WIDEST) - 4, room = MAX(app->screen.height - 2, 0);

    if (dialog->kind == DIALOG_PAGER) {
        draw_pager(app, widest, room);
        return (struct cursor){-1, 0};
    }
    int width = MIN(widest, PICKER_WIDTH);
    int typed = MIN(field_rows(&dialog->field, width), PICKER_ROWS);
    int listed = dialog->choices ? MIN((int)dialog->choices->len, PICKER_ROWS) : 0;
    struct box inner = draw_frame(app, MIN(typed + listed, room), width, "");

    list_draw(&dialog->list,
              (struct box){inner.top + typed, inner.left, inner.height - typed, width}, true);
    inner.height = typed;
    return field_draw(&dialog->field, inner,
                      dialog->choices ? DIM "Type to filter" : DIM "Enter saves, Esc cancels");
}
