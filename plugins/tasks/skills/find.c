/* Looking through the folders that hold skills and commands. The first of a name wins. */
#include "skills.h"
#include <dshlib/yaml.h>

enum {
    MAX_NAME_BYTES = 64,
    MAX_DESCRIPTION_BYTES = 1024,
    MAX_TITLE_BYTES = 100,
    MAX_COMMAND_DEPTH = 3,
};

/* A word that is not plainly a no counts as a yes, so that a slip opens nothing to the model. */
static bool is_set(dsh_str matter, const cJSON *strict, const char *key, bool usually)
{
    g_autofree char *value = matter_value(matter, strict, key);
    g_autofree char *word = g_ascii_strdown(value, -1);

    return *word ? !dsh_list_has(DSH_LIST("false", "no", "off", "0"), word) : usually;
}

static dsh_str first_line(const char *body)
{
    body += strspn(body, "# \t\n");
    return dsh_text_head((dsh_str){body, strcspn(body, "\n")}, MAX_TITLE_BYTES);
}

/* A command goes by its file's name, and a skill by its folder's unless it states one. */
static int add_skill(struct finds *finds, dsh_agent_file file, const char *place_name,
                     bool is_folder, dsh_error *err)
{
    DSH_BUF(text);
    DSH_BUF(json);
    dsh_str matter;

    if (dsh_agent_file_read(finds->skills->spaces, finds->session, file, MAX_FILE_BYTES, &text,
                            err) < 0)
        return -1;
    const char *body = matter_split(text.ptr, &matter);
    g_autoptr(cJSON) strict =
        dsh_yaml_to_json(file.path, matter, &json, NULL) < 0 ? NULL : dsh_json_tree(json.str);
    g_autofree char *stated = matter_value(matter, strict, "name");
    g_autofree char *description = matter_prose(matter, strict, "description");
    g_autofree char *hint = matter_prose(matter, strict, "argument-hint");
    bool for_model = !is_set(matter, strict, "disable-model-invocation", false);
    bool states_name = is_folder && *stated && !stated[strspn(stated, NAME_CHARACTERS)];
    const char *name = states_name ? stated : place_name;
    dsh_str summary = *description ? dsh_str_of(description) : first_line(body);

    if (is_folder && for_model && !*description)
        return dsh_fail(err, "invalid_value",
                        "start it with a `description` that says when to use it, between two "
                        "lines of ---");
    if (strlen(name) > MAX_NAME_BYTES || name[strspn(name, NAME_CHARACTERS)])
        return dsh_fail(err, "invalid_value", "a name is 1 to 64 letters, digits, - _ : and .");
    if (dsh_json_get(finds->found, name))
        return 0;
    dsh_buf_set_len(&json, 0);
    dsh_jsonf(&json,
              "{'name':%s,'description':%.*s,'argument_hint':%s,'for_model':%i,'for_user':%i,"
              "'is_folder':%i,'path':%s,'confine':%s}",
              name, DSH_STR_ARG(dsh_text_head(summary, MAX_DESCRIPTION_BYTES)), hint,
              for_model && *description, is_set(matter, strict, "user-invocable", true), is_folder,
              file.path, file.confine);
    cJSON_AddItemToObject(finds->found, name, dsh_json_tree(json.str));
    return 0;
}

static void try_file(struct finds *finds, dsh_agent_file file, const char *place_name,
                     bool is_folder)
{
    dsh_error err;

    if (add_skill(finds, file, place_name, is_folder, &err) == 0)
        return;
    g_autofree char *problem = g_strdup_printf("%s:1: %s", file.path, err.message);

    cJSON_AddItemToArray(finds->problems, cJSON_CreateString(problem));
}

static void visit_skill(void *finds, dsh_agent_file folder)
{
    for (const char *const *name = DSH_LIST("SKILL.md", "Skill.md", "skill.md"); *name; name++) {
        g_autofree char *path = g_build_filename(folder.path, *name, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            try_file(finds, (dsh_agent_file){path, folder.confine}, strrchr(folder.path, '/') + 1,
                     true);
            return;
        }
    }
}

/* A folder of commands. Those in the subfolder `git` have names such as git:sync. */
struct group {
    struct finds *finds;
    const char *prefix;
    int depth;
};

static void visit_command(void *data, dsh_agent_file entry)
{
    const struct group *group = data;
    const char *base = strrchr(entry.path, '/') + 1, *ending = strrchr(base, '.');

    if (g_file_test(entry.path, G_FILE_TEST_IS_REGULAR)) {
        if (!ending || g_ascii_strcasecmp(ending, ".md"))
            return;
        g_autofree char *name =
            g_strdup_printf("%s%.*s", group->prefix, (int)(ending - base), base);

        try_file(group->finds, entry, name, false);
        return;
    }
    /* A repository's links could multiply the folders without end. */
    if (group->depth == MAX_COMMAND_DEPTH ||
        (entry.confine && g_file_test(entry.path, G_FILE_TEST_IS_SYMLINK)))
        return;
    g_autofree char *prefix = g_strconcat(group->prefix, base, ":", NULL);

    dsh_agent_folder_each(entry, visit_command,
                          &(struct group){group->finds, prefix, group->depth + 1});
}

struct finds finds_gather(const struct skills *skills, dsh_session *session, const char *root)
{
    struct finds finds = {skills, session, cJSON_CreateObject(), cJSON_CreateArray()};

    dsh_agent_files_each(skills->ctx, root, "skills", visit_skill, &finds);
    dsh_agent_files_each_in(root, ".claude/skills", visit_skill, &finds);
    dsh_agent_files_each_in(root, ".claude/commands", visit_command,
                            &(struct group){&finds, "", 0});
    return finds;
}

void finds_clear(struct finds *finds)
{
    cJSON_Delete(finds->found);
    cJSON_Delete(finds->problems);
}
