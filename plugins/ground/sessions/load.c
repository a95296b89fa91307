/* Opening a log: the lock, the scan that builds the index, and a torn tail. */
#include "log.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

cJSON *header_parse(dsh_str line, dsh_error *err)
{
    g_autoptr(cJSON) header = dsh_json_parse(line, NULL);
    int64_t version = dsh_json_int(header, "version", -1);

    if (version > LOG_FORMAT)
        dsh_error_set(err, "session_too_new",
                      "it has log format %ld, and this dshc reads up to %d; "
                      "upgrade dshc",
                      version, LOG_FORMAT);
    else if (version < LOG_FORMAT || !dsh_json_string(header, "cwd", NULL))
        dsh_error_set(err, "session_damaged", "not the header of a session");
    else
        return g_steal_pointer(&header);
    return NULL;
}

static int take_header(struct log *log, dsh_str line, dsh_error *err)
{
    g_autoptr(cJSON) header = header_parse(line, err);

    if (!header)
        return -1;
    dsh_buf_add(&log->header, line);
    log->table.header = log->header.str;
    log->root = g_string_chunk_insert_const(log->strings, dsh_json_string(header, "cwd", ""));
    return 0;
}

static int take_line(struct log *log, dsh_str line, bool announce, dsh_error *err)
{
    struct record record;

    if (!log->header.len || !line.len || dsh_str_is(line, "\r")) {
        if (!log->header.len && take_header(log, line, err) < 0)
            return -1;
        log->size += (int64_t)line.len + 1;
        log->lines++;
        return 0;
    }
    if (record_check(line, &record, err) < 0 || log_index(log, &record, line.len + 1, err) < 0)
        return -1;
    if (announce)
        log_announce(log, &record, line);
    return 0;
}

/* Indexes the whole lines that are new, and appends what follows the last of them. */
static int scan(struct log *log, dsh_buf *tail, dsh_error *err)
{
    DSH_CLEANUP(line_reader_clear)
    struct line_reader reader = {.fd = log->read_fd, .offset = log->size};
    bool announce = log->header.len > 0;
    dsh_error why;
    dsh_str line;
    int result;

    while ((result = line_reader_next(&reader, &line, &why)) > 0)
        if ((result = take_line(log, line, announce, &why)) < 0)
            break;
    if (result == 0 && !log->header.len)
        result = dsh_fail(&why, "session_damaged", "the header is missing");
    if (result == 0) {
        dsh_buf_add(tail, line);
        return 0;
    }
    if (!dsh_error_is(&why, "session_damaged"))
        return dsh_fail(err, why.code, "%s: %s", log->table.path, why.message);
    return dsh_fail(err, why.code,
                    "%s:%ld: the log is damaged: %s; `dshc session repair %.8s` "
                    "makes a repaired copy",
                    log->table.path, log->lines + 1, why.message, log->table.id);
}

int log_follow(dsh_session *self, dsh_error *err)
{
    struct log *log = (struct log *)self;
    DSH_LOCK(&log->lock);
    DSH_BUF(tail);

    return log->write_fd < 0 ? scan(log, &tail, err) : 0;
}

static int open_locked(const struct log *log, dsh_error *err)
{
    int fd = open(log->table.path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    struct stat info;

    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &info) == 0) {
        if (info.st_nlink)
            return fd;
        errno = ENOENT; /* deleted by the process that held the lock */
    }
    dsh_fd_close(&fd);
    if (errno == EWOULDBLOCK)
        return dsh_fail(err, "session_busy",
                        "session %.8s is in use by another dshc process; it "
                        "can be read or forked, and continued once that one ends",
                        log->table.id);
    return dsh_fail_errno(err, "cannot open the session log '%s'", log->table.path);
}

/* Where a torn tail goes that follows the log's last whole line. */
static char *torn_path(const struct log *log)
{
    g_autofree char *suffix = g_strdup_printf(".torn-%ld", log->size);

    return directory_path(log->store, log->table.id, suffix);
}

static int set_tail_aside(const struct log *log, int fd, dsh_str tail, dsh_error *err)
{
    g_autofree char *path = torn_path(log);

    if (dsh_file_save(path, tail, err) < 0)
        return -1;
    if (ftruncate(fd, log->size) < 0)
        return dsh_fail_errno(err, "cannot cut the torn end off '%s'", log->table.path);
    dsh_ctx_notice(log->store->ctx,
                   "the log of session %.8s ended in an unfinished record, which "
                   "is now in %s",
                   log->table.id, path);
    return 0;
}

/* 1 if the log's next record was torn, and about to limit the session. It is read where it was
 * set aside, since the process that cut it off may have crashed before it logged the loss. */
static int lost_a_limit(const struct log *log, dsh_error *err)
{
    g_autofree char *path = torn_path(log);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char start[MAX_TYPE_BYTES];
    ssize_t count = fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(fd, start, sizeof start));

    if (count < 0)
        return errno == ENOENT ? 0 : dsh_fail_errno(err, "cannot read '%s'", path);
    for (const char *const *type = DSH_LIST(DSH_EVENT_PERMISSION_PRESET, DSH_EVENT_SETUP_SELECTED,
                                            DSH_EVENT_PLAN_MODE, DSH_EVENT_SESSION_LOST);
         *type; type++)
        if (memmem(start, (size_t)count, *type, strlen(*type)))
            return 1;
    return 0;
}

int log_load(struct log *log, bool write, dsh_error *err)
{
    DSH_LOCK(&log->lock);
    DSH_FD(writer) = -1;
    DSH_BUF(tail);

    if (log->write_fd >= 0)
        return 0;
    if (log->read_fd < 0)
        log->read_fd = open(log->table.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (log->read_fd < 0)
        return dsh_fail_errno(err, "cannot open the session log '%s'", log->table.path);
    if ((write && (writer = open_locked(log, err)) < 0) || scan(log, &tail, err) < 0)
        return -1;
    if (!write)
        return 0;
    if (tail.len && set_tail_aside(log, writer, tail.str, err) < 0)
        return -1;
    int lost = lost_a_limit(log, err);

    if (lost < 0)
        return -1;
    log->write_fd = writer;
    writer = -1;
    if (lost && dsh_session_log(&log->table, err, DSH_EVENT_SESSION_LOST, "{}") < 0)
        return -1;
    return log_repair(&log->table, err);
}
