/* Arguments as text. A request and the resources that it claims both spell a value this way. */
#ifndef OPENAPI_VALUE_H
#define OPENAPI_VALUE_H

#include <dshlib.h>

/* The text of a string, a number or a boolean, to be freed. NULL for all else. */
char *value_text(dsh_str json);

/* Takes the text up to the next {name} off `rest`. False if there is no further name. */
bool template_next(const char **rest, dsh_str *before, dsh_str *name);

#endif
