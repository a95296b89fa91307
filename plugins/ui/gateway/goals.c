/* The apps' goal frames, over the `goal` commands. A goal's revision is the seq of its state. */
#include "request.h"

#define GOAL_ID "goal"

static const char *phase_of(const char *status)
{
    if (dsh_same(status, "done"))
        return "complete";
    return dsh_same(status, "out_of_budget") ? "paused" : status;
}

void goal_write(dsh_str state, int64_t seq, dsh_buf *json)
{
    g_autoptr(cJSON) goal = dsh_json_tree(state);
    const char *objective = dsh_json_string(goal, "objective", NULL);

    if (!objective) {
        dsh_jsonf(json, "'goal':null");
        return;
    }
    dsh_jsonf(json,
              "'goal':{'goal':{'id':%s,'revision':%ld,'objective':%s,'phase':%s},"
              "'roundsStarted':%ld}",
              GOAL_ID, seq, objective, phase_of(dsh_json_string(goal, "status", "")),
              dsh_json_int(goal, "round", 0));
}

void goal_write_latest(dsh_session *session, dsh_buf *json)
{
    DSH_BUF(state);
    int64_t seq = session->latest(session, DSH_EVENT_GOAL_STATE, &state);

    goal_write(state.str, seq, json);
}

static int show(struct request *request)
{
    dsh_jsonf(request->reply, "'asOfSeq':%ld", request->session->next_seq(request->session) - 1);
    goal_write_latest(request->session, request->reply);
    return 0;
}

static int64_t revision(const struct request *request)
{
    return request->session->latest(request->session, DSH_EVENT_GOAL_STATE, NULL);
}

static int change(struct request *request, const char *command, dsh_str args)
{
    if (dsh_json_int(dsh_json_get(request->args, "ref"), "revision", -1) != revision(request))
        return dsh_fail(request->err, "goal-stale",
                        "the goal has changed meanwhile; look at it and try again");
    if (request_done(request_call(request, command, "%p", &args)) < 0)
        return -1;
    dsh_jsonf(request->reply, "'ref':{'id':%s,'revision':%ld}", GOAL_ID, revision(request));
    return 0;
}

static int edit(struct request *request)
{
    const char *objective = request_need(request, "objective");
    DSH_BUF(args);

    dsh_jsonf(&args, "{'objective':%s}", objective);
    return objective ? change(request, "goal edit", args.str) : -1;
}

static int pause_goal(struct request *request)
{
    return change(request, "goal pause", dsh_str_of("{}"));
}

static int resume(struct request *request)
{
    return change(request, "goal resume", dsh_str_of("{}"));
}

static int clear(struct request *request)
{
    dsh_jsonf(request->reply, "'cleared':true");
    return change(request, "goal clear", dsh_str_of("{}"));
}

const struct handler goal_handlers[] = {
    {"goal", show, .flags = READS},
    {"goal-edit", edit, WRITES, .error = "bad-request"},
    {"goal-pause", pause_goal, WRITES, .error = "bad-request"},
    {"goal-resume", resume, WRITES, .error = "bad-request"},
    {"goal-clear", clear, WRITES, .error = "bad-request"},
    {0},
};
