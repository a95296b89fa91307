/* The rules of approvals.json, as pure functions of its config. */
#ifndef APPROVALS_RULES_H
#define APPROVALS_RULES_H

#include <dshlib.h>

/* What the rules say, or DSH_ABSTAIN. `rule` is borrowed from the config. */
struct ruling {
    dsh_verdict verdict;
    const char *rule;
};

/* `subjects` is the call's note of that name: NULL, JSON null, or an array. `fallback` stands
 * where neither a rule nor the default speaks. */
struct ruling rules_judge(const cJSON *config, const char *tool, const cJSON *subjects,
                          struct ruling fallback);
/* Whether any call of the tool could get past the rules. */
bool rules_admit_tool(const cJSON *config, const char *tool);
/* Adds the names of the narrowest rules that would allow the call; none if no rule can. */
void rules_to_allow(const cJSON *config, const char *tool, const cJSON *subjects, GPtrArray *names);

#endif
