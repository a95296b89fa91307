/* How other threads reach the screen's. */
#include "app.h"
#include <sys/eventfd.h>

struct letter {
    action *take;
    char json[];
};

void mail_post(struct app *app, action *take, dsh_str json)
{
    DSH_LOCK(&app->lock);

    if (app->wake < 0)
        return;
    struct letter *letter = g_malloc0(sizeof *letter + json.len + 1);

    letter->take = take;
    memcpy(letter->json, json.len ? json.ptr : "", json.len);
    g_queue_push_tail(&app->mail, letter);
    if (app->mail.length == 1)
        eventfd_write(app->wake, 1);
}

void mail_deliver(struct app *app)
{
    eventfd_t count;

    eventfd_read(app->wake, &count);
    pthread_mutex_lock(&app->lock);
    GQueue mail = app->mail;

    g_queue_init(&app->mail);
    pthread_mutex_unlock(&app->lock);
    for (struct letter *letter; (letter = g_queue_pop_head(&mail)); g_free(letter))
        letter->take(app, letter->json);
}
