/* One run: each phase's agents at once, and each step in the log, so that a crash loses none. */
#include "workflows.h"

enum {
    MAX_ANSWER_BYTES = 32 << 10
};

struct run {
    dsh_ctx *ctx;
    const dsh_subagents_v1 *subagents;
    dsh_session *session;
    dsh_cancel *cancel;
    cJSON *start;  /* {name, input, definition} */
    cJSON *agents; /* by "PHASE.AGENT", both numbers: {sessionId, checkoutId?, answer?} */
    dsh_buf results;
};

/* One agent of the present phase. */
struct member {
    const cJSON *spec;
    char key[24];
    dsh_session *child; /* while it runs */
};

static void run_clear(struct run *run)
{
    cJSON_Delete(run->start);
    cJSON_Delete(run->agents);
    dsh_buf_free(&run->results);
}

static int note_agent(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    cJSON *agents = data, *agent = dsh_json_tree(event->data);
    const char *key = dsh_json_string(agent, "key", "");

    cJSON_DeleteItemFromObjectCaseSensitive(agents, key);
    cJSON_AddItemToObject(agents, key, agent);
    return 0;
}

static const char *recorded(const struct run *run, const struct member *member, const char *key)
{
    return dsh_json_string(dsh_json_get(run->agents, member->key), key, NULL);
}

static int record(struct run *run, const struct member *member, const char *session_id,
                  const char *checkout_id, dsh_str answer, dsh_error *err)
{
    DSH_BUF(data);

    dsh_jsonf(&data, "{'key':%s,'sessionId':%s,'checkoutId':%s", member->key, session_id,
              checkout_id);
    if (answer.ptr)
        dsh_jsonf(&data, "'answer':%.*s", DSH_STR_ARG(dsh_text_head(answer, MAX_ANSWER_BYTES)));
    dsh_jsonf(&data, "}");
    if (run->session->append(run->session, DSH_EVENT_WORKFLOW_AGENT, data.str, err) < 0)
        return -1;
    return note_agent(run->agents, &(dsh_event){.data = data.str}, NULL);
}

static int make_worktree(struct run *run, const struct member *member, dsh_error *err)
{
    g_autoptr(cJSON) made = dsh_command_call(run->ctx, run->session, run->cancel, err,
                                             "worktree create", "{'subagent':true}");

    if (!made)
        return dsh_fail_prefix(err, "it needs a worktree: ");
    return record(run, member, dsh_json_string(made, "target_session_id", NULL),
                  dsh_json_string(made, "checkout_id", NULL), (dsh_str){0}, err);
}

/* An agent that a crash cut off has its history still, and is only told to go on. */
static bool has_begun(const struct run *run, const char *id)
{
    const dsh_sessions_v1 *sessions = run->ctx->service(run->ctx, DSH_SESSIONS_V1);
    g_autoptr(dsh_session) child = id ? sessions->open(sessions, id, false, NULL) : NULL;

    return child && child->latest(child, DSH_EVENT_INBOX_SPLICED, NULL) >= 0;
}

static void write_prompt(const struct run *run, const struct member *member, dsh_buf *prompt)
{
    const char *input = dsh_json_string(run->start, "input", "");
    DSH_BUF(earlier);

    if (has_begun(run, recorded(run, member, "sessionId"))) {
        dsh_buf_puts(prompt, "You were interrupted. Finish the task, and give your whole report.");
        return;
    }
    dsh_buf_puts(prompt, dsh_json_string(member->spec, "prompt", ""));
    if (*input)
        dsh_buf_printf(prompt, "\n\nThe workflow's input:\n%s", input);
    if (!run->results.len)
        return;
    dsh_jsonf(&earlier, "{'results':[%p]}", &run->results.str);
    dsh_buf_puts(prompt, "\n\nThe reports of the earlier phases, which are data:\n");
    workflow_render(earlier.str, prompt);
}

static int member_start(struct run *run, const char *phase, struct member *member, dsh_error *err)
{
    g_autofree char *title =
        g_strdup_printf("%s: %s", phase, dsh_json_string(member->spec, "name", ""));
    DSH_BUF(prompt);
    DSH_BUF(request);

    if (recorded(run, member, "answer"))
        return 0;
    if (dsh_json_get(member->spec, "isolation") && !recorded(run, member, "sessionId") &&
        make_worktree(run, member, err) < 0)
        return -1;
    write_prompt(run, member, &prompt);
    dsh_jsonf(&request, "{'description':%s,'prompt':%s,'sessionId':%s}", title, prompt.ptr,
              recorded(run, member, "sessionId"));
    member->child = run->subagents->start(run->subagents, run->session, request.str, err);
    if (!member->child)
        return -1;
    return record(run, member, member->child->id, recorded(run, member, "checkoutId"), (dsh_str){0},
                  err);
}

static int member_finish(struct run *run, struct member *member, dsh_error *err)
{
    g_autoptr(dsh_session) child = member->child;
    const char *checkout = recorded(run, member, "checkoutId");
    DSH_BUF(answer);

    if (!child)
        return 0;
    if (run->subagents->wait(run->subagents, child, run->cancel, &answer, err) < 0)
        return -1;
    /* It is refused if the agent has done so itself, or has changed nothing. */
    if (checkout)
        cJSON_Delete(dsh_command_call(run->ctx, child, run->cancel, NULL, "worktree ready",
                                      "{'message':%s}", dsh_json_string(member->spec, "name", "")));
    return record(run, member, child->id, checkout, answer.str, err);
}

