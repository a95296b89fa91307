/* Shorthands for tools, guards and text filters. */
#ifndef DSHLIB_PIPELINE_H
#define DSHLIB_PIPELINE_H

#include <dsh/filter.h>
#include <dsh/live.h>
#include <dsh/tools.h>
#include <dshlib/json.h>

/* A string member that `filter_result` may add to another tool's value. The model reads it after
 * the text that the tool renders. */
#define DSH_VALUE_REMARK "dshc_remark"

/* Both need DSH_TOOLS_V1 in the plugin's `needs`. */
int dsh_ctx_add_tools(dsh_ctx *ctx, const dsh_tool *tools, size_t count, void *data,
                      dsh_error *err);
int dsh_ctx_add_tool_hooks(dsh_ctx *ctx, const dsh_tool_hooks *hooks, void *data, dsh_error *err);

/* "read", "write", "execute" or "undeclared". */
const char *dsh_risk_name(dsh_risk risk);
dsh_risk dsh_risk_parse(const char *name);

/* The tools as dsh_tools_v1's `list` gives them. It needs DSH_TOOLS_V1. */
cJSON *dsh_tools_list(dsh_ctx *ctx);
/* For a rule: fails if `glob` fits none of those tools and looks like a slip, not like a tool that
 * another profile or an MCP server has. */
int dsh_tools_check_name(const cJSON *tools, const char *glob, dsh_error *err);

/* The report that a call would get, with the session, root, caller and cancel of `who`. Nothing is
 * asked, run or logged. NULL if it fails. */
cJSON *dsh_tools_explain(const dsh_tools_v1 *tools, const dsh_tool_batch *who, const char *tool,
                         dsh_str args, dsh_error *err);
/* For a plugin that shows a file or a folder by itself: fails unless `tool`, which is read_file or
 * list_dir, could be called on `path` without a prompt. */
int dsh_tools_check_path(const dsh_tools_v1 *tools, const dsh_tool_batch *who, const char *tool,
                         const char *path, dsh_error *err);

void dsh_call_decide(dsh_call *call, dsh_verdict verdict, const char *rule, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
int dsh_call_claim(dsh_call *call, dsh_error *err, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool dsh_call_in_scope(dsh_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whether a person typed it, as a `!command` or in the dock. */
bool dsh_call_is_typed(const dsh_call *call);
cJSON *dsh_call_report(dsh_call *call);
void dsh_tool_request_clear(dsh_tool_request *request);

/* Fails if the tree has keys and no row that masks them. Filtering fails then too. */
int dsh_check_masking(dsh_ctx *ctx, dsh_error *err);
/* Runs the text filters, and leaves the result in `text`. Returns 1 if it changed. Fails if one
 * blocks it. */
int dsh_filter_text(dsh_ctx *ctx, dsh_text_source source, dsh_buf *text, dsh_error *err);
/* The same for each key and string in checked JSON. All other bytes stay as they are. */
int dsh_filter_json(dsh_ctx *ctx, dsh_text_source source, dsh_buf *json, dsh_error *err);
/* Appends what the filters can scan of a file: its text, or else each run of ASCII on a line of its
 * own. Returns whether the bytes were text. */
bool dsh_filter_extract(dsh_str bytes, dsh_buf *text);
/* Appends a call's arguments as they may be logged or shown: filtered, or {} if they are not a
 * JSON object. */
void dsh_filter_arguments(dsh_ctx *ctx, dsh_str args, dsh_buf *json);

/* Creates a file for a session's output that is too long for the model. Returns its descriptor,
 * and appends its path. Write only filtered text to it. */
int dsh_spill_open(dsh_ctx *ctx, dsh_session *session, dsh_buf *path, dsh_error *err);

#endif
