#ifndef SANDBOX_PLACEHOLDERS_H
#define SANDBOX_PLACEHOLDERS_H

#include "plan.h"

/* Stands in for the read-only paths that are missing, for as long as the result is kept, and makes
 * the plan name them. */
GPtrArray *placeholders_hold(struct plan *plan, dsh_error *err);

#endif
