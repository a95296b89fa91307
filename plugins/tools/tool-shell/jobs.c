#include "jobs.h"
#include <dsh/agent.h>
#include <dsh/live.h>
#include <dsh/view.h>
#include <dshlib/net.h>

enum {
    MAX_RUNNING = 16, /* in one session */
    MAX_ENDED = 32,   /* kept for reading, in one session */
};

struct jobs {
    dsh_ctx *ctx;
    pthread_mutex_t lock; /* guards the rest, and what changes in each job */
    GPtrArray *all;
    int count;
};

struct job {
    struct jobs *jobs;
    char *id, *command, *session_id, *owner_id;
    int64_t started_at;
    bool needs_full_access;
    struct witness *witness;
    struct tail *tail;
    bool is_watchable; /* no row wants to judge its output as a result first */
    dsh_delivery delivery;
    dsh_cancel *stop, *done;
    pthread_t thread;
    dsh_child *child;     /* the thread's own, */
    dsh_session *session; /* as this is */

    int waiters; /* they will see the end themselves, and keep the job from being forgotten */
    bool ended, killed, retired;
    dsh_exit exit;
    struct capture capture;
};

static void job_free(struct job *job)
{
    dsh_cancel_release(job->stop);
    dsh_cancel_release(job->done);
    capture_clear(&job->capture);
    g_free(job->id);
    g_free(job->command);
    g_free(job->session_id);
    g_free(job->owner_id);
    witness_free(job->witness);
    tail_free(job->tail);
    g_free(job);
}

static void job_join(void *data)
{
    struct job *job = data;

    pthread_join(job->thread, NULL);
    job_free(job);
}

/* Needs the lock. Leaves the object open. */
static void write_state(const struct job *job, dsh_str output, dsh_buf *json)
{
    const char *status = job->killed ? "killed" : "ended";

    dsh_jsonf(json, "{'job_id':%s,'status':%s,'command':%s,'started_at':%ld", job->id,
              job->ended ? status : "running", job->command, job->started_at);
    if (job->ended)
        outcome_write(&job->exit, job->witness, output, json);
}

static bool collect(void *data, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    struct job *job = data;
    DSH_LOCK(&job->jobs->lock);

    capture_add(&job->capture, bytes);
    tail_add(job->tail, bytes);
    return true;
}

static void tell_agent(const struct job *job, dsh_str state)
{
    dsh_ctx *ctx = job->jobs->ctx;
    DSH_ACQUIRE(dsh_agent_v1, agent, ctx, DSH_AGENT_V1);
    g_autoptr(cJSON) tree = dsh_json_tree(state);
    DSH_BUF(text);
    DSH_BUF(message);
    dsh_error err;

    dsh_buf_printf(&text, "<context>The background job %s ", job->id);
    outcome_describe(tree, &text);
    dsh_buf_puts(&text, ". job_output has its output.</context>");
    dsh_message_write(&message, text.str, "tool-shell");
    if (agent && agent->send(agent, job->session, message.str, job->delivery, &err) < 0 &&
        !ctx->stopping->fired(ctx->stopping))
        dsh_ctx_notice(ctx, "the agent was not told that %s has ended: %s", job->id, err.message);
}

static void write_tail(const struct job *job, bool ended, dsh_buf *json)
{
    DSH_BUF(output);

    if (job->is_watchable)
        tail_read(job->tail, ended, &output);
    dsh_jsonf(json, "'output':%s", output.ptr);
}

static void log_end(const struct job *job, dsh_str state)
{
    g_autoptr(cJSON) tree = dsh_json_tree(state);
    DSH_BUF(summary);
    DSH_BUF(data);

    dsh_buf_puts(&summary, job->killed ? "It was stopped" : "It ");
    if (!job->killed)
        outcome_describe(tree, &summary);
    dsh_jsonf(&data, "{'jobId':%s,'status':%s,'command':%s,'failed':%i,'summary':%s", job->id,
              job->killed ? "killed" : "ended", job->command, outcome_is_failure(tree),
              summary.ptr);
    dsh_json_put(&data, "exitCode", dsh_json_get(tree, "exit_code"));
    write_tail(job, true, &data);
    dsh_jsonf(&data, "'durationMs':%ld}", dsh_unix_ms() - job->started_at);
    job->session->append(job->session, DSH_EVENT_JOB_STATUS, data.str, NULL);
}

