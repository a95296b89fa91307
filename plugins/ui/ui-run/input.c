/* Standard input, read only when the user names it with "-". */
#include "ui.h"
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 8 << 20,
    READ_BYTES = 64 * 1024
};

int input_read_all(dsh_cancel *cancel, dsh_buf *text, dsh_error *err)
{
    while (text->len <= MAX_INPUT_BYTES) {
        if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, cancel, err) < 0)
            return -1;
        ssize_t count = read(STDIN_FILENO, dsh_buf_reserve(text, READ_BYTES), READ_BYTES);

        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return dsh_fail_errno(err, "cannot read the standard input");
        dsh_buf_set_len(text, text->len + (size_t)MAX(count, 0));
    }
    return dsh_fail(err, DSH_E_USAGE,
                    "the standard input is over the limit of 8 MiB; put it in a "
                    "file, and name the file");
}
