/* What the files that call libcurl share. */
#ifndef HTTP_CLIENT_H
#define HTTP_CLIENT_H

#include "http.h"
#include <curl/curl.h>

int target_parse(struct target *target, const char *url, dsh_error *err);
/* [blocks] */
int transfer_run(struct http *http, const struct client *client, const struct target *target,
                 const dsh_http_request *request, dsh_http_response *response, dsh_error *err);

#endif
