/* A read-only view of git for front ends. A repository's config can name programs in several
 * places, and looking at a folder must run none of them. */
#include "scan.h"

static int check_run(void *ctx, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    SCAN(scan);
    dsh_error why;
    const char *version = scan_begin(&scan, ctx, call, &why) < 0
                              ? NULL
                              : dsh_git_line(scan_git(&scan, DSH_LIST("version"), 0));

    if (!version)
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':%s}", why.message,
                  dsh_error_is(&why, "program_not_found")
                      ? "install git"
                      : "make `git status` work in this folder");
    else
        dsh_jsonf(result, "{'status':'ok','message':%s}", version);
    return 0;
}

static int scanner_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 check = {"check git", "Check that git works here",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};

    if (dsh_ctx_add_commands(ctx, &status_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &diff_command, 1, ctx, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &check, 1, ctx, err);
}

DSH_PLUGIN(.id = "git-scan", .summary = "Shows git's status and diffs, and changes nothing",
           .needs = DSH_LIST(DSH_GIT_V1, DSH_SPACES_V1), .start = scanner_start);
