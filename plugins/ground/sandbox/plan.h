/* What a program may do where. The deepest rule over a path decides, and without one it
 * is hidden. */
#ifndef SANDBOX_PLAN_H
#define SANDBOX_PLAN_H

#include "base.h"

/* From the widest to the narrowest. */
enum mode {
    MODE_WRITE,
    MODE_READ,
    MODE_HIDDEN,
};

struct rule {
    char *path; /* real; it need not exist */
    enum mode mode;
};

struct plan {
    const char *root;
    cJSON *reach;       /* as dsh.reach/1 describes it */
    GPtrArray *folders; /* the root and the granted ones, if they are writable */
    GArray *rules;      /* of struct rule, each after those above it */
};

#define PLAN(name) DSH_CLEANUP(plan_clear) struct plan name = {0}
#define EACH_RULE(name, rules)                                   \
    for (const struct rule *name = (struct rule *)(rules)->data; \
         (rules)->len && name < (struct rule *)(rules)->data + (rules)->len; name++)

/* `grants` are the program's own, or empty. It creates nothing but the home. */
int plan_build(struct plan *plan, const struct services *services, dsh_session *session,
               const char *root, dsh_str grants, dsh_error *err);
void plan_clear(struct plan *plan);
/* Of two rules for one path, the narrower stays. */
void plan_add(struct plan *plan, const char *path, enum mode mode);
/* Adds a rule that only shows what is there. */
void plan_show(struct plan *plan, const char *path);
/* Freezes what a list of dsh.spaces/1 has as read-only. */
void plan_freeze_listed(struct plan *plan, const cJSON *list);

enum mode rules_mode(const GArray *rules, const char *path);
enum mode plan_mode(const struct plan *plan, const char *path);
/* A member of `reach`, or NULL. */
const char *plan_place(const struct plan *plan, const char *key);

#endif
