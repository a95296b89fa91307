/* What the files of the credentials plugin share. */
#ifndef CREDENTIALS_H
#define CREDENTIALS_H

#include <dsh/credentials.h>
#include <dsh/masking.h>
#include <dshlib.h>

#define DEFAULT_NAME "DEEPSEEK_API_KEY"

enum {
    MAX_SECRET_BYTES = 16 * 1024
};

struct credentials {
    dsh_credentials_v1 api;
    dsh_ctx *ctx;
    const char *path;

    pthread_mutex_t lock; /* over the rest */
    dsh_file_stamp stamp;
    bool loaded;
    dsh_buf file;   /* as last read */
    dsh_str stored; /* its object of keys */
    bool collected; /* masking has been given those keys */
};

/* Empty if the environment does not supply the name. */
dsh_str from_environment(const char *name);
int name_check(const char *name, dsh_error *err);
/* Also fails if the environment supplies the name. */
int name_check_writable(const char *name, dsh_error *err);

void secret_free(char *secret);
/* Hold the lock. Brings `stored` up to date with the file. */
int store_refresh(struct credentials *credentials, dsh_error *err);
/* Hold the lock. Has every stored key masked. */
void store_mask(const struct credentials *credentials, const dsh_masking_v1 *masking);
/* [blocks] Sets one key, or removes it if `secret` is empty. */
int store_write(struct credentials *credentials, const char *name, dsh_str secret, dsh_error *err);

int credentials_add_commands(struct credentials *credentials, dsh_error *err);

#endif
