#include "command.h"
#include "fence.h"
#include "placeholders.h"
#include "ruleset.h"
#include "sockets.h"
#include "stores.h"
#include <dshlib/net.h>
#include <errno.h>
#include <unistd.h>

enum {
    LOOK_EVERY_MS = 500
};

struct command {
    dsh_child table;
    dsh_child *child;
    struct order order; /* with copies of what it points to */
    dsh_machine_watcher watcher;
    struct machine *machine;
    struct plan plan;
    struct mounts mounts;
    struct fence *fence;
    struct mirror *mirror;
    GPtrArray *placeholders;
    struct guest guest; /* zero unless the network has admitted it */
    dsh_cancel *ended, *narrowed;
    pthread_t lookout;
    bool has_lookout;
};

static void notice(void *data, const char *text)
{
    dsh_ctx *ctx = data;

    ctx->notice(ctx, text);
}

/* Something that the running program may reach and a new one could not; NULL if there is none. */
static const char *find_excess(const struct command *command, const struct plan *now)
{
    const struct plan *then = &command->plan;

    EACH_RULE(rule, now->rules)
        if (rule->mode == MODE_HIDDEN && plan_mode(then, rule->path) != MODE_HIDDEN &&
            g_file_test(rule->path, G_FILE_TEST_EXISTS))
            return rule->path;
    for (const char *const *key = DSH_LIST("writable", "shown", "hosts"); *key; key++)
        DSH_JSON_EACH(item, dsh_json_get(then->reach, *key))
            if (!dsh_json_has_string(dsh_json_get(now->reach, *key), item->valuestring) &&
                (!dsh_same(*key, "shown") || (plan_mode(now, item->valuestring) == MODE_HIDDEN &&
                                              g_file_test(item->valuestring, G_FILE_TEST_EXISTS))))
                return item->valuestring;
    return NULL;
}

/* Returns whether the program may go on. */
static bool look(struct command *command)
{
    const struct order *order = &command->order;
    const char *fallen = mounts_fallen(&command->mounts);
    dsh_error why;
    PLAN(now);

    if (fallen) {
        tell(
            &command->watcher,
            "The command was stopped, as the protected %s was replaced or created. Start it again.",
            fallen);
        return false;
    }
    fence_sweep(command->fence, order->services, &command->watcher);
    if (!order->watcher)
        return true;
    if (plan_build(&now, order->services, order->session, order->root, order->grants, &why) < 0) {
        tell(&command->watcher, "The command was stopped, as its access cannot be checked: %s",
             why.message);
        return false;
    }
    const char *excess = find_excess(command, &now);

    if (!excess && !order->landlock &&
        sockets_hide(&now, command->fence->sockets, command->machine->keeper))
        excess = find_excess(command, &now);
    if (excess)
        tell(&command->watcher,
             "The command was stopped, as it could reach %s, which is now closed "
             "to commands. Start it again.",
             excess);
    return !excess;
}

static void *look_out(void *data)
{
    struct command *command = data;

    while (dsh_wait_fd(-1, 0, LOOK_EVERY_MS, command->ended, NULL) == 0) {
        if (!look(command)) {
            command->narrowed->fire(command->narrowed);
            break;
        }
    }
    return NULL;
}

/* Once nothing of the program is left. Repositories are disarmed before the index can name one. */
static void conclude(struct command *command)
{
    const struct services *services = command->order.services;

    command->ended->fire(command->ended);
    if (command->has_lookout)
        pthread_join(command->lookout, NULL);
    command->has_lookout = false;
    if (command->guest.watcher)
        network_dismiss(command->machine->network, &command->guest);
    command->guest.watcher = NULL;
    if (command->fence)
        fence_lower(g_steal_pointer(&command->fence), services, &command->watcher);
    if (command->mirror && command->child)
        mirror_export(command->mirror, services, &command->plan, &command->watcher);
    g_clear_pointer(&command->mirror, mirror_free);
    g_clear_pointer(&command->placeholders, g_ptr_array_unref);
}

