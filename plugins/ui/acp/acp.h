/* `dshc acp`: the Agent Client Protocol, for an editor, over the standard streams. It draws the
 * shared view and acts through the workbench's commands.
 *
 * Requests are answered in order on the thread that reads them, except that a prompt has a thread
 * of its own. Each file calls only those named below it. */
#ifndef ACP_ACP_H
#define ACP_ACP_H

#include <dsh/mcp.h>
#include <dshlib.h>
#include <dshlib/rpc.h>

enum {
    DIFF_LINES = 2000 /* of a preview */
};

struct acp {
    dsh_ctx *ctx;
    dsh_rpc rpc;
    int out;
    _Atomic bool has_forms; /* as `initialize` said */

    pthread_mutex_t lock; /* over `seats` */
    GHashTable *seats;    /* by the session's id */
};

/* What the editor is told again whenever it differs. */
enum fact {
    FACT_PLAN,
    FACT_MODE,
    FACT_OPTIONS,
    FACT_TITLE,
    FACT_USAGE,
    FACT_COUNT,
};

/* A session that the editor has open. Counted. */
struct seat {
    struct acp *acp;
    dsh_session *session;
    dsh_cancel *closing;
    dsh_workers workers;
    dsh_view_watch *watch;
    bool is_new; /* this process made the session */

    pthread_mutex_t lock; /* over the next four; the view's sink takes it, so it is held briefly */
    GQueue changes;       /* of the view, not yet drawn */
    dsh_cancel *prompt;   /* of the prompt that is running, or NULL */
    dsh_buf prompt_id;
    dsh_buf held; /* remarks that wait for a prompt, outside which an editor may show none */
    int wake;

    pthread_mutex_t draw_lock; /* over the rest */
    GHashTable *calls;         /* callId -> the block of a call that has not ended */
    char *reply_id;            /* of the reply that is streaming */
    size_t text_sent, reasoning_sent;
    bool follows_text; /* the last update was the agent's text */
    dsh_buf told[FACT_COUNT];
};

/* One request. A handler appends its result to `answer`, or fails. */
struct request {
    struct acp *acp;
    struct seat *seat; /* the one that `sessionId` names, if that is open */
    const cJSON *params;
    dsh_buf *answer;
};

typedef int request_handler(struct request *request, dsh_error *err);

/* sessions.c. Those that open a session leave it in `request->seat`. */
request_handler session_new, session_load, session_resume, session_list, session_close,
    session_delete;

/* prompt.c */
/* Answers on a thread of its own, unless it fails. */
int prompt_start(struct seat *seat, dsh_str id, const cJSON *blocks, dsh_error *err);
/* With an `id`, only the prompt of that request is cancelled. */
void prompt_cancel(struct seat *seat, dsh_str id);

/* content.c: from a prompt's blocks to the arguments of `workbench submit`. */
int content_read(const cJSON *blocks, const char *root, dsh_buf *args, dsh_error *err);

/* asks.c */
extern const dsh_attendant_v1 editor_attendant;
/* [blocks] Offers the `label` of each item, and returns the one that a person chose, or NULL.
 * `content` has the items of a tool call's content. */
const cJSON *ask_to_pick(struct seat *seat, const char *title, dsh_str content, const cJSON *items,
                         dsh_cancel *cancel);

/* seat.c */
/* The seat is listed, and holds the session, until seat_close. */
struct seat *seat_open(struct acp *acp, dsh_session *session, dsh_error *err);
/* [blocks] Stops what runs in it, and takes it off the list. */
void seat_close(struct seat *seat);
/* NULL unless it is open. `id` may be NULL. */
struct seat *seat_find(struct acp *acp, const char *id);
GPtrArray *seats_list(struct acp *acp);
void seat_release(struct seat *seat);
typedef struct seat seat_ref;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(seat_ref, seat_release)
/* Follows the view from now on. With `replays`, what it has so far is drawn first. */
int seat_watch(struct seat *seat, bool replays, dsh_error *err);
/* [blocks] Sends all that has changed, so that whatever is sent next follows it. */
void seat_flush(struct seat *seat, bool with_state);
/* Shows plain text in the running prompt, or else in the next. It does not block. */
void seat_remark(struct seat *seat, const char *text);

/* state.c */
request_handler state_set_mode, state_set_option;
/* Adds `modes` and `configOptions` to an open object. */
void state_write(struct seat *seat, dsh_buf *json);
/* [draw_lock] Tells the editor each fact that has changed. */
void state_tell(struct seat *seat);
/* [blocks] Tells it the slash commands. `data` is the seat, so that a worker can run it. */
void state_tell_commands(void *data);

/* draw.c */
/* [draw_lock] Returns true if the session's state may have changed with it. */
bool draw_change(struct seat *seat, const cJSON *change, bool in_prompt);

/* calls.c */
void call_send(const struct seat *seat, const cJSON *block, bool is_new);
/* Adds a tool call's `title`, `kind` and `rawInput` to an open object. */
void call_write_heading(const cJSON *block, dsh_buf *json);
/* Each adds a tool call's content to an open array. */
void content_add_text(dsh_buf *json, const char *markdown);
void content_add_plain(dsh_buf *json, const char *text);
void content_add_diff(dsh_buf *json, const cJSON *files, const char *root);

/* send.c */
/* The members of a session/update go between these two, and the second sends it. */
void update_begin(const struct seat *seat, const char *kind, dsh_buf *update);
void update_end(const struct seat *seat, dsh_buf *update);
/* Both at once. The members are a dsh_jsonf template. */
void send_update(const struct seat *seat, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void send_failure(struct acp *acp, dsh_str id, const dsh_error *err);
/* Appends Markdown that shows `text` as it is. */
void markdown_quote(dsh_buf *markdown, const char *text);

#endif
