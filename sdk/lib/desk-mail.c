/* How other threads reach the front end's. */
#include "desk-private.h"
#include <sys/eventfd.h>

struct letter {
    void (*run)(void *data); /* or else `take` */
    void *data;
    void (*take)(struct app *app, const char *text);
    char text[];
};

void desk_enqueue(dsh_desk *desk, GQueue *queue, void *item)
{
    DSH_LOCK(&desk->lock);

    if (desk->wake < 0) {
        g_free(item);
        return;
    }
    g_queue_push_tail(queue, item);
    if (queue->length == 1)
        eventfd_write(desk->wake, 1);
}

GQueue desk_take_queue(dsh_desk *desk, GQueue *queue)
{
    DSH_LOCK(&desk->lock);
    GQueue taken = *queue;

    g_queue_init(queue);
    return taken;
}

void desk_send(dsh_desk *desk, void (*run)(void *data), void *data)
{
    desk_enqueue(desk, &desk->mail,
                 g_memdup2(&(struct letter){.run = run, .data = data}, sizeof(struct letter)));
}

void dsh_desk_post(dsh_desk *desk, void (*take)(struct app *app, const char *text), dsh_str text)
{
    struct letter *letter = g_malloc0(sizeof *letter + text.len + 1);

    letter->take = take;
    memcpy(letter->text, text.len ? text.ptr : "", text.len);
    desk_enqueue(desk, &desk->mail, letter);
}

bool dsh_desk_deliver(dsh_desk *desk)
{
    eventfd_t count;

    eventfd_read(desk->wake, &count);
    for (GQueue mail = desk_take_queue(desk, &desk->mail); mail.length;) {
        g_autofree struct letter *letter = g_queue_pop_head(&mail);

        if (letter->run)
            letter->run(letter->data);
        else if (desk->is_open)
            letter->take(app_of(desk), letter->text);
    }
    DSH_LOCK(&desk->lock);

    return desk->changes.length;
}
