#include "stash.h"
#include "refs.h"

#define KEPT_AUTOSTASH "kept-autostash" /* in the base */

struct entry {
    const char *id, *message;
};

/* The oldest first. */
struct entries {
    struct entry *items;
    size_t len, cap;
};

/* A line is "OLD NEW WHO WHEN", a tab and the message. */
static struct entries *parse_log(dsh_op *op, const dsh_buf *log)
{
    struct entries *entries = dsh_op_vector(op, struct entries);
    dsh_str rest = log ? log->str : dsh_str_of("");

    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        const char *text = dsh_op_copy(op, line);
        const char *second = strchr(text, ' '), *tab = strchr(text, '\t');
        const char *id =
            second ? dsh_op_copy(op, (dsh_str){second + 1, strcspn(second + 1, " ")}) : "";

        if (is_object_id(id))
            DSH_PUSH(entries, {id, tab ? tab + 1 : ""});
    }
    return entries;
}

/* In the form of a log, however the repository stores it. */
static const dsh_buf *read_real_log(const struct sides *sides)
{
    if (!file_exists(sides->common, "reftable"))
        return side_load(sides, sides->common, STASH_LOG) ?: dsh_op_buf(sides->op);
    const char *text = dsh_git_line(
        dsh_git_run(sides->checkout,
                    DSH_LIST("log", "-g", "--no-show-signature", "--ignore-missing",
                             "--format=%H %H %cn <%ce> %ct +0000%x09%gs", "refs/stash", "--")));
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    dsh_buf *log = lines ? dsh_op_buf(sides->op) : NULL;

    for (guint i = lines ? g_strv_length(lines) : 0; i-- > 0;)
        dsh_buf_printf(log, "%s\n", lines[i]);
    return log;
}

static bool has(const struct entries *entries, const char *id)
{
    DSH_EACH(entry, entries)
        if (dsh_same(entry->id, id))
            return true;
    return false;
}

static int export_changes(const struct sides *sides, const struct entries *own,
                          const struct entries *base, const struct entries *real)
{
    /* From the oldest on, so that no drop changes the number of the next. */
    for (size_t i = 0; i < real->len; i++) {
        const char *id = real->items[i].id;
        const char *name = dsh_op_printf(sides->op, "stash@{%zu}", real->len - 1 - i);

        if (has(base, id) && !has(own, id) &&
            (!refs_keep(sides, "kept", "stash", id) ||
             !dsh_git_run(sides->checkout, DSH_LIST("stash", "drop", "-q", name))))
            return -1;
    }
    DSH_EACH(entry, own)
        if (!has(base, entry->id) && !has(real, entry->id) &&
            (refs_check_whole(sides, entry->id) < 0 ||
             !dsh_git_run(sides->checkout, DSH_LIST("update-ref", "--create-reflog", "-m",
                                                    *entry->message ? entry->message : "stash",
                                                    "refs/stash", entry->id))))
            return -1;
    return 0;
}

/* While a rebase or a merge with --autostash waits, nothing else refers to the uncommitted work. */
static int keep_autostash(const struct sides *sides, const char *path)
{
    dsh_op *op = sides->op;
    const dsh_buf *text = side_load(sides, sides->own, path);
    const char *id =
        text ? dsh_op_printf(op, "%.*s", (int)strcspn(text->ptr ?: "", "\n"), text->ptr ?: "") : "";

    if (!is_object_id(id) || side_same(text, side_load(sides, sides->base, KEPT_AUTOSTASH)))
        return 0;
    const char *keeper =
        refs_check_whole(sides, id) < 0 ? NULL : refs_keep(sides, "kept", "autostash", id);

    if (!keeper)
        return -1;
    dsh_ctx_notice(
        op->ctx,
        "git has put the uncommitted changes away, for a rebase or merge that the "
        "agent has yet to finish. If it does not, get them back with: git stash apply %s",
        keeper);
    return side_store(sides, sides->base, KEPT_AUTOSTASH, text);
}

int stash_sync(const struct sides *sides)
{
    dsh_op *op = sides->op;
    const dsh_buf *own = side_load(sides, sides->own, STASH_LOG);
    const dsh_buf *base = side_load(sides, sides->base, STASH_LOG), *real = read_real_log(sides);

    for (const char *const *path =
             DSH_LIST("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH");
         *path; path++)
        if (keep_autostash(sides, *path) < 0)
            return -1;
    if (real && !side_same(own, base))
        real =
            export_changes(sides, parse_log(op, own), parse_log(op, base), parse_log(op, real)) < 0
                ? NULL
                : read_real_log(sides);
    if (!real)
        return -1;
    const struct entries *entries = parse_log(op, real);
    dsh_buf *tip = entries->len ? dsh_op_buf(op) : NULL;

    if (tip)
        dsh_buf_printf(tip, "%s\n", entries->items[entries->len - 1].id);
    if (side_store(sides, sides->own, STASH_LOG, tip ? real : NULL) < 0 ||
        side_store(sides, sides->own, "refs/stash", tip) < 0)
        return -1;
    return side_store(sides, sides->base, STASH_LOG, tip ? real : NULL);
}
