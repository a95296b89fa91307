/* The values that must not appear in text. */
#ifndef MASKING_MASK_H
#define MASKING_MASK_H

#include <dshlib.h>

GPtrArray *mask_new(void);
void mask_remember(GPtrArray *known, const char *name, dsh_str secret);
/* Returns 1 after appending a masked copy of `text`, or 0 if it holds no known value. */
int mask_apply(const GPtrArray *known, dsh_str text, dsh_buf *masked);

#endif
