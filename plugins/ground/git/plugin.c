/* The one place where dshc starts git, and where it changes a checkout's files as git would.
 *
 * From the ground up: call.c starts git, and filters.c and controls.c read its config; store.c,
 * tree.c and merge.c are the algebra of trees; index.c and snapshot.c read and write a checkout's
 * layers; swap.c and stage.c replace its files. This file ties them to the tables of dsh/git.h. */
#include "controls.h"
#include "swap.h"

struct git {
    dsh_git_v1 service;
    dsh_ctx *ctx;
    struct config_cache cache;
};

static dsh_git_store *checkout_store(dsh_git_checkout *checkout)
{
    static const dsh_git_store functions = {
        .tree_of = store_tree_of,
        .blob = store_blob,
        .add_blob = store_add_blob,
        .write = store_write,
        .find = tree_find,
        .diff = tree_diff,
        .patch = tree_patch,
        .take = tree_take,
        .merge = tree_merge,
        .marked = tree_marked,
    };

    return store_new(checkout, &functions);
}

static dsh_git_swap *checkout_swap(dsh_git_checkout *checkout, const char *near, const char *id,
                                   dsh_str journal)
{
    dsh_git_swap *swap = swap_open(checkout, near, id, journal);

    if (swap) {
        swap->build = swap_build;
        swap->adopt = swap_adopt;
    }
    return swap;
}

static dsh_git_checkout *checkout_sibling(dsh_git_checkout *checkout, const char *top,
                                          const char *git_dir)
{
    struct checkout *sibling = dsh_op_new(checkout->op, struct checkout);

    *sibling = *checkout_of(checkout);
    sibling->handle.top = top;
    sibling->handle.git_dir = git_dir;
    return &sibling->handle;
}

static dsh_git_checkout *git_at(const dsh_git_v1 *self, dsh_op *op, const char *folder)
{
    struct checkout *checkout = dsh_op_new(op, struct checkout);

    checkout->handle = (dsh_git_checkout){
        .op = op,
        .name = "the checkout",
        .top = dsh_op_copy(op, dsh_str_of(folder)),
        .start = git_start,
        .config = git_config,
        .run_filters_in = git_run_filters_in,
        .sibling = checkout_sibling,
        .head = git_head,
        .check_idle = git_check_idle,
        .image = disk_image,
        .store = checkout_store,
        .survey = survey_begin,
        .scan = snapshot_begin,
        .read_index = snapshot_of_index,
        .lock_index = index_lock,
        .install_index = index_install,
        .unlock_index = index_unlock,
        .swap = checkout_swap,
        .check_swap = swap_check,
        .remove_stage = swap_remove_stage,
    };
    checkout->hash = G_CHECKSUM_SHA1;
    checkout->program = dsh_op_new(op, struct program);
    checkout->program->ctx = ((const struct git *)self)->ctx;
    return &checkout->handle;
}

static dsh_git_checkout *git_open(const dsh_git_v1 *self, dsh_op *op, const char *folder)
{
    dsh_git_checkout *checkout = git_at(self, op, folder);
    const dsh_git_process *probe =
        dsh_git_run(checkout,
                    DSH_LIST("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir",
                             "--git-common-dir", "--show-object-format", "--git-path", "hooks"),
                    .flags = DSH_GIT_MAY_FAIL | DSH_GIT_SEES_HOOKS);

    if (!probe)
        return NULL;
    if (probe->code)
        return dsh_op_fail_null(
            op, "not_git_repository",
            "%s is not in a git checkout (%s); go to one, or run `git init` and commit", folder,
            dsh_git_complaint(probe));
    GStrv lines = git_lines(probe);

    if (g_strv_length(lines) != 5 || !g_utf8_validate(probe->out->ptr, -1, NULL))
        return dsh_op_fail_null(
            op, "git_error",
            "cannot work in %s: that needs git 2.39, and a path that is UTF-8 and "
            "has no line break",
            folder);
    checkout->top = lines[0];
    checkout->git_dir = lines[1];
    checkout->common_dir = lines[2];
    checkout->hooks_dir = lines[4];
    if (dsh_same(lines[3], "sha256"))
        checkout_of(checkout)->hash = G_CHECKSUM_SHA256;
    return checkout;
}

static dsh_git_controls *git_controls(const dsh_git_v1 *self, dsh_op *op, const char *folder)
{
    return controls_find(&((struct git *)self)->cache, git_at(self, op, folder));
}

static int git_plugin_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct git *git = dsh_ctx_alloc(ctx, sizeof *git);

    *git = (struct git){{git_at, git_open, git_controls}, .ctx = ctx};
    config_cache_init(&git->cache, ctx);
    ctx->provide(ctx, DSH_GIT_V1, &git->service);
    return 0;
}

DSH_PLUGIN(
        .id = "git",
        .summary =
            "Runs git safely, merges trees, and replaces files so that no crash splits the change",
        .provides = DSH_LIST(DSH_GIT_V1), .uses = DSH_LIST(DSH_PROCESS_V1),
        .start = git_plugin_start);
