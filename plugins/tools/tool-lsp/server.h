/* One running language server, and the documents that it has been sent. For one thread at
 * a time. */
#ifndef LSP_SERVER_H
#define LSP_SERVER_H

#include <dsh/sandbox.h>
#include <dshlib.h>

struct server;

/* [blocks] Starts it in the sandbox, and does not wait for it to be ready. `kind` is as
 * kinds_find gives it. */
struct server *server_start(dsh_ctx *ctx, const cJSON *kind, const char *root, dsh_error *err);
void server_free(struct server *server);
bool server_has_ended(struct server *server);

/* [blocks] Makes `text` the content of a file, as the server sees it. */
int server_show(struct server *server, const char *path, const char *language, const char *text,
                dsh_cancel *cancel, dsh_error *err);
/* Says that what was shown at `path` is not what the disk has. */
void server_mark_stale(struct server *server, const char *path);
/* [blocks] Takes back each file but `kept` that has changed on disk since it was shown. */
int server_drop_stale(struct server *server, const char *kept, dsh_cancel *cancel, dsh_error *err);
/* [blocks] The result of a request. A file must have been shown first. */
cJSON *server_ask(struct server *server, const char *method, dsh_str params, dsh_cancel *cancel,
                  dsh_error *err);
/* [blocks] The diagnostics that it publishes for the text that was last shown at `path`. */
cJSON *server_diagnostics(struct server *server, const char *path, dsh_cancel *cancel,
                          dsh_error *err);

#endif
