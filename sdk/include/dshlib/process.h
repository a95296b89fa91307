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

#endif
