#include "../sandbox.h"

static int landlock_start(dsh_ctx *ctx, dsh_error *err)
{
    return sandbox_start(ctx, false, err);
}

DSH_PLUGIN(.id = "sandbox-landlock", .summary = "Confines commands with Landlock", SANDBOX_SERVICES,
           .start = landlock_start);
