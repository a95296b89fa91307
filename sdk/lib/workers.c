#include <dshlib/workers.h>

struct job {
    dsh_workers *workers;
    void (*run)(void *data);
    void *data;
};

/* A thread must be joined before the library that it runs in can be closed. */
static void *job_main(void *data)
{
    g_autofree struct job *job = data;
    dsh_workers *workers = job->workers;

    job->run(job->data);
    DSH_LOCK(&workers->lock);

    if (workers->any_ended)
        pthread_join(workers->last_ended, NULL);
    workers->last_ended = pthread_self();
    workers->any_ended = true;
    workers->running--;
    pthread_cond_broadcast(&workers->ended);
    return NULL;
}

int dsh_workers_run(dsh_workers *workers, void (*run)(void *data), void *data, dsh_error *err)
{
    struct job *job = g_memdup2(&(struct job){workers, run, data}, sizeof *job);
    pthread_t thread;
    DSH_LOCK(&workers->lock);

    if (dsh_thread_start(&thread, job_main, job, err) < 0) {
        g_free(job);
        return -1;
    }
    workers->running++;
    return 0;
}

void dsh_workers_join(void *data)
{
    dsh_workers *workers = data;
    DSH_LOCK(&workers->lock);

    while (workers->running)
        pthread_cond_wait(&workers->ended, &workers->lock);
    if (workers->any_ended)
        pthread_join(workers->last_ended, NULL);
    workers->any_ended = false;
}
