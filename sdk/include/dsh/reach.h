/* What tools may reach beyond their space: one allow-list for commands, the file tools and search.
 * The protected paths of dsh/spaces.h hold throughout it.
 *
 * *Grants* widen it. In JSON they are {allow_hosts?, allow_read?, allow_write?}, each an array of
 * strings. `root` is the canonical root of the space, and `session` may be NULL. */
#ifndef DSH_REACH_H
#define DSH_REACH_H

#include <dsh/spaces.h>
#include <dsh/tools.h>

#define DSH_GRANT_HOSTS "allow_hosts"
#define DSH_GRANT_READ "allow_read"
#define DSH_GRANT_WRITE "allow_write"

/* In the home. It can be deleted while no command runs. */
#define DSH_CACHE_DIR "cache"

/* What a survey finds. */
typedef enum dsh_find {
    DSH_FIND_REPOSITORY, /* a folder that git would take for its own, by its name or its content */
    DSH_FIND_GIT_LINK,   /* a .git that is a file or a symlink */
    DSH_FIND_SOCKET,
    DSH_FIND_ENV_FILE,
} dsh_find;

/* `path` is real, and need not be UTF-8. */
typedef void dsh_find_visit(void *data, dsh_find kind, const char *path);

#define DSH_REACH_V1 "dsh.reach/1"
typedef struct dsh_reach_v1 dsh_reach_v1;
struct dsh_reach_v1 {
    /* As dsh.spaces/1, but `resolve` and `open` admit all that the allow-list has. */
    const dsh_spaces_v1 *files;

    /* The list, for those who enforce it elsewhere, with the grants in `more` (or empty) added.
     * Appends what dsh.spaces/1's `protected_paths` does, and:
     *   top, local           its checkout's top, and the root as the main checkout has it
     *   git_dir, common_dir  null outside a repository
     *   system, user_home    what may be read, and a folder that those do not open
     *   shown, writable      what else may be read, and written, besides the root
     *   cache                the space's own, which commands write and every tool may read
     *   fixed                toolchains and stores, which nothing makes writable
     *   links                {path: target} of the symlinks through which those are known
     *   guarded              files that other programs run unasked
     *   guarded_absent       those that they would, if they existed
     *   hosts                the granted ones */
    int (*describe)(const dsh_reach_v1 *self, dsh_session *session, const char *root, dsh_str more,
                    dsh_buf *json, dsh_error *err);
    /* Whether other programs run a file unasked: a hook manager, an editor or another agent. */
    bool (*is_guarded)(const dsh_reach_v1 *self, const char *root, const char *real_path);
    /* [blocks] Visits what a folder holds now, at any depth, in the order of the paths. Asking
     * again costs only what has changed. From then on, the secrets of its .env files are masked,
     * which is all that happens if `visit` is NULL. */
    void (*survey)(const dsh_reach_v1 *self, const char *folder, dsh_find_visit *visit, void *data);

    /* Appends what the user has saved: the grants for every space and for this one, with this one's
     * `permission` if it has one. A space shares them with its worktrees. */
    int (*saved)(const dsh_reach_v1 *self, const char *root, dsh_buf *json, dsh_error *err);
    /* Adds one value under such a key for this space or, unless `kept`, removes it wherever it
     * is saved for it. */
    int (*save)(const dsh_reach_v1 *self, const char *root, const char *key, const char *value,
                bool kept, dsh_error *err);
};

/* Point, without keys. Nothing is granted, not even what is saved, but by a row that registers
 * here. */
#define DSH_GRANT_SOURCE_V1 "dsh.grant-source/1"
typedef struct dsh_grant_source_v1 {
    /* Appends the grants that are in force. */
    void (*list)(void *data, dsh_session *session, const char *root, dsh_buf *json);
} dsh_grant_source_v1;

/* For a tool that needs a grant. */
#define DSH_GRANTS_V1 "dsh.grants/1"
typedef struct dsh_grants_v1 dsh_grants_v1;
struct dsh_grants_v1 {
    /* For `prepare`: claims each of the grants in `wanted`, an object that may have other members,
     * and has a person asked for those that are not in force. They go into the call's "grants"
     * note, and hold for that call once it runs. Codes: invalid_arguments, DSH_E_DENIED. */
    int (*request)(const dsh_grants_v1 *self, dsh_call *call, dsh_str wanted, dsh_error *err);
};

#endif
