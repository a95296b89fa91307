/* Shorthands for plugins that talk to a web service. */
#ifndef DSHLIB_WEB_H
#define DSHLIB_WEB_H

#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dsh/plugin.h>
#include <dshlib/api.h>
#include <dshlib/json.h>

/* Declares an empty response that is freed at the end of its scope. */
#define DSH_RESPONSE(name)               \
    DSH_CLEANUP(dsh_http_response_clear) \
    dsh_http_response name = {.headers.str = {"", 0}, .body.str = {"", 0}}
void dsh_http_response_clear(dsh_http_response *response);

/* Appends "Authorization: Bearer " and the credential's value. Declare `header` DSH_SECRET. */
int dsh_http_bearer(const dsh_credentials_v1 *credentials, const char *name, dsh_buf *header,
                    dsh_error *err);

/* The value of a response's header, to be freed with g_free, or NULL. `name` is in lower case. */
char *dsh_http_header(dsh_str headers, const char *name);
/* The URL that the Link headers give as "next", to be freed with g_free, or NULL. */
char *dsh_http_next_link(dsh_str headers);
/* Retry-After, whether it is seconds or a date; 0 if the server does not say. */
int64_t dsh_http_retry_after_ms(dsh_str headers);

/* [blocks] Sends a request, and again up to `retries` times after 429. One that only reads is also
 * sent again after 502, 503, 504 or a lost connection. It waits as long as the server asks, or else
 * backs off, but gives up rather than wait more than a minute. `response` is the last one. */
int dsh_http_send_retrying(const dsh_http_v1 *http, const dsh_http_request *request, bool reads,
                           int retries, dsh_http_response *response, dsh_error *err);

/* Checks a base URL that a key will be sent to: HTTPS, or loopback. Returns it without its last
 * slashes, to be freed with g_free. Code: DSH_E_CONFIG. */
char *dsh_http_secure_base(const dsh_http_v1 *http, const char *url, dsh_error *err);

/* Appends a search engine's snippet as one line of text, without tags or XML's entities. */
void dsh_snippet_text(dsh_buf *out, const char *snippet);

/* Appends segments, each escaped. One that is empty, "." or ".." fails as invalid_arguments. */
int dsh_url_add_path(dsh_buf *url, const char *const *segments, dsh_error *err);
/* Appends names and values, given in turn, each escaped. One whose value is NULL is left out. */
void dsh_url_add_query(dsh_buf *url, const char *const *pairs);

#endif
