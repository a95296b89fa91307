#include "kit.h"

static int kit_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_command_v1 *const commands[] = {&new_command, &check_command,  &probe_command,
                                              &add_command, &remove_command, &catalog_command};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (dsh_ctx_add_commands(ctx, commands[i], 1, ctx, err) < 0)
            return -1;
    return 0;
}

/* It needs only the host, so that a broken plugin can be removed whatever else it broke. */
DSH_PLUGIN(.id = "plugin-kit", .summary = "Creates, checks, installs and removes plugins",
           .needs = DSH_LIST(DSH_HOST_V1),
           .uses = DSH_LIST(DSH_PROCESS_V1, DSH_TOOLS_V1, DSH_COMMANDS_V1), .start = kit_start);
