/* A preloaded library that counts the write steps of a program and its children, and makes one of
 * them go wrong.
 *
 *   FAULT_TALLY  a file of 8 zero bytes, which ends up holding the count and the first pid
 *   FAULT_MATCH  only steps whose "CALL PATH" matches this glob count
 *   FAULT_AT     the step, from 1
 *   FAULT_KIND   kill: SIGKILL for the first process; crash: for the writer too;
 *                once: ENOSPC; full: ENOSPC from then on; run: FAULT_RUN in a shell, first
 *   FAULT_TAKEN  to lstat, a path that matches this glob exists */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    atomic_int steps, first_pid;
} * tally;

static const char *setting(const char *name)
{
    return getenv(name) ?: "";
}

__attribute__((constructor)) static void attach(void)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, setting("FAULT_TALLY"), O_RDWR), nobody = 0;

    if (fd < 0)
        return;
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    atomic_compare_exchange_strong(&tally->first_pid, &nobody, getpid());
}

static bool is_kind(const char *kind)
{
    return strcmp(setting("FAULT_KIND"), kind) == 0;
}

static void run_script(void)
{
    char *argv[] = {"env", "-u", "LD_PRELOAD", "sh", "-ec", getenv("FAULT_RUN"), NULL};
    int status = 0;
    pid_t child;

    if (posix_spawnp(&child, "env", NULL, NULL, argv, environ) || waitpid(child, &status, 0) < 0 ||
        status)
        abort();
}

static bool fails(const char *call, const char *path)
{
    char step[PATH_MAX + 32];

    snprintf(step, sizeof step, "%s %s", call, path);
    if (!tally || strncmp(path, "/dev/", 5) == 0 || fnmatch(setting("FAULT_MATCH"), step, 0))
        return false;
    long number = ++tally->steps, chosen = strtol(setting("FAULT_AT"), NULL, 10);

    if (number < chosen || (number > chosen && !is_kind("full")))
        return false;
    if (is_kind("run")) {
        run_script();
        return false;
    }
    if (is_kind("kill") || is_kind("crash"))
        kill(tally->first_pid, SIGKILL);
    if (is_kind("crash"))
        raise(SIGKILL);
    errno = ENOSPC;
    return !is_kind("kill");
}

/* Pipes and terminals do not count. */
static bool fails_on(const char *call, int fd)
{
    char link[32], path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && *path == '/' && fails(call, path);
}

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define ARGUMENTS(...) __VA_ARGS__
#define STEP(type, name, test, subject, parameters, arguments)              \
    type name parameters                                                    \
    {                                                                       \
        return test(#name, subject) ? -1 : REAL(name)(ARGUMENTS arguments); \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
STEP(ssize_t, write, fails_on, fd, (int fd, const void *bytes, size_t size), (fd, bytes, size))
STEP(ssize_t, sendfile, fails_on, fd, (int fd, int in, off_t *at, size_t size), (fd, in, at, size))
STEP(int, fsync, fails_on, fd, (int fd), (fd))
STEP(int, fdatasync, fails_on, fd, (int fd), (fd))
STEP(int, syncfs, fails_on, fd, (int fd), (fd))
STEP(int, fchmod, fails_on, fd, (int fd, mode_t mode), (fd, mode))
STEP(int, mkdir, fails, path, (const char *path, mode_t mode), (path, mode))
STEP(int, mkdirat, fails, path, (int at, const char *path, mode_t mode), (at, path, mode))
STEP(int, rmdir, fails, path, (const char *path), (path))
STEP(int, unlink, fails, path, (const char *path), (path))
STEP(int, unlinkat, fails, path, (int at, const char *path, int flags), (at, path, flags))
STEP(int, symlink, fails, to, (const char *text, const char *to), (text, to))
STEP(int, symlinkat, fails, to, (const char *text, int at, const char *to), (text, at, to))
STEP(int, link, fails, to, (const char *from, const char *to), (from, to))
STEP(int, linkat, fails, to, (int a, const char *from, int b, const char *to, int flags),
     (a, from, b, to, flags))
STEP(int, rename, fails, to, (const char *from, const char *to), (from, to))
STEP(int, renameat, fails, to, (int a, const char *from, int b, const char *to), (a, from, b, to))
STEP(int, renameat2, fails, to, (int a, const char *from, int b, const char *to, unsigned flags),
     (a, from, b, to, flags))
/* clang-format on */

int lstat(const char *path, struct stat *info)
{
    return REAL(lstat)(fnmatch(setting("FAULT_TAKEN"), path, 0) == 0 ? "/" : path, info);
}

#define OPEN(name, folder, ...)                                                                    \
    int name(__VA_ARGS__, int flags, ...)                                                          \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, flags);                                                                     \
        mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0;                    \
                                                                                                   \
        va_end(rest);                                                                              \
        return flags & O_CREAT && fails("create", path) ? -1                                       \
                                                        : REAL(openat)(folder, path, flags, mode); \
    }

OPEN(open, AT_FDCWD, const char *path)
OPEN(open64, AT_FDCWD, const char *path)
OPEN(openat, at, int at, const char *path)
OPEN(openat64, at, int at, const char *path)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
