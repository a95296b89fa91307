/* A file that the model has read is likely to be edited, so its server starts while it thinks. */
#include "lsp.h"
#include <dsh/lull.h>

struct warmer {
    struct lsp *lsp;
    dsh_projection *read; /* of char *: the path that was read last, until a lull takes it */
};

static void path_clear(void *path)
{
    g_free(*(char **)path);
}

static void note_read(void *data, dsh_call *call)
{
    const struct warmer *warmer = data;

    if (!call->session || !dsh_same(call->tool->name, "read_file"))
        return;
    DSH_PROJECT(char *, path, warmer->read, call->session, NULL);

    g_free(*path);
    *path = dsh_json_unquote(dsh_json_member(call->args, "path"));
}

static char *take_path(const struct warmer *warmer, dsh_session *session)
{
    DSH_PROJECT(char *, path, warmer->read, session, NULL);

    return g_steal_pointer(path);
}

/* The server is shown no file here: that waits for a call, which policy judges. */
static void warm_server(void *data, const dsh_turn *turn)
{
    const struct warmer *warmer = data;
    const char *root = turn->session->root(turn->session);
    g_autofree char *path = take_path(warmer, turn->session);
    g_autoptr(cJSON) kind = path ? kinds_find(&warmer->lsp->kinds, root, path) : NULL;
    LEASE(lease);

    if (kind)
        pool_lend(warmer->lsp->pool, kind, root, turn->cancel, &lease, &(dsh_error){0});
}

int warm_start(struct lsp *lsp, dsh_error *err)
{
    static const dsh_projection_type type = {.size = sizeof(char *), .clear = path_clear};
    static const dsh_tool_hooks hooks = {.outcome = note_read};
    static const dsh_lull_v1 lull = {.model_thinks = warm_server};
    struct warmer *warmer = dsh_ctx_alloc(lsp->ctx, sizeof *warmer);

    *warmer = (struct warmer){lsp, dsh_projection_new(lsp->ctx, &type)};
    dsh_ctx_listen(lsp->ctx, DSH_LULL_V1, &lull, warmer);
    return dsh_ctx_add_tool_hooks(lsp->ctx, &hooks, warmer, err);
}
