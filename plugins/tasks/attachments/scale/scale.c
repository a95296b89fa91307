/* dshc-scale MAX_SIDE MAX_BYTES: writes the image on stdin to stdout, within those limits. */
#include <dshlib.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 64 << 20,
    MAX_PIXELS = 200 * 1000 * 1000,
    LEAST_SIDE = 8,
    WHITE = 0xffffff,
};

struct wish {
    int side;
    bool too_large;
};

static void choose_size(GdkPixbufLoader *loader, int width, int height, void *data)
{
    struct wish *wish = data;
    double scale = (double)wish->side / MAX(width, height);

    wish->too_large = (int64_t)width * height > MAX_PIXELS;
    if (wish->too_large)
        gdk_pixbuf_loader_set_size(loader, 0, 0);
    else if (scale < 1)
        gdk_pixbuf_loader_set_size(loader, MAX((int)(width * scale + 0.5), 1),
                                   MAX((int)(height * scale + 0.5), 1));
}

/* A photo may lie on its side, with only a tag to say so, and that tag is not written again. */
static GdkPixbuf *load(dsh_str bytes, int side, GError **error)
{
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    struct wish wish = {.side = side};

    g_signal_connect(loader, "size-prepared", G_CALLBACK(choose_size), &wish);
    if (gdk_pixbuf_loader_write(loader, (const guchar *)bytes.ptr, bytes.len, error) &&
        gdk_pixbuf_loader_close(loader, error) && gdk_pixbuf_loader_get_pixbuf(loader))
        return gdk_pixbuf_apply_embedded_orientation(gdk_pixbuf_loader_get_pixbuf(loader));
    if (wish.too_large) {
        g_clear_error(error);
        g_set_error(error, GDK_PIXBUF_ERROR, 0, "it has more than %d pixels", MAX_PIXELS);
    }
    return NULL;
}

static GBytes *encode(GdkPixbuf *image, bool lossy)
{
    char *bytes = NULL;
    gsize length = 0;

    if (lossy)
        gdk_pixbuf_save_to_buffer(image, &bytes, &length, "jpeg", NULL, "quality", "85", NULL);
    else
        gdk_pixbuf_save_to_buffer(image, &bytes, &length, "png", NULL, NULL);
    return g_bytes_new_take(bytes, length);
}

/* Text in a screenshot stays sharper as PNG, so JPEG comes second, and a smaller size last. */
static GBytes *fit(GdkPixbuf *image, bool is_photo, size_t max_bytes)
{
    int width = gdk_pixbuf_get_width(image), height = gdk_pixbuf_get_height(image);
    GBytes *encoded = is_photo ? NULL : encode(image, false);

    while (!encoded || (g_bytes_get_size(encoded) > max_bytes && MAX(width, height) > LEAST_SIDE)) {
        g_autoptr(GdkPixbuf) opaque = gdk_pixbuf_composite_color_simple(
            image, width, height, GDK_INTERP_BILINEAR, 255, 8, WHITE, WHITE);

        g_bytes_unref(encoded);
        encoded = encode(opaque, true);
        width = MAX(width * 3 / 4, 1);
        height = MAX(height * 3 / 4, 1);
    }
    return encoded;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    DSH_BUF(input);

    if (argc != 3 || dsh_fd_read(STDIN_FILENO, MAX_INPUT_BYTES, &input) < 0)
        return 2;
    int side = (int)MIN(g_ascii_strtoull(argv[1], NULL, 10), G_MAXINT);
    g_autoptr(GdkPixbuf) image = load(input.str, side, &error);

    if (!image) {
        fputs(error ? error->message : "it holds no picture", stderr);
        return 1;
    }
    g_autoptr(GBytes) scaled =
        fit(image, g_str_has_prefix(input.ptr, "\xFF\xD8"), g_ascii_strtoull(argv[2], NULL, 10));

    return dsh_fd_write(STDOUT_FILENO,
                        (dsh_str){g_bytes_get_data(scaled, NULL), g_bytes_get_size(scaled)}) < 0;
}
