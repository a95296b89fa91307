/* Records every call in a tamper-evident chain, and lets none run that it cannot record. */
#include "audit.h"

static int record_intent(void *data, dsh_call *call, dsh_error *err)
{
    struct audit *audit = data;
    DSH_BUF(members);

    if (call->tool->risk != DSH_RISK_READ)
        record_write(audit, call, "intent", &members);
    if (chain_prepare(&audit->chain, err) < 0 ||
        (members.len && chain_commit(&audit->chain, members.str, err) < 0))
        return dsh_fail_prefix(
            err, "'%s' did not run, as its audit record cannot be written: ", call->tool->name);
    if (members.len)
        forward_wake(audit);
    return 0;
}

static void record_outcome(void *data, dsh_call *call)
{
    struct audit *audit = data;
    DSH_BUF(members);
    dsh_error err;

    record_write(audit, call, "outcome", &members);
    if (chain_append(&audit->chain, members.str, &err) < 0)
        dsh_ctx_notice(audit->ctx, "no tool runs until the audit record is written: %s",
                       err.message);
    forward_wake(audit);
}

/* Does what each call does first, and then verifies. A chain without its start is new
 * or archived. */
static int check_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct audit *audit = data;
    dsh_invocation own = {.args = dsh_str_of("{}"), .cwd = call->cwd, .cancel = call->cancel};
    DSH_BUF(json);
    dsh_error why;

    if (chain_prepare(&audit->chain, &why) < 0) {
        dsh_jsonf(
            result,
            "{'status':'fail','message':%s,'fix':'mend that file, as no tool runs until then'}",
            why.message);
        return 0;
    }
    if (verify_command.run(audit, &own, &json, err) < 0)
        return -1;
    g_autoptr(cJSON) found = dsh_json_tree(json.str);
    const char *problem = dsh_json_string(found, "message", NULL);

    if (problem && dsh_json_int(found, "line", 0))
        dsh_jsonf(
            result,
            "{'status':%s,'message':%s,'fix':'compare the chain with the copy at your collector'}",
            strstr(problem, "pass --from") ? "warn" : "fail", problem);
    else
        dsh_jsonf(result, "{'status':'ok','message':%s}", audit->chain.path);
    return 0;
}

static void audit_stop(void *data)
{
    struct audit *audit = data;
    dsh_error err;

    if (chain_seal(&audit->chain, &err) < 0)
        dsh_ctx_notice(audit->ctx, "the last audit records may be lost: %s", err.message);
    chain_clear(&audit->chain);
    dsh_buf_free(&audit->identity);
}

static int audit_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.intent = record_intent, .outcome = record_outcome};
    static const dsh_command_v1 check = {"check audit", "Check that calls can be recorded",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};
    struct audit *audit = dsh_ctx_alloc(ctx, sizeof *audit);
    const cJSON *config = dsh_ctx_config(ctx);
    g_autofree char *path = g_canonicalize_filename(dsh_json_string(config, "path", ""), ctx->home);

    *audit = (struct audit){
        .table = {forward_start},
        .ctx = ctx,
        .include_arguments = dsh_json_bool(config, "include_arguments", false),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    chain_init(&audit->chain, dsh_ctx_printf(ctx, "%s", path),
               dsh_json_int(config, "max_bytes", 0));
    ctx->defer(ctx, audit_stop, audit);
    ctx->provide(ctx, DSH_AUDIT_V1, audit);
    if (dsh_ctx_add_commands(ctx, &verify_command, 1, audit, err) < 0 ||
        dsh_ctx_add_commands(ctx, &show_command, 1, audit, err) < 0 ||
        dsh_ctx_add_commands(ctx, &check, 1, audit, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, audit, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "path": {"type": "string", "pattern": "[^/][.]jsonl$", "default": "audit/audit.jsonl",
        "description": "The chain's current file, absolute or relative to the home"},
    "include_arguments": {"type": "boolean", "default": false,
        "description": "Record each call's arguments, redacted and cut at 2 KiB"},
    "max_bytes": {"type": "integer", "minimum": 4096, "default": 67108864,
        "description": "The size at which a new file begins; none is ever deleted"}}});

DSH_PLUGIN(.id = "audit", .summary = "Records every call in a signed hash chain",
           .provides = DSH_LIST(DSH_AUDIT_V1), .needs = DSH_LIST(DSH_TOOLS_V1),
           .config_schema = config_schema, .critical = true, .start = audit_start);
