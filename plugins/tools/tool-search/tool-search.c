/* grep and glob, on ripgrep. */
#include "search.h"
#include <dsh/reach.h>

static int check_run(void *data, dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    DSH_BUF(path);
    dsh_error why;

    if (find_ripgrep(data, call->cwd, &path, &why) < 0)
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':'install ripgrep'}", why.message);
    else
        dsh_jsonf(result, "{'status':'ok','message':%s}", path.ptr);
    return 0;
}

static int search_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 check = {"check search", "Check that ripgrep is installed",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};
    static const dsh_tool_face_v1 faces[] = {{"grep", "search", "Search", "pattern", NULL},
                                             {"glob", "search", "Find files", "pattern", NULL}};
    struct search *search = dsh_ctx_alloc(ctx, sizeof *search);

    *search = (struct search){ctx, ctx->service(ctx, DSH_PROCESS_V1), dsh_ctx_reachable(ctx)};
    if (dsh_ctx_add_faces(ctx, faces, G_N_ELEMENTS(faces), err) < 0 ||
        dsh_ctx_add_tools(ctx, &grep_tool, 1, search, err) < 0 ||
        dsh_ctx_add_tools(ctx, &glob_tool, 1, search, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &check, 1, search, err);
}

DSH_PLUGIN(.id = "tool-search", .summary = "Finds text and files in the space",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_PROCESS_V1, DSH_SPACES_V1),
           .uses = DSH_LIST(DSH_REACH_V1), .start = search_start);
