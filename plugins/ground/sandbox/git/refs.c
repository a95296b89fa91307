#include "refs.h"
#include "tips.h"

#define REASON "dshc: brought over from the sandbox"

/* A ref that only the private side has changed. Either id may be NULL. */
struct move {
    const char *name, *from, *to;
};

struct moves {
    struct move *items;
    size_t len, cap;
};

struct sync {
    const struct sides *sides;
    GHashTable *own, *base;
    GHashTable *real; /* as it is after each change */
    GHashTable *elsewhere;
    dsh_names *stuck;
    dsh_error why_stuck;
};

static void set(GHashTable *tips, const char *name, const char *value)
{
    if (value)
        g_hash_table_insert(tips, (char *)name, (char *)value);
    else
        g_hash_table_remove(tips, name);
}

static const char *keeper_of(dsh_op *op, const char *why, const char *name, const char *id)
{
    const char *short_name = g_str_has_prefix(name, "refs/") ? name + strlen("refs/") : name;
    char *safe = dsh_op_own(op, g_strdup(short_name), g_free);

    g_strcanon(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '-');
    return dsh_op_printf(op, "refs/dshc/%s/%.100s-%.12s", why, safe, id);
}

static dsh_git_process *start_check(const struct sides *sides, dsh_str ids)
{
    return dsh_git_start(sides->checkout,
                         DSH_LIST("rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"),
                         .input = ids, .flags = DSH_GIT_OFFLINE);
}

int refs_check_whole(const struct sides *sides, const char *id)
{
    return dsh_git_finish(start_check(sides, dsh_str_of(dsh_op_printf(sides->op, "%s\n", id))))
               ? 0
               : -1;
}

const char *refs_keep(const struct sides *sides, const char *why, const char *name, const char *id)
{
    const char *keeper = keeper_of(sides->op, why, name, id);

    return dsh_git_run(sides->checkout, DSH_LIST("update-ref", keeper, id)) ? keeper : NULL;
}

/* The commits that the old tips reach and the new ones do not, a line each. */
static const char *find_dropped(const struct sides *sides, const struct move *moves, size_t count)
{
    bool any_updated = false;
    DSH_BUF(ids);

    for (const struct move *move = moves; move < moves + count; move++) {
        any_updated |= move->from && move->to;
        if (move->from && move->to)
            dsh_buf_printf(&ids, "%s\n^%s\n", move->from, move->to);
    }
    if (!any_updated)
        return "";
    return dsh_git_line(dsh_git_run(sides->checkout, DSH_LIST("rev-list", "--stdin"),
                                    .input = ids.str, .flags = DSH_GIT_OFFLINE));
}

/* One transaction, in which each old tip is kept before its ref lets go of it. */
static int apply(const struct sync *sync, const struct move *moves, size_t count)
{
    const struct sides *sides = sync->sides;
    DSH_BUF(ids);
    DSH_BUF(orders);

    for (const struct move *move = moves; move < moves + count; move++)
        if (move->to)
            dsh_buf_printf(&ids, "%s\n", move->to);
    dsh_git_process *check = start_check(sides, ids.str);
    const char *dropped = find_dropped(sides, moves, count);

    if (!dsh_git_finish(check))
        return -1;
    for (const struct move *move = moves; dropped && move < moves + count; move++) {
        if (move->from && (!move->to || g_str_has_prefix(move->name, "refs/tags/") ||
                           strstr(dropped, move->from)))
            dsh_buf_printf(&orders, "update %s %s\n",
                           keeper_of(sides->op, "kept", move->name, move->from), move->from);
        dsh_buf_puts(&orders, "option no-deref\n");
        if (!move->to)
            dsh_buf_printf(&orders, "delete %s %s\n", move->name, move->from);
        else if (!move->from)
            dsh_buf_printf(&orders, "create %s %s\n", move->name, move->to);
        else
            dsh_buf_printf(&orders, "update %s %s %s\n", move->name, move->to, move->from);
    }
    if (!dropped || !dsh_git_run(sides->checkout, DSH_LIST("update-ref", "-m", REASON, "--stdin"),
                                 .input = orders.str))
        return -1;
    for (const struct move *move = moves; move < moves + count; move++)
        set(sync->real, move->name, move->to);
    return 0;
}

