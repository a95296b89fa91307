/* dshc-confine RULESET PATH ARGV...
 *
 * Applies the Landlock ruleset whose descriptor is RULESET, and becomes the program. */
#include "privilege.h"
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("dshc-confine is started by dshc\n", stderr);
        return 2;
    }
    int ruleset = number_of(argv[1]);

    drop_privileges();
    require(syscall(SYS_landlock_restrict_self, ruleset, 0), "apply Landlock");
    close(ruleset);
    load_filter(&landlock_filter);
    require(execv(argv[2], argv + 3), "run '%s'", argv[2]);
}
