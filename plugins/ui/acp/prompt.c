/* A prompt: it is submitted as in any workbench, and answered once all that it began has ended. */
#include "acp.h"

struct prompt {
    struct seat *seat;
    dsh_cancel *cancel;
    dsh_buf args;
};

G_GNUC_PRINTF(2, 3) static void say(struct seat *seat, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    seat_remark(seat, text);
}

static void show_diff(struct seat *seat, const cJSON *files)
{
    char id[DSH_UUID_SIZE];
    DSH_BUF(json);

    dsh_uuid(id);
    dsh_jsonf(&json, "{'id':%s,'title':'Changes'", id);
    dsh_json_put(&json, "diff", files);
    dsh_jsonf(&json, "}");
    g_autoptr(cJSON) block = dsh_json_tree(json.str);

    call_send(seat, block, true);
}

/* The editor owns its composer and its list of sessions, so the person is told what to do there. */
static void show_result(struct seat *seat, const cJSON *result)
{
    const char *text;

    if ((text = dsh_json_string(result, "text", NULL)))
        seat_remark(seat, text);
    if ((text = dsh_json_string(result, "url", NULL)))
        say(seat, "Open %s", text);
    if ((text = dsh_json_string(result, "compose", NULL)))
        say(seat, "Your message was: %s", text);
    if ((text = dsh_json_string(result, "open", NULL)))
        say(seat, "Open the session %s from the editor's history.", text);
    if (dsh_json_get(result, "new"))
        say(seat, "Start a new thread in the editor.");
    if ((text = dsh_json_string(dsh_json_get(result, "secret"), "name", NULL)))
        say(seat, "An editor has no masked field. In a terminal, run: dshc auth set %s", text);
    if (dsh_json_get(result, "diff"))
        show_diff(seat, dsh_json_get(result, "diff"));
}

/* The line that the person chose, if the result offers any; to be freed. */
static char *choose_line(const struct prompt *prompt, const cJSON *result)
{
    const cJSON *confirm = dsh_json_get(result, "confirm");
    const cJSON *offer = confirm ?: dsh_json_get(result, "pick");
    dsh_session *session = prompt->seat->session;
    g_autoptr(cJSON) only = cJSON_CreateArray();
    DSH_BUF(content);

    if (!offer)
        return NULL;
    cJSON_AddItemToArray(only, cJSON_Duplicate(confirm, true));
    content_add_plain(&content, dsh_json_string(offer, "text", ""));
    content_add_diff(&content, dsh_json_get(offer, "diff"), session->root(session));
    const cJSON *item = ask_to_pick(prompt->seat, dsh_json_string(offer, "title", ""), content.str,
                                    confirm ? only : dsh_json_get(offer, "items"), prompt->cancel);

    return g_strdup(dsh_json_string(item, "line", NULL));
}

static int submit(struct prompt *prompt, bool *sent, dsh_error *err)
{
    struct seat *seat = prompt->seat;

    while (prompt->args.len) {
        g_autoptr(cJSON) result =
            dsh_command_call(seat->acp->ctx, seat->session, prompt->cancel, err, "workbench submit",
                             "%p", &prompt->args.str);

        if (!result)
            return -1;
        *sent = dsh_json_bool(result, "sent", false);
        show_result(seat, result);
        g_autofree char *line = choose_line(prompt, result);

        dsh_buf_free(&prompt->args);
        if (line)
            dsh_jsonf(&prompt->args, "{'text':%s}", line);
    }
    return 0;
}

/* Fails as the turn did, if there was one. */
static int run_to_end(struct prompt *prompt, dsh_error *err)
{
    dsh_ctx *ctx = prompt->seat->acp->ctx;
    dsh_session *session = prompt->seat->session;
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    int64_t ended = session->latest(session, DSH_EVENT_TURN_END, NULL);
    bool sent = false;
    DSH_BUF(answer);

    if (submit(prompt, &sent, err) < 0)
        return -1;
    cJSON_Delete(dsh_command_call(ctx, session, prompt->cancel, NULL, "workbench wait", "{}"));
    int outcome = agent->wait(agent, session, prompt->cancel, &answer, err);

    return sent || session->latest(session, DSH_EVENT_TURN_END, NULL) > ended ? outcome : 0;
}

/* NULL if it is an error. */
static const char *stop_reason(const struct prompt *prompt, int outcome, const dsh_error *err)
{
    if (prompt->cancel->fired(prompt->cancel))
        return "cancelled";
    if (outcome == 0)
        return "end_turn";
    if (dsh_error_is(err, "step_limit"))
        return "max_turn_requests";
    return dsh_list_has(DSH_LIST("max_tokens", DSH_E_CANCELLED), err->code) ? err->code : NULL;
}

static void prompt_end(struct prompt *prompt, dsh_buf *id)
{
    struct seat *seat = prompt->seat;
    DSH_LOCK(&seat->lock);

    dsh_buf_add(id, seat->prompt_id.str);
    dsh_buf_free(&seat->prompt_id);
    seat->prompt = NULL;
    dsh_cancel_release(prompt->cancel);
    dsh_buf_free(&prompt->args);
    g_free(prompt);
}

static void prompt_run(void *data)
{
    struct prompt *prompt = data;
    struct seat *seat = prompt->seat;
    dsh_error err = {0};
    const char *reason = stop_reason(prompt, run_to_end(prompt, &err), &err);
    DSH_BUF(id);
    DSH_BUF(result);

    seat_flush(seat, true);
    pthread_mutex_lock(&seat->draw_lock);
    seat->follows_text = false;
    pthread_mutex_unlock(&seat->draw_lock);
    prompt_end(prompt, &id);
    dsh_jsonf(&result, "{'stopReason':%s}", reason);
    if (reason)
        dsh_rpc_answer(&seat->acp->rpc, id.str, result.str);
    else
        send_failure(seat->acp, id.str, &err);
}

int prompt_start(struct seat *seat, dsh_str id, const cJSON *blocks, dsh_error *err)
{
    DSH_BUF(args);

    if (content_read(blocks, seat->session->root(seat->session), &args, err) < 0)
        return -1;
    DSH_LOCK(&seat->lock);

    if (seat->prompt)
        return dsh_fail(err, "busy", "a prompt is running in this session; wait, or cancel it");
    struct prompt *prompt = g_new(struct prompt, 1);

    *prompt = (struct prompt){seat, seat->closing->child(seat->closing, NULL, 0), args};
    if (dsh_workers_run(&seat->workers, prompt_run, prompt, err) < 0) {
        dsh_cancel_release(prompt->cancel);
        g_free(prompt);
        return -1;
    }
    args = (dsh_buf){0};
    seat->prompt = prompt->cancel;
    dsh_buf_add(&seat->prompt_id, id);
    return 0;
}

static bool cancel_running(struct seat *seat, dsh_str id)
{
    DSH_LOCK(&seat->lock);

    if (!seat->prompt || (id.len && !dsh_str_equal(id, seat->prompt_id.str)))
        return false;
    seat->prompt->fire(seat->prompt);
    return true;
}

void prompt_cancel(struct seat *seat, dsh_str id)
{
    const dsh_agent_v1 *agent = seat->acp->ctx->service(seat->acp->ctx, DSH_AGENT_V1);

    /* The turn ends before the editor's next line, which withdraws the asks, is read. */
    if (cancel_running(seat, id) || !id.len)
        agent->cancel(agent, seat->session);
}