static void lose(struct sync *sync, const char *name, const char *id, const char *why)
{
    const struct sides *sides = sync->sides;

    if (!id || !is_object_id(id)) {
        tell(sides->watcher, "git: %s is as the user's repository has it, since %s.", name, why);
        return;
    }
    const char *keeper =
        refs_check_whole(sides, id) < 0 ? NULL : refs_keep(sides, "lost", name, id);

    if (keeper) {
        tell(sides->watcher, "git: %s was not moved, since %s. The sandbox's %.12s is kept as %s.",
             name, why, id, keeper);
        return;
    }
    sync->why_stuck = *sides->op->err;
    dsh_names_add(sync->stuck, name);
}

/* Deletions go first, since a branch `a` may make way for `a/b`. */
static void apply_each(struct sync *sync, const struct moves *moves)
{
    dsh_op *op = sync->sides->op;

    for (int deleting = 1; deleting >= 0; deleting--)
        DSH_EACH(move, moves)
            if ((move->to == NULL) == deleting && apply(sync, move, 1) < 0)
                lose(sync, move->name, move->to, dsh_op_printf(op, "%s", op->err->message));
}

/* Whether the private side's value is to be brought over. If both have changed, the user's wins. */
static bool is_due(struct sync *sync, const char *name)
{
    const char *own = g_hash_table_lookup(sync->own, name);
    const char *base = g_hash_table_lookup(sync->base, name);
    const char *real = g_hash_table_lookup(sync->real, name);

    if (dsh_same(own, base) || dsh_same(own, real))
        return false;
    if (!dsh_same(real, base))
        lose(sync, name, own, "it was changed outside meanwhile");
    else if (g_hash_table_contains(sync->elsewhere, name))
        lose(sync, name, own, "another worktree has it checked out");
    else
        return true;
    return false;
}

static int set_head(const struct sync *sync, const char *old, const char *head)
{
    const struct sides *sides = sync->sides;
    bool detached = is_object_id(head);
    const char *commit = detached ? head : g_hash_table_lookup(sync->real, head);

    if (detached && refs_check_whole(sides, head) < 0)
        return -1;
    if (is_object_id(old) && (!commit || dsh_git_contains(sides->checkout, commit, old) != 1) &&
        !refs_keep(sides, "kept", "HEAD", old))
        return -1;
    if (!dsh_git_run(sides->checkout,
                     detached ? DSH_LIST("update-ref", "-m", REASON, "--no-deref", "HEAD", head)
                              : DSH_LIST("symbolic-ref", "-m", REASON, "HEAD", head)))
        return -1;
    set(sync->real, "HEAD", head);
    return 0;
}

static void move_head(struct sync *sync)
{
    const char *head = g_hash_table_lookup(sync->own, "HEAD");

    if (g_hash_table_contains(sync->elsewhere, head)) {
        tell(sync->sides->watcher, "git: another worktree has %s checked out, so HEAD is detached.",
             head);
        head = g_hash_table_lookup(sync->own, head) ?: g_hash_table_lookup(sync->real, head);
    }
    if (head && set_head(sync, g_hash_table_lookup(sync->real, "HEAD"), head) < 0) {
        sync->why_stuck = *sync->sides->op->err;
        dsh_names_add(sync->stuck, "HEAD");
    }
}

/* A side takes on the real refs, but for those that are stuck. */
static int settle(const struct sync *sync, int side, GHashTable *old)
{
    DSH_EACH(name, sync->stuck)
        set(sync->real, *name, g_hash_table_lookup(old, *name));
    return tips_write(sync->sides, side, old, sync->real);
}

int refs_sync(const struct sides *sides, GHashTable *own, GHashTable *base, dsh_git_process *real)
{
    dsh_op *op = sides->op;
    struct sync sync = {sides, own, base, .elsewhere = dsh_op_table(op), .stuck = dsh_op_names(op)};
    const dsh_names *names = tips_names(op, (GHashTable *[]){own, base, NULL});
    struct moves *moves = dsh_op_vector(op, struct moves);

    if (!(sync.real = tips_read_real(sides, real, sync.elsewhere)))
        return -1;
    DSH_EACH(name, names)
        if (!dsh_same(*name, "HEAD") && is_due(&sync, *name))
            DSH_PUSH(moves,
                     {*name, g_hash_table_lookup(base, *name), g_hash_table_lookup(own, *name)});
    if (moves->len && apply(&sync, moves->items, moves->len) < 0)
        apply_each(&sync, moves);
    if (is_due(&sync, "HEAD"))
        move_head(&sync);
    if (settle(&sync, sides->own, own) < 0 || settle(&sync, sides->base, base) < 0)
        return -1;
    if (sync.stuck->len)
        return dsh_op_fail(op, "git_error", "%s: %s", dsh_names_line(op, sync.stuck),
                           sync.why_stuck.message);
    return 0;
}
