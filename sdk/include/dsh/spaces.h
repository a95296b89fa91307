/* Spaces, the folders that sessions work in, and the one list of protected paths. */
#ifndef DSH_SPACES_H
#define DSH_SPACES_H

#include <dsh/sessions.h>

typedef enum dsh_access {
    DSH_ACCESS_READ,
    DSH_ACCESS_WRITE,
} dsh_access;

/* In both, `root` is the canonical root of the space, and `session` may be NULL. */
#define DSH_SPACES_V1 "dsh.spaces/1"
typedef struct dsh_spaces_v1 dsh_spaces_v1;
struct dsh_spaces_v1 {
    /* Opens `path` (relative to `root`, or absolute) with open(2)'s `flags`. The kernel keeps the
     * lookup inside the space, and the real target must not be protected against `access`. Returns
     * the descriptor and appends the real path. It creates nothing. Codes: not_found,
     * outside_space, protected_path. */
    int (*open)(const dsh_spaces_v1 *self, dsh_session *session, const char *root, const char *path,
                int flags, dsh_access access, dsh_buf *real_path, dsh_error *err);
    /* Judges a real path, which need not exist, against the list. */
    int (*check)(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                 const char *real_path, dsh_access access, dsh_error *err);
    /* The list, for those who enforce it elsewhere. Appends {unreadable: [path], read_only: [path],
     * readable: [path]}; the last are the exceptions below an unreadable folder. */
    void (*protected_paths)(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                            dsh_buf *json);
};

/* Output too long for the model is kept in HOME/spill/SESSION_ID/, which that session may read. */
#define DSH_SPILL_DIR "spill"

#endif
