/* What a login leaves: one entry in the credential store, under a name that depends on the
 * server's URL. It holds the tokens together with the only endpoint that may get them back.
 *
 * {version: 1, issuer, token_endpoint, revocation_endpoint?, resource, client_id, client_secret?,
 *  auth_method, scope?, access_token, refresh_token?, expires_at?, wanted_scope?} */
#ifndef MCP_CLIENT_GRANT_H
#define MCP_CLIENT_GRANT_H

#include "client.h"

/* grant.c */
/* False if the row gives a credential of its own. */
bool grant_applies(const struct client *client);
/* NULL if there is none. Its secrets are masked from then on. */
cJSON *grant_load(const struct client *client);
int grant_remove(const struct client *client, dsh_error *err);
/* [blocks] Asks the token endpoint with `form`, which is names and values in turn, and stores
 * `grant` with the answer. */
int grant_redeem(const struct client *client, cJSON *grant, const char *const *form,
                 dsh_cancel *cancel, dsh_error *err);
/* [blocks] Appends the access token, if there is one. It is renewed first if it has run out, or is
 * the `refused` one, which may be NULL. */
int grant_token(const struct client *client, const char *refused, dsh_buf *token, dsh_error *err);
/* Notes scopes for the next login to ask for. */
void grant_want_scope(const struct client *client, const char *scope);
/* [blocks] Posts a form to an endpoint of the issuer, as its client. */
int grant_post(const struct client *client, const cJSON *grant, const char *url,
               const char *const *form, dsh_cancel *cancel, dsh_http_response *response,
               dsh_error *err);
/* Sets a member, or drops it if `value` is NULL. */
void grant_set(cJSON *grant, const char *key, const char *value);

/* url.c. Each string is to be freed, and is NULL if the URL has no such part. */
/* In lower case, and without a default port. */
char *url_origin(const char *url);
/* Without its last slash. */
char *url_path(const char *url);
bool url_same_origin(const char *a, const char *b);
/* A parameter of the challenge in a response's headers. */
char *challenge_value(dsh_str headers, const char *name);

#endif
