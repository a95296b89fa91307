#include "screen.h"
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* Bracketed paste, mouse buttons in the SGR form, and a title of our own. */
#define MODES_ON "\033[?2004h\033[?1000h\033[?1006h\033[22;2t"
#define MODES_OFF "\033[?2004l\033[?1000l\033[?1006l\033[23;2t"

enum {
    MAX_EDITED_BYTES = 8 << 20,
    ESCAPE_WAIT_MS = 20,
    TITLE_BYTES = 200,
    BASIC_COLOURS = 8,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};

/* A signal handler can reach nothing else, and ncurses is global in any case. */
static struct {
    SCREEN *screen;
    struct termios before;
    struct sigaction fatal_before[G_N_ELEMENTS(fatal_signals)];
    char title[TITLE_BYTES];
    atomic_int wake;
    atomic_bool resized, stopped;
} terminal;

static void emit(const char *sequence)
{
    dsh_fd_write(STDOUT_FILENO, dsh_str_of(sequence));
}

static void on_fatal(int number)
{
    emit(MODES_OFF "\033[0m\033[?25h\033[?1l\033>\033[?1049l");
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.before);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal.fatal_before[i], NULL);
    raise(number);
}

static void on_signal(int number)
{
    *(number == SIGWINCH ? &terminal.resized : &terminal.stopped) = true;
    eventfd_write(terminal.wake, 1);
}

static void handle(int number, void (*handler)(int), struct sigaction *before)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, before);
}

/* The grounds after the terminal's own, with their colours among 256. */
static const char grounds[] = "NABRS";
static const short tints[] = {-1, 22, 28, 52, 124};

static short pair_of(size_t ground, short colour)
{
    return (short)(ground * BASIC_COLOURS + colour);
}

/* The basic colours, on the terminal's own background, read well in every theme. A tinted line
 * brings both of its colours, so it does too. */
static void choose_colours(void)
{
    static const short on_tint[BASIC_COLOURS] = {255, 217, 157, 229, 153, 219, 159, 251};
    const char *unwanted = g_getenv("NO_COLOR");

    if ((unwanted && *unwanted) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR)
        return;
    for (int colour = COLOR_RED; colour <= COLOR_CYAN; colour++)
        init_pair((short)colour, (short)colour, -1);
    for (size_t ground = 1; COLORS >= 256 && ground < G_N_ELEMENTS(tints); ground++)
        for (int colour = 0; colour < BASIC_COLOURS; colour++)
            init_pair(pair_of(ground, (short)colour), on_tint[colour], tints[ground]);
}

bool screen_has_colours(void)
{
    return COLOR_PAIRS > 0;
}

int screen_check(dsh_error *err)
{
    if (isatty(STDOUT_FILENO) && tcgetattr(STDIN_FILENO, &terminal.before) == 0)
        return 0;
    return dsh_fail(err, DSH_E_USAGE,
                    "the workbench needs a terminal; in a script or a pipe, use `dshc run PROMPT`");
}

int screen_open(int wake, dsh_error *err)
{
    if (screen_check(err) < 0)
        return -1;
    if (!setlocale(LC_CTYPE, "") || !dsh_same(nl_langinfo(CODESET), "UTF-8"))
        setlocale(LC_CTYPE, "C.UTF-8");
    terminal.wake = wake;
    handle(SIGWINCH, on_signal, NULL);
    handle(SIGTSTP, on_signal, NULL);
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen || !tigetstr("cup")) {
        screen_close();
        return dsh_fail(
            err, DSH_E_USAGE,
            "the terminal type '%s' is unknown or too simple; set TERM=xterm-256color, or "
            "use `dshc run PROMPT`",
            g_getenv("TERM") ?: "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        handle(fatal_signals[i], on_fatal, &terminal.fatal_before[i]);
    raw();
    noecho();
    nonl();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    idlok(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_WAIT_MS);
    screen_define_keys();
    choose_colours();
    emit(MODES_ON);
    return 0;
}

void screen_close(void)
{
    if (terminal.screen) {
        emit(MODES_OFF);
        endwin();
        delscreen(terminal.screen);
    }
    terminal.screen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal.fatal_before[i], NULL);
    handle(SIGWINCH, SIG_DFL, NULL);
    handle(SIGTSTP, SIG_DFL, NULL);
}

static void lend(void)
{
    emit(MODES_OFF);
    endwin();
    handle(SIGTSTP, SIG_DFL, NULL);
}

static void take_back(void)
{
    handle(SIGTSTP, on_signal, NULL);
    refresh();
    emit(MODES_ON);
    *terminal.title = '\0';
    on_signal(SIGWINCH);
}

void screen_suspend(void)
{
    lend();
    raise(SIGTSTP);
    take_back();
}

void screen_attend(void)
{
    struct winsize size;

    if (atomic_exchange(&terminal.stopped, false))
        screen_suspend();
    if (atomic_exchange(&terminal.resized, false) && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
        resize_term(size.ws_row, size.ws_col);
        screen_repaint();
    }
}

static void unblock_signals(G_GNUC_UNUSED void *data)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
}

