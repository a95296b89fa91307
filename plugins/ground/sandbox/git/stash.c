#include "stash.h"
#include "refs.h"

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

int stash_sync(const struct sides *sides)
{
    dsh_op *op = sides->op;
    const dsh_buf *own = side_load(sides, sides->own, STASH_LOG);
    const dsh_buf *base = side_load(sides, sides->base, STASH_LOG), *real = read_real_log(sides);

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
