/* Standard input, read only when the user names it with "-". */
#include "ui.h"
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 8 << 20,
    READ_BYTES = 64 * 1024
};

static int decode(dsh_buf *text, size_t start, dsh_error *err)
{
    if (dsh_text_decode(text, start, err) == 0)
        return 0;
    return dsh_fail(err, DSH_E_USAGE,
                    "the standard input, line %s, or pipe it through `iconv -t UTF-8`",
                    err->message);
}

int input_read_all(dsh_cancel *cancel, dsh_buf *text, dsh_error *err)
{
    size_t start = text->len;

    while (text->len <= MAX_INPUT_BYTES) {
        if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, cancel, err) < 0)
            return -1;
        ssize_t count = read(STDIN_FILENO, dsh_buf_reserve(text, READ_BYTES), READ_BYTES);

        if (count == 0)
            return decode(text, start, err);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return dsh_fail_errno(err, "cannot read the standard input");
        dsh_buf_set_len(text, text->len + (size_t)MAX(count, 0));
    }
    return dsh_fail(err, DSH_E_USAGE,
                    "the standard input is over the limit of 8 MiB; put it in a "
                    "file, and name the file");
}

bool input_mention_unread(void)
{
    int waiting = 0;

    if (isatty(STDIN_FILENO) || ioctl(STDIN_FILENO, FIONREAD, &waiting) < 0 || waiting <= 0)
        return false;
    fputs("dshc: the standard input was not read; to use it, add - as the last argument\n", stderr);
    return true;
}
