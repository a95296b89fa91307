/* A checkout whose git prints whatever it is told to. */
#ifndef FUZZ_STAND_IN_GIT_H
#define FUZZ_STAND_IN_GIT_H

#include <dshlib/git.h>

struct stand_in {
    dsh_git_checkout checkout;
    dsh_str printed;
};

static inline int stand_in_finish(G_GNUC_UNUSED dsh_git_process *process)
{
    return 0;
}

static inline dsh_git_process *stand_in_start(dsh_git_checkout *checkout,
                                              G_GNUC_UNUSED const dsh_git_call *call)
{
    dsh_op *op = checkout->op;
    dsh_git_process *process = dsh_op_new(op, dsh_git_process);

    *process = (dsh_git_process){op, .out = dsh_op_buf(op), .finish = stand_in_finish};
    dsh_buf_add(process->out, ((struct stand_in *)checkout)->printed);
    return process;
}

#endif
