/* Serving JSON-RPC lines on the standard streams. */
#include <dshlib/file.h>
#include <dshlib/rpc.h>
#include <dshlib/wait.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10
};

int dsh_rpc_take_stdout(dsh_error *err)
{
    int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

    if (out >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        return out;
    dsh_error_errno(err, "cannot take over the standard output");
    dsh_fd_close(&out);
    return -1;
}

int dsh_rpc_write(dsh_rpc *rpc, int fd, dsh_str message, dsh_error *err)
{
    DSH_BUF(bytes);

    dsh_rpc_frame(rpc, message, &bytes);
    DSH_LOCK(&rpc->write_lock);

    return dsh_fd_write(fd, bytes.str) < 0 ? dsh_fail_errno(err, "cannot reach the client") : 0;
}

/* A message that fails the strict gate is never acted on, but its id still gets the error. */
static void refuse_line(dsh_rpc *rpc, dsh_str line, int code, const char *why)
{
    g_autoptr(cJSON) lenient = cJSON_ParseWithLength(line.ptr, line.len);
    const cJSON *given = dsh_json_get(lenient, "id");
    DSH_BUF(id);

    if (cJSON_IsString(given) || cJSON_IsNumber(given))
        dsh_json_print(&id, given);
    dsh_rpc_refuse(rpc, id.str, code, why);
}

static void take_line(void *rpc, dsh_str line)
{
    dsh_error err;

    if (dsh_json_check(line, &err) < 0)
        refuse_line(rpc, line, DSH_RPC_PARSE_ERROR, err.message);
    else if (!dsh_rpc_feed(rpc, line))
        refuse_line(rpc, line, DSH_RPC_INVALID_REQUEST, "not a JSON-RPC message");
}

int dsh_rpc_serve(dsh_rpc *rpc, dsh_cancel *cancel, dsh_error *err)
{
    DSH_BUF(lines);

    for (ssize_t count = 1; count;) {
        if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, cancel, err) < 0)
            return -1;
        count =
            TEMP_FAILURE_RETRY(read(STDIN_FILENO, dsh_buf_reserve(&lines, READ_BYTES), READ_BYTES));
        if (count < 0)
            return dsh_fail_errno(err, "cannot read the requests");
        dsh_buf_set_len(&lines, lines.len + (size_t)count);
        if (!count)
            dsh_buf_putc(&lines, '\n');
        if (dsh_rpc_take_lines(&lines, (size_t)MAX(count, 1), take_line, rpc, err) < 0)
            return -1;
    }
    return 0;
}
