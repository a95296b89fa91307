/* The folder of logs. Nothing here reads past a log's header. */
#include "log.h"
#include <dirent.h>
#include <dsh/spaces.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_SUFFIX ".jsonl"
/* A link to the root of a session that has moved, so that finding it needs no reading. */
#define ROOT_SUFFIX ".root"

enum {
    ID_LENGTH = DSH_UUID_SIZE - 1
};

struct listed {
    char id[DSH_UUID_SIZE];
    int64_t updated_ns, bytes;
};

char *directory_path(const struct store *store, const char *id, const char *suffix)
{
    return g_strconcat(store->dir, "/", id, suffix, NULL);
}

static int newest_first(const void *first, const void *second)
{
    const struct listed *a = first, *b = second;

    return (a->updated_ns < b->updated_ns) - (a->updated_ns > b->updated_ns);
}

static GArray *find_logs(const struct store *store, const char *prefix)
{
    GArray *found = g_array_new(false, false, sizeof(struct listed));
    DIR *dir = opendir(store->dir);

    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        const char *name = entry->d_name;
        struct listed log;
        struct stat info;

        if (strlen(name) != ID_LENGTH + strlen(LOG_SUFFIX) || !g_str_has_suffix(name, LOG_SUFFIX) ||
            !g_str_has_prefix(name, prefix) || fstatat(dirfd(dir), name, &info, 0) < 0 ||
            !S_ISREG(info.st_mode))
            continue;
        g_strlcpy(log.id, name, sizeof log.id);
        log.updated_ns = info.st_mtim.tv_sec * 1000000000 + info.st_mtim.tv_nsec;
        log.bytes = info.st_size;
        g_array_append_val(found, log);
    }
    if (dir)
        closedir(dir);
    g_array_sort(found, newest_first);
    return found;
}

char *directory_resolve(const struct store *store, const char *prefix, dsh_error *err)
{
    g_autofree char *wanted = g_strstrip(g_ascii_strdown(prefix, -1));
    g_autofree char *path = directory_path(store, wanted, LOG_SUFFIX);

    if (g_uuid_string_is_valid(wanted) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&wanted);
    g_autoptr(GArray) found = find_logs(store, wanted);
    const struct listed *logs = (struct listed *)found->data;

    if (!*wanted || !found->len)
        dsh_error_set(err, "session_not_found",
                      "no session has the id '%s'; `dshc session list` "
                      "shows them",
                      prefix);
    else if (found->len > 1)
        dsh_error_set(err, "session_not_found",
                      "'%s' starts %u ids, such as %s and %s; give more of "
                      "it",
                      prefix, found->len, logs[0].id, logs[1].id);
    else
        return g_strdup(logs[0].id);
    return NULL;
}

void directory_list(const dsh_sessions_v1 *self, dsh_buf *json)
{
    g_autoptr(GArray) found = find_logs((const struct store *)self, "");

    dsh_jsonf(json, "[");
    for (guint i = 0; i < found->len; i++) {
        const struct listed *log = &g_array_index(found, struct listed, i);

        dsh_jsonf(json, "{'id':%s,'updatedAt':%ld,'bytes':%ld}", log->id, log->updated_ns / 1000000,
                  log->bytes);
    }
    dsh_jsonf(json, "]");
}

void directory_note_root(const struct store *store, const char *id, const char *root)
{
    g_autofree char *path = directory_path(store, id, ROOT_SUFFIX);

    unlink(path);
    if (symlink(root, path) < 0)
        dsh_ctx_notice(store->ctx, "cannot write %s, so --continue may miss this session", path);
}

static bool user_started_in(const struct store *store, const char *id, const char *root)
{
    g_autofree char *path = directory_path(store, id, LOG_SUFFIX);
    g_autofree char *link = directory_path(store, id, ROOT_SUFFIX);
    g_autofree char *moved_to = g_file_read_link(link, NULL);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);
    char start[2 * PATH_MAX];
    ssize_t count = fd < 0 ? -1 : read(fd, start, sizeof start);
    dsh_str rest = {start, MAX(count, 0)}, line = rest;

    dsh_text_next_line(&rest, &line);
    g_autoptr(cJSON) header = dsh_json_parse(line, NULL);

    /* An empty one has lost nothing, and one that is gone has just been deleted. */
    if (!header && count > 0)
        dsh_ctx_notice(store->ctx,
                       "session %.8s is passed over, since its folder cannot be read from its "
                       "damaged log; `dshc session repair %.8s` makes a repaired copy",
                       id, id);
    return header && !dsh_same(dsh_json_string(header, "origin", NULL), "subagent") &&
           dsh_same(moved_to ?: dsh_json_string(header, "cwd", NULL), root);
}

bool directory_newest(const dsh_sessions_v1 *self, const char *root, dsh_buf *id)
{
    const struct store *store = (const struct store *)self;
    g_autoptr(GArray) found = find_logs(store, "");

    for (guint i = 0; i < found->len; i++) {
        const char *candidate = g_array_index(found, struct listed, i).id;

        if (user_started_in(store, candidate, root)) {
            dsh_buf_puts(id, candidate);
            return true;
        }
    }
    return false;
}

static void remove_files(const char *folder, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path =
            g_str_has_prefix(name, prefix) ? g_build_filename(folder, name, NULL) : NULL;

        if (path)
            dsh_dir_remove(path, NULL);
    }
}

int directory_remove(const dsh_sessions_v1 *self, const char *prefix, dsh_error *err)
{
    const struct store *store = (const struct store *)self;
    g_autofree char *id = directory_resolve(store, prefix, err);

    if (!id)
        return -1;
    g_autofree char *path = directory_path(store, id, LOG_SUFFIX);
    g_autofree char *spill = g_build_filename(store->ctx->home, DSH_SPILL_DIR, id, NULL);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);

    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return dsh_fail(err, "session_busy", "session %.8s is in use; stop it first", id);
    if (unlink(path) < 0)
        return dsh_fail_errno(err, "cannot delete '%s'", path);
    remove_files(store->dir, id);
    remove_files(spill, "");
    rmdir(spill);
    return 0;
}
