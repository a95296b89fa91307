/* This runs before every step, so it reads a few of git's own files and starts no git. */
#include "checkout.h"
#include <dshlib.h>
#include <dshlib/git.h>
#include <dshlib/space.h>
#include <unistd.h>

#define BRANCH_PREFIX "ref: refs/heads/"

enum {
    MAX_BRANCH_BYTES = 200,
    LEAST_ID_BYTES = 40,
};

static const struct {
    const char *file, *name;
} operations[] = {
    {"rebase-merge", "rebase"}, {"rebase-apply", "rebase or `git am`"},
    {"MERGE_HEAD", "merge"},    {"CHERRY_PICK_HEAD", "cherry-pick"},
    {"REVERT_HEAD", "revert"},  {"BISECT_LOG", "bisect"},
};

/* What projects usually keep out of git, and need in order to build or run. */
static const char *const untracked[] = {"node_modules", ".venv", "venv", "vendor",    "target",
                                        "build",        "dist",  ".env", ".env.local"};

static bool exists(dsh_op *op, const char *folder, const char *name)
{
    return access(dsh_op_printf(op, "%s/%s", folder, name), F_OK) == 0;
}

/* With reftable, HEAD names the branch .invalid, and only git knows the real one. */
static void write_head(const char *head, dsh_buf *text)
{
    const char *branch = g_str_has_prefix(head, BRANCH_PREFIX) ? head + strlen(BRANCH_PREFIX) : "";

    dsh_buf_puts(text, "This is a git checkout");
    if (*branch && *branch != '.')
        dsh_buf_printf(text, ", on the branch %.*s",
                       DSH_STR_ARG(dsh_text_head(dsh_str_of(branch), MAX_BRANCH_BYTES)));
    else if (strspn(head, G_CSET_DIGITS "abcdef") >= LEAST_ID_BYTES)
        dsh_buf_printf(text, ", with HEAD detached at %.8s", head);
    dsh_buf_puts(text, ".");
}

/* `below` is empty for the top, or a folder's path from there with a slash at its end. */
static void find_missing(dsh_op *op, const char *main_top, const char *top, const char *below,
                         dsh_buf *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(untracked); i++) {
        const char *name = dsh_op_printf(op, "%s%s", below, untracked[i]);

        if (exists(op, main_top, name) && !exists(op, top, name))
            dsh_buf_printf(names, "%s%s", names->len ? ", " : "", name);
    }
}

static void write_left_behind(dsh_op *op, const char *common_dir, const char *top, const char *root,
                              dsh_buf *text)
{
    g_autofree char *main_top = g_path_get_dirname(common_dir);
    DSH_BUF(names);

    dsh_buf_puts(text, " It is a linked worktree, so ignored files did not come with it.");
    if (!g_str_has_suffix(common_dir, "/.git"))
        return;
    find_missing(op, main_top, top, "", &names);
    if (!dsh_same(root, top))
        find_missing(op, main_top, top, dsh_op_printf(op, "%s/", root + strlen(top) + 1), &names);
    if (names.len)
        dsh_buf_printf(text,
                       " The main checkout has these, and this one does not: %s. Install or build "
                       "here what you need.",
                       names.ptr);
}

void checkout_describe(void *ctx, dsh_session *session, dsh_buf *text)
{
    const char *root = session->root(session);
    g_autofree char *top = dsh_git_top(root);
    dsh_error unused;

    if (!top)
        return;
    DSH_OP(op, ctx, NULL, &unused);
    const char *linked = dsh_git_pointer(op, top, ".git");
    const char *git_dir = linked ?: dsh_op_printf(op, "%s/.git", top);
    const char *head = dsh_git_note(op, git_dir, "HEAD");
    const char *common_dir = linked ? dsh_git_pointer(op, git_dir, "commondir") : NULL;

    if (!head)
        return;
    write_head(head, text);
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (exists(op, git_dir, operations[i].file))
            dsh_buf_printf(text, " A %s is under way.", operations[i].name);
    if (common_dir)
        write_left_behind(op, common_dir, top, root, text);
}
