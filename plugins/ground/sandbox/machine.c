#include "machine.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_VIEWS = 4 /* subagents in worktrees take turns with their parent */
};

struct machines {
    const struct services *services;
    pthread_mutex_t lock; /* guards the rest */
    char *temp;           /* holds each machine's; NULL until one is needed */
    GHashTable *by_key;
};

struct view {
    dsh_buf identity;
    int fd;
};

static void view_free(void *data)
{
    struct view *view = data;

    dsh_buf_free(&view->identity);
    dsh_fd_close(&view->fd);
    g_free(view);
}

static void machine_free(void *data)
{
    struct machine *machine = data;

    if (machine->sign)
        unlink(machine->sign);
    g_clear_pointer(&machine->network, network_free);
    /* Whoever lets go of mounts last waits for the kernel to free them, so that is the keeper. */
    g_queue_clear_full(&machine->views, view_free);
    g_clear_pointer(&machine->keeper, keeper_free);
    g_free(machine->sign);
    g_free(machine->temp);
    g_free(machine->key);
    g_free(machine);
}

struct machine *machine_new_bare(void)
{
    return g_memdup2(&(struct machine){.users = 1, .lock = PTHREAD_MUTEX_INITIALIZER},
                     sizeof(struct machine));
}

/* Needs the lock. */
static char *make_temp(struct machines *machines, const char *key, dsh_error *err)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);

    if (!machines->temp || !g_file_test(machines->temp, G_FILE_TEST_IS_DIR)) {
        g_autofree char *made = g_build_filename(g_get_tmp_dir(), "dshc-XXXXXX", NULL);

        g_free(machines->temp);
        machines->temp = g_mkdtemp(made) ? realpath(made, NULL) : NULL;
    }
    g_autofree char *folder =
        machines->temp ? g_strdup_printf("%s/%.12s", machines->temp, name) : NULL;

    if (folder && g_mkdir_with_parents(folder, 0700) == 0)
        return g_steal_pointer(&folder);
    dsh_error_errno(err, "cannot create a temporary folder in '%s'", g_get_tmp_dir());
    return NULL;
}

/* Without a session, nothing says when a machine is done with. So only the newest is kept. */
static gboolean is_left_over(void *key, void *machine, G_GNUC_UNUSED void *data)
{
    return *(const char *)key == '/' && ((const struct machine *)machine)->users == 1;
}

struct machine *machines_take(struct machines *machines, dsh_session *session, const char *root,
                              bool closed, dsh_error *err)
{
    const char *owner = session ? session->owner(session)->id : root;
    g_autofree char *key = g_strconcat(owner, closed ? " closed" : "", NULL);
    DSH_LOCK(&machines->lock);
    struct machine *machine = g_hash_table_lookup(machines->by_key, key);

    if (!machine) {
        char *temp = make_temp(machines, key, err);

        if (!temp)
            return NULL;
        g_hash_table_foreach_remove(machines->by_key, is_left_over, NULL);
        machine = machine_new_bare();
        machine->key = g_steal_pointer(&key);
        machine->temp = temp;
        if (session && !closed)
            machine->sign = cache_path(machines->services->ctx, "machines", owner);
        g_hash_table_insert(machines->by_key, machine->key, machine);
    }
    /* A cleaner of old files may have taken it. */
    g_mkdir_with_parents(machine->temp, 0700);
    machine->users++;
    return machine;
}

struct machine *machines_find(struct machines *machines, const char *session_id)
{
    DSH_LOCK(&machines->lock);
    struct machine *machine = g_hash_table_lookup(machines->by_key, session_id);

    if (machine)
        machine->users++;
    return machine;
}

/* The table counts as one user. */
void machines_give_back(struct machines *machines, struct machine *machine)
{
    pthread_mutex_lock(&machines->lock);
    bool last = --machine->users == 0;

    pthread_mutex_unlock(&machines->lock);
    if (last)
        machine_free(machine);
}

static void session_closed(void *data, dsh_session *session)
{
    struct machines *machines = data;

    for (const char *const *suffix = DSH_LIST("", " closed"); *suffix; suffix++) {
        g_autofree char *key = g_strconcat(session->id, *suffix, NULL);
        void *machine = NULL;

        pthread_mutex_lock(&machines->lock);
        g_hash_table_steal_extended(machines->by_key, key, NULL, &machine);
        pthread_mutex_unlock(&machines->lock);
        if (machine)
            machines_give_back(machines, machine);
    }
}

static void machines_clear(void *data)
{
    struct machines *machines = data;
    g_autofree char *parent = machines->temp ? g_path_get_dirname(machines->temp) : NULL;
    DSH_FD(folder) = parent ? folder_open(parent) : -1;

    g_hash_table_unref(machines->by_key);
    if (folder >= 0)
        dsh_disk_remove(folder, strrchr(machines->temp, '/') + 1);
    g_free(machines->temp);
}

struct machines *machines_new(const struct services *services)
{
    static const dsh_session_listener_v1 listener = {.closed = session_closed};
    struct machines *machines = dsh_ctx_alloc(services->ctx, sizeof *machines);

