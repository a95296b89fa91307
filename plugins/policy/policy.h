/* What the files of the policy plugin share. Only `sound` changes after the start. */
#ifndef POLICY_POLICY_H
#define POLICY_POLICY_H

#include "seen.h"
#include <stdatomic.h>

struct policy {
    dsh_ctx *ctx;
    const cJSON *config;
    const char *hash;
    bool enforcing;
    GHashTable *patterns; /* the config node of an argument's pattern -> its code */
    atomic_bool *sound;   /* by rule: a tool with its arguments has been seen */
    struct scanner *scanner;
    struct seen *seen;
};

/* decide.c: gives a verdict with its rule and the policy's hash, or in audit mode only notes it. */
void policy_decide(const struct policy *policy, dsh_call *call, dsh_verdict verdict,
                   const char *rule, const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Notes what enforcing would do: "ask", "withhold" or "deny". The first of the strongest stays. */
void policy_would(const struct policy *policy, dsh_call *call, const char *effect,
                  const char *rule);

/* rules.c */
int rules_compile(struct policy *policy, dsh_error *err);
/* [blocks] Fails if a rule can match no call of the tools that are running. */
int rules_check(const struct policy *policy, dsh_cancel *cancel, dsh_error *err);
void rules_apply(const struct policy *policy, dsh_call *call);
/* Whether a rule could keep some file from read_file. */
bool rules_may_hold_reads(const struct policy *policy);
bool rules_offer(void *data, dsh_session *session, const dsh_tool *tool);

/* scope.c */
int scope_check_config(const cJSON *config, dsh_error *err);
int scope_check(void *data, dsh_call *call, const char *resource, bool claimed, dsh_error *err);
bool scope_list(void *data, dsh_call *call, const char *kind, dsh_buf *json);

/* dlp.c */
extern const dsh_agent_hooks_v1 dlp_agent_hooks;
void dlp_judge_arguments(const struct policy *policy, dsh_call *call);
int dlp_note_result(void *data, dsh_call *call, dsh_str value, dsh_buf *redacted, dsh_error *err);
int dlp_filter(void *data, dsh_text_source source, dsh_str key, dsh_str text, dsh_buf *redacted,
               dsh_error *err);

/* commands.c */
int policy_add_commands(struct policy *policy, dsh_error *err);

#endif
