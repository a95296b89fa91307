/* The sandbox seam. A confined program writes only in its space, a private temporary folder and the
 * space's cache. It reaches no network and no socket of the host, and the protected paths of
 * dsh/spaces.h hold. No provider ever runs a program unconfined. */
#ifndef DSH_SANDBOX_H
#define DSH_SANDBOX_H

#include <dsh/process.h>
#include <dsh/sessions.h>

/* The values of a call's "sandbox" note (dsh/approvals.h). */
#define DSH_SANDBOX_FULL "full"
#define DSH_SANDBOX_PARTIAL "partial" /* read-only paths inside the space can be written */

/* Throughout, `root` is the canonical root of the space, and `session` may be NULL. Codes:
 * sandbox_unavailable, and DSH_E_DENIED if the provider cannot hide what must be unreadable. */
#define DSH_SANDBOX_V1 "dsh.sandbox/1"
typedef struct dsh_sandbox_v1 dsh_sandbox_v1;
struct dsh_sandbox_v1 {
    /* [blocks] How well a program would be confined: one of the two values above. Static. */
    const char *(*strength)(const dsh_sandbox_v1 *self, dsh_session *session, const char *root,
                            dsh_error *err);
    /* [blocks] As the process service's `start`; `wrapper` and DSH_PROCESS_LIGHT are ignored. An
     * inherited environment also points to the temporary folder and the cache. A provider may hide
     * the host's /tmp, but not the space or dshc's lib_dir. Release the child before your row
     * stops. */
    dsh_child *(*start)(const dsh_sandbox_v1 *self, dsh_session *session, const char *root,
                        const dsh_process_spec *spec, dsh_error *err);
};

#endif
