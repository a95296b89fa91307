/* The difference between two texts, line by line. */
#ifndef DSHLIB_DIFF_H
#define DSHLIB_DIFF_H

#include <dshlib/json.h>

/* Lines of the whole diff, shown or not. */
typedef struct dsh_diff_counts {
    size_t added, removed;
} dsh_diff_counts;

/* Appends a unified diff with three lines of context, or nothing if the texts are equal. A NULL
 * name stands for a file that does not exist. Past `max_bytes`, one last line that starts with "\"
 * says how much is left out. The diff is the shortest one if that has at most 1,000 changed lines;
 * beyond that it is still right, and time grows only with the length of the texts. */
dsh_diff_counts dsh_diff_unified(dsh_buf *out, const char *old_name, const char *new_name,
                                 dsh_str before, dsh_str after, size_t max_bytes);

/* Appends a unified diff, of any number of files, as docs/view.md lays it out. Returns true if it
 * has more than `max_lines`, and the rest are only counted. */
bool dsh_diff_layout(dsh_str patch, size_t max_lines, dsh_buf *json);
/* The same as a tree, with nothing left out. */
cJSON *dsh_diff_files(const char *patch);
/* Appends the [{path, status, note?, patch}] of the command `diff` as one patch. */
void dsh_diff_join(dsh_buf *patch, const cJSON *files);

#endif
