/* Approvals and questions that wait for a person, on whichever front end answers first. */
#include <dsh/approvals.h>
#include <dsh/moments.h>
#include <dshlib.h>

struct asks {
    dsh_asks_v1 table;
    dsh_ctx *ctx;
    pthread_mutex_t lock;
    GQueue pending;
};

/* Lives on the stack of the thread that asks. */
struct ask {
    char id[DSH_UUID_SIZE];
    dsh_str json;
    dsh_cancel *settled;
    dsh_buf *answer;
};

static int check_approval(const cJSON *request, const cJSON *answer, dsh_error *err)
{
    const char *choice = dsh_json_string(answer, "choice", "");

    if (dsh_json_bool(request, "personOnly", false) && !dsh_same(choice, "deny") &&
        !dsh_same(dsh_json_string(answer, "by", NULL), "person"))
        return dsh_fail(err, "bad_answer", "only a person can allow this");
    DSH_JSON_EACH(offered, dsh_json_get(request, "choices"))
        if (dsh_same(dsh_json_string(offered, "id", NULL), choice))
            return 0;
    return dsh_fail(err, "bad_answer", "'%s' is not among the choices", choice);
}

static bool is_option(const cJSON *question, const cJSON *label)
{
    DSH_JSON_EACH(option, dsh_json_get(question, "options"))
        if (cJSON_IsString(label) &&
            dsh_same(dsh_json_string(option, "label", NULL), label->valuestring))
            return true;
    return false;
}

static bool answers_question(const cJSON *question, const cJSON *answer)
{
    const cJSON *selected = dsh_json_get(answer, "selected");
    int count = cJSON_GetArraySize(selected);

    DSH_JSON_EACH(label, selected)
        if (!is_option(question, label))
            return false;
    return dsh_same(dsh_json_string(answer, "id", NULL), dsh_json_string(question, "id", "")) &&
           (count > 0 || *dsh_json_string(answer, "custom", "")) &&
           (count <= 1 || dsh_json_bool(question, "multiSelect", false));
}

static int check_answers(const cJSON *request, const cJSON *answer, dsh_error *err)
{
    const cJSON *answers = dsh_json_get(answer, "answers");
    const cJSON *next = answers ? answers->child : NULL;

    if (dsh_json_bool(answer, "cancelled", false))
        return 0;
    DSH_JSON_EACH(question, dsh_json_get(request, "questions")) {
        if (!next || !answers_question(question, next))
            return dsh_fail(err, "bad_answer",
                            "answer each question in order, with its own options "
                            "or some text");
        next = next->next;
    }
    return next ? dsh_fail(err, "bad_answer", "there are more answers than questions") : 0;
}

static int check_answer(dsh_str ask_json, dsh_str answer_json, dsh_error *err)
{
    g_autoptr(cJSON) ask = dsh_json_tree(ask_json);
    g_autoptr(cJSON) answer = dsh_json_parse(answer_json, NULL);

    if (dsh_json_bool(answer, "unavailable", false))
        return 0;
    if (dsh_same(dsh_json_string(ask, "kind", NULL), "approval"))
        return check_approval(dsh_json_get(ask, "request"), answer, err);
    return check_answers(dsh_json_get(ask, "request"), answer, err);
}

static int asks_answer(const dsh_asks_v1 *self, const char *id, dsh_str answer, dsh_error *err)
{
    struct asks *asks = (struct asks *)self;
    DSH_LOCK(&asks->lock);

    for (GList *link = asks->pending.head; link; link = link->next) {
        struct ask *ask = link->data;

        if (!dsh_same(ask->id, id))
            continue;
        if (check_answer(ask->json, answer, err) < 0)
            return -1;
        dsh_buf_add(ask->answer, answer);
        g_queue_delete_link(&asks->pending, link);
        ask->settled->fire(ask->settled);
        return 0;
    }
    return dsh_fail(err, "not_pending", "that has been answered or cancelled already");
}

static void asks_pending(const dsh_asks_v1 *self, dsh_buf *json)
{
    struct asks *asks = (struct asks *)self;
    DSH_LOCK(&asks->lock);

    dsh_jsonf(json, "[");
    for (GList *link = asks->pending.head; link; link = link->next)
        dsh_jsonf(json, "%p", &((struct ask *)link->data)->json);
    dsh_jsonf(json, "]");
}

