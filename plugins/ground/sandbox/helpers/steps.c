/* Every path is opened without following a link, and mounted on by its descriptor. So a job that
 * runs meanwhile can make a step fail, but cannot make it land elsewhere. */
#include "steps.h"
#include "privilege.h"
#include "protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct step {
    char kind;
    ino_t inode;
    char *path, *source;
    int held; /* what it reopens, or the empty folder that it has made */
};

static int open_path(const char *path)
{
    struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                           .resolve = RESOLVE_NO_SYMLINKS};

    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static int open_checked(const char *path, ino_t inode, struct stat *info)
{
    int fd = (int)require(open_path(path), "open '%s'", path);

    require(fstat(fd, info), "look at '%s'", path);
    errno = EAGAIN;
    require(inode && info->st_ino != inode ? -1 : 0, "protect '%s', which was just replaced", path);
    return fd;
}

static void restrict_mount(int mount, unsigned flags, uint64_t limits)
{
    struct mount_attr attributes = {.attr_set = limits};

    require(mount_setattr(mount, "", AT_EMPTY_PATH | flags, &attributes, sizeof attributes),
            "restrict a mount");
}

static int copy_tree(const char *path, ino_t inode, uint64_t limits)
{
    struct stat info;
    int source = open_checked(path, inode, &info);
    int copy = (int)require(
        open_tree(source, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE),
        "bind '%s'", path);

    restrict_mount(copy, AT_RECURSIVE, limits);
    close(source);
    return copy;
}

static int new_file_system(const char *type)
{
    int context = (int)require(fsopen(type, FSOPEN_CLOEXEC), "use %s", type);

    require(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0), "create a %s", type);
    int mount =
        (int)require(fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV),
                     "mount a %s", type);

    close(context);
    return mount;
}

static int attach(int mount, const char *path, ino_t inode)
{
    struct stat info;
    int target = open_checked(path, inode, &info);

    require(move_mount(mount, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH),
            "mount on '%s'", path);
    close(target);
    return mount;
}

/* What is missing lies in a folder that an earlier step has emptied, which only we can reach. */
static void make_mount_point(char *path, mode_t type)
{
    char *slash = strrchr(path, '/');

    if (access(path, F_OK) == 0)
        return;
    *slash = '\0';
    make_mount_point(path, S_IFDIR);
    *slash = '/';
    require(S_ISDIR(type) ? mkdir(path, 0700) : mknod(path, S_IFREG | 0600, 0), "create '%s'",
            path);
}

static void reopen(const struct step *step)
{
    struct stat info;

    require(fstat(step->held, &info), "look at '%s'", step->path);
    make_mount_point(step->path, info.st_mode);
    close(attach(step->held, step->path, 0));
}

static void hide(struct step *step)
{
    struct stat info;

    close(open_checked(step->path, step->inode, &info));
    if (S_ISDIR(info.st_mode))
        step->held = attach(new_file_system("tmpfs"), step->path, step->inode);
    else
        close(attach(copy_tree("/dev/null", 0, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV), step->path,
                     step->inode));
}

/* Where the kernel has no overlays, the folder stays read-only. */
static void scratch(const struct step *step)
{
    struct stat info;
    int lower = open_checked(step->path, step->inode, &info);
    int spare = attach(new_file_system("tmpfs"), OWN_SPARE, 0);
    char options[256], target[64];

    snprintf(target, sizeof target, "/proc/self/fd/%d", lower);
    snprintf(options, sizeof options, "lowerdir=%s,upperdir=%s/upper,workdir=%s/work,userxattr",
             target, OWN_SPARE, OWN_SPARE);
    if (mkdirat(spare, "upper", 0755) == 0 && mkdirat(spare, "work", 0700) == 0)
        mount("overlay", target, "overlay", MS_NOSUID | MS_NODEV, options);
    close(spare);
    close(lower);
}

static void take(struct step *step)
{
    uint64_t limits =
        step->kind == STEP_FREEZE || step->kind == STEP_BIND_READ ? MOUNT_ATTR_RDONLY : 0;

    if (step->kind == STEP_HIDE)
        hide(step);
    else if (step->kind == STEP_SCRATCH)
        scratch(step);
    else if (step->held >= 0)
        reopen(step);
    else if (*step->source)
        close(attach(copy_tree(step->source, 0, limits), step->path, step->inode));
    else
        close(attach(copy_tree(step->path, step->inode, limits), step->path, step->inode));
}

static char *next_field(char **at)
{
    char *field = *at;

    *at += strlen(field) + 1;
    return field;
}

static size_t parse(char *at, const char *end, struct step *steps)
{
    size_t count = 0;

    for (; at < end; count++) {
        struct step *step = &steps[count];

        step->kind = *next_field(&at);
        step->inode = strtoull(next_field(&at), NULL, 10);
        step->path = next_field(&at);
        step->source = next_field(&at);
        step->held = -1;
        if (step->kind == STEP_REOPEN_READ || step->kind == STEP_REOPEN_WRITE)
            step->held = copy_tree(step->path, step->inode,
                                   step->kind == STEP_REOPEN_READ ? MOUNT_ATTR_RDONLY : 0);
    }
    return count;
}

void steps_take(int file)
{
    enum {
        SHORTEST_STEP = sizeof "p\0"
                               "0\0"
                               "/\0"
    };
    size_t size = (size_t)require(lseek(file, 0, SEEK_END), "read the steps");
    char *text = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    struct step *steps = calloc(size / SHORTEST_STEP + 1, sizeof *steps);

    if (text == MAP_FAILED || !steps)
        _exit((int)require(-1, "read the steps"));
    size_t count = parse(text, text + size, steps);

    for (size_t i = 0; i < count; i++)
        take(&steps[i]);
    for (size_t i = 0; i < count; i++)
        if (steps[i].kind == STEP_HIDE && steps[i].held >= 0)
            restrict_mount(steps[i].held, 0, MOUNT_ATTR_RDONLY);
    free(steps);
    close(file);
}

void steps_replace_proc(void)
{
    static const char *const kernel_files[] = {
        "/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs", "/proc/acpi"};
    /* The kernel gives a user namespace a new one only while it can see an old one. */
    int own = new_file_system("proc");

    require(umount2("/proc", MNT_DETACH), "leave the host's /proc");
    close(attach(own, "/proc", 0));
    /* Root can write these without any capability. */
    for (size_t i = 0; i < sizeof kernel_files / sizeof *kernel_files; i++) {
        struct stat info;

        if (stat(kernel_files[i], &info) == 0 && info.st_uid == geteuid())
            close(attach(copy_tree(kernel_files[i], 0, MOUNT_ATTR_RDONLY), kernel_files[i], 0));
    }
}
