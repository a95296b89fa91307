#include "colours.h"

enum {
    KEPT_BYTES = 1 << 20,
    ENTRY_BYTES = 1024, /* counted for each, which keeps the list short */
    TAIL_BYTES = 200,   /* of a streaming text: its last line, which is not whole yet */
};

void colouring_free(void *data)
{
    struct colouring *colouring = data;

    g_free(colouring->syntax);
    g_free(colouring->text);
    g_free(colouring->inks);
    g_free(colouring);
}

static size_t bytes_of(const struct colouring *colouring)
{
    return ENTRY_BYTES + 2 * strlen(colouring->text);
}

void colours_clear(struct colours *colours)
{
    g_queue_clear_full(&colours->known, colouring_free);
    g_clear_pointer(&colours->wanted, colouring_free);
}

/* Code that is streaming keeps the colours that its start had, so that it does not flicker. */
static bool borrow_start(const struct colouring *known, const char *text, char *inks)
{
    size_t same = 0;

    while (text[same] && text[same] == known->text[same])
        same++;
    if (!same || strlen(known->text + same) > TAIL_BYTES)
        return false;
    memcpy(inks, known->inks, same);
    return true;
}

bool colours_find(struct colours *colours, const char *syntax, const char *text, char *inks)
{
    bool is_growing = false;

    for (GList *link = colours->known.head; link; link = link->next) {
        const struct colouring *known = link->data;

        if (!dsh_same(known->syntax, syntax))
            continue;
        if (dsh_same(known->text, text)) {
            memcpy(inks, known->inks, strlen(text));
            g_queue_unlink(&colours->known, link);
            g_queue_push_head_link(&colours->known, link);
            return true;
        }
        is_growing = is_growing || borrow_start(known, text, inks);
    }
    g_clear_pointer(&colours->wanted, colouring_free);
    colours->wanted = g_memdup2(&(struct colouring){g_strdup(syntax), g_strdup(text), NULL},
                                sizeof *colours->wanted);
    colours->is_growing = is_growing;
    return false;
}

/* The theme has sixteen colours, written as 3N or as 38;5;N. */
static char ink_of(const char *parameters)
{
    static const char inks[] = "prgyfkcpdypppppp";
    const char *extended = strstr(parameters, "38;5;");
    const char *last = strrchr(parameters, ';');
    long number = extended ? strtol(extended + strlen("38;5;"), NULL, 10)
                           : strtol(last ? last + 1 : parameters, NULL, 10) - 30;

    return inks[number >= 0 && number < (long)strlen(inks) ? number : 0];
}

static bool read_inks(const char *text, const char *output, char *inks)
{
    char ink = 'p';

    while (*text) {
        if (g_str_has_prefix(output, "\033[")) {
            size_t length = strspn(output + 2, G_CSET_DIGITS ";");
            g_autofree char *parameters = g_strndup(output + 2, length);

            if (output[2 + length] != 'm')
                return false;
            ink = ink_of(parameters);
            output += length + strlen("\033[m");
        } else if (*output++ == *text++) {
            *inks++ = ink;
        } else {
            return false;
        }
    }
    return true;
}

void colours_learn(struct colours *colours, struct colouring *colouring, const char *output)
{
    size_t length = strlen(colouring->text);

    colouring->inks = g_strnfill(length, 'p');
    if (!read_inks(colouring->text, output, colouring->inks))
        memset(colouring->inks, 'p', length);
    g_queue_push_head(&colours->known, colouring);
    colours->bytes += bytes_of(colouring);
    while (colours->bytes > KEPT_BYTES) {
        struct colouring *oldest = g_queue_pop_tail(&colours->known);

        colours->bytes -= bytes_of(oldest);
        colouring_free(oldest);
    }
}
