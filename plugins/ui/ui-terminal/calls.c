/* The commands that the user asks for, run beside the screen's thread. */
#include "app.h"

struct order {
    struct app *app;
    unsigned flags;
    action *done;
    char *name; /* NULL for a typed line */
    dsh_buf args;
    char *session_id, *cwd;
    dsh_cancel *cancel;
};

static void order_free(void *data)
{
    struct order *order = data;

    g_free(order->name);
    dsh_buf_wipe(&order->args);
    g_free(order->session_id);
    g_free(order->cwd);
    order->cancel->release(order->cancel);
    g_free(order);
}

static void take_progress(struct app *app, const char *text)
{
    app_hint(app, DIM "%s", text);
}

static void post_progress(void *app, const char *text)
{
    mail_post(app, take_progress, dsh_str_of(text));
}

/* What could not be sent comes back into the composer. */
static void take_back(struct app *app, const char *text)
{
    if (!app->composer.field.text->len)
        field_set(&app->composer.field, text);
}

static void take_text(struct app *app, const char *json)
{
    g_autofree char *text = dsh_json_unquote(dsh_json_member(dsh_str_of(json), "text"));
    g_autofree char *prompt =
        dsh_json_unquote(dsh_json_member(dsh_json_member(dsh_str_of(json), "result"), "prompt"));

    /* An undo gives the prompt back. */
    if (prompt)
        take_back(app, prompt);
    if (strchr(g_strchomp(text), '\n'))
        app_show(app, text, false);
    else
        app_hint(app, "%s", text);
}

static void take_failure(struct app *app, const char *message)
{
    app_show(app, message, true);
}

static int perform(const struct order *order, dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    struct app *app = order->app;
    g_autoptr(dsh_session) session = order->session_id
                                         ? app->sessions->open(app->sessions, order->session_id,
                                                               order->flags & CALL_IN_SESSION, err)
                                         : NULL;
    g_autofree char *line = order->name ? NULL : dsh_json_unquote(order->args.str);
    dsh_invocation call = {order->args.str,
                           session,
                           session ? NULL : order->cwd,
                           order->cancel,
                           .progress = post_progress,
                           .progress_data = app};

    if (order->session_id && !session)
        return -1;
    if (line)
        return app->commands->run_line(app->commands, line, &call, result, text, err);
    return app->commands->run(app->commands, order->name, &call, result, text, err);
}

static void start(struct order *order);

static void take_finished(struct app *app, const char *was_in_order)
{
    sources_touch_all(app);
    if (!*was_in_order)
        return;
    g_queue_pop_head(&app->orders);
    if (app->orders.length)
        start(g_queue_peek_head(&app->orders));
}

static void finish(struct order *order)
{
    mail_post(order->app, take_finished, dsh_str_of(order->flags & CALL_IN_ORDER ? "yes" : ""));
    order_free(order);
}

static void work(void *data)
{
    struct order *order = data;
    dsh_error err;
    DSH_BUF(result);
    DSH_BUF(text);
    DSH_BUF(json);

    if (perform(order, &result, &text, &err) == 0) {
        dsh_jsonf(&json, "{'result':%p,'text':%s}", &result.str, text.ptr);
        mail_post(order->app, order->done ?: take_text, json.str);
    } else {
        g_autofree char *unsent = dsh_json_unquote(dsh_json_member(order->args.str, "text"));

        mail_post(order->app, take_failure, dsh_str_of(err.message));
        mail_post(order->app, take_back, dsh_str_of(unsent));
    }
    finish(order);
}

static void start(struct order *order)
{
    dsh_error err;

    if (dsh_workers_run(&order->app->workers, work, order, &err) == 0)
        return;
    app_show(order->app, err.message, true);
    finish(order);
}

void call(struct app *app, unsigned flags, action *done, const char *name, const char *format, ...)
{
    if (flags & CALL_IN_SESSION && session_ensure(app) < 0)
        return;
    struct order *order = g_new(struct order, 1);
    va_list args;

    *order = (struct order){
        app,
        flags,
        done,
        g_strdup(name),
        .session_id = app->session && !(flags & CALL_AS_USER) ? g_strdup(app->session->id) : NULL,
        .cwd = g_strdup(session_root(app)),
        .cancel = app->interrupt->child(app->interrupt, NULL, 0)};
    va_start(args, format);
    dsh_jsonv(&order->args, format, args);
    va_end(args);
    if (flags & CALL_IN_ORDER)
        g_queue_push_tail(&app->orders, order);
    if (!(flags & CALL_IN_ORDER) || app->orders.length == 1)
        start(order);
}

void calls_interrupt(struct app *app)
{
    app->interrupt->fire(app->interrupt);
    app->interrupt->release(app->interrupt);
    app->interrupt = app->closing->child(app->closing, NULL, 0);
}

/* The first is its worker's to free. */
void calls_clear(struct app *app)
{
    g_queue_pop_head(&app->orders);
    g_queue_clear_full(&app->orders, order_free);
    app->interrupt->release(app->interrupt);
}
