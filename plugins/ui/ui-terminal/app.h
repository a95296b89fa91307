/* The terminal workbench. One thread owns the screen and all of this state. Other threads post to
 * it, and commands run on workers, so it never waits for anything but the next event. */
#ifndef UI_TERMINAL_APP_H
#define UI_TERMINAL_APP_H

#include "field.h"
#include "talk.h"
#include <dsh/transcript.h>
#include <stdatomic.h>

struct app;

/* What a key, a row or a dialog does. `text` is the row's own, or what was typed. */
typedef void action(struct app *app, const char *text);

/* A row of a pane or a picker. Without `act` it cannot be selected. */
struct item {
    char *line; /* styled */
    action *act;
    char *text;
};

struct list {
    GPtrArray *items;
    int selected, top;
    struct box box; /* where it was last drawn */
};

enum pane {
    PANE_COMPOSER,
    PANE_RAIL,
    PANE_CONTEXT,
    PANE_DOCK,
    PANE_COUNT,
};

/* What the panes show, each the result of one command. */
enum source {
    SOURCE_STATE,
    SOURCE_SESSIONS,
    SOURCE_SPACES,
    SOURCE_KEYS,
    SOURCE_GIT,
    SOURCE_WORKTREES,
    SOURCE_COMPLETIONS,
    SOURCE_COUNT,
};

struct fetched {
    cJSON *value; /* NULL until it has come, or if it failed */
    bool is_stale, is_running;
    int64_t due_at;
};

struct dialog {
    enum {
        DIALOG_NONE,
        DIALOG_PICKER,
        DIALOG_PROMPT,
        DIALOG_PAGER,
    } kind;
    char *title;
    struct field field;
    GPtrArray *choices; /* of a picker: all of them; the list has those that match */
    struct list list;
    action *accept; /* of a prompt */
};

struct composer {
    struct field field;
    GPtrArray *history;
    guint recalled; /* an index into it; its length while nothing is recalled */
    struct list offers;
    bool hides_offers;
};

/* The ask that is being answered. */
struct answer {
    char *id;
    struct list choices;
    cJSON *given, *ticked; /* the answers so far, and the options of a multiple choice */
    int64_t ready_at;      /* until then nothing answers it */
    bool is_ready;         /* as it was last drawn */
};

struct app {
    dsh_ctx *ctx;
    const dsh_commands_v1 *commands;
    const dsh_sessions_v1 *sessions;
    const dsh_agent_v1 *agent;
    const dsh_asks_v1 *asks;
    const dsh_transcript_v1 *transcript;
    dsh_settings *settings;

    /* Shared with other threads. */
    dsh_workers workers;
    atomic_bool active;
    _Atomic(dsh_session *) watched; /* only compared */
    pthread_mutex_t lock;           /* for the next two */
    GQueue mail;
    int wake;

    const char *cwd;
    dsh_cancel *closing;
    dsh_cancel *interrupt; /* of the user's commands that are running */
    GQueue orders;         /* those commands; the first is running */
    dsh_session *session;  /* NULL until a new one is needed */
    char *root;            /* of a new one */
    struct fetched fetched[SOURCE_COUNT];
    cJSON *pending;               /* asks */
    GHashTable *running, *unread; /* session ids */

    struct talk talk;
    struct composer composer;
    struct answer answer;
    struct list rail, context;
    struct field search, dock;
    GQueue dock_results;
    int dock_scroll;
    struct dialog dialog;
    char *subject; /* what the open prompt is about */
    char *hint;    /* styled; shown until the next key */
    enum pane focus;
    bool wanted[PANE_COUNT];
    bool may_quit, quits;
    struct box screen, talk_box, rail_box, dock_box;
};

