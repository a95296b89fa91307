/* Commands, run beside GTK's thread. */
#include "app.h"

struct errand {
    struct app *app;
    struct order order;
    char *command, *session_id, *cwd;
    int visit;
    dsh_cancel *cancel;
    cJSON *result;
    dsh_buf text;
    dsh_error err;
    bool has_failed;
};

const char *app_session_id(const struct app *app)
{
    return app->session ? app->session->id : NULL;
}

const char *app_folder(const struct app *app)
{
    return app->session ? dsh_json_string(app->supplies[SOURCE_STATE].value, "folder", app->root)
                        : app->root;
}

static void errand_free(struct errand *errand)
{
    if (errand->order.release)
        errand->order.release(errand->order.data);
    cJSON_Delete(errand->order.args);
    cJSON_Delete(errand->result);
    dsh_buf_free(&errand->text);
    dsh_cancel_release(errand->cancel);
    g_free(errand->command);
    g_free(errand->session_id);
    g_free(errand->cwd);
    g_free(errand);
}

/* Gives it the session and the folder that are open now. */
static void place(struct errand *errand)
{
    const char *id = errand->order.scope == SCOPE_USER ? NULL : app_session_id(errand->app);

    g_free(errand->session_id);
    g_free(errand->cwd);
    errand->session_id = g_strdup(id);
    errand->cwd = id ? NULL : g_strdup(app_folder(errand->app));
}

static void start(struct errand *errand);

static void start_next(struct app *app)
{
    g_queue_pop_head(&app->submitted);
    struct errand *next = g_queue_peek_head(&app->submitted);

    if (next && next->visit == app->visit)
        place(next);
    if (next)
        start(next);
}

static void finish(void *data)
{
    struct errand *errand = data;
    struct app *app = errand->app;
    const struct outcome outcome = {errand->result, errand->text.len ? errand->text.ptr : "",
                                    errand->has_failed ? errand->err.message : NULL,
                                    errand->visit == app->visit};

    if (app->is_open && errand->order.done)
        errand->order.done(app, &outcome, errand->order.data);
    if (app->is_open && errand->order.scope == SCOPE_SUBMIT)
        start_next(app);
    errand_free(errand);
}

static int perform(struct errand *errand)
{
    const struct app *app = errand->app;
    bool writes = errand->order.scope == SCOPE_WRITE;
    g_autoptr(dsh_session) session =
        errand->session_id
            ? app->sessions->open(app->sessions, errand->session_id, writes, &errand->err)
            : NULL;
    DSH_SECRET(args);
    DSH_BUF(result);

    if (errand->session_id && !session)
        return -1;
    dsh_json_print(&args, errand->order.args);
    dsh_invocation invocation = {args.str, session, errand->cwd, .cancel = errand->cancel};

    if (app->commands->run(app->commands, errand->command, &invocation, &result, &errand->text,
                           &errand->err) < 0)
        return -1;
    errand->result = dsh_json_tree(result.str);
    return 0;
}

static void work(void *data)
{
    struct errand *errand = data;

    errand->has_failed = perform(errand) < 0;
    g_timeout_add_once(0, finish, errand);
}

static void start(struct errand *errand)
{
    if (dsh_workers_run(&errand->app->workers, work, errand, &errand->err) == 0)
        return;
    errand->has_failed = true;
    g_timeout_add_once(0, finish, errand);
}

void call(struct app *app, struct order order)
{
    bool is_submitted = order.scope == SCOPE_SUBMIT;
    dsh_cancel *parent = is_submitted ? app->interrupt : app->closing;
    struct errand *errand = g_new(struct errand, 1);

    order.args = order.args ?: cJSON_CreateObject();
    *errand = (struct errand){app, order, g_strdup(order.command), .visit = app->visit,
                              .cancel = parent->child(parent, NULL, 0)};
    place(errand);
    if (is_submitted)
        g_queue_push_tail(&app->submitted, errand);
    if (!is_submitted || app->submitted.length == 1)
        start(errand);
}

void calls_interrupt(struct app *app)
{
    app->interrupt->fire(app->interrupt);
    dsh_cancel_release(app->interrupt);
    app->interrupt = app->closing->child(app->closing, NULL, 0);
}
