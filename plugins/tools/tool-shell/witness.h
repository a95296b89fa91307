/* What the sandbox says of one command while it runs, and the policy's say over its hosts. */
#ifndef TOOL_SHELL_WITNESS_H
#define TOOL_SHELL_WITNESS_H

#include <dsh/machine.h>
#include <dsh/tools.h>
#include <dshlib.h>

/* The note that `bash` leaves on a call whose hosts are all in scope. */
#define NOTE_IN_SCOPE "hosts_in_scope"

struct witness {
    dsh_machine_watcher watcher;
    dsh_ctx *ctx;
    dsh_session *session; /* whoever runs the command holds it */
    char *root;
    bool sandboxed;

    pthread_mutex_t lock; /* guards the rest */
    GPtrArray *notes;
    guint notes_read;
    GHashTable *hosts; /* the granted ones that it has tried */
};

struct witness *witness_new(dsh_ctx *ctx, const dsh_call *call);
/* Only after the child has been released. */
void witness_free(struct witness *witness);

/* Adds the notes that are new to an open object, if there are any. */
void witness_write(struct witness *witness, dsh_buf *json);
bool witness_saw_refusal(struct witness *witness);
/* Puts the hosts that were tried on a call's record. One that is out of scope denies the call. */
void witness_claim(struct witness *witness, dsh_call *call);

#endif
