#ifndef TOOLS_TOOLS_H
#define TOOLS_TOOLS_H

#include <dsh/audit.h>
#include <dsh/live.h>
#include <dshlib.h>

/* This plugin's own points. Others reach them through the service, which checks what they add. */
#define TOOL_POINT "tools.tool"
#define HOOKS_POINT "tools.hooks"

#define TOOL_SEARCH "tool_search"
/* No tool, but how a model calls one that it was not offered. */
#define TOOL_CALL "tool_call"

struct tools {
    dsh_tools_v1 table;
    dsh_ctx *ctx;
    int64_t timeout_ms;
    size_t max_result_bytes;
    size_t max_listed_bytes;
    size_t max_parallel;
};

struct registered_tool {
    const dsh_tool *tool;
    cJSON *input_schema, *output_schema;
    bool has_defaults;
    /* Of a foreign schema only: as JSON Schema allows it, and as every provider does. */
    char *valid_schema, *portable_schema;
    bool has_odd_keys; /* which a provider refuses in its list of tools, and no repair can change */
};

#define TOOL_AT(hook) (((const struct registered_tool *)(hook)->table)->tool)

/* The tools that a session may use. */
struct offer {
    dsh_hooks *all;
    GPtrArray *listed, *held; /* of `all`: those in the request, and those that a search finds */
    const dsh_tool *search;   /* NULL if the session may not use it */
};

#define OFFER(name, tools, session)             \
    DSH_CLEANUP(offer_clear) struct offer name; \
    offer_init(&(name), tools, session)

/* It decides what becomes of a verdict. */
enum stage {
    STAGE_PREPARING, /* a tool cannot allow itself */
    STAGE_LISTENING,
    STAGE_GUARDING, /* an ask denies */
    STAGE_DECIDED,  /* an ask denies, unless one as strong has been made in time */
};

/* One call on its way through the pipeline. */
struct call {
    dsh_call table;
    const struct tools *tools;
    const dsh_tool_batch *batch;
    dsh_tool_request *request; /* it has failed once the code of its error is set */
    char made_id[DSH_UUID_SIZE];
    dsh_tool unknown_tool;
    dsh_hooks *found; /* holds the tool's row */
    dsh_hooks *hooks;
    const struct registered_tool *registered; /* NULL for an unknown tool */
    void *tool_data;

    char *inner_name, *inner_args; /* of a call made through tool_call */
    dsh_buf filled_args;           /* with the schema's defaults */

    enum stage stage;
    dsh_verdict verdict;
    char *rule, *reason;
    dsh_buf approver;
    GPtrArray *resources;
    dsh_buf notes;
    dsh_buf stopped_text; /* what a stopped tool had got done, filtered and rendered */
    int64_t duration_us;
    bool ended;
};

/* Loops over what plugins have added to the pipeline, as `hook` and its `stages`. */
#define EACH_STAGE(hook, stages, call) \
    DSH_EACH_HOOK(hook, (call)->hooks) \
        for (const dsh_tool_hooks *stages = hook->table; stages; stages = NULL)

/* repair.c: repairs `input_schema`, and fills in its texts. */
void repair_schema(struct registered_tool *registered);

/* offer.c */
void offer_init(struct offer *offer, const struct tools *tools, dsh_session *session);
void offer_clear(struct offer *offer);
void offer_write(const dsh_tools_v1 *self, dsh_session *session, dsh_buf *json);
/* Leaves the object open. */
void write_tool(const struct registered_tool *registered, bool for_model, dsh_buf *json);

/* search.c */
extern const dsh_tool search_tool;
/* The list of held tools leaves out the start of their names, and so may a model. Gives the name
 * of the only one that ends so, or else `name`; to be freed. */
char *search_full_name(const struct tools *tools, dsh_session *session, const char *name);

/* sources.c: [blocks] Fails only for a cancel, or if the source of the tool `name` does. */
int discover_tools(dsh_ctx *ctx, const char *name, dsh_cancel *cancel, dsh_error *err);

/* call.c */
void call_init(struct call *call, const struct tools *tools, const dsh_tool_batch *batch,
               dsh_tool_request *request);
void call_clear(struct call *call);
bool call_failed(const struct call *call);

/* stages.c. Each does nothing more for a call that has failed. */
void stage_judge(struct call *call);   /* validate, listeners, guards */
void stage_approve(struct call *call); /* [blocks] */
void stage_execute(struct call *call); /* [blocks] intent, run, output schema, filters */

/* render.c: fills in the request's text. */
void render_outcome(struct call *call);

/* live.c */
extern const dsh_live_v1 live_table;

/* batch.c */
int batch_run(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_error *err);
int batch_explain(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_buf *json,
                  dsh_error *err);

#endif
