/* Where one message ends on a byte stream, and the next begins. */
#include <dshlib/rpc.h>

enum {
    MAX_HEADER_BYTES = 8192
};

void dsh_rpc_frame(const dsh_rpc *rpc, dsh_str message, dsh_buf *bytes)
{
    if (rpc->protocol == DSH_RPC_LSP)
        dsh_buf_printf(bytes, "Content-Length: %zu\r\n\r\n", message.len);
    dsh_buf_add(bytes, message);
    if (rpc->protocol != DSH_RPC_LSP)
        dsh_buf_putc(bytes, '\n');
}

static void drop_start(dsh_buf *bytes, size_t count)
{
    if (!count)
        return;
    memmove(bytes->ptr, bytes->ptr + count, bytes->len - count);
    dsh_buf_set_len(bytes, bytes->len - count);
}

static int fail_too_large(dsh_error *err)
{
    return dsh_fail(err, "too_large", "a message passed the limit of 32 MiB");
}

int dsh_rpc_take_lines(dsh_buf *bytes, size_t fresh, void (*take)(void *data, dsh_str line),
                       void *data, dsh_error *err)
{
    const char *last = fresh ? memrchr(bytes->ptr + bytes->len - fresh, '\n', fresh) : NULL;
    size_t whole = last ? (size_t)(last - bytes->ptr) + 1 : 0;

    for (dsh_str rest = {bytes->ptr, whole}, line; dsh_text_next_line(&rest, &line);)
        if (line.len && !dsh_str_is(line, "\r"))
            take(data, line);
    drop_start(bytes, whole);
    return bytes->len > DSH_RPC_MAX_BYTES ? fail_too_large(err) : 0;
}

static bool read_length(dsh_str header, guint64 *length)
{
    static const char name[] = "content-length:";

    if (header.len < strlen(name) || g_ascii_strncasecmp(header.ptr, name, strlen(name)) != 0)
        return false;
    g_autofree char *value = g_strndup(header.ptr + strlen(name), header.len - strlen(name));

    return g_ascii_string_to_unsigned(g_strstrip(value), 10, 0, G_MAXUINT64, length, NULL);
}

/* Returns 1 if `bytes` start with a whole frame, and 0 if more must come. */
static int find_message(dsh_str bytes, dsh_str *message, dsh_error *err)
{
    dsh_str rest = {bytes.ptr, MIN(bytes.len, MAX_HEADER_BYTES)}, line;
    bool has_length = false, has_header = false;
    guint64 length = 0;

    while (rest.len && memchr(rest.ptr, '\n', rest.len) && dsh_text_next_line(&rest, &line)) {
        const char *body = line.ptr + line.len + 1;
        bool blank = !dsh_text_trim(line).len;

        has_header |= !blank;
        has_length = has_length || read_length(line, &length);
        if (!blank || !has_header)
            continue;
        if (!has_length)
            return dsh_fail(err, "bad_frame", "a message came without a valid Content-Length");
        if (length > DSH_RPC_MAX_BYTES)
            return fail_too_large(err);
        *message = (dsh_str){body, length};
        return length <= (size_t)(bytes.ptr + bytes.len - body);
    }
    if (bytes.len >= MAX_HEADER_BYTES)
        return dsh_fail(err, "bad_frame", "the headers of a message passed the limit of 8 KiB");
    return 0;
}

int dsh_rpc_take(const dsh_rpc *rpc, dsh_buf *bytes, size_t fresh,
                 void (*take)(void *data, dsh_str message), void *data, dsh_error *err)
{
    dsh_str message = {0};
    size_t used = 0;
    int found = 0;

    if (rpc->protocol != DSH_RPC_LSP)
        return dsh_rpc_take_lines(bytes, fresh, take, data, err);
    while (used < bytes->len &&
           (found = find_message((dsh_str){bytes->ptr + used, bytes->len - used}, &message, err)) >
               0) {
        take(data, message);
        used = (size_t)(message.ptr + message.len - bytes->ptr);
    }
    drop_start(bytes, used);
    return MIN(found, 0);
}
