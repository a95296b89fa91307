#include "record.h"
#include <errno.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024
};

static const struct record no_record = {.seq = -1, .time = -1, .first = -1, .last = -1};

static int64_t count_of(dsh_str number)
{
    int64_t count = 0;

    if (!number.len || number.len > 18)
        return -1;
    for (size_t i = 0; i < number.len; i++) {
        if (!g_ascii_isdigit(number.ptr[i]))
            return -1;
        count = count * 10 + (number.ptr[i] - '0');
    }
    return count;
}

static void take_member(void *data, dsh_str key, dsh_str value)
{
    struct record *record = data;

    if (dsh_str_is(key, "type") && *value.ptr == '"' && value.len - 2 <= MAX_TYPE_BYTES) {
        memcpy(record->type, value.ptr + 1, value.len - 2);
    } else if (dsh_str_is(key, "seq")) {
        record->seq = count_of(value);
    } else if (dsh_str_is(key, "time")) {
        record->time = count_of(value);
    } else if (dsh_str_is(key, "data") && *value.ptr == '{') {
        record->data = value;
    } else if (dsh_str_is(key, "surfaceOp")) {
        record->in_history = true;
        record->first = count_of(dsh_json_member(value, "start"));
        record->last = count_of(dsh_json_member(value, "end"));
    }
}

static int check_whole(const struct record *record, dsh_error *err)
{
    if (!*record->type || record->seq < 0 || record->time < 0 || !record->data.len)
        return dsh_fail(err, "session_damaged", "not an event: it needs type, seq, time and data");
    return 0;
}

int record_check(dsh_str line, struct record *record, dsh_error *err)
{
    *record = no_record;
    if (dsh_json_check_members(line, take_member, record, NULL) < 0)
        return dsh_fail(err, "session_damaged", "%s",
                        memchr(line.ptr, 0, line.len) ? "it holds NUL bytes" : "not valid JSON");
    return check_whole(record, err);
}

int record_parse(dsh_str line, struct record *record, dsh_error *err)
{
    *record = no_record;
    for (dsh_json_walk walk = {.rest = line}; dsh_json_next(&walk);)
        take_member(record, walk.key, walk.value);
    return check_whole(record, err);
}

/* Raw JSON from a caller may span lines, or hold characters that some readers split lines on. */
static void write_on_one_line(dsh_buf *line, dsh_str data)
{
    if (!memchr(data.ptr, '\n', data.len) && !memchr(data.ptr, '\r', data.len) &&
        !memchr(data.ptr, 0xE2, data.len)) {
        dsh_buf_add(line, data);
        return;
    }
    size_t start = line->len;

    dsh_json_compact(line, data);
    if (!strstr(line->ptr + start, "\u2028") && !strstr(line->ptr + start, "\u2029"))
        return;
    g_autoptr(GString) text = g_string_new(line->ptr + start);

    g_string_replace(text, "\u2028", "\\u2028", 0);
    g_string_replace(text, "\u2029", "\\u2029", 0);
    dsh_buf_set_len(line, start);
    dsh_buf_puts(line, text->str);
}

int record_write(const struct record *record, dsh_buf *line, dsh_error *err)
{
    if (record->data.len > MAX_RECORD_BYTES - 1024)
        return dsh_fail(err, "too_large", "cannot log a %s event of %zu bytes: the limit is 64 MiB",
                        record->type, record->data.len);
    dsh_buf_reserve(line, record->data.len + 200);
    dsh_jsonf(line, "{'type':%s,'seq':%ld,'time':%ld", record->type, record->seq, record->time);
    if (record->first >= 0)
        dsh_jsonf(line, "'surfaceOp':{'op':'replace','start':%ld,'end':%ld}", record->first,
                  record->last);
    else if (record->in_history)
        dsh_jsonf(line, "'surfaceOp':'append'");
    dsh_jsonf(line, "'data':");
    size_t data_start = line->len;

    write_on_one_line(line, record->data);
    dsh_buf_puts(line, "}\n");
    /* One bad line would make the whole log unreadable. */
    if (line->ptr[data_start] != '{')
        return dsh_fail(err, "invalid_json", "the data of a %s event is no object", record->type);
    if (dsh_json_check(line->str, err) < 0)
        return dsh_fail_prefix(err, "cannot log a %s event: line ", record->type);
    return 0;
}

int line_reader_next(struct line_reader *reader, dsh_str *line, dsh_error *err)
{
    dsh_buf *window = &reader->window;

    for (size_t searched = 0;;) {
        dsh_buf_reserve(window, 0);
        char *start = window->ptr + reader->used;
        size_t held = window->len - reader->used;
        const char *end = memchr(start + searched, '\n', held - searched);

        if (end) {
            *line = (dsh_str){start, (size_t)(end - start)};
            reader->used += line->len + 1;
            reader->offset += (int64_t)line->len + 1;
            return 1;
        }
        if (held > MAX_RECORD_BYTES)
            return dsh_fail(err, "session_damaged", "a line is longer than 64 MiB");
        if (reader->used)
            memmove(window->ptr, start, held);
        dsh_buf_set_len(window, held);
        reader->used = 0;
        searched = held;
        ssize_t count = TEMP_FAILURE_RETRY(pread(reader->fd, dsh_buf_reserve(window, READ_BYTES),
                                                 READ_BYTES, reader->offset + (int64_t)held));

        if (count < 0)
            return dsh_fail_errno(err, "cannot read the log");
        dsh_buf_set_len(window, held + (size_t)count);
        *line = window->str;
        if (count == 0)
            return 0;
    }
}

void line_reader_clear(struct line_reader *reader)
{
    dsh_buf_free(&reader->window);
}
