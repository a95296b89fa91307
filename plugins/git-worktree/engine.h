/* The row, and the one way in for commands, tools and guards. */
#ifndef WORKTREE_ENGINE_H
#define WORKTREE_ENGINE_H

#include "task.h"

struct engine {
    dsh_ctx *ctx;
    const cJSON *config;
    const char *registry_path;

    pthread_mutex_t lock; /* for all below */
    dsh_file_stamp stamp;
    dsh_buf text;    /* the registry, as the guards last saw it */
    cJSON *records;  /* parsed from it, once a session needs that */
    dsh_error fault; /* why it cannot be read or parsed */
    bool has_keeper;
    pthread_t keeper;
};

/* Chooses the record, takes the lock, checks the request, runs the verb, and appends its result. */
int engine_perform(struct engine *engine, struct task *task, enum verb verb, dsh_buf *result);
/* Ends every operation that a crash has cut short, waiting so long for each one's lock. With
 * `sweep`, it also cleans up where a retention has run out. */
void engine_tend(struct engine *engine, dsh_cancel *cancel, int64_t patience_ms, bool sweep);
/* From now on, sweeps in the background. */
void engine_start_keeper(struct engine *engine);
void engine_stop(void *data);

/* [start] */
int commands_add(struct engine *engine, dsh_error *err);
int tools_add(struct engine *engine, dsh_error *err);
int guard_add(struct engine *engine, dsh_error *err);

/* From what the guards keep, so it costs next to nothing. `session` may be NULL. */
bool guard_is_owner(struct engine *engine, dsh_session *session);
/* Whether a tool is one of the five, and if so whether a session is offered it. */
bool tools_include(const dsh_tool *tool);
bool tools_fit(const dsh_tool *tool, bool is_owner, bool can_create);

#endif
