/* Tools, and the one pipeline through which every call runs, whoever makes it. */
#ifndef DSH_TOOLS_H
#define DSH_TOOLS_H

#include <dsh/plugin.h>
#include <dsh/sessions.h>

typedef enum dsh_risk {
    DSH_RISK_UNDECLARED, /* always denied */
    DSH_RISK_READ,
    DSH_RISK_WRITE,
    DSH_RISK_EXECUTE,
} dsh_risk;

/* In rising order of strength: a call keeps the strongest that anyone gives. */
typedef enum dsh_verdict {
    DSH_ABSTAIN,
    DSH_ALLOW,
    DSH_ASK,
    DSH_ASK_PERSON, /* no flag, saved rule or preset answers it */
    DSH_DENY,
} dsh_verdict;

enum {
    DSH_TOOL_PARALLEL = 1,       /* may run beside its neighbours, as every read tool may */
    DSH_TOOL_EXTERNAL = 2,       /* acts on another system, where no sandbox holds it */
    DSH_TOOL_FOREIGN_SCHEMA = 4, /* others wrote the schemas: skip unknown keywords and defaults */
    DSH_TOOL_SHOWS_IMAGE = 8,    /* the model sees its value's `attachment`, or array of them */
    DSH_TOOL_ON_DEMAND = 16,     /* among too many, a model must find it with tool_search */
};

/* Before a resource, asks only whether a rule denies it. That is for something with two names,
 * which is in scope by one of them. */
#define DSH_ALIAS_PREFIX "alias:"
/* For `in_scope`: it is in scope only if no rule keeps any file, anywhere, from being read. */
#define DSH_EVERY_FILE "file:*"

/* Callers whose call a person has typed, which answers an ordinary ask. */
#define DSH_CALLER_USER "user"
#define DSH_CALLER_DOCK "dock"

typedef struct dsh_call dsh_call;

/* Must outlive the row. */
typedef struct dsh_tool {
    const char *name; /* 1 to 64 letters, digits, _ and - */
    const char *description;
    const char *input_schema;  /* an argument that it does not name is refused */
    const char *output_schema; /* NULL admits any value */
    dsh_risk risk;
    uint32_t flags;
    int64_t timeout_ms; /* 0 for the pipeline's default, -1 for none */
    /* Optional, before any verdict: names resources and subjects. It changes nothing. */
    int (*prepare)(void *data, dsh_call *call, dsh_error *err);
    /* Optional, when someone is to be asked: appends {kind: "diff"|"command"|"text", text}.
     * Failing ends the call without a prompt. */
    int (*preview)(void *data, dsh_call *call, dsh_buf *json, dsh_error *err);
    /* [blocks] Appends one JSON value. It must return soon after `call->cancel` fires. */
    int (*run)(void *data, dsh_call *call, dsh_buf *value, dsh_error *err);
    /* Optional: the filtered value as text for the model, which otherwise gets the JSON. */
    void (*render)(dsh_str value, dsh_buf *text);
    /* Optional: false keeps it from a model that has no use for it now. It stops no call. A change
     * costs the provider's prefix cache. `session` may be NULL. */
    bool (*available)(void *data, dsh_session *session);
} dsh_tool;

/* One call, frozen. Borrowed until the callback returns. */
struct dsh_call {
    const char *id;
    const dsh_tool *tool; /* of an unknown tool, only the name is set */
    dsh_str args;         /* validated, with defaults, and the same bytes for every stage */
    dsh_session *session; /* NULL for a call outside any session */
    const char *root;     /* the space that it works in */
    const char *caller;   /* "model", "cli", "dock", "mcp", ... */
    dsh_cancel *cancel;

    /* `rule` is a stable id, for logs; `reason` is read by the user and the model. From a guard
     * or a later stage, an ask denies and DSH_ALLOW is ignored. A running tool may still deny its
     * own call. */
    void (*decide)(dsh_call *self, dsh_verdict verdict, const char *rule, const char *reason);
    /* Names something that the call touches ("jira:project:HR", "file:/src/a.c"). If it is out of
     * scope, this fails and the call is denied, whatever the tool goes on to return. */
    int (*claim)(dsh_call *self, const char *resource, dsh_error *err);
    /* Asks without claiming, in order to trim a result. */
    bool (*in_scope)(dsh_call *self, const char *resource);
    /* Appends the names in scope for a kind ("jira:project") as an array, or null for all. */
    void (*scope)(dsh_call *self, const char *kind, dsh_buf *json);
    /* Attaches a JSON value to the call's report, for later stages and for audit. The approvals
     * plugin reads "sandbox" and "subjects" (dsh/approvals.h). */
    void (*annotate)(dsh_call *self, const char *key, dsh_str json);
    /* Appends {verdict, rule?, reason?, approver?, resources: [], notes: {}} as it stands. Once the
     * call has ended it also has outcome (ok, error, denied, cancelled), errorCode?, durationMs. */
    void (*report)(dsh_call *self, dsh_buf *json);
};

