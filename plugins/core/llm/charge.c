/* Logs what requests used, so that one log holds all that a session and its subagents
 * have spent. */
#include "llm.h"

static int log_usage(const dsh_llm_request *request, dsh_str usage, dsh_error *err)
{
    dsh_session *owner = request->session->owner(request->session);
    DSH_BUF(data);

    dsh_jsonf(&data, "{'provider':%s,'model':%s,'sessionId':%s", request->model->provider,
              request->model->id, request->session->id);
    if (usage.len)
        dsh_jsonf(&data, "'usage':%p", &usage);
    dsh_jsonf(&data, "}");
    return owner->append(owner, DSH_EVENT_LLM_USAGE, data.str, err);
}

int charge_whole(const dsh_llm_request *request, dsh_str usage, dsh_error *err)
{
    dsh_session *session = request->session;

    if (!session || (session->owner(session) == session && request->turn > 0))
        return 0;
    return log_usage(request, usage, err);
}

/* Where the provider has a cache, the request before this one is in it. */
static void guess_input(const dsh_llm_request *request, dsh_buf *usage)
{
    int64_t size = dsh_text_tokens(request->system) + dsh_text_tokens(request->tools) +
                   dsh_text_tokens(request->messages);
    DSH_BUF(last);

    request->session->latest(request->session, DSH_EVENT_ASSISTANT_MESSAGE, &last);
    dsh_str before = dsh_json_member(last.str, "usage");
    int64_t cached =
        dsh_json_member(before, "cacheReadTokens").len ? MIN(dsh_usage_input(before), size) : 0;

    dsh_jsonf(usage, "'inputTokens':%ld,'cacheReadTokens':%ld", size - cached, cached);
}

void charge_unfinished(const dsh_llm_request *request, dsh_str reported, size_t reply_bytes)
{
    int64_t output = dsh_text_tokens((dsh_str){"", reply_bytes});
    DSH_BUF(usage);

    if (!request->session)
        return;
    if (reported.len && dsh_json_count(reported, "outputTokens") * 2 >= output) {
        log_usage(request, reported, NULL);
        return;
    }
    dsh_jsonf(&usage, "{'estimated':true,'outputTokens':%ld", output);
    for (const char *const *key = DSH_LIST("inputTokens", "cacheReadTokens", "cacheWriteTokens");
         reported.len && *key; key++)
        dsh_jsonf(&usage, "%s:%ld", *key, dsh_json_count(reported, *key));
    if (!reported.len)
        guess_input(request, &usage);
    dsh_jsonf(&usage, "}");
    log_usage(request, usage.str, NULL);
}
