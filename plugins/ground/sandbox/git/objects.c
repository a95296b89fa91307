#include "objects.h"
#include <fcntl.h>
#include <unistd.h>

enum {
    UNPACK_LIMIT = 100, /* as git's own: fewer objects are stored loose */
    COPY_BYTES = 1 << 20,
};

static const dsh_names *list(const struct sides *sides, const char *path)
{
    return dsh_disk_list(sides->op, sides->own, path) ?: dsh_op_names(sides->op);
}

static bool is_regular(int root, const char *path)
{
    struct stat info;

    return dsh_disk_stat(root, path, &info) == 0 && S_ISREG(info.st_mode);
}

static int take_pack(const struct sides *sides, int folder, const char *path, bool loose)
{
    DSH_FD(fd) =
        is_regular(folder, path) ? dsh_disk_open_at(folder, path, O_RDONLY | O_NONBLOCK) : -1;
    g_autoptr(GMappedFile) pack = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, false, NULL);

    if (!pack)
        return dsh_op_fail(sides->op, "io", "cannot read the pack %s", path);
    /* Only the kernel reads the mapping, so a command that cuts the file causes no signal. */
    dsh_str bytes = {g_mapped_file_get_contents(pack), g_mapped_file_get_length(pack)};

    return dsh_git_run(sides->checkout,
                       loose ? DSH_LIST("unpack-objects", "-q") : DSH_LIST("index-pack", "--stdin"),
                       .input = bytes, .flags = DSH_GIT_OFFLINE)
               ? 0
               : -1;
}

static int export_packs(const struct sides *sides)
{
    const dsh_names *names = list(sides, "objects/pack");

    DSH_EACH(name, names) {
        if (!g_str_has_prefix(*name, "pack-") || !g_str_has_suffix(*name, ".pack"))
            continue;
        const char *stem = dsh_op_printf(sides->op, "objects/pack/%.*s",
                                         (int)(strlen(*name) - strlen("pack")), *name);

        if (take_pack(sides, sides->own, dsh_op_printf(sides->op, "%spack", stem), false) < 0)
            return -1;
        for (const char *const *end = DSH_LIST("idx", "rev", "bitmap", "pack"); *end; end++)
            file_remove(sides->own, dsh_op_printf(sides->op, "%s%s", stem, *end));
    }
    return 0;
}

/* Git follows links and alternates, so it is shown a folder of ours that has only plain files. */
static bool put_in_quarantine(const struct sides *sides, int quarantine, const char *path)
{
    const char *name;
    DSH_FD(folder) = dsh_disk_open_parent(sides->own, path, &name);

    if (folder_force(quarantine, dsh_path_parent(sides->op, path)) < 0 ||
        (linkat(folder, name, quarantine, path, 0) < 0 &&
         dsh_disk_copy(sides->own, path, quarantine, path) < 0))
        return false;
    return is_regular(quarantine, path) || unlinkat(quarantine, path, 0) < 0;
}

static int export_loose(const struct sides *sides)
{
    dsh_op *op = sides->op;
    const dsh_names *folders = list(sides, "objects");
    dsh_names *paths = dsh_op_names(op);
    int quarantine = dsh_disk_open(op, op->scratch);
    DSH_BUF(ids);

    DSH_EACH(folder, folders) {
        const dsh_names *names = strlen(*folder) == 2
                                     ? list(sides, dsh_op_printf(op, "objects/%s", *folder))
                                     : dsh_op_names(op);

        DSH_EACH(name, names) {
            const char *id = dsh_op_printf(op, "%s%s", *folder, *name);
            const char *path = dsh_op_printf(op, "objects/%s/%s", *folder, *name);

            if (is_object_id(id) && put_in_quarantine(sides, quarantine, path)) {
                dsh_buf_printf(&ids, "%s\n", id);
                dsh_names_add(paths, path);
            }
        }
    }
    if (!paths->len)
        return 0;
    bool few = paths->len < UNPACK_LIMIT;
    /* This pack is only a way over, and is made again after a crash. */
    const char *name = dsh_git_line(dsh_git_run(
        sides->checkout,
        DSH_LIST("-c", "core.fsync=none", "pack-objects", "-q", "--window=0",
                 "--max-pack-size=1024g", few ? "--compression=0" : "--compression=1",
                 dsh_op_printf(op, "%s/new", op->scratch)),
        .input = ids.str,
        .env = DSH_LIST(dsh_op_printf(op, "GIT_OBJECT_DIRECTORY=%s/objects", op->scratch)),
        .flags = DSH_GIT_OFFLINE));

    if (!name || take_pack(sides, quarantine, dsh_op_printf(op, "new-%s.pack", name), few) < 0)
        return -1;
    DSH_EACH(path, paths)
        file_remove(sides->own, *path);
    return 0;
}

/* Returns the SHA-256 of what it has copied, or NULL. */
static const char *copy_hashing(dsh_op *op, int source, int copy)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *bytes = g_malloc(COPY_BYTES);
    ssize_t count;

    while ((count = read(source, bytes, COPY_BYTES)) > 0 &&
           dsh_fd_write(copy, (dsh_str){bytes, (size_t)count}) == 0)
        g_checksum_update(hash, (guchar *)bytes, count);
    return count || fsync(copy) < 0 ? NULL
                                    : dsh_op_copy(op, dsh_str_of(g_checksum_get_string(hash)));
}

static int export_large_file(const struct sides *sides, const char *path, const char *id)
{
    dsh_op *op = sides->op;
    const char *target =
        dsh_op_printf(op, "%s/lfs/objects/%.2s/%.2s/%s", sides->common_dir, id, id + 2, id);
    const char *draft = dsh_op_printf(op, "%s.dshc", target);

    if (g_file_test(target, G_FILE_TEST_EXISTS))
        return file_remove(sides->own, path);
    g_mkdir_with_parents(dsh_path_parent(op, target), 0777);
    DSH_FD(source) = dsh_disk_open_at(sides->own, path, O_RDONLY | O_NONBLOCK);
    DSH_FD(copy) = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    const char *hash = source < 0 || copy < 0 ? NULL : copy_hashing(op, source, copy);
    int result = hash && (!dsh_same(hash, id) || rename(draft, target) == 0)
                     ? file_remove(sides->own, path)
                     : dsh_op_fail_errno(op, "cannot copy the LFS object %s", id);

    unlink(draft);
    return result;
}

static int export_large_files(const struct sides *sides, const char *folder, int depth)
{
    const dsh_names *names = list(sides, folder);

    DSH_EACH(name, names) {
        const char *path = dsh_op_printf(sides->op, "%s/%s", folder, *name);

        if (depth && export_large_files(sides, path, depth - 1) < 0)
            return -1;
        if (!depth && is_object_id(*name) && is_regular(sides->own, path) &&
            export_large_file(sides, path, *name) < 0)
            return -1;
    }
    return 0;
}

int objects_export(const struct sides *sides)
{
    if (export_large_files(sides, "lfs/objects", 2) < 0 || export_packs(sides) < 0)
        return -1;
    return export_loose(sides);
}
