/* Cancel tokens. The descriptor is a timerfd, which serves for a deadline and for firing alike. */
#include "cancel.h"
#include <dshlib.h>
#include <stdatomic.h>
#include <sys/timerfd.h>

#define NEVER INT64_MAX

enum {
    PARENTS = 2
};

struct token {
    dsh_cancel table;
    pthread_mutex_t lock; /* taken parent first */
    atomic_int references;
    _Atomic int64_t fired_at; /* monotonic microseconds, as is the deadline */
    int64_t deadline;
    int fd; /* made on first use */
    struct token *parents[PARENTS];
    GList links[PARENTS]; /* our places among the parents' children */
    GQueue children;
};

static void token_arm(const struct token *token)
{
    int64_t at = MIN(token->fired_at, token->deadline);
    struct itimerspec when = {.it_value = {at / G_USEC_PER_SEC, at % G_USEC_PER_SEC * 1000}};

    if (token->fd >= 0 && at != NEVER)
        timerfd_settime(token->fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static bool token_timed_out(dsh_cancel *self)
{
    const struct token *token = (struct token *)self;

    return token->deadline < token->fired_at && token->deadline <= g_get_monotonic_time();
}

static bool token_fired(dsh_cancel *self)
{
    return ((struct token *)self)->fired_at != NEVER || token_timed_out(self);
}

static int token_fd(dsh_cancel *self)
{
    struct token *token = (struct token *)self;
    DSH_LOCK(&token->lock);

    if (token->fd < 0) {
        token->fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        token_arm(token);
    }
    return token->fd;
}

static void token_fire(dsh_cancel *self)
{
    struct token *token = (struct token *)self;
    DSH_LOCK(&token->lock);

    if (token->fired_at != NEVER)
        return;
    token->fired_at = g_get_monotonic_time();
    token_arm(token);
    for (GList *child = token->children.head; child; child = child->next)
        token_fire(child->data);
}

static void token_release(dsh_cancel *self)
{
    struct token *token = (struct token *)self;

    if (--token->references)
        return;
    for (int i = 0; i < PARENTS && token->parents[i]; i++) {
        struct token *parent = token->parents[i];

        pthread_mutex_lock(&parent->lock);
        g_queue_unlink(&parent->children, &token->links[i]);
        pthread_mutex_unlock(&parent->lock);
        token_release(&parent->table);
    }
    dsh_fd_close(&token->fd);
    g_free(token);
}

static dsh_cancel *token_child(dsh_cancel *self, dsh_cancel *other, int64_t timeout_ms)
{
    struct token *token = (struct token *)cancel_new();

    token->parents[0] = (struct token *)self;
    token->parents[1] = (struct token *)other;
    if (timeout_ms > 0)
        token->deadline = g_get_monotonic_time() + MIN(timeout_ms, INT64_MAX / 2000) * 1000;
    for (int i = 0; i < PARENTS && token->parents[i]; i++)
        token->deadline = MIN(token->deadline, token->parents[i]->deadline);
    for (int i = 0; i < PARENTS && token->parents[i]; i++) {
        struct token *parent = token->parents[i];
        DSH_LOCK(&parent->lock);

        parent->references++;
        token->links[i].data = token;
        g_queue_push_tail_link(&parent->children, &token->links[i]);
        if (parent->fired_at != NEVER)
            token_fire(&token->table);
    }
    return &token->table;
}

dsh_cancel *cancel_new(void)
{
    struct token *token = g_new(struct token, 1);

    *token = (struct token){
        .table = {token_fired, token_timed_out, token_fd, token_fire, token_child, token_release},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .references = 1,
        .fired_at = NEVER,
        .deadline = NEVER,
        .fd = -1,
    };
    return &token->table;
}
