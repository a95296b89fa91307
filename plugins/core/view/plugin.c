/* Turns a session's events into what a person sees.
 *
 * From the ground up: block.c sets members; call.c and remark.c make blocks; reader.c decides which
 * block an event belongs to; page.c reads part of a log, and watch.c follows its end. */
#include "view.h"
#include <dsh/prices.h>

static int view_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct view *view = dsh_ctx_alloc(ctx, sizeof *view);

    *view = (struct view){
        .table = {page_write, page_write_whole, watch_begin, watch_briefly, watch_end},
        .ctx = ctx,
        .transcript = ctx->service(ctx, DSH_TRANSCRIPT_V1),
        .started_at = dsh_unix_ms(),
        .lock = PTHREAD_MUTEX_INITIALIZER};
    watches_start(view);
    ctx->provide(ctx, DSH_VIEW_V1, view);
    return 0;
}

DSH_PLUGIN(.id = "view", .summary = "Works out the blocks that every front end draws",
           .provides = DSH_LIST(DSH_VIEW_V1), .needs = DSH_LIST(DSH_TRANSCRIPT_V1),
           .uses = DSH_LIST(DSH_PRICES_V1), .resident = true, .start = view_start);
