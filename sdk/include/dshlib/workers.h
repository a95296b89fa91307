/* Work that runs beside its caller. Each job has a thread, so an idle row holds none. */
#ifndef DSHLIB_WORKERS_H
#define DSHLIB_WORKERS_H

#include <dshlib/wait.h>

/* Start it as DSH_WORKERS_INIT. */
typedef struct dsh_workers {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    unsigned running;
    pthread_t last_ended; /* each thread joins the one that ended before it */
    bool any_ended;
} dsh_workers;

#define DSH_WORKERS_INIT                                                     \
    {                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER \
    }

int dsh_workers_run(dsh_workers *workers, void (*run)(void *data), void *data, dsh_error *err);
/* [blocks] Waits until no job is left. Its argument is untyped, so that it can be deferred. */
void dsh_workers_join(void *data);

#endif
