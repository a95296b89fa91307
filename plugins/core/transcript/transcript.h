#ifndef TRANSCRIPT_TRANSCRIPT_H
#define TRANSCRIPT_TRANSCRIPT_H

#include <dsh/transcript.h>
#include <dshlib.h>

struct transcript {
    dsh_transcript_v1 table;
    dsh_projection *stats;
};

/* entry.c */
bool entry_write(const dsh_transcript_v1 *self, const dsh_event *event, dsh_buf *json);
/* The types that have entries, ending in NULL; the chunks' only if asked for. Free the array. */
const char **entry_types(bool with_chunks);

/* stats.c */
extern const dsh_projection_type stats_type;
int stats_write(const dsh_transcript_v1 *self, dsh_session *session, dsh_buf *json, dsh_error *err);

#endif
