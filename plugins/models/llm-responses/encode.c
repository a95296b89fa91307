/* Our messages as input items. The server ties a reasoning item to the id of the item after it, so
 * the two are sent, or left out, together. */
#include "responses.h"

#define USER_START "{\"type\":\"message\",\"role\":\"user\",\"content\":["

enum {
    MAX_CALL_ID = 64,
    ALIAS_LENGTH = 32,
};

static void write_call_id(dsh_buf *out, const char *id)
{
    g_autofree char *alias = strlen(id) > MAX_CALL_ID ? dsh_wire_alias(id, ALIAS_LENGTH) : NULL;

    dsh_jsonf(out, "'call_id':%s", alias ?: id);
}

static void close_item(dsh_buf *out, dsh_str kept)
{
    dsh_str id = dsh_json_member(kept, "id");
    DSH_BUF(member);

    if (id.len)
        dsh_jsonf(&member, ",'id':%p", &id);
    dsh_wire_optional(out, member.str);
    dsh_jsonf(out, "}");
}

static void write_call(const dsh_encoder *encoder, dsh_str block)
{
    DSH_CLEANUP(dsh_wire_call_clear) dsh_wire_call call = dsh_wire_call_of(block);

    dsh_jsonf(encoder->out, "{'type':'function_call','name':%s,'arguments':%s", call.name,
              call.arguments);
    write_call_id(encoder->out, call.id);
    close_item(encoder->out, dsh_wire_opaque(encoder, block));
}

/* Text that this server did not write has no id, so it takes the short form. */
static void write_text(const dsh_encoder *encoder, dsh_str block)
{
    dsh_str text = dsh_json_member(block, "text"), kept = dsh_wire_opaque(encoder, block);
    dsh_str phase = dsh_json_member(kept, "phase");

    dsh_jsonf(encoder->out, "{'type':'message','role':'assistant'");
    if (dsh_json_member(kept, "id").len)
        dsh_jsonf(encoder->out,
                  "'status':'completed','content':[{'type':'output_text','text':%p,"
                  "'annotations':[]}]",
                  &text);
    else
        dsh_jsonf(encoder->out, "'content':%p", &text);
    if (phase.len)
        dsh_jsonf(encoder->out, "'phase':%p", &phase);
    close_item(encoder->out, kept);
}

/* Reasoning waits for the item that follows it, since the server refuses it without one. */
void responses_write_assistant(const dsh_encoder *encoder, dsh_str blocks)
{
    DSH_BUF(reasoning);

    DSH_EACH_BLOCK(block, blocks) {
        bool is_call = dsh_block_is(block.value, "tool-call");

        if (dsh_block_is(block.value, "reasoning")) {
            dsh_str item = dsh_wire_opaque(encoder, block.value);

            if (item.len)
                dsh_jsonf(&reasoning, ",%p", &item);
        } else if (is_call || dsh_wire_has_text(dsh_json_member(block.value, "text"))) {
            dsh_wire_optional(encoder->out, reasoning.str);
            dsh_buf_set_len(&reasoning, 0);
            dsh_wire_begin(encoder->out);
            (is_call ? write_call : write_text)(encoder, block.value);
        }
    }
}

static void write_result(const dsh_encoder *encoder, dsh_str block)
{
    g_autofree char *id = dsh_json_unquote(dsh_json_member(block, "toolCallId"));
    dsh_str content = dsh_json_member(block, "content");
    dsh_buf *out = encoder->out;

    dsh_wire_begin(out);
    dsh_jsonf(out, "{'type':'function_call_output'");
    write_call_id(out, id ?: "");
    dsh_jsonf(out, "'output':");
    if (dsh_wire_shows_images(encoder, content)) {
        dsh_jsonf(out, "[");
        dsh_wire_parts(encoder, content, NULL);
        dsh_jsonf(out, "]");
    } else {
        dsh_wire_joined(out, content, "text", "(no output)");
    }
    dsh_jsonf(out, "}");
}

void responses_write_user(const dsh_encoder *encoder, dsh_str blocks)
{
    bool more = false;

    DSH_EACH_BLOCK(block, blocks) {
        if (dsh_block_is(block.value, "tool-result"))
            write_result(encoder, block.value);
        else
            more = true;
    }
    if (!more)
        return;
    dsh_wire_join(encoder->out, USER_START);
    dsh_wire_parts(encoder, blocks, "(empty message)");
    dsh_jsonf(encoder->out, "]}");
}
