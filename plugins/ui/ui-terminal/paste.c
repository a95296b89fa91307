/* A long paste, or the path of an image, stands in the composer as one chip. */
#include "app.h"
#include <fcntl.h>

enum {
    LONG_LINES = 8,
    LONG_BYTES = 1000,
    IMAGE_BYTES = 20 << 20,
};

/* A file manager drops a path in quotes, with backslashes, or as a URL. */
static char *path_in(const struct app *app, const char *pasted)
{
    g_autofree char *bare = g_strstrip(g_strdup(pasted));
    g_autofree char *unquoted = g_shell_unquote(bare, NULL);
    g_autofree char *of_url = g_filename_from_uri(bare, NULL, NULL);

    for (const char *const *name = DSH_LIST(bare, of_url ?: unquoted); *name; name++) {
        char *path = dsh_path_expand(*name, app->desk.root);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return path;
        g_free(path);
    }
    return NULL;
}

static char *image_in(const struct app *app, const char *pasted)
{
    bool names_one =
        strlen(pasted) < PATH_MAX &&
        g_regex_match_simple("\\.(png|jpe?g|gif|webp)['\"]?\\s*$", pasted, G_REGEX_CASELESS, 0);

    return names_one ? path_in(app, pasted) : NULL;
}

void paste_take(struct app *app, const char *pasted)
{
    DSH_BUF(text);

    field_clean(pasted, true, &text);
    int lines = dsh_text_line_at(text.str, text.len - (text.len > 0));
    g_autofree char *image = lines == 1 ? image_in(app, text.ptr) : NULL;
    g_autofree char *name = image ? g_path_get_basename(image) : NULL;
    DSH_BUF(label);

    if (image)
        style(&label, "[Image: %s]", name);
    else if (lines > LONG_LINES)
        style(&label, "[Pasted: %ld lines]", (long)lines);
    else if (text.len > LONG_BYTES)
        style(&label, "[Pasted: %ld characters]", g_utf8_strlen(text.ptr, -1));
    if (label.len)
        field_add_chip(&app->composer.field, label.ptr, text.ptr, image);
    else
        field_replace(&app->composer.field, 0, text.ptr);
}

void paste_stored_image(struct app *app, const cJSON *attachment)
{
    DSH_BUF(label);
    DSH_BUF(json);

    style(&label, "[Image: %s]", dsh_json_string(attachment, "name", ""));
    dsh_json_print(&json, attachment);
    field_add_chip(&app->composer.field, label.ptr, "", json.ptr);
}

static int read_image(const char *path, dsh_buf *bytes, dsh_error *err)
{
    DSH_CLEANUP(dsh_fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0 || dsh_fd_read(fd, IMAGE_BYTES, bytes) < 0)
        return dsh_fail_errno(err, "cannot attach '%s'", path);
    return 0;
}

int paste_write_images(const struct field *field, dsh_buf *json, dsh_error *err)
{
    dsh_jsonf(json, "[");
    for (const char *at = field->text->str; *at; at = g_utf8_next_char(at)) {
        const struct chip *chip = field_chip(field, at);
        DSH_BUF(bytes);

        if (!chip || !chip->image)
            continue;
        if (!g_path_is_absolute(chip->image)) {
            dsh_jsonf(json, "%p", &(dsh_str){chip->image, strlen(chip->image)});
            continue;
        }
        if (read_image(chip->image, &bytes, err) < 0)
            return -1;
        g_autofree char *name = g_path_get_basename(chip->image);
        g_autofree char *data = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

        dsh_jsonf(json, "{'name':%s,'data':%s}", name, data);
    }
    dsh_jsonf(json, "]");
    return 0;
}
