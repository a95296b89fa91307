/* What a session last saw of each file, so that no write replaces text that the model has not
 * seen. It is kept in the log, as file/observed {path, hash}. Without a session both succeed. */
#ifndef TOOL_FILES_OBSERVED_H
#define TOOL_FILES_OBSERVED_H

#include "files.h"

/* [start] */
dsh_projection *observed_new(dsh_ctx *ctx);
int observed_record(dsh_call *call, const char *real, dsh_str bytes, dsh_error *err);
/* Codes: not_read, file_changed. */
int observed_check(const struct files *files, dsh_call *call, const struct text_file *file,
                   dsh_error *err);

#endif
