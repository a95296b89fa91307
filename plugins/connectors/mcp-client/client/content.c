/* A server's content, as a model reads it. */
#include "server.h"

enum {
    MAX_IMAGES = 8 /* of one result */
};

static int keep_image(struct content *content, dsh_str bytes, dsh_error *err)
{
    DSH_ACQUIRE(dsh_images_v1, images, content->ctx, DSH_IMAGES_V1);
    DSH_BUF(attachment);

    if (!images)
        return dsh_fail(err, DSH_E_CONFIG, "no row stores images");
    if (content->image_count == MAX_IMAGES)
        return dsh_fail(err, "too_large", "a result can show %d images", MAX_IMAGES);
    if (images->keep(images, bytes, NULL, &attachment, err) < 0)
        return -1;
    dsh_jsonf(&content->images, "%p", &attachment.str);
    content->image_count++;
    return 0;
}

static void add_bytes(struct content *content, const char *kind, const char *type,
                      const char *base64)
{
    size_t size;
    g_autofree char *bytes = (char *)g_base64_decode(base64, &size);
    dsh_error why;

    if (g_str_has_prefix(type, "image/") && !strstr(type, "svg")) {
        if (keep_image(content, (dsh_str){bytes, size}, &why) == 0)
            dsh_buf_printf(&content->text, "[image %s]", type);
        else
            dsh_buf_printf(&content->text, "[image %s, not shown: %s]", type, why.message);
    } else if (!dsh_same(kind, "audio") && g_utf8_validate_len(bytes, size, NULL)) {
        dsh_buf_add(&content->text, (dsh_str){bytes, size});
    } else {
        dsh_buf_printf(&content->text, "[%s %s of %zu bytes, not shown]", kind, type, size);
    }
}

void content_add(struct content *content, const cJSON *block)
{
    const cJSON *inner = dsh_json_get(block, "resource") ?: block;
    const char *kind = dsh_json_string(block, "type", "resource");
    const char *text = dsh_json_string(inner, "text", NULL);
    const char *bytes = dsh_json_string(inner, "data", dsh_json_string(inner, "blob", NULL));
    const char *about = dsh_json_string(inner, "description", dsh_json_string(inner, "name", ""));

    dsh_buf_puts(&content->text, content->text.len ? "\n" : "");
    if (text)
        dsh_buf_puts(&content->text, text);
    else if (bytes)
        add_bytes(content, kind, dsh_json_string(inner, "mimeType", "data"), bytes);
    else
        dsh_buf_printf(&content->text, "[%s %s%s%s]", kind, dsh_json_string(inner, "uri", ""),
                       *about ? ": " : "", about);
}

void content_write(const struct content *content, dsh_buf *value)
{
    dsh_jsonf(value, "{'text':%s", content->text.len ? content->text.ptr : "");
    if (content->images.len)
        dsh_jsonf(value, "'attachment':[%p]", &content->images.str);
}

void content_clear(struct content *content)
{
    dsh_buf_free(&content->text);
    dsh_buf_free(&content->images);
}

/* Servers are asked to repeat their data as text, and then once is enough. Their SDKs put data that
 * is no object under a key. */
static bool repeats(const char *said, dsh_str structured)
{
    g_autoptr(cJSON) data = dsh_json_tree(structured);
    g_autoptr(cJSON) text = dsh_json_parse(dsh_str_of(said), NULL);
    const cJSON *wrapped = cJSON_GetArraySize(data) == 1 ? data->child : NULL;

    return dsh_same(said, cJSON_GetStringValue(wrapped)) || cJSON_Compare(text, data, true) ||
           (wrapped && cJSON_Compare(text, dsh_json_get(data, "result"), true));
}

void content_render(dsh_str value, dsh_buf *text)
{
    g_autofree char *said = dsh_json_unquote(dsh_json_member(value, "text")) ?: g_strdup("");
    dsh_str structured = dsh_json_member(value, "structured");

    dsh_buf_puts(text, *said || structured.len ? said : "(no content)");
    if (!structured.len || repeats(said, structured))
        return;
    dsh_buf_puts(text, *said ? "\n" : "");
    dsh_json_compact(text, structured);
}
