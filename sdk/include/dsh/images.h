/* Stored images, in a size that a model takes. */
#ifndef DSH_IMAGES_H
#define DSH_IMAGES_H

#include <dsh/base.h>

typedef struct dsh_image_limits {
    int64_t max_side; /* in pixels */
    int64_t max_bytes;
} dsh_image_limits;

#define DSH_IMAGES_V1 "dsh.images/1"
typedef struct dsh_images_v1 dsh_images_v1;
struct dsh_images_v1 {
    /* [blocks] Appends the image with that attachment id, scaled down if it is past a limit. The
     * same limits always give the same bytes. Returns its media type, which is static. */
    const char *(*fit)(const dsh_images_v1 *self, const char *id, const dsh_image_limits *limits,
                       dsh_cancel *cancel, dsh_buf *bytes, dsh_error *err);
    /* Stores an image, and appends {attachmentId, mediaType, bytes, width, height, name?}. It fails
     * if a filter refuses images. Codes: not_an_image, too_large. */
    int (*keep)(const dsh_images_v1 *self, dsh_str bytes, const char *name, dsh_buf *json,
                dsh_error *err);
};

#endif
