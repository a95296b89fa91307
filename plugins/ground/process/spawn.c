/* Starts a child, with exactly the descriptors that it should have. */
#include "process.h"
#include "supervisor/protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* The child's descriptors by number. Each is held above the last such number, so that putting one
 * in place overwrites no other. */
struct slots {
    int *fds;
    int count, total;
};

static void slots_clear(struct slots *slots)
{
    for (int i = 0; i < slots->count; i++)
        close(slots->fds[i]);
    g_free(slots->fds);
}

static int slots_add(struct slots *slots, int fd)
{
    int copy = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, slots->total);

    if (copy >= 0)
        slots->fds[slots->count++] = copy;
    return copy;
}

static int add_stream(struct slots *slots, bool piped, int *ours)
{
    bool child_reads = slots->count == STDIN_FILENO;
    int ends[2];

    if (!piped) {
        DSH_FD(nothing) = open("/dev/null", O_RDWR | O_CLOEXEC);

        return slots_add(slots, nothing);
    }
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    DSH_FD(theirs) = ends[!child_reads];

    *ours = ends[child_reads];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return slots_add(slots, theirs);
}

static int add_socket(struct slots *slots, int *ours)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    DSH_FD(theirs) = ends[1];

    *ours = ends[0];
    return slots_add(slots, theirs);
}

static int fill_slots(struct slots *slots, const dsh_process_spec *spec, struct child *child)
{
    dsh_child *ours = &child->table;

    slots->total = 3 + (int)spec->fd_count + child->supervised;
    slots->fds = g_new(int, slots->total);
    if (add_stream(slots, spec->flags & DSH_PROCESS_STDIN, &ours->in) < 0 ||
        add_stream(slots, spec->flags & DSH_PROCESS_STDOUT, &ours->out) < 0 ||
        (spec->flags & DSH_PROCESS_MERGE
             ? slots_add(slots, slots->fds[STDOUT_FILENO])
             : add_stream(slots, spec->flags & DSH_PROCESS_STDERR, &ours->err)) < 0)
        return -1;
    for (size_t i = 0; i < spec->fd_count; i++)
        if (slots_add(slots, spec->fds[i]) < 0)
            return -1;
    return child->supervised ? add_socket(slots, &ours->ended) : 0;
}

/* Returns an errno, or 0. */
static int launch(const struct process *process, const dsh_process_spec *spec, const char *path,
                  struct child *child)
{
    DSH_CLEANUP(slots_clear) struct slots slots = {0};
    g_auto(GStrv) env = environment_build(process->ctx, spec);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char socket_number[16];

    if (fill_slots(&slots, spec, child) < 0)
        return errno;
    if (child->supervised) {
        snprintf(socket_number, sizeof socket_number, "%d", slots.count - 1);
        for (const char *const *word = spec->wrapper; word && *word; word++)
            g_ptr_array_add(argv, (char *)*word);
        g_ptr_array_add(argv, (char *)process->supervisor);
        g_ptr_array_add(argv, socket_number);
        g_ptr_array_add(argv, (char *)path);
    }
    for (const char *const *word = spec->argv; *word; word++)
        g_ptr_array_add(argv, (char *)*word);
    g_ptr_array_add(argv, NULL);

    spawn_attributes_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < slots.count; i++)
        posix_spawn_file_actions_adddup2(&actions, slots.fds[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, slots.count);
    posix_spawn_file_actions_addchdir_np(&actions, spec->cwd ?: "/");
    int failure = posix_spawn(&child->pid, child->supervised ? argv->pdata[0] : path, &actions,
                              &attributes, (char **)argv->pdata, env);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Returns an errno, or 0 once the program runs and its end can be awaited. */
static int confirm(struct child *child)
{
    int failure;

    if (child->supervised)
        return child_receive(child, &failure) ? failure : ECHILD;
    child->table.ended = pidfd_open(child->pid, 0);
    return child->table.ended < 0 ? errno : 0;
}

/* The supervisor never spoke, so all that the pipes hold is the wrapper's. */
static void explain_wrapper(const dsh_child *child, const char *wrapper, dsh_error *err)
{
    char said[512] = "";
    ssize_t count = read(child->err >= 0 ? child->err : child->out, said, sizeof said - 1);

    dsh_error_set(err, "wrapper_failed", "%s failed: %s", wrapper,
                  count > 0 ? g_strchomp(said) : "it gave no reason");
}

dsh_child *process_spawn(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_error *err)
{
    const char *program = spec->argv[0];
    DSH_BUF(path);

    if (spec->cwd && !g_file_test(spec->cwd, G_FILE_TEST_IS_DIR)) {
        dsh_error_set(err, "cwd_missing", "cannot run '%s': the folder '%s' no longer exists",
                      program, spec->cwd);
        return NULL;
    }
    if (strchr(program, '/'))
        dsh_buf_puts(&path, program);
    else if (self->find(self, program, NULL, &path, err) < 0)
        return NULL;
    struct child *child = child_new(spec);
    int failure = launch((const struct process *)self, spec, path.ptr, child) ?: confirm(child);

    if (!failure)
        return &child->table;
    if (failure == ECHILD && spec->wrapper)
        explain_wrapper(&child->table, spec->wrapper[0], err);
    else
        dsh_error_set(err, failure == ENOENT ? "program_not_found" : "io", "cannot run '%s': %s",
                      program, g_strerror(failure));
    dsh_child_release(&child->table);
    return NULL;
}
