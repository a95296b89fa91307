#include "hooks.h"
#include <dsh/process.h>
#include <stdlib.h>

enum {
    DEFAULT_TIMEOUT_S = 60
};

static void hooks_stop(void *data)
{
    struct hooks *hooks = data;

    if (hooks->has_notifier)
        pthread_join(hooks->notifier, NULL);
    for (guint i = 0; i < hooks->all->len; i++)
        g_clear_pointer(&g_array_index(hooks->all, struct hook, i).matcher, g_regex_unref);
    g_array_unref(hooks->all);
}

static void progress_clear(void *state)
{
    g_free(((struct progress *)state)->halt);
}

/* Plain names must match whole. Anything else is a regular expression, which may match a part. */
static int compile_matcher(const char *given, GRegex **matcher, dsh_error *err)
{
    g_autofree char *text = g_strstrip(g_strdup(given));
    g_autoptr(GError) failure = NULL;

    if (!*text || dsh_same(text, "*"))
        return 0;
    g_autofree char *pattern = g_regex_match_simple("^[\\w|, -]+$", text, 0, 0)
                                   ? g_strdup_printf("(?x)^(%s)$", g_strdelimit(text, ",", '|'))
                                   : g_strdup(text);

    *matcher = g_regex_new(pattern, G_REGEX_CASELESS, 0, &failure);
    return *matcher ? 0 : dsh_fail(err, DSH_E_CONFIG, "bad matcher: %s", failure->message);
}

static int add_group(struct hooks *hooks, const char *event, const cJSON *group, dsh_error *err)
{
    DSH_JSON_EACH(entry, dsh_json_get(group, "hooks")) {
        const cJSON *timeout = dsh_json_get(entry, "timeout");
        double seconds = timeout ? timeout->valuedouble : DEFAULT_TIMEOUT_S;
        struct hook hook = {event, dsh_json_string(entry, "command", ""), NULL,
                            (int64_t)(seconds * 1000)};

        if (compile_matcher(dsh_json_string(group, "matcher", ""), &hook.matcher, err) < 0)
            return dsh_fail_prefix(err, "%s: ", event);
        g_array_append_val(hooks->all, hook);
    }
    return 0;
}

/* A session's root is a real path, so the project's must be one too. */
static const char *find_project(dsh_ctx *ctx, const char *given)
{
    g_autofree char *path = dsh_path_expand(given, ctx->layer_dir);
    g_autofree char *real = realpath(path, NULL);

    return dsh_ctx_printf(ctx, "%s", real ?: path);
}

static int hooks_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_projection_type progress = {sizeof(struct progress), .clear = progress_clear};
    const cJSON *config = dsh_ctx_config(ctx);
    const char *project = dsh_json_string(config, "project", NULL);
    struct hooks *hooks = dsh_ctx_alloc(ctx, sizeof *hooks);

    *hooks = (struct hooks){.ctx = ctx,
                            .all = g_array_new(false, false, sizeof(struct hook)),
                            .project = project ? find_project(ctx, project) : NULL,
                            .progress = dsh_projection_new(ctx, &progress),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, hooks_stop, hooks);
    DSH_JSON_EACH(event, dsh_json_get(config, "hooks"))
        DSH_JSON_EACH(group, event)
            if (add_group(hooks, event->string, group, err) < 0)
                return -1;
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &turn_hooks, hooks);
    dsh_ctx_listen(ctx, DSH_HIDES_NOTHING_V1, NULL, NULL);
    dsh_ctx_listen(ctx, DSH_MOMENTS_V1, &moment_hooks, hooks);
    return dsh_ctx_add_tool_hooks(ctx, &call_hooks, hooks, err);
}

/* clang-format off */
#define EVENT(name, when)                                                                     \
    "\"" name "\": {\"description\": \"" when "\"," DSH_JSON(                                 \
    "type": "array", "items": {"type": "object", "required": ["hooks"], "properties": {       \
        "matcher": {"type": "string", "description": "Names, or a regular expression"},       \
        "hooks": {"type": "array", "description": "The commands",                             \
            "items": {"type": "object", "required": ["command"], "properties": {              \
            "type": {"enum": ["command"], "description": "The only kind"},                    \
            "command": {"type": "string", "minLength": 1, "description": "A line for bash"},  \
            "timeout": {"type": "number", "minimum": 0.001, "maximum": 86400,                 \
                "description": "In seconds; 60 if absent"}}}}}}) "}"

static const char config_schema[] = "{" DSH_JSON("type": "object", "properties":) "{" DSH_JSON(
    "project": {"type": "string", "minLength": 1, "description": "Run them only in this folder"},
    "hooks":) "{" DSH_JSON("type": "object", "description": "The hooks, by event", "properties":) "{"
        EVENT("SessionStart", "When a session starts, resumes or has been compacted") ","
        EVENT("UserPromptSubmit", "On a prompt") ","
        EVENT("PreToolUse", "Before a tool") ","
        EVENT("PostToolUse", "After a tool has succeeded") ","
        EVENT("PreCompact", "Before compaction") ","
        EVENT("Notification", "When a person is needed") ","
        EVENT("Stop", "When the model has answered") ","
        EVENT("SubagentStop", "When a subagent has answered") "}}}}";
/* clang-format on */

DSH_PLUGIN(.id = "hooks", .summary = "Runs the user's commands around prompts, tools and turns",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_AGENT_V1, DSH_PROCESS_V1),
           .config_schema = config_schema, .critical = true, .start = hooks_start);
