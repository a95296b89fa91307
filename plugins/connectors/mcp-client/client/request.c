/* Whole requests: through the rounds in which a stateless server asks for input, and by pages. */
#include "client.h"

enum {
    MAX_ROUNDS = 16,
    MAX_PAGES = 200,
    BUSY_MS = 100, /* before a round that brings the server nothing but its own state */
};

static int gather_input(struct client *client, dsh_str requests, dsh_call *call, dsh_buf *responses,
                        dsh_error *err)
{
    dsh_jsonf(responses, "{");
    for (dsh_json_walk walk = {.rest = requests}; dsh_json_next(&walk) && walk.container == '{';) {
        dsh_str key = {walk.key.ptr - 1, walk.key.len + 2};
        DSH_BUF(answer);

        if (!dsh_str_is(dsh_json_member(walk.value, "method"), "\"elicitation/create\""))
            return dsh_fail(err, E_REFUSED,
                            "it wants sampling or roots, which dshc does not offer");
        if (call)
            elicit(client, call->session, dsh_json_member(walk.value, "params"), call->cancel,
                   &answer);
        else
            dsh_jsonf(&answer, "{'action':'cancel'}");
        dsh_jsonf(responses, "%p:%p", &key, &answer.str);
    }
    dsh_jsonf(responses, "}");
    return 0;
}

/* Replaces `next` with the parameters of the round after the one that gave `result`. */
static int prepare_round(struct client *client, dsh_str params, dsh_str result, dsh_call *call,
                         dsh_cancel *cancel, dsh_buf *next, dsh_error *err)
{
    dsh_str requests = dsh_json_member(result, "inputRequests");
    DSH_BUF(responses);
    DSH_BUF(answered);

    if ((requests.len ? gather_input(client, requests, call, &responses, err)
                      : dsh_wait_fd(-1, 0, BUSY_MS, cancel, err)) < 0)
        return -1;
    dsh_json_with(&answered, params, "inputResponses", responses.str);
    dsh_buf_set_len(next, 0);
    dsh_json_with(next, answered.str, "requestState", dsh_json_member(result, "requestState"));
    return dsh_cancel_check(cancel, err);
}

static int run_rounds(struct client *client, const char *method, dsh_str params, dsh_call *call,
                      dsh_cancel *cancel, dsh_buf *result, dsh_error *err)
{
    DSH_BUF(next);

    for (int round = 0; round < MAX_ROUNDS; round++) {
        DSH_BUF(response);

        if (client_exchange(client, method, round ? next.str : params, cancel, &response, err) < 0)
            return -1;
        dsh_str given = dsh_json_member(response.str, "result");

        if (!dsh_str_is(dsh_json_member(given, "resultType"), "\"input_required\""))
            return read_response(client->ctx, response.str, result, err);
        if (prepare_round(client, params, given, call, cancel, &next, err) < 0)
            return -1;
    }
    return dsh_fail(err, E_REFUSED, "it still wants input after %d rounds", MAX_ROUNDS);
}

int client_request(struct client *client, const char *method, dsh_str params, dsh_call *call,
                   dsh_cancel *cancel, dsh_buf *result, dsh_error *err)
{
    g_autoptr(dsh_cancel) either = cancel->child(cancel, client->stopping, 0);
    struct caller *caller = call ? caller_begin(client, call) : NULL;
    int outcome = run_rounds(client, method, params, call, either, result, err);

    if (caller)
        caller_end(caller);
    return outcome < 0 ? dsh_fail_prefix(err, "the MCP server '%s': ", client->name) : 0;
}

int client_list(struct client *client, const char *method, const char *key, dsh_cancel *cancel,
                int (*take)(void *data, dsh_str item, dsh_error *err), void *data, dsh_buf *last,
                dsh_error *err)
{
    g_autoptr(GHashTable) cursors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dsh_str cursor = dsh_str_of("");
    DSH_BUF(page);

    do {
        DSH_BUF(params);

        if (g_hash_table_size(cursors) > MAX_PAGES)
            return dsh_fail(err, "too_large", "the MCP server '%s' lists over %d pages",
                            client->name, MAX_PAGES);
        dsh_json_with(&params, dsh_str_of(""), "cursor", cursor);
        dsh_buf_set_len(&page, 0);
        if (client_request(client, method, params.str, NULL, cancel, &page, err) < 0)
            return -1;
        for (dsh_json_walk walk = {.rest = dsh_json_member(page.str, key)}; dsh_json_next(&walk);)
            if (take(data, walk.value, err) < 0)
                return -1;
        cursor = dsh_json_member(page.str, "nextCursor");
    } while (cursor.len && *cursor.ptr == '"' &&
             g_hash_table_add(cursors, g_strndup(cursor.ptr, cursor.len)));
    if (last)
        dsh_buf_add(last, page.str);
    return 0;
}
