/* The panes' reader of `git status`, given any output. */
#include "fuzz.h"
#include "scan.h"
#include "stand-in-git.h"

void fuzz(dsh_str input)
{
    DSH_OP(op, NULL, NULL, NULL);
    struct stand_in git = {{op, .start = stand_in_start}, input};
    const struct scan scan = {op, &git.checkout, "src/"};
    STATUS(status);
    DSH_BUF(names);

    status_read(&status, &scan);
    for (guint i = 0; i < status.entries->len; i++) {
        const struct entry *entry = &g_array_index(status.entries, struct entry, i);

        dsh_jsonf(&names, "%s,%s", entry->path, entry->old_path);
    }
}
