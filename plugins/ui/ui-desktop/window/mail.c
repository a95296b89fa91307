/* How other threads reach GTK's. */
#include "app.h"

struct letter {
    struct app *app;
    action *take;
    cJSON *value;
};

static void deliver(void *data)
{
    g_autofree struct letter *letter = data;
    g_autoptr(cJSON) value = letter->value;

    if (letter->app->is_open)
        letter->take(letter->app, value);
}

void mail_post(struct app *app, action *take, cJSON *value)
{
    g_timeout_add_once(0, deliver,
                       g_memdup2(&(struct letter){app, take, value}, sizeof(struct letter)));
}
