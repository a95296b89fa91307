/* Secrets by name. Config holds only the name, and each use resolves it afresh. */
#ifndef DSH_CREDENTIALS_H
#define DSH_CREDENTIALS_H

#include <dsh/base.h>

#define DSH_CREDENTIALS_V1 "dsh.credentials/1"
typedef struct dsh_credentials_v1 dsh_credentials_v1;
struct dsh_credentials_v1 {
    /* Appends the value: the environment variable of that name if it is not empty, else the stored
     * one. Wipe the buffer after use. From then on the text filters mask the value. Code:
     * credential_missing. */
    int (*resolve)(const dsh_credentials_v1 *self, const char *name, dsh_buf *secret,
                   dsh_error *err);
    /* Where a value would come from: "environment", "store", or NULL if there is none. Static. */
    const char *(*source)(const dsh_credentials_v1 *self, const char *name);
    /* Both fail while the environment supplies the name. */
    int (*set)(const dsh_credentials_v1 *self, const char *name, dsh_str secret, dsh_error *err);
    int (*remove)(const dsh_credentials_v1 *self, const char *name, dsh_error *err);
};

#endif