static int command_write(dsh_child *self, dsh_str bytes, dsh_cancel *cancel, dsh_error *err)
{
    dsh_child *child = ((struct command *)self)->child;

    return child->write(child, bytes, cancel, err);
}

static int command_read(dsh_child *self, dsh_buf *bytes, dsh_cancel *cancel, dsh_error *err)
{
    dsh_child *child = ((struct command *)self)->child;

    return child->read(child, bytes, cancel, err);
}

static int command_finish(dsh_child *self, dsh_str input, dsh_output_sink *sink, void *data,
                          dsh_cancel *cancel, dsh_exit *exit, dsh_error *err)
{
    struct command *command = (struct command *)self;
    dsh_cancel *narrowed = command->narrowed;
    g_autoptr(dsh_cancel) either = narrowed->child(narrowed, cancel, 0);
    int result = command->child->finish(command->child, input, sink, data, either, exit, err);
    bool stopped_by_us = either->fired(either) && !(cancel && cancel->fired(cancel));

    conclude(command);
    return stopped_by_us && dsh_cancel_check(command->order.services->ctx->stopping, NULL) == 0
               ? 0
               : result;
}

static void command_release(dsh_child *self)
{
    struct command *command = (struct command *)self;

    if (command->child)
        dsh_child_release(command->child);
    conclude(command);
    if (command->machine)
        machines_give_back(command->order.machines, command->machine);
    if (command->order.watcher && command->order.session)
        dsh_session_release(command->order.session);
    dsh_cancel_release(command->ended);
    dsh_cancel_release(command->narrowed);
    mounts_clear(&command->mounts);
    plan_clear(&command->plan);
    g_free((char *)command->order.root);
    g_free((char *)command->order.grants.ptr);
    g_free(command);
}

static struct command *command_new(const struct order *order)
{
    dsh_cancel *stopping = order->services->ctx->stopping;
    struct command *command = g_new(struct command, 1);

    *command = (struct command){
        .order = *order,
        .watcher = order->watcher
                       ? *order->watcher
                       : (dsh_machine_watcher){.note = notice, .data = order->services->ctx},
        .ended = stopping->child(stopping, NULL, 0),
        .narrowed = stopping->child(stopping, NULL, 0)};
    command->order.root = g_strdup(order->root);
    command->order.grants.ptr = g_strndup(order->grants.ptr, order->grants.len);
    if (order->watcher && order->session)
        order->session->retain(order->session);
    return command;
}

/* Whoever starts a program trusts that file, wherever it is. */
static int locate(struct command *command, const char *name, dsh_buf *path, dsh_error *err)
{
    const struct services *services = command->order.services;
    const char *root = command->order.root;

    if (strchr(name, '/'))
        dsh_buf_puts(path, name);
    else if (services->process->find(services->process, name, root, path, err) < 0)
        return -1;
    if (*path->ptr != '/')
        return 0;
    if (access(path->ptr, X_OK) < 0)
        return dsh_fail(err, "program_not_found", "cannot run '%s': %s", path->ptr,
                        g_strerror(errno));
    g_autofree char *real = realpath(path->ptr, NULL);

    if (plan_mode(&command->plan, path->ptr) == MODE_HIDDEN && dsh_same(real, path->ptr) &&
        services->spaces->check(services->spaces, NULL, root, real, DSH_ACCESS_READ, NULL) == 0)
        plan_show(&command->plan, real);
    return 0;
}

