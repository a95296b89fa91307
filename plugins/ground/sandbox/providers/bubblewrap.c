#include "../sandbox.h"

static int bubblewrap_start(dsh_ctx *ctx, dsh_error *err)
{
    return sandbox_start(ctx, true, err);
}

DSH_PLUGIN(.id = "sandbox-bubblewrap",
           .summary = "Confines commands with bubblewrap, or with Landlock where that cannot run",
           .provides = DSH_LIST(DSH_SANDBOX_V1), .needs = DSH_LIST(DSH_PROCESS_V1, DSH_SPACES_V1),
           .critical = true, .start = bubblewrap_start);
