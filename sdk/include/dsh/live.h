/* Output that people see while a call runs. It is not logged, and no model reads it. */
#ifndef DSH_LIVE_H
#define DSH_LIVE_H

#include <dsh/tools.h>

#define DSH_LIVE_V1 "dsh.live/1"
typedef struct dsh_live_v1 dsh_live_v1;
struct dsh_live_v1 {
    /* Whether anything that the call shows would be seen. */
    bool (*wanted)(const dsh_live_v1 *self, dsh_call *call);
    /* Shows the end of the call's output, in place of what it showed before. `text` has passed the
     * text filters. Any thread may call this until the tool's `run` returns. */
    void (*show)(const dsh_live_v1 *self, dsh_call *call, dsh_str text);
};

/* Point, without keys. `show` runs on the tool's thread, with no lock held. */
#define DSH_LIVE_LISTENER_V1 "dsh.live-listener/1"
typedef struct dsh_live_listener_v1 {
    void (*show)(void *data, dsh_session *session, const char *call_id, dsh_str text);
} dsh_live_listener_v1;

/* Point, without keys or table. Live output does not pass `filter_result`, so there is none while a
 * row has that stage, unless the row registers here to say that the stage hides nothing. */
#define DSH_HIDES_NOTHING_V1 "dsh.hides-nothing/1"

#endif
