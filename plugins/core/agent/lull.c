/* Puts the wait for the model to use. A quick reply costs one system call, and wakes nothing. */
#include "agent.h"
#include <dsh/lull.h>
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    LULL_AFTER_MS = 100, /* no hosted model answers sooner */
};

struct lull {
    dsh_ctx *ctx;
    int timer;
    dsh_cancel *turn_ended;
    pthread_t thread;

    pthread_mutex_t lock; /* held while the hooks run */
    dsh_turn turn;        /* its cancel is NULL unless the agent waits */
    dsh_error failure;    /* of a sync, which the kernel reports only once */
};

static void use_lull(struct lull *lull)
{
    DSH_LOCK(&lull->lock);
    const dsh_turn *turn = &lull->turn;

    if (!turn->cancel)
        return;
    /* The records of calls that only read have not been synced. */
    if (turn->session->sync(turn->session, &lull->failure) < 0)
        return;
    g_autoptr(dsh_hooks) hooks = lull->ctx->hooks(lull->ctx, DSH_LULL_V1, NULL);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_lull_v1 *table = hook->table;

        if (table->model_thinks && !turn->cancel->fired(turn->cancel))
            table->model_thinks(hook->data, turn);
    }
}

static void *await_lulls(void *data)
{
    struct lull *lull = data;
    uint64_t expirations;

    while (dsh_wait_fd(lull->timer, POLLIN, -1, lull->turn_ended, NULL) > 0)
        if (read(lull->timer, &expirations, sizeof expirations) > 0)
            use_lull(lull);
    return NULL;
}

static void lull_release(struct lull *lull)
{
    dsh_cancel_release(lull->turn_ended);
    dsh_fd_close(&lull->timer);
    g_free(lull);
}

struct lull *lull_new(dsh_ctx *ctx)
{
    struct lull *lull = g_new(struct lull, 1);

    *lull = (struct lull){.ctx = ctx,
                          .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                          .turn_ended = ctx->stopping->child(ctx->stopping, NULL, 0),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    if (lull->timer >= 0 && dsh_thread_start(&lull->thread, await_lulls, lull, NULL) == 0)
        return lull;
    lull_release(lull);
    return NULL;
}

void lull_free(struct lull *lull)
{
    if (!lull)
        return;
    lull->turn_ended->fire(lull->turn_ended);
    pthread_join(lull->thread, NULL);
    lull_release(lull);
}

void lull_begin(struct lull *lull, const dsh_turn *turn)
{
    static const struct itimerspec soon = {.it_value.tv_nsec = LULL_AFTER_MS * 1000000L};

    if (!lull)
        return;
    DSH_LOCK(&lull->lock);

    lull->turn = *turn;
    lull->turn.cancel = turn->cancel->child(turn->cancel, NULL, 0);
    timerfd_settime(lull->timer, 0, &soon, NULL);
}

int lull_end(struct lull *lull, dsh_error *err)
{
    if (!lull)
        return 0;
    lull->turn.cancel->fire(lull->turn.cancel);
    DSH_LOCK(&lull->lock);

    dsh_cancel_release(g_steal_pointer(&lull->turn.cancel));
    return *lull->failure.code ? dsh_fail(err, lull->failure.code, "%s", lull->failure.message) : 0;
}
