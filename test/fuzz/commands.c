/* The command matcher: a rule that is saved for a command allows it, and one for git allows only
 * git. */
#include "fuzz.h"
#include "rules.h"
#include "split.h"

static dsh_verdict judge(const cJSON *config, const cJSON *subjects)
{
    return rules_judge(config, "bash", subjects, (struct ruling){DSH_ASK, "preset"}).verdict;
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
    g_autoptr(cJSON) subjects = dsh_json_parse(json.str, NULL);

    g_assert(subjects);
    if (judge(git, subjects) == DSH_ALLOW) {
        g_assert(cJSON_IsArray(subjects));
        DSH_JSON_EACH(subject, subjects)
            g_assert(g_str_has_prefix(subject->valuestring, "git"));
    }
    rules_to_allow(saved, "bash", subjects, names);
    for (guint i = 0; i < names->len; i++)
        cJSON_AddStringToObject(rules, names->pdata[i], "allow");
    g_assert(!names->len || judge(saved, subjects) == DSH_ALLOW);
}
