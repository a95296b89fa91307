/* Our messages as chat messages. Many servers' templates need the user and the assistant to take
 * turns, so neighbouring user messages become one, and none directly follows a tool's. */
#include "chat.h"

#define USER_START "{\"role\":\"user\",\"content\":"
#define TOOL_START "{\"role\":\"tool\""
#define BRIDGE "I have the results."
#define IMAGES_FOLLOW "The images in the results above:"

/* DeepSeek and Kimi want reasoning_content on every assistant message, even if it is empty. */
static bool needs_reasoning(const dsh_encoder *encoder)
{
    const dsh_provider *provider = encoder->provider;
    const char *model = encoder->model->id;
    bool is_deepseek = dsh_same(dsh_provider_string(provider, model, "thinking", NULL), "deepseek");

    return dsh_provider_bool(provider, model, "send_reasoning", true) &&
           dsh_provider_bool(provider, model, "always_reasoning", is_deepseek);
}

static void write_id(const dsh_encoder *encoder, const char *key, const char *id)
{
    size_t exact =
        (size_t)dsh_provider_int(encoder->provider, encoder->model->id, "call_id_length", 0);
    bool fits = strlen(id) == exact && !id[strspn(id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS)];
    g_autofree char *alias = exact && !fits ? dsh_wire_alias(id, exact) : NULL;

    dsh_jsonf(encoder->out, "%s:%s", key, alias ?: id);
}

/* Gemini signs the first call of a reply, and takes a stand-in for a signature that it
 * never gave. */
static void write_call(const dsh_encoder *encoder, dsh_str block, bool first)
{
    DSH_CLEANUP(dsh_wire_call_clear) dsh_wire_call call = dsh_wire_call_of(block);
    dsh_str extra = dsh_wire_opaque(encoder, block);
    const cJSON *stand_in =
        dsh_provider_get(encoder->provider, encoder->model->id, "unsigned_call");

    dsh_jsonf(encoder->out, "{");
    write_id(encoder, "id", call.id);
    dsh_jsonf(encoder->out, "'type':'function','function':{'name':%s,'arguments':%s}", call.name,
              call.arguments);
    if (extra.len)
        dsh_jsonf(encoder->out, "'extra_content':%p", &extra);
    else if (first && stand_in)
        dsh_json_put(encoder->out, "extra_content", stand_in);
    dsh_jsonf(encoder->out, "}");
}

static void write_calls(const dsh_encoder *encoder, dsh_str blocks)
{
    int count = 0;

    dsh_jsonf(encoder->out, "'tool_calls':[");
    DSH_EACH_BLOCK(block, blocks)
        if (dsh_block_is(block.value, "tool-call"))
            write_call(encoder, block.value, count++ == 0);
    dsh_jsonf(encoder->out, "]");
}

/* The reasoning block with what details.c kept, or nothing. */
static dsh_str find_details(dsh_str blocks)
{
    DSH_EACH_BLOCK(block, blocks)
        if (dsh_block_is(block.value, "reasoning") && dsh_json_member(block.value, "opaque").len)
            return block.value;
    return dsh_str_of("");
}

/* The field in which the reasoning goes back, or NULL. Only one that the server itself used and is
 * known to accept will do, since others are refused. */
static const char *reasoning_field(const dsh_encoder *encoder, dsh_str blocks, dsh_str details)
{
    const char *model = encoder->model->id;

    if (!encoder->own || !dsh_blocks_have(blocks, "reasoning") ||
        !dsh_provider_bool(encoder->provider, model, "send_reasoning", true))
        return NULL;
    if (!details.len)
        return "reasoning_content";
    g_autofree char *used =
        dsh_json_unquote(dsh_json_member(dsh_wire_opaque(encoder, details), "field"));
    const char *accepted = dsh_provider_string(encoder->provider, model, "reasoning_field", "");

    if (dsh_same(used, "reasoning_content"))
        return "reasoning_content";
    return dsh_same(used, accepted) ? accepted : NULL;
}

static void write_thinking_parts(const dsh_encoder *encoder, dsh_str blocks, dsh_str kept)
{
    dsh_str signature = dsh_json_member(kept, "signature");

    dsh_jsonf(encoder->out, "[{'type':'thinking','thinking':[{'type':'text','text':");
    dsh_wire_joined(encoder->out, blocks, "reasoning", "");
    dsh_jsonf(encoder->out, "}]");
    if (signature.len)
        dsh_jsonf(encoder->out, "'signature':%p", &signature);
    dsh_jsonf(encoder->out, "}");
    dsh_wire_parts(encoder, blocks, NULL);
    dsh_jsonf(encoder->out, "]");
}

static void write_reasoning(const dsh_encoder *encoder, dsh_str blocks, const char *field)
{
    size_t start = encoder->out->len;

    if (field && !dsh_same(field, "content")) {
        dsh_jsonf(encoder->out, "%s:", field);
        if (!dsh_wire_joined(encoder->out, blocks, "reasoning", ""))
            dsh_buf_set_len(encoder->out, start);
    }
    if (encoder->out->len == start && needs_reasoning(encoder))
        dsh_jsonf(encoder->out, "'reasoning_content':''");
}

