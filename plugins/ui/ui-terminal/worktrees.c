/* The project's worktrees in the context pane. The engine says which actions each has. */
#include "app.h"

/* Without the shell commands for the next step, which the pane has as actions. */
static void show_outcome(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));

    app_show(app, dsh_json_string(dsh_json_get(answer, "result"), "outcome", "Done."), false);
}

static void show_check(struct app *app, const char *json);

static void run_step(struct app *app, const cJSON *step, const char *message)
{
    g_autoptr(cJSON) args = cJSON_Duplicate(dsh_json_get(step, "args"), true);
    const char *command = dsh_json_string(step, "command", "");
    DSH_BUF(json);

    if (message)
        cJSON_AddStringToObject(args, "message", message);
    dsh_json_print(&json, args);
    if (dsh_same(command, "worktree diff"))
        act_diff(app, command, json.str);
    else if (dsh_same(command, "worktree preflight"))
        call(app, CALL_AS_USER, show_check, command, "%p", &json.str);
    else
        call(app, CALL_AS_USER, show_outcome, command, "%p", &json.str);
}

static void run_with_message(struct app *app, const char *message)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(app->subject));

    run_step(app, step, message);
}

static void run_confirmed(struct app *app, const char *json)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(json));

    if (dsh_json_bool(step, "needs_message", false))
        dialog_prompt(app, "The commit message", dsh_json_string(step, "default_message", ""), json,
                      run_with_message);
    else if (step)
        run_step(app, step, NULL);
}

/* Shows what the user should read before taking a step. */
static void show_before(struct app *app, const char *text, const char *patch, const cJSON *step)
{
    const char *label = dsh_json_string(step, "label", "");
    g_autoptr(cJSON) files = patch_files(patch);
    DSH_BUF(json);

    dsh_json_print(&json, step);
    dialog_page(app, label, text, files);
    dialog_offer(app, label, run_confirmed, json.ptr);
}

/* A check changes no record, so the pane will not offer the way out of its conflict. */
static void show_check(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));
    const cJSON *result = dsh_json_get(answer, "result");

    DSH_JSON_EACH(step, dsh_json_get(result, "actions")) {
        if (dsh_same(dsh_json_string(step, "command", ""), "worktree resolve")) {
            show_before(app, dsh_json_string(dsh_json_get(result, "conflict"), "lines", ""), "",
                        step);
            return;
        }
    }
    show_outcome(app, json);
}

static void take_step(struct app *app, const char *json)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(json));
    const char *question = dsh_json_string(step, "confirmation", NULL);

    if (dsh_json_get(step, "patch")) {
        show_before(app, "", dsh_json_string(step, "patch", ""), step);
        return;
    }
    if (!question) {
        run_confirmed(app, json);
        return;
    }
    GPtrArray *choices = items_new();

    items_add(choices, run_confirmed, "", "No");
    items_add(choices, run_confirmed, json, BAD "%s", dsh_json_string(step, "label", ""));
    dialog_pick(app, question, choices);
}

static void add_worktree(GPtrArray *items, int width, const cJSON *worktree)
{
    const cJSON *review = dsh_json_get(worktree, "review");
    g_autofree char *id = g_strndup(dsh_json_string(worktree, "checkout_id", ""), 8);
    g_autofree char *state =
        g_strdelimit(g_strdup(dsh_json_string(worktree, "state", "")), "_", ' ');
    g_autofree char *validation =
        g_strdelimit(g_strdup(dsh_json_string(review, "validation_status", "")), "_", ' ');

    items_add(items, NULL, NULL, "%s " ACCENT "%s", id, state);
    if (*dsh_json_string(review, "summary", ""))
        items_add_wrapped(items, width, "", dsh_json_string(review, "summary", ""));
    if (review)
        items_add(items, NULL, NULL, DIM "%ld changed, validation %s",
                  dsh_json_int(review, "file_count", 0), validation);
    if (dsh_json_get(worktree, "conflict"))
        items_add_wrapped(items, width, "",
                          dsh_json_string(dsh_json_get(worktree, "conflict"), "lines", ""));
    DSH_JSON_EACH(step, dsh_json_get(worktree, "actions")) {
        DSH_BUF(json);

        dsh_json_print(&json, step);
        items_add(items, take_step, json.ptr, ACCENT "› " PLAIN "%s",
                  dsh_json_string(step, "label", ""));
    }
    items_add(items, session_open, dsh_json_string(worktree, "target_session_id", ""),
              ACCENT "› " PLAIN "Open its session");
}

void worktrees_add_items(const struct app *app, GPtrArray *items, int width)
{
    const cJSON *worktrees = source_get(app, SOURCE_WORKTREES, "worktrees");

    if (cJSON_GetArraySize(worktrees))
        items_add_heading(items, "Worktrees");
    DSH_JSON_EACH(worktree, worktrees)
        add_worktree(items, width, worktree);
}
