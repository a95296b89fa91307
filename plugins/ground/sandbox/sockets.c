#include "sockets.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MAX_TABLE_BYTES = 64 << 20,
    KERNEL_MINOR_BITS = 20,
};

/* Connecting a datagram socket sends nothing, so whoever listens never learns of it. A dead socket
 * stays in view, where the next server can replace it. */
static bool is_live(const char *path)
{
    DSH_FD(file) = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    DSH_FD(probe) = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat info;

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    return fstat(file, &info) == 0 && S_ISSOCK(info.st_mode) &&
           (connect(probe, (struct sockaddr *)&address, sizeof address) == 0 ||
            errno != ECONNREFUSED);
}

static void add_if_open(GPtrArray *paths, const struct plan *plan, const char *path)
{
    if (path && plan_mode(plan, path) != MODE_HIDDEN && is_live(path))
        g_ptr_array_add(paths, g_strdup(path));
}

static void add_hosts(GPtrArray *paths, const struct plan *plan)
{
    DSH_FD(table) = open("/proc/self/net/unix", O_RDONLY | O_CLOEXEC);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DSH_BUF(text);

    dsh_fd_read(table, MAX_TABLE_BYTES, &text);
    for (const char *at = text.ptr; (at = strstr(at, " /"));) {
        char *name = g_strndup(at + 1, strcspn(at + 1, "\n"));

        at += 1 + strlen(name);
        g_autofree char *real = g_hash_table_add(seen, name) ? realpath(name, NULL) : NULL;

        add_if_open(paths, plan, real);
    }
}

static void add_files(GArray *files, struct nlmsghdr *message)
{
    struct rtattr *member = (struct rtattr *)((struct unix_diag_msg *)NLMSG_DATA(message) + 1);
    int left = (int)(message->nlmsg_len - NLMSG_LENGTH(sizeof(struct unix_diag_msg)));

    for (; RTA_OK(member, left); member = RTA_NEXT(member, left))
        if (member->rta_type == UNIX_DIAG_VFS)
            g_array_append_vals(files, RTA_DATA(member), 1);
}

/* The files that the machine's own sockets are bound to; NULL if the kernel does not say. A name
 * would prove nothing, since a command can bind any relative one. */
static GArray *list_own(struct keeper *keeper)
{
    const struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
                 {.sdiag_family = AF_UNIX, .udiag_states = ~0U, .udiag_show = UDIAG_SHOW_VFS}};
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct unix_diag_vfs));
    _Alignas(struct nlmsghdr) char bytes[16 << 10];

    if (!keeper)
        return g_steal_pointer(&files);
    DSH_FD(kernel) = keeper_socket(keeper, AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG);

    if (send(kernel, &request, sizeof request, 0) < 0)
        return NULL;
    for (ssize_t left; (left = recv(kernel, bytes, sizeof bytes, 0)) > 0;) {
        for (struct nlmsghdr *message = (struct nlmsghdr *)bytes; NLMSG_OK(message, left);
             message = NLMSG_NEXT(message, left)) {
            if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return message->nlmsg_type == NLMSG_DONE ? g_steal_pointer(&files) : NULL;
            add_files(files, message);
        }
    }
    return NULL;
}

/* These show a device of their own making, which the kernel's answer never has. */
static bool is_layered(const char *path)
{
    struct statfs info;

    return statfs(path, &info) == 0 &&
           (info.f_type == BTRFS_SUPER_MAGIC || info.f_type == OVERLAYFS_SUPER_MAGIC);
}

static bool is_own(const GArray *files, const char *path)
{
    struct stat info;

    for (guint i = 0; files && lstat(path, &info) == 0 && i < files->len; i++) {
        const struct unix_diag_vfs *file = &g_array_index(files, struct unix_diag_vfs, i);
        dev_t device = makedev(file->udiag_vfs_dev >> KERNEL_MINOR_BITS,
                               file->udiag_vfs_dev & ((1U << KERNEL_MINOR_BITS) - 1));

        if (file->udiag_vfs_ino == (uint32_t)info.st_ino &&
            (device == info.st_dev || (!major(device) && !major(info.st_dev) && is_layered(path))))
            return true;
    }
    return false;
}

bool sockets_hide(struct plan *plan, const GPtrArray *found, struct keeper *keeper)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    add_hosts(paths, plan);
    for (guint i = 0; i < found->len; i++)
        add_if_open(paths, plan, found->pdata[i]);
    if (!paths->len)
        return true;
    g_autoptr(GArray) own = list_own(keeper);

    /* One of ours may have closed since the first look. */
    for (guint i = 0; i < paths->len; i++)
        if (!is_own(own, paths->pdata[i]) && is_live(paths->pdata[i]))
            plan_add(plan, paths->pdata[i], MODE_HIDDEN);
    return own != NULL;
}