static void *job_run(void *data)
{
    struct job *job = data;
    dsh_cancel *stopping = job->jobs->ctx->stopping;
    dsh_exit exit;
    DSH_BUF(state);

    job->child->finish(job->child, dsh_str_of(""), collect, job, job->stop, &exit, NULL);
    dsh_child_release(job->child);
    pthread_mutex_lock(&job->jobs->lock);
    bool awaited = job->waiters > 0;

    job->ended = true;
    job->killed = job->stop->fired(job->stop);
    job->exit = exit;
    write_state(job, dsh_str_of(""), &state);
    pthread_mutex_unlock(&job->jobs->lock);
    dsh_jsonf(&state, "}");
    log_end(job, state.str);
    if (stopping->fired(stopping))
        dsh_ctx_notice(job->jobs->ctx, "stopped the background job %s", job->id);
    else if (!awaited)
        tell_agent(job, state.str);
    dsh_session_release(job->session);
    job->done->fire(job->done);
    DSH_LOCK(&job->jobs->lock);

    job->retired = true;
    return NULL;
}

static bool belongs(const struct job *job, const dsh_session *session)
{
    return session && dsh_same(job->session_id, session->id);
}

/* Forgets the oldest of a session's ended jobs, and counts its running ones. */
static int make_room(struct jobs *jobs, const dsh_session *session)
{
    DSH_LOCK(&jobs->lock);
    int running = 0, ended = 0;

    for (guint i = jobs->all->len; i-- > 0;) {
        const struct job *job = jobs->all->pdata[i];

        if (!belongs(job, session))
            continue;
        running += !job->ended;
        if (job->retired && !job->waiters && ++ended >= MAX_ENDED)
            g_ptr_array_remove_index(jobs->all, i);
    }
    return running;
}

/* Only the model's own job wakes it, and a subagent that has reported stays done. */
static dsh_delivery delivery_for(const dsh_call *call)
{
    bool is_subagent = dsh_str_is(dsh_json_member(call->session->header, "origin"), "\"subagent\"");

    return dsh_same(call->caller, "model") && !is_subagent ? DSH_STEER : DSH_INJECT;
}

static struct job *job_new(struct jobs *jobs, dsh_call *call, const char *command)
{
    dsh_cancel *stopping = jobs->ctx->stopping;
    struct job *job = g_new(struct job, 1);
    DSH_ACQUIRE(dsh_live_v1, live, jobs->ctx, DSH_LIVE_V1);
    DSH_BUF(shown);

    dsh_buf_puts(&shown, command);
    bool showable = dsh_filter_text(jobs->ctx, DSH_TEXT_ARGUMENTS, &shown, NULL) >= 0;
    DSH_LOCK(&jobs->lock);

    *job = (struct job){.jobs = jobs,
                        .id = g_strdup_printf("job-%d", ++jobs->count),
                        .command = g_strdup(showable ? shown.ptr : ""),
                        .session_id = g_strdup(call->session->id),
                        .owner_id = g_strdup(call->session->owner(call->session)->id),
                        .witness = witness_new(jobs->ctx, call),
                        .tail = tail_new(jobs->ctx),
                        .is_watchable = live && live->wanted(live, call),
                        .started_at = dsh_unix_ms(),
                        .delivery = delivery_for(call),
                        .stop = stopping->child(stopping, NULL, 0),
                        .done = stopping->child(stopping, NULL, 0)};
    return job;
}

