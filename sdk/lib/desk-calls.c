/* Commands, run beside the front end's thread. */
#include "desk-private.h"

struct errand {
    dsh_desk *desk;
    dsh_order order;
    char *command, *session_id, *cwd;
    int visit, moves;
    dsh_cancel *cancel;
    cJSON *result;
    dsh_buf text;
    dsh_error err;
    bool has_failed;
};

const char *dsh_desk_id(const dsh_desk *desk)
{
    return desk->session ? desk->session->id : NULL;
}

static void errand_free(struct errand *errand)
{
    if (errand->order.release)
        errand->order.release(errand->order.data);
    DSH_JSON_EACH(arg, errand->order.args)
        if (arg->valuestring) /* it may be a key */
            explicit_bzero(arg->valuestring, strlen(arg->valuestring));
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
    const char *id = errand->order.scope == DSH_AS_USER ? NULL : dsh_desk_id(errand->desk);

    g_free(errand->session_id);
    g_free(errand->cwd);
    errand->session_id = g_strdup(id);
    errand->cwd = id ? NULL : g_strdup(errand->desk->root);
    errand->moves = errand->desk->moves;
}

static void start(struct errand *errand);

static void start_next(dsh_desk *desk)
{
    g_queue_pop_head(&desk->ordered);
    while (!desk->is_open && desk->ordered.length)
        errand_free(g_queue_pop_head(&desk->ordered));
    struct errand *next = g_queue_peek_head(&desk->ordered);

    if (next && next->visit == desk->visit)
        place(next);
    if (next)
        start(next);
}

static void finish(void *data)
{
    struct errand *errand = data;
    dsh_desk *desk = errand->desk;
    const dsh_outcome outcome = {errand->result, errand->text.len ? errand->text.ptr : "",
                                 errand->has_failed ? errand->err.message : NULL,
                                 errand->visit == desk->visit, errand->moves == desk->moves};

    if (desk->is_open && errand->order.done)
        errand->order.done(app_of(desk), &outcome, errand->order.data);
    if (errand->order.scope == DSH_IN_ORDER)
        start_next(desk);
    errand_free(errand);
}

static void post_progress(void *data, const char *text)
{
    dsh_desk *desk = data;

    dsh_desk_post(desk, desk->front->progress, dsh_str_of(text));
}

static int perform(struct errand *errand)
{
    dsh_desk *desk = errand->desk;
    bool writes = errand->order.scope == DSH_TO_WRITE;
    g_autoptr(dsh_session) session =
        errand->session_id
            ? desk->sessions->open(desk->sessions, errand->session_id, writes, &errand->err)
            : NULL;
    DSH_SECRET(args);
    DSH_BUF(result);

    if (errand->session_id && !session)
        return -1;
    dsh_json_print(&args, errand->order.args);
    dsh_invocation call = {args.str, session, errand->cwd, errand->cancel, .progress_data = desk};

    if (errand->order.is_awaited && desk->front->progress)
        call.progress = post_progress;
    if (desk->commands->run(desk->commands, errand->command, &call, &result, &errand->text,
                            &errand->err) < 0)
        return -1;
    errand->result = dsh_json_tree(result.str);
    return 0;
}

static void work(void *data)
{
    struct errand *errand = data;

    errand->has_failed = perform(errand) < 0;
    desk_send(errand->desk, finish, errand);
}

static void start(struct errand *errand)
{
    if (dsh_workers_run(&errand->desk->workers, work, errand, &errand->err) == 0)
        return;
    errand->has_failed = true;
    desk_send(errand->desk, finish, errand);
}

void dsh_desk_call(dsh_desk *desk, dsh_order order)
{
    order.args = order.args ?: cJSON_CreateObject();
    order.is_awaited |= order.scope == DSH_IN_ORDER;
    dsh_cancel *parent = order.is_awaited ? desk->interrupt : desk->closing;
    struct errand *errand = g_new(struct errand, 1);

    *errand = (struct errand){desk, order, g_strdup(order.command), .visit = desk->visit,
                              .cancel = parent->child(parent, NULL, 0)};
    place(errand);
    if (order.scope == DSH_IN_ORDER)
        g_queue_push_tail(&desk->ordered, errand);
    if (order.scope != DSH_IN_ORDER || desk->ordered.length == 1)
        start(errand);
}

void dsh_desk_stop(dsh_desk *desk)
{
    desk->interrupt->fire(desk->interrupt);
    dsh_cancel_release(desk->interrupt);
    desk->interrupt = desk->closing->child(desk->closing, NULL, 0);
    if (desk->session)
        dsh_desk_call(desk, (dsh_order){"workbench cancel", .scope = DSH_TO_READ});
}
