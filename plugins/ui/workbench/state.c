/* `workbench state`: all that the panes show of one session, in one answer. */
#include "workbench.h"

/* A part is null if its row is disabled, or if it needs a session and there is none. */
static const struct {
    const char *key, *command, *args;
    const char *member; /* of the result; NULL for all of it */
} parts[] = {
    {"models", "model list", "{}", NULL}, {"permission", "permission", "{}", NULL},
    {"setups", "setup list", "{}", NULL}, {"usage", "usage", "{}", NULL},
    {"budget", "budget", "{}", NULL},     {"plan", "plan", "{\"mode\":\"status\"}", NULL},
    {"goal", "goal", "{}", NULL},         {"todos", "todos", "{}", "todos"},
    {"jobs", "job list", "{}", "jobs"},   {"subagents", "subagents", "{}", "subagents"},
};

/* The waiting messages that a person typed. */
static void write_queue(dsh_str inbox, dsh_buf *result)
{
    g_autoptr(cJSON) items = dsh_json_tree(inbox);

    dsh_jsonf(result, "'queue':[");
    DSH_JSON_EACH(item, items) {
        const cJSON *message = dsh_json_get(item, "message");
        const cJSON *content = dsh_json_get(message, "content");

        if (!dsh_same(dsh_json_string(dsh_json_get(message, "source"), "kind", NULL), "user"))
            continue;
        dsh_jsonf(result, "{'id':%s,'placement':%s,'text':%s,'images':[",
                  dsh_json_string(item, "id", ""), dsh_json_string(item, "placement", ""),
                  dsh_json_string(cJSON_GetArrayItem(content, 0), "text", ""));
        DSH_JSON_EACH(block, content)
            if (dsh_json_get(block, "attachment"))
                dsh_json_print(result, dsh_json_get(block, "attachment"));
        dsh_jsonf(result, "]}");
    }
    dsh_jsonf(result, "]");
}

static int write_session(dsh_ctx *ctx, dsh_session *session, dsh_buf *result, dsh_error *err)
{
    const dsh_transcript_v1 *transcript = ctx->service(ctx, DSH_TRANSCRIPT_V1);
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    DSH_BUF(inbox);

    dsh_jsonf(result, "'running':%i,'session':", agent->running(agent, session));
    transcript->summary(transcript, session, result);
    if (agent->inbox(agent, session, &inbox, err) < 0)
        return -1;
    write_queue(inbox.str, result);
    dsh_jsonf(result, "'stats':");
    return transcript->stats(transcript, session, result, err);
}

static void write_panels(dsh_ctx *ctx, dsh_session *session, dsh_buf *result)
{
    g_autoptr(dsh_hooks) panels = ctx->hooks(ctx, DSH_PANEL_V1, NULL);

    dsh_jsonf(result, "'panels':[");
    DSH_EACH_HOOK(hook, panels) {
        const dsh_panel_v1 *panel = hook->table;
        DSH_BUF(items);

        dsh_jsonf(&items, "[");
        if (session)
            panel->items(hook->data, session, &items);
        dsh_jsonf(&items, "]");
        if (items.len > strlen("[]") && dsh_json_check(items.str, NULL) == 0)
            dsh_jsonf(result, "{'id':%s,'title':%s,'items':%p}", hook->key, panel->title,
                      &items.str);
    }
    dsh_jsonf(result, "]");
}

static int state_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) gathered = cJSON_CreateObject();

    dsh_jsonf(result, "{'folder':%s", call->cwd);
    write_panels(data, call->session, result);
    if (call->session && write_session(data, call->session, result, err) < 0)
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        dsh_str args = dsh_str_of(parts[i].args);
        cJSON *part = dsh_command_call(data, call->session, call->cancel, NULL, parts[i].command,
                                       "%p", &args);

        dsh_json_put(result, parts[i].key,
                     parts[i].member ? dsh_json_get(part, parts[i].member) : part);
        cJSON_AddItemToObject(gathered, parts[i].key, part);
    }
    menus_write(gathered, dsh_str_is(dsh_json_member(call->args, "defaults"), "true"), result);
    dsh_jsonf(result, "}");
    return 0;
}

const dsh_command_v1 state_command = {
    .name = "workbench state",
    .summary = "Gather a session's state, or the defaults of a new one",
    .args_schema = DSH_ARGS((), FLAG("defaults", "The menus choose for new sessions")),
    .flags = DSH_COMMAND_HIDDEN,
    .run = state_run,
};