static int job_begin(struct job *job, dsh_session *session, dsh_buf *value, dsh_error *err)
{
    if (dsh_session_log(session, err, DSH_EVENT_JOB_STATUS, "{'jobId':%s,'status':'running'}",
                        job->id) < 0)
        return -1;
    DSH_LOCK(&job->jobs->lock);

    job->session = session->retain(session);
    if (dsh_thread_start(&job->thread, job_run, job, err) < 0) {
        dsh_session_release(session);
        return -1;
    }
    g_ptr_array_add(job->jobs->all, job);
    dsh_jsonf(value, "{'job_id':%s,'status':'running'}", job->id);
    return 0;
}

/* The call ends before the job has reached any host, so its record names all that it may. */
static void claim_hosts(const struct shell *shell, dsh_call *call)
{
    DSH_ACQUIRE(dsh_reach_v1, reach, shell->ctx, DSH_REACH_V1);
    dsh_host host;
    DSH_BUF(json);

    if (!reach ||
        reach->describe(reach, call->session, call->root, dsh_str_of(""), &json, NULL) < 0)
        return;
    g_autoptr(cJSON) hosts = dsh_json_tree(dsh_json_member(json.str, "hosts"));

    DSH_JSON_EACH(text, hosts)
        if (dsh_host_parse(text->valuestring, &host, NULL) == 0 &&
            dsh_call_in_scope(call, DSH_HOST_RESOURCE "%s", host.name))
            dsh_call_claim(call, NULL, DSH_HOST_RESOURCE "%s", host.name);
}

/* A job does not outlast the permission that it was started under. */
static void stop_if_forbidden(const struct job *job, const char *preset)
{
    if (dsh_same(preset, DSH_PRESET_READ_ONLY) ||
        (job->needs_full_access && !dsh_same(preset, DSH_PRESET_FULL_ACCESS)))
        job->stop->fire(job->stop);
}

int jobs_launch(const struct shell *shell, dsh_call *call, const char *command,
                dsh_process_spec spec, dsh_buf *value, dsh_error *err)
{
    if (make_room(shell->jobs, call->session) >= MAX_RUNNING)
        return dsh_fail(err, "too_many_jobs", "%d jobs are running; end one with job_kill",
                        MAX_RUNNING);
    struct job *job = job_new(shell->jobs, call, command);

    job->child = launch_start(shell, call, spec, job->witness, err);
    job->needs_full_access =
        !job->witness->sandboxed && !dsh_str_is(dsh_json_member(call->args, "escalate"), "true");
    if (job->child && job->witness->sandboxed)
        claim_hosts(shell, call);
    if (!job->child || job_begin(job, call->session, value, err) < 0) {
        g_clear_pointer(&job->child, dsh_child_release);
        job_free(job);
        return -1;
    }
    /* A change that came while the job started has not found it in the list. */
    stop_if_forbidden(job,
                      shell->permissions->preset(shell->permissions, call->session, call->root));
    return 0;
}

void jobs_list(struct jobs *jobs, dsh_session *session, dsh_buf *json)
{
    DSH_LOCK(&jobs->lock);

    dsh_jsonf(json, "{'jobs':[");
    for (guint i = 0; i < jobs->all->len; i++) {
        if (!belongs(jobs->all->pdata[i], session))
            continue;
        write_state(jobs->all->pdata[i], dsh_str_of(""), json);
        dsh_jsonf(json, "}");
    }
    dsh_jsonf(json, "]}");
}

static void write_item(const struct job *job, dsh_buf *json)
{
    DSH_BUF(state);
    DSH_BUF(text);
    DSH_BUF(detail);

    write_state(job, dsh_str_of(""), &state);
    dsh_jsonf(&state, "}");
    g_autoptr(cJSON) tree = dsh_json_tree(state.str);
    const char *end = job->killed ? "stopped" : outcome_is_failure(tree) ? "failed" : "done";

    dsh_text_one_line(dsh_str_of(job->command), &text);
    dsh_buf_printf(&detail, "%s ", job->id);
    outcome_describe(tree, &detail);
    dsh_jsonf(json, "{'text':%s,'detail':%s,'state':%s", text.ptr, detail.ptr,
              job->ended ? end : "running");
    write_tail(job, job->ended, json);
    if (!job->ended)
        dsh_jsonf(json, "'actions':[{'label':'Stop','line':'/job kill %s'}]", job->id);
    dsh_jsonf(json, "}");
}

