/* Hands a line to `workbench submit`, and does what its result says. */
#include "app.h"
#include <dshlib/process.h>

static void save_key(struct app *app, const char *value)
{
    if (*value)
        call(app, CALL_IN_ORDER, NULL, "workbench key", "{'name':%s,'value':%s}", app->subject,
             value);
}

void act_ask_for_key(struct app *app, const char *name)
{
    dialog_prompt(app, name, "", name, save_key);
    app->dialog.field.masked = true;
}

static void offer_items(struct app *app, const cJSON *pick)
{
    GPtrArray *choices = items_new();

    DSH_JSON_EACH(item, dsh_json_get(pick, "items"))
        items_add(choices, act_submit, dsh_json_string(item, "line", ""), "%s  " DIM "%s",
                  dsh_json_string(item, "label", ""), dsh_json_string(item, "detail", ""));
    dialog_pick(app, dsh_json_string(pick, "title", ""), choices);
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
    DSH_ACQUIRE(dsh_process_v1, process, app->ctx, DSH_PROCESS_V1);

    if (process && g_str_has_prefix(url, "http") &&
        (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY")))
        dsh_process_browse(process, "xdg-open", url, app->closing);
}

void submit_obey(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));
    const cJSON *result = dsh_json_get(answer, "result");
    const char *text = dsh_json_string(result, "text", "");
    bool has_stayed = dsh_json_int(answer, "visit", 0) == app->visit;

    if (has_stayed && dsh_json_get(result, "open"))
        session_enter(app, dsh_json_string(result, "open", ""));
    if (has_stayed && dsh_json_get(result, "new"))
        session_leave(app, dsh_json_string(result, "new", NULL));
    if (dsh_json_get(result, "compose"))
        draft_restore(app, dsh_json_string(result, "compose", ""));
    if (dsh_json_get(result, "url"))
        open_url(app, dsh_json_string(result, "url", ""));
    if (dsh_json_get(result, "diff"))
        dialog_page(app, "Changes", text, dsh_json_get(result, "diff"));
    else if (*text)
        app_show(app, text, false);
    if (has_stayed && dsh_json_get(result, "pick"))
        offer_items(app, dsh_json_get(result, "pick"));
    if (has_stayed && dsh_json_get(result, "confirm"))
        ask_to_confirm(app, dsh_json_get(result, "confirm"));
    if (dsh_json_get(result, "secret"))
        act_ask_for_key(app, dsh_json_string(dsh_json_get(result, "secret"), "name", ""));
}

void submit(struct app *app, dsh_str args, action *give_back, const char *typed)
{
    call_typed(app, submit_obey, "workbench submit", args, give_back, typed);
}

void act_submit(struct app *app, const char *line)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'text':%s}", line);
    feed_follow(app);
    submit(app, args.str, NULL, NULL);
}
