/* Rows that can be selected, by key or by mouse. */
#include "app.h"

enum {
    WHEEL_ROWS = 3
};

static void item_free(void *data)
{
    struct item *item = data;

    g_free(item->line);
    g_free(item->text);
    g_free(item);
}

GPtrArray *items_new(void)
{
    return g_ptr_array_new_with_free_func(item_free);
}

void items_add(GPtrArray *items, action *act, const char *text, const char *format, ...)
{
    DSH_BUF(line);
    va_list args;

    va_start(args, format);
    style_v(&line, format, args);
    va_end(args);
    g_ptr_array_add(items, g_memdup2(&(struct item){g_strdup(line.ptr), act, g_strdup(text)},
                                     sizeof(struct item)));
}

void items_add_styled(GPtrArray *items, const char *line)
{
    g_ptr_array_add(items, g_memdup2(&(struct item){.line = g_strdup(line)}, sizeof(struct item)));
}

static const struct item *item_at(const struct list *list, int index)
{
    return list->items && index >= 0 && index < (int)list->items->len ? list->items->pdata[index]
                                                                      : NULL;
}

const struct item *list_selected(const struct list *list)
{
    const struct item *item = item_at(list, list->selected);

    return item && item->act ? item : NULL;
}

/* The selection stays with its row when the rows move. */
void list_set(struct list *list, GPtrArray *items)
{
    const struct item *before = list_selected(list);

    for (guint i = 0; items && before && i < items->len; i++) {
        const struct item *item = items->pdata[i];

        if (item->act == before->act && dsh_same(item->text, before->text))
            list->selected = (int)i;
    }
    g_clear_pointer(&list->items, g_ptr_array_unref);
    list->items = items;
    list->selected = MIN(list->selected, items ? (int)items->len - 1 : -1);
}

static void move(struct list *list, int step, int times)
{
    for (int at = list->selected + step; times > 0 && item_at(list, at); at += step) {
        if (item_at(list, at)->act) {
            list->selected = at;
            times--;
        }
    }
    /* Past the last row that can be selected, there may still be rows to read. */
    list->top += step * times;
    if (!times)
        list->top =
            CLAMP(list->top, list->selected + 2 - list->box.height, MAX(list->selected - 1, 0));
}

/* The action may rebuild the list, so it gets a copy. */
static void activate(struct app *app, const struct item *item)
{
    g_autofree char *text = item ? g_strdup(item->text) : NULL;

    if (item && item->act)
        item->act(app, text);
}

bool list_press(struct app *app, struct list *list, const struct press *press)
{
    int key = press->key, clicked = list->top + press->y - list->box.top;

    if (key == PRESS_UP || key == PRESS_DOWN) {
        move(list, key == PRESS_UP ? -1 : 1, 1);
    } else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN) {
        move(list, key == PRESS_PAGE_UP ? -1 : 1, MAX(list->box.height - 2, 1));
    } else if (key == PRESS_WHEEL_UP || key == PRESS_WHEEL_DOWN) {
        list->top += key == PRESS_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
    } else if (key == PRESS_CLICK && box_has(list->box, press->y, press->x)) {
        list->selected = clicked;
        activate(app, list_selected(list));
    } else if (key == PRESS_ENTER && list_selected(list)) {
        activate(app, list_selected(list));
    } else {
        return false;
    }
    return true;
}

void list_draw(struct list *list, struct box box, bool has_focus)
{
    list->box = box;
    list->top = MAX(MIN(list->top, (int)list->items->len - box.height), 0);
    for (int row = 0; row < box.height; row++) {
        const struct item *item = item_at(list, list->top + row);

        screen_put(box, row, item ? item->line : "",
                   has_focus && item && item == list_selected(list));
    }
}

void items_add_heading(GPtrArray *items, const char *title)
{
    if (items->len)
        items_add(items, NULL, NULL, " ");
    items_add(items, NULL, NULL, BOLD "%s", title);
}

void items_add_wrapped(GPtrArray *items, int width, const char *mark, const char *text)
{
    g_autoptr(GPtrArray) lines = lines_new();
    DSH_BUF(styled);

    style(&styled, "%s", text);
    lines_wrap(lines, width, mark, *mark ? "  " : "", styled.ptr);
    for (guint i = 0; i < lines->len; i++)
        items_add_styled(items, lines->pdata[i]);
}