    *machines = (struct machines){
        services, PTHREAD_MUTEX_INITIALIZER,
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, machine_free)};
    services->ctx->defer(services->ctx, machines_clear, machines);
    dsh_ctx_listen(services->ctx, DSH_SESSION_LISTENER_V1, &listener, machines);
    return machines;
}

/* A pid, and its network namespace, which tells it from a later process with the same number. */
static char *describe_keeper(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", pid);
    g_autofree char *namespace = g_file_read_link(path, NULL);

    return g_strdup_printf("%d %s", pid, namespace ?: "");
}

pid_t machines_locate(const dsh_ctx *ctx, const char *session_id)
{
    g_autofree char *sign = cache_path(ctx, "machines", session_id);
    g_autofree char *noted = g_file_read_link(sign, NULL);
    pid_t pid = noted ? (pid_t)strtol(noted, NULL, 10) : 0;
    g_autofree char *found = describe_keeper(pid);

    return dsh_same(noted, found) ? pid : 0;
}

static void put_up_sign(const struct machine *machine)
{
    g_autofree char *folder = g_path_get_dirname(machine->sign);
    g_autofree char *text = describe_keeper(machine->keeper->pid);

    unlink(machine->sign);
    if (g_mkdir_with_parents(folder, 0700) < 0 || symlink(text, machine->sign) < 0)
        g_debug("other processes will not see this machine's ports");
}

struct keeper *machine_keeper(struct machine *machine)
{
    DSH_LOCK(&machine->lock);

    return machine->keeper;
}

/* The keeper of the first view stays. That of a later one goes, and a descriptor holds
 * its mounts. */
static int build_view(struct machine *machine, const struct services *services, const char *root,
                      const struct mounts *mounts, dsh_error *err)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    DSH_BUF(program);

    if (services->process->find(services->process, "bwrap", root, &program, err) < 0)
        return dsh_fail(err, "wrapper_failed", "bubblewrap is not installed");
    g_ptr_array_add(words, program.ptr);
    g_ptr_array_extend(words, mounts->view, NULL, NULL);
    g_ptr_array_add(words, NULL);
    struct keeper *keeper = keeper_start(services, machine->keeper ? machine->keeper->pid : 0,
                                         (const char *const *)words->pdata, err);

    if (!keeper)
        return -1;
    int fd = keeper_open(keeper->pid, "ns/mnt");

    if (fd < 0)
        dsh_error_errno(err, "cannot open the sandbox's mounts");
    if (machine->keeper) {
        keeper_free(keeper);
        return fd;
    }
    machine->keeper = keeper;
    if (machine->sign)
        put_up_sign(machine);
    return fd;
}

int machine_view(struct machine *machine, const struct services *services, const char *root,
                 const struct mounts *mounts, bool afresh, dsh_error *err)
{
    DSH_LOCK(&machine->lock);
    struct view *view = NULL;

    if (afresh)
        g_queue_clear_full(&machine->views, view_free);
    for (GList *link = machine->views.head; link && !view; link = link->next)
        if (dsh_str_equal(((struct view *)link->data)->identity.str, mounts->identity.str))
            view = link->data;
    if (!view) {
        int fd = build_view(machine, services, root, mounts, err);

        if (fd < 0)
            return -1;
        view = g_memdup2(&(struct view){.fd = fd}, sizeof *view);
        dsh_buf_add(&view->identity, mounts->identity.str);
        g_queue_push_head(&machine->views, view);
    }
    if (machine->views.length > MAX_VIEWS)
        view_free(g_queue_pop_tail(&machine->views));
    if (!machine->network && !(machine->network = network_new(services->ctx, machine->keeper, err)))
        return -1;
    int copy = fcntl(view->fd, F_DUPFD_CLOEXEC, 0);

    return copy < 0 ? dsh_fail_errno(err, "cannot open the sandbox's mounts") : copy;
}

dsh_child *machine_spawn(const struct machine *machine, const struct services *services, int view,
                         const struct mounts *mounts, const dsh_process_spec *spec, dsh_error *err)
{
    g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
    g_autofree char *helper = helper_path(services->ctx, "dshc-enter");
    g_autofree char *first = g_strdup_printf("%zu", FIRST_PASSED_FD + spec->fd_count);
    DSH_FD(steps) = memfd_create("steps", MFD_CLOEXEC);
    dsh_process_spec wrapped = *spec;

    if (steps < 0 || dsh_fd_write(steps, mounts->steps.str) < 0) {
        dsh_error_errno(err, "cannot start the sandbox");
        return NULL;
    }
    g_array_append_vals(fds, spec->fds, (guint)spec->fd_count);
    g_array_append_val(fds, steps);
    g_array_append_val(fds, view);
    g_array_append_vals(fds, machine->keeper->namespaces, (guint)machine->keeper->namespace_count);
    wrapped.fds = (const int *)fds->data;
    wrapped.fd_count = fds->len;
    wrapped.wrapper = DSH_LIST(helper, first, spec->cwd ?: "/");
    return services->process->start(services->process, &wrapped, err);
}
