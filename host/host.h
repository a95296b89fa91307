/* The host: folds layers into rows, and runs the rows. main.c and the test kit drive it. */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include <dsh/plugin.h>

/* Borrowed for the life of the host. */
struct host_options {
    const char *prefix; /* holds lib/dshc and share/dshc */
    const char *home;
    const char *profile;
    const char *const *patches;  /* ends in NULL; may be NULL */
    const char *command;         /* picks the rows that have `for`; NULL mounts them all */
    const char *managed;         /* the administrator's layer, which need not exist; may be NULL */
    const char *default_command; /* for DSH_LAUNCH_V1; may be NULL */
    /* Optional: the layers, folded with these options. The host takes it over. */
    struct fold *first_fold;
    /* Keeps whatever can run, and records the rest as problems. */
    bool mending;
    /* Optional. Called with a row's id before its code runs, and with NULL afterwards. A reason
     * that it returns fails the row without running it. */
    const char *(*watch_row)(const char *id);
};

struct host;

/* NULL, with nothing left running, unless every row that is not optional has started. */
struct host *host_start(const struct host_options *options, dsh_error *err);
/* [blocks] Cancels, waits for running calls, and undoes every effect. */
void host_stop(struct host *host);
/* The context of the host's own row, through which services are acquired. */
dsh_ctx *host_ctx(struct host *host);

#endif
