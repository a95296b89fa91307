/* Records the space's files around each call that can change them, so that a turn can be undone.
 *
 * From the ground up: version.c and store.c keep bytes; ignore.c, mirror.c, sweep.c and scan.c find
 * what has changed, and branch.c what git has done; company.c, secrets.c and record.c write the
 * ledger, and ledger.c and patches.c read it; moved.c, journal.c and revert.c take changes back;
 * undo.c and diff.c are the commands. */
#include "checkpoints.h"

static int checkpoints_start(dsh_ctx *ctx, dsh_error *err)
{
    struct checkpoints *checkpoints = dsh_ctx_alloc(ctx, sizeof *checkpoints);

    *checkpoints = (struct checkpoints){ctx, dsh_json_int(dsh_ctx_config(ctx), "max_mb", 0) << 20,
                                        .lock = PTHREAD_MUTEX_INITIALIZER};
    company_start(checkpoints);
    if (record_start(checkpoints, err) < 0 ||
        dsh_ctx_add_commands(ctx, &undo_command, 1, checkpoints, err) < 0 ||
        dsh_ctx_add_commands(ctx, &redo_command, 1, checkpoints, err) < 0 ||
        dsh_ctx_add_commands(ctx, &diff_command, 1, checkpoints, err) < 0)
        return -1;
    journal_settle_all(ctx);
    return 0;
}

static const char config_schema[] =
    DSH_JSON({"type": "object", "properties": {
    "max_mb": {"type": "integer", "minimum": 1, "maximum": 1000000, "default": 2048,
        "description": "The most that a session keeps of changed files, and also of its copy of the space. The oldest turns go first."}}});

DSH_PLUGIN(.id = "checkpoints",
           .summary = "Records what each turn changes in the space, and undoes it",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SESSIONS_V1, DSH_SPACES_V1, DSH_GIT_V1, DSH_AGENT_V1,
                             DSH_ASKS_V1, DSH_COMMANDS_V1),
           .uses = DSH_LIST(DSH_PERMISSIONS_V1), .config_schema = config_schema, .critical = true,
           .start = checkpoints_start);
