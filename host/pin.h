/* A managed layer that fixes where requests go also closes every other way there. A shipped layer
 * says which rows those ways are, so the host knows none by name. */
#ifndef HOST_PIN_H
#define HOST_PIN_H

#include "fold.h"

/* Takes a shipped layer's `pin`, which is a slice of its JSON. */
void pin_declare(struct fold *fold, const struct layer *layer, const char *where, dsh_str pin);
/* Called once the managed layer's own rows are locked. Does nothing unless that layer pins. */
void pin_apply(struct fold *fold);
/* The point at which the row may register nothing, or NULL. It lives as long as the process. */
const char *pin_closed_point(const struct fold *fold, const struct spec *spec, const char *plugin);

#endif
