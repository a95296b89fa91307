#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include <dsh/transcript.h>
#include <dsh/view.h>
#include <dshlib.h>

struct view {
    dsh_view_v1 table;
    dsh_ctx *ctx;
    const dsh_transcript_v1 *transcript;
    int64_t started_at;
    pthread_mutex_t lock; /* for the rest, and for the reader of each watch */
    GPtrArray *watches;
    GHashTable *outputs; /* of running calls, by session and call */
};

/* block.c: a block is a JSON object. */
cJSON *block_new(const char *kind, const dsh_event *event);
void block_set_text(cJSON *block, const char *key, const char *text);
void block_set_number(cJSON *block, const char *key, int64_t number);
/* Sets the members that a dsh_jsonf template of an object has. */
void block_set(cJSON *block, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Copies the members that `from` has of these. */
void block_copy(cJSON *block, const cJSON *from, const char *const *keys);
/* Sets a long text, without its middle unless `is_whole`. */
void block_set_long(cJSON *block, const char *key, const char *text, bool is_whole);
/* Sets `tail` and `linesAbove`, which a folded block shows. */
void block_set_tail(cJSON *block, const char *text);
void block_set_diff(cJSON *block, const char *patch, bool is_whole);

/* call.c: the block of one call, from the events that it goes through. */
struct call {
    cJSON *block;
    char *arguments;
    int64_t asked_at;
    bool was_refused; /* by a person */
};

struct call *call_begin(dsh_ctx *ctx, const dsh_event *event, bool is_whole);
void call_ask(struct call *call, const dsh_event *event);
void call_decide(struct call *call, const dsh_event *event);
void call_show_output(struct call *call, const char *text);
void call_end(dsh_ctx *ctx, struct call *call, const dsh_event *event, bool is_whole);
/* Whether a result is a success, and not a command's, which can still have failed. */
bool call_ends_quietly(const struct call *call, const dsh_event *result);
/* For one whose program ended before it did. */
void call_abandon(struct call *call);
void call_free(void *data);

/* remark.c: the block of an event that stands alone; NULL if it has none. */
cJSON *remark_of(const struct view *view, const dsh_event *event, bool is_whole);
/* Fills in the block of a reply. */
void reply_settle(const struct view *view, cJSON *block, const dsh_event *event);

/* reader.c: folds events into blocks. It never calls the session. */
struct reader {
    const struct view *view;
    bool is_whole;
    cJSON *blocks;       /* all of them, until there is a sink */
    dsh_view_sink *sink; /* then only changes go out, and only open blocks are kept */
    void *sink_data;
    GHashTable *calls; /* the open ones, by their ids */
    cJSON *reply;      /* the one that is streaming */
    dsh_buf text, reasoning;
    cJSON *retry; /* the end of the last turn, while it can be tried again */
    int64_t requested_at;
    bool is_brief; /* as `watch_briefly` says */
};

/* The types that start a block other than a streaming reply, and those that only change one. */
#define STARTING_EVENTS                                                                           \
    DSH_EVENT_USER_MESSAGE, DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_TOOL_CALL, DSH_EVENT_TURN_END, \
        DSH_EVENT_LLM_RETRY, DSH_EVENT_SESSION_NOTICE, DSH_EVENT_MODEL_SELECTED,                  \
        DSH_EVENT_SETUP_SELECTED, DSH_EVENT_PERMISSION_PRESET, DSH_EVENT_SESSION_SPACE,           \
        DSH_EVENT_JOB_STATUS, DSH_EVENT_FILE_CHANGED
#define SETTLING_EVENTS DSH_EVENT_TOOL_RESULT, DSH_EVENT_APPROVAL_ASKED, DSH_EVENT_APPROVAL_DECIDED

void reader_init(struct reader *reader, const struct view *view, bool is_whole);
void reader_clear(struct reader *reader);
/* A dsh_event_visit, whose data is the reader. */
int reader_take(void *data, const dsh_event *event, dsh_error *err);
void reader_show_output(struct reader *reader, const char *call_id, const char *text);
/* Adds `blocks` to an open object. */
void reader_write(struct reader *reader, dsh_buf *json);
/* From here on, changes go to `sink`. */
void reader_follow(struct reader *reader, dsh_view_sink *sink, void *data);
void reader_announce(const struct reader *reader, const cJSON *block, bool is_new);

/* page.c */
/* Reads the blocks that start from seq `first` up to `end`, as they stand at seq `now`. */
int page_read(struct reader *reader, dsh_session *session, int64_t first, int64_t end, int64_t now,
              dsh_error *err);
/* The seq at which a page starts, or -1. */
int64_t page_find_first(dsh_session *session, int64_t end, dsh_view_limits limits, dsh_error *err);
/* The turn from which an event takes turns back; 0 if it withdraws that, and -1 if it
 * does neither. */
int64_t page_rewinds_to(const dsh_event *event);
int page_write(const dsh_view_v1 *self, dsh_session *session, int64_t end, dsh_view_limits limits,
               dsh_buf *json, dsh_error *err);
int page_write_whole(const dsh_view_v1 *self, dsh_session *session, int64_t seq, dsh_buf *json,
                     dsh_error *err);

/* watch.c */
/* [start] */
void watches_start(struct view *view);
dsh_view_watch *watch_begin(const dsh_view_v1 *self, dsh_session *session, dsh_view_limits limits,
                            dsh_view_sink *sink, void *data, dsh_error *err);
dsh_view_watch *watch_briefly(const dsh_view_v1 *self, dsh_session *session, dsh_view_sink *sink,
                              void *data, dsh_error *err);
void watch_end(const dsh_view_v1 *self, dsh_view_watch *watch);

#endif
