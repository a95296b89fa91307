#include "field.h"

enum {
    FIRST_CHIP = 0x10A000 /* in a plane for private use */
};

static void chip_free(void *data)
{
    struct chip *chip = data;

    g_free(chip->label);
    g_free(chip->text);
    g_free(chip->image);
    g_free(chip);
}

struct field field_new(bool multiline)
{
    return (struct field){g_string_new(""), .multiline = multiline,
                          .chips = g_ptr_array_new_with_free_func(chip_free)};
}

void field_clear(struct field *field)
{
    explicit_bzero(field->text->str, field->text->allocated_len);
    g_string_free(field->text, true);
    g_ptr_array_unref(field->chips);
}

/* Line ends become LF, and other controls their visible stand-ins, so what is seen is what
 * is sent. */
void field_clean(const char *text, bool multiline, dsh_buf *clean)
{
    g_auto(GStrv) pieces = g_strsplit(text, "\r\n", -1);
    g_autofree char *joined = g_strjoinv("\n", pieces);

    g_strdelimit(joined, "\r\n", multiline ? '\n' : ' ');
    dsh_text_inert(clean, dsh_str_of(joined));
}

void field_replace(struct field *field, size_t before, const char *text)
{
    DSH_BUF(clean);

    field_clean(text, field->multiline, &clean);
    field->cursor -= before;
    g_string_erase(field->text, (gssize)field->cursor, (gssize)before);
    g_string_insert(field->text, (gssize)field->cursor, clean.ptr);
    field->cursor += clean.len;
}

void field_set(struct field *field, const char *text)
{
    field->cursor = field->text->len;
    field_replace(field, field->cursor, text);
}

void field_add_chip(struct field *field, const char *label, const char *text, const char *image)
{
    struct chip chip = {g_strdup(label), g_strdup(text), g_strdup(image)};
    char character[8] = "";

    g_unichar_to_utf8(FIRST_CHIP + field->chips->len, character);
    g_ptr_array_add(field->chips, g_memdup2(&chip, sizeof chip));
    field_replace(field, 0, character);
}

const struct chip *field_chip(const struct field *field, const char *character)
{
    guint index = g_utf8_get_char(character) - FIRST_CHIP;

    return index < field->chips->len ? field->chips->pdata[index] : NULL;
}

void field_expand(const struct field *field, dsh_buf *text)
{
    dsh_buf_puts(text, "");
    for (const char *at = field->text->str; *at; at = g_utf8_next_char(at)) {
        const struct chip *chip = field_chip(field, at);

        dsh_buf_add(text, chip ? dsh_str_of(chip->text)
                               : (dsh_str){at, (size_t)(g_utf8_next_char(at) - at)});
    }
}

static bool is_combining(const struct field *field, size_t at)
{
    return at < field->text->len && character_width(g_utf8_get_char(field->text->str + at)) == 0;
}

/* A character and the marks that combine with it are one step. */
static size_t step_back(const struct field *field, size_t at)
{
    const char *text = field->text->str;

    do
        at = at ? (size_t)(g_utf8_prev_char(text + at) - text) : 0;
    while (at && is_combining(field, at));
    return at;
}

static size_t step_on(const struct field *field, size_t at)
{
    const char *text = field->text->str;

    do
        at = text[at] ? (size_t)(g_utf8_next_char(text + at) - text) : at;
    while (is_combining(field, at));
    return at;
}

static size_t line_start(const struct field *field, size_t at)
{
    const char *found = memrchr(field->text->str, '\n', at);

    return found ? (size_t)(found + 1 - field->text->str) : 0;
}

static size_t line_end(const struct field *field, size_t at)
{
    return at + strcspn(field->text->str + at, "\n");
}

static size_t word_start(const struct field *field, size_t at)
{
    while (at && g_ascii_isspace(field->text->str[at - 1]))
        at--;
    while (at && !g_ascii_isspace(field->text->str[at - 1]))
        at--;
    return at;
}

static size_t word_end(const struct field *field, size_t at)
{
    at += strspn(field->text->str + at, " \t\n");
    return at + strcspn(field->text->str + at, " \t\n");
}

/* The cursor's column in the line that starts at `start`. */
static size_t same_column(const struct field *field, size_t start)
{
    size_t end = line_end(field, start);

    for (size_t at = line_start(field, field->cursor); at < field->cursor && start < end;
         at = step_on(field, at))
        start = step_on(field, start);
    return start;
}

