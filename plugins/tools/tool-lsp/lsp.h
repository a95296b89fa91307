/* What the parts of the plugin share. */
#ifndef LSP_H
#define LSP_H

#include "kinds.h"
#include "pool.h"
#include <dshlib/space.h>

struct lsp {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces;
    struct kinds kinds;
    struct pool *pool;
    int64_t diagnostics_ms;

    pthread_mutex_t lock;
    GHashTable *offers; /* by session: whether its model has the tool */
    GHashTable *edits;  /* by call: the file as it was before */
};

/* sight.c: what a call may be shown. */

/* Whether read_file could read a real path without asking. */
bool sight_admits(const struct lsp *lsp, dsh_call *call, const char *real);
/* Appends the text of a file that the call may see. */
int sight_read(const struct lsp *lsp, dsh_call *call, const char *real, dsh_buf *text,
               dsh_error *err);
/* Whether a server's prose may be shown. It can quote any file that the server can read, so no
 * rule may hold one back. False too if `cancel` fires. */
bool sight_admits_prose(const struct lsp *lsp, dsh_call *call, dsh_cancel *cancel);
/* Appends text for the model, filtered whole and then cut to `max` bytes. */
void sight_quote(const struct lsp *lsp, const char *text, size_t max, dsh_buf *out);

/* query.c: the tool. */
int query_prepare(void *data, dsh_call *call, dsh_error *err);
int query_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err);
void query_render(dsh_str value, dsh_buf *text);

/* edits.c: [start] has the errors that an edit causes added to its result. */
int edits_watch(struct lsp *lsp, dsh_error *err);

/* warm.c: [start] has a server started before the edit that needs it. */
int warm_start(struct lsp *lsp, dsh_error *err);

#endif
