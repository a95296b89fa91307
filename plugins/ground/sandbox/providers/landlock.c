#include "../sandbox.h"

static int landlock_start(dsh_ctx *ctx, dsh_error *err)
{
    return sandbox_start(ctx, false, err);
}

DSH_PLUGIN(.id = "sandbox-landlock", .summary = "Confines commands with Landlock",
           .provides = DSH_LIST(DSH_SANDBOX_V1), .needs = DSH_LIST(DSH_PROCESS_V1, DSH_SPACES_V1),
           .critical = true, .start = landlock_start);
