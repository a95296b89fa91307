/* Talks to a running child, and ends it. */
#include "process.h"
#include "supervisor/protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024,
    DRAIN_MS = 250, /* how long what a program left behind may go on writing */
    TICK_MS = 100,  /* a token may lack a descriptor */
    NO_STATUS = -1,
};

struct pump {
    dsh_child *child;
    dsh_str input;
    dsh_output_sink *sink;
    void *data;
    dsh_cancel *cancel;
    dsh_exit *exit;
};

bool child_receive(const struct child *child, int *value)
{
    return TEMP_FAILURE_RETRY(recv(child->table.ended, value, sizeof *value, MSG_WAITALL)) ==
           sizeof *value;
}

/* Ends what is left of the tree. Returns the program's wait status, unless it was taken before. */
static int child_stop(struct child *child)
{
    int status = NO_STATUS;

    if (!child->pid)
        return status;
    if (child->supervised) {
        shutdown(child->table.ended, SHUT_WR);
        child_receive(child, &status);
    } else {
        kill(-child->pid, SIGTERM);
        dsh_wait_fd(child->table.ended, POLLIN, GRACE_MS, NULL, NULL);
        kill(-child->pid, SIGKILL);
    }
    TEMP_FAILURE_RETRY(waitpid(child->pid, child->supervised ? NULL : &status, 0));
    child->pid = 0;
    return status;
}

/* Takes what the pipe accepts off `bytes`. False once nobody reads it. */
static bool write_some(int fd, dsh_str *bytes)
{
    ssize_t count = write(fd, bytes->ptr, bytes->len);

    if (count > 0)
        *bytes = (dsh_str){bytes->ptr + count, bytes->len - (size_t)count};
    return count >= 0 || errno == EAGAIN || errno == EINTR;
}

static int child_write(dsh_child *self, dsh_str bytes, dsh_cancel *cancel, dsh_error *err)
{
    while (bytes.len) {
        if (!write_some(self->in, &bytes))
            return dsh_fail_errno(err, "cannot write to the program");
        if (bytes.len && dsh_wait_fd(self->in, POLLOUT, -1, cancel, err) < 0)
            return -1;
    }
    return 0;
}

static int child_read(dsh_child *self, dsh_buf *bytes, dsh_cancel *cancel, dsh_error *err)
{
    ssize_t count;

    while ((count = read(self->out, dsh_buf_reserve(bytes, READ_BYTES), READ_BYTES)) < 0) {
        if (errno != EAGAIN && errno != EINTR)
            return dsh_fail_errno(err, "cannot read from the program");
        if (dsh_wait_fd(self->out, POLLIN, -1, cancel, err) < 0)
            return -1;
    }
    dsh_buf_set_len(bytes, bytes->len + (size_t)count);
    return count > 0;
}

/* Returns how many bytes it passed on. */
static size_t forward(struct pump *pump, int stream)
{
    int *fd = stream == STDOUT_FILENO ? &pump->child->out : &pump->child->err;
    char bytes[READ_BYTES];
    ssize_t count = *fd < 0 ? 0 : read(*fd, bytes, sizeof bytes);

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        dsh_fd_close(fd);
    if (count <= 0 || pump->exit->truncated)
        return 0;
    if (pump->sink && !pump->sink(pump->data, stream, (dsh_str){bytes, (size_t)count}))
        pump->exit->truncated = true;
    return (size_t)count;
}

/* Moves bytes until `ended` is readable, which gives true, or until there is a reason to stop. */
static bool pump_until_ended(struct pump *pump, int64_t timeout_ms)
{
    dsh_child *child = pump->child;
    dsh_cancel *cancel = pump->cancel;
    int64_t started = dsh_clock_ms();

    while (!pump->exit->truncated && dsh_cancel_check(cancel, NULL) == 0) {
        int64_t left = timeout_ms > 0 ? timeout_ms - (dsh_clock_ms() - started) : TICK_MS;

        if (!pump->input.len)
            dsh_fd_close(&child->in);
        struct pollfd watched[] = {{child->in, POLLOUT, 0},
                                   {child->out, POLLIN, 0},
                                   {child->err, POLLIN, 0},
                                   {child->ended, POLLIN, 0},
                                   {cancel ? cancel->fd(cancel) : -1, POLLIN, 0}};

        poll(watched, G_N_ELEMENTS(watched), (int)CLAMP(left, 0, TICK_MS));
        if (watched[0].revents && !write_some(child->in, &pump->input))
            pump->input.len = 0;
        for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
            if (watched[stream].revents)
                forward(pump, stream);
        if (watched[3].revents)
            return true;
        if (left <= 0)
            break;
    }
    return false;
}

/* No more than a pipe can hold, as a writer that is not ours to stop could go on for ever. */
static void drain(struct pump *pump, int stream, int fd)
{
    int64_t left = fcntl(fd, F_GETPIPE_SZ);

    for (size_t count; left > 0 && (count = forward(pump, stream));)
        left -= (int64_t)count;
}

static int child_finish(dsh_child *self, dsh_str input, dsh_output_sink *sink, void *data,
                        dsh_cancel *cancel, dsh_exit *exit, dsh_error *err)
{
    struct child *child = (struct child *)self;
    struct pump pump = {self, input, sink, data, cancel, exit};
    int status = NO_STATUS;

    *exit = (dsh_exit){.code = -1};
    bool ended = pump_until_ended(&pump, child->timeout_ms);
    bool cancelled = !ended && dsh_cancel_check(cancel, err) < 0;

    exit->timed_out = !ended && !cancelled && !exit->truncated;
    if (ended && child->supervised && child_receive(child, &status))
        exit->survivors = !pump_until_ended(&pump, DRAIN_MS) && !exit->truncated;
    int late_status = child_stop(child);

    drain(&pump, STDOUT_FILENO, self->out);
    drain(&pump, STDERR_FILENO, self->err);
    if (status == NO_STATUS)
        status = late_status;
    if (status == NO_STATUS)
        return dsh_fail(err, "io", "lost track of the program, which may still be running");
    if (WIFEXITED(status))
        exit->code = WEXITSTATUS(status);
    else
        exit->signal = WTERMSIG(status);
    return cancelled ? -1 : 0;
}

static void child_release(dsh_child *self)
{
    dsh_fd_close(&self->in);
    dsh_fd_close(&self->out);
    dsh_fd_close(&self->err);
    child_stop((struct child *)self);
    dsh_fd_close(&self->ended);
    g_free(self);
}

struct child *child_new(const dsh_process_spec *spec)
{
    struct child *child = g_new(struct child, 1);

    *child = (struct child){
        .table = {-1, -1, -1, -1, child_write, child_read, child_finish, child_release},
        .supervised = spec->wrapper || !(spec->flags & DSH_PROCESS_LIGHT),
        .timeout_ms = spec->timeout_ms,
    };
    return child;
}
