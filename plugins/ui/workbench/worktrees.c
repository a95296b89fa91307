/* Worktrees as cards: what each says, and what a front end does for each of its steps. */
#include "workbench.h"
#include <dshlib/diff.h>

static bool is_verb(const cJSON *action, const char *command)
{
    return dsh_same(dsh_json_string(action, "command", NULL), command);
}

static void write_step(const cJSON *action, const cJSON *worktree, dsh_buf *json)
{
    g_autoptr(cJSON) args = cJSON_Duplicate(dsh_json_get(action, "args"), true);
    const char *label = dsh_json_string(action, "label", "");
    const char *review = dsh_json_string(worktree, "review_id", NULL);
    bool is_check = is_verb(action, "worktree preflight");

    dsh_jsonf(json, "{'label':%s,'command':%s", label,
              is_check ? "workbench check" : dsh_json_string(action, "command", ""));
    if (is_check || is_verb(action, "worktree diff"))
        dsh_jsonf(json, "'shows':%s", is_check ? "check" : "changes");
    if (is_verb(action, "worktree next"))
        dsh_jsonf(json, "'opens':'target_session_id'");
    if (dsh_json_get(action, "confirmation")) {
        dsh_jsonf(json,
                  "'confirm':{'title':%s,'label':%s,'text':%s,'isHarmful':true,'diff':", label,
                  label, dsh_json_string(action, "confirmation", ""));
        dsh_diff_layout(dsh_str_of(dsh_json_string(action, "patch", "")), SIZE_MAX, json);
        dsh_jsonf(json, "}");
    }
    if (dsh_json_bool(action, "needs_message", false))
        dsh_jsonf(json, "'message':%s", dsh_json_string(action, "default_message", ""));
    /* A commit that a hook refuses raises the revision, and the step must still hold after that. */
    if (dsh_json_bool(action, "needs_message", false) && review) {
        cJSON_DeleteItemFromObjectCaseSensitive(args, "revision");
        cJSON_DeleteItemFromObjectCaseSensitive(args, "review_id");
        cJSON_AddStringToObject(args, "review_id", review);
    }
    dsh_json_put(json, "args", args);
    dsh_jsonf(json, "}");
}

static void write_card(const cJSON *worktree, dsh_buf *json)
{
    const cJSON *review = dsh_json_get(worktree, "review");
    g_autofree char *state = g_strdup(dsh_json_string(worktree, "state", ""));
    g_autofree char *figures =
        g_strdup_printf("%ld changed, validation %s", dsh_json_int(review, "file_count", 0),
                        dsh_json_string(review, "validation_status", ""));
    const char *status = dsh_json_string(worktree, "status", "");

    dsh_jsonf(json, "{'state':%s,'figures':%s,'isRefused':%i", g_strdelimit(state, "_", ' '),
              g_strdelimit(figures, "_", ' '),
              dsh_list_has(DSH_LIST("conflict", "blocked"), status));
    DSH_JSON_EACH(member, worktree)
        if (dsh_list_has(DSH_LIST("checkout_id", "target_session_id", "revision", "review",
                                  "conflict", "outcome"),
                         member->string))
            dsh_json_put(json, member->string, member);
    dsh_jsonf(json, "'steps':[");
    DSH_JSON_EACH(action, dsh_json_get(worktree, "actions"))
        write_step(action, worktree, json);
    dsh_jsonf(json, "]");
    DSH_JSON_EACH(action, dsh_json_get(worktree, "actions")) {
        if (is_verb(action, "worktree resolve")) {
            dsh_jsonf(json, "'remedy':");
            write_step(action, worktree, json);
        }
    }
    dsh_jsonf(json, "}");
}

static int write_cards(dsh_ctx *ctx, const char *command, dsh_invocation *call, dsh_buf *result,
                       dsh_error *err)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    DSH_BUF(json);

    if (commands->run(commands, command, call, &json, NULL, err) < 0)
        return -1;
    g_autoptr(cJSON) given = dsh_json_tree(json.str);

    if (!dsh_json_get(given, "worktrees")) {
        write_card(given, result);
        return 0;
    }
    dsh_jsonf(result, "{'worktrees':[");
    DSH_JSON_EACH(worktree, dsh_json_get(given, "worktrees"))
        write_card(worktree, result);
    dsh_jsonf(result, "]}");
    return 0;
}

static int list_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    bool is_own = dsh_json_member(call->args, "own").len;

    return write_cards(ctx, is_own ? "worktree status" : "worktree list", call, result, err);
}

static int check_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return write_cards(ctx, "worktree preflight", call, result, err);
}

int worktrees_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 commands[] = {
        {"workbench worktrees", "Describe the project's worktrees as cards",
         DSH_ARGS((), FLAG("own", "Only the card of this session's")), .flags = DSH_COMMAND_HIDDEN,
         .run = list_run},
        {"workbench check", "Check a worktree for conflicts, and describe it as a card",
         DSH_ARGS(("id"), TEXT("id", "The worktree") "," NUMBER("revision", "Of its card")),
         .flags = DSH_COMMAND_HIDDEN, .run = check_run},
    };

    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}
