#include "provider-private.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"
#define IMAGE_NOT_SHOWN "[An image is attached here, but this model cannot see it.]"

enum {
    MAX_TOOL_NAME = 64
};

/* What stands between a string's quotes; nothing if it is no string. */
static dsh_str inside(dsh_str string)
{
    if (string.len < 2 || *string.ptr != '"')
        return dsh_str_of("");
    return (dsh_str){string.ptr + 1, string.len - 2};
}

bool dsh_block_is(dsh_str block, const char *type)
{
    return dsh_str_is(inside(dsh_json_member(block, "type")), type);
}

bool dsh_blocks_have(dsh_str blocks, const char *type)
{
    DSH_EACH_BLOCK(block, blocks)
        if (dsh_block_is(block.value, type))
            return true;
    return false;
}

void dsh_wire_begin(dsh_buf *out)
{
    dsh_buf_add(out, (dsh_str){(const char[]){',', ITEM_MARK}, 2});
}

dsh_str dsh_wire_last(const dsh_buf *out, const char *start)
{
    const char *mark = out->len ? memrchr(out->ptr, ITEM_MARK, out->len) : NULL;

    if (!mark || strncmp(mark + 1, start, strlen(start)) != 0)
        return dsh_str_of("");
    return (dsh_str){mark + 1, (size_t)(out->ptr + out->len - mark - 1)};
}

void dsh_wire_drop_last(dsh_buf *out)
{
    dsh_buf_set_len(out, out->len - dsh_wire_last(out, "").len - strlen(",\n"));
}

void dsh_wire_join(dsh_buf *out, const char *start)
{
    if (dsh_wire_last(out, start).len) {
        dsh_buf_set_len(out, out->len - strlen("]}"));
        return;
    }
    dsh_wire_begin(out);
    dsh_buf_puts(out, start);
}

bool dsh_wire_joined(dsh_buf *out, dsh_str blocks, const char *type, const char *fallback)
{
    dsh_buf_putc(out, '"');
    size_t start = out->len;
    bool goes_on = false; /* reasoning can come in the middle of a sentence */

    DSH_EACH_BLOCK(block, blocks) {
        dsh_str kind = inside(dsh_json_member(block.value, "type")), text = {0};

        if (dsh_str_is(kind, type))
            text = inside(dsh_json_member(block.value, "text"));
        else if (dsh_same(type, "text") && dsh_str_is(kind, "image"))
            text = dsh_str_of(IMAGE_NOT_SHOWN);
        if (text.len && out->len > start && !goes_on)
            dsh_buf_puts(out, "\\n");
        if (text.len)
            dsh_buf_add(out, text);
        goes_on = dsh_str_is(kind, "reasoning");
    }
    bool any = out->len > start;

    if (!any)
        dsh_buf_puts(out, fallback);
    dsh_buf_putc(out, '"');
    return any;
}

bool dsh_wire_shows_images(const dsh_encoder *encoder, dsh_str blocks)
{
    return dsh_blocks_have(blocks, "image") &&
           provider_takes_images(encoder->provider, encoder->model->id);
}

bool dsh_wire_has_text(dsh_str string)
{
    dsh_str text = inside(string);

    for (size_t at = 0; at < text.len; at++) {
        if (text.ptr[at] == '\\' && strchr("nrt", text.ptr[at + 1]))
            at++;
        else if (text.ptr[at] != ' ')
            return true;
    }
    return false;
}

void provider_write_text_part(const dsh_provider *provider, dsh_buf *out, const char *text)
{
    dsh_jsonf(out, "{'type':%s,'text':%s}", provider->protocol->text_part, text);
}

/* Which images a request carries depends on those that follow, so only a mark is written here. */
static void write_image(const dsh_encoder *encoder, dsh_str block)
{
    dsh_str id = inside(dsh_json_member(dsh_json_member(block, "attachment"), "attachmentId"));

    if (provider_takes_images(encoder->provider, encoder->model->id))
        dsh_jsonf(encoder->out, "\1%.*s\1", DSH_STR_ARG(id));
    else
        provider_write_text_part(encoder->provider, encoder->out, IMAGE_NOT_SHOWN);
}

void dsh_wire_parts(const dsh_encoder *encoder, dsh_str blocks, const char *fallback)
{
    dsh_buf *out = encoder->out;
    size_t start = out->len;

    DSH_EACH_BLOCK(block, blocks) {
        dsh_str text = dsh_json_member(block.value, "text");

        if (dsh_block_is(block.value, "image"))
            write_image(encoder, block.value);
        else if (dsh_block_is(block.value, "text") && dsh_wire_has_text(text))
            dsh_jsonf(out, "{'type':%s,'text':%p}", encoder->provider->protocol->text_part, &text);
    }
    if (out->len == start && fallback)
        provider_write_text_part(encoder->provider, out, fallback);
}

dsh_str dsh_wire_opaque(const dsh_encoder *encoder, dsh_str block)
{
    dsh_str opaque = dsh_json_member(block, "opaque");
    g_autofree char *origin =
        opaque.len ? provider_origin(encoder->provider, encoder->model->id) : NULL;

    if (!origin || !dsh_str_is(inside(dsh_json_member(opaque, "origin")), origin))
        return dsh_str_of("");
    return dsh_json_member(opaque, "data");
}

void dsh_wire_optional(dsh_buf *out, dsh_str bytes)
{
    if (!bytes.len)
        return;
    dsh_buf_putc(out, OPTIONAL_MARK);
    dsh_buf_add(out, bytes);
    dsh_buf_putc(out, OPTIONAL_MARK);
}

dsh_wire_call dsh_wire_call_of(dsh_str block)
{
    g_autofree char *name = dsh_json_unquote(dsh_json_member(block, "name"));
    g_autofree char *text = dsh_json_unquote(dsh_json_member(block, "arguments"));
    bool usable =
        text && dsh_json_check(dsh_str_of(text), NULL) == 0 && text[strspn(text, " \t\r\n")] == '{';

    return (dsh_wire_call){
        .id = dsh_json_unquote(dsh_json_member(block, "id")) ?: g_strdup(""),
        .name = g_strcanon(g_strndup(name && *name ? name : "unnamed", MAX_TOOL_NAME),
                           NAME_CHARACTERS, '_'),
        .arguments = usable ? g_steal_pointer(&text) : g_strdup("{}"),
    };
}

void dsh_wire_call_clear(dsh_wire_call *call)
{
    g_free(call->id);
    g_free(call->name);
    g_free(call->arguments);
}

char *dsh_wire_alias(const char *id, size_t length)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id ?: "", -1);

    return g_strndup(hash, length);
}
