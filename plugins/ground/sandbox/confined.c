/* What both backends do last: start the helper that confines itself and becomes the program. */
#include "sandbox.h"

#define FIRST_PASSED_FD 3

static void add_variable(GStrvBuilder *env, const char *name, const char *folder, const char *below)
{
    g_autofree char *entry = g_strconcat(name, "=", folder, below, NULL);

    g_strv_builder_add(env, entry);
}

static char **build_environment(const dsh_process_spec *spec, const char *temp, const char *cache)
{
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();

    if (spec->flags & DSH_PROCESS_INHERIT_ENV) {
        add_variable(env, "TMPDIR", temp, "");
        add_variable(env, "XDG_CACHE_HOME", cache, "");
        add_variable(env, "npm_config_cache", cache, "/npm");
        add_variable(env, "CCACHE_DIR", cache, "/ccache");
        add_variable(env, "CCACHE_TEMPDIR", temp, "");
    }
    if (spec->env)
        g_strv_builder_addv(env, (const char **)spec->env);
    return g_strv_builder_end(env);
}

dsh_child *confined_start(const struct sandbox *sandbox, const struct plan *plan, const char *temp,
                          int ruleset, const dsh_process_spec *spec, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) env = build_environment(spec, temp, plan->cache);
    g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
    g_autofree char *number =
        g_strdup_printf("%d", ruleset < 0 ? -1 : FIRST_PASSED_FD + (int)spec->fd_count);
    dsh_process_spec confined = *spec;

    g_array_append_vals(fds, spec->fds, (guint)spec->fd_count);
    if (ruleset >= 0)
        g_array_append_val(fds, ruleset);
    g_strv_builder_addv(words, (const char **)DSH_LIST(sandbox->confine, number));
    g_strv_builder_addv(words, (const char **)spec->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    confined.argv = (const char *const *)argv;
    confined.env = (const char *const *)env;
    confined.fds = (const int *)fds->data;
    confined.fd_count = fds->len;
    confined.flags &= ~DSH_PROCESS_LIGHT;
    return sandbox->process->start(sandbox->process, &confined, err);
}

struct holding {
    dsh_child table;
    dsh_child *child;
    GPtrArray *held;
};

static dsh_child *child_of(dsh_child *self)
{
    return ((struct holding *)self)->child;
}

static int holding_write(dsh_child *self, dsh_str bytes, dsh_cancel *cancel, dsh_error *err)
{
    return child_of(self)->write(child_of(self), bytes, cancel, err);
}

static int holding_read(dsh_child *self, dsh_buf *bytes, dsh_cancel *cancel, dsh_error *err)
{
    return child_of(self)->read(child_of(self), bytes, cancel, err);
}

static int holding_finish(dsh_child *self, dsh_str input, dsh_output_sink *sink, void *data,
                          dsh_cancel *cancel, dsh_exit *exit, dsh_error *err)
{
    return child_of(self)->finish(child_of(self), input, sink, data, cancel, exit, err);
}

static void holding_release(dsh_child *self)
{
    dsh_child_release(child_of(self));
    g_ptr_array_unref(((struct holding *)self)->held);
    g_free(self);
}

dsh_child *confined_holding(dsh_child *child, GPtrArray *held)
{
    struct holding *holding = g_new(struct holding, 1);

    *holding = (struct holding){{child->in, child->out, child->err, child->ended, holding_write,
                                 holding_read, holding_finish, holding_release},
                                child,
                                held};
    return &holding->table;
}
