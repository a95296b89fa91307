/* A goal starts one turn after another, until it is done, blocked, paused or out of budget. */
#include <dsh/prompt.h>
#include <dshlib.h>

struct goals {
    dsh_ctx *ctx;
    int64_t max_rounds;
    pthread_mutex_t lock; /* makes reading and changing a goal one step */
};

/* The texts borrow from `tree`. Without a goal, `objective` is NULL. */
struct goal {
    cJSON *tree;
    const char *objective, *status, *note;
    int64_t round;
    bool was_idle; /* the round before made no call */
};

static struct goal goal_read(dsh_session *session)
{
    cJSON *tree = dsh_session_latest(session, DSH_EVENT_GOAL_STATE);

    return (struct goal){tree,
                         dsh_json_string(tree, "objective", NULL),
                         dsh_json_string(tree, "status", "none"),
                         dsh_json_string(tree, "note", ""),
                         dsh_json_int(tree, "round", 0),
                         dsh_json_bool(tree, "idle", false)};
}

static void goal_clear(struct goal *goal)
{
    cJSON_Delete(goal->tree);
}

#define GOAL(name, session) DSH_CLEANUP(goal_clear) struct goal name = goal_read(session)

static bool is_active(const struct goal *goal)
{
    return dsh_same(goal->status, "active");
}

static void goal_write(const struct goal *goal, dsh_buf *json)
{
    dsh_jsonf(json, "{'objective':%s,'status':%s,'note':%s,'round':%ld,'idle':%i", goal->objective,
              goal->status, goal->note, goal->round, goal->was_idle);
}

static int goal_save(const struct goals *goals, dsh_session *session, const struct goal *goal,
                     dsh_error *err)
{
    DSH_BUF(data);

    goal_write(goal, &data);
    dsh_jsonf(&data, "}");
    if (dsh_filter_json(goals->ctx, DSH_TEXT_MESSAGE, &data, err) < 0)
        return -1;
    return session->append(session, DSH_EVENT_GOAL_STATE, data.str, err);
}

static void describe(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *text)
{
    GOAL(goal, session);

    if (is_active(&goal))
        dsh_buf_printf(
            text,
            "The user's standing goal:\n%s\nWork on it until you have checked that it is "
            "met, or until you need the user. Then call finish_goal.",
            goal.objective);
}

/* Changes the status if the goal cannot go on. */
static void judge_round(const struct goals *goals, struct goal *goal, bool idle,
                        const dsh_error *failure)
{
    if (failure) {
        goal->status = dsh_error_is(failure, "budget_spent") ? "out_of_budget" : "paused";
        goal->note = dsh_error_is(failure, DSH_E_CANCELLED) ? "you stopped it" : failure->message;
    } else if (idle && goal->was_idle) {
        goal->status = "paused";
        goal->note = "the agent made no call in two turns";
    } else if (goal->round >= goals->max_rounds) {
        goal->status = "out_of_budget";
        goal->note = "it has had all of its max_rounds";
    }
}

static bool turn_ended(void *data, const dsh_turn *turn, const dsh_error *failure)
{
    struct goals *goals = data;
    dsh_session *session = turn->session;
    DSH_LOCK(&goals->lock);
    GOAL(goal, session);

    if (!is_active(&goal))
        return false;
    bool idle = session->latest(session, DSH_EVENT_TOOL_CALL, NULL) <
                session->latest(session, DSH_EVENT_TURN_START, NULL);

    goal.round++;
    judge_round(goals, &goal, idle, failure);
    goal.was_idle = idle;
    if (goal_save(goals, session, &goal, NULL) < 0)
        return false;
    if (is_active(&goal))
        return dsh_agent_tell(goals->ctx, session, DSH_INJECT, NULL,
                              "The goal is still open. Take the next step towards it.") == 0;
    dsh_session_notice(session, "warning", "The goal is on hold: %s. `goal resume` goes on.",
                       goal.note);
    return false;
}

static int finish_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct goals *goals = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    DSH_LOCK(&goals->lock);
    GOAL(goal, call->session);

    if (!is_active(&goal))
        return dsh_fail(err, "no_goal", "this session has no active goal");
    goal.status = dsh_json_string(args, "status", "");
    goal.note = dsh_json_string(args, "note", "");
    dsh_jsonf(value, "{'status':%s}", goal.status);
    return goal_save(goals, call->session, &goal, err);
}

static bool has_had_goal(G_GNUC_UNUSED void *data, dsh_session *session)
{
    return session && session->owner(session)->latest(session->owner(session), DSH_EVENT_GOAL_STATE,
                                                      NULL) >= 0;
}

