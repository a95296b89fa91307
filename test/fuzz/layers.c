/* Any bytes as a layer fold into rows and problems. No library is loaded. */
#include "fold.h"
#include "fuzz.h"

void fuzz(dsh_str input)
{
    g_autofree char *path = g_build_filename(fuzz_home(), "layer.yml", NULL);
    const struct host_options options = {PREFIX, fuzz_home(), "base/core",
                                         .patches = DSH_LIST(path)};

    g_file_set_contents_full(path, input.ptr, (gssize)input.len, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    fold_free(fold_layers(&options, NULL, NULL));
}
