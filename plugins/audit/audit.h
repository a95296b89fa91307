/* What the files of the audit plugin share. */
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "chain.h"
#include <dsh/audit.h>

struct audit {
    dsh_audit_v1 table;
    dsh_ctx *ctx;
    bool include_arguments;
    struct chain chain;

    pthread_mutex_t lock; /* over the rest */
    GSList *forwarders;
    dsh_buf identity; /* JSON members, made on first use */
};

/* record.c: appends the members of a call's record. */
void record_write(struct audit *audit, dsh_call *call, const char *type, dsh_buf *members);

/* forward.c */
int forward_start(const dsh_audit_v1 *self, dsh_ctx *owner, dsh_audit_send *send, void *data,
                  dsh_error *err);
void forward_wake(struct audit *audit);

/* verify.c and show.c */
extern const dsh_command_v1 verify_command, show_command;
/* locate.c: the chain that a command names, or else the row's own. To be freed. */
char *audit_chain_path(const struct audit *audit, const cJSON *args, dsh_error *err);

#endif
