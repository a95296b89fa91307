/* Skills: folders with a SKILL.md. The prompt has their names and descriptions; a tool, the rest.
 */
#include <dsh/prompt.h>
#include <dshlib.h>
#include <dshlib/space.h>
#include <dshlib/yaml.h>

enum {
    MAX_FILE_BYTES = 256 << 10,
    MAX_DESCRIPTION_BYTES = 1024,
};

struct skills {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces;
    dsh_projection *known;
};

/* What one look at the folders found. */
struct finds {
    const struct skills *skills;
    dsh_session *session;
    cJSON *found; /* by name: {name, description, path, confine?} */
    cJSON *problems;
};

/* What a session's prompt last listed. */
struct known {
    int count, problems;
};

/* Returns where the body starts, or NULL. */
static const char *read_front_matter(const char *path, const char *text, dsh_buf *json,
                                     dsh_error *err)
{
    const char *start = text + strspn(text, " \t\n");
    const char *end = g_str_has_prefix(start, "---") ? strstr(start + 3, "\n---") : NULL;

    if (!end) {
        dsh_error_set(err, "invalid_value",
                      "%s:1: it must start with `name` and `description` between two lines of ---",
                      path);
        return NULL;
    }
    if (dsh_yaml_to_json(path, (dsh_str){text, (size_t)(end + 1 - text)}, json, err) < 0)
        return NULL;
    return strchrnul(end + 1, '\n');
}

