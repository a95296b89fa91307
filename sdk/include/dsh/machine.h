/* A session's private machine, beside dsh/sandbox.h. The programs in it share a loopback and a
 * /tmp. They reach the hosts that are granted (dsh/reach.h) through a proxy, and what they do with
 * git is brought over into the space's repository when they end. */
#ifndef DSH_MACHINE_H
#define DSH_MACHINE_H

#include <dsh/process.h>
#include <dsh/sessions.h>

/* A note about a connection that was refused starts with this. */
#define DSH_MACHINE_NETWORK_NOTE "Network: "

/* What the caller learns about one program. Its functions are called from any thread, until the
 * child has been released. */
typedef struct dsh_machine_watcher {
    /* [blocks] Whether the program may reach a granted host. Policy has its say here. */
    bool (*admits)(void *data, const char *host);
    /* A sentence for the model and the user: what was refused, disarmed or left behind. */
    void (*note)(void *data, const char *text);
    void *data;
} dsh_machine_watcher;

#define DSH_MACHINE_V1 "dsh.machine/1"
typedef struct dsh_machine_v1 dsh_machine_v1;
struct dsh_machine_v1 {
    /* [blocks] As dsh.sandbox/1's `start`. `grants` (or empty) hold for this program alone. The
     * child's `finish` also stops the program, and succeeds, if its access narrows meanwhile. */
    dsh_child *(*start)(const dsh_machine_v1 *self, dsh_session *session, const char *root,
                        dsh_str grants, const dsh_machine_watcher *watcher,
                        const dsh_process_spec *spec, dsh_error *err);
};

#endif
