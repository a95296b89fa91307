/* What the files of web_fetch share. */
#ifndef TOOL_WEB_WEB_H
#define TOOL_WEB_WEB_H

#include <dsh/http.h>
#include <dshlib.h>
#include <dshlib/net.h>
#include <dshlib/web.h>

/* A URL that may be fetched. Declare it with TARGET. */
struct target {
    char
        *url; /* written anew from its parts, so that no other parser can read another host in it */
    dsh_host host;
    dsh_host_match match;
};

void target_clear(struct target *target);
#define TARGET(name) DSH_CLEANUP(target_clear) struct target name = {0}

/* target.c. For `prepare`: claims the call's `url`, and has a person asked if it is not granted. */
int target_request(dsh_ctx *ctx, dsh_call *call, dsh_error *err);
/* Makes `target` the call's own URL, which that has let through. */
int target_first(struct target *target, dsh_ctx *ctx, dsh_call *call, dsh_error *err);
/* Moves it to where a redirect leads, if that is granted. Code: redirected. */
int target_follow(struct target *target, dsh_ctx *ctx, dsh_call *call, const char *location,
                  dsh_error *err);
/* A dsh_http_admit, whose data is a target. */
int target_admit(void *data, const struct sockaddr *address, dsh_error *err);

/* text.c. [blocks] Appends a response as UTF-8 text, and HTML as Markdown. Code: not_text. */
int text_of_response(dsh_ctx *ctx, const dsh_http_response *response, const char *url,
                     dsh_cancel *cancel, dsh_buf *text, dsh_error *err);

#endif
