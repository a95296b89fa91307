/* Our messages in the wire's form. Strings are copied as they are written, never decoded, so a
 * resumed session gives the same bytes, and gives them quickly. */
#include "chat.h"
#include <fcntl.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"
#define IMAGE_NOT_SHOWN "[An image is attached here, but this model cannot see it.]"
#define IMAGE_LOST "[An image was attached here, but it cannot be read.]"

enum {
    MAX_TOOL_NAME = 64,
    MAX_IMAGE_BYTES = 20 << 20,
};

static bool block_is(dsh_str block, const char *type)
{
    dsh_str value = dsh_json_member(block, "type");

    return value.len >= 2 && dsh_str_is((dsh_str){value.ptr + 1, value.len - 2}, type);
}

static bool has_block(dsh_str blocks, const char *type)
{
    for (dsh_json_walk walk = {.rest = blocks}; dsh_json_next(&walk);)
        if (block_is(walk.value, type))
            return true;
    return false;
}

/* Appends one string: the blocks of a type, a line apart. Text has a stand-in for each image.
 * Returns false if there was nothing, and `fallback` took its place. */
static bool write_joined(dsh_buf *out, dsh_str blocks, const char *type, const char *fallback)
{
    dsh_buf_putc(out, '"');
    size_t start = out->len;

    for (dsh_json_walk walk = {.rest = blocks}; dsh_json_next(&walk);) {
        dsh_str text = {0};

        if (block_is(walk.value, type))
            text = dsh_json_member(walk.value, "text");
        else if (dsh_same(type, "text") && block_is(walk.value, "image"))
            text = dsh_str_of("\"" IMAGE_NOT_SHOWN "\"");
        if (text.len <= 2 || *text.ptr != '"')
            continue;
        if (out->len > start)
            dsh_buf_puts(out, "\\n");
        dsh_buf_add(out, (dsh_str){text.ptr + 1, text.len - 2});
    }
    bool any = out->len > start;

    if (!any)
        dsh_buf_puts(out, fallback);
    dsh_buf_putc(out, '"');
    return any;
}

/* A name or arguments that the server refuses would fail every later request of the session. */
static void write_call(dsh_buf *out, dsh_str block)
{
    dsh_str id = dsh_json_member(block, "id"), arguments = dsh_json_member(block, "arguments");
    g_autofree char *name = dsh_json_unquote(dsh_json_member(block, "name"));
    g_autofree char *text = dsh_json_unquote(arguments);

    if (!text || dsh_json_check(dsh_str_of(text), NULL) < 0 || *g_strchug(text) != '{')
        arguments = dsh_str_of("\"{}\"");
    const char *safe = name && *name ? g_strcanon(name, NAME_CHARACTERS, '_') : "unnamed";

    dsh_jsonf(out, "{'id':%p,'type':'function','function':{'name':%.*s,'arguments':%p}}", &id,
              (int)strnlen(safe, MAX_TOOL_NAME), safe, &arguments);
}

static void write_reasoning(const struct chat *chat, dsh_buf *out, dsh_str blocks)
{
    /* DeepSeek wants the member on every assistant message, even if it is empty. */
    if (!dsh_json_bool(chat->config, "send_reasoning", true) ||
        (!dsh_same(chat->thinking, "deepseek") && !has_block(blocks, "reasoning")))
        return;
    dsh_jsonf(out, "'reasoning_content':");
    write_joined(out, blocks, "reasoning", "");
}

static void write_assistant(const struct chat *chat, dsh_buf *out, dsh_str blocks)
{
    size_t start = out->len;
    bool calls = has_block(blocks, "tool-call");

    dsh_jsonf(out, ",{'role':'assistant','content':");
    /* A reply that was stopped while it reasoned is no message that a server takes. */
    if (!write_joined(out, blocks, "text", "") && !calls) {
        dsh_buf_set_len(out, start);
        return;
    }
    write_reasoning(chat, out, blocks);
    if (calls) {
        dsh_jsonf(out, "'tool_calls':[");
        for (dsh_json_walk walk = {.rest = blocks}; dsh_json_next(&walk);)
            if (block_is(walk.value, "tool-call"))
                write_call(out, walk.value);
        dsh_jsonf(out, "]");
    }
    dsh_jsonf(out, "}");
}

static void write_result(dsh_buf *out, dsh_str block)
{
    dsh_str id = dsh_json_member(block, "toolCallId");

    dsh_jsonf(out, ",{'role':'tool','tool_call_id':%p,'content':", &id);
    write_joined(out, dsh_json_member(block, "content"), "text", "(no output)");
    dsh_jsonf(out, "}");
}

/* NULL unless the block names a readable file directly in HOME/attachments. */
static char *image_url(const struct chat *chat, dsh_str block)
{
    g_autoptr(cJSON) attachment = dsh_json_tree(dsh_json_member(block, "attachment"));
    const char *id = dsh_json_string(attachment, "attachmentId", "");
    const char *type = dsh_json_string(attachment, "mediaType", "");
    DSH_BUF(bytes);

    if (!g_ascii_isalnum(*id) || id[strspn(id, NAME_CHARACTERS ".:")] ||
        !dsh_list_has(DSH_LIST("image/png", "image/jpeg", "image/gif", "image/webp"), type))
        return NULL;
    g_autofree char *path = g_build_filename(chat->ctx->home, "attachments", id, NULL);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    if (fd < 0 || dsh_fd_read(fd, MAX_IMAGE_BYTES, &bytes) < 0 || !bytes.len)
        return NULL;
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

    return g_strconcat("data:", type, ";base64,", base64, NULL);
}

static void write_part(const struct chat *chat, dsh_buf *out, dsh_str block)
{
    if (block_is(block, "text")) {
        dsh_str text = dsh_json_member(block, "text");

        dsh_jsonf(out, "{'type':'text','text':%p}", &text);
    } else if (block_is(block, "image")) {
        g_autofree char *url = image_url(chat, block);

        if (url)
            dsh_jsonf(out, "{'type':'image_url','image_url':{'url':%s}}", url);
        else
            dsh_jsonf(out, "{'type':'text','text':%s}", IMAGE_LOST);
    }
}

/* Results come first, since they must directly follow their calls. */
static void write_user(const struct chat *chat, const dsh_model *model, dsh_buf *out,
                       dsh_str blocks)
{
    bool more = false;

    for (dsh_json_walk walk = {.rest = blocks}; dsh_json_next(&walk);) {
        if (block_is(walk.value, "tool-result"))
            write_result(out, walk.value);
        else
            more = true;
    }
    if (!more)
        return;
    dsh_jsonf(out, ",{'role':'user','content':");
    if (chat_takes_images(chat, model) && has_block(blocks, "image")) {
        dsh_jsonf(out, "[");
        for (dsh_json_walk walk = {.rest = blocks}; dsh_json_next(&walk);)
            write_part(chat, out, walk.value);
        dsh_jsonf(out, "]");
    } else {
        write_joined(out, blocks, "text", "(empty message)");
    }
    dsh_jsonf(out, "}");
}

int chat_encode(void *data, const dsh_model *model, dsh_str message, dsh_buf *encoded,
                G_GNUC_UNUSED dsh_error *err)
{
    dsh_str blocks = dsh_json_member(message, "content");

    if (dsh_str_is(dsh_json_member(message, "role"), "\"assistant\""))
        write_assistant(data, encoded, blocks);
    else
        write_user(data, model, encoded, blocks);
    return 0;
}
