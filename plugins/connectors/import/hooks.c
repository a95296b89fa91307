/* Each command under "hooks", as a row of its own, so that it can be disabled alone. */
#include "import.h"

#define PLUGIN "hooks"

static int check_hook(const struct findings *findings, const char *event, const cJSON *hook,
                      dsh_error *err)
{
    const char *const *events =
        DSH_LIST("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact",
                 "Notification", "Stop", "SubagentStop");
    const char *type = dsh_json_string(hook, "type", "command");

    if (dsh_ctx_check_open(findings->ctx, PLUGIN, err) < 0)
        return -1;
    if (!dsh_list_has(events, event))
        return dsh_fail(err, DSH_E_CONFIG, "dshc has no such event");
    if (!dsh_same(type, "command") || !*dsh_json_string(hook, "command", ""))
        return dsh_fail(err, DSH_E_CONFIG, "dshc runs only commands, and this has none");
    DSH_JSON_EACH(member, hook)
        if (!dsh_list_has(DSH_LIST("type", "command", "timeout", "statusMessage"), member->string))
            return dsh_fail(err, DSH_E_CONFIG, "dshc has nothing like its '%s'", member->string);
    return 0;
}

static void write_config(dsh_buf *json, const char *project, const char *event, const cJSON *group,
                         const cJSON *hook)
{
    dsh_jsonf(json, "{");
    if (project)
        dsh_jsonf(json, "'project':%s", project);
    dsh_jsonf(json, "'hooks':{%s:[{", event);
    if (*dsh_json_string(group, "matcher", ""))
        dsh_json_put(json, "matcher", dsh_json_get(group, "matcher"));
    dsh_jsonf(json, "'hooks':[{'type':'command','command':%s",
              dsh_json_string(hook, "command", ""));
    if (dsh_json_get(hook, "timeout"))
        dsh_json_put(json, "timeout", dsh_json_get(hook, "timeout"));
    dsh_jsonf(json, "}]}]}}");
}

static void find_hook(struct findings *findings, const struct source *source, const char *event,
                      const cJSON *group, const cJSON *hook)
{
    const char *command = dsh_json_string(hook, "command", dsh_json_string(hook, "type", ""));
    dsh_error why;
    DSH_BUF(json);

    if (holds_secret(command)) {
        findings_leave(findings, source,
                       "a %s hook: it seems to hold a secret; move it to a script", event);
        return;
    }
    if (check_hook(findings, event, hook, &why) < 0) {
        findings_leave(findings, source, "the %s hook `%s`: %s", event, command, why.message);
        return;
    }
    write_config(&json, source->project, event, group, hook);
    g_autofree char *digest = short_digest(json.ptr);
    g_autofree char *row = g_strconcat("hook-", digest, NULL);

    if (findings_has_row(findings, row))
        return;
    const struct offer offer = {
        .kind = "hook", .row = g_strdup(row), .plugin = PLUGIN, .config = dsh_json_tree(json.str)};

    findings_offer(findings, source, offer, event,
                   "It runs outside the sandbox, with any script that it names as that is then.");
}

void find_hooks(struct findings *findings, const struct source *source, const cJSON *events)
{
    DSH_JSON_EACH(event, events) {
        const char *name = event->string ?: "";

        if (!cJSON_IsArray(event))
            findings_leave(findings, source, "the hooks of '%s': they are not a list", name);
        DSH_JSON_EACH(group, cJSON_IsArray(event) ? event : NULL) {
            const cJSON *hooks = dsh_json_get(group, "hooks");

            if (!cJSON_IsArray(hooks))
                findings_leave(findings, source, "an entry of '%s': it has no list 'hooks'", name);
            DSH_JSON_EACH(hook, cJSON_IsArray(hooks) ? hooks : NULL)
                find_hook(findings, source, name, group, hook);
        }
    }
}
