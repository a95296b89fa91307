/* dshc-confine RULESET PATH ARGV...
 *
 * Gives up what no mount can take away, and becomes the program. RULESET is the descriptor of a
 * Landlock ruleset, or -1 inside bubblewrap, where the network and IPC are private.
 */
#include <errno.h>
#include <linux/capability.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REFUSE SCMP_ACT_ERRNO(EPERM)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    CANNOT_RUN = 126,
    FCHMODAT2 = 452, /* newer than some kernel headers */
    SOCKET_TYPE_MASK = 0xf,
};

/* `result` is negative on failure: -1 with errno set, or libseccomp's negated errno. */
static void require(long result, const char *step)
{
    if (result >= 0)
        return;
    fprintf(stderr, "dshc-confine: cannot %s: %s\n", step,
            strerror(result == -1 ? errno : (int)-result));
    _exit(CANNOT_RUN);
}

/* Root keeps only its way past file modes, as a space may belong to another user. */
static void drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[2] = {0}, kept[2] = {0};

    require(syscall(SYS_capget, &header, held), "read capabilities");
    kept[0].permitted = kept[0].effective = held[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
    require(syscall(SYS_capset, &header, kept), "drop capabilities");
}

static void refuse_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
    require(seccomp_rule_add(filter, REFUSE, call, 1, condition), "build the filter");
}

static void refuse_all(scmp_filter_ctx filter, uint32_t action, const int *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        require(seccomp_rule_add(filter, action, calls[i], 0), "build the filter");
}

/* A network namespace holds these three families, but neither Unix sockets nor vsock. */
static void allow_private_families(scmp_filter_ctx filter)
{
    refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (scmp_datum_t family = 0; family < AF_NETLINK; family++)
        if (family != AF_INET && family != AF_INET6)
            refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_EQ, family));
}

/* Landlock does not guard a file's mode, so at least no program may be made set-user-ID. */
static void refuse_set_id(scmp_filter_ctx filter)
{
    refuse_if(filter, SCMP_SYS(chmod), SCMP_A1(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, SCMP_SYS(fchmod), SCMP_A1(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, SCMP_SYS(fchmodat), SCMP_A2(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, FCHMODAT2, SCMP_A2(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
}

static void filter_calls(bool has_namespaces)
{
    /* io_uring can open sockets unseen, and the keyrings hold the user's secrets. */
    static const int absent[] = {SCMP_SYS(io_uring_setup), SCMP_SYS(keyctl), SCMP_SYS(add_key),
                                 SCMP_SYS(request_key)};
    static const int shared[] = {SCMP_SYS(socket),  SCMP_SYS(shmget),   SCMP_SYS(shmat),
                                 SCMP_SYS(shmctl),  SCMP_SYS(msgget),   SCMP_SYS(msgsnd),
                                 SCMP_SYS(msgrcv),  SCMP_SYS(msgctl),   SCMP_SYS(semget),
                                 SCMP_SYS(semop),   SCMP_SYS(semctl),   SCMP_SYS(semtimedop),
                                 SCMP_SYS(mq_open), SCMP_SYS(mq_unlink)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    require(filter ? 0 : -ENOMEM, "build the filter");
    refuse_all(filter, SCMP_ACT_ERRNO(ENOSYS), absent, COUNT(absent));
    if (has_namespaces)
        allow_private_families(filter);
    else
        refuse_all(filter, REFUSE, shared, COUNT(shared));
    refuse_set_id(filter);
    /* One end of a datagram pair can still send to any path. */
    refuse_if(filter, SCMP_SYS(socketpair), SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    refuse_if(filter, SCMP_SYS(socketpair),
              SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, SOCK_DGRAM));
    refuse_if(filter, SCMP_SYS(socketpair),
              SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, SOCK_RAW));
    require(seccomp_load(filter), "load the seccomp filter");
    seccomp_release(filter);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("dshc-confine is started by dshc\n", stderr);
        return 2;
    }
    int ruleset = (int)strtol(argv[1], NULL, 10);

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
    drop_capabilities();
    if (ruleset >= 0) {
        require(syscall(SYS_landlock_restrict_self, ruleset, 0), "apply Landlock");
        close(ruleset);
    }
    filter_calls(ruleset < 0);
    unsetenv("PWD"); /* bubblewrap adds it, even to an empty environment */
    require(execv(argv[2], argv + 3), "run the program");
}
