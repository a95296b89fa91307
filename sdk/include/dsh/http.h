/* The HTTP client: pooled connections, proxies and company CAs. It follows no redirect. */
#ifndef DSH_HTTP_H
#define DSH_HTTP_H

#include <dsh/base.h>

/* The caller zeroes it, and frees the buffers even after a failure. */
typedef struct dsh_http_response {
    int status;
    bool sent;       /* the request may have reached the server, so a write is not safe to repeat */
    dsh_buf headers; /* "name: value\n" lines, with names in lower case */
    dsh_buf body;    /* what `on_data` did not take */
} dsh_http_response;

typedef struct dsh_http_request {
    const char *method; /* NULL for GET */
    const char *url;
    const char *const *headers; /* "Name: value", ending in NULL; line breaks are refused */
    const dsh_str *body;        /* pieces, sent one after another without being joined */
    size_t body_pieces;
    int64_t timeout_ms; /* for the whole exchange; 0 for the row's default, -1 for none */
    size_t max_bytes;   /* of the collected body, checked while reading; 0 for the default */
    dsh_cancel *cancel;
    /* Optional: takes the body of a 2xx response as it arrives. Returns 1 to end the exchange
     * early. Failing aborts it with that error. */
    int (*on_data)(void *data, const dsh_http_response *response, dsh_str bytes, dsh_error *err);
    /* Optional, before each wait: returns the milliseconds after which to call it again,
     * or fails. */
    int (*on_wait)(void *data, dsh_error *err);
    void *data;
} dsh_http_request;

#define DSH_HTTP_V1 "dsh.http/1"
typedef struct dsh_http_v1 dsh_http_v1;
struct dsh_http_v1 {
    /* [blocks] Any status is a success. Codes: network, tls, timeout, too_large, bad_request,
     * DSH_E_CANCELLED. */
    int (*send)(const dsh_http_v1 *self, const dsh_http_request *request,
                dsh_http_response *response, dsh_error *err);
    /* Checks a configured base URL: http or https, with no user, query or fragment. Unless
     * `allow_http`, plain http is only for loopback. */
    int (*check_url)(const dsh_http_v1 *self, const char *url, bool allow_http, dsh_error *err);
};

/* Fails for an address that must not be dialled. */
struct sockaddr;
typedef int dsh_http_admit(void *data, const struct sockaddr *address, dsh_error *err);

/* For a URL that a model chose. */
#define DSH_HTTP_GUARDED_V1 "dsh.http-guarded/1"
typedef struct dsh_http_guarded_v1 dsh_http_guarded_v1;
struct dsh_http_guarded_v1 {
    /* [blocks] As dsh.http/1's, on a connection of its own to an address that `admit` has passed.
     * The user's proxy resolves names itself, and is not judged. No in-process site answers. */
    int (*send)(const dsh_http_guarded_v1 *self, const dsh_http_request *request,
                dsh_http_admit *admit, void *data, dsh_http_response *response, dsh_error *err);
};

/* How the client would reach a host, for those who open connections of their own. */
#define DSH_HTTP_ROUTE_V1 "dsh.http-route/1"
typedef struct dsh_http_route_v1 dsh_http_route_v1;
struct dsh_http_route_v1 {
    /* Appends the URL of the user's proxy, which may hold a password; nothing to go straight. */
    void (*proxy)(const dsh_http_route_v1 *self, const char *host, bool secure, dsh_buf *url);
    /* If the config adds authorities, appends them and the system's as PEM, and returns true. */
    bool (*authorities)(const dsh_http_route_v1 *self, dsh_buf *pem);
};

/* Point, keyed by a host name that ends in ".invalid": answers its requests inside the process. */
#define DSH_HTTP_SITE_V1 "dsh.http-site/1"
typedef struct dsh_http_site_v1 {
    int (*serve)(void *data, const dsh_http_request *request, dsh_http_response *response,
                 dsh_error *err);
} dsh_http_site_v1;

#endif
