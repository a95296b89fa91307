/* Requests that can take long. A stateless client is asked nothing in mid-call: its request ends
 * with the question, while the call waits here until another request brings the answer. */
#include "server.h"

#define QUESTION_KEY "dshc"

enum {
    MAX_RUNNING = 64,
    MAX_PARKED_MS = 30 * 60 * 1000,
};

struct request {
    struct server *server;
    bool is_call;
    struct terms terms;
    dsh_buf params;
    dsh_cancel *cancel;
    pthread_t thread;

    dsh_buf id; /* that the result is to answer; empty while there is none */
    bool ended;
    struct question *question; /* that the call waits for */
};

/* Lives on the stack of the thread that asks. */
struct question {
    char state[DSH_UUID_SIZE]; /* cannot be guessed, and works once */
    dsh_str params;
    dsh_buf *answer;
    dsh_cancel *settled;
};

void answer_with(struct server *server, struct terms terms, dsh_str id, dsh_buf *result)
{
    if (terms.stateless)
        dsh_jsonf(result, "'resultType':'complete','_meta':{%s:{'name':'dshc','version':%s}}",
                  DSH_MCP_KEY("serverInfo"), DSH_PLUGIN_VERSION);
    dsh_jsonf(result, "}");
    dsh_rpc_answer(&server->rpc, id, result->str);
}

static void take_id(struct request *request, dsh_buf *id)
{
    DSH_LOCK(&request->server->lock);

    dsh_buf_add(id, request->id.str);
    dsh_buf_set_len(&request->id, 0);
}

/* A cancelled request gets no answer. */
static void *serve(void *data)
{
    struct request *request = data;
    struct server *server = request->server;
    DSH_BUF(result);
    DSH_BUF(id);
    dsh_error err;

    if (!request->is_call)
        tools_list(server, request->cancel, &result);
    if (!request->is_call && request->terms.stateless)
        dsh_jsonf(&result, "'ttlMs':0,'cacheScope':'private'");
    bool failed = request->is_call &&
                  tools_call(server, request->params.str, request->cancel, &result, &err) < 0;

    take_id(request, &id);
    if (id.len && failed)
        dsh_rpc_refuse(&server->rpc, id.str, DSH_RPC_INVALID_PARAMS, err.message);
    else if (id.len && !request->cancel->fired(request->cancel))
        answer_with(server, request->terms, id.str, &result);
    DSH_LOCK(&server->lock);

    request->ended = true;
    return NULL;
}

static void request_free(struct request *request)
{
    request->cancel->release(request->cancel);
    dsh_buf_free(&request->id);
    dsh_buf_free(&request->params);
    g_free(request);
}

static void collect_ended(struct server *server)
{
    for (guint i = server->requests->len; i-- > 0;) {
        struct request *request = server->requests->pdata[i];

        if (request->ended && !request->question) {
            pthread_join(request->thread, NULL);
            request_free(g_ptr_array_steal_index_fast(server->requests, i));
        }
    }
}

static void send_question(struct server *server, dsh_str id, const struct question *question)
{
    DSH_BUF(result);

    dsh_jsonf(&result,
              "{'resultType':'input_required','requestState':%s,"
              "'inputRequests':{%s:{'method':'elicitation/create','params':%p}}}",
              question->state, QUESTION_KEY, &question->params);
    dsh_rpc_answer(&server->rpc, id, result.str);
}

/* A call runs with the arguments that its question showed, whatever a later request says. */
static bool is_same_call(dsh_str a, dsh_str b)
{
    return dsh_str_equal(dsh_json_member(a, "name"), dsh_json_member(b, "name"));
}

static void resume(struct server *server, const char *state, dsh_str id, dsh_str params)
{
    dsh_str answer = dsh_json_member(dsh_json_member(params, "inputResponses"), QUESTION_KEY);

    for (guint i = 0; i < server->requests->len; i++) {
        struct request *request = server->requests->pdata[i];
        struct question *question = request->question;

        if (!question || question->answer->len || !dsh_same(question->state, state) ||
            !is_same_call(request->params.str, params))
            continue;
        if (!answer.len) {
            send_question(server, id, question);
            return;
        }
        dsh_buf_add(&request->id, id);
        dsh_buf_add(question->answer, answer);
        question->settled->fire(question->settled);
        return;
    }
    dsh_rpc_refuse(&server->rpc, id, DSH_RPC_INVALID_PARAMS,
                   "no call waits under that requestState; make the call again without it");
}

