/* Images, kept in HOME/attachments under their SHA-256. A log holds only that name. */
#ifndef ATTACHMENTS_STORE_H
#define ATTACHMENTS_STORE_H

#include <dsh/images.h>
#include <dshlib.h>

enum {
    MAX_IMAGE_BYTES = 20 << 20
};

/* Reads an image from `fd`, or fails with errno's cause if that is negative. */
int store_read_fd(int fd, const char *name, dsh_buf *bytes, dsh_error *err);
int store_read(const dsh_ctx *ctx, const char *id, dsh_buf *bytes, dsh_error *err);
/* Both append {attachmentId, mediaType, bytes, width, height, name?}. */
void store_describe(dsh_str bytes, const char *id, const char *name, dsh_buf *json);
int store_add(const dsh_ctx *ctx, dsh_str bytes, const char *name, dsh_buf *json, dsh_error *err);

/* [start] Offers DSH_IMAGES_V1. */
void store_provide(dsh_ctx *ctx);

#endif
