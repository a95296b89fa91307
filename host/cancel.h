#ifndef HOST_CANCEL_H
#define HOST_CANCEL_H

#include <dsh/base.h>

/* A token without parents. The caller releases it. */
dsh_cancel *cancel_new(void);

#endif
