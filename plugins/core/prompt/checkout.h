/* What the model is told of the git checkout that it works in. */
#ifndef CHECKOUT_H
#define CHECKOUT_H

#include <dsh/sessions.h>

/* A dsh_prompt_part_v1, whose data is the row's context. */
void checkout_describe(void *ctx, dsh_session *session, dsh_buf *text);

#endif
