/* From what the terminal sends to one key press. */
#include "screen.h"
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#define PASTE_END "\033[201~"

enum {
    CODE_PASTE = KEY_MAX + 1000,
    CODE_WORD_LEFT,
    CODE_WORD_RIGHT,
    CODE_MOUSE,
    WHEEL_UP = 64,
    WHEEL_DOWN = 65,
    SEQUENCE_WAIT_MS = 2000,
};

void screen_define_keys(void)
{
    define_key("\033[200~", CODE_PASTE);
    define_key("\033[1;5D", CODE_WORD_LEFT);
    define_key("\033[1;3D", CODE_WORD_LEFT);
    define_key("\033[1;5C", CODE_WORD_RIGHT);
    define_key("\033[1;3C", CODE_WORD_RIGHT);
    define_key(NULL, KEY_MOUSE);
    define_key("\033[<", CODE_MOUSE);
}

/* How many bytes of the paste's end the text ends with. */
static size_t end_seen(dsh_str text)
{
    size_t length = MIN(text.len, strlen(PASTE_END));

    while (length && memcmp(text.ptr + text.len - length, PASTE_END, length) != 0)
        length--;
    return length;
}

/* ncurses would take a byte at a time. This takes as many as cannot reach past the end. */
static void read_paste(dsh_buf *text)
{
    dsh_buf_puts(text, "");
    for (size_t left; (left = strlen(PASTE_END) - end_seen(text->str));) {
        ssize_t count = dsh_wait_fd(STDIN_FILENO, POLLIN, SEQUENCE_WAIT_MS, NULL, NULL) > 0
                            ? read(STDIN_FILENO, dsh_buf_reserve(text, left), left)
                            : 0;

        if (count <= 0)
            return;
        dsh_buf_set_len(text, text->len + (size_t)count);
    }
    dsh_buf_set_len(text, text->len - strlen(PASTE_END));
}

/* "BUTTON;X;Y", then M for a press or m for a release. Many terminfo entries know only an older
 * form, which has no wheel and ends at column 223. */
static int read_mouse(struct press *press)
{
    int numbers[3] = {0}, byte;

    timeout(SEQUENCE_WAIT_MS);
    for (size_t i = 0; (byte = getch()) == ';' || g_ascii_isdigit(byte);) {
        if (byte == ';')
            i = MIN(i + 1, G_N_ELEMENTS(numbers) - 1);
        else
            numbers[i] = numbers[i] % 10000 * 10 + byte - '0';
    }
    timeout(0);
    press->x = numbers[1] - 1;
    press->y = numbers[2] - 1;
    if (numbers[0] == WHEEL_UP || numbers[0] == WHEEL_DOWN)
        return numbers[0] == WHEEL_UP ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN;
    return byte == 'M' && numbers[0] == 0 ? PRESS_CLICK : 0;
}

static int name_key(int code, struct press *press)
{
    static const int names[][2] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_ENTER, PRESS_ENTER},
        {CODE_PASTE, PRESS_PASTE},
        {CODE_WORD_LEFT, WITH_ALT('b')},
        {CODE_WORD_RIGHT, WITH_ALT('f')},
    };

    if (code == CODE_PASTE)
        read_paste(&press->text);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (code == names[i][0])
            return names[i][1];
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return PRESS_F0 + code - KEY_F0;
    return code == CODE_MOUSE ? read_mouse(press) : 0;
}

static bool read_one(struct press *press)
{
    wint_t code;
    int kind = get_wch(&code);

    if (kind == ERR)
        return false;
    press->key = kind == KEY_CODE_YES ? name_key((int)code, press) : (int)code;
    if (press->key == '\b')
        press->key = PRESS_BACKSPACE;
    return true;
}

/* A sequence that terminfo does not know must not be typed as text. */
static void skip_sequence(void)
{
    wint_t code;

    while (get_wch(&code) == OK && code < '@')
        continue;
}

bool screen_read(struct press *press)
{
    *press = (struct press){0};
    if (!read_one(press))
        return false;
    /* Alt sends an escape with the key right behind it. */
    if (press->key != PRESS_ESCAPE || !read_one(press) || press->key == PRESS_ESCAPE)
        return true;
    if (press->key == '[')
        skip_sequence();
    press->key = WITH_ALT(press->key);
    int next = getch();

    press->is_followed = next != ERR && ungetch(next) == OK;
    return true;
}