static int add_skill(struct finds *finds, dsh_agent_file file, const char *folder, dsh_error *err)
{
    g_autofree char *folder_name = g_path_get_basename(folder);
    DSH_BUF(text);
    DSH_BUF(json);

    if (dsh_agent_file_read(finds->skills->spaces, finds->session, file, MAX_FILE_BYTES, &text,
                            err) < 0)
        return dsh_fail_prefix(err, "%s:1: ", file.path);
    if (!read_front_matter(file.path, text.ptr, &json, err))
        return -1;
    g_autoptr(cJSON) matter = dsh_json_tree(json.str);
    const char *name = dsh_json_string(matter, "name", folder_name);
    g_autofree char *description = g_strdup(dsh_json_string(matter, "description", ""));

    if (!*g_strstrip(g_strdelimit(description, "\n", ' ')))
        return dsh_fail(err, "invalid_value", "%s:%d: add a `description` that says when to use it",
                        file.path, json.len ? dsh_json_line_of(json.str, "/description") : 1);
    if (!*name || strlen(name) > 64 ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
        return dsh_fail(err, "invalid_value", "%s:%d: a name is 1 to 64 letters, digits, - _ and .",
                        file.path, dsh_json_line_of(json.str, "/name"));
    dsh_buf_set_len(&text, 0);
    dsh_jsonf(&text, "{'name':%s,'description':%.*s,'path':%s,'confine':%s}", name,
              DSH_STR_ARG(dsh_text_head(dsh_str_of(description), MAX_DESCRIPTION_BYTES)), file.path,
              file.confine);
    if (!dsh_json_get(finds->found, name))
        cJSON_AddItemToObject(finds->found, name, dsh_json_tree(text.str));
    return 0;
}

static void visit_folder(void *data, dsh_agent_file folder)
{
    struct finds *finds = data;
    dsh_error err;

    for (const char *const *name = DSH_LIST("SKILL.md", "Skill.md", "skill.md"); *name; name++) {
        g_autofree char *path = g_build_filename(folder.path, *name, NULL);

        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (add_skill(finds, (dsh_agent_file){path, folder.confine}, folder.path, &err) < 0)
            cJSON_AddItemToArray(finds->problems, cJSON_CreateString(err.message));
        return;
    }
}

static struct finds look(const struct skills *skills, dsh_session *session, const char *root)
{
    struct finds finds = {skills, session, cJSON_CreateObject(), cJSON_CreateArray()};

    dsh_agent_files_each(skills->ctx, root, "skills", visit_folder, &finds);
    return finds;
}

static void finds_clear(struct finds *finds)
{
    cJSON_Delete(finds->found);
    cJSON_Delete(finds->problems);
}

#define FINDS(name, ...) DSH_CLEANUP(finds_clear) struct finds name = look(__VA_ARGS__)

static void write_list(const cJSON *found, dsh_buf *text)
{
    DSH_JSON_EACH(skill, found)
        dsh_buf_printf(text, "%s- %s: %s", text->len ? "\n" : "", skill->string,
                       dsh_json_string(skill, "description", ""));
}

static void write_section(void *data, dsh_session *session, dsh_buf *text)
{
    const struct skills *skills = data;
    FINDS(finds, skills, session, session->root(session));
    DSH_PROJECT(struct known, known, skills->known, session, NULL);

    if (known->problems != cJSON_GetArraySize(finds.problems) && session->owner(session) == session)
        DSH_JSON_EACH(problem, finds.problems)
            dsh_ctx_notice(skills->ctx, "a skill is left out: %s", problem->valuestring);
    *known = (struct known){cJSON_GetArraySize(finds.found), cJSON_GetArraySize(finds.problems)};
    if (known->count)
        dsh_buf_puts(text, "Before a task that one of these skills fits, load it with `skill`:");
    write_list(finds.found, text);
}

static bool has_skills(void *data, dsh_session *session)
{
    if (!session)
        return false;
    DSH_PROJECT(struct known, known, ((struct skills *)data)->known, session, NULL);

    return known->count > 0;
}

/* The real path of a file that comes with a skill, to be freed. It must lie in the skill's folder.
 */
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
    DSH_BUF(matter);

    if (!skill)
        return dsh_fail(err, "not_found", "there is no skill '%s'", name);
    g_autofree char *path = other ? companion_path(own, other, err) : g_strdup(own);
    const dsh_agent_file file = {path, dsh_json_string(skill, "confine", NULL)};

    if (!path || (file.confine && dsh_call_claim(call, err, "file:%s", path) < 0) ||
        dsh_agent_file_read(skills->spaces, call->session, file, MAX_FILE_BYTES, &text, err) < 0)
        return -1;
    const char *body = other ? text.ptr : read_front_matter(path, text.ptr, &matter, err);

    dsh_jsonf(value, "{'path':%s,'text':%s}", path, body);
    return body ? 0 : -1;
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

    write_list(finds.found, &text);
    if (!text.len)
        dsh_buf_puts(&text, "There are no skills. Add one as .agents/skills/NAME/SKILL.md.");
    dsh_jsonf(result, "{'skills':[");
    DSH_JSON_EACH(skill, finds.found)
        dsh_jsonf(result, "{'name':%s,'description':%s,'path':%s}", skill->string,
                  dsh_json_string(skill, "description", ""), dsh_json_string(skill, "path", ""));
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
    static const dsh_tool tool = {
        .name = "skill",
        .description = "Load a skill's instructions.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .run = skill_run,
        .render = skill_render,
        .available = has_skills,
    };
    static const dsh_command_v1 command = {"skills", "List the skills that the agent can load",
                                           .run = list_run};
    static const dsh_projection_type known = {.size = sizeof(struct known)};
    static const dsh_prompt_part_v1 section = {write_section};
    struct skills *skills = dsh_ctx_alloc(ctx, sizeof *skills);

    *skills =
        (struct skills){ctx, ctx->service(ctx, DSH_SPACES_V1), dsh_projection_new(ctx, &known)};
    if (dsh_ctx_add_tools(ctx, &tool, 1, skills, err) < 0 ||
        dsh_ctx_add_commands(ctx, &command, 1, skills, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_SECTION_V1, "30-skills", &section, skills, err);
}

DSH_PLUGIN(.id = "skills", .summary = "Offers the agent SKILL.md folders, loaded when needed",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SPACES_V1), .start = skills_start);
