/* `dshc run`: one prompt, until the agent is idle. */
#include "ui.h"
#include <dshlib/workers.h>
#include <unistd.h>

/* Each of these options is a command of some other plugin, run in the session first. */
static const struct setting {
    const char *option, *command, *argument;
    const char *value; /* of the argument, for a flag; NULL there stands for the prompt */
} settings[] = {
    {"space", "space use", "name", NULL}, {"setup", "setup use", "name", NULL},
    {"model", "model use", "name", NULL}, {"permission", "permission", "name", NULL},
    {"budget", "budget", "cap", NULL},    {"plan", "plan", "mode", "on"},
    {"goal", "goal", "objective", NULL},  {"image", "attach", "path", NULL},
};

static int read_prompt(const cJSON *args, dsh_cancel *cancel, dsh_buf *prompt, dsh_error *err)
{
    const char *typed = dsh_json_string(args, "prompt", "");
    const char *second = dsh_json_string(args, "input", NULL);

    if (second && !dsh_same(second, "-"))
        return dsh_fail(err, DSH_E_USAGE, "the prompt is one argument; put quotes around it");
    if (!dsh_same(typed, "-"))
        dsh_buf_printf(prompt, "%s%s", typed, second ? "\n\n" : "");
    if ((second || dsh_same(typed, "-")) && input_read_all(cancel, prompt, err) < 0)
        return -1;
    if (strspn(prompt->ptr, " \t\r\n") == prompt->len)
        return dsh_fail(err, DSH_E_USAGE, "the prompt is empty");
    return 0;
}

/* A script must never take the stand-in's reply for an answer. */
static int check_model(const struct ui *ui, dsh_session *session, const cJSON *args,
                       dsh_cancel *cancel, dsh_error *err)
{
    const dsh_llm_v1 *llm = ui->ctx->service(ui->ctx, DSH_LLM_V1);
    dsh_model model;

    if (llm->select(llm, session, dsh_json_string(args, "model", NULL), &model, err) < 0)
        return dsh_fail(err, DSH_E_USAGE, "%s", err->message);
    if (!model.stand_in || dsh_json_bool(args, "stand_in", false))
        return 0;
    g_autoptr(cJSON) models = dsh_command_call(ui->ctx, NULL, cancel, NULL, "model list", "{}");
    const char *advice = dsh_json_string(models, "advice", "run `dshc auth set`.");

    if (!ui->streams)
        return dsh_fail(err, DSH_E_USAGE,
                        "there is no key for the model: %s --model local runs the offline adapter.",
                        advice);
    dsh_print_inert(stderr, "%s\n", advice);
    return 0;
}

/* Runs another plugin's command, and shows what it says. Its result is the caller's to free. */
static cJSON *delegate(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                       const char *command, dsh_str args, dsh_buf *text, dsh_error *err)
{
    dsh_invocation own = {.args = args,
                          .session = session,
                          .cwd = call->cwd,
                          .cancel = call->cancel,
                          .in_shell = true,
                          .progress = call->progress,
                          .progress_data = call->progress_data};
    DSH_BUF(result);

    if (ui->commands->run(ui->commands, command, &own, &result, text, err) < 0)
        return NULL;
    return dsh_json_tree(result.str) ?: cJSON_CreateNull();
}

static dsh_session *open_in_worktree(const struct ui *ui, const dsh_invocation *call,
                                     dsh_error *err)
{
    g_autoptr(cJSON) made =
        delegate(ui, call, NULL, "worktree create", dsh_str_of("{}"), NULL, err);

    if (!made)
        return NULL;
    dsh_print_inert(stderr, "%s\n", dsh_json_string(made, "outcome", ""));
    return ui->sessions->open(ui->sessions, dsh_json_string(made, "target_session_id", ""), true,
                              err);
}

/* The status of the session's own worktree; NULL if it has none. */
static cJSON *own_worktree(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                           dsh_buf *text)
{
    return delegate(ui, call, session, "worktree status", dsh_str_of("{\"own\":true}"), text, NULL);
}

