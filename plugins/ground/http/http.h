/* What the files of the http plugin share. */
#ifndef HTTP_H
#define HTTP_H

#include <dsh/http.h>
#include <dshlib.h>

enum {
    MAX_IDLE_CLIENTS = 16
};

/* Makes one transfer at a time. The multi handle keeps its connections between them. */
struct client {
    void *easy, *multi;
};

struct http {
    dsh_http_v1 api;
    dsh_http_route_v1 route;
    dsh_http_guarded_v1 guarded;
    dsh_ctx *ctx;
    const cJSON *config;

    const struct transport *_Atomic transport; /* NULL until it is first needed */

    pthread_mutex_t lock; /* over the rest */
    bool curl_ready;
    struct client idle[MAX_IDLE_CLIENTS];
    size_t idle_count;
    bool trust_ready; /* once set, the next two never change */
    dsh_buf ca_folders;
    int ca_fd; /* a file of further authorities, or -1 */
};

/* The parts of a URL that decide how it is reached. */
struct target {
    char host[256]; /* in lower case */
    bool secure;
    bool loopback;
    bool in_process;
    bool bare;             /* it has no user, query or fragment */
    dsh_http_admit *admit; /* NULL if any address will do */
    void *admit_data;
};

/* All that needs libcurl is a library of its own, made from curl/. libcurl brings some thirty
 * others, whose loading would double the time of a command that makes no request. */
#define TRANSPORT_LIBRARY "http-curl.so"
#define TRANSPORT_SYMBOL "http_transport"
struct transport {
    int (*parse)(struct target *target, const char *url, dsh_error *err);
    /* [blocks] `request` has its limits filled in. */
    int (*send)(struct http *http, const struct target *target, const dsh_http_request *request,
                dsh_http_response *response, dsh_error *err);
    void (*clear)(struct http *http);
};

/* The proxy to use unless no_proxy lists the host; "" for none. */
const char *route_proxy(const struct http *http, const struct target *target);
/* The functions of dsh.http-route/1. */
void route_tell_proxy(const dsh_http_route_v1 *self, const char *host, bool secure, dsh_buf *url);
bool route_tell_authorities(const dsh_http_route_v1 *self, dsh_buf *pem);
const char *route_direct_hosts(const struct http *http);
/* Fills in `ca_folders` and `ca_fd`, once. The system's folder and bundle may be NULL. */
int route_load_trust(struct http *http, const char *system_folder, const char *system_bundle,
                     dsh_error *err);

/* Hands bytes of a body to the caller. Returns as `on_data` does. */
int response_take(dsh_http_response *response, const dsh_http_request *request, dsh_str bytes,
                  dsh_error *err);

#endif
