/* What the desk's files share. Each calls only the ones that are declared before it. */
#ifndef DSHLIB_DESK_PRIVATE_H
#define DSHLIB_DESK_PRIVATE_H

#include <dshlib/desk.h>

static inline struct app *app_of(dsh_desk *desk)
{
    return (struct app *)desk;
}

static inline dsh_desk *desk_of(struct app *app)
{
    return (dsh_desk *)app;
}

/* desk-mail.c: [any-thread] Unlike a posted text, `run` is called for a closed desk too. */
void desk_send(dsh_desk *desk, void (*run)(void *data), void *data);
/* [any-thread] */
void desk_enqueue(dsh_desk *desk, GQueue *queue, void *item);
GQueue desk_take_queue(dsh_desk *desk, GQueue *queue);

/* desk-feed.c */
void desk_load_dock(dsh_desk *desk);

#endif
