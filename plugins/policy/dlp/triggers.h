/* Finds the places in a text at which one of many short words starts, in one pass. */
#ifndef POLICY_TRIGGERS_H
#define POLICY_TRIGGERS_H

#include "detectors.h"

/* Read-only, and so shared between threads, once all has been added. Freed with g_free. */
struct triggers;

struct triggers *triggers_new(void);
/* Adds the triggers of the detector with that index. */
void triggers_add(struct triggers *triggers, size_t detector);

/* `resume` is the place before which that detector is not visited again. It may be moved on. */
typedef int trigger_visit(void *data, size_t detector, size_t at, size_t *resume);
/* Visits in the order of the text, and stops if a visit fails. */
int triggers_find(const struct triggers *triggers, dsh_str text, trigger_visit *visit, void *data);

#endif
