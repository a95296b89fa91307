/* One confined program, from its plan to what is brought over after it. */
#ifndef SANDBOX_COMMAND_H
#define SANDBOX_COMMAND_H

#include "machine.h"

struct order {
    const struct services *services;
    struct machines *machines;
    bool landlock;
    dsh_session *session;
    const char *root;
    dsh_str grants;
    /* NULL for dsh.sandbox/1, whose programs get no network and a git that is read-only. */
    const dsh_machine_watcher *watcher;
};

/* [blocks] Code: wrapper_failed if the backend could not run it. */
dsh_child *command_start(const struct order *order, const dsh_process_spec *spec, dsh_error *err);

#endif
