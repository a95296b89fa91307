/* What follows a reply: it is logged, and its calls are run. */
#include "agent.h"

enum {
    MAX_NAME_LENGTH = 64
};

static bool is_call(const cJSON *block)
{
    return dsh_same(dsh_json_string(block, "type", NULL), "tool-call");
}

/* The logged call is what every later request replays, so it must hold no secret, and nothing
 * that a provider would refuse. The pipeline gets the call as the model made it. */
static void write_call(dsh_ctx *ctx, const cJSON *block, dsh_buf *data)
{
    const char *given = dsh_json_string(block, "name", "");
    g_autofree char *name = g_strndup(*given ? given : "_", MAX_NAME_LENGTH);
    DSH_BUF(args);

    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    dsh_filter_arguments(ctx, dsh_str_of(dsh_json_string(block, "arguments", "")), &args);
    dsh_jsonf(data, "{'type':'tool-call','id':%s,'name':%s,'arguments':%s",
              dsh_json_string(block, "id", ""), name, args.ptr);
    if (dsh_json_get(block, "opaque"))
        dsh_json_put(data, "opaque", dsh_json_get(block, "opaque"));
    dsh_jsonf(data, "}");
}

static int log_reply(const struct agent *agent, const dsh_turn *turn, const cJSON *reply,
                     bool with_calls, bool interrupted, dsh_error *err)
{
    const cJSON *usage = dsh_json_get(reply, "usage");
    char id[DSH_UUID_SIZE];
    DSH_BUF(data);

    dsh_uuid(id);
    dsh_jsonf(&data, "{'turn':%ld,'step':%ld,'message':{'id':%s,'role':'assistant','content':[",
              turn->turn, turn->step, id);
    DSH_JSON_EACH(block, dsh_json_get(reply, "content")) {
        if (!is_call(block))
            dsh_json_print(&data, block);
        else if (with_calls)
            write_call(agent->ctx, block, &data);
    }
    dsh_jsonf(&data, "],'source':{'kind':'model','provider':%s,'model':%s}}", turn->model->provider,
              turn->model->id);
    if (usage) {
        dsh_jsonf(&data, "'usage':");
        dsh_json_print(&data, usage);
    }
    dsh_jsonf(&data, interrupted ? "'interrupted':true}" : "}");
    return turn->session->append_message(turn->session, DSH_EVENT_ASSISTANT_MESSAGE, data.str, -1,
                                         -1, err);
}

static int run_calls(const struct agent *agent, const dsh_turn *turn, const cJSON *content,
                     dsh_error *err)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(dsh_tool_request));

    g_array_set_clear_func(calls, (GDestroyNotify)dsh_tool_request_clear);
    DSH_JSON_EACH(block, content) {
        const dsh_tool_request call = {.id = dsh_json_string(block, "id", ""),
                                       .name = dsh_json_string(block, "name", ""),
                                       .args = dsh_str_of(dsh_json_string(block, "arguments", ""))};

        if (is_call(block))
            g_array_append_val(calls, call);
    }
    const dsh_tool_batch batch = {.calls = (dsh_tool_request *)calls->data,
                                  .count = calls->len,
                                  .session = turn->session,
                                  .caller = "model",
                                  .turn = turn->turn,
                                  .step = turn->step,
                                  .cancel = turn->cancel};

    if (calls->len && agent->tools->run(agent->tools, &batch, err) < 0)
        return -1;
    return (int)calls->len;
}

int reply_act(const struct agent *agent, const dsh_turn *turn, dsh_str json, bool interrupted,
              dsh_buf *answer, dsh_error *err)
{
    g_autoptr(cJSON) reply = dsh_json_tree(json);
    bool cut_off = dsh_same(dsh_json_string(reply, "finish", NULL), "max-tokens");
    bool whole = !interrupted && !cut_off;

    dsh_buf_set_len(answer, 0);
    dsh_message_text(reply, answer);
    if (interrupted && !answer->len)
        return 0;
    if (log_reply(agent, turn, reply, whole, interrupted, err) < 0)
        return -1;
    if (cut_off)
        return dsh_fail(err, "max_tokens",
                        "the reply was cut off at the limit of %ld tokens; ask "
                        "it to go on, or raise max_tokens on row '%s'",
                        turn->model->max_tokens, turn->model->provider);
    return whole ? run_calls(agent, turn, dsh_json_get(reply, "content"), err) : 0;
}