/* A delivered worktree has no folder until the model begins the next iteration. */
static bool has_root(const struct ui *ui, const dsh_invocation *call, dsh_session *session)
{
    if (g_file_test(session->root(session), G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(cJSON) status = own_worktree(ui, call, session, NULL);

    return dsh_same(dsh_json_string(status, "state", NULL), "delivered");
}

static void look_at_model(void *data)
{
    dsh_ctx *ctx = data;
    const dsh_llm_v1 *llm = ctx->service(ctx, DSH_LLM_V1);

    llm->select(llm, NULL, NULL, &(dsh_model){0}, &(dsh_error){0});
}

/* The first look at a model loads its libraries, which takes as long as reading a long log. */
static dsh_session *open_beside_model(const struct ui *ui, const char *id, dsh_error *err)
{
    DSH_CLEANUP(dsh_workers_join) dsh_workers looker = DSH_WORKERS_INIT;

    dsh_workers_run(&looker, look_at_model, ui->ctx, NULL);
    return ui->sessions->open(ui->sessions, id, true, err);
}

static dsh_session *open_earlier(const struct ui *ui, const dsh_invocation *call, const cJSON *args,
                                 dsh_error *err)
{
    const char *cwd = call->cwd;
    DSH_BUF(id);

    dsh_buf_puts(&id, dsh_json_string(args, "session", ""));
    if (!dsh_json_get(args, "session") && !ui->sessions->newest(ui->sessions, cwd, &id)) {
        dsh_error_set(err, DSH_E_USAGE,
                      "no session has worked in %s; leave out --continue to start "
                      "one, or name one from `dshc session list` with --session",
                      cwd);
        return NULL;
    }
    g_autoptr(dsh_session) session = open_beside_model(ui, id.ptr, err);

    if (session && !dsh_json_get(args, "space") && !has_root(ui, call, session)) {
        dsh_error_set(err, "root_missing",
                      "session %.8s worked in %s, which is gone; if the folder "
                      "has moved, add --space NEW_FOLDER to go on there",
                      session->id, session->root(session));
        return NULL;
    }
    return session && check_model(ui, session, args, call->cancel, err) == 0
               ? g_steal_pointer(&session)
               : NULL;
}

static dsh_session *open_session(const struct ui *ui, const dsh_invocation *call, const cJSON *args,
                                 bool *is_new, dsh_error *err)
{
    bool worktree = dsh_json_bool(args, "worktree", false);
    int resumes = dsh_json_bool(args, "continue", false) + !!dsh_json_get(args, "session");
    DSH_BUF(options);

    if (resumes + worktree > 1) {
        dsh_error_set(err, DSH_E_USAGE, "give only one of --continue, --session and --worktree");
        return NULL;
    }
    if (resumes)
        return open_earlier(ui, call, args, err);
    if (check_model(ui, NULL, args, call->cancel, err) < 0)
        return NULL;
    if (worktree)
        return open_in_worktree(ui, call, err);
    *is_new = true;
    dsh_jsonf(&options, "{'cwd':%s}", call->cwd);
    return ui->sessions->create(ui->sessions, options.str, err);
}

static int apply_setting(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                         const struct setting *setting, const char *value, dsh_error *err)
{
    DSH_BUF(json);

    dsh_jsonf(&json, "{%s:%s}", setting->argument, value);
    g_autoptr(cJSON) result = delegate(ui, call, session, setting->command, json.str, NULL, err);

    if (result)
        return 0;
    *strchrnul(err->message, '\n') = '\0'; /* the other command's usage would mislead */
    return dsh_fail_prefix(err, "--%s: ", setting->option);
}

static int apply_settings(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                          const cJSON *args, const char *prompt, dsh_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const cJSON *given = dsh_json_get(args, settings[i].option);
        const char *value =
            cJSON_IsTrue(given) ? settings[i].value ?: prompt : cJSON_GetStringValue(given);

        if (value && apply_setting(ui, call, session, &settings[i], value, err) < 0)
            return -1;
        DSH_JSON_EACH(item, given)
            if (apply_setting(ui, call, session, &settings[i], item->valuestring, err) < 0)
                return -1;
    }
    return 0;
}

static void print_answer(const struct ui *ui, dsh_str answer)
{
    if (ui->json || ui->streams || !answer.len)
        return;
    fwrite(answer.ptr, 1, answer.len, stdout);
    if (answer.ptr[answer.len - 1] != '\n')
        putchar('\n');
}

static int converse(struct ui *ui, dsh_session *session, dsh_str prompt, dsh_cancel *cancel,
                    dsh_buf *answer, dsh_error *err)
{
    const dsh_agent_v1 *agent = ui->ctx->service(ui->ctx, DSH_AGENT_V1);
    DSH_BUF(message);
    DSH_BUF(said);

    dsh_jsonf(&message, "{'content':[{'type':'text','text':%.*s}]}", DSH_STR_ARG(prompt));
    if (agent->send(agent, session, message.str, DSH_QUEUE, err) < 0)
        return -1;
    int outcome = agent->wait(agent, session, cancel, &said, err);

    if (outcome == 0 && ui->terms.schema)
        outcome = terms_check_answer(&ui->terms, said.str, answer, err);
    else if (!ui->terms.schema && (outcome == 0 || dsh_error_is(err, "max_tokens")))
        dsh_buf_add(answer, said.str);
    if (outcome == 0)
        return 0;
    if (dsh_error_is(err, "bad_request"))
        return dsh_fail(err, err->code,
                        "%s\nIf the cause is in the last turn, `dshc rewind --session "
                        "%.8s` takes that turn back.",
                        err->message, session->id);
    return dsh_fail(err, err->code, "%s\nTo go on: dshc run --session %.8s PROMPT", err->message,
                    session->id);
}

static int run_workflow(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                        const char *name, const char *input, dsh_buf *answer, dsh_error *err)
{
    DSH_BUF(args);
    DSH_BUF(text);

    dsh_jsonf(&args, "{'name':%s,'input':%s}", name, input);
    g_autoptr(cJSON) result = delegate(ui, call, session, "workflow run", args.str, &text, err);

    if (!result)
        return dsh_fail(err, err->code, "%s\nThe session is %.8s.", err->message, session->id);
    if (ui->streams)
        dsh_print_inert(stdout, "%s", text.ptr);
    if (ui->terms.schema)
        return terms_check_answer(&ui->terms, text.str, answer, err);
    dsh_buf_add(answer, text.str);
    return 0;
}

/* A script must not take a goal that is blocked or on hold for one that is met. */
static int check_goal(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                      dsh_error *err)
{
    g_autoptr(cJSON) goal = delegate(ui, call, session, "goal", dsh_str_of("{}"), NULL, err);

    if (!goal || dsh_same(dsh_json_string(goal, "status", NULL), "done"))
        return goal ? 0 : -1;
    return dsh_fail(err, "goal_not_met", "the goal is %s: %s", dsh_json_string(goal, "status", ""),
                    dsh_json_string(goal, "note", ""));
}

static void show_worktree(const struct ui *ui, const dsh_invocation *call, dsh_session *session)
{
    DSH_BUF(text);
    g_autoptr(cJSON) status = own_worktree(ui, call, session, &text);

    if (text.len)
        dsh_print_inert(stderr, "\n%s\n", g_strchomp(text.ptr));
}

/* A session that was begun for options which then fail is not kept. */
static dsh_session *prepare_session(const struct ui *ui, const dsh_invocation *call,
                                    const cJSON *args, const char *prompt, bool *is_new,
                                    dsh_error *err)
{
    g_autoptr(dsh_session) session = open_session(ui, call, args, is_new, err);

    if (!session || (apply_settings(ui, call, session, args, prompt, err) == 0 &&
                     grants_apply(ui, call, session, err) == 0))
        return g_steal_pointer(&session);
    g_autofree char *id = g_strdup(session->id);

    g_clear_pointer(&session, dsh_session_release);
    if (*is_new)
        ui->sessions->remove(ui->sessions, id, NULL);
    return NULL;
}

static int work(struct ui *ui, const dsh_invocation *call, const cJSON *args, dsh_session *session,
                dsh_str prompt, dsh_buf *answer, dsh_error *err)
{
    const char *workflow = dsh_json_string(args, "workflow", NULL);

    if (ui->json)
        printf("%.*s\n", DSH_STR_ARG(session->header));
    int outcome = progress_begin(ui, session, err);

    if (outcome == 0)
        outcome = workflow ? run_workflow(ui, call, session, workflow, prompt.ptr, answer, err)
                           : converse(ui, session, prompt, call->cancel, answer, err);
    progress_end(ui);
    if (outcome == 0 && dsh_json_bool(args, "goal", false))
        outcome = check_goal(ui, call, session, err);
    DSH_LOCK(&ui->prompt_lock);

    return outcome ?: wants_fail(&ui->wants, err);
}

static int read_task(struct ui *ui, const dsh_invocation *call, const cJSON *args, dsh_buf *prompt,
                     dsh_error *err)
{
    bool wants_result = dsh_json_bool(args, "result", false);

    ui->json = call->wants_json;
    ui->streams =
        !ui->json && !wants_result && !dsh_json_get(args, "output_schema") && isatty(STDOUT_FILENO);
    prompt_begin(ui, dsh_json_bool(args, "yes", false),
                 dsh_json_get(args, "input") || dsh_same(dsh_json_string(args, "prompt", ""), "-"));
    if (ui->json && wants_result)
        return dsh_fail(err, DSH_E_USAGE, "give only one of --json and --result");
    return read_prompt(args, call->cancel, prompt, err)
               ?: terms_read(&ui->terms, args, prompt, err);
}

static int run_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *printed, dsh_error *err)
{
    struct ui *ui = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    bool wants_result = dsh_json_bool(args, "result", false) && !call->wants_json, is_new = false;
    DSH_CLEANUP(result_clear) struct result result = {0};
    DSH_BUF(prompt);
    int outcome = read_task(ui, call, args, &prompt, err);
    bool mentioned = outcome < 0 || input_mention_unread();
    g_autoptr(dsh_session) session =
        outcome < 0 ? NULL : prepare_session(ui, call, args, prompt.ptr, &is_new, err);

    if (session && wants_result)
        result_begin(&result, ui, session);
    outcome = session ? work(ui, call, args, session, prompt.str, &result.answer, err) : -1;
    if (wants_result)
        result_print(&result, ui, session, outcome < 0 ? err : NULL);
    else
        print_answer(ui, result.answer.str);
    if (session && !mentioned)
        input_mention_unread(); /* the other end of a pipe may have been slow */
    if (session && !is_new)
        show_worktree(ui, call, session);
    return outcome;
}

