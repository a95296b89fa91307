#ifndef ATTACHMENTS_IMAGE_H
#define ATTACHMENTS_IMAGE_H

#include <dshlib.h>

struct image {
    const char *media_type; /* NULL if it is no PNG, JPEG, GIF or WebP */
    int64_t width, height;
};

/* Reads only the header: the bytes go to the provider as they are, and are never decoded here. */
struct image image_identify(dsh_str bytes);

#endif