/* False if nobody is there. */
static bool wait_for_answer(struct asks *asks, struct ask *ask)
{
    g_autoptr(dsh_hooks) attendants = asks->ctx->hooks(asks->ctx, DSH_ATTENDANT_V1, NULL);
    bool attended = false;

    pthread_mutex_lock(&asks->lock);
    g_queue_push_tail(&asks->pending, ask);
    pthread_mutex_unlock(&asks->lock);
    DSH_EACH_HOOK(hook, attendants)
        attended |=
            ((const dsh_attendant_v1 *)hook->table)->asked(hook->data, ask->json, ask->settled);
    if (attended)
        dsh_wait_fd(-1, 0, -1, ask->settled, NULL);
    pthread_mutex_lock(&asks->lock);
    g_queue_remove(&asks->pending, ask);
    pthread_mutex_unlock(&asks->lock);
    DSH_EACH_HOOK(hook, attendants) {
        const dsh_attendant_v1 *attendant = hook->table;

        if (attendant->resolved)
            attendant->resolved(hook->data, ask->json, ask->answer->str);
    }
    return attended && !dsh_str_is(dsh_json_member(ask->answer->str, "unavailable"), "true");
}

/* A subagent's ask shows up where its user is. */
static void write_asker(dsh_session *session, dsh_buf *json)
{
    dsh_session *owner = session->owner(session);
    g_autoptr(cJSON) titled =
        owner == session ? NULL : dsh_session_latest(session, DSH_EVENT_SESSION_TITLE);

    dsh_jsonf(json, "'sessionId':%s", owner->id);
    if (owner != session)
        dsh_jsonf(json, "'subagent':{'sessionId':%s,'title':%s}", session->id,
                  dsh_json_string(titled, "title", ""));
}

static void announce(dsh_ctx *ctx, dsh_session *session, const char *kind, dsh_str request)
{
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_MOMENTS_V1, NULL);

    DSH_EACH_HOOK(hook, listeners) {
        const dsh_moments_v1 *moments = hook->table;

        if (moments->asking)
            moments->asking(hook->data, session, kind, request);
    }
}

/* So that the time does not count as the model's or a tool's. An approval has events of its own. */
static void log_wait(dsh_session *session, const char *kind, int64_t ms)
{
    if (!dsh_same(kind, "approval"))
        dsh_session_log(session, NULL, DSH_EVENT_ASK_WAITED, "{'ms':%ld}", ms);
    if (session->owner(session) != session)
        dsh_session_log(session->owner(session), NULL, DSH_EVENT_ASK_WAITED,
                        "{'ms':%ld,'sessionId':%s}", ms, session->id);
}

static int asks_ask(const dsh_asks_v1 *self, dsh_session *session, const char *kind,
                    dsh_str request, dsh_cancel *cancel, dsh_buf *answer, dsh_error *err)
{
    struct asks *asks = (struct asks *)self;
    dsh_cancel *stopping = asks->ctx->stopping;
    g_autoptr(dsh_cancel) settled = stopping->child(stopping, cancel, 0);
    DSH_BUF(json);
    DSH_BUF(given);
    struct ask ask = {.settled = settled, .answer = &given};

    dsh_uuid(ask.id);
    dsh_jsonf(&json, "{'id':%s,'kind':%s", ask.id, kind);
    if (session)
        write_asker(session, &json);
    dsh_jsonf(&json, "'request':%p}", &request);
    ask.json = json.str;
    announce(asks->ctx, session, kind, request);
    int64_t asked_at = dsh_clock_ms();
    bool attended = wait_for_answer(asks, &ask);

    if (attended && session)
        log_wait(session, kind, dsh_clock_ms() - asked_at);
    if (dsh_cancel_check(cancel, err) < 0 || dsh_cancel_check(stopping, err) < 0)
        return -1;
    if (!attended || !given.len)
        return dsh_fail(err, DSH_E_UNATTENDED, "nobody is there to answer");
    dsh_buf_add(answer, given.str);
    return 0;
}

static int asks_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct asks *asks = dsh_ctx_alloc(ctx, sizeof *asks);

    *asks = (struct asks){.table = {asks_ask, asks_answer, asks_pending},
                          .ctx = ctx,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->provide(ctx, DSH_ASKS_V1, asks);
    return 0;
}

DSH_PLUGIN(.id = "asks", .summary = "Holds approvals and questions until a front end answers",
           .provides = DSH_LIST(DSH_ASKS_V1), .resident = true, .start = asks_start);
