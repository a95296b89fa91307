/* Prints the two seccomp filters as C. It runs when dshc is built. */
#include <errno.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define REFUSE SCMP_ACT_ERRNO(EPERM)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    FCHMODAT2 = 452, /* newer than some kernel headers */
    SOCKET_TYPE_MASK = 0xf,
};

static void check(int result)
{
    if (result >= 0)
        return;
    fprintf(stderr, "cannot build the seccomp filter: %s\n", strerror(-result));
    exit(1);
}

static void refuse_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
    check(seccomp_rule_add(filter, REFUSE, call, 1, condition));
}

static void refuse_all(scmp_filter_ctx filter, uint32_t action, const int *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check(seccomp_rule_add(filter, action, calls[i], 0));
}

/* A network namespace holds these families, but not vsock. The host's Unix sockets are masked. */
static void allow_private_families(scmp_filter_ctx filter)
{
    refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (scmp_datum_t family = 0; family < AF_NETLINK; family++)
        if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
            refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_EQ, family));
}

/* Without namespaces, every socket and every IPC object is the host's. */
static void refuse_shared(scmp_filter_ctx filter)
{
    static const int shared[] = {SCMP_SYS(socket),  SCMP_SYS(shmget),   SCMP_SYS(shmat),
                                 SCMP_SYS(shmctl),  SCMP_SYS(msgget),   SCMP_SYS(msgsnd),
                                 SCMP_SYS(msgrcv),  SCMP_SYS(msgctl),   SCMP_SYS(semget),
                                 SCMP_SYS(semop),   SCMP_SYS(semctl),   SCMP_SYS(semtimedop),
                                 SCMP_SYS(mq_open), SCMP_SYS(mq_unlink)};

    refuse_all(filter, REFUSE, shared, COUNT(shared));
    /* One end of a datagram pair can still send to any path. */
    refuse_if(filter, SCMP_SYS(socketpair),
              SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, SOCK_DGRAM));
    refuse_if(filter, SCMP_SYS(socketpair),
              SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, SOCK_RAW));
}

/* Landlock does not guard a file's mode, so at least no program may be made set-user-ID. */
static void refuse_set_id(scmp_filter_ctx filter)
{
    refuse_if(filter, SCMP_SYS(chmod), SCMP_A1(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, SCMP_SYS(fchmod), SCMP_A1(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, SCMP_SYS(fchmodat), SCMP_A2(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
    refuse_if(filter, FCHMODAT2, SCMP_A2(SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID));
}

static void print_program(scmp_filter_ctx filter, const char *name)
{
    FILE *compiled = tmpfile();
    struct sock_filter code;
    int count = 0;

    check(compiled ? seccomp_export_bpf(filter, fileno(compiled)) : -errno);
    check(fseek(compiled, 0, SEEK_SET) < 0 ? -errno : 0);
    printf("static struct sock_filter %s_code[] = {\n", name);
    for (; fread(&code, sizeof code, 1, compiled) == 1; count++)
        printf("    {%u, %u, %u, %uU},\n", code.code, code.jt, code.jf, code.k);
    printf("};\nconst struct sock_fprog %s_filter = {%d, %s_code};\n", name, count, name);
    fclose(compiled);
}

static void print_filter(const char *name, bool has_namespaces)
{
    /* io_uring can open sockets unseen, and the keyrings hold the user's secrets. */
    static const int absent[] = {SCMP_SYS(io_uring_setup), SCMP_SYS(keyctl), SCMP_SYS(add_key),
                                 SCMP_SYS(request_key)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    check(filter ? 0 : -ENOMEM);
    refuse_all(filter, SCMP_ACT_ERRNO(ENOSYS), absent, COUNT(absent));
    if (has_namespaces)
        allow_private_families(filter);
    else
        refuse_shared(filter);
    refuse_set_id(filter);
    refuse_if(filter, SCMP_SYS(socketpair), SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    print_program(filter, name);
    seccomp_release(filter);
}

int main(void)
{
    puts("#include \"privilege.h\"");
    print_filter("machine", true);
    print_filter("landlock", false);
    return 0;
}