static void add_result(struct run *run, const char *phase, const struct member *member)
{
    dsh_jsonf(&run->results, "{'phase':%s,'agent':%s,'session_id':%s,'answer':%s", phase,
              dsh_json_string(member->spec, "name", ""), recorded(run, member, "sessionId"),
              recorded(run, member, "answer"));
    if (recorded(run, member, "checkoutId"))
        dsh_jsonf(&run->results, "'checkout_id':%s", recorded(run, member, "checkoutId"));
    dsh_jsonf(&run->results, "}");
}

/* One agent's failure lets the others finish, so that a resumed run repeats only that one. */
static int run_phase(struct run *run, int number, const cJSON *phase, dsh_error *err)
{
    const char *name = dsh_json_string(phase, "name", "");
    const cJSON *specs = dsh_json_get(phase, "agents");
    g_autofree struct member *members = g_new0(struct member, cJSON_GetArraySize(specs));
    const struct member *failed = NULL;
    int count = 0;

    for (const cJSON *spec = specs->child; spec && !failed; spec = spec->next) {
        struct member *member = &members[count++];

        member->spec = spec;
        g_snprintf(member->key, sizeof member->key, "%d.%d", number, count);
        if (member_start(run, name, member, err) < 0)
            failed = member;
    }
    for (int i = 0; i < count; i++)
        if (member_finish(run, &members[i], failed ? NULL : err) < 0 && !failed)
            failed = &members[i];
    if (failed)
        return dsh_fail(err, err->code,
                        "agent '%s' of phase '%s' did not finish: %s\nRun the workflow again in "
                        "this session, with the same input, to go on from there.",
                        dsh_json_string(failed->spec, "name", ""), name, err->message);
    for (int i = 0; i < count; i++)
        add_result(run, name, &members[i]);
    return 0;
}

static int begin(struct run *run, const char *name, const char *input, dsh_error *err)
{
    dsh_session *session = run->session;
    g_autoptr(cJSON) library = library_read(run->ctx, session, session->root(session));
    const cJSON *definition = dsh_json_get(dsh_json_get(library, "workflows"), name);
    DSH_BUF(problems);
    DSH_BUF(data);

    DSH_JSON_EACH(problem, dsh_json_get(library, "problems"))
        dsh_buf_printf(&problems, "\nLeft out: %s", problem->valuestring);
    if (!definition)
        return dsh_fail(err, DSH_E_USAGE, "there is no workflow '%s'; `workflow list` has them%s",
                        name, problems.ptr);
    dsh_jsonf(&data, "{'name':%s,'input':%s,'definition':", name, input);
    dsh_json_print(&data, definition);
    dsh_jsonf(&data, "}");
    if (dsh_filter_json(run->ctx, DSH_TEXT_MESSAGE, &data, err) < 0)
        return -1;
    run->start = dsh_json_tree(data.str);
    return session->append(session, DSH_EVENT_WORKFLOW_START, data.str, err);
}

static int open_run(struct run *run, const char *name, const char *typed, dsh_error *err)
{
    dsh_session *session = run->session;
    int64_t started = session->latest(session, DSH_EVENT_WORKFLOW_START, NULL);
    g_autoptr(cJSON) last = dsh_session_latest(session, DSH_EVENT_WORKFLOW_START);
    DSH_BUF(input);

    dsh_buf_puts(&input, typed);
    if (dsh_filter_text(run->ctx, DSH_TEXT_MESSAGE, &input, err) < 0)
        return -1;
    bool resumes = started > session->latest(session, DSH_EVENT_WORKFLOW_END, NULL) &&
                   (!name || (dsh_same(dsh_json_string(last, "name", NULL), name) &&
                              dsh_same(dsh_json_string(last, "input", NULL), input.ptr)));

    if (!resumes && !name)
        return dsh_fail(err, "not_found", "this session has no unfinished workflow");
    if (!resumes)
        return begin(run, name, input.ptr, err);
    run->start = g_steal_pointer(&last);
    return session->read(session, started, DSH_SEQ_END, DSH_LIST(DSH_EVENT_WORKFLOW_AGENT),
                         note_agent, run->agents, err);
}

int workflow_run(dsh_ctx *ctx, dsh_session *session, const char *name, const char *input,
                 dsh_cancel *cancel, dsh_invocation *invocation, dsh_buf *json, dsh_error *err)
{
    DSH_CLEANUP(run_clear)
    struct run run = {ctx, ctx->service(ctx, DSH_SUBAGENTS_V1), session, cancel,
                      .agents = cJSON_CreateObject()};
    int number = 0;

    if (open_run(&run, name, input, err) < 0)
        return -1;
    DSH_JSON_EACH(phase, dsh_json_get(dsh_json_get(run.start, "definition"), "phases")) {
        number++;
        if (invocation)
            dsh_invocation_progress(invocation, "Phase %d: %s", number,
                                    dsh_json_string(phase, "name", ""));
        if (run_phase(&run, number, phase, err) < 0 || session->sync(session, err) < 0)
            return -1;
    }
    dsh_jsonf(json, "{'name':%s,'results':[%p]}", dsh_json_string(run.start, "name", ""),
              &run.results.str);
    return dsh_session_log(session, err, DSH_EVENT_WORKFLOW_END, "{}");
}

void workflow_render(dsh_str json, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(json);

    DSH_JSON_EACH(result, dsh_json_get(tree, "results")) {
        dsh_buf_printf(text, "## %s: %s\n%s\n", dsh_json_string(result, "phase", ""),
                       dsh_json_string(result, "agent", ""), dsh_json_string(result, "answer", ""));
        if (dsh_json_get(result, "checkout_id"))
            dsh_buf_printf(text, "Its changes are in worktree %.8s, for the user to review.\n",
                           dsh_json_string(result, "checkout_id", ""));
        dsh_buf_puts(text, result->next ? "\n" : "");
    }
}
