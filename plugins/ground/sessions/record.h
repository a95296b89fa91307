/* One line of a log, and the reading of a file line by line. */
#ifndef SESSIONS_RECORD_H
#define SESSIONS_RECORD_H

#include <dshlib.h>

enum {
    LOG_FORMAT = 1,
    MAX_RECORD_BYTES = 64 << 20,
    MAX_TYPE_BYTES = 80,
};

/* Slices are borrowed from the line. */
struct record {
    char type[MAX_TYPE_BYTES + 1];
    int64_t seq, time;
    dsh_str data;
    bool in_history;
    int64_t first, last; /* the history that it replaces; `first` is -1 if it goes at the end */
};

/* Checks a line and splits it. Code: session_damaged. */
int record_check(dsh_str line, struct record *record, dsh_error *err);
/* Splits a line that has passed that check before. */
int record_parse(dsh_str line, struct record *record, dsh_error *err);
/* Appends a checked line, with its LF. */
int record_write(const struct record *record, dsh_buf *line, dsh_error *err);

/* Start it with `fd` and `offset` set, and free `window` afterwards. */
struct line_reader {
    int fd;
    int64_t offset; /* of the first byte not yet given out */
    dsh_buf window;
    size_t used;
};

/* Returns 1 and the next whole line, without its LF; or 0 and the unfinished rest of the file. */
int line_reader_next(struct line_reader *reader, dsh_str *line, dsh_error *err);
void line_reader_clear(struct line_reader *reader);

#endif
