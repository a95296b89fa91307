#ifndef ATTACHMENTS_IMAGE_H
#define ATTACHMENTS_IMAGE_H

#include <dshlib.h>

struct image {
    const char *media_type; /* NULL if it is no PNG, JPEG, GIF or WebP */
    int64_t width, height;
};

/* Reads only the header. Only dshc-scale, in a process of its own, decodes an image. */
struct image image_identify(dsh_str bytes);

#endif