void chat_write_assistant(const dsh_encoder *encoder, dsh_str blocks)
{
    dsh_buf *out = encoder->out;
    dsh_str details = find_details(blocks), kept = dsh_wire_opaque(encoder, details);
    const char *field = reasoning_field(encoder, blocks, details);
    bool calls = dsh_blocks_have(blocks, "tool-call");
    DSH_BUF(members);

    dsh_wire_begin(out);
    dsh_jsonf(out, "{'role':'assistant','content':");
    size_t content = out->len;

    /* A reply that was stopped while it reasoned is no message that a server takes. */
    if (!dsh_wire_joined(out, blocks, "text", "") && !calls) {
        dsh_wire_drop_last(out);
        return;
    }
    if (dsh_same(field, "content")) {
        dsh_buf_set_len(out, content);
        write_thinking_parts(encoder, blocks, kept);
    }
    write_reasoning(encoder, blocks, field);
    if (calls)
        write_calls(encoder, blocks);
    for (dsh_json_walk member = {.rest = dsh_json_member(kept, "members")}; dsh_json_next(&member);)
        dsh_jsonf(&members, ",%.*s:%p", DSH_STR_ARG(member.key), &member.value);
    dsh_wire_optional(out, members.str);
    dsh_jsonf(out, "}");
}

/* Opens a user message up to its content, which is appended to `earlier` if there was some. */
static void open_user(const dsh_encoder *encoder, dsh_buf *earlier)
{
    dsh_buf *out = encoder->out;
    dsh_str last = dsh_wire_last(out, USER_START);

    if (last.len) {
        dsh_buf_add(earlier, (dsh_str){last.ptr + strlen(USER_START),
                                       last.len - strlen(USER_START) - strlen("}")});
        dsh_wire_drop_last(out);
    } else if (dsh_wire_last(out, TOOL_START).len) {
        chat_write_assistant(encoder, dsh_str_of("[{\"type\":\"text\",\"text\":\"" BRIDGE "\"}]"));
    }
    dsh_wire_begin(out);
    dsh_buf_puts(out, USER_START);
}

/* The content is a string unless it has an image, since not every server takes parts. */
static void write_said(const dsh_encoder *encoder, dsh_str blocks)
{
    dsh_buf *out = encoder->out;
    DSH_BUF(earlier);
    DSH_BUF(text);

    open_user(encoder, &earlier);
    if (*earlier.ptr == '[' || dsh_wire_shows_images(encoder, blocks)) {
        if (*earlier.ptr == '"')
            dsh_jsonf(out, "[{'type':'text','text':%p}", &earlier.str);
        else
            dsh_buf_add(out,
                        earlier.len ? (dsh_str){earlier.ptr, earlier.len - 1} : dsh_str_of("["));
        dsh_wire_parts(encoder, blocks, "(empty message)");
        dsh_jsonf(out, "]}");
        return;
    }
    dsh_wire_joined(&text, blocks, "text", "(empty message)");
    if (earlier.len)
        dsh_buf_printf(out, "%.*s\\n\\n%s}", (int)earlier.len - 1, earlier.ptr, text.ptr + 1);
    else
        dsh_buf_printf(out, "%s}", text.ptr);
}

/* Appends the image blocks to one array and all others to another. */
static void split_images(dsh_str blocks, dsh_buf *images, dsh_buf *others)
{
    dsh_jsonf(images, "[{'type':'text','text':%s}", IMAGES_FOLLOW);
    dsh_jsonf(others, "[");
    DSH_EACH_BLOCK(block, blocks)
        dsh_jsonf(dsh_block_is(block.value, "image") ? images : others, "%p", &block.value);
    dsh_jsonf(images, "]");
    dsh_jsonf(others, "]");
}

/* Moves the images of the results so far, with the bridge before them, from `out` to `waiting`. */
static void take_waiting_images(dsh_buf *out, dsh_buf *waiting)
{
    dsh_str images = dsh_wire_last(out, USER_START);

    if (!images.len)
        return;
    const dsh_buf before = {.str = {out->ptr, (size_t)(images.ptr - out->ptr) - strlen(",\n")}};
    dsh_str bridge = dsh_wire_last(&before, "{\"role\":\"assistant\",\"content\":\"" BRIDGE);
    size_t kept = bridge.len ? (size_t)(bridge.ptr - out->ptr) - strlen(",\n") : out->len;

    dsh_buf_add(waiting, (dsh_str){out->ptr + kept, out->len - kept});
    dsh_buf_set_len(out, kept);
}

/* A tool's message takes no image, so those go in a user message after the last result. */
static void write_result(const dsh_encoder *encoder, dsh_str block)
{
    dsh_buf *out = encoder->out;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(block, "toolCallId"));
    dsh_str content = dsh_json_member(block, "content");
    bool shows = dsh_wire_shows_images(encoder, content);
    DSH_BUF(waiting);
    DSH_BUF(images);
    DSH_BUF(others);

    take_waiting_images(out, &waiting);
    if (shows)
        split_images(content, &images, &others);
    dsh_wire_begin(out);
    dsh_buf_puts(out, TOOL_START);
    write_id(encoder, "tool_call_id", id ?: "");
    dsh_jsonf(out, "'content':");
    dsh_wire_joined(out, shows ? others.str : content, "text", "(no output)");
    dsh_jsonf(out, "}");
    dsh_buf_add(out, waiting.str);
    if (shows)
        write_said(encoder, images.str);
}

/* Results come first, since they must directly follow their calls. */
void chat_write_user(const dsh_encoder *encoder, dsh_str blocks)
{
    bool more = false;

    DSH_EACH_BLOCK(block, blocks) {
        if (dsh_block_is(block.value, "tool-result"))
            write_result(encoder, block.value);
        else
            more = true;
    }
    if (more)
        write_said(encoder, blocks);
}
