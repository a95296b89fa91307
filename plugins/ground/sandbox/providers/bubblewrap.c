#include "../sandbox.h"

static int bubblewrap_start(dsh_ctx *ctx, dsh_error *err)
{
    return sandbox_start(ctx, true, err);
}

DSH_PLUGIN(.id = "sandbox-bubblewrap",
           .summary = "Confines commands with bubblewrap, or with Landlock where that cannot run",
           SANDBOX_SERVICES, .start = bubblewrap_start);
