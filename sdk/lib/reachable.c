#include <dsh/reach.h>
#include <dshlib/row.h>
#include <dshlib/space.h>

struct reachable {
    dsh_spaces_v1 table;
    dsh_ctx *ctx;
};

/* Declares `name` as the widest table that there is, held until the end of the scope. */
#define WIDEST(name, self)                                  \
    dsh_ctx *ctx = ((const struct reachable *)(self))->ctx; \
    DSH_ACQUIRE(dsh_reach_v1, reach, ctx, DSH_REACH_V1);    \
    const dsh_spaces_v1 *name = reach ? reach->files : ctx->service(ctx, DSH_SPACES_V1)

static int pass_resolve(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                        const char *path, dsh_access access, dsh_buf *real_path, dsh_error *err)
{
    WIDEST(spaces, self);

    return spaces->resolve(spaces, session, root, path, access, real_path, err);
}

static int pass_open(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                     const char *path, int flags, dsh_access access, dsh_buf *real_path,
                     dsh_error *err)
{
    WIDEST(spaces, self);

    return spaces->open(spaces, session, root, path, flags, access, real_path, err);
}

static int pass_check(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                      const char *real_path, dsh_access access, dsh_error *err)
{
    WIDEST(spaces, self);

    return spaces->check(spaces, session, root, real_path, access, err);
}

static int pass_protected_paths(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                                dsh_buf *json, dsh_error *err)
{
    WIDEST(spaces, self);

    return spaces->protected_paths(spaces, session, root, json, err);
}

const dsh_spaces_v1 *dsh_ctx_reachable(dsh_ctx *ctx)
{
    struct reachable *reachable = dsh_ctx_alloc(ctx, sizeof *reachable);

    *reachable =
        (struct reachable){{pass_resolve, pass_open, pass_check, pass_protected_paths}, ctx};
    return &reachable->table;
}