/* The process service gives a child no terminal, so the editor is started here. */
static bool run_editor(const char *path)
{
    const char *argv[] = {"/bin/sh", "-c", "eval \"${VISUAL:-${EDITOR:-vi}}\" '\"$0\"'", path,
                          NULL};
    int status = -1;

    lend();
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_CHILD_INHERITS_STDIN, unblock_signals, NULL,
                 NULL, NULL, &status, NULL);
    take_back();
    return status == 0;
}

int screen_edit(const char *folder, dsh_buf *text, dsh_error *err)
{
    g_autofree char *path = g_strdup_printf("%s/message-%d.md", folder, getpid());
    DSH_BUF(edited);

    if (dsh_file_save(path, text->str, err) < 0)
        return -1;
    if (!run_editor(path)) {
        unlink(path);
        return dsh_fail(err, "failed",
                        "the editor failed, so the message is as it was; see $EDITOR");
    }
    if (dsh_file_read_text(path, MAX_EDITED_BYTES, &edited, err) < 0)
        return -1;
    unlink(path);
    dsh_buf_set_len(text, 0);
    dsh_buf_puts(text, edited.len ? g_strchomp(edited.ptr) : "");
    return 0;
}

/* OSC 52, which also works over SSH. */
void screen_copy(const char *text)
{
    g_autofree char *base64 = g_base64_encode((const guchar *)text, strlen(text));
    g_autofree char *sequence = g_strconcat("\033]52;c;", base64, "\a", NULL);

    emit(sequence);
}

void screen_bell(void)
{
    emit("\a");
}

void screen_title(const char *title)
{
    DSH_BUF(inert);

    style(&inert, "%s", title);
    dsh_buf_set_len(&inert, dsh_text_head(inert.str, TITLE_BYTES - 1).len);
    if (dsh_same(g_strdelimit(inert.ptr, "\n", ' '), terminal.title))
        return;
    g_autofree char *sequence = g_strconcat("\033]2;", inert.ptr, "\a", NULL);

    g_strlcpy(terminal.title, inert.ptr, sizeof terminal.title);
    /* The console of Linux has no title, and would print it. */
    if (!g_str_has_prefix(termname(), "linux"))
        emit(sequence);
}

void screen_repaint(void)
{
    clearok(curscr, true);
}

struct box screen_begin(void)
{
    erase();
    return (struct box){0, 0, LINES, COLS};
}

/* Without tints, a changed line is green or red, and its changed words are reversed. */
static attr_t attributes_of(char ink, char ground)
{
    static const attr_t shapes[] = {
        ['d'] = A_DIM,  ['b'] = A_BOLD, ['i'] = A_ITALIC, ['u'] = A_UNDERLINE,
        ['a'] = A_BOLD, ['w'] = A_BOLD, ['z'] = A_NORMAL,
    };
    static const short colours[] = {
        ['c'] = COLOR_CYAN,    ['g'] = COLOR_GREEN,  ['r'] = COLOR_RED,
        ['a'] = COLOR_BLUE,    ['f'] = COLOR_BLUE,   ['w'] = COLOR_MAGENTA,
        ['k'] = COLOR_MAGENTA, ['y'] = COLOR_YELLOW, ['z'] = 0,
    };
    size_t tint = (size_t)(strchr(grounds, ground) - grounds);
    attr_t words = ground == 'B' || ground == 'S' ? A_REVERSE : A_NORMAL;

    if (!COLOR_PAIRS)
        return shapes[(int)ink] | words;
    if (!tint)
        return shapes[(int)ink] | COLOR_PAIR(colours[(int)ink]);
    if (COLORS < 256)
        return words | COLOR_PAIR(ground == 'A' || ground == 'B' ? COLOR_GREEN : COLOR_RED);
    return COLOR_PAIR(pair_of(tint, ink == 'd' ? COLOR_WHITE : colours[(int)ink]));
}

void screen_put(struct box box, int row, const char *text, bool selected)
{
    bool is_cut = styled_width(text) > box.width;
    int room = box.width - is_cut;
    char ink = 'p', ground = 'N';

    if (row < 0 || row >= box.height || box.width <= 0 || move(box.top + row, box.left) == ERR)
        return;
    attrset(selected ? A_REVERSE : A_NORMAL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at == STYLE_MARK) {
            at++;
            *(g_ascii_isupper(*at) ? &ground : &ink) = *at;
            attrset(selected ? A_REVERSE : attributes_of(ink, ground));
            continue;
        }
        wchar_t character = *at == '\n' ? L' ' : (wchar_t)g_utf8_get_char(at);

        if (character_width(character) > room)
            break;
        room -= character_width(character);
        addnwstr(wcwidth(character) < 0 ? L"\uFFFD" : &character, 1);
    }
    if (is_cut)
        addwstr(L"…");
    ground = ground == 'B' ? 'A' : ground == 'S' ? 'R' : ground;
    attrset(selected ? A_REVERSE : attributes_of('p', ground));
    while (room-- > 0)
        addch(' ');
}

void screen_end(int y, int x)
{
    curs_set(y >= 0);
    move(MAX(y, 0), x);
    refresh();
}
