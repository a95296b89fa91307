/* A mirror on disk: a pack that only grows, and an index that may lag behind it. Several processes
 * can share the two, each with its own idea of the space. */
#include "mirror.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#define PACK "pack"
#define INDEX "index"

enum {
    MIRROR_FORMAT = 1,
    MAX_INDEX_BYTES = 1 << 30,
    BYTES_WORTH_SAVING = 1 << 20,
    TOLERATED_WASTE = 32 << 20,
};

/* An index is this, and then each folder with its entries, all as they are in memory, each followed
 * by its name. Its last eight bytes are a checksum. */
struct header {
    int64_t format, pack_size;
    uint64_t hidden;
    char pack_id[DSH_UUID_SIZE + 3]; /* a pack starts with it */
};

static void folder_free(void *folder)
{
    g_free(((struct folder *)folder)->items);
    g_free(folder);
}

struct folder *mirror_add_folder(struct mirror *mirror, const char *path)
{
    struct folder *folder = g_new0(struct folder, 1);

    folder->path = g_string_chunk_insert(mirror->names, path);
    g_hash_table_replace(mirror->folders, (char *)folder->path, folder);
    return folder;
}

static struct header header_of(const struct mirror *mirror)
{
    struct header header = {MIRROR_FORMAT, mirror->pack_size,
                            XXH3_64bits(mirror->hidden, strlen(mirror->hidden)), ""};

    if (pread(mirror->pack, header.pack_id, DSH_UUID_SIZE, 0) != DSH_UUID_SIZE)
        header.format = 0;
    return header;
}

static void add_named(dsh_buf *index, const void *thing, size_t size, const char *name)
{
    dsh_buf_add(index, (dsh_str){thing, size});
    dsh_git_add_field(index, name);
}