/* Where a key moves the cursor; -1 if it does not. */
static ssize_t destination(const struct field *field, int key)
{
    size_t at = field->cursor, start = line_start(field, at), end = line_end(field, at);

    switch (key) {
    case PRESS_LEFT:
    case WITH_CTRL('B'):
    case PRESS_BACKSPACE:
        return step_back(field, at);
    case PRESS_RIGHT:
    case WITH_CTRL('F'):
    case PRESS_DELETE:
    case WITH_CTRL('D'):
        return step_on(field, at);
    case PRESS_HOME:
    case WITH_CTRL('A'):
    case WITH_CTRL('U'):
        return start;
    case PRESS_END:
    case WITH_CTRL('E'):
    case WITH_CTRL('K'):
        return end;
    case WITH_ALT('b'):
    case WITH_CTRL('W'):
    case WITH_ALT(PRESS_BACKSPACE):
        return word_start(field, at);
    case WITH_ALT('f'):
    case WITH_ALT('d'):
        return word_end(field, at);
    case PRESS_UP:
        return start ? (ssize_t)same_column(field, line_start(field, start - 1)) : -1;
    case PRESS_DOWN:
        return end < field->text->len ? (ssize_t)same_column(field, end + 1) : -1;
    default:
        return -1;
    }
}

static bool erases(int key)
{
    static const int keys[] = {
        PRESS_BACKSPACE, PRESS_DELETE,   WITH_CTRL('D'), WITH_CTRL('U'),
        WITH_CTRL('K'),  WITH_CTRL('W'), WITH_ALT('d'),  WITH_ALT(PRESS_BACKSPACE)};

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (key == keys[i])
            return true;
    return false;
}

bool field_press(struct field *field, const struct press *press)
{
    ssize_t to = destination(field, press->key);
    char typed[8] = "";

    if (to >= 0 && erases(press->key)) {
        size_t from = MIN((size_t)to, field->cursor);

        field->cursor = MAX((size_t)to, field->cursor);
        field_replace(field, field->cursor - from, "");
    } else if (to >= 0) {
        field->cursor = (size_t)to;
    } else if (press->key == PRESS_PASTE) {
        field_replace(field, 0, press->text.ptr);
    } else if (field->multiline && (press->key == '\n' || press->key == WITH_ALT(PRESS_ENTER))) {
        field_replace(field, 0, "\n");
    } else if (press->key >= ' ' && press->key < PRESS_UP) {
        g_unichar_to_utf8((gunichar)press->key, typed);
        field_replace(field, 0, typed);
    } else {
        return false;
    }
    return true;
}

/* Returns the column at which the next row starts. */
static int end_row(GPtrArray *rows, GString *row)
{
    g_ptr_array_add(rows, g_strdup(row->str));
    g_string_truncate(row, 0);
    return 0;
}

/* Breaks the text into rows, and finds the cursor among them. */
static GPtrArray *lay_out(const struct field *field, int width, struct cursor *cursor)
{
    GPtrArray *rows = lines_new();
    g_autoptr(GString) row = g_string_new("");
    int column = 0;

    for (const char *at = field->text->str;; at = g_utf8_next_char(at)) {
        gunichar character = field->masked && *at ? L'•' : g_utf8_get_char(at);
        const struct chip *chip = field_chip(field, at);
        int cells = chip ? styled_width(chip->label) : character_width(character);

        if (column && column + cells > width)
            column = end_row(rows, row);
        if (at == field->text->str + field->cursor)
            *cursor = (struct cursor){(int)rows->len, column};
        if (character && character != '\n') {
            if (chip)
                g_string_append_printf(row, CODE "%s" PLAIN, chip->label);
            else
                g_string_append_unichar(row, character == '\t' ? ' ' : character);
            column += cells;
            continue;
        }
        column = end_row(rows, row);
        if (!character)
            return rows;
    }
}

int field_rows(const struct field *field, int width)
{
    g_autoptr(GPtrArray) rows = lay_out(field, width, &(struct cursor){0});

    return (int)rows->len;
}

struct cursor field_draw(const struct field *field, struct box box, const char *hint)
{
    struct cursor cursor = {0};
    g_autoptr(GPtrArray) rows = lay_out(field, box.width, &cursor);
    int first = MAX(cursor.y - box.height + 1, 0);

    for (int row = 0; row < box.height && first + row < (int)rows->len; row++)
        screen_put(box, row, field->text->len ? rows->pdata[first + row] : hint, false);
    return (struct cursor){box.top + cursor.y - first, box.left + cursor.x};
}
