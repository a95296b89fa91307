/* Scope cleanup for the process service. */
#ifndef DSHLIB_PROCESS_H
#define DSHLIB_PROCESS_H

#include <dsh/process.h>
#include <dshlib/text.h>

static inline void dsh_child_release(dsh_child *child)
{
    child->release(child);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dsh_child, dsh_child_release)

static inline void dsh_process_output_clear(dsh_process_output *output)
{
    dsh_buf_free(&output->out);
    dsh_buf_free(&output->err);
}

/* Declares an empty output that is freed at the end of its scope. */
#define DSH_OUTPUT(name, limit)           \
    DSH_CLEANUP(dsh_process_output_clear) \
    dsh_process_output name = {.max_bytes = (limit), .out.str = {"", 0}, .err.str = {"", 0}}

/* [blocks] Starts `browser` on a page, so that it outlives dshc, and waits for no more
 * than that. */
static inline void dsh_process_browse(const dsh_process_v1 *process, const char *browser,
                                      const char *page, dsh_cancel *cancel)
{
    /* Our child's process group ends with it. So it waits until another has left that group, and
     * that one starts the browser. */
    const char *const argv[] = {"setsid", "--fork", "--wait", "setsid",
                                "--fork", browser,  page,     NULL};
    const dsh_process_spec spec = {.argv = argv,
                                   .flags = DSH_PROCESS_LIGHT | DSH_PROCESS_INHERIT_ENV};
    g_autoptr(dsh_child) child = process->start(process, &spec, NULL);
    dsh_exit exit;

    if (child)
        child->finish(child, dsh_str_of(""), NULL, NULL, cancel, &exit, NULL);
}

#endif
