/* Skills: folders with a SKILL.md. The prompt has their names and descriptions; a tool,
 * the rest. */
#include "skills.h"
#include <dsh/agent.h>
#include <dsh/prompt.h>

/* What a session's prompt last listed. */
struct known {
    int count, problems;
};

static void write_section(void *data, dsh_session *session, dsh_buf *text)
{
    const struct skills *skills = data;
    FINDS(finds, skills, session, session->root(session));
    DSH_PROJECT(struct known, known, skills->known, session, NULL);

    if (known->problems != cJSON_GetArraySize(finds.problems) && session->owner(session) == session)
        DSH_JSON_EACH(problem, finds.problems)
            dsh_ctx_notice(skills->ctx, "a skill is left out: %s", problem->valuestring);
    *known = (struct known){0, cJSON_GetArraySize(finds.problems)};
    DSH_JSON_EACH(skill, finds.found) {
        if (!dsh_json_bool(skill, "for_model", false))
            continue;
        if (!known->count++)
            dsh_buf_puts(text,
                         "Before a task that one of these skills fits, load it with `skill`:");
        dsh_buf_printf(text, "\n- %s: %s", skill->string,
                       dsh_json_string(skill, "description", ""));
    }
}

static bool has_skills(void *data, dsh_session *session)
{
    if (!session)
        return false;
    DSH_PROJECT(struct known, known, ((struct skills *)data)->known, session, NULL);

    return known->count > 0;
}

/* The real path of a file that comes with a skill, to be freed. It must lie in the
 * skill's folder. */
static char *companion_path(const char *skill_path, const char *name, dsh_error *err)
{
    g_autofree char *folder = g_path_get_dirname(skill_path);
    g_autofree char *joined = g_build_filename(folder, name, NULL);
    g_autofree char *real_folder = realpath(folder, NULL), *real = realpath(joined, NULL);

    if (real && real_folder && dsh_path_within(real, real_folder))
        return g_steal_pointer(&real);
    dsh_error_set(err, "not_found", "the skill's folder has no file '%s'", name);
    return NULL;
}

/* A rule holds for a link's name and for the file that it leads to. */
static int claim_file(dsh_call *call, const char *path, dsh_error *err)
{
    g_autofree char *real = realpath(path, NULL);

    if (real && !dsh_same(real, path) && dsh_call_claim(call, err, "file:%s", real) < 0)
        return -1;
    return dsh_call_claim(call, err, "file:%s", path);
}

static int skill_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct skills *skills = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    FINDS(finds, skills, call->session, call->root);
    const char *name = dsh_json_string(args, "name", ""),
               *other = dsh_json_string(args, "file", NULL);
    const cJSON *skill = dsh_json_get(finds.found, name);
    const char *own = dsh_json_string(skill, "path", NULL);
    DSH_BUF(text);
    dsh_str matter;

    if (!skill)
        return dsh_fail(err, "not_found", "there is no skill '%s'", name);
    if (!dsh_json_bool(skill, "for_model", false) && !dsh_same(call->caller, CALLER_SLASH))
        return dsh_fail(err, "user_only", "only the user can run this skill, by typing /%s", name);
    if (other && !dsh_json_bool(skill, "is_folder", false))
        return dsh_fail(err, "not_found", "the skill '%s' has no other files", name);
    g_autofree char *path = other ? companion_path(own, other, err) : g_strdup(own);
    const dsh_agent_file file = {path, dsh_json_string(skill, "confine", NULL)};

    if (!path || (file.confine && claim_file(call, path, err) < 0) ||
        dsh_agent_file_read(skills->spaces, call->session, file, MAX_FILE_BYTES, &text, err) < 0)
        return -1;
    g_autofree char *folder = g_path_get_dirname(own);
    g_autoptr(GString) body = g_string_new(other ? text.ptr : matter_split(text.ptr, &matter));

    g_string_replace(body, "${CLAUDE_SKILL_DIR}", folder, 0);
    if (!file.confine && !other && dsh_json_bool(skill, "is_folder", false))
        g_string_append_printf(
            body, "\n[A command that uses the skill's files needs allow_read for %s.]", folder);
    dsh_jsonf(value, "{'path':%s,'text':%s}", path, body->str);
    return 0;
}

static void skill_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(value);

    dsh_buf_printf(text, "From %s:\n%s", dsh_json_string(tree, "path", ""),
                   dsh_json_string(tree, "text", ""));
}

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    FINDS(finds, data, call->session, call->cwd);
    DSH_BUF(text);

    dsh_jsonf(result, "{'skills':[");
    DSH_JSON_EACH(skill, finds.found) {
        const char *description = dsh_json_string(skill, "description", "");
        bool for_model = dsh_json_bool(skill, "for_model", false);

        dsh_buf_printf(&text, "%s- %s%s: %s", text.len ? "\n" : "", skill->string,
                       for_model ? "" : " (only you can run it)", description);
        dsh_jsonf(result,
                  "{'name':%s,'description':%s,'argument_hint':%s,'for_model':%i,'for_user':%i,"
                  "'path':%s}",
                  skill->string, description, dsh_json_string(skill, "argument_hint", ""),
                  for_model, dsh_json_bool(skill, "for_user", false),
                  dsh_json_string(skill, "path", ""));
    }
    if (!text.len)
        dsh_buf_puts(&text, "There are no skills. Add one as .agents/skills/NAME/SKILL.md.");
    dsh_jsonf(result, "],'problems':");
    dsh_json_print(result, finds.problems);
    DSH_JSON_EACH(problem, finds.problems)
        dsh_buf_printf(&text, "\nLeft out: %s", problem->valuestring);
    return dsh_result_end(result, "%s", text.ptr);
}

static const char input[] = DSH_JSON({"type": "object", "required": ["name"], "properties": {
    "name": {"type": "string", "description": "The skill"},
    "file": {"type": "string", "description": "Another file in its folder, which it refers to"}}});

static int skills_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"skill", "read", "Skill", "name", NULL};
    static const dsh_tool tool = {
        .name = "skill",
        .description = "Load a skill's instructions.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .run = skill_run,
        .render = skill_render,
        .available = has_skills,
    };
    static const dsh_command_v1 command = {"skills", "List the skills, which you run as /NAME",
                                           .run = list_run};
    static const dsh_projection_type known = {.size = sizeof(struct known)};
    static const dsh_prompt_part_v1 section = {write_section};
    struct skills *skills = dsh_ctx_alloc(ctx, sizeof *skills);

    *skills =
        (struct skills){ctx, ctx->service(ctx, DSH_SPACES_V1), dsh_projection_new(ctx, &known)};
    slash_listen(skills);
    if (dsh_ctx_add_faces(ctx, &face, 1, err) < 0 ||
        dsh_ctx_add_tools(ctx, &tool, 1, skills, err) < 0 ||
        dsh_ctx_add_commands(ctx, &command, 1, skills, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_SECTION_V1, "30-skills", &section, skills, err);
}

DSH_PLUGIN(.id = "skills", .summary = "Offers the agent SKILL.md folders, loaded when needed",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SPACES_V1), .uses = DSH_LIST(DSH_AGENT_V1),
           .start = skills_start);
