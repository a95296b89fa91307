/* A JSON service over HTTP: keys, escaping, retries, errors and paging. */
#ifndef DSHLIB_API_H
#define DSHLIB_API_H

#include <dsh/credentials.h>
#include <dsh/http.h>
#include <dsh/tools.h>
#include <dshlib/json.h>

typedef struct dsh_api dsh_api;

/* One request. Only what it needs has to be set. */
typedef struct dsh_api_call {
    const char *method; /* NULL for GET */
    /* Segments, each of which is escaped, so that none can reach another place. */
    const char *const *path;
    /* Or else a path, with any query, that the caller has escaped. */
    const char *target;
    /* Names and values in turn, which are escaped. A name whose value is NULL is left out. */
    const char *const *query;
    const char *const *headers; /* "Name: value"; they may replace Accept and Content-Type */
    dsh_str body;
    bool reads;      /* it changes nothing though it is no GET, so it is safe to repeat */
    bool takes_text; /* an answer that is not JSON becomes a JSON string, and is no error */
    dsh_cancel *cancel;
    /* Optional: gets the status, headers and body of the last answer, even after a failure.
     * Declare it with DSH_RESPONSE. */
    dsh_http_response *response;
} dsh_api_call;

/* It needs DSH_HTTP_V1 and DSH_CREDENTIALS_V1. Any thread may use it. */
struct dsh_api {
    const dsh_http_v1 *http;
    const dsh_credentials_v1 *credentials;
    const char *base_url;  /* without a last slash */
    const char *token_ref; /* the name of the credential; NULL to send none */
    /* The token is a bearer token, unless one of these is set. */
    const char *user_ref;     /* the credential that is the user's name in HTTP Basic */
    const char *token_header; /* the header whose value it is */
    const char *token_param;  /* the query parameter whose value it is */

    dsh_ctx *ctx;     /* for the text filters; without it, no error quotes an answer */
    const char *name; /* for messages; NULL for "the service" */
    int retries;
    int64_t timeout_ms; /* of one request; 0 for the default */
    size_t max_bytes;   /* of one answer; 0 for the default */
    /* Optional: judges every answer in place of dsh_api_check_status. */
    int (*check)(const dsh_api *api, const dsh_api_call *call, const dsh_http_response *response,
                 dsh_error *err);
    void *data; /* for `check` */
};

/* [start] From the row's config keys base_url and token_ref. The URL must be HTTPS, or loopback. */
int dsh_api_init(dsh_api *api, dsh_ctx *ctx, dsh_error *err);
/* [start] The same from all of DSH_API_KEYS, which are properties for a config schema. */
int dsh_api_configure(dsh_api *api, dsh_ctx *ctx, dsh_error *err);
#define DSH_API_KEYS \
    DSH_JSON("base_url": {"type": "string", "description": "The service's URL: HTTPS, or loopback"}, \
        "token_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$", \
            "description": "The name of the credential, never its value"}, \
        "user_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$", \
            "description": "For HTTP Basic: the credential that holds the user's name"}, \
        "token_header": {"type": "string", "pattern": "^[A-Za-z0-9_-]+$", \
            "description": "The header that carries the token, if it is no bearer token"}, \
        "timeout_ms": {"type": "integer", "minimum": 1, "maximum": 600000, "default": 30000, \
            "description": "The limit on one request"})

/* [blocks] Makes a request, with the retries of dsh_http_send_retrying, and appends the checked
 * JSON of the answer; null if it is empty. A write whose answer is lost fails
 * as outcome_unknown. */
int dsh_api_send(const dsh_api *api, const dsh_api_call *call, dsh_buf *json, dsh_error *err);
/* [blocks] The same for a request that has only a path and a body, which is JSON or empty. */
int dsh_api_request(const dsh_api *api, const char *method, const char *const *path, dsh_str body,
                    dsh_cancel *cancel, dsh_buf *json, dsh_error *err);
/* Fails unless the status is 2xx, and quotes the start of the answer once it has passed the text
 * filters. Codes: unauthorized, not_found, rate_limit and bad_response. */
int dsh_api_check_status(const dsh_api *api, const dsh_api_call *call,
                         const dsh_http_response *response, dsh_error *err);
bool dsh_api_only_reads(const dsh_api_call *call);

typedef enum dsh_api_page_by {
    /* A link at `next`, or else in the Link header. It is never followed, so the token goes only
     * where the config says: only its query is taken, or only `param` of that. */
    DSH_PAGE_BY_LINK,
    DSH_PAGE_BY_CURSOR, /* the string or number at `next` */
    DSH_PAGE_BY_OFFSET, /* the count of the items so far, until a page is empty */
    DSH_PAGE_BY_NUMBER, /* 1, 2, 3 and so on, until a page is empty */
} dsh_api_page_by;

/* To start from another offset or number, such as 0, give `param` in the call's query.
 * A place in an answer is a path of keys and indexes, such as "meta.next" or "value.0.hits". */
typedef struct dsh_api_paging {
    dsh_api_page_by by;
    const char *items; /* the place of a page's array; NULL if the answer is the array */
    const char *next;  /* the place of the link or the cursor */
    const char *more;  /* optional: the place of a flag that is true on all pages but the last */
    const char *total; /* optional: the place of the count of all items */
    const char *param; /* the query parameter that says where a page starts */
    size_t limit;      /* of the items that dsh_api_list gives; 0 for 100 */
} dsh_api_paging;

/* [blocks] Reads up to 50 pages, and appends {items: [...], more}. */
int dsh_api_list(const dsh_api *api, const dsh_api_call *call, const dsh_api_paging *paging,
                 dsh_buf *json, dsh_error *err);

/* For a caller that picks among the items, or puts the position into a request's body. */
typedef struct dsh_api_pager {
    dsh_api_paging paging;
    bool more;      /* another page follows */
    int pages;      /* read so far */
    int64_t offset; /* items so far */
    char *position; /* where the next page starts; NULL for the first */
    dsh_buf page;   /* the last answer */
    dsh_str items;  /* its array; empty if it has none */
} dsh_api_pager;

/* Declares a pager, from members of dsh_api_paging, that is freed at the end of its scope. */
#define DSH_API_PAGER(name, ...) \
    DSH_CLEANUP(dsh_api_pager_clear) dsh_api_pager name = {.paging = {__VA_ARGS__}, .more = true}
void dsh_api_pager_clear(dsh_api_pager *pager);
/* [blocks] Reads the next page. Without a `param`, only a link's position is put into the call. */
int dsh_api_next_page(const dsh_api *api, const dsh_api_call *call, dsh_api_pager *pager,
                      dsh_error *err);

#endif
