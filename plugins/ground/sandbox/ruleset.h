/* The Landlock backend. */
#ifndef SANDBOX_RULESET_H
#define SANDBOX_RULESET_H

#include "plan.h"

int landlock_probe(dsh_error *err);
/* Fails if it cannot hide what the plan does. */
int landlock_admit(const struct plan *plan, dsh_error *err);
/* `spec->argv` starts with the program's path. */
dsh_child *landlock_spawn(const struct services *services, struct plan *plan,
                          const dsh_process_spec *spec, dsh_error *err);

#endif
