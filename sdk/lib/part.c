#include <dlfcn.h>
#include <dshlib.h>

const void *dsh_ctx_load_part(const dsh_ctx *ctx, const char *file, const char *symbol,
                              dsh_error *err)
{
    g_autofree char *path = g_build_filename(ctx->lib_dir, file, NULL);
    /* The part is linked to bind at once by itself. This spares its system libraries. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *found = library ? dlsym(library, symbol) : NULL;

    if (!found)
        dsh_error_set(err, DSH_E_CONFIG, "cannot load a part of row '%s': %s; install dshc again",
                      ctx->row, dlerror());
    if (library)
        dlclose(library);
    return found;
}
