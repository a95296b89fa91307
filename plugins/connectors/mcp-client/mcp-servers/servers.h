/* What concerns all MCP servers: the commands, and the servers that a session brings. Each file
 * calls only those named below it. */
#ifndef MCP_SERVERS_SERVERS_H
#define MCP_SERVERS_SERVERS_H

#include "../client/grant.h"
#include "../client/server.h"

#define E_OAUTH "oauth_failed"

/* commands.c */
int commands_add(dsh_ctx *ctx, dsh_error *err);

/* complete.c */
extern const dsh_command_v1 complete_command;

/* guests.c */
void guests_provide(dsh_ctx *ctx);

/* login.c */
/* [blocks] Has the user allow dshc in a browser, and stores the grant. */
int oauth_login(struct client *client, dsh_invocation *call, dsh_error *err);
/* [blocks] Forgets the grant, and asks its issuer to do the same. Returns 1 if there was one. */
int oauth_logout(struct client *client, dsh_cancel *cancel, dsh_error *err);

/* discovery.c */
struct authority {
    cJSON *metadata; /* of the authorization server, with its issuer and endpoints checked */
    char *resource;  /* the name of the MCP server, to which a token is bound */
    char *scope;     /* what the MCP server suggests, or NULL */
};
/* [blocks] Finds who gives out tokens for the server. No request of it carries a credential. */
int authority_find(const struct client *client, dsh_cancel *cancel, struct authority *authority,
                   dsh_error *err);
void authority_clear(struct authority *authority);
/* [blocks] A GET, or with a `body` a POST of JSON, without any credential. */
int plain_request(const struct client *client, const char *url, dsh_str body, dsh_cancel *cancel,
                  dsh_http_response *response, dsh_error *err);

/* callback.c */
/* Listens on loopback at `*port`, or sets it to a free one. Returns the socket. */
int callback_listen(int *port, dsh_error *err);
/* [blocks] The query with which the browser comes back. Visits without `state` are turned away. */
GHashTable *callback_wait(int listener, const char *state, dsh_cancel *cancel, dsh_error *err);

#endif
