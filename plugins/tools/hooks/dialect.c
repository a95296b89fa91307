/* Our tools and their arguments, as scripts that were written for Claude Code know them. */
#include "hooks.h"

#define FILE_KIND "file:"

static const struct synonym {
    const char *ours, *theirs;
} tools[] = {
    {"bash", "Bash"},
    {"run_command", "Bash"},
    {"read_file", "Read"},
    {"write_file", "Write"},
    {"edit_file", "Edit"},
    {"grep", "Grep"},
    {"glob", "Glob"},
    {"list_dir", "LS"},
    {"web_fetch", "WebFetch"},
    {"subagent", "Task"},
    {"todo_write", "TodoWrite"},
    {"ask_user", "AskUserQuestion"},
    {"skill", "Skill"},
    {"exit_plan_mode", "ExitPlanMode"},
};

static const struct synonym arguments[] = {
    {"old_text", "old_string"}, {"new_text", "new_string"},          {"timeout_ms", "timeout"},
    {"ignore_case", "-i"},      {"background", "run_in_background"},
};

const char *dialect_name(const char *tool)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (dsh_same(tools[i].ours, tool))
            return tools[i].theirs;
    return tool;
}

static void set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static void add_synonyms(cJSON *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        const cJSON *value = dsh_json_get(input, arguments[i].ours);

        if (value)
            set(input, arguments[i].theirs, cJSON_Duplicate(value, true));
    }
}

/* The path that the tool has claimed is the real one, so a link hides no file from a guard. */
static char *absolute_path(dsh_call *call, const char *path)
{
    g_autoptr(cJSON) report = dsh_call_report(call);

    DSH_JSON_EACH(resource, dsh_json_get(report, "resources"))
        if (g_str_has_prefix(resource->valuestring, FILE_KIND))
            return g_strdup(resource->valuestring + strlen(FILE_KIND));
    return g_canonicalize_filename(path, call->root);
}

/* Words are quoted only where they must be, as scripts look for text such as "rm -rf". */
static void add_command_line(cJSON *input)
{
    DSH_BUF(line);

    dsh_buf_puts(&line, dsh_json_string(input, "binary", ""));
    DSH_JSON_EACH(argument, dsh_json_get(input, "args")) {
        const char *word = argument->valuestring ?: "";
        g_autofree char *quoted = g_shell_quote(word);
        bool plain = *word && !strpbrk(word, " \t\n\"'\\$`;&|<>()*?[]{}#~!");

        dsh_buf_printf(&line, " %s", plain ? word : quoted);
    }
    set(input, "command", cJSON_CreateString(line.ptr));
}

cJSON *dialect_inputs(dsh_call *call)
{
    const char *tool = call->tool->name;
    g_autoptr(cJSON) input = dsh_json_tree(call->args);
    cJSON *inputs = cJSON_CreateArray();

    if (!dsh_same(dialect_name(tool), tool))
        add_synonyms(input);
    if (dsh_same(tool, "run_command"))
        add_command_line(input);
    if (dsh_list_has(DSH_LIST("read_file", "write_file", "edit_file"), tool)) {
        g_autofree char *path = absolute_path(call, dsh_json_string(input, "path", ""));

        set(input, "file_path", cJSON_CreateString(path));
    }
    g_autoptr(cJSON) edits = dsh_same(tool, "edit_file")
                                 ? cJSON_DetachItemFromObjectCaseSensitive(input, "edits")
                                 : NULL;

    if (!cJSON_GetArraySize(edits) || dsh_json_get(input, "new_text"))
        cJSON_AddItemToArray(inputs, cJSON_Duplicate(input, true));
    DSH_JSON_EACH(edit, edits) {
        cJSON *single = cJSON_Duplicate(edit, true);

        add_synonyms(single);
        set(single, "file_path", cJSON_Duplicate(dsh_json_get(input, "file_path"), true));
        set(single, "path", cJSON_Duplicate(dsh_json_get(input, "path"), true));
        cJSON_AddItemToArray(inputs, single);
    }
    return inputs;
}