void mirror_save(struct mirror *mirror)
{
    if (mirror->unsaved_bytes < BYTES_WORTH_SAVING)
        return;
    struct header header = header_of(mirror);
    char draft[DSH_UUID_SIZE];
    GHashTableIter each;
    void *value;
    DSH_BUF(index);

    dsh_buf_add(&index, (dsh_str){(char *)&header, sizeof header});
    for (g_hash_table_iter_init(&each, mirror->folders);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const struct folder *folder = value;

        add_named(&index, folder, sizeof *folder, folder->path);
        DSH_EACH(entry, folder)
            add_named(&index, entry, sizeof *entry, entry->name);
    }
    uint64_t checksum = XXH3_64bits(index.ptr, index.len);

    dsh_buf_add(&index, (dsh_str){(char *)&checksum, sizeof checksum});
    dsh_uuid(draft);
    DSH_FD(fd) = openat(mirror->folder, draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (fd < 0 || dsh_fd_write(fd, index.str) < 0 ||
        renameat(mirror->folder, draft, mirror->folder, INDEX) < 0)
        unlinkat(mirror->folder, draft, 0);
    mirror->unsaved_bytes = 0;
}

/* Returns its name; NULL at the end. */
static const char *take_named(dsh_str *rest, void *thing, size_t size)
{
    if (rest->len <= size)
        return NULL;
    memcpy(thing, rest->ptr, size);
    *rest = (dsh_str){rest->ptr + size, rest->len - size};
    return dsh_git_next_field(rest);
}

/* A pack that is shorter than its index says has met a power cut. */
static bool index_fits(const struct mirror *mirror, dsh_str index)
{
    struct header stored, wanted = header_of(mirror);
    uint64_t checksum;

    if (index.len < sizeof stored + sizeof checksum)
        return false;
    memcpy(&stored, index.ptr, sizeof stored);
    memcpy(&checksum, index.ptr + index.len - sizeof checksum, sizeof checksum);
    wanted.pack_size = MIN(wanted.pack_size, stored.pack_size);
    return memcmp(&stored, &wanted, sizeof stored) == 0 &&
           checksum == XXH3_64bits(index.ptr, index.len - sizeof checksum);
}

static bool load(struct mirror *mirror)
{
    DSH_FD(fd) = openat(mirror->folder, INDEX, O_RDONLY | O_CLOEXEC);
    struct folder stored;
    struct entry entry;
    DSH_BUF(index);

    mirror->pack = openat(mirror->folder, PACK, O_RDWR | O_APPEND | O_CLOEXEC);
    mirror->pack_size = lseek(mirror->pack, 0, SEEK_END);
    if (fd < 0 || mirror->pack < 0 || dsh_fd_read(fd, MAX_INDEX_BYTES, &index) < 0 ||
        !index_fits(mirror, index.str))
        return false;
    dsh_str rest = {index.ptr + sizeof(struct header), index.len - sizeof(struct header)};

    for (const char *path, *name; (path = take_named(&rest, &stored, sizeof stored));) {
        struct folder *folder = mirror_add_folder(mirror, path);

        folder->stamp = stored.stamp;
        while (folder->len < stored.len && (name = take_named(&rest, &entry, sizeof entry))) {
            entry.name = g_string_chunk_insert(mirror->names, name);
            mirror->has_rules |= dsh_same(name, ".gitignore");
            DSH_PUSH(folder, entry);
        }
        mirror->count += folder->len;
    }
    return true;
}

bool mirror_is_wasteful(const struct mirror *mirror)
{
    int64_t live = 0;
    GHashTableIter each;
    void *folder;

    if (mirror->pack_size < TOLERATED_WASTE)
        return false;
    for (g_hash_table_iter_init(&each, mirror->folders);
         g_hash_table_iter_next(&each, NULL, &folder);)
        DSH_EACH(entry, (struct folder *)folder)
            live += entry->version.offset == NOT_KEPT ? 0 : entry->version.size;
    return mirror->pack_size >
           MIN(2 * live + TOLERATED_WASTE, (live + mirror->max_bytes) / 2 + TOLERATED_WASTE);
}

/* Another process may go on with the old pack, which it has open. */
static int start_afresh(struct mirror *mirror, dsh_op *op)
{
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    g_hash_table_remove_all(mirror->folders);
    mirror_add_folder(mirror, ".");
    mirror->count = 0;
    mirror->pack_size = sizeof id;
    mirror->unsaved_bytes = BYTES_WORTH_SAVING;
    dsh_fd_close(&mirror->pack);
    mirror->pack = openat(mirror->folder, id, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (mirror->pack >= 0 && dsh_fd_write(mirror->pack, (dsh_str){id, sizeof id}) == 0 &&
        renameat(mirror->folder, id, mirror->folder, PACK) == 0)
        return 0;
    dsh_error_errno(op->err, "cannot write in '%s'", mirror->place);
    unlinkat(mirror->folder, id, 0);
    return -1;
}

/* A link in HOME/checkpoints says where the space's mirror is. */
static int take_over(struct mirror *mirror, dsh_op *op, const char *store)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, mirror->root, -1);
    const char *link = dsh_op_printf(op, "%s/checkpoints/%.24s.mirror", op->ctx->home, key);
    g_autofree char *earlier = g_file_read_link(link, NULL);

    mirror->place = g_strdup_printf("%s/%s", store, basename(link));
    if (!dsh_same(earlier, mirror->place)) {
        if (earlier)
            rename(earlier, mirror->place);
        unlink(link);
        if (g_mkdir_with_parents(dsh_path_parent(op, link), 0700) < 0 ||
            (symlink(mirror->place, link) < 0 && errno != EEXIST))
            return dsh_op_fail_errno(op, "cannot create '%s'", link);
    }
    mkdir(mirror->place, 0700);
    mirror->folder = open(mirror->place, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return mirror->folder < 0 ? dsh_op_fail_errno(op, "cannot open '%s'", mirror->place) : 0;
}

/* A copy of the space must not be what fills the disk. */
static void leave_room(struct mirror *mirror)
{
    struct statvfs disk;

    if (fstatvfs(mirror->pack, &disk) == 0 && disk.f_blocks)
        mirror->max_bytes = MIN(mirror->max_bytes,
                                mirror->pack_size + (int64_t)(disk.f_bavail * disk.f_frsize / 2));
}

struct mirror *mirror_open(dsh_op *op, const char *store, const char *root, const char *hidden,
                           int64_t max_bytes)
{
    struct mirror *mirror = g_new(struct mirror, 1);

    *mirror = (struct mirror){
        g_strdup(root),
        NULL,
        g_strdup(hidden),
        max_bytes,
        .folder = -1,
        .pack = -1,
        .watcher = -1,
        .watched = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
        .names = g_string_chunk_new(1 << 16),
        .folders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, folder_free)};
    if (take_over(mirror, op, store) == 0 &&
        ((load(mirror) && !mirror_is_wasteful(mirror)) || start_afresh(mirror, op) == 0)) {
        leave_room(mirror);
        return mirror;
    }
    mirror_free(mirror);
    return NULL;
}

void mirror_free(struct mirror *mirror)
{
    g_hash_table_unref(mirror->folders);
    g_hash_table_unref(mirror->watched);
    dsh_fd_close(&mirror->watcher);
    g_string_chunk_free(mirror->names);
    dsh_fd_close(&mirror->folder);
    dsh_fd_close(&mirror->pack);
    g_free(mirror->root);
    g_free(mirror->place);
    g_free(mirror->hidden);
    g_free(mirror);
}
