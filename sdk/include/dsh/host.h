/* The services at the edge of the host: those that it offers, and the one it calls. */
#ifndef DSH_HOST_H
#define DSH_HOST_H

#include <dsh/base.h>

/* Provided by the host itself. */
#define DSH_HOST_V1 "dsh.host/1"
typedef struct dsh_host_v1 dsh_host_v1;
struct dsh_host_v1 {
    /* Appends {profile, mending, problems: [text], notes: [text],
     * roles: [{command, role, origin, shipped}], rows: [{id, name, state, reason?,
     * library?, disabled, optional, locked, for?, settings?, config, layers: [file], plugin?}]}. A
     * state is running, disabled, unmounted or failed. `plugin` is the descriptor of a loaded
     * library. While `mending`, every row is mounted only so that it can be looked at. Its member
     * `origins` gives FILE:LINE by id, for the rows that have `for`. Only under a managed layer is
     * there `openToUsers`: its list of that name, or null. A row's `sources` gives
     * FILE:LINE for each key of its config. */
    void (*describe)(const dsh_host_v1 *self, dsh_buf *json);
    /* Appends {layers: [path], libraries: [path], patches: [path]}: every file that shapes or is
     * part of the tree, with the layers that would if they existed. `patches` are those
     * of --patch. */
    void (*files)(const dsh_host_v1 *self, dsh_buf *json);
    /* [blocks] Folds the layers again and swaps the changed rows in, all at one instant. Calls that
     * are running finish on the old rows. On failure the tree is as it was. Appends the ids of the
     * rows that changed, as an array. Code: needs_restart, if the only fault is that a row in use
     * would restart. The layers in `frozen`, a list that may be NULL, are taken as
     * they were last read. */
    int (*reload)(const dsh_host_v1 *self, const char *const *frozen, dsh_buf *changed,
                  dsh_error *err);
};

/* Provided by the host itself: what the layers said when it started. */
#define DSH_LAUNCH_V1 "dsh.launch/1"
typedef struct dsh_launch_v1 {
    const char *default_command; /* what runs if the command line names none; may be NULL */
} dsh_launch_v1;

/* Called by the host, on the main thread, once the tree is up. */
#define DSH_MAIN_V1 "dsh.main/1"
typedef struct dsh_main_v1 dsh_main_v1;
struct dsh_main_v1 {
    /* [blocks] `argv` starts at the command. `interrupt` fires on SIGINT, SIGTERM and SIGHUP,
     * which are blocked in every thread. Returns the exit code. */
    int (*run)(const dsh_main_v1 *self, const char *const *argv, dsh_cancel *interrupt);
};

#endif
