/* What a server wants back with a message: OpenRouter's reasoning_details, Gemini's extra_content,
 * and the signature of Mistral's thinking. It is kept as {field?, members?, signature?}. */
#include "chat.h"

static void set_member(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

/* A detail of prose streams in pieces, and is sent back whole. */
static bool continues(const cJSON *last, const cJSON *detail)
{
    const char *type = dsh_json_string(detail, "type", "");

    return cJSON_IsObject(last) && dsh_same(type, dsh_json_string(last, "type", NULL)) &&
           dsh_list_has(DSH_LIST("reasoning.text", "reasoning.summary"), type) &&
           dsh_json_int(last, "index", 0) == dsh_json_int(detail, "index", 0) &&
           !non_empty(last, "signature");
}

/* Gathers the pieces from `first` on into one detail, and returns the piece after them. */
static const cJSON *write_detail(const cJSON *first, dsh_buf *json)
{
    const char *prose =
        dsh_same(non_empty(first, "type"), "reasoning.summary") ? "summary" : "text";
    g_autoptr(cJSON) whole = cJSON_Duplicate(first, true);
    const cJSON *piece = first->next;
    DSH_BUF(text);

    dsh_buf_puts(&text, dsh_json_string(first, prose, ""));
    for (; piece && continues(whole, piece); piece = piece->next) {
        dsh_buf_puts(&text, dsh_json_string(piece, prose, ""));
        DSH_JSON_EACH(member, piece)
            if (!cJSON_IsNull(member) && !dsh_same(cJSON_GetStringValue(member), ""))
                set_member(whole, member->string, cJSON_Duplicate(member, true));
    }
    if (text.len)
        set_member(whole, prose, cJSON_CreateString(text.ptr));
    dsh_json_print(json, whole);
    return piece;
}

int details_take(dsh_attempt *attempt, const cJSON *delta, dsh_error *err)
{
    struct deltas *deltas = attempt->state;
    const cJSON *extra = dsh_json_get(delta, "extra_content");
    const cJSON *pieces = dsh_json_get(delta, "reasoning_details");
    const char *signature = non_empty(delta, "signature");
    DSH_BUF(size);

    if (!cJSON_IsObject(extra) && !cJSON_GetArraySize(pieces) && !signature)
        return 0;
    deltas->members = deltas->members ?: cJSON_CreateObject();
    if (cJSON_IsObject(extra))
        set_member(deltas->members, "extra_content", cJSON_Duplicate(extra, true));
    if (signature)
        set_member(deltas->members, "signature", cJSON_CreateString(signature));
    DSH_JSON_EACH(piece, pieces)
        cJSON_AddItemToArray(dsh_json_get(deltas->members, "reasoning_details")
                                 ?: cJSON_AddArrayToObject(deltas->members, "reasoning_details"),
                             cJSON_Duplicate(piece, true));
    dsh_json_print(&size, delta);
    return dsh_attempt_hold(attempt, size.len, err) < 0 ? -1 : 1;
}

void details_hand_over(dsh_attempt *attempt)
{
    const struct deltas *deltas = attempt->state;
    const cJSON *pieces = dsh_json_get(deltas->members, "reasoning_details");
    const cJSON *extra = dsh_json_get(deltas->members, "extra_content");
    const char *field = deltas->reasoning_field ?: "reasoning_content";
    DSH_BUF(data);

    if (!deltas->members && dsh_same(field, "reasoning_content"))
        return;
    dsh_jsonf(&data, "{'field':%s", field);
    if (non_empty(deltas->members, "signature"))
        dsh_jsonf(&data, "'signature':%s", non_empty(deltas->members, "signature"));
    dsh_jsonf(&data, "'members':{");
    if (extra)
        dsh_json_put(&data, "extra_content", extra);
    if (pieces) {
        dsh_jsonf(&data, "'reasoning_details':[");
        for (const cJSON *piece = pieces->child; piece;)
            piece = write_detail(piece, &data);
        dsh_jsonf(&data, "]");
    }
    dsh_jsonf(&data, "}}");
    dsh_attempt_keep(attempt, "reasoning", data.str);
}
