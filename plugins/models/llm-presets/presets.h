/* What the files of the llm-presets plugin share. Each calls only what stands below it here. */
#ifndef PRESETS_H
#define PRESETS_H

#include <dshlib.h>
#include <dshlib/layer.h>
#include <dshlib/provider.h>

/* add.c */
extern const dsh_command_v1 add_command;

/* list.c */
extern const dsh_command_v1 list_command;

/* The server that a new row will talk to. */
struct server {
    dsh_ctx *ctx;
    dsh_invocation *call;
    const char *kind; /* the preset's `discover` */
    const char *base_url;
    const char *key_ref; /* NULL if there is no key to send */
};

/* discover.c: [blocks] Appends the members {ID: {context_window?, images?, price?}} of the models
 * that the server has, with the one that suits best first. `wanted` may be NULL. */
int discover_models(const struct server *server, const char *wanted, cJSON *models, dsh_error *err);

#endif
