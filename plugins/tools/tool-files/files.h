/* What the file tools share. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include <dshlib.h>
#include <dshlib/space.h>
#include <sys/stat.h>

enum {
    MAX_READ_BYTES = 64 << 20,
    MAX_WRITE_BYTES = 16 << 20,
    PAGE_BYTES = 40 << 10, /* of a file or a listing, in one result */
};

struct files {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces;
    dsh_projection *observed;
};

/* A text file, read whole. Declare it with TEXT_FILE. */
struct text_file {
    bool exists;
    struct stat info;
    dsh_buf real;      /* its real path */
    dsh_buf bytes;     /* as they are on disk */
    const char *utf16; /* their charset; NULL unless it is UTF-16 */
    dsh_buf decoded;   /* only for UTF-16 */
};

#define TEXT_FILE(name) \
    DSH_CLEANUP(text_file_clear) struct text_file name = {.real.str = {"", 0}, .bytes.str = {"", 0}}
void text_file_clear(struct text_file *file);
/* What the tools read and edit: the bytes, unless they are UTF-16. */
dsh_str text_file_text(const struct text_file *file);
/* Turns such text into the bytes to save, in place. */
int text_file_encode(const struct text_file *file, dsh_buf *text, dsh_error *err);
int text_file_load(struct text_file *file, const struct files *files, dsh_call *call,
                   const char *path, dsh_access access, dsh_error *err);

/* The call's `path` argument, to be freed with g_free. */
char *files_path_argument(const dsh_call *call);
/* Claims the real path of that argument. */
int files_claim(const struct files *files, dsh_call *call, dsh_access access, dsh_error *err);
int files_prepare_read(void *data, dsh_call *call, dsh_error *err);
/* For the path that a read has opened: a link may lead elsewhere than when it was claimed. */
int files_check_scope(dsh_call *call, const char *real, dsh_error *err);

extern const dsh_tool read_file_tool, list_dir_tool, write_file_tool, edit_file_tool;

#endif
