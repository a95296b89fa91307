/* The library's one export. */
#include "markup.h"

__attribute__((visibility("default"))) const struct markup atlassian_markup = {
    .adf_write = adf_write,
    .wiki_write = wiki_write,
    .storage_write = storage_write,
    .adf_read = adf_read,
    .wiki_read = wiki_read,
    .storage_read = storage_read,
    .storage_splice = storage_splice,
    .storage_append = storage_append,
};
