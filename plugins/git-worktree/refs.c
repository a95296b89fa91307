#include "refs.h"
#include <unistd.h>

/* Each line of `orders` is a verb and a ref. Returns whether any of the refs was locked. */
static bool unlock_refs(dsh_git_checkout *checkout, const char *orders)
{
    g_auto(GStrv) words = g_strsplit_set(orders, " \n", -1);
    bool was_locked = false;

    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "refs/"))
            was_locked |=
                unlink(dsh_op_printf(checkout->op, "%s/%s.lock", checkout->common_dir, *word)) == 0;
    return was_locked;
}

/* We write our refs under the repository's lock, so a lock that outlasts git's own wait for it was
 * left by a crash. */
static int write_own_refs(dsh_git_checkout *checkout, const char *orders)
{
    for (int tries = 1;; tries++) {
        if (dsh_git_run(checkout, DSH_LIST("update-ref", "--stdin"), dsh_str_of(orders),
                        .flags = DSH_GIT_WRITES))
            return 0;
        if (tries == 2 || !unlock_refs(checkout, orders))
            return -1;
    }
}

int refs_set(dsh_git_checkout *checkout, const char *ref, const char *id)
{
    return write_own_refs(checkout, dsh_op_printf(checkout->op, "update %s %s\n", ref, id));
}

int refs_drop(dsh_git_checkout *checkout, const char *ref)
{
    return write_own_refs(checkout, dsh_op_printf(checkout->op, "delete %s\n", ref));
}

int refs_drop_below(dsh_git_checkout *checkout, const char *prefix)
{
    const dsh_git_process *orders =
        dsh_git_run(checkout, DSH_LIST("for-each-ref", "--format=delete %(refname)", prefix));

    if (!orders)
        return -1;
    return orders->out->len ? write_own_refs(checkout, orders->out->ptr) : 0;
}
