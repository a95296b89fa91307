/* Any text as a patch is laid out as JSON, and the layout of our own diff has its counts. */
#include "fuzz.h"
#include <dshlib/diff.h>

void fuzz(dsh_str input)
{
    FUZZ_TEXT(text, input);
    dsh_str all = dsh_str_of(text), before = dsh_text_head(all, all.len / 2);
    dsh_str after = {before.ptr + before.len, all.len - before.len};
    DSH_BUF(json);
    DSH_BUF(patch);
    DSH_BUF(ours);

    dsh_diff_layout(all, all.len % 40, &json);
    g_assert(dsh_json_check(json.str, NULL) == 0);

    dsh_diff_counts counts = dsh_diff_unified(&patch, "a", "a", before, after, SIZE_MAX);

    dsh_diff_layout(patch.str, SIZE_MAX, &ours);
    g_autoptr(cJSON) files = dsh_json_tree(ours.str);

    g_assert(files && (size_t)dsh_json_int(files->child, "added", 0) == counts.added &&
             (size_t)dsh_json_int(files->child, "removed", 0) == counts.removed);
}
