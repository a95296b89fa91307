/* The worktree engine's reader of `git status`, given any output by a stand-in for git. */
#include "fuzz.h"
#include "snapshot.h"

static dsh_str printed;

static int finish(G_GNUC_UNUSED dsh_child *self, G_GNUC_UNUSED dsh_str input, dsh_output_sink *sink,
                  void *data, G_GNUC_UNUSED dsh_cancel *cancel, dsh_exit *exit,
                  G_GNUC_UNUSED dsh_error *err)
{
    *exit = (dsh_exit){0};
    sink(data, 1, printed);
    return 0;
}

static void release(G_GNUC_UNUSED dsh_child *self)
{
}

void fuzz(dsh_str input)
{
    dsh_child child = {.finish = finish, .release = release};
    DSH_CLEANUP(job_clear) struct job job;
    struct survey survey;
    DSH_BUF(names);

    printed = input;
    job_init(&job, NULL, NULL, NULL);
    survey_end(&(struct git_process){&job, .child = &child, .out = job_buf(&job)}, &survey);
    EACH_ITEM(struct change, change, survey.unstaged)
        dsh_buf_puts(&names, change->path);
    job_names(&job, survey.ignored);
    job_names(&job, survey.nested);
}
