/* The commands that the user asks for, run beside the screen's thread. */
#include "app.h"

struct order {
    struct app *app;
    unsigned flags;
    action *done;
    char *name;
    dsh_buf args;
    char *session_id, *cwd;
    int visit;
    dsh_cancel *cancel;
    action *give_back;
    char *typed;
};

static void order_free(void *data)
{
    struct order *order = data;

    g_free(order->name);
    dsh_buf_wipe(&order->args);
    g_free(order->session_id);
    g_free(order->cwd);
    g_free(order->typed);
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

void act_nothing(G_GNUC_UNUSED struct app *app, G_GNUC_UNUSED const char *text)
{
}

static void take_text(struct app *app, const char *json)
{
    g_autofree char *text = dsh_json_unquote(dsh_json_member(dsh_str_of(json), "text"));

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
    g_autoptr(dsh_session) session =
        order->session_id
            ? app->sessions->open(app->sessions, order->session_id, order->flags & CALL_WRITES, err)
            : NULL;
    dsh_invocation call = {order->args.str,
                           session,
                           session ? NULL : order->cwd,
                           order->cancel,
                           .progress = post_progress,
                           .progress_data = app};

    if (order->session_id && !session)
        return -1;
    return app->commands->run(app->commands, order->name, &call, result, text, err);
}

/* Gives it the session and the folder that are open now. */
static void place(struct order *order)
{
    g_free(order->session_id);
    g_free(order->cwd);
    order->session_id = order->flags & CALL_AS_USER ? NULL : g_strdup(session_id(order->app));
    order->cwd = g_strdup(session_root(order->app));
}

static void start(struct order *order);

static void take_finished(struct app *app, const char *was_in_order)
{
    sources_touch_all(app);
    if (!*was_in_order)
        return;
    g_queue_pop_head(&app->orders);
    struct order *next = g_queue_peek_head(&app->orders);

    if (next && next->visit == app->visit)
        place(next);
    if (next)
        start(next);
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
        dsh_jsonf(&json, "{'result':%p,'text':%s,'session':%s,'visit':%d}", &result.str, text.ptr,
                  order->session_id, order->visit);
        mail_post(order->app, order->done ?: take_text, json.str);
    } else {
        mail_post(order->app, take_failure, dsh_str_of(err.message));
        mail_post(order->app, order->give_back ?: act_nothing, dsh_str_of(order->typed));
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

static struct order *order_new(struct app *app, unsigned flags, action *done, const char *name)
{
    struct order *order = g_new(struct order, 1);

    *order = (struct order){app,
                            flags,
                            done,
                            g_strdup(name),
                            .visit = app->visit,
                            .cancel = app->interrupt->child(app->interrupt, NULL, 0)};
    place(order);
    return order;
}

static void enqueue(struct order *order)
{
    if (order->flags & CALL_IN_ORDER)
        g_queue_push_tail(&order->app->orders, order);
    if (!(order->flags & CALL_IN_ORDER) || order->app->orders.length == 1)
        start(order);
}

void call(struct app *app, unsigned flags, action *done, const char *name, const char *format, ...)
{
    struct order *order = order_new(app, flags, done, name);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&order->args, format, args);
    va_end(args);
    enqueue(order);
}

void call_typed(struct app *app, action *done, const char *name, dsh_str args, action *give_back,
                const char *typed)
{
    struct order *order = order_new(app, CALL_IN_ORDER, done, name);

    dsh_buf_add(&order->args, args);
    order->give_back = give_back;
    order->typed = g_strdup(typed);
    enqueue(order);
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
