/* Strings, buffers and errors. Allocation aborts when memory runs out. */
#ifndef DSHLIB_TEXT_H
#define DSHLIB_TEXT_H

#include <dsh/base.h>
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#pragma GCC poison strcpy strcat strncpy strncat sprintf vsprintf gets strtok popen

#define DSH_CLEANUP(function) __attribute__((cleanup(function)))

/* For printf's "%.*s". */
#define DSH_STR_ARG(text) (int)(text).len, (text).ptr

static inline dsh_str dsh_str_of(const char *text)
{
    return text ? (dsh_str){text, strlen(text)} : (dsh_str){"", 0};
}

static inline bool dsh_str_equal(dsh_str a, dsh_str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool dsh_str_is(dsh_str a, const char *b)
{
    return dsh_str_equal(a, dsh_str_of(b));
}

/* Either may be NULL. */
static inline bool dsh_same(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

/* `list` ends in NULL, and may be NULL. */
bool dsh_list_has(const char *const *list, const char *item);

/* Sorts strings by their bytes. */
void dsh_texts_sort(GPtrArray *texts);

/* Declare an empty buffer that is freed, or wiped and freed, at the end of its scope. */
#define DSH_BUF(name) DSH_CLEANUP(dsh_buf_free) dsh_buf name = {.str = {"", 0}}
#define DSH_SECRET(name) DSH_CLEANUP(dsh_buf_wipe) dsh_buf name = {.str = {"", 0}}

void dsh_buf_free(dsh_buf *buf);
/* Growing leaves copies behind, so reserve a secret's room before adding to it in pieces. */
void dsh_buf_wipe(dsh_buf *buf);
/* Makes room for `more` bytes, and returns where they go. Claim them with dsh_buf_set_len. */
char *dsh_buf_reserve(dsh_buf *buf, size_t more);
/* For a size that comes from outside: false, with errno set, if there is no such memory. */
bool dsh_buf_try_reserve(dsh_buf *buf, size_t more);
void dsh_buf_set_len(dsh_buf *buf, size_t len);
void dsh_buf_add(dsh_buf *buf, dsh_str bytes);
void dsh_buf_puts(dsh_buf *buf, const char *text);
void dsh_buf_putc(dsh_buf *buf, char byte);
void dsh_buf_printf(dsh_buf *buf, const char *format, ...) G_GNUC_PRINTF(2, 3);

void dsh_error_set(dsh_error *err, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void dsh_error_prefix(dsh_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
void dsh_error_errno(dsh_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline int dsh_failed(void)
{
    return -1;
}

/* Each is -1, for `return dsh_fail(...)`. `err` may be NULL. */
#define dsh_fail(err, code, ...) (dsh_error_set(err, code, __VA_ARGS__), dsh_failed())
/* Puts context in front of the message that `err` holds. */
#define dsh_fail_prefix(err, ...) (dsh_error_prefix(err, __VA_ARGS__), dsh_failed())
/* Adds ": " and errno's text. The code is not_found, no_space or io. */
#define dsh_fail_errno(err, ...) (dsh_error_errno(err, __VA_ARGS__), dsh_failed())

static inline bool dsh_error_is(const dsh_error *err, const char *code)
{
    return strcmp(err->code, code) == 0;
}

/* "UTF-16LE" or "UTF-16BE" if the bytes start with that BOM; otherwise NULL. Static. */
const char *dsh_text_utf16(dsh_str bytes);
/* Turns the bytes from `start` on into text, in place: UTF-16 with a BOM becomes UTF-8, and any BOM
 * is dropped. No other encoding is guessed. It fails, with invalid_text and a message that starts
 * with "LINE: ", at a NUL or a byte that is not UTF-8, and then keeps those bytes. */
int dsh_text_decode(dsh_buf *text, size_t start, dsh_error *err);

/* The longest start, or end, of at most `max` bytes that splits no character. */
dsh_str dsh_text_head(dsh_str text, size_t max);
dsh_str dsh_text_tail(dsh_str text, size_t max);
/* Without the white space and the BOM that come with pasting. */
dsh_str dsh_text_trim(dsh_str text);
/* Takes the next line, without its LF, off `rest`. False when nothing is left. */
bool dsh_text_next_line(dsh_str *rest, dsh_str *line);
/* The 1-based number of the line that holds byte `offset`. */
int dsh_text_line_at(dsh_str text, size_t offset);

/* Appends `text` so that a terminal shows it and obeys none of it: controls other than LF and tab,
 * bidirectional overrides and invalid bytes become visible stand-ins. */
void dsh_text_inert(dsh_buf *out, dsh_str text);
/* Prints through dsh_text_inert. */
void dsh_print_inert(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The nearest of `names`, if a slip of the fingers could have made `wrong` of it; else NULL. */
const char *dsh_text_near(const char *wrong, const char *const *names, size_t count);
/* Appends "; did you mean 'NAME'?" for the nearest of `names`, or lists them if none is near. */
void dsh_text_suggest(dsh_buf *out, const char *wrong, const char *const *names, size_t count);

/* A random version 4 UUID. */
#define DSH_UUID_SIZE 37
void dsh_uuid(char out[DSH_UUID_SIZE]);

#endif
