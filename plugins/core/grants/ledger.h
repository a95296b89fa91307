/* The grants in force, each for as long as it was given. */
#ifndef GRANTS_LEDGER_H
#define GRANTS_LEDGER_H

#include "kinds.h"

enum term {
    TERM_RUN,     /* from a flag, until dshc exits */
    TERM_SESSION, /* in the log of the session's owner */
    TERM_SPACE,   /* in spaces.json */
    TERM_COUNT,
};

struct ledger {
    dsh_ctx *ctx;
    const dsh_reach_v1 *reach;
    const cJSON *config;
    pthread_mutex_t lock; /* guards `flags`, and each change of a session's grants */
    cJSON *flags;
};

/* Fails, with DSH_E_DENIED, for a kind that is switched off. */
int ledger_check_kind(const struct ledger *ledger, const struct kind *kind, dsh_error *err);
/* The grants of one term, of the kinds that are on. Never NULL. */
cJSON *ledger_read(struct ledger *ledger, enum term term, dsh_session *session, const char *root);
/* Appends those of all terms as one object. */
void ledger_write(struct ledger *ledger, dsh_session *session, const char *root, dsh_buf *json);
/* Adds a value or, unless `kept`, removes it. */
int ledger_change(struct ledger *ledger, enum term term, dsh_session *session, const char *root,
                  const struct kind *kind, const char *value, bool kept, dsh_error *err);

#endif
