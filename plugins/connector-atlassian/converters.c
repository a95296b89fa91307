/* The Markdown converters are a library of their own, loaded on first use. */
#include "atlassian.h"
#include <dlfcn.h>

const struct markup *markup_load(const dsh_ctx *ctx, dsh_error *err)
{
    g_autofree char *path = g_build_filename(ctx->lib_dir, MARKUP_LIBRARY, NULL);
    /* It is linked to stay loaded, so every call after the first only finds it. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct markup *markup = library ? dlsym(library, MARKUP_SYMBOL) : NULL;

    if (!markup)
        dsh_error_set(err, DSH_E_CONFIG, "cannot load the Markdown converters: %s", dlerror());
    if (library)
        dlclose(library);
    return markup;
}
