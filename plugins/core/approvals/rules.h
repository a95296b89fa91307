/* The rules of approvals.json, as functions of its config. */
#ifndef APPROVALS_RULES_H
#define APPROVALS_RULES_H

#include <dshlib.h>

/* What the rules say, or DSH_ABSTAIN. `rule` is borrowed from the config. */
struct ruling {
    dsh_verdict verdict;
    const char *rule;
};

/* `report` is the call's. Patterns are matched against its subjects, or else against the files that
 * it has claimed. `fallback` stands where neither a rule nor the default speaks. */
struct ruling rules_judge(const cJSON *config, const dsh_call *call, const cJSON *report,
                          struct ruling fallback);
/* What the patterns alone say of a file that the call comes upon. */
struct ruling rules_judge_file(const cJSON *config, const dsh_call *call, const char *real);
/* Whether a pattern asks or denies for read_file, whatever it names. */
bool rules_close_a_file(const cJSON *config);
/* Whether any call of the tool could get past the rules. */
bool rules_admit_tool(const cJSON *config, const char *tool);
/* Adds the names of the narrowest rules that would allow the call; none if no rule can. */
void rules_to_allow(const cJSON *config, const dsh_call *call, const cJSON *report,
                    GPtrArray *names);
/* Fails if a rule that should hold something back never could. */
int rules_check(const cJSON *config, const cJSON *tools, dsh_error *err);
/* The rule, or "default", that denies the whole tool of a rule with that name; or NULL. */
const char *rules_lifted_denial(const cJSON *config, const char *name);

#endif
