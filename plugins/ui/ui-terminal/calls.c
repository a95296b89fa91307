/* The commands that the user asks for, and what is said of their outcomes. */
#include "app.h"

struct follower {
    sequel *done;
    action *give_back;
    char typed[];
};

static void take_outcome(struct app *app, const dsh_outcome *outcome, void *data)
{
    const struct follower *follower = data;
    g_autofree char *text = g_strchomp(g_strdup(outcome->text));

    if (outcome->error)
        app_show(app, outcome->error, true);
    else if (follower->done)
        follower->done(app, outcome);
    else if (strchr(text, '\n'))
        app_show(app, text, false);
    else
        app_hint(app, "%s", text);
    if (outcome->error && follower->give_back)
        follower->give_back(app, follower->typed);
    sources_touch_all(app);
}

static void run(struct app *app, dsh_order order, sequel *done, action *give_back,
                const char *typed)
{
    struct follower *follower = g_malloc(sizeof *follower + strlen(typed) + 1);

    *follower = (struct follower){done, give_back};
    memcpy(follower->typed, typed, strlen(typed) + 1);
    dsh_desk_call(&app->desk, (dsh_order){order.command, order.args, order.scope, take_outcome,
                                          follower, g_free, true});
}

void call(struct app *app, dsh_scope scope, sequel *done, const char *name, const char *format, ...)
{
    DSH_SECRET(json);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    run(app, (dsh_order){name, dsh_json_tree(json.str), .scope = scope}, done, NULL, "");
}

void call_submit(struct app *app, sequel *done, dsh_str args, action *give_back, const char *typed)
{
    run(app, (dsh_order){"workbench submit", dsh_json_tree(args), .scope = DSH_IN_ORDER}, done,
        give_back, typed);
}
