/* The panels that plugins add, such as to-dos, jobs and ports. */
#include "app.h"

enum {
    OUTPUT_LINES = 3
};

static void add_output(GPtrArray *items, const char *output)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(output));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    guint count = g_strv_length(lines);

    for (guint i = count - MIN(count, OUTPUT_LINES); i < count; i++)
        items_add(items, NULL, NULL, DIM "  │ %s", lines[i]);
}

static void add_item(GPtrArray *items, int width, const cJSON *each)
{
    guint first = items->len;

    items_add_wrapped(items, width, mark_of(dsh_json_string(each, "state", "")),
                      dsh_json_string(each, "text", ""));
    struct item *item = items->pdata[first];

    item->text = g_strdup(dsh_json_string(each, "sessionId", NULL));
    item->act = item->text ? session_open : NULL;
    if (*dsh_json_string(each, "detail", ""))
        items_add(items, NULL, NULL, DIM "  %s", dsh_json_string(each, "detail", ""));
    add_output(items, dsh_json_string(each, "output", ""));
    DSH_JSON_EACH(step, dsh_json_get(each, "actions"))
        items_add(items, act_submit, dsh_json_string(step, "line", ""), ACCENT "  › " PLAIN "%s",
                  dsh_json_string(step, "label", ""));
}

void panels_add_items(const struct app *app, GPtrArray *items, int width)
{
    DSH_JSON_EACH(panel, source_get(app, SOURCE_STATE, "panels")) {
        items_add_heading(items, dsh_json_string(panel, "title", ""));
        DSH_JSON_EACH(each, dsh_json_get(panel, "items"))
            add_item(items, width, each);
    }
}

GPtrArray *panels_strip(const struct app *app)
{
    GPtrArray *items = items_new();

    DSH_JSON_EACH(panel, source_get(app, SOURCE_STATE, "panels")) {
        DSH_JSON_EACH(each, dsh_json_get(panel, "items")) {
            const cJSON *step = cJSON_GetArrayItem(dsh_json_get(each, "actions"), 0);

            if (dsh_same(dsh_json_string(each, "state", NULL), "running"))
                items_add(items, step ? act_submit : NULL, dsh_json_string(step, "line", NULL),
                          ACCENT "%s%s%s" DIM "%s: " PLAIN "%s", step ? "› " : "",
                          dsh_json_string(step, "label", ""), step ? "  " : "",
                          dsh_json_string(panel, "title", ""), dsh_json_string(each, "text", ""));
        }
    }
    return items;
}

/* Only a click on the label acts, since it may stop something. */
void panels_click_strip(struct app *app, const struct press *press)
{
    int row = press->y - app->strip.box.top;
    const char *line = ((const struct item *)app->strip.items->pdata[row])->line;
    g_autofree char *label = g_strndup(line, (size_t)(strstr(line, DIM) - line));

    if (press->x - app->strip.box.left < styled_width(label))
        list_press(app, &app->strip, press);
}

void panels_add_actions(const struct app *app, GPtrArray *items)
{
    DSH_JSON_EACH(panel, source_get(app, SOURCE_STATE, "panels"))
        DSH_JSON_EACH(each, dsh_json_get(panel, "items"))
            DSH_JSON_EACH(step, dsh_json_get(each, "actions"))
                items_add(items, act_submit, dsh_json_string(step, "line", ""), "%s: %s",
                          dsh_json_string(step, "label", ""), dsh_json_string(each, "text", ""));
}
