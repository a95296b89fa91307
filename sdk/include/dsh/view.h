/* What a person sees of a session: an ordered list of blocks, worked out once for every front end.
 * docs/view.md gives the members of each kind of block, and of the changes. */
#ifndef DSH_VIEW_H
#define DSH_VIEW_H

#include <dsh/sessions.h>

typedef struct dsh_view_limits {
    size_t blocks; /* about this many; 0 for none */
    size_t bytes;
} dsh_view_limits;

/* Gets each change as JSON, in order, on any thread and under the session's lock. It must not block
 * or call a service: copy the change, and wake your own thread. */
typedef void dsh_view_sink(void *data, dsh_str change);

typedef struct dsh_view_watch dsh_view_watch;

#define DSH_VIEW_V1 "dsh.view/1"
typedef struct dsh_view_v1 dsh_view_v1;
struct dsh_view_v1 {
    /* Appends {blocks, first, end}: the newest blocks that start before seq `end`, oldest first.
     * `first` is the `end` of the page before, or 0 if there is none. */
    int (*page)(const dsh_view_v1 *self, dsh_session *session, int64_t end, dsh_view_limits limits,
                dsh_buf *json, dsh_error *err);
    /* Appends the block that has this `seq`, with nothing cut. Code: not_found. */
    int (*whole)(const dsh_view_v1 *self, dsh_session *session, int64_t seq, dsh_buf *json,
                 dsh_error *err);
    /* Gives `sink` the newest page as a `reset`, and then every change until `unwatch`. The caller
     * holds the session until then. */
    dsh_view_watch *(*watch)(const dsh_view_v1 *self, dsh_session *session, dsh_view_limits limits,
                             dsh_view_sink *sink, void *data, dsh_error *err);
    /* As `watch`, for a front end that prints a line for each call, at less cost. It gets no old
     * blocks and no end of a reply, and of the calls that succeed only a command's end. */
    dsh_view_watch *(*watch_briefly)(const dsh_view_v1 *self, dsh_session *session,
                                     dsh_view_sink *sink, void *data, dsh_error *err);
    /* The sink is not running once this returns, so do not hold a lock that it takes. */
    void (*unwatch)(const dsh_view_v1 *self, dsh_view_watch *watch);
};

/* Point, keyed by a tool's name: how its calls look. A tool without one is of the kind "other". */
#define DSH_TOOL_FACE_V1 "dsh.tool-face/1"
typedef struct dsh_tool_face_v1 {
    const char *tool;
    const char *kind;    /* read, edit, search, execute, fetch, think, ask, delegate or other */
    const char *title;   /* a word or two, such as "Read" */
    const char *subject; /* the argument that says what a call is about; may be NULL */
    /* Optional: adds members of the block to an open object, in place of the usual ones. It runs
     * for the call, with `value` and `text` empty, and again if that returns a value. `value` has
     * only the short members, and `text` is what the model read. It may call no service. */
    void (*describe)(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json);
} dsh_tool_face_v1;

/* Point, keyed by a name: a list that the workbenches show beside the transcript. */
#define DSH_PANEL_V1 "dsh.panel/1"
typedef struct dsh_panel_v1 {
    const char *title;
    /* Adds {text, detail?, output?, state?, sessionId?, actions?: [{label, line}]} items to an open
     * array. An action's line is run as if it were typed. With no item, the panel is not shown. It
     * runs whenever the session has changed, so it must be quick. */
    void (*items)(void *data, dsh_session *session, dsh_buf *json);
} dsh_panel_v1;

/* Point, keyed by ROW.KEY: a value that a row uses in place of the one in its config, so that a
 * settings screen can show what is in force. */
#define DSH_OVERRIDE_V1 "dsh.override/1"
typedef struct dsh_override_v1 {
    const char *source; /* such as the name of an environment variable */
    const char *value;
} dsh_override_v1;

#endif