static int report(dsh_session *session, dsh_buf *result)
{
    GOAL(goal, session);

    goal_write(&goal, result);
    if (!goal.objective)
        return dsh_result_end(result, "There is no goal. `goal TEXT` sets one.");
    return dsh_result_end(result, "Goal (%s%s%s): %s", goal.status, *goal.note ? ", " : "",
                          goal.note, goal.objective);
}

/* NULL leaves the status, or the objective, as it is. */
static int change(struct goals *goals, dsh_session *session, const char *status,
                  const char *objective, dsh_error *err)
{
    DSH_LOCK(&goals->lock);
    GOAL(goal, session);

    if (!goal.objective && !(status && objective))
        return dsh_fail(err, "no_goal", "there is no goal; `goal TEXT` sets one");
    goal.objective = dsh_same(status, "none") ? NULL : objective ?: goal.objective;
    if (status)
        goal = (struct goal){goal.tree, goal.objective, status, .note = ""};
    return goal_save(goals, session, &goal, err);
}

/* A shell's process is about to end, so there the next `dshc run` starts the work. */
static int activate(struct goals *goals, const dsh_invocation *call, const char *objective,
                    dsh_buf *result, dsh_error *err)
{
    if (change(goals, call->session, "active", objective, err) < 0 ||
        (!call->in_shell &&
         dsh_agent_tell(goals->ctx, call->session, DSH_STEER, err, "Work on the goal now.") < 0))
        return -1;
    return report(call->session, result);
}

static int goal_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *objective = dsh_json_unquote(dsh_json_member(call->args, "objective"));

    return objective ? activate(data, call, objective, result, err) : report(call->session, result);
}

static int resume_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return activate(data, call, NULL, result, err);
}

static int edit_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *objective = dsh_json_unquote(dsh_json_member(call->args, "objective"));

    return change(data, call->session, NULL, objective, err) ?: report(call->session, result);
}

static int pause_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return change(data, call->session, "paused", NULL, err) ?: report(call->session, result);
}

static int clear_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return change(data, call->session, "none", NULL, err) ?: report(call->session, result);
}

#define OBJECTIVE \
    DSH_JSON("objective": {"type": "string", "minLength": 1, "maxLength": 32000, \
    "description": "What is to be achieved, and how to tell"})

static const dsh_command_v1 commands[] = {
    {"goal", "Show the goal, or set one that the agent works on turn after turn",
     DSH_ARGS((), OBJECTIVE), DSH_LIST("objective..."), .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = goal_run},
    {"goal edit", "Reword the goal", DSH_ARGS(("objective"), OBJECTIVE), DSH_LIST("objective..."),
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = edit_run},
    {"goal pause", "Start no further turn for the goal", .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = pause_run},
    {"goal resume", "Go on with the goal", .flags = DSH_COMMAND_NEEDS_SESSION, .run = resume_run},
    {"goal clear", "Drop the goal", .flags = DSH_COMMAND_NEEDS_SESSION, .run = clear_run},
};

static const char input[] =
    DSH_JSON({"type": "object", "required": ["status", "note"],
    "properties": {
    "status": {"enum": ["done", "blocked"], "description": "How the goal ends"},
    "note": {"type": "string", "maxLength": 2000,
        "description": "How you checked it, or what you need"}}});

static int goals_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool tool = {
        .name = "finish_goal",
        .description = "End the standing goal, because it is met or because you need the user.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .run = finish_run,
        .available = has_had_goal,
    };
    static const dsh_agent_hooks_v1 hooks = {.ended = turn_ended};
    static const dsh_prompt_part_v1 context = {describe};
    struct goals *goals = dsh_ctx_alloc(ctx, sizeof *goals);

    *goals = (struct goals){ctx, dsh_json_int(dsh_ctx_config(ctx), "max_rounds", 1),
                            PTHREAD_MUTEX_INITIALIZER};
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, goals);
    if (dsh_ctx_add_tools(ctx, &tool, 1, goals, err) < 0 ||
        dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), goals, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "goal", &context, NULL, err);
}

static const char config_schema[] =
    DSH_JSON({"type": "object", "properties": {
    "max_rounds": {"type": "integer", "minimum": 1, "default": 100,
        "description": "The turns that a goal gets before it waits for `goal resume`"}}});

DSH_PLUGIN(.id = "goals", .summary = "Keeps the agent working towards a standing objective",
           .needs = DSH_LIST(DSH_AGENT_V1, DSH_TOOLS_V1), .config_schema = config_schema,
           .start = goals_start);
