/* Values that must not appear in text. Whatever is resolved through dsh.credentials/1 is masked
 * without further ado, whichever row stores it. This header is for secrets from anywhere else. */
#ifndef DSH_MASKING_H
#define DSH_MASKING_H

#include <dsh/base.h>

#define DSH_MASKING_V1 "dsh.masking/1"
typedef struct dsh_masking_v1 dsh_masking_v1;
struct dsh_masking_v1 {
    /* From now on the text filters put [REDACTED:name] in place of `secret`, which is copied, and
     * of each of its lines. A value short enough to be ordinary text is ignored. */
    void (*add)(const dsh_masking_v1 *self, const char *name, dsh_str secret);
};

/* Point, without keys: a row that knows secrets which can change behind its back, as in a file. */
#define DSH_SECRET_SOURCE_V1 "dsh.secret-source/1"
typedef struct dsh_secret_source_v1 {
    /* Called before each text is masked, so keep it cheap: adds the values that are new since the
     * last call, or all of them if `afresh`. Failing blocks the text. */
    int (*collect)(void *data, const dsh_masking_v1 *masking, bool afresh, dsh_error *err);
} dsh_secret_source_v1;

/* Point, without keys: a row that knows which files hold secrets. Whoever is about to show an
 * earlier version of a file gives it to these rows, so that its secrets are masked too. */
#define DSH_SECRET_READER_V1 "dsh.secret-reader/1"
typedef struct dsh_secret_reader_v1 {
    bool (*wants)(void *data, const char *path);
    void (*read)(void *data, dsh_str bytes);
} dsh_secret_reader_v1;

#endif