/* list.c */
GPtrArray *items_new(void);
/* `format` is as for `style`. */
void items_add(GPtrArray *items, action *act, const char *text, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void items_add_styled(GPtrArray *items, const char *line);
/* Takes over new items. */
void list_set(struct list *list, GPtrArray *items);
const struct item *list_selected(const struct list *list);
/* Moves the selection, or acts on it. False if the key is not for a list. */
bool list_press(struct app *app, struct list *list, const struct press *press);
void list_draw(struct list *list, struct box box, bool has_focus);

/* mail.c: `take` runs on the screen's thread, and gets `json` as its text. */
void mail_post(struct app *app, action *take, dsh_str json);
void mail_deliver(struct app *app);
void mail_listen(struct app *app);

/* calls.c. The arguments are a dsh_jsonf template; with no `name`, they are a typed line. `done`
 * gets {result, text}; without it the text is shown. A failure is always shown. */
enum {
    CALL_IN_SESSION = 1, /* which is made if need be, and opened for writing */
    CALL_IN_ORDER = 2,   /* after the ones before it */
    CALL_AS_USER = 4,    /* outside the session, though in its folder */
};
void call(struct app *app, unsigned flags, action *done, const char *name, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
void calls_interrupt(struct app *app);
void calls_clear(struct app *app);

/* sources.c */
const cJSON *source_get(const struct app *app, enum source source, const char *member);
void source_touch(struct app *app, enum source source);
void sources_touch_all(struct app *app);
/* Starts those that are due. Returns the milliseconds until the next one is, or -1. */
int sources_fetch(struct app *app);

/* session.c */
void session_open(struct app *app, const char *id);
/* Leaves the session for a new one in `root`, or in the present folder. */
void session_new(struct app *app, const char *root);
const char *session_root(const struct app *app);
int session_ensure(struct app *app);
/* Up for a positive count. It reads older pages as they are needed. */
void session_scroll(struct app *app, int lines);
bool session_is_running(const struct app *app);
bool session_is_waiting(const struct app *app, const char *id);

/* actions.c: where these take a session, NULL is the open one. */
action act_rename, act_fork, act_export, act_archive, act_next_space, act_next_setup,
    act_pick_setup, act_pick_model, act_pick_permission, act_key, act_plan, act_unqueue, act_copy,
    act_editor, act_stop;
/* These two offer the repairs for a session whose log is damaged, and for a space without a folder.
 */
action act_mend_session, act_mend_space;

/* bindings.c */
extern const char *const pane_names[]; /* as in ui.json */
void app_press(struct app *app, const struct press *press);
bool pane_is_shown(const struct app *app, enum pane pane);

/* draw.c */
void app_draw(struct app *app);
/* Takes a `style` format. */
void app_hint(struct app *app, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds text to the transcript that is in no log. */
void app_show(struct app *app, const char *text, bool is_error);

/* composer.c */
void composer_press(struct app *app, const struct press *press);
void composer_submit(struct app *app, bool steers);
/* The cursor is in a command or a reference, though its offers may not have come yet. */
bool composer_is_completing(const struct app *app);
bool composer_has_offers(const struct app *app);
/* The text that completions are wanted for, to be freed; NULL if none are. */
char *composer_prefix(const struct app *app);
GPtrArray *composer_offers(const struct app *app);
/* The text of a waiting message; NULL unless the user wrote it. */
const char *waiting_text(const cJSON *item);
void composer_remember(struct app *app, const char *text);

/* answer.c */
const cJSON *answer_current(const struct app *app);
/* Rebuilds its rows, and returns the lines of its title. */
GPtrArray *answer_prepare(struct app *app, int width);
/* The milliseconds until it takes an answer, and so must be drawn again; -1 if it does already. */
int answer_wait(const struct app *app);
/* Moves the selection into its rows. False if it is there already, or cannot go there. */
bool answer_enter(struct app *app);
bool answer_press(struct app *app, const struct press *press);

/* rail.c, context.c and dock.c */
void rail_press(struct app *app, const struct press *press);
struct cursor rail_draw(struct app *app, struct box box);
GPtrArray *context_items(const struct app *app, int width);
void dock_press(struct app *app, const struct press *press);
struct cursor dock_draw(struct app *app, struct box box);
void items_add_heading(GPtrArray *items, const char *title);
/* `mark` is styled, and two cells wide or empty. */
void items_add_wrapped(GPtrArray *items, int width, const char *mark, const char *text);
/* Shows the text of a command as a diff. */
void act_diff(struct app *app, const char *command, dsh_str args);

/* worktrees.c */
action act_isolate;
void worktrees_add_items(const struct app *app, GPtrArray *items, int width);

/* dialog.c: each takes over its array. */
void dialog_pick(struct app *app, const char *title, GPtrArray *choices);
void dialog_page(struct app *app, const char *title, GPtrArray *lines);
void dialog_prompt(struct app *app, const char *title, const char *value, const char *subject,
                   action *accept);
void dialog_close(struct app *app);
void dialog_press(struct app *app, const struct press *press);
struct cursor dialog_draw(struct app *app);
/* The width that a pager's lines may have. */
int dialog_width(const struct app *app);

#endif
