/* The project's worktrees in the context pane, as the cards of `workbench worktrees`. */
#include "app.h"

static action run_confirmed;

/* Shows what the user should read before taking a step. */
static void show_before(struct app *app, const char *text, const cJSON *diff, const cJSON *step)
{
    const char *label = dsh_json_string(step, "label", "");
    DSH_BUF(json);

    dsh_json_print(&json, step);
    dialog_page(app, label, text, diff);
    dialog_offer(app, label, run_confirmed, json.ptr);
}

static void show_outcome(struct app *app, const dsh_outcome *outcome)
{
    const cJSON *result = outcome->result, *remedy = dsh_json_get(result, "remedy");

    if (remedy)
        show_before(app, dsh_json_string(dsh_json_get(result, "conflict"), "lines", ""), NULL,
                    remedy);
    else
        app_show(app, dsh_json_string(result, "outcome", "Done."), false);
}

static void open_target(struct app *app, const dsh_outcome *outcome)
{
    if (outcome->has_stayed)
        session_open(app, dsh_json_string(outcome->result, "target_session_id", ""));
    show_outcome(app, outcome);
}

static void run_step(struct app *app, const cJSON *step, const char *message)
{
    g_autoptr(cJSON) args = cJSON_Duplicate(dsh_json_get(step, "args"), true);
    const char *command = dsh_json_string(step, "command", "");
    DSH_BUF(json);

    if (message)
        cJSON_AddStringToObject(args, "message", message);
    dsh_json_print(&json, args);
    if (dsh_same(dsh_json_string(step, "shows", NULL), "changes"))
        act_diff(app, command, json.str);
    else
        call(app, DSH_AS_USER, dsh_json_get(step, "opens") ? open_target : show_outcome, command,
             "%p", &json.str);
}

static void run_with_message(struct app *app, const char *message)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(app->subject));

    run_step(app, step, message);
}

static void run_confirmed(struct app *app, const char *json)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(json));

    if (dsh_json_get(step, "message"))
        dialog_prompt(app, "The commit message", dsh_json_string(step, "message", ""), json,
                      run_with_message);
    else if (step)
        run_step(app, step, NULL);
}

static void take_step(struct app *app, const char *json)
{
    g_autoptr(cJSON) step = dsh_json_tree(dsh_str_of(json));
    const cJSON *confirm = dsh_json_get(step, "confirm"), *diff = dsh_json_get(confirm, "diff");

    if (!confirm) {
        run_confirmed(app, json);
    } else if (cJSON_GetArraySize(diff)) {
        show_before(app, "", diff, step);
    } else {
        GPtrArray *choices = items_new();

        items_add(choices, run_confirmed, "", "No");
        items_add(choices, run_confirmed, json, BAD "%s", dsh_json_string(step, "label", ""));
        dialog_pick(app, dsh_json_string(confirm, "text", ""), choices);
    }
}

static void add_worktree(GPtrArray *items, int width, const cJSON *worktree)
{
    const cJSON *review = dsh_json_get(worktree, "review");
    g_autofree char *id = g_strndup(dsh_json_string(worktree, "checkout_id", ""), 8);

    items_add(items, NULL, NULL, "%s " ACCENT "%s", id, dsh_json_string(worktree, "state", ""));
    if (*dsh_json_string(review, "summary", ""))
        items_add_wrapped(items, width, "", dsh_json_string(review, "summary", ""));
    if (review)
        items_add(items, NULL, NULL, DIM "%s", dsh_json_string(worktree, "figures", ""));
    if (dsh_json_get(worktree, "conflict"))
        items_add_wrapped(items, width, "",
                          dsh_json_string(dsh_json_get(worktree, "conflict"), "lines", ""));
    DSH_JSON_EACH(step, dsh_json_get(worktree, "steps")) {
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
