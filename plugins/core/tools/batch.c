/* Runs the calls of one reply: in groups that may overlap, and logged in the order of the calls. */
#include "tools.h"

enum {
    SHORT_MEMBER_BYTES = 300
};

static bool may_overlap(const struct call *call)
{
    const dsh_tool *tool = call->table.tool;

    return tool->risk == DSH_RISK_READ || tool->flags & DSH_TOOL_PARALLEL;
}

/* Leaves the object open. */
static void write_position(const dsh_tool_batch *batch, dsh_buf *data)
{
    if (batch->turn > 0)
        dsh_jsonf(data, "{'turn':%ld,'step':%ld", batch->turn, batch->step);
    else
        dsh_jsonf(data, "{'caller':%s", batch->caller);
}

static int log_call(const struct call *call, dsh_error *err)
{
    dsh_session *session = call->table.session;
    DSH_BUF(args);
    DSH_BUF(data);

    dsh_filter_arguments(call->tools->ctx, call->table.args, &args);
    write_position(call->batch, &data);
    dsh_jsonf(&data, "'callId':%s,'name':%s,'arguments':%s}", call->table.id,
              call->table.tool->name, args.ptr);
    return session->append(session, DSH_EVENT_TOOL_CALL, data.str, err);
}

/* What a front end shows beside the text: the value's short members, and its diff. */
static void write_summary(dsh_str value, dsh_buf *data)
{
    dsh_jsonf(data, "'value':{");
    for (dsh_json_walk walk = {.rest = value}; dsh_json_next(&walk) && walk.container == '{';) {
        dsh_str key = {walk.key.ptr - 1, walk.key.len + 2};

        if (walk.value.len <= SHORT_MEMBER_BYTES || dsh_str_is(walk.key, "diff"))
            dsh_jsonf(data, "%p:%p", &key, &walk.value);
    }
    dsh_jsonf(data, "}");
}

static void write_message(const struct call *call, dsh_buf *data)
{
    const dsh_tool_request *request = call->request;
    bool may_show = !call_failed(call) && call->table.tool->flags & DSH_TOOL_SHOWS_IMAGE;
    dsh_str attachment =
        dsh_json_member(may_show ? request->value.str : dsh_str_of("{}"), "attachment");

    if (attachment.len)
        dsh_message_write_image_result(data, call->table.id, request->text.str, attachment);
    else
        dsh_message_write_result(data, call->table.id, request->text.str, call_failed(call));
}

static int log_result(const struct call *call, dsh_error *err)
{
    dsh_session *session = call->table.session;
    const dsh_tool_request *request = call->request;
    DSH_BUF(data);

    write_position(call->batch, &data);
    dsh_jsonf(&data, "'message':");
    write_message(call, &data);
    if (call_failed(call))
        dsh_jsonf(&data, "'error':{'name':'ToolError','code':%s}", request->error.code);
    dsh_jsonf(&data, "'meta':{'tool':%s,'durationMs':%ld", call->table.tool->name,
              call->duration_us / 1000);
    write_summary(request->value.str, &data);
    dsh_jsonf(&data, "}}");
    if (call->batch->turn > 0)
        return session->append_message(session, DSH_EVENT_TOOL_RESULT, data.str, -1, -1, err);
    return session->append(session, DSH_EVENT_TOOL_RESULT, data.str, err);
}

static void *execute_thread(void *call)
{
    stage_execute(call);
    return NULL;
}

/* The last call, and any that gets no thread, runs on this one. */
static void execute_together(struct call *calls, size_t count)
{
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    size_t started = 0;

    for (size_t i = 0; i < count; i++) {
        bool worth_a_thread = i + 1 < count && !call_failed(&calls[i]);

        if (worth_a_thread &&
            dsh_thread_start(&threads[started], execute_thread, &calls[i], NULL) == 0)
            started++;
        else
            stage_execute(&calls[i]);
    }
    while (started)
        pthread_join(threads[--started], NULL);
}

static void report_outcome(struct call *call)
{
    call->ended = true;
    EACH_STAGE(hook, stages, call)
        if (stages->outcome)
            stages->outcome(hook->data, &call->table);
}

/* A tool without a time limit waits for a person or a subagent, and that may write. */
static bool only_reads_here(const dsh_tool *tool)
{
    return tool->risk == DSH_RISK_READ && !(tool->flags & DSH_TOOL_EXTERNAL) &&
           tool->timeout_ms >= 0;
}

/* A read changes nothing, so a step's record of it is synced behind it, while the model thinks. */
static bool must_sync_first(const struct call *calls, size_t count)
{
    DSH_ACQUIRE(dsh_audit_v1, audit, calls->tools->ctx, DSH_AUDIT_V1);

    for (size_t i = 0; i < count; i++)
        if (!only_reads_here(calls[i].table.tool))
            return true;
    return audit || calls->batch->turn <= 0;
}

/* `log_error` keeps the first failure to write the session. Nothing runs once it is set. */
static void run_group(struct call *calls, size_t count, dsh_error *log_error)
{
    dsh_session *session = calls->table.session;

    for (size_t i = 0; session && i < count && !*log_error->code; i++)
        log_call(&calls[i], log_error);
    for (size_t i = 0; i < count && !*log_error->code; i++) {
        stage_judge(&calls[i]);
        stage_approve(&calls[i]);
    }
    if (session && !*log_error->code && must_sync_first(calls, count))
        session->sync(session, log_error);
    for (size_t i = 0; i < count && *log_error->code; i++)
        calls[i].request->error = *log_error;
    execute_together(calls, count);
    for (size_t i = 0; i < count; i++) {
        render_outcome(&calls[i]);
        if (session && !*log_error->code)
            log_result(&calls[i], log_error);
        report_outcome(&calls[i]);
        call_clear(&calls[i]);
    }
}

int batch_run(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_error *err)
{
    const struct tools *tools = (const struct tools *)self;
    g_autofree struct call *group = g_new(struct call, MIN(batch->count, tools->max_parallel));
    dsh_error log_error = {0};

    for (size_t done = 0, count; done < batch->count; done += count) {
        call_init(&group[0], tools, batch, &batch->calls[done]);
        for (count = 1;
             may_overlap(&group[0]) && count < tools->max_parallel && done + count < batch->count;
             count++) {
            call_init(&group[count], tools, batch, &batch->calls[done + count]);
            /* It is set up afresh after this group, which may change the guards or the root. */
            if (!may_overlap(&group[count])) {
                call_clear(&group[count]);
                break;
            }
        }
        run_group(group, count, &log_error);
    }
    return *log_error.code ? dsh_fail(err, log_error.code, "%s", log_error.message) : 0;
}

int batch_explain(const dsh_tools_v1 *self, const dsh_tool_batch *batch, dsh_buf *json,
                  dsh_error *err)
{
    DSH_CLEANUP(call_clear) struct call call;
    const dsh_error *failure = &batch->calls->error;

    call_init(&call, (const struct tools *)self, batch, batch->calls);
    stage_judge(&call);
    if (call_failed(&call) && call.verdict != DSH_DENY)
        return dsh_fail(err, failure->code, "%s", failure->message);
    call.table.report(&call.table, json);
    return 0;
}
