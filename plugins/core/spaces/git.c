#include "git.h"
#include "path.h"
#include <dshlib/git.h>

/* What lies in a listed folder, as a repository's own config does, needs no entry of its own. One
 * outside the root counts too: a submodule may take its hooks from the project around it. */
static void add_control(GPtrArray *paths, const char *root, const char *path)
{
    g_autofree char *real = path_resolve("/", path);

    for (guint i = 0; real && i < paths->len; i++)
        if (dsh_path_within(real, paths->pdata[i]))
            return;
    if (real && (dsh_same(real, root) || !dsh_path_within(root, real)))
        g_ptr_array_add(paths, g_steal_pointer(&real));
}

int git_add_paths(GPtrArray *paths, dsh_ctx *ctx, const char *root, dsh_error *err)
{
    const dsh_git_v1 *git = ctx->service(ctx, DSH_GIT_V1);
    dsh_error why;
    DSH_OP(op, ctx, ctx->stopping, &why);
    const dsh_git_controls *controls = git->controls(git, op, root);

    if (!controls)
        return dsh_fail(err, DSH_E_CONFIG,
                        "nothing can be written until git can read its config, which may name "
                        "files to protect: %s",
                        why.message);
    DSH_EACH(folder, controls->git_dirs)
        paths_add(paths, "/", *folder);
    DSH_EACH(folder, controls->hooks) {
        add_control(paths, root, *folder);
        paths_add_linked(paths, *folder);
    }
    DSH_EACH(file, controls->files)
        add_control(paths, root, *file);
    return 0;
}
