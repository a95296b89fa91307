#include "ignore.h"
#include <dshlib/space.h>

enum {
    PATHS_AT_ONCE = 200
};

const char *repository_make(dsh_op *op, const char *folder)
{
    const char *git_dir = dsh_op_printf(op, "%s/.git", folder),
               *head = dsh_op_printf(op, "%s/HEAD", git_dir);

    if (g_file_test(head, G_FILE_TEST_EXISTS))
        return git_dir;
    if (g_mkdir_with_parents(dsh_op_printf(op, "%s/objects", git_dir), 0700) < 0 ||
        g_mkdir_with_parents(dsh_op_printf(op, "%s/refs", git_dir), 0700) < 0 ||
        !g_file_set_contents(head, "ref: refs/heads/main\n", -1, NULL))
        return dsh_op_fail_null(op, "io", "cannot write in '%s'", folder);
    return git_dir;
}

/* Each path starts with "./", so that git takes none for a pattern. */
static const dsh_git_process *check_ignore(dsh_git_checkout *space, dsh_str paths,
                                           const char *const *env)
{
    return dsh_git_run(space, DSH_LIST("check-ignore", "--no-index", "-z", "--stdin"), paths,
                       .env = env, .flags = DSH_GIT_MAY_SAY_NO | DSH_GIT_OFFLINE);
}

static void drop_tracked(dsh_git_checkout *space, GHashTable *ignored)
{
    dsh_op *op = space->op;
    guint count;
    const char **paths = dsh_op_own(op, g_hash_table_get_keys_as_array(ignored, &count), g_free);

    for (guint start = 0; start < count; start += PATHS_AT_ONCE) {
        dsh_names *args = dsh_op_names(op);

        dsh_names_extend(args, &(dsh_names){(const char *[]){"ls-files", "-z", "--"}, .len = 3});
        dsh_names_extend(args,
                         &(dsh_names){paths + start, .len = MIN(count - start, PATHS_AT_ONCE)});
        dsh_names_add(args, NULL);
        const dsh_git_process *tracked =
            dsh_git_run(space, args->items, .env = DSH_LIST("GIT_LITERAL_PATHSPECS=1"),
                        .flags = DSH_GIT_OFFLINE);
        dsh_str rest = tracked ? tracked->out->str : dsh_str_of("");

        for (const char *path; (path = dsh_git_next_field(&rest));)
            for (; path; path = dsh_path_parent(op, path))
                g_hash_table_remove(ignored, path);
    }
}

GHashTable *ignore_find(dsh_op *op, const char *root, const dsh_names *paths, bool has_rules,
                        const char *spare)
{
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);
    dsh_git_checkout *space = git->at(git, op, root);
    g_autofree char *top = dsh_git_top(root);
    GHashTable *ignored = dsh_op_table(op);
    int folder = dsh_disk_open(op, root);
    DSH_BUF(asked);

    if (top && !dsh_same(top, root))
        dsh_git_add_field(&asked, ".");
    size_t first = asked.len;

    DSH_EACH(path, paths) {
        dsh_git_add_field(&asked, dsh_op_printf(op, "./%s", *path));
        if (dsh_disk_is_cache(folder, *path))
            g_hash_table_add(ignored, (char *)*path);
    }
    const dsh_git_process *answer = top ? check_ignore(space, asked.str, NULL) : NULL;
    /* A space that its repository ignores as a whole has only its own rules. */
    bool is_in_repository = answer && !dsh_same(answer->out->ptr, ".");
    const char *git_dir = !is_in_repository && has_rules ? repository_make(op, spare) : NULL;

    if (!is_in_repository)
        answer = git_dir ? check_ignore(space, (dsh_str){asked.ptr + first, asked.len - first},
                                        DSH_LIST(dsh_op_printf(op, "GIT_DIR=%s", git_dir),
                                                 dsh_op_printf(op, "GIT_WORK_TREE=%s", root)))
                         : NULL;
    dsh_str rest = answer ? answer->out->str : dsh_str_of("");

    for (const char *path; (path = dsh_git_next_field(&rest));)
        g_hash_table_add(ignored, (char *)path + strlen("./"));
    if (is_in_repository)
        drop_tracked(space, ignored);
    return ignored;
}
