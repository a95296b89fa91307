/* Jobs as the model and the user reach them. */
#include "jobs.h"

#define JOB_ID "\"job_id\": {\"type\": \"string\", \"description\": \"Such as job-1\"}"

static char *id_argument(dsh_str args)
{
    return dsh_json_unquote(dsh_json_member(args, "job_id"));
}

static int output_run(void *jobs, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    return jobs_read(jobs, call->session, dsh_json_string(args, "job_id", ""),
                     dsh_json_int(args, "wait_ms", 0), call->cancel, value, err);
}

static int list_run(void *jobs, dsh_call *call, dsh_buf *value, G_GNUC_UNUSED dsh_error *err)
{
    jobs_list(jobs, call->session, value);
    return 0;
}

static int kill_run(void *jobs, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autofree char *id = id_argument(call->args);

    return jobs_kill(jobs, call->session, id, value, err);
}

static int list_command(void *jobs, dsh_invocation *call, dsh_buf *result,
                        G_GNUC_UNUSED dsh_error *err)
{
    jobs_list(jobs, call->session, result);
    return 0;
}

static int kill_command(void *jobs, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *id = id_argument(call->args);

    return jobs_kill(jobs, call->session, id, result, err);
}

static void list_render(dsh_str value, dsh_buf *text)
{
    dsh_json_walk job = {.rest = dsh_json_member(value, "jobs")};

    if (dsh_str_is(job.rest, "[]"))
        dsh_buf_puts(text, "This session has no jobs.\n");
    while (dsh_json_next(&job)) {
        g_autoptr(cJSON) tree = dsh_json_tree(job.value);

        dsh_buf_printf(text, "%s ", dsh_json_string(tree, "job_id", ""));
        outcome_describe(tree, text);
        dsh_buf_puts(text, ": ");
        dsh_call_subject(job.value, text);
        dsh_buf_putc(text, '\n');
    }
}

static const dsh_tool tools[] = {
    {.name = "job_output",
     .description = "Read a background job's new output.",
     .input_schema = DSH_ARGS(("job_id"), JOB_ID
                              ", \"wait_ms\": {\"type\": \"integer\", \"minimum\": 0, \"maximum\": "
                              "3600000, \"description\": \"First wait this long for its end.\"}"),
     .output_schema = outcome_schema,
     .risk = DSH_RISK_READ,
     .timeout_ms = -1,
     .run = output_run,
     .render = outcome_render},
    {.name = "job_list",
     .description = "List the background jobs.",
     .input_schema = "{\"type\": \"object\", \"properties\": {}}",
     .risk = DSH_RISK_READ,
     .run = list_run,
     .render = list_render},
    /* It only takes back what an approved call began, so it needs no approval itself. */
    {.name = "job_kill",
     .description = "Stop a background job.",
     .input_schema = DSH_ARGS(("job_id"), JOB_ID),
     .output_schema = outcome_schema,
     .risk = DSH_RISK_READ,
     .run = kill_run,
     .render = outcome_render},
};

static const dsh_command_v1 commands[] = {
    {.name = "job list",
     .summary = "List the session's background jobs",
     .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = list_command,
     .render = list_render},
    {.name = "job kill",
     .summary = "Stop a background job",
     .args_schema = DSH_ARGS(("job_id"), JOB_ID),
     .positional = DSH_LIST("job_id"),
     .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = kill_command,
     .render = outcome_render},
};

int job_tools_start(dsh_ctx *ctx, struct jobs *jobs, dsh_error *err)
{
    if (dsh_ctx_add_tools(ctx, tools, G_N_ELEMENTS(tools), jobs, err) < 0 ||
        ctx->add_hook(ctx, DSH_PANEL_V1, "20-jobs", &jobs_panel, jobs, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), jobs, err);
}
