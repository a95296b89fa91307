#include "privilege.h"
#include "protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CANNOT_RUN = 126
};

long require(long result, const char *format, ...)
{
    const char *reason = result < 0 ? strerror(errno) : NULL;
    va_list args;

    if (!reason)
        return result;
    fputs("cannot ", stderr);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fprintf(stderr, ": %s\n", reason);
    _exit(CANNOT_RUN);
}

int number_of(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int write_text(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);

    if (fd < 0)
        return -1;
    ssize_t written = write(fd, text, strlen(text));

    close(fd);
    return written < 0 ? -1 : 0;
}

void become(unsigned user, unsigned group, int more_namespaces)
{
    char users[64], groups[64];

    snprintf(users, sizeof users, "%u %u 1", user, geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", group, getegid());
    require(unshare(CLONE_NEWUSER | more_namespaces), "create a user namespace");
    require(write_text("/proc/self/setgroups", "deny"), "set up a user namespace");
    require(write_text("/proc/self/uid_map", users), "set up a user namespace");
    require(write_text("/proc/self/gid_map", groups), "set up a user namespace");
}

void join_machine(int first)
{
    if (geteuid() != 0) {
        require(setns(first + NAMESPACE_USER, CLONE_NEWUSER), "join the user namespace");
        close(first + NAMESPACE_USER);
    }
    require(setns(first + NAMESPACE_NET, CLONE_NEWNET), "join the network namespace");
    close(first + NAMESPACE_NET);
}

/* Root keeps only its way past file modes, as a space may belong to another user. */
void drop_privileges(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[2] = {0}, kept[2] = {0};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
    require(syscall(SYS_capget, &header, held), "read capabilities");
    kept[0].permitted = kept[0].effective = held[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
    require(syscall(SYS_capset, &header, kept), "drop capabilities");
}

void load_filter(const struct sock_fprog *filter)
{
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter), "load the seccomp filter");
}
