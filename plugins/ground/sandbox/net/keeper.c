#include "keeper.h"
#include "../helpers/protocol.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    START_TIMEOUT_MS = 20000
};

int keeper_open(pid_t pid, const char *path)
{
    g_autofree char *whole = g_strdup_printf("/proc/%d/%s", pid, path);

    return open(whole, O_RDONLY | O_CLOEXEC);
}

static size_t open_namespaces(pid_t pid, int fds[2])
{
    fds[NAMESPACE_NET] = keeper_open(pid, "ns/net");
    fds[NAMESPACE_USER] = geteuid() ? keeper_open(pid, "ns/user") : -1;
    return geteuid() ? 2 : 1;
}

static dsh_child *launch(const struct services *services, pid_t beside, const char *const *wrapper,
                         int channel, dsh_error *err)
{
    g_autofree char *helper = helper_path(services->ctx, "dshc-machine");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    int fds[] = {channel, -1, -1};
    size_t count = 1 + (beside ? open_namespaces(beside, fds + 1) : 0);

    g_strv_builder_addv(words, (const char **)DSH_LIST(helper, beside ? "join" : "new"));
    if (wrapper)
        g_strv_builder_addv(words, (const char **)wrapper);
    g_strv_builder_addv(words, (const char **)DSH_LIST(helper, "keep"));
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const dsh_process_spec spec = {.argv = (const char *const *)argv,
                                   .fds = fds,
                                   .fd_count = count,
                                   .flags = DSH_PROCESS_LIGHT | DSH_PROCESS_STDERR};
    dsh_child *child = services->process->start(services->process, &spec, err);

    for (size_t i = 0; i < count; i++)
        dsh_fd_close(&fds[i]);
    return child;
}

static void explain(const struct keeper *keeper, dsh_error *err)
{
    char said[512] = "";

    dsh_wait_fd(keeper->child->ended, POLLIN, 1000, NULL, NULL);
    ssize_t count = read(keeper->child->err, said, sizeof said - 1);

    dsh_error_set(err, "wrapper_failed", "%s", count > 0 ? g_strchomp(said) : "it gave no reason");
}

struct keeper *keeper_start(const struct services *services, pid_t beside,
                            const char *const *wrapper, dsh_error *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) {
        dsh_error_errno(err, "cannot start the sandbox");
        return NULL;
    }
    struct keeper *keeper = g_new(struct keeper, 1);

    *keeper = (struct keeper){.child = launch(services, beside, wrapper, ends[1], err),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .channel = ends[0]};
    if (keeper->child && dsh_wait_fd(keeper->channel, POLLIN, START_TIMEOUT_MS, NULL, NULL) > 0 &&
        recv(keeper->channel, &keeper->pid, sizeof keeper->pid, 0) == sizeof keeper->pid) {
        keeper->namespace_count = open_namespaces(keeper->pid, keeper->namespaces);
        return keeper;
    }
    if (keeper->child)
        explain(keeper, err);
    keeper_free(keeper);
    return NULL;
}

void keeper_free(struct keeper *keeper)
{
    close(keeper->channel);
    g_clear_pointer(&keeper->child, dsh_child_release);
    for (size_t i = 0; i < keeper->namespace_count; i++)
        dsh_fd_close(&keeper->namespaces[i]);
    g_free(keeper);
}

int keeper_socket(struct keeper *keeper, int domain, int type, int protocol)
{
    const struct socket_request request = {domain, type, protocol};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct iovec part = {&byte, 1};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    int fd = -1;
    DSH_LOCK(&keeper->lock);

    if (send(keeper->channel, &request, sizeof request, MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recvmsg(keeper->channel, &message, MSG_CMSG_CLOEXEC)) > 0 &&
        CMSG_FIRSTHDR(&message))
        memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
    return fd;
}
