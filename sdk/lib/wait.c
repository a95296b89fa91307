#include <dshlib/wait.h>
#include <errno.h>
#include <poll.h>

enum {
    STACK_BYTES = 512 * 1024,
    BLIND_POLL_MS = 20, /* how often to look at a token that has no descriptor */
};

int64_t dsh_clock_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

int64_t dsh_unix_ms(void)
{
    return g_get_real_time() / 1000;
}

int dsh_cancel_check(dsh_cancel *cancel, dsh_error *err)
{
    if (!cancel || !cancel->fired(cancel))
        return 0;
    if (cancel->timed_out(cancel))
        return dsh_fail(err, "timeout", "timed out");
    return dsh_fail(err, DSH_E_CANCELLED, "cancelled");
}

int dsh_wait_fd(int fd, short events, int64_t timeout_ms, dsh_cancel *cancel, dsh_error *err)
{
    struct pollfd watched[] = {{fd, events, 0}, {cancel ? cancel->fd(cancel) : -1, POLLIN, 0}};
    int64_t longest = cancel && watched[1].fd < 0 ? BLIND_POLL_MS : INT_MAX;
    int64_t now = dsh_clock_ms();
    int64_t deadline =
        timeout_ms < 0 || timeout_ms > INT64_MAX - now ? INT64_MAX : now + timeout_ms;

    do {
        int64_t left = deadline - dsh_clock_ms();

        if (poll(watched, G_N_ELEMENTS(watched), (int)CLAMP(left, 0, longest)) < 0 &&
            errno != EINTR)
            return dsh_fail_errno(err, "cannot wait");
        if (dsh_cancel_check(cancel, err) < 0)
            return -1;
    } while (!watched[0].revents && dsh_clock_ms() < deadline);
    return watched[0].revents != 0;
}

int dsh_thread_start(pthread_t *thread, void *(*run)(void *data), void *data, dsh_error *err)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(thread, &attributes, run, data);

    pthread_attr_destroy(&attributes);
    errno = failure;
    return failure ? dsh_fail_errno(err, "cannot start a thread") : 0;
}
