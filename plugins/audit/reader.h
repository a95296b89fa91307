/* Reads a chain's lines across its files. A full file NAME.jsonl becomes NAME.LAST_SEQ.jsonl. */
#ifndef AUDIT_READER_H
#define AUDIT_READER_H

#include "link.h"

char *segment_path(const char *path, int64_t last_seq);
/* The full files, oldest first. */
GPtrArray *segments_list(const char *path);

/* For one thread. It sees the files that there were when it was opened. */
struct reader {
    const char *file;   /* of the line that was last returned */
    int64_t line;       /* its number, if reading began at the file's start */
    int64_t inode, end; /* of that file, and the offset after that line */
    bool torn;          /* the last file ends in half a line */

    GPtrArray *files;
    guint next_file;
    int fd, current_fd;
    dsh_buf bytes;
    size_t used;
};

/* Leaves out the full files that end before `from_seq`. Close it even after a failure. */
int reader_open(struct reader *reader, const char *path, int64_t from_seq, dsh_error *err);
/* Before the first line: starts at `offset`, if the first file is `inode` and a line ends there. */
int reader_resume(struct reader *reader, int64_t inode, int64_t offset, dsh_error *err);
/* Returns 1 and a line that is valid until the next call, or 0 at the end. */
int reader_next(struct reader *reader, dsh_str *line, dsh_error *err);
void reader_close(struct reader *reader);

#endif
