#include <dshlib/text.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 128
};

void dsh_buf_free(dsh_buf *buf)
{
    if (buf->cap)
        free(buf->ptr);
    *buf = (dsh_buf){.str = {"", 0}};
}

void dsh_buf_wipe(dsh_buf *buf)
{
    if (buf->cap)
        explicit_bzero(buf->ptr, buf->cap);
    dsh_buf_free(buf);
}

bool dsh_buf_try_reserve(dsh_buf *buf, size_t more)
{
    size_t needed = buf->len + more + 1;

    if (needed <= buf->cap)
        return true;
    size_t cap = MAX(MAX(needed, buf->cap * 2), (size_t)FIRST_CAPACITY);
    char *grown = realloc(buf->cap ? buf->ptr : NULL, cap);

    if (!grown)
        return false;
    buf->ptr = grown;
    buf->cap = cap;
    buf->ptr[buf->len] = '\0';
    return true;
}

char *dsh_buf_reserve(dsh_buf *buf, size_t more)
{
    if (!dsh_buf_try_reserve(buf, more))
        g_error("there is no memory for %zu more bytes", more);
    return buf->ptr + buf->len;
}

void dsh_buf_set_len(dsh_buf *buf, size_t len)
{
    buf->len = len;
    if (buf->cap)
        buf->ptr[len] = '\0';
}

void dsh_buf_add(dsh_buf *buf, dsh_str bytes)
{
    char *end = dsh_buf_reserve(buf, bytes.len);

    if (bytes.len)
        memcpy(end, bytes.ptr, bytes.len);
    dsh_buf_set_len(buf, buf->len + bytes.len);
}

void dsh_buf_puts(dsh_buf *buf, const char *text)
{
    dsh_buf_add(buf, dsh_str_of(text));
}

void dsh_buf_putc(dsh_buf *buf, char byte)
{
    *dsh_buf_reserve(buf, 1) = byte;
    dsh_buf_set_len(buf, buf->len + 1);
}

void dsh_buf_printf(dsh_buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    dsh_buf_puts(buf, text);
}
