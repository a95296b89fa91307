#ifndef SANDBOX_SANDBOX_H
#define SANDBOX_SANDBOX_H

#include <dsh/sandbox.h>
#include <dsh/spaces.h>
#include <dshlib.h>
#include <dshlib/process.h>
#include <stdatomic.h>

#define CACHE_DIR "cache" /* in the home */

enum backend {
    BACKEND_UNKNOWN,
    BACKEND_BUBBLEWRAP,
    BACKEND_LANDLOCK,
};

struct sandbox {
    dsh_sandbox_v1 service;
    dsh_ctx *ctx;
    const dsh_process_v1 *process;
    const dsh_spaces_v1 *spaces;
    const char *confine; /* the helper program */
    bool tries_bubblewrap;
    atomic_bool checked; /* whether a turn has looked for a backend */

    pthread_mutex_t lock; /* guards the rest */
    enum backend backend;
    dsh_error why_not_bubblewrap;
    char *temp;         /* holds each space's temporary folder; NULL until one is needed */
    GHashTable *nested; /* what nested.c has found, by root */
};

/* [start] */
int sandbox_start(dsh_ctx *ctx, bool tries_bubblewrap, dsh_error *err);

/* plan.c: what a program may do where. The deepest rule over a path decides. */
enum mode {
    MODE_WRITE,
    MODE_READ,
    MODE_HIDDEN,
};

struct rule {
    char *path; /* real; it need not exist */
    enum mode mode;
};

struct plan {
    const char *root;
    char *temp, *cache;
    GArray *rules; /* of struct rule, each after those above it */
};

#define PLAN(name) DSH_CLEANUP(plan_clear) struct plan name = {0}
#define EACH_RULE(name, plan)                                          \
    for (const struct rule *name = (struct rule *)(plan)->rules->data; \
         name < (struct rule *)(plan)->rules->data + (plan)->rules->len; name++)

/* The protected paths and the space. It creates nothing but the home. */
int plan_build(struct plan *plan, const struct sandbox *sandbox, dsh_session *session,
               const char *root, dsh_error *err);
/* Of two rules for one path, the narrower stays. */
void plan_add(struct plan *plan, const char *path, enum mode mode);
enum mode plan_mode(const struct plan *plan, const char *path);
void plan_clear(struct plan *plan);

/* folders.c: makes the space's temporary folder and cache, and adds them to the plan. */
int folders_add(struct sandbox *sandbox, struct plan *plan, dsh_error *err);
void folders_remove_temp(struct sandbox *sandbox);

/* nested.c: adds each .git below the root. */
void nested_add(struct sandbox *sandbox, struct plan *plan);

/* placeholders.c: stands in for read-only paths that are missing, and makes the plan name them. */
GPtrArray *placeholders_hold(struct plan *plan, dsh_error *err);

/* mounts.c and ruleset.c: the two backends. `spec->argv` starts with the program's path. */
int bubblewrap_probe(const struct sandbox *sandbox, const char *root, bool afresh, dsh_error *err);
dsh_child *bubblewrap_spawn(struct sandbox *sandbox, struct plan *plan,
                            const dsh_process_spec *spec, dsh_error *err);
int landlock_probe(dsh_error *err);
int landlock_admit(const struct plan *plan, dsh_error *err);
dsh_child *landlock_spawn(const struct sandbox *sandbox, struct plan *plan,
                          const dsh_process_spec *spec, dsh_error *err);

/* confined.c: starts `spec` through the helper. `ruleset` is -1 inside bubblewrap. */
dsh_child *confined_start(const struct sandbox *sandbox, const struct plan *plan, const char *temp,
                          int ruleset, const dsh_process_spec *spec, dsh_error *err);
/* A child that also keeps `held` until it is released. It takes both. */
dsh_child *confined_holding(dsh_child *child, GPtrArray *held);

#endif
