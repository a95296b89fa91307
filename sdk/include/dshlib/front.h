/* What every front end shows in the same way. */
#ifndef DSHLIB_FRONT_H
#define DSHLIB_FRONT_H

#include <dshlib/json.h>

/* 2 for bad usage or config, 3 for a denial, 130 for a cancel, and otherwise 1. */
int dsh_exit_code(const dsh_error *err);

/* Appends a short line that says what a call is about: its first text argument, or command line. */
void dsh_call_subject(dsh_str args, dsh_buf *line);

/* What the data of an llm/retry event says, to be freed with g_free. */
char *dsh_retry_text(const cJSON *retry);

#endif