#define RUN_PROPERTIES \
    DSH_JSON( \
    "prompt": {"type": "string", "description": "The task, or - to read it"}, \
    "input": {"type": "string", "description": "- adds the standard input to the task"}, \
    "yes": {"type": "boolean", "description": "Answer yes where an ordinary rule asks"}, \
    "continue": {"type": "boolean", "description": "Go on with this folder's newest session"}, \
    "session": {"type": "string", "description": "Go on with this session"}, \
    "model": {"type": "string", "description": "ROW, ROW/MODEL, MODEL, or local"}, \
    "setup": {"type": "string", "description": "The prompt, tools and step budget to use"}, \
    "space": {"type": "string", "description": "Work in this space or folder"}, \
    "permission": {"type": "string", \
        "description": "read-only, workspace-write, auto or danger-full-access"}, \
    "worktree": {"type": "boolean", "description": "Work in a new git worktree"}, \
    "plan": {"type": "boolean", "description": "Change nothing until you approve a plan"}, \
    "goal": {"type": "boolean", "description": "Keep working until the task is met as a goal"}, \
    "budget": {"type": "string", "description": "Pause at this many tokens (2m) or cost (5usd)"}, \
    "image": {"type": "array", "items": {"type": "string"}, \
        "description": "Attach this image; it can be given several times"}, \
    "workflow": {"type": "string", "description": "Run this workflow, with the prompt as its input"}, \
    "result": {"type": "boolean", "description": "Print one JSON object that says how it went"}, \
    "max_steps": {"type": "integer", "minimum": 1, "maximum": 1000000, \
        "description": "Stop after this many replies of the model"}, \
    "output_schema": {"type": "string", "description": "A file with a JSON Schema that the answer must match"}, \
    "stand_in": {"type": "boolean", \
        "description": "With no key, use the local adapter even in a pipe"})

const dsh_command_v1 run_command = {
    .name = "run",
    .summary = "Give the agent one task, and print its answer",
    .args_schema = DSH_ARGS(("prompt"), RUN_PROPERTIES "," GRANT_PROPERTIES),
    .positional = DSH_LIST("prompt", "input"),
    .short_options = DSH_LIST("y=yes", "c=continue"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = run_run,
};
