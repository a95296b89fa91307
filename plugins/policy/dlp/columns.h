/* Passwords that only their place in a row of fields gives away. Both are detector_finders. */
#ifndef POLICY_COLUMNS_H
#define POLICY_COLUMNS_H

#include "pattern.h"

/* user:password@tcp(host), as Go's MySQL driver takes it, from its "@". */
bool columns_find_in_address(dsh_str text, size_t at, size_t *resume, struct span *found);
/* host:port:database:user:password, from the colon before the port. */
bool columns_find_in_pgpass(dsh_str text, size_t at, size_t *resume, struct span *found);

#endif
