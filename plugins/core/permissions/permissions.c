/* The permission presets: which one a session has, and the guard behind read-only. */
#include "record.h"
#include <dsh/approvals.h>
#include <dsh/prompt.h>
#include <dsh/reach.h>

#define PRESET_NAMES "[\"read-only\", \"workspace-write\", \"auto\", \"danger-full-access\"]"

/* From the narrowest to the widest. */
static const struct preset {
    const char *name;
    const char *meaning;
} presets[] = {
    {DSH_PRESET_READ_ONLY, "nothing can be written or run"},
    {DSH_PRESET_WORKSPACE_WRITE, "edits and commands may need the user's approval; commands write "
                                 "only in the working folder and reach only granted hosts"},
    {DSH_PRESET_AUTO,
     "edits and sandboxed commands run without approval; commands write only in the "
     "working folder and reach only granted hosts"},
    {DSH_PRESET_FULL_ACCESS, "edits and commands run without approval or sandbox"},
};

struct permissions {
    dsh_permissions_v1 table;
    dsh_ctx *ctx;
    dsh_settings *settings;
    dsh_projection *records;
    const char *user_home;
};

static const struct preset *find_preset(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++)
        if (dsh_same(presets[i].name, name))
            return &presets[i];
    return &presets[0];
}

static bool is_allowed(const cJSON *config, const struct preset *preset)
{
    return preset == presets || dsh_json_has_string(dsh_json_get(config, "allowed"), preset->name);
}

/* A session that never chose keeps what it began with, unless the default has become narrower. */
static const struct preset *wanted(const struct record *record, const struct preset *usual)
{
    if (record->in_doubt)
        return presets;
    if (*record->chosen)
        return find_preset(record->chosen);
    if (*record->first)
        return MIN(usual, find_preset(record->first));
    return record->begun ? MIN(usual, find_preset(DSH_PRESET_WORKSPACE_WRITE)) : usual;
}

static bool space_has_auto(dsh_ctx *ctx, const char *root)
{
    DSH_ACQUIRE(dsh_reach_v1, reach, ctx, DSH_REACH_V1);
    DSH_BUF(saved);

    return reach && root && reach->saved(reach, root, &saved, NULL) == 0 &&
           dsh_str_is(dsh_json_member(saved.str, "permission"), "\"" DSH_PRESET_AUTO "\"");
}

/* A space's own choice takes the place of workspace-write, and of no other default. */
static const struct preset *usual_in(const cJSON *config, bool holds_home, bool has_auto)
{
    const char *name = dsh_json_string(config, "default", NULL);

    if (holds_home)
        return presets;
    return find_preset(has_auto && dsh_same(name, DSH_PRESET_WORKSPACE_WRITE) ? DSH_PRESET_AUTO
                                                                              : name);
}

/* A preset that is not allowed gives way to the next narrower one. */
static const struct preset *current(const struct permissions *permissions, dsh_session *session,
                                    const char *root)
{
    session = session ? session->owner(session) : NULL;
    root = session ? session->root(session) : root;
    const struct record record = record_of(permissions->records, session);
    bool holds_home = root && dsh_path_within(permissions->user_home, root);
    bool has_auto = !*record.chosen && space_has_auto(permissions->ctx, root);
    DSH_LOCK(&permissions->settings->lock);
    const cJSON *config = dsh_settings_get(permissions->settings, NULL);
    const struct preset *preset = wanted(&record, usual_in(config, holds_home, has_auto));

    while (!is_allowed(config, preset))
        preset--;
    return preset;
}

static const char *permissions_preset(const dsh_permissions_v1 *self, dsh_session *session,
                                      const char *root)
{
    return current((const struct permissions *)self, session, root)->name;
}

static const char *why_read_only(const struct permissions *permissions, const dsh_call *call)
{
    dsh_session *owner = call->session ? call->session->owner(call->session) : NULL;

    if (record_of(permissions->records, owner).in_doubt)
        return " (a part of this session's log was lost, which may have limited it)";
    if (dsh_path_within(permissions->user_home, call->root))
        return " (the default in a folder that holds the home directory)";
    return "";
}

static void guard_read_only(void *data, dsh_call *call)
{
    if (call->tool->risk != DSH_RISK_READ && current(data, call->session, call->root) == presets)
        dsh_call_decide(call, DSH_DENY, "preset:read-only",
                        "'%s' is denied, as the permission is read-only%s; the user can choose "
                        "workspace-write with --permission or /permission",
                        call->tool->name, why_read_only(data, call));
}

static void describe_preset(void *data, dsh_session *session, dsh_buf *text)
{
    const struct preset *preset = current(data, session, NULL);

    dsh_buf_printf(text, PERMISSION_LEAD "%s: %s.", preset->name, preset->meaning);
}

static int check_allowed(const struct permissions *permissions, const char *name, dsh_error *err)
{
    DSH_LOCK(&permissions->settings->lock);
    const cJSON *config = dsh_settings_get(permissions->settings, err);

    if (config && !is_allowed(config, find_preset(name)))
        return dsh_fail(err, DSH_E_DENIED,
                        "the permission '%s' is not among those that row '%s' "
                        "allows",
                        name, permissions->ctx->row);
    return config ? 0 : -1;
}

