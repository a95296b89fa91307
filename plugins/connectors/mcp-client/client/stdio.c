/* A server that is a child process, with one message on each line. */
#include "client.h"
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10,
    KEPT_STDERR_BYTES = 16 << 10,
};

/* Returns the number of new bytes, or -1 at the end of the stream. */
static ssize_t read_some(int fd, dsh_buf *bytes)
{
    ssize_t count = read(fd, dsh_buf_reserve(bytes, READ_BYTES), READ_BYTES);

    if (count <= 0)
        return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
    dsh_buf_set_len(bytes, bytes->len + (size_t)count);
    return count;
}

static ssize_t read_stderr(struct client *client)
{
    DSH_LOCK(&client->lock);
    dsh_buf *tail = &client->stderr_tail;
    ssize_t count = read_some(client->child->err, tail);

    if (tail->len > KEPT_STDERR_BYTES) {
        memmove(tail->ptr, tail->ptr + tail->len - KEPT_STDERR_BYTES, KEPT_STDERR_BYTES);
        dsh_buf_set_len(tail, KEPT_STDERR_BYTES);
    }
    return count;
}

/* Stderr is always drained, since a server blocks once that pipe is full. */
static void *read_server(void *data)
{
    struct client *client = data;
    struct pollfd streams[] = {{client->child->out, POLLIN, 0},
                               {client->child->err, POLLIN, 0},
                               {client->child->ended, POLLIN, 0},
                               {client->reading->fd(client->reading), POLLIN, 0}};
    DSH_BUF(lines);

    while (TEMP_FAILURE_RETRY(poll(streams, G_N_ELEMENTS(streams), -1)) > 0 &&
           !streams[3].revents) {
        if (streams[1].revents && read_stderr(client) < 0)
            streams[1].fd = -1;
        ssize_t fresh = streams[0].revents ? read_some(streams[0].fd, &lines) : 0;

        if (fresh < 0 || (!fresh && streams[2].revents) ||
            dsh_rpc_take_lines(&lines, (size_t)fresh, client_receive, client, NULL) < 0)
            break;
    }
    read_stderr(client);
    dsh_rpc_set_closed(&client->rpc, true);
    return NULL;
}

static void wipe_text(void *text)
{
    if (text)
        explicit_bzero(text, strlen(text));
    g_free(text);
}

static int list_variables(const struct client *client, GPtrArray *env, dsh_error *err)
{
    const dsh_credentials_v1 *credentials = client->ctx->service(client->ctx, DSH_CREDENTIALS_V1);

    DSH_JSON_EACH(name, dsh_json_get(client->config, "pass_env"))
        if (g_getenv(name->valuestring))
            g_ptr_array_add(env,
                            g_strjoin("=", name->valuestring, g_getenv(name->valuestring), NULL));
    DSH_JSON_EACH(variable, dsh_json_get(client->config, "env"))
        g_ptr_array_add(env, g_strjoin("=", variable->string, variable->valuestring, NULL));
    DSH_JSON_EACH(variable, dsh_json_get(client->config, "env_refs")) {
        DSH_SECRET(secret);

        if (credentials->resolve(credentials, variable->valuestring, &secret, err) < 0)
            return -1;
        g_ptr_array_add(env, g_strjoin("=", variable->string, secret.ptr, NULL));
    }
    g_ptr_array_add(env, NULL);
    return 0;
}

static char *path_from(const struct client *client, const char *path)
{
    return dsh_path_expand(path, client->dir);
}

/* It does not start in the space, where a repository could supply the program that npx runs. */
static int stdio_open(struct client *client, dsh_error *err)
{
    dsh_ctx *ctx = client->ctx;
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);
    const char *command = dsh_json_string(client->config, "command", "");
    g_autofree char *program =
        strchr(command, '/') ? path_from(client, command) : g_strdup(command);
    g_autofree char *cwd = path_from(client, dsh_json_string(client->config, "cwd", "."));
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_autoptr(GPtrArray) env = g_ptr_array_new_with_free_func(wipe_text);

    g_ptr_array_add(argv, program);
    DSH_JSON_EACH(argument, dsh_json_get(client->config, "args"))
        g_ptr_array_add(argv, argument->valuestring);
    g_ptr_array_add(argv, NULL);
    if (list_variables(client, env, err) < 0)
        return -1;
    const dsh_process_spec spec = {
        .argv = (const char *const *)argv->pdata,
        .env = (const char *const *)env->pdata,
        .cwd = cwd,
        .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT | DSH_PROCESS_STDERR,
    };

    client->child = process->start(process, &spec, err);
    if (!client->child && dsh_error_is(err, "program_not_found") && strchr(command, ' '))
        return dsh_fail(err, err->code,
                        "there is no program '%.200s'; give only the program as 'command', and its "
                        "arguments as the list 'args'",
                        command);
    if (!client->child)
        return -1;
    client->reading = client->stopping->child(client->stopping, NULL, 0);
    if (dsh_thread_start(&client->reader, read_server, client, err) == 0)
        return 0;
    g_clear_pointer(&client->reading, dsh_cancel_release);
    return -1;
}

static int stdio_send(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err)
{
    struct client *client = data;
    g_autoptr(dsh_cancel) limit =
        client->reading->child(client->reading, cancel, cancel ? 0 : UNASKED_SEND_MS);
    DSH_LOCK(&client->write_lock);
    DSH_BUF(line);

    dsh_buf_add(&line, message);
    dsh_buf_putc(&line, '\n');
    if (client->child->write(client->child, line.str, limit, err) == 0)
        return 0;
    /* Half a line may have gone out. If the server has died, the reader still gets its
     * last words. */
    if (limit->fired(limit))
        client->reading->fire(client->reading);
    return limit->fired(limit) ? -1 : 0;
}

static void stdio_close(struct client *client)
{
    if (client->reading) {
        client->reading->fire(client->reading);
        pthread_join(client->reader, NULL);
    }
    g_clear_pointer(&client->reading, dsh_cancel_release);
    g_clear_pointer(&client->child, dsh_child_release);
}

const struct transport stdio_transport = {stdio_open, stdio_send, stdio_close};
