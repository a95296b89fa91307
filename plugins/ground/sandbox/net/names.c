#include "names.h"

enum {
    TLS_HANDSHAKE = 22,
    CLIENT_HELLO = 1,
    VERSION_BYTES = 2,
    RANDOM_BYTES = 32,
    SERVER_NAME = 0,
    MAX_HELLO_BYTES = 64 << 10,
};

/* Each of these leaves `rest` NULL once it has run short. */
static dsh_str take(dsh_str *rest, size_t count)
{
    dsh_str taken = {rest->ptr, count};

    if (!rest->ptr || rest->len < count)
        return *rest = (dsh_str){NULL, 0};
    *rest = (dsh_str){rest->ptr + count, rest->len - count};
    return taken;
}

static size_t take_number(dsh_str *rest, size_t width)
{
    dsh_str bytes = take(rest, width);
    size_t number = 0;

    for (size_t i = 0; i < bytes.len; i++)
        number = number << 8 | (unsigned char)bytes.ptr[i];
    return number;
}

static dsh_str take_counted(dsh_str *rest, size_t width)
{
    return take(rest, take_number(rest, width));
}

bool names_is_tls(dsh_str bytes)
{
    return bytes.len && *bytes.ptr == TLS_HANDSHAKE;
}

static int read_hello(dsh_str hello, dsh_buf *name)
{
    int names = 0;

    take(&hello, VERSION_BYTES + RANDOM_BYTES);
    take_counted(&hello, 1); /* the session */
    take_counted(&hello, 2); /* the ciphers */
    take_counted(&hello, 1); /* the compressions */
    dsh_str extensions = hello.ptr && !hello.len ? hello : take_counted(&hello, 2);

    while (extensions.len) {
        bool is_name = take_number(&extensions, 2) == SERVER_NAME;
        dsh_str body = take_counted(&extensions, 2);

        if (!is_name)
            continue;
        dsh_str list = take_counted(&body, 2);

        take(&list, 1); /* the kind of name */
        dsh_str text = take_counted(&list, 2);

        if (!text.ptr || list.len || names++ || memchr(text.ptr, 0, text.len))
            return -1;
        dsh_buf_add(name, text);
    }
    return extensions.ptr ? 1 : -1;
}

/* A hello may be spread over several records. */
int names_of_hello(dsh_str bytes, dsh_buf *name)
{
    DSH_BUF(joined);

    if (bytes.len > MAX_HELLO_BYTES * 2)
        return -1;
    while (bytes.len) {
        bool is_handshake = names_is_tls(bytes);

        take(&bytes, 1 + VERSION_BYTES);
        dsh_str fragment = take_counted(&bytes, 2);

        if (!is_handshake || !fragment.ptr)
            return is_handshake ? 0 : -1;
        dsh_buf_add(&joined, fragment);
        dsh_str message = joined.str;
        size_t type = take_number(&message, 1);
        dsh_str hello = take_counted(&message, 3);

        if (hello.ptr)
            return type == CLIENT_HELLO ? read_hello(hello, name) : -1;
    }
    return 0;
}

char *names_of_request(dsh_str head)
{
    g_autofree char *host = NULL;

    for (dsh_str line; dsh_text_next_line(&head, &line);) {
        if (line.len < strlen("host:") ||
            g_ascii_strncasecmp(line.ptr, "host:", strlen("host:")) != 0)
            continue;
        if (host)
            return NULL;
        host = g_strstrip(g_strndup(line.ptr + strlen("host:"), line.len - strlen("host:")));
    }
    return g_steal_pointer(&host);
}
