/* Audit sinks: copies of the local chain on other machines. */
#ifndef DSH_AUDIT_H
#define DSH_AUDIT_H

#include <dsh/plugin.h>

/* [blocks] Delivers records, each a JSON object, in order. It succeeds only if the collector has
 * them all; otherwise they are given again. It must end within a few seconds, and is also called
 * while the row stops. */
typedef int dsh_audit_send(void *data, const dsh_str *records, size_t count, dsh_error *err);

#define DSH_AUDIT_V1 "dsh.audit/1"
typedef struct dsh_audit_v1 dsh_audit_v1;
struct dsh_audit_v1 {
    /* [start] Gives `send` every record at least once, on a thread of its own. The place that it
     * has reached is stored under the owner's row id. Call it last, when `data` is ready. */
    int (*forward)(const dsh_audit_v1 *self, dsh_ctx *owner, dsh_audit_send *send, void *data,
                   dsh_error *err);
};

#endif