/* What a plugin adds to the pipeline, in the order of the stages. Any function may be NULL. */
typedef struct dsh_tool_hooks {
    /* False keeps a tool from the model. It does not stop a call: deny that too. */
    bool (*offers)(void *data, dsh_session *session, const dsh_tool *tool);
    void (*pre_execute)(void *data, dsh_call *call);
    /* Runs again after an approval, since the wait may have been long. */
    void (*guard)(void *data, dsh_call *call);
    /* Fails for a resource out of scope, with the rule's id as the error's code. `claimed` is false
     * when the tool only asks. */
    int (*check_resource)(void *data, dsh_call *call, const char *resource, bool claimed,
                          dsh_error *err);
    /* Appends an array of names and returns true, if it limits this kind of resource. */
    bool (*list_scope)(void *data, dsh_call *call, const char *kind, dsh_buf *json);
    /* The call is about to run. Failing denies it. */
    int (*intent)(void *data, dsh_call *call, dsh_error *err);
    /* Returns 0 to pass the value, or 1 after appending a redacted one. Failing blocks it. The
     * text filters (dsh/filter.h) see each string in the value afterwards. */
    int (*filter_result)(void *data, dsh_call *call, dsh_str value, dsh_buf *redacted,
                         dsh_error *err);
    /* Once for every call, denials and errors included. */
    void (*outcome)(void *data, dsh_call *call);
} dsh_tool_hooks;

/* Point, without keys: a row that must ask elsewhere which tools it has, and does so only once they
 * are wanted. `name` is the tool that is wanted, or NULL for all. */
#define DSH_TOOL_SOURCE_V1 "dsh.tool-source/1"
typedef struct dsh_tool_source_v1 {
    void (*begin)(void *data, const char *name);
    /* [blocks] Until its tools have been added. Every source has begun by then. */
    int (*wait)(void *data, const char *name, dsh_cancel *cancel, dsh_error *err);
} dsh_tool_source_v1;

/* One call in a batch. The caller fills in the first three, zeroes the rest and frees
 * the buffers. */
typedef struct dsh_tool_request {
    const char *id; /* NULL to have one made */
    const char *name;
    dsh_str args;
    dsh_buf value;   /* the filtered value, if it succeeded */
    dsh_buf text;    /* what a model reads, in either case */
    dsh_error error; /* the code is empty if it succeeded */
} dsh_tool_request;

typedef struct dsh_tool_batch {
    dsh_tool_request *calls;
    size_t count;
    dsh_session *session; /* may be NULL */
    const char *root;     /* for a batch without a session */
    const char *caller;
    int64_t turn, step; /* above 0 for the model's calls, whose results join the history */
    dsh_cancel *cancel;
} dsh_tool_batch;

#define DSH_TOOLS_V1 "dsh.tools/1"
typedef struct dsh_tools_v1 dsh_tools_v1;
struct dsh_tools_v1 {
    /* Offers a tool until `owner` unloads, or until `remove`. */
    int (*add)(const dsh_tools_v1 *self, dsh_ctx *owner, const dsh_tool *tool, void *data,
               dsh_error *err);
    void (*remove)(const dsh_tools_v1 *self, dsh_ctx *owner, const char *name);
    /* [start] `hooks` must outlive the row, whose plugin must be critical. */
    int (*add_hooks)(const dsh_tools_v1 *self, dsh_ctx *owner, const dsh_tool_hooks *hooks,
                     void *data, dsh_error *err);

    /* [blocks] Has every source add its tools; one that fails is reported in a notice. Call it
     * before the next two. */
    void (*discover)(const dsh_tools_v1 *self, dsh_cancel *cancel);
    /* Appends [{name, description, parameters}] by name: what a model is offered. */
    void (*offered)(const dsh_tools_v1 *self, dsh_session *session, dsh_buf *json);
    /* Appends [{name, description, parameters, output?, risk, external, row}] for every tool. */
    void (*list)(const dsh_tools_v1 *self, dsh_buf *json);
    /* [blocks] Runs the calls, neighbouring parallel ones at once, and logs them in order. Each
     * gets an outcome. It fails only if the session cannot be written; no tool runs after that. */
    int (*run)(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_error *err);
    /* Takes the batch's first call as far as its verdict, and appends its report. It asks nobody,
     * runs nothing and logs nothing. */
    int (*explain)(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_buf *json,
                   dsh_error *err);
};

#endif
