/* Spaces, the folders that sessions work in, and the one list of protected paths. */
#ifndef DSH_SPACES_H
#define DSH_SPACES_H

#include <dsh/sessions.h>

typedef enum dsh_access {
    DSH_ACCESS_READ,
    DSH_ACCESS_WRITE,
} dsh_access;

/* Throughout, `root` is the canonical root of the space, and `session` may be NULL. Everything
 * fails, with DSH_E_CONFIG, while the user's part of the list cannot be read. */
#define DSH_SPACES_V1 "dsh.spaces/1"
typedef struct dsh_spaces_v1 dsh_spaces_v1;
struct dsh_spaces_v1 {
    /* Appends the real path of `path` (relative to `root`, absolute, or below "~/"), which need not
     * exist. It must lie in the space and not be protected against `access`. The answer can go
     * stale, so reach the file with `open`. Codes: outside_space, protected_path. */
    int (*resolve)(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                   const char *path, dsh_access access, dsh_buf *real_path, dsh_error *err);
    /* The same, and returns a descriptor opened with open(2)'s `flags`. The kernel ensures that it
     * is the path that was judged. It creates and truncates nothing. Further code: not_found. */
    int (*open)(const dsh_spaces_v1 *self, dsh_session *session, const char *root, const char *path,
                int flags, dsh_access access, dsh_buf *real_path, dsh_error *err);
    /* Judges a real path, which need not exist or lie in the space, against the list. */
    int (*check)(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                 const char *real_path, dsh_access access, dsh_error *err);
    /* The list, for those who enforce it elsewhere. Appends {unreadable: [path], read_only: [path],
     * readable: [path]} with real paths, which need not exist; the last are the exceptions below
     * the home. Anything named .git is read-only too, listed or not. */
    int (*protected_paths)(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                           dsh_buf *json, dsh_error *err);
};

/* Output too long for the model is kept in HOME/spill/SESSION_ID/, which that session may read. */
#define DSH_SPILL_DIR "spill"
/* The only spaces that tools can use in the home are those below these two folders. */
#define DSH_WORKSPACES_DIR "workspaces"
#define DSH_WORKTREES_DIR "worktrees"

#endif
