/* A connector: tools that each make requests to one service. A connector's author starts here. */
#ifndef DSHLIB_CONNECTOR_H
#define DSHLIB_CONNECTOR_H

#include <dshlib/api.h>

/* One call of a tool. It and all that it gives are borrowed until the tool returns. */
typedef struct dsh_job {
    const dsh_api *api; /* for dsh_api_send, where the shorthands below do not do */
    dsh_call *call;
    const cJSON *args;
    dsh_buf *value; /* takes the tool's one JSON value; NULL in `prepare` */
    dsh_error *err;
    GPtrArray *texts; /* private */
} dsh_job;

typedef struct dsh_connector_tool {
    const char *name, *description, *input_schema;
    dsh_risk risk;
    int (*run)(dsh_job *job);
    /* What a call touches, for policy and audit: a kind such as "tracker:item", and the argument
     * that names it. Without that argument, the name is "*", which stands for any. */
    const char *touches, *named_by;
    int (*prepare)(dsh_job *job); /* optional: claims further resources, with dsh_call_claim */
    const char *output_schema;    /* optional */
} dsh_connector_tool;

/* An argument as text: a string's value, or else its JSON. If it is missing or null, the first
 * gives "", which a path refuses, and the second NULL, which a query leaves out. */
const char *dsh_job_arg(dsh_job *job, const char *name);
const char *dsh_job_option(dsh_job *job, const char *name);

/* [blocks] Each makes the answer the tool's value. `path` and `query` are as in dsh_api_call. */
int dsh_job_get(dsh_job *job, const char *const *path, const char *const *query);
int dsh_job_list(dsh_job *job, const char *const *path, const char *const *query,
                 const dsh_api_paging *paging);
/* The body is a dsh_jsonf template. For a request without one, use dsh_api_request. */
int dsh_job_send(dsh_job *job, const char *method, const char *const *path, const char *body, ...)
    G_GNUC_PRINTF(4, 5);
#define dsh_job_send(job, method, path, ...) \
    (DSH_JSON_CHECK_ARGS(__VA_ARGS__), dsh_job_send(job, method, path, __VA_ARGS__))

/* [start] Adds the tools, which must outlive the row, configured from DSH_API_KEYS. */
int dsh_connector_add_tools(dsh_ctx *ctx, const dsh_connector_tool *tools, size_t count,
                            dsh_error *err);

/* The descriptor of a plugin that has just such an array of tools. */
#define DSH_CONNECTOR(name, about, tools)                                               \
    static int dsh_connector_start(dsh_ctx *ctx, dsh_error *err)                        \
    {                                                                                   \
        return dsh_connector_add_tools(ctx, tools, G_N_ELEMENTS(tools), err);           \
    }                                                                                   \
    DSH_PLUGIN(.id = (name), .summary = (about), .start = dsh_connector_start,          \
               .needs = DSH_LIST(DSH_TOOLS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),        \
               .config_schema = "{\"type\": \"object\", \"required\": [\"base_url\"], " \
                                "\"properties\": {" DSH_API_KEYS "}}")

#endif
