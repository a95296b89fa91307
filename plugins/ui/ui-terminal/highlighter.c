/* Has bat colour one text at a time, beside the screen's thread. Until then the text is plain. */
#include "app.h"
#include <dshlib/process.h>

enum {
    TIMEOUT_MS = 3000,
    OUTPUT_BYTES = 1 << 20,
    GROWING_PAUSE_MS = 200,
};

static void take_output(struct app *app, const char *output)
{
    colours_learn(&app->colours, g_steal_pointer(&app->colouring), output);
    app->coloured_at = dsh_clock_ms();
    talk_recolour(&app->talk);
    talk_recolour(&app->dock_talk);
    talk_recolour(&app->dialog.pages);
}

static void take_absence(struct app *app, G_GNUC_UNUSED const char *text)
{
    app->colours.is_off = true;
    take_output(app, "");
}

static bool find_bat(const struct app *app, const dsh_process_v1 *process, dsh_buf *path)
{
    /* Debian has given the name bat to another program. */
    for (const char *const *name = DSH_LIST("batcat", "bat"); process && *name; name++)
        if (process->find(process, *name, app->desk.cwd, path, NULL) == 0)
            return true;
    return false;
}

static void work(void *data)
{
    struct app *app = data;
    DSH_ACQUIRE(dsh_process_v1, process, app->desk.ctx, DSH_PROCESS_V1);
    DSH_OUTPUT(output, OUTPUT_BYTES);
    DSH_BUF(bat);

    if (!find_bat(app, process, &bat)) {
        dsh_desk_post(&app->desk, take_absence, dsh_str_of(""));
        return;
    }
    const dsh_process_spec spec = {
        .argv = DSH_LIST(bat.ptr, "--no-config", "--color=always", "--theme=base16",
                         "--style=plain", "--paging=never", "--wrap=never", app->colouring->syntax),
        .flags = DSH_PROCESS_LIGHT,
        .timeout_ms = TIMEOUT_MS};

    process->run(process, &spec, dsh_str_of(app->colouring->text), app->desk.closing, &output,
                 NULL);
    dsh_desk_post(&app->desk, take_output, output.out.str);
}

void highlighter_run(struct app *app)
{
    if (!app->colours.wanted || app->colouring)
        return;
    if (app->colours.is_growing && !app_has_reached(app, app->coloured_at + GROWING_PAUSE_MS))
        return;
    app->colouring = g_steal_pointer(&app->colours.wanted);
    if (dsh_workers_run(&app->desk.workers, work, app, NULL) < 0)
        take_output(app, "");
}
