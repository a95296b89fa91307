#ifndef PROCESS_PROCESS_H
#define PROCESS_PROCESS_H

#include <dshlib.h>
#include <dshlib/process.h>

struct process {
    dsh_process_v1 service;
    dsh_ctx *ctx;
    const char *supervisor;
};

struct child {
    dsh_child table; /* `ended` is the supervisor's socket, or else a pidfd */
    pid_t pid;       /* the supervisor's, or else the program's; 0 once reaped */
    bool supervised;
    int64_t timeout_ms;
};

/* A child with no process and no descriptors yet. */
struct child *child_new(const dsh_process_spec *spec);
/* [blocks] The supervisor's next message. False if it is gone. */
bool child_receive(const struct child *child, int *value);

dsh_child *process_spawn(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_error *err);

/* Free it with g_strfreev. */
char **environment_build(dsh_ctx *ctx, const dsh_process_spec *spec);

#endif
