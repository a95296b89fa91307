/* The secrets that have been found, so that each is known again without what gave it away.
 *
 * Only keyed hashes are kept. They are written to the log of each session that is at work, and read
 * from it on a resume. The key stays in the home, so a copy of a log gives nothing away. */
#ifndef POLICY_SEEN_H
#define POLICY_SEEN_H

#include "dlp/scan.h"

/* May be shared between threads. */
struct seen;

/* [start] Freed when the row unloads. `scanner` must outlive it. */
struct seen *seen_new(dsh_ctx *ctx, const struct scanner *scanner);
/* Remembers what was found in `text`, apart from values that could be ordinary text. */
void seen_add(struct seen *seen, dsh_str text, const GArray *findings);
/* Adds a finding for each remembered value in `text`, and keeps `*findings` in order. */
void seen_find(struct seen *seen, dsh_str text, GArray **findings);
/* Learns what the session's log has, and logs what it lacks. `session` may be NULL. */
void seen_sync(struct seen *seen, dsh_session *session);

#endif