static int prepare(struct command *command, GStrvBuilder *env, dsh_error *err)
{
    const struct order *order = &command->order;
    const struct services *services = order->services;
    struct plan *plan = &command->plan;
    bool has_network = order->watcher && !order->landlock;

    fence_catch_up(services, order->root, &command->watcher);
    if (plan_build(plan, services, order->session, order->root, order->grants, err) < 0 ||
        !(command->machine =
              machines_take(order->machines, order->session, order->root, !order->watcher, err)))
        return -1;
    const char *temp = command->machine->temp;
    g_autofree char *all_temps = g_path_get_dirname(temp);

    if (!dsh_path_within(all_temps, order->root))
        plan_add(plan, all_temps, MODE_HIDDEN);
    if (order->landlock)
        plan_add(plan, temp, MODE_WRITE);
    if (stores_prepare(services, plan, order->landlock ? temp : "/tmp",
                       has_network ? PROXY_PORT : 0, env, err) < 0 ||
        !(command->fence = fence_raise(services, plan, err)))
        return -1;
    if (has_network)
        command->mirror = mirror_open(services, plan, &command->watcher);
    return 0;
}

static dsh_child *try_machine(struct command *command, const dsh_process_spec *spec, bool afresh,
                              dsh_error *err)
{
    const struct order *order = &command->order;
    struct machine *machine = command->machine;

    mounts_clear(&command->mounts);
    mounts_build(&command->mounts, &command->plan, machine->temp, command->fence->frozen,
                 command->mirror);
    DSH_FD(view) =
        machine_view(machine, order->services, order->root, &command->mounts, afresh, err);

    if (view < 0)
        return NULL;
    if (order->watcher && !command->guest.watcher) {
        command->guest =
            (struct guest){dsh_json_get(command->plan.reach, "hosts"), &command->watcher};
        if (network_admit(machine->network, &command->guest, err) < 0)
            return NULL;
    }
    return machine_spawn(machine, order->services, view, &command->mounts, spec, err);
}

/* A step fails if its file was replaced just then, or the view that was kept is stale. */
static dsh_child *spawn_in_machine(struct command *command, const dsh_process_spec *spec,
                                   dsh_error *err)
{
    if (!(command->placeholders = placeholders_hold(&command->plan, err)))
        return NULL;
    sockets_hide(&command->plan, command->fence->sockets, machine_keeper(command->machine));
    return try_machine(command, spec, false, err) ?: try_machine(command, spec, true, err);
}

static int launch(struct command *command, const dsh_process_spec *spec, dsh_error *err)
{
    g_autoptr(GStrvBuilder) stores = g_strv_builder_new(), own = g_strv_builder_new();
    GStrvBuilder *variables = spec->flags & DSH_PROCESS_INHERIT_ENV ? stores : own;
    dsh_process_spec located = *spec;
    DSH_BUF(path);

    if (prepare(command, stores, err) < 0 || locate(command, spec->argv[0], &path, err) < 0)
        return -1;
    if (spec->env)
        g_strv_builder_addv(variables, (const char **)spec->env);
    g_auto(GStrv) env = g_strv_builder_end(variables);
    g_auto(GStrv) argv = g_strdupv((char **)spec->argv);

    g_free(argv[0]);
    argv[0] = g_strdup(path.ptr);
    located.argv = (const char *const *)argv;
    located.env = (const char *const *)env;
    located.wrapper = NULL;
    located.flags &= ~DSH_PROCESS_LIGHT;
    command->child = command->order.landlock
                         ? landlock_spawn(command->order.services, &command->plan, &located, err)
                         : spawn_in_machine(command, &located, err);
    if (!command->child || dsh_thread_start(&command->lookout, look_out, command, err) < 0)
        return -1;
    command->has_lookout = true;
    return 0;
}

dsh_child *command_start(const struct order *order, const dsh_process_spec *spec, dsh_error *err)
{
    struct command *command = command_new(order);

    if (launch(command, spec, err) < 0) {
        command_release(&command->table);
        return NULL;
    }
    const dsh_child *child = command->child;

    command->table = (dsh_child){child->in,     child->out,   child->err,     child->ended,
                                 command_write, command_read, command_finish, command_release};
    return &command->table;
}
