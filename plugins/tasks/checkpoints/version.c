#include "version.h"
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

bool version_same_bytes(const struct version *a, const struct version *b)
{
    return (a->mode & S_IFMT) == (b->mode & S_IFMT) && a->size == b->size &&
           a->hash[0] == b->hash[0] && a->hash[1] == b->hash[1];
}

bool version_same(const struct version *a, const struct version *b)
{
    return a->mode == b->mode && version_same_bytes(a, b);
}

struct version version_of(uint32_t mode, dsh_str bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.ptr, bytes.len);

    return (struct version){mode, .size = (int64_t)bytes.len, .hash = {hash.low64, hash.high64}};
}

struct version version_unread(const struct stat *info)
{
    return (struct version){
        info->st_mode, .size = info->st_size, .offset = NOT_KEPT,
        .hash = {info->st_ino, info->st_ctim.tv_sec * 1000000000 + info->st_ctim.tv_nsec}};
}

static bool read_bytes(int root, const char *path, const struct stat *info, dsh_buf *bytes)
{
    if (S_ISLNK(info->st_mode)) {
        ssize_t length = dsh_disk_read_link(root, path, dsh_buf_reserve(bytes, PATH_MAX));

        dsh_buf_set_len(bytes, MAX(length, 0));
        return length > 0;
    }
    if (!S_ISREG(info->st_mode) || info->st_size > MAX_FILE_BYTES)
        return false;
    DSH_FD(fd) = dsh_disk_open_at(root, path, O_RDONLY | O_NONBLOCK);

    return fd >= 0 && dsh_fd_read(fd, MAX_FILE_BYTES, bytes) == 0;
}

struct version version_read(int root, const char *path, const struct stat *info, dsh_buf *bytes)
{
    if (!info->st_mode || S_ISDIR(info->st_mode))
        return (struct version){.mode = info->st_mode};
    return read_bytes(root, path, info, bytes) ? version_of(info->st_mode, bytes->str)
                                               : version_unread(info);
}

bool version_fetch(const struct version *version, int pack, dsh_buf *bytes)
{
    if (version->offset < 0 || version->size < 0 || version->size > MAX_FILE_BYTES)
        return false;
    size_t size = (size_t)version->size;
    char *room = dsh_buf_reserve(bytes, size);

    if (size && pread(pack, room, size, version->offset) != version->size)
        return false;
    dsh_buf_set_len(bytes, size);
    struct version found = version_of(version->mode, bytes->str);

    return version_same(&found, version);
}

static const char *encode(dsh_op *op, const struct version *version)
{
    if (!version->mode)
        return "";
    return dsh_op_printf(op, "%o %" PRId64 " %" PRIx64 " %" PRIx64 " %d %" PRId64, version->mode,
                         version->size, version->hash[0], version->hash[1], version->pack,
                         version->offset);
}

static struct version decode(const cJSON *text)
{
    char *rest = cJSON_GetStringValue(text) ?: "";
    struct version version = {.mode = (uint32_t)g_ascii_strtoull(rest, &rest, 8)};

    version.size = g_ascii_strtoll(rest, &rest, 10);
    version.hash[0] = g_ascii_strtoull(rest, &rest, 16);
    version.hash[1] = g_ascii_strtoull(rest, &rest, 16);
    version.pack = (int32_t)g_ascii_strtoll(rest, &rest, 10);
    version.offset = g_ascii_strtoll(rest, &rest, 10);
    return version;
}

void changes_write(dsh_op *op, const struct changes *changes, dsh_buf *json)
{
    dsh_jsonf(json, "[");
    DSH_EACH(change, changes) {
        dsh_jsonf(json, "[%s,%s,%s", dsh_path_encode(op, change->path), encode(op, &change->before),
                  encode(op, &change->after));
        if (change->is_move)
            dsh_jsonf(json, "'moved'");
        dsh_jsonf(json, "]");
    }
    dsh_jsonf(json, "]");
}

void changes_read(dsh_op *op, const cJSON *json, struct changes *changes)
{
    DSH_JSON_EACH(item, json) {
        const char *path =
            dsh_path_decode(op, cJSON_GetStringValue(cJSON_GetArrayItem(item, 0)) ?: "");

        if (dsh_path_stays_inside(path))
            DSH_PUSH(changes, (struct change){path, decode(cJSON_GetArrayItem(item, 1)),
                                              decode(cJSON_GetArrayItem(item, 2)),
                                              .is_move = cJSON_GetArrayItem(item, 3) != NULL});
    }
}
