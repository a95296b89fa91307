/* A change to one file, worked out in full before anyone is asked or anything is written. */
#ifndef TOOL_FILES_CHANGE_H
#define TOOL_FILES_CHANGE_H

#include "files.h"
#include <dshlib/diff.h>

/* Declare it with CHANGE. */
struct change {
    struct text_file file;
    dsh_buf after;
    dsh_buf shown_before, shown_after; /* both texts as they may leave the tool */
    bool has_secrets;                  /* the filters redact part of the old text */
    long replacements;                 /* 0 for write_file */
};

#define CHANGE(name)          \
    DSH_CLEANUP(change_clear) \
    struct change name = {.file = {.real.str = {"", 0}, .bytes.str = {"", 0}}, .after.str = {"", 0}}
void change_clear(struct change *change);

/* What a write_file or edit_file call would do to the file at a real path. */
int change_plan(struct change *change, const struct files *files, dsh_call *call, const char *real,
                dsh_error *err);
dsh_diff_counts change_diff(const struct change *change, const dsh_call *call, size_t max_bytes,
                            dsh_buf *diff);

#endif
