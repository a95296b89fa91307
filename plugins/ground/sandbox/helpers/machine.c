/* dshc-machine new PATH ARGV...    runs a program in a new network namespace
 * dshc-machine join PATH ARGV...   runs it in the machine whose namespaces start at descriptor 4
 * dshc-machine keep                stays there, and makes sockets for dshc, which has descriptor 3
 *
 * A user other than root is root of the machine's user namespace. So bubblewrap makes no further
 * one, and dshc-enter can join the mounts that it has built. */
#include "privilege.h"
#include "protocol.h"
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CHANNEL = 3
};

static void make_machine(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};

    if (geteuid() == 0)
        require(unshare(CLONE_NEWNET), "create a network namespace");
    else
        become(0, 0, CLONE_NEWNET);
    int any = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    require(ioctl(any, SIOCSIFFLAGS, &loopback), "bring up the loopback");
    /* In a container this file is read-only, and the low ports stay closed. */
    write_text("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
}

/* A socket stays in the namespace that it was made in, whoever uses it. */
static void send_socket(int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec byte = {"", 1};
    struct msghdr message = {.msg_iov = &byte,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = fd < 0 ? 0 : sizeof control};

    *(struct cmsghdr *)control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA((struct cmsghdr *)control), &fd, sizeof fd);
    sendmsg(CHANNEL, &message, MSG_NOSIGNAL);
    if (fd >= 0)
        close(fd);
}

static void keep(void)
{
    struct socket_request request;
    pid_t pid = getpid();

    send(CHANNEL, &pid, sizeof pid, MSG_NOSIGNAL);
    while (recv(CHANNEL, &request, sizeof request, 0) == sizeof request)
        send_socket(socket(request.domain, request.type, request.protocol));
    _exit(0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "keep") == 0)
        keep();
    if (argc < 3) {
        fputs("dshc-machine is started by dshc\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "new") == 0)
        make_machine();
    else
        join_machine(CHANNEL + 1);
    require(execv(argv[2], argv + 2), "run '%s'", argv[2]);
}
