/* Hands a line to `workbench submit`, and does what its result says. */
#include "app.h"
#include <dshlib/process.h>

static void save_key(struct app *app, const char *value)
{
    if (*value)
        call(app, DSH_IN_ORDER, NULL, "workbench key", "{'name':%s,'value':%s}", app->subject,
             value);
}

void act_ask_for_key(struct app *app, const char *name)
{
    dialog_prompt(app, name, "", name, save_key);
    app->dialog.field.masked = true;
}

void submit_offer(struct app *app, const char *title, const cJSON *items)
{
    GPtrArray *choices = items_new();

    DSH_JSON_EACH(item, items)
        items_add(choices, act_submit, dsh_json_string(item, "line", ""), "%s  " DIM "%s",
                  dsh_json_string(item, "label", ""), dsh_json_string(item, "detail", ""));
    dialog_pick(app, title, choices);
}

static void ask_to_confirm(struct app *app, const cJSON *confirm)
{
    dialog_page(app, dsh_json_string(confirm, "title", ""), dsh_json_string(confirm, "text", ""),
                dsh_json_get(confirm, "diff"));
    dialog_offer(app, dsh_json_string(confirm, "label", ""), act_submit,
                 dsh_json_string(confirm, "line", ""));
}

/* The browser must outlive us, so it leaves our process group. */
static void open_url(struct app *app, const char *url)
{
    DSH_ACQUIRE(dsh_process_v1, process, app->desk.ctx, DSH_PROCESS_V1);

    if (process && g_str_has_prefix(url, "http") &&
        (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY")))
        dsh_process_browse(process, "xdg-open", url, app->desk.closing);
}

void submit_obey(struct app *app, const dsh_outcome *outcome)
{
    const cJSON *result = outcome->result, *pick = dsh_json_get(result, "pick");
    const char *text = dsh_json_string(result, "text", "");
    bool has_stayed = outcome->has_stayed;

    if (has_stayed && dsh_json_get(result, "open"))
        session_enter(app, dsh_json_string(result, "open", ""), false);
    if (has_stayed && dsh_json_get(result, "new"))
        dsh_desk_leave(&app->desk, dsh_json_string(result, "new", NULL), false);
    if (dsh_json_get(result, "compose"))
        draft_restore(app, dsh_json_string(result, "compose", ""));
    if (dsh_json_get(result, "url"))
        open_url(app, dsh_json_string(result, "url", ""));
    if (dsh_json_get(result, "diff"))
        dialog_page(app, "Changes", text, dsh_json_get(result, "diff"));
    else if (*text)
        app_show(app, text, false);
    if (has_stayed && pick)
        submit_offer(app, dsh_json_string(pick, "title", ""), dsh_json_get(pick, "items"));
    if (has_stayed && dsh_json_get(result, "confirm"))
        ask_to_confirm(app, dsh_json_get(result, "confirm"));
    if (dsh_json_get(result, "secret"))
        act_ask_for_key(app, dsh_json_string(dsh_json_get(result, "secret"), "name", ""));
}

void act_submit(struct app *app, const char *line)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'text':%s}", line);
    feed_follow(app);
    call_submit(app, submit_obey, args.str, NULL, "");
}
