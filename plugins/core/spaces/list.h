/* The one list of protected paths, as it stands for one space and session. */
#ifndef SPACES_LIST_H
#define SPACES_LIST_H

#include "place.h"
#include <dsh/spaces.h>

/* What the lists of one row share. */
struct list_source {
    dsh_ctx *ctx;
    dsh_settings *settings; /* its lock also guards those below */
    GHashTable *bundled;    /* a set of real paths */
    GPtrArray *credentials;
    int64_t credentials_expire_ms;
};

/* Every path in it is real. */
struct list {
    const char *home, *root;
    const char *workspace;  /* the space, if it is one that tools may use in the home */
    GPtrArray *checkout;    /* what else may be read there; or NULL */
    char *spill;            /* NULL without a session */
    GPtrArray *credentials; /* unreadable */
    GPtrArray *denied;      /* unreadable */
    GPtrArray *git;         /* read-only; NULL in a list for reading */
    GPtrArray *program;     /* the same */
};

/* [start] */
void list_source_init(struct list_source *source, dsh_ctx *ctx);

#define LIST(name) DSH_CLEANUP(list_clear) struct list name = {0}
int list_build(struct list *list, struct list_source *source, dsh_session *session,
               const char *root, dsh_access access, dsh_error *err);
void list_clear(struct list *list);

/* Whether a real path is one of the exceptions below the home. */
bool list_opens_home(const struct list *list, const char *real, dsh_access access);
/* Makes the rest of the root's checkout, its git directory and the space's cache such exceptions
 * for reading. They must outlive the list. */
void list_open_checkout(struct list *list, const struct place *place, char *cache);
/* Adds its members to an open object. */
void list_write(const struct list *list, dsh_buf *json);

#endif
