#include "mend.h"
#include <dshlib.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROW_ID_SIZE = 80,
    START_LIMIT_SECONDS = 20
};

static char *running_row;   /* shared with the child */
static GHashTable *crashed; /* row id -> reason */

static const char *watch_row(const char *id)
{
    g_strlcpy(running_row, id ? id : "", ROW_ID_SIZE);
    alarm(id ? START_LIMIT_SECONDS : 0);
    return id ? g_hash_table_lookup(crashed, id) : NULL;
}

static char *describe_end(int status)
{
    if (WIFEXITED(status))
        return g_strdup_printf("it ended the process with status %d while starting",
                               WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return g_strdup_printf("it did not start within %d seconds", START_LIMIT_SECONDS);
    return g_strdup_printf("it crashed while starting: %s", sigdescr_np(WTERMSIG(status)));
}

void mend_begin(struct host_options *options)
{
    running_row =
        mmap(NULL, ROW_ID_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    crashed = g_hash_table_new(g_str_hash, g_str_equal);
    options->mending = true;
    options->command = NULL;
    options->watch_row = watch_row;
    for (;;) {
        pid_t child = running_row == MAP_FAILED ? -1 : fork();
        int status;

        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            return;
        }
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
            perror("dshc: cannot start a child process");
            _exit(1);
        }
        if (!*running_row || g_hash_table_contains(crashed, running_row))
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
        g_hash_table_insert(crashed, g_strdup(running_row), describe_end(status));
        *running_row = '\0';
    }
}
