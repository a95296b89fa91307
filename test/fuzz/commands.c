/* The command matcher: a rule that is saved for a command allows it, and one for git allows only
 * git. */
#include "fuzz.h"
#include "rules.h"
#include "split.h"

static const dsh_tool bash = {.name = "bash"};
static const dsh_call call = {.tool = &bash};

static dsh_verdict judge(const cJSON *config, const cJSON *report)
{
    return rules_judge(config, &call, report, (struct ruling){DSH_ASK, "preset"}).verdict;
}

void fuzz(dsh_str input)
{
    FUZZ_TEXT(command, input);
    g_autoptr(cJSON) git = dsh_json_tree(dsh_str_of("{\"tools\":{\"bash(git *)\":\"allow\"}}"));
    g_autoptr(cJSON) saved = cJSON_CreateObject();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    cJSON *rules = cJSON_AddObjectToObject(saved, "tools");
    DSH_BUF(json);

    split_command(command, &json);
    g_autoptr(cJSON) report = cJSON_CreateObject();
    cJSON *subjects = dsh_json_parse(json.str, NULL);

    g_assert(subjects);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(report, "notes"), "subjects", subjects);
    if (judge(git, report) == DSH_ALLOW) {
        g_assert(cJSON_IsArray(subjects));
        DSH_JSON_EACH(subject, subjects)
            g_assert(g_str_has_prefix(subject->valuestring, "git"));
    }
    rules_to_allow(saved, &call, report, names);
    for (guint i = 0; i < names->len; i++)
        cJSON_AddStringToObject(rules, names->pdata[i], "allow");
    g_assert(!names->len || judge(saved, report) == DSH_ALLOW);
}
