#include "store.h"
#include "image.h"
#include <dshlib/process.h>
#include <errno.h>
#include <fcntl.h>

enum {
    SCALE_TIMEOUT_MS = 60000
};

struct images {
    dsh_images_v1 api;
    dsh_ctx *ctx;
};

static int store_check_size(size_t bytes, dsh_error *err)
{
    if (bytes > MAX_IMAGE_BYTES)
        return dsh_fail(err, "too_large", "an image can have at most 20 MiB; scale it down");
    return 0;
}

int store_read_fd(int fd, const char *name, dsh_buf *bytes, dsh_error *err)
{
    if (fd >= 0 && dsh_fd_read(fd, MAX_IMAGE_BYTES, bytes) == 0)
        return 0;
    return errno == EFBIG ? store_check_size(SIZE_MAX, err)
                          : dsh_fail_errno(err, "cannot read '%s'", name);
}

int store_read(const dsh_ctx *ctx, const char *id, dsh_buf *bytes, dsh_error *err)
{
    if (!g_ascii_isalnum(*id) || strchr(id, '/'))
        return dsh_fail(err, "not_found", "there is no attachment '%s'", id);
    g_autofree char *path = g_build_filename(ctx->home, "attachments", id, NULL);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    return store_read_fd(fd, id, bytes, err);
}

static int scale(dsh_ctx *ctx, const dsh_image_limits *limits, dsh_cancel *cancel, dsh_buf *bytes,
                 dsh_error *err)
{
    DSH_ACQUIRE(dsh_process_v1, process, ctx, DSH_PROCESS_V1);
    g_autofree char *program = g_build_filename(ctx->lib_dir, "dshc-scale", NULL);
    g_autofree char *side = g_strdup_printf("%ld", limits->max_side);
    g_autofree char *size = g_strdup_printf("%ld", limits->max_bytes);
    const dsh_process_spec spec = {.argv = DSH_LIST(program, side, size),
                                   .env = DSH_LIST("G_SLICE=always-malloc"),
                                   .timeout_ms = SCALE_TIMEOUT_MS};
    DSH_OUTPUT(output, (size_t)limits->max_bytes);

    if (!process)
        return dsh_fail(err, DSH_E_CONFIG,
                        "it is too large, and scaling it needs the row 'process'");
    if (process->run(process, &spec, bytes->str, cancel, &output, err) < 0)
        return -1;
    if (output.exit.code != 0 || output.exit.truncated || !output.out.len)
        return dsh_fail(err, "not_an_image", "it is too large, and cannot be scaled down: %s",
                        output.err.ptr);
    dsh_buf_set_len(bytes, 0);
    dsh_buf_add(bytes, output.out.str);
    return 0;
}

/* A scaled copy is kept beside the image, so that every request carries the same bytes. */
static int read_fitted(dsh_ctx *ctx, const char *id, const dsh_image_limits *limits,
                       dsh_cancel *cancel, dsh_buf *bytes, dsh_error *err)
{
    g_autofree char *copy = g_strdup_printf("%s.%ld-%ld", id, limits->max_side, limits->max_bytes);
    g_autofree char *path = g_build_filename(ctx->home, "attachments", copy, NULL);

    if (store_read(ctx, copy, bytes, NULL) == 0)
        return 0;
    if (store_read(ctx, id, bytes, err) < 0)
        return -1;
    struct image image = image_identify(bytes->str);

    if ((int64_t)bytes->len <= limits->max_bytes &&
        MAX(image.width, image.height) <= limits->max_side)
        return 0;
    if (scale(ctx, limits, cancel, bytes, err) < 0)
        return -1;
    /* Without the copy, the next request only scales the image again. */
    dsh_file_save(path, bytes->str, NULL);
    return 0;
}

void store_describe(dsh_str bytes, const char *id, const char *name, dsh_buf *json)
{
    struct image image = image_identify(bytes);

    dsh_jsonf(json, "{'attachmentId':%s,'mediaType':%s,'bytes':%zu,'width':%ld,'height':%ld", id,
              image.media_type, bytes.len, image.width, image.height);
    if (name)
        dsh_jsonf(json, "'name':%s", name);
    dsh_jsonf(json, "}");
}

int store_add(const dsh_ctx *ctx, dsh_str bytes, const char *name, dsh_buf *json, dsh_error *err)
{
    if (store_check_size(bytes.len, err) < 0)
        return -1;
    if (!image_identify(bytes).media_type)
        return dsh_fail(err, "not_an_image", "'%s' is no PNG, JPEG, GIF or WebP image",
                        name ?: "the attachment");
    g_autofree char *id =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.ptr, bytes.len);
    g_autofree char *path = g_build_filename(ctx->home, "attachments", id, NULL);

    store_describe(bytes, id, name, json);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? 0 : dsh_file_save(path, bytes, err);
}

static int ask_filters(dsh_ctx *ctx, const char *id, dsh_error *err)
{
    DSH_BUF(attachment);

    dsh_jsonf(&attachment, "{'attachmentId':%s}", id);
    return dsh_filter_json(ctx, DSH_TEXT_MESSAGE, &attachment, err) < 0 ? -1 : 0;
}

static int images_keep(const dsh_images_v1 *self, dsh_str bytes, const char *name, dsh_buf *json,
                       dsh_error *err)
{
    dsh_ctx *ctx = ((const struct images *)self)->ctx;

    if (!image_identify(bytes).media_type)
        return dsh_fail(err, "not_an_image", "it is no image");
    return ask_filters(ctx, "", err) ?: store_add(ctx, bytes, name, json, err);
}

static const char *images_fit(const dsh_images_v1 *self, const char *id,
                              const dsh_image_limits *limits, dsh_cancel *cancel, dsh_buf *bytes,
                              dsh_error *err)
{
    dsh_ctx *ctx = ((const struct images *)self)->ctx;
    DSH_BUF(fitted);

    /* A filter may have come to refuse images since this one entered its session. */
    if (ask_filters(ctx, id, err) < 0 || read_fitted(ctx, id, limits, cancel, &fitted, err) < 0)
        return NULL;
    const char *media_type = image_identify(fitted.str).media_type;

    if (media_type)
        dsh_buf_add(bytes, fitted.str);
    else
        dsh_error_set(err, "not_an_image", "the attachment '%s' is no image", id);
    return media_type;
}

void store_provide(dsh_ctx *ctx)
{
    struct images *images = dsh_ctx_alloc(ctx, sizeof *images);

    *images = (struct images){{images_fit, images_keep}, ctx};
    ctx->provide(ctx, DSH_IMAGES_V1, &images->api);
}
