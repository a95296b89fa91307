/* dshc-enter FIRST CWD PATH ARGV...
 *
 * Runs a program as the first process of a new PID namespace, in a machine, on its own copy of a
 * view. From FIRST on, the descriptors are the steps, the view's mounts and the machine. */
#include "privilege.h"
#include "steps.h"
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("dshc-enter is started by dshc\n", stderr);
        return 2;
    }
    int steps = number_of(argv[1]), view = steps + 1;
    unsigned user = geteuid(), group = getegid();

    join_machine(view + 1);
    require(setns(view, CLONE_NEWNS), "join the mounts");
    close(view);
    require(unshare(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC), "create namespaces");
    pid_t first = (pid_t)require(fork(), "start a process");

    if (first) {
        /* The pipes must close when the program closes them. */
        close_range(0, ~0U, 0);
        waitpid(first, NULL, 0);
        _exit(0);
    }
    /* A mount that the user makes later would be writable here. */
    require(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "keep the mounts private");
    steps_replace_proc();
    steps_take(steps);
    /* The user again, and without any say over the namespaces above. */
    if (user != 0)
        become(user, group, 0);
    require(chdir(argv[2]), "work in '%s'", argv[2]);
    drop_privileges();
    load_filter(&machine_filter);
    require(execv(argv[3], argv + 3), "run '%s'", argv[3]);
}
