/* Putting new bytes on disk, always relative to a folder that the spaces service has opened. */
#ifndef TOOL_FILES_SAVE_H
#define TOOL_FILES_SAVE_H

#include "files.h"

/* Opens the folder that holds a real path, and creates what is missing of it if `create`. */
int save_open_folder(const struct files *files, dsh_call *call, const char *real, bool create,
                     dsh_error *err);
/* [blocks] Keeps our other writers, in any process, out of the folder until it is closed. */
int save_lock_folder(int folder, dsh_cancel *cancel, dsh_error *err);
/* Gives `file`, which lies in `folder`, new content, durably. It fails if the file has changed
 * since it was loaded. After a failure the old content is whole. With `alone`, its other hard
 * links keep the old content. */
int save_file(int folder, const struct text_file *file, dsh_str bytes, bool alone, dsh_error *err);

#endif
