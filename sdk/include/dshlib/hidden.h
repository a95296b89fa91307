/* Editing a text of which the filters hide parts. An edit must neither reach into those parts nor
 * tell what they hold, so it is made on a copy that lacks them. */
#ifndef DSHLIB_HIDDEN_H
#define DSHLIB_HIDDEN_H

#include <dshlib/text.h>

/* Stands for one hidden part. No JSON argument can hold it. */
#define DSH_HIDDEN '\0'

/* Appends `whole`, which has no NUL, to `visible`, with DSH_HIDDEN for each part that differs in
 * `shown`. Returns those parts, as dsh_str. What lies between two markers on one line is hidden
 * too: to tell where it starts, one would have to look into the secret before it. */
GArray *dsh_hidden_split(dsh_str whole, dsh_str shown, dsh_buf *visible);
/* Appends an edited `visible` with the parts put back. */
void dsh_hidden_join(dsh_str visible, const GArray *parts, dsh_buf *whole);

#endif
