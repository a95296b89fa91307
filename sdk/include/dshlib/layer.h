/* Adds to a layer that a person also edits. A plugin that uses it links libfyaml. */
#ifndef DSHLIB_LAYER_H
#define DSHLIB_LAYER_H

#include <dshlib/text.h>

/* Appends `patch`, which is lines of YAML that start with "- ", to the text of the layer at `path`.
 * The layer's own lines and comments stay, and the new ones get its indent and its line ends. */
int dsh_layer_append(const char *path, dsh_buf *layer, dsh_str patch, dsh_error *err);

#endif