static void write_state(const struct permissions *permissions, dsh_session *session,
                        const char *root, dsh_buf *result)
{
    const struct preset *preset = current(permissions, session, root);
    const struct preset *usual = current(permissions, NULL, NULL);
    g_autofree char *message = g_strdup_printf("%s is %s: %s.",
                                               session ? "The permission"
                                               : root  ? "This space's permission"
                                                       : "The default permission",
                                               preset->name, preset->meaning);

    dsh_jsonf(result, "{'preset':%s,'default':%s,'message':%s,'allowed':[", preset->name,
              usual->name, message);
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++)
        if (check_allowed(permissions, presets[i].name, NULL) == 0)
            dsh_jsonf(result, "%s", presets[i].name);
    dsh_jsonf(result, "]}");
}

static int save_for_space(dsh_ctx *ctx, const char *root, const char *name, dsh_error *err)
{
    DSH_ACQUIRE(dsh_reach_v1, reach, ctx, DSH_REACH_V1);
    bool is_auto = dsh_same(name, DSH_PRESET_AUTO);

    if (!is_auto && !dsh_same(name, DSH_PRESET_WORKSPACE_WRITE))
        return dsh_fail(err, DSH_E_USAGE, "--space takes auto, or workspace-write to end that");
    if (!reach)
        return dsh_fail(err, DSH_E_CONFIG, "--space needs the row 'spaces'");
    return reach->save(reach, root, "permission", DSH_PRESET_AUTO, is_auto, err);
}

static int permission_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct permissions *permissions = data;
    dsh_ctx *ctx = permissions->ctx;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *name = dsh_json_string(args, "name", NULL);
    bool as_default = dsh_json_bool(args, "default", false);
    bool for_space = dsh_json_bool(args, "space", false);

    if (name && !as_default && !for_space && !call->session)
        return dsh_fail(err, DSH_E_USAGE,
                        "add --default to change it for new sessions, or use "
                        "`dshc run --permission %s`",
                        name);
    if (name && (check_allowed(permissions, name, err) < 0 ||
                 (for_space && save_for_space(ctx, call->cwd, name, err) < 0) ||
                 (as_default && dsh_ctx_save_setting(ctx, err, "default", "%s", name) < 0)))
        return -1;
    if (name && !as_default && call->session &&
        dsh_session_log(call->session, err, DSH_EVENT_PERMISSION_PRESET, "{'preset':%s}", name) < 0)
        return -1;
    write_state(permissions, as_default ? NULL : call->session,
                !as_default && space_has_auto(ctx, call->cwd) ? call->cwd : NULL, result);
    return 0;
}

static const dsh_command_v1 command = {
    .name = "permission",
    .summary = "Show or change the permission preset",
    .args_schema = "{\"properties\": {\"name\": {\"type\": \"string\", \"enum\": " PRESET_NAMES ","
                   "\"description\": \"The preset\"}, \"default\": {\"type\": \"boolean\","
                   "\"description\": \"Change it for new sessions\"},"
                   "\"space\": {\"type\": \"boolean\","
                   "\"description\": \"Keep auto for this space's new sessions too\"}}}",
    .positional = DSH_LIST("name"),
    .run = permission_run,
};

static int permissions_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.guard = guard_read_only};
    static const dsh_prompt_part_v1 context = {describe_preset};
    struct permissions *permissions = dsh_ctx_alloc(ctx, sizeof *permissions);
    g_autofree char *user_home = realpath(g_get_home_dir(), NULL);

    *permissions = (struct permissions){{permissions_preset},
                                        ctx,
                                        dsh_settings_new(ctx),
                                        dsh_projection_new(ctx, &record_type),
                                        dsh_ctx_printf(ctx, "%s", user_home ?: g_get_home_dir())};
    ctx->provide(ctx, DSH_PERMISSIONS_V1, permissions);
    if (ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, PERMISSION_FACT, &context, permissions, err) <
            0 ||
        dsh_ctx_add_commands(ctx, &command, 1, permissions, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, permissions, err);
}

static const char config_schema[] =
    "{\"type\": \"object\", \"properties\": {"
    "\"default\": {\"enum\": " PRESET_NAMES ", \"default\": \"workspace-write\","
    "\"description\": \"The preset that a new session begins with\"},"
    "\"allowed\": {\"type\": \"array\", \"items\": {\"enum\": " PRESET_NAMES "},"
    "\"default\": " PRESET_NAMES ", \"description\": \"The presets that may be used\"}}}";

DSH_PLUGIN(.id = "permissions", .summary = "Keeps each session's permission preset",
           .provides = DSH_LIST(DSH_PERMISSIONS_V1), .needs = DSH_LIST(DSH_TOOLS_V1),
           .uses = DSH_LIST(DSH_REACH_V1), .config_schema = config_schema, .critical = true,
           .start = permissions_start);
