#ifndef ADMIN_DUMP_H
#define ADMIN_DUMP_H

#include <dshlib.h>

/* The host's description of the tree, as a layer that loads to the same rows. */
void dump_render(dsh_str description, dsh_buf *yaml);

#endif
