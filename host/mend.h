/* A command that mends must work even when a plugin crashes or hangs as it loads. */
#ifndef HOST_MEND_H
#define HOST_MEND_H

#include "host.h"

/* Call it before any thread exists. It returns in a child process, with `options` set for mending.
 * If a row kills that child, it returns again in another, where that row counts as failed. The
 * parent exits as the last child does. */
void mend_begin(struct host_options *options);

#endif
