/* Adds to a layer that a person also edits. A plugin that uses it links libfyaml. */
#ifndef DSHLIB_LAYER_H
#define DSHLIB_LAYER_H

#include <dshlib/row.h>

/* Appends `patch`, which is lines of YAML that start with "- ", to the text of the layer at `path`.
 * The layer's own lines and comments stay, and the new ones get its indent and its line ends. */
int dsh_layer_append(const char *path, dsh_buf *layer, dsh_str patch, dsh_error *err);

/* The row with that id, as the host describes it, or NULL. It and the next need
 * DSH_HOST_V1. */
cJSON *dsh_row_find(dsh_ctx *ctx, const char *id);
/* [blocks] Inserts a row in the home's layer, or sets keys of the one that `exists`, and starts it.
 * After a failure the layer is as it was. */
int dsh_row_save(dsh_ctx *ctx, const char *id, const char *plugin, const cJSON *config, bool exists,
                 dsh_error *err);

#endif
