/* What the parts of the connector share. */
#ifndef ATLASSIAN_H
#define ATLASSIAN_H

#include "markup/markup.h"
#include <dshlib.h>
#include <dshlib/op.h>

/* Jira or Confluence. `base_url` is NULL if it is not configured. */
struct site {
    const char *name;
    const char *base_url, *browse_url;
    const char *token_ref, *email_ref; /* NULL if not sent */
    bool cloud;
};

struct atlassian {
    dsh_ctx *ctx;
    const cJSON *config;
    const dsh_http_v1 *http;
    const dsh_credentials_v1 *credentials;
    struct site jira, confluence;
    bool sample;
};

/* Loads the converters on first use. */
const struct markup *markup_load(const dsh_ctx *ctx, dsh_error *err);

#define SAMPLE_HOST "sample-site.invalid"
int sample_start(dsh_ctx *ctx, dsh_error *err);

/* One run of a tool. It owns every string and tree that the functions which take it return. */
struct op {
    const struct atlassian *atlassian;
    const struct site *site;
    dsh_call *call;
    const cJSON *args;
    dsh_buf *value; /* an open object, to which the tool adds members */
    dsh_error *err;
    /* For a preview, the tool runs up to its write, which fails and sets `reached_write`. */
    bool previewing, reached_write;
    dsh_buf about, diff; /* what it resolved on the way, and what it would change */
    dsh_op *owner;       /* of its strings and trees */
    cJSON *spaces;       /* those that have been looked up, by key */
};

void op_clear(struct op *op);
#define OP(name, ...) \
    DSH_CLEANUP(op_clear) struct op name = {__VA_ARGS__, .owner = dsh_op_begin(NULL, NULL, NULL)}

#define op_keep(op, text) ((char *)dsh_op_own((op)->owner, text, g_free))
#define op_printf(op, ...) dsh_op_printf((op)->owner, __VA_ARGS__)
#define op_keep_tree(op, tree) dsh_op_json((op)->owner, tree)
/* One segment of a path, or one value of a query. */
const char *op_encode(struct op *op, const char *text);
/* A string argument, or NULL. */
const char *op_arg(const struct op *op, const char *name);
/* Fails if the arguments hold a redaction marker, for a write that replaces stored text. */
int op_check_no_marker(struct op *op);
int op_fail_marker(struct op *op);
/* Names what a write has made, for the audit trail. It is too late to deny that. */
void op_note_created(struct op *op, const char *resource);

/* Adds a member to the value, unless `text` is NULL or empty. */
void op_put(struct op *op, const char *key, const char *text);
/* The string at a path of keys, such as "fields.status.name", or NULL. */
const char *text_at(const cJSON *tree, const char *path);

struct action {
    dsh_tool tool; /* without flags or functions, but for `render` */
    int (*run)(struct op *op);
};

/* The list ends in NULL. */
int actions_add(struct atlassian *atlassian, const struct site *site,
                const struct action *const *actions, dsh_error *err);

/* [blocks] Requests. `path` follows the base URL. An empty answer gives an empty object. */
cJSON *site_get(struct op *op, const char *path);
cJSON *site_write(struct op *op, const char *method, const char *path, dsh_str body);
/* The string at `path` in the answer to a write. Without it, the outcome is unknown. */
const char *site_written(struct op *op, const cJSON *answer, const char *path);

enum paging {
    PAGING_OFFSET, /* startAt */
    PAGING_NONE,   /* a bare array */
    PAGING_TOKEN,  /* nextPageToken */
    PAGING_LINK,   /* a cursor or a start in _links.next */
};

struct listing {
    const char *path;
    dsh_str body; /* for a search by POST: its members, without the braces */
    enum paging paging;
    const char *member;                              /* of the answer; else "values" */
    bool (*keeps)(struct op *op, const cJSON *item); /* optional */
    int64_t skip, limit;                             /* of the items kept */
    bool more;                                       /* set if items were left */
};

/* [blocks] The items, as an array. */
const cJSON *site_list(struct op *op, struct listing *listing);

/* Adds the scope of `kind` to `query` as a condition on `field`. False if nothing is in scope. */
bool scope_add(struct op *op, const char *kind, const char *field, dsh_buf *query);

/* Pieces of schemas. */
#define STRING_OF(name) "\"" name "\": {\"type\": \"string\"}"
#define LIST_OF(name, required, properties) \
    "\"" name "\": {\"type\": \"array\", \"items\": " DSH_ARGS(required, properties) "}"
#define MORE DSH_JSON("more": {"type": "boolean"})
#define RESULT(required, properties) \
    DSH_ARGS(required, properties "," DSH_JSON("sample_data": {"const": true}))
#define MARKDOWN(name) "\"" name "\": {\"type\": \"string\", \"maxLength\": 200000}"
#define ONE_LINE(name) "\"" name "\": {\"type\": \"string\", \"minLength\": 1, \"maxLength\": 255}"
#define QUERY(name) "\"" name "\": {\"type\": \"string\", \"maxLength\": 4000}"
#define WINDOW \
    DSH_JSON("limit": {"type": "integer", "minimum": 1, "maximum": 100}, "offset": {"type": "integer", "minimum": 0, "maximum": 1000})
#define COMMENTS DSH_JSON("comments": {"type": "integer", "minimum": 0, "maximum": 100})

#endif
