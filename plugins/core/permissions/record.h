/* What a session's log says of its permission. */
#ifndef PERMISSIONS_RECORD_H
#define PERMISSIONS_RECORD_H

#include <dshlib.h>

/* The fact that tells the model its permission, and the words before the preset's name in it. */
#define PERMISSION_FACT "permission"
#define PERMISSION_LEAD "The permission is "

struct record {
    char chosen[32]; /* the preset that was last chosen; empty if none was */
    char first[32];  /* the one that the model was first told; empty if it never was */
    bool begun;      /* a request has been made */
    bool in_doubt;   /* an event lost since the last choice may have narrowed the session */
};

extern const dsh_projection_type record_type;

/* A log that cannot be read is in doubt. */
struct record record_of(dsh_projection *records, dsh_session *session);

#endif
