/* Runs one program and outlives all that it starts. As a subreaper it inherits every orphan, so no
 * process leaves the tree by forking twice or by starting a session. */
#include "protocol.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUND_MS = 10,
    GIVE_UP_MS = 3000, /* on a process that we may not signal, or that is stuck in the kernel */
    MAX_FILES = 65536, /* some programs close every possible descriptor, one by one */
};

struct tree {
    pid_t program;
    int socket;
    int signals;
};

static void report(const struct tree *tree, int value)
{
    send(tree->socket, &value, sizeof value, MSG_NOSIGNAL);
}

/* Returns whether any process is left. */
static bool reap(const struct tree *tree)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == tree->program)
            report(tree, status);
    return pid == 0;
}

/* Only our own children: until we reap one, its id and its group's cannot go to a stranger. */
static void signal_children(int signal)
{
    DIR *all = opendir("/proc");

    for (const struct dirent *entry; all && (entry = readdir(all));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t info;

        if (pid <= 0 || waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0)
            continue;
        pid_t group = getpgid(pid);

        kill(group > 1 ? -group : pid, signal);
    }
    if (all)
        closedir(all);
}

static void end_tree(const struct tree *tree)
{
    signal_children(SIGTERM);
    for (int waited = 0; waited < GIVE_UP_MS && reap(tree); waited += ROUND_MS) {
        if (waited >= GRACE_MS)
            signal_children(SIGKILL);
        poll(NULL, 0, ROUND_MS);
    }
}

static void supervise(const struct tree *tree)
{
    while (reap(tree)) {
        struct pollfd watched[] = {{tree->socket, POLLIN, 0}, {tree->signals, POLLIN, 0}};
        struct signalfd_siginfo info;

        poll(watched, 2, -1);
        bool signalled = read(tree->signals, &info, sizeof info) > 0 && info.ssi_signo != SIGCHLD;

        if (watched[0].revents || signalled) {
            end_tree(tree);
            return;
        }
    }
}

static int prepare(struct tree *tree)
{
    struct rlimit files;
    sigset_t handled;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > MAX_FILES)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_FILES, files.rlim_max});
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGHUP);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    /* Above the socket, since all below it are closed, and a wrapper may have left gaps there. */
    tree->signals =
        fcntl(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK), F_DUPFD_CLOEXEC, tree->socket);
    /* Not dumpable, so that a confined program cannot trace us and act through us. */
    if (tree->signals < 0 || fcntl(tree->socket, F_SETFD, FD_CLOEXEC) < 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0)
        return errno;
    return 0;
}

int main(int argc, char **argv)
{
    posix_spawnattr_t attributes;

    if (argc < 4) {
        fputs("dshc-supervisor is started by dshc\n", stderr);
        return 2;
    }
    struct tree tree = {.socket = (int)strtol(argv[1], NULL, 10)};

    spawn_attributes_init(&attributes);
    int failure =
        prepare(&tree) ?: posix_spawn(&tree.program, argv[2], NULL, &attributes, argv + 3, environ);

    report(&tree, failure);
    /* The pipes must close when the program closes them. */
    close_range(0, (unsigned)tree.socket - 1, 0);
    supervise(&tree);
    _exit(0);
}