void request_start(struct server *server, bool is_call, struct terms terms, dsh_str id,
                   dsh_str params)
{
    g_autofree char *state = dsh_json_unquote(dsh_json_member(params, "requestState"));
    dsh_cancel *interrupt = server->command->cancel;
    dsh_error err = {.message = "64 requests are running; wait for one to end"};
    DSH_LOCK(&server->lock);

    if (state && is_call && terms.stateless) {
        resume(server, state, id, params);
        return;
    }
    struct request *request = g_new(struct request, 1);

    *request =
        (struct request){server, is_call, terms, .cancel = interrupt->child(interrupt, NULL, 0)};
    dsh_buf_add(&request->id, id);
    dsh_buf_add(&request->params, params);
    collect_ended(server);
    if (server->requests->len < MAX_RUNNING &&
        dsh_thread_start(&request->thread, serve, request, &err) == 0) {
        g_ptr_array_add(server->requests, request);
        return;
    }
    dsh_rpc_refuse(&server->rpc, id, DSH_RPC_INTERNAL_ERROR, err.message);
    request_free(request);
}

void request_cancel(struct server *server, dsh_str id)
{
    DSH_LOCK(&server->lock);

    for (guint i = 0; id.len && i < server->requests->len; i++) {
        struct request *request = server->requests->pdata[i];

        if (dsh_str_equal(request->id.str, id))
            request->cancel->fire(request->cancel);
    }
}

/* The call of this thread. A tool may ask from another one, which is clear only if it
 * runs alone. */
static struct request *find_asker(const struct server *server)
{
    struct request *found = NULL;
    int running = 0;

    for (guint i = 0; server->requests && i < server->requests->len; i++) {
        struct request *request = server->requests->pdata[i];

        if (request->ended || !request->is_call)
            continue;
        if (pthread_equal(request->thread, pthread_self()))
            return request;
        found = request;
        running++;
    }
    return running == 1 ? found : NULL;
}

/* Ends the running stateless request with the question. NULL if there is none that can. */
static struct request *park(struct server *server, struct question *question, bool *is_stateless)
{
    DSH_LOCK(&server->lock);
    struct request *request = find_asker(server);

    *is_stateless = request && request->terms.stateless;
    if (!*is_stateless || !request->terms.can_elicit || request->question || !request->id.len ||
        server->input_ended)
        return NULL;
    request->question = question;
    send_question(server, request->id.str, question);
    dsh_buf_set_len(&request->id, 0);
    return request;
}

int request_elicit(struct server *server, dsh_str params, dsh_cancel *cancel, dsh_buf *result,
                   dsh_error *err)
{
    g_autoptr(dsh_cancel) settled = cancel->child(cancel, NULL, MAX_PARKED_MS);
    struct question question = {.params = params, .answer = result, .settled = settled};
    bool is_stateless;

    dsh_uuid(question.state);
    struct request *request = park(server, &question, &is_stateless);

    if (!is_stateless && server->can_elicit)
        return dsh_rpc_call(&server->rpc, "elicitation/create", params, cancel, result, err);
    if (!request)
        return dsh_fail(err, DSH_E_UNATTENDED, "the client cannot ask its user");
    dsh_wait_fd(-1, 0, -1, settled, err);
    DSH_LOCK(&server->lock);

    request->question = NULL;
    return result->len ? 0 : -1;
}

void requests_finish(struct server *server)
{
    GPtrArray *requests = server->requests;

    pthread_mutex_lock(&server->lock);
    server->input_ended = true;
    for (guint i = 0; i < requests->len; i++) {
        const struct question *question = ((struct request *)requests->pdata[i])->question;

        if (question)
            question->settled->fire(question->settled);
    }
    pthread_mutex_unlock(&server->lock);
    for (guint i = 0; i < requests->len; i++)
        pthread_join(((struct request *)requests->pdata[i])->thread, NULL);
    DSH_LOCK(&server->lock);

    while (requests->len)
        request_free(g_ptr_array_steal_index_fast(requests, 0));
    server->requests = NULL;
}
