/* Our messages as Anthropic's. Neighbouring user messages become one, since all the results of a
 * reply must be in the message that follows it. */
#include "messages.h"

#define USER_START "{\"role\":\"user\",\"content\":["
#define ASSISTANT_START "{\"role\":\"assistant\",\"content\":["
#define ID_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"

enum {
    ALIAS_LENGTH = 16,
    /* A shorter id is a counter, which another provider may have used in more than one reply. */
    LEAST_UNIQUE_ID = 16,
};

/* Ids must be of plain characters, and unique in the whole request. `place` tells replies apart. */
static char *alias_of(const char *id, size_t place)
{
    g_autofree char *alias = dsh_wire_alias(id, ALIAS_LENGTH);

    return g_strdup_printf("toolu_%s_%zu", alias, place);
}

static void write_call(const dsh_encoder *encoder, dsh_str block, size_t place, dsh_buf *part)
{
    DSH_CLEANUP(dsh_wire_call_clear) dsh_wire_call call = dsh_wire_call_of(block);
    bool fits = !call.id[strspn(call.id, ID_CHARACTERS)] &&
                (encoder->own || strlen(call.id) >= LEAST_UNIQUE_ID);
    g_autofree char *alias = fits ? NULL : alias_of(call.id, place);

    dsh_jsonf(part, "{'type':'tool_use','id':%s,'name':%s,'input':", alias ?: call.id, call.name);
    dsh_json_compact(part, dsh_str_of(call.arguments));
    dsh_jsonf(part, "}");
}

/* Appends the block and a comma. Reasoning that this server did not sign is left out. */
static void write_thinking(const dsh_encoder *encoder, dsh_str block, dsh_buf *thinking)
{
    dsh_str kept = dsh_wire_opaque(encoder, block), text = dsh_json_member(block, "text");
    dsh_str signature = dsh_json_member(kept, "signature"), whole = dsh_json_member(kept, "block");

    if (whole.len)
        dsh_jsonf(thinking, "%p,", &whole);
    else if (signature.len)
        dsh_jsonf(thinking, "{'type':'thinking','thinking':%p,'signature':%p},", &text, &signature);
}

/* Thinking waits for the block that follows it, since no message may end in it. */
void messages_write_assistant(const dsh_encoder *encoder, dsh_str blocks)
{
    dsh_buf *out = encoder->out;
    int count = 0;
    DSH_BUF(thinking);

    dsh_wire_begin(out);
    size_t place = out->len;

    dsh_buf_puts(out, ASSISTANT_START);
    DSH_EACH_BLOCK(block, blocks) {
        dsh_str text = dsh_json_member(block.value, "text");
        DSH_BUF(part);

        if (dsh_block_is(block.value, "reasoning"))
            write_thinking(encoder, block.value, &thinking);
        else if (dsh_block_is(block.value, "tool-call"))
            write_call(encoder, block.value, place, &part);
        else if (dsh_wire_has_text(text))
            dsh_jsonf(&part, "{'type':'text','text':%p}", &text);
        if (!part.len)
            continue;
        dsh_buf_puts(out, count++ ? "," : "");
        dsh_wire_optional(out, thinking.str);
        dsh_buf_set_len(&thinking, 0);
        dsh_buf_add(out, part.str);
    }
    dsh_jsonf(out, "]}");
    if (!count)
        dsh_wire_drop_last(out);
}

/* The id that the call was given in the reply before the open user message. */
static char *id_of_result(const dsh_buf *out, dsh_str block)
{
    char *id = dsh_json_unquote(dsh_json_member(block, "toolCallId")) ?: g_strdup("");
    const dsh_buf before = {.str = {out->ptr, out->len - dsh_wire_last(out, "").len - 1}};
    dsh_str reply = dsh_wire_last(&before, ASSISTANT_START);
    DSH_BUF(plain);

    dsh_jsonf(&plain, "'type':'tool_use','id':%s", id);
    if (!reply.len || memmem(reply.ptr, reply.len, plain.ptr, plain.len))
        return id;
    g_autofree char *given = id;

    return alias_of(given, (size_t)(reply.ptr - out->ptr));
}

static void write_result(const dsh_encoder *encoder, dsh_str block)
{
    g_autofree char *id = id_of_result(encoder->out, block);

    dsh_jsonf(encoder->out, "{'type':'tool_result','tool_use_id':%s", id);
    if (dsh_str_is(dsh_json_member(block, "isError"), "true"))
        dsh_jsonf(encoder->out, "'is_error':true");
    dsh_jsonf(encoder->out, "'content':[");
    dsh_wire_parts(encoder, dsh_json_member(block, "content"), "(no output)");
    dsh_jsonf(encoder->out, "]}");
}

void messages_write_user(const dsh_encoder *encoder, dsh_str blocks)
{
    const char *if_empty = "(empty message)";

    dsh_wire_join(encoder->out, USER_START);
    DSH_EACH_BLOCK(block, blocks) {
        if (!dsh_block_is(block.value, "tool-result"))
            continue;
        write_result(encoder, block.value);
        if_empty = NULL;
    }
    dsh_wire_parts(encoder, blocks, if_empty);
    dsh_jsonf(encoder->out, "]}");
}
