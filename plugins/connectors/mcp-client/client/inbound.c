/* What a server says or asks of its own accord. */
#include "client.h"

enum {
    MAX_QUESTIONS = 32 /* in one call */
};

/* A call that is running. The client's lock guards its list of questions. */
struct caller {
    struct client *client;
    dsh_session *session;
    dsh_cancel *cancel;
    GSList *questions;
};

/* It waits on a thread of its own, since the thread that read it has more to read. */
struct question {
    const struct caller *caller;
    dsh_buf id, params;
    dsh_cancel *cancel;
    pthread_t thread;
};

static void *put_question(void *data)
{
    struct question *question = data;
    struct client *client = question->caller->client;
    DSH_BUF(result);

    elicit(client, question->caller->session, question->params.str, question->cancel, &result);
    /* While the connection is being replaced, nobody is left to answer. */
    if (pthread_rwlock_tryrdlock(&client->connection) != 0)
        return NULL;
    if (client->connected)
        dsh_rpc_answer(&client->rpc, question->id.str, result.str);
    pthread_rwlock_unlock(&client->connection);
    return NULL;
}

static void question_free(struct question *question)
{
    question->cancel->release(question->cancel);
    dsh_buf_free(&question->id);
    dsh_buf_free(&question->params);
    g_free(question);
}

/* A question does not say which call it belongs to. So it is put only if one user made them all. */
static struct caller *only_asker(const struct client *client)
{
    struct caller *newest = client->callers ? client->callers->data : NULL;

    for (const GSList *item = client->callers; item; item = item->next) {
        dsh_session *one = newest->session, *other = ((struct caller *)item->data)->session;

        if ((one ? one->owner(one) : NULL) != (other ? other->owner(other) : NULL))
            return NULL;
    }
    return newest;
}

static bool start_question(struct client *client, dsh_str id, dsh_str params)
{
    DSH_LOCK(&client->lock);
    struct caller *caller = only_asker(client);

    if (!caller || g_slist_length(caller->questions) == MAX_QUESTIONS)
        return false;
    struct question *question = g_new(struct question, 1);

    *question = (struct question){caller, .cancel = caller->cancel->child(caller->cancel, NULL, 0)};
    dsh_buf_add(&question->id, id);
    dsh_buf_add(&question->params, params);
    if (dsh_thread_start(&question->thread, put_question, question, NULL) < 0) {
        question_free(question);
        return false;
    }
    caller->questions = g_slist_prepend(caller->questions, question);
    return true;
}

static void withdraw_question(struct client *client, dsh_str id)
{
    DSH_LOCK(&client->lock);

    for (const GSList *caller = client->callers; caller; caller = caller->next) {
        for (const GSList *item = ((struct caller *)caller->data)->questions; item;
             item = item->next) {
            struct question *question = item->data;

            if (dsh_str_equal(question->id.str, id))
                question->cancel->fire(question->cancel);
        }
    }
}

struct caller *caller_begin(struct client *client, dsh_call *call)
{
    struct caller *caller = g_new(struct caller, 1);
    DSH_LOCK(&client->lock);

    *caller =
        (struct caller){client, call->session, call->cancel->child(call->cancel, NULL, 0), NULL};
    client->callers = g_slist_prepend(client->callers, caller);
    return caller;
}

void caller_end(struct caller *caller)
{
    struct client *client = caller->client;

    pthread_mutex_lock(&client->lock);
    client->callers = g_slist_remove(client->callers, caller);
    pthread_mutex_unlock(&client->lock);
    caller->cancel->fire(caller->cancel);
    for (const GSList *item = caller->questions; item; item = item->next)
        pthread_join(((struct question *)item->data)->thread, NULL);
    g_slist_free_full(caller->questions, (GDestroyNotify)question_free);
    caller->cancel->release(caller->cancel);
    g_free(caller);
}

void client_receive(void *data, dsh_str text)
{
    struct client *client = data;
    bool clean = dsh_json_check(text, NULL) == 0;
    g_autoptr(cJSON) repaired = clean ? NULL : dsh_json_parse_prose(text, NULL);
    DSH_BUF(reprinted);

    if (repaired)
        dsh_json_print(&reprinted, repaired);
    if (clean || repaired)
        dsh_rpc_feed(&client->rpc, clean ? text : reprinted.str);
}

static void note_progress(struct client *client, dsh_str params)
{
    g_autofree char *token = dsh_json_unquote(dsh_json_member(params, "progressToken"));
    DSH_LOCK(&client->lock);
    _Atomic int64_t *reported_at_ms = g_hash_table_lookup(client->reports, token ?: "");

    if (reported_at_ms)
        *reported_at_ms = dsh_clock_ms();
}

static void take_notification(struct client *client, const char *method, dsh_str params)
{
    dsh_str cancelled = dsh_rpc_cancelled_id(&client->rpc, method, params);

    if (cancelled.len)
        withdraw_question(client, cancelled);
    else if (dsh_same(method, "notifications/progress"))
        note_progress(client, params);
    else if (dsh_same(method, "notifications/subscriptions/acknowledged"))
        client->heard->fire(client->heard);
    else if (dsh_same(method, "notifications/tools/list_changed") ||
             dsh_same(method, "notifications/prompts/list_changed"))
        client->tools_changed = true;
}

void client_handle(void *data, const char *method, dsh_str id, dsh_str params)
{
    struct client *client = data;

    if (!id.len)
        take_notification(client, method, params);
    else if (dsh_same(method, "ping"))
        dsh_rpc_answer(&client->rpc, id, dsh_str_of("{}"));
    else if (!dsh_same(method, "elicitation/create"))
        dsh_rpc_refuse(&client->rpc, id, DSH_RPC_NO_SUCH_METHOD,
                       "this client offers no such method");
    else if (!start_question(client, id, params))
        dsh_rpc_answer(&client->rpc, id, dsh_str_of(DSH_JSON({"action": "cancel"})));
}
