/* Time, locks, threads and waits that a cancel token can end. */
#ifndef DSHLIB_WAIT_H
#define DSHLIB_WAIT_H

#include <dshlib/text.h>
#include <pthread.h>

int64_t dsh_clock_ms(void); /* monotonic */
int64_t dsh_unix_ms(void);

static inline pthread_mutex_t *dsh_mutex_take(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void dsh_mutex_drop(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds a mutex until the end of the scope. */
#define DSH_LOCK(mutex)         \
    DSH_CLEANUP(dsh_mutex_drop) \
    G_GNUC_UNUSED pthread_mutex_t *G_PASTE(held_, __LINE__) = dsh_mutex_take(mutex)

static inline void dsh_cancel_release(dsh_cancel *cancel)
{
    cancel->release(cancel);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dsh_cancel, dsh_cancel_release)

/* Fails once the token, which may be NULL, has fired. Codes: timeout, DSH_E_CANCELLED. */
int dsh_cancel_check(dsh_cancel *cancel, dsh_error *err);

/* [blocks] Returns 1 when `fd` is ready for poll(2)'s `events`, 0 after `timeout_ms` (-1 for
 * never), and fails as dsh_cancel_check does. With `fd` at -1 it is a sleep. */
int dsh_wait_fd(int fd, short events, int64_t timeout_ms, dsh_cancel *cancel, dsh_error *err);

/* Starts a joinable thread with a small stack. */
int dsh_thread_start(pthread_t *thread, void *(*run)(void *data), void *data, dsh_error *err);

#endif