static void write_items(void *data, dsh_session *session, dsh_buf *json)
{
    struct jobs *jobs = data;
    DSH_LOCK(&jobs->lock);

    for (guint i = 0; i < jobs->all->len; i++)
        if (belongs(jobs->all->pdata[i], session))
            write_item(jobs->all->pdata[i], json);
}

const dsh_panel_v1 jobs_panel = {"Jobs", write_items};

/* Counts the caller among the job's waiters. */
static struct job *job_await(struct jobs *jobs, dsh_session *session, const char *id,
                             dsh_error *err)
{
    DSH_LOCK(&jobs->lock);

    for (guint i = 0; i < jobs->all->len; i++) {
        struct job *job = jobs->all->pdata[i];

        if (belongs(job, session) && dsh_same(job->id, id)) {
            job->waiters++;
            return job;
        }
    }
    dsh_error_set(err, "job_not_found",
                  "this session has no job '%.40s'; jobs end with the program that started them",
                  id);
    return NULL;
}

int jobs_read(struct jobs *jobs, dsh_session *session, const char *id, int64_t wait_ms,
              dsh_cancel *cancel, dsh_buf *json, dsh_error *err)
{
    struct job *job = job_await(jobs, session, id, err);
    DSH_BUF(text);

    if (!job)
        return -1;
    g_autoptr(dsh_cancel) either = cancel->child(cancel, job->done, 0);

    dsh_wait_fd(-1, 0, wait_ms, either, NULL);
    pthread_mutex_lock(&jobs->lock);
    bool failed = dsh_cancel_check(cancel, err) < 0 ||
                  capture_take(&job->capture, jobs->ctx, job->ended, &text, err) < 0;

    job->waiters--;
    write_state(job, text.str, json);
    witness_write(job->witness, json);
    pthread_mutex_unlock(&jobs->lock);
    if (failed)
        return -1;
    capture_write(jobs->ctx, session, text.str, false, json);
    dsh_jsonf(json, "}");
    return 0;
}

int jobs_kill(struct jobs *jobs, dsh_session *session, const char *id, dsh_buf *json,
              dsh_error *err)
{
    struct job *job = job_await(jobs, session, id, err);

    if (!job)
        return -1;
    job->stop->fire(job->stop);
    dsh_wait_fd(-1, 0, -1, job->done, NULL);
    DSH_LOCK(&jobs->lock);

    job->waiters--;
    write_state(job, dsh_str_of(""), json);
    dsh_jsonf(json, "}");
    return 0;
}

static void follow_permission(void *data, dsh_session *session, const dsh_event *event)
{
    struct jobs *jobs = data;

    if (!dsh_same(event->type, DSH_EVENT_PERMISSION_PRESET))
        return;
    g_autofree char *preset = dsh_json_unquote(dsh_json_member(event->data, "preset"));
    DSH_LOCK(&jobs->lock);

    for (guint i = 0; i < jobs->all->len; i++) {
        const struct job *job = jobs->all->pdata[i];

        if (dsh_same(job->owner_id, session->id) && !job->ended)
            stop_if_forbidden(job, preset);
    }
}

static void jobs_stop(void *data)
{
    struct jobs *jobs = data;

    for (guint i = 0; i < jobs->all->len; i++) {
        const struct job *job = jobs->all->pdata[i];

        job->stop->fire(job->stop);
    }
    g_ptr_array_unref(jobs->all);
}

struct jobs *jobs_new(dsh_ctx *ctx)
{
    static const dsh_session_listener_v1 listener = {.event = follow_permission};
    struct jobs *jobs = dsh_ctx_alloc(ctx, sizeof *jobs);

    *jobs =
        (struct jobs){ctx, PTHREAD_MUTEX_INITIALIZER, g_ptr_array_new_with_free_func(job_join), 0};
    ctx->defer(ctx, jobs_stop, jobs);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, jobs);
    return jobs;
}
