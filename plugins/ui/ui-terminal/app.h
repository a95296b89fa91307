/* The terminal workbench. One thread owns the screen and all of this state. Other threads post to
 * it, and commands run on workers, so it never waits for anything but the next event.
 * Each file calls only the ones that are declared before it here. */
#ifndef UI_TERMINAL_APP_H
#define UI_TERMINAL_APP_H

#include "field.h"
#include "talk.h"
#include <dshlib/desk.h>
#include <dshlib/diff.h>

enum {
    TICK_MS = 1000 /* of a timer */
};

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
    int64_t due_at, taken_at;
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
    bool is_palette;       /* and it waits for the commands */
    struct talk pages;     /* of a pager */
    action *accept;        /* of a prompt, or of a pager that offers a step */
    char *offer, *offered; /* that step's label and text */
    int64_t ready_at;      /* until then Enter does not take it */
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

/* The seqs that the transcript's blocks cover. */
struct feed {
    int64_t first, end; /* `end` is DSH_SEQ_END while new blocks are taken */
    GArray *ends;       /* of the pages below, the nearest last */
};

struct app {
    dsh_desk desk;
    dsh_settings *settings;
    struct fetched fetched[SOURCE_COUNT];
    GHashTable *unread; /* a set of session ids */

    struct talk talk, dock_talk;
    struct feed feed;
    struct colours colours;
    struct colouring *colouring; /* the highlighter's worker reads it */
    int64_t coloured_at;
    struct composer composer;
    struct answer answer;
    struct list rail, context, strip;
    struct field search, dock;
    char *dock_line; /* the last that was run */
    struct dialog dialog;
    char *subject; /* what the open prompt is about */
    char *hint;    /* styled; shown until the next key */
    enum pane focus;
    bool wanted[PANE_COUNT];
    bool may_quit, quits;
    bool shows_timer;
    int sleep_ms; /* after this frame, at most; -1 for no limit */
    struct box screen, rail_box, dock_box;
};

/* app.c */
/* Takes a `style` format. */
void app_hint(struct app *app, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds text to the transcript that is in no log. */
void app_show(struct app *app, const char *text, bool is_error);
void app_wake_in(struct app *app, int64_t ms);
/* If that time is still to come, a frame is drawn then. */
bool app_has_reached(struct app *app, int64_t time);
bool pane_fits(const struct app *app, enum pane pane);
/* One that does not fit is shown only while it has the focus. */
bool pane_is_shown(const struct app *app, enum pane pane);
const cJSON *source_get(const struct app *app, enum source source, const char *member);
void source_touch(struct app *app, enum source source);
void sources_touch_all(struct app *app);
bool session_is_waiting(const struct app *app, const char *id);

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
void items_add_heading(GPtrArray *items, const char *title);
/* `mark` is styled, and two cells wide or empty. */
void items_add_wrapped(GPtrArray *items, int width, const char *mark, const char *text);

/* dialog.c */
/* Takes over its array. */
void dialog_pick(struct app *app, const char *title, GPtrArray *choices);
/* Shows plain text, and then the files of a diff, which may be NULL. More can be added
 * to `pages`. */
void dialog_page(struct app *app, const char *title, const char *text, const cJSON *diff);
/* Lets Enter in the open pager take a step. */
void dialog_offer(struct app *app, const char *label, action *act, const char *text);
void dialog_prompt(struct app *app, const char *title, const char *value, const char *subject,
                   action *accept);
/* Lists the choices that match what is typed. */
void dialog_filter(struct dialog *dialog);
void dialog_close(struct app *app);
void dialog_press(struct app *app, const struct press *press);
struct cursor dialog_draw(struct app *app);

/* draft.c */
void draft_remember(struct app *app, const char *text);
/* What is typed and not yet sent is never replaced, by either of these. */
void draft_recall(struct app *app, int step);
action draft_restore;
/* The text that completions are wanted for, to be freed; NULL if none are. */
char *draft_prefix(const struct app *app);

/* paste.c */
action paste_take;
void paste_stored_image(struct app *app, const cJSON *attachment);
/* Appends the images of the field's chips, as `workbench submit` takes them. */
int paste_write_images(const struct field *field, dsh_buf *json, dsh_error *err);

/* sources.c and highlighter.c: each starts what is due. */
void sources_fetch(struct app *app);
void highlighter_run(struct app *app);

/* feed.c */
void feed_clear(struct app *app);
/* These five are the desk's to call. */
void feed_reset(struct app *app, cJSON *page);
void feed_upsert(struct app *app, cJSON *entry, bool is_new);
void feed_append(struct app *app, const char *id, const char *member, const char *text);
void feed_remove(struct app *app, const char *id);
void feed_show_dock(struct app *app);
/* Up for a positive count. It reads pages as they are needed. */
void feed_scroll(struct app *app, int lines);
/* Goes to the end, and stays there. */
void feed_follow(struct app *app);

/* calls.c. The arguments are a dsh_jsonf template. `done` gets a success; without it the text is
 * shown. A failure is always shown. */
typedef void sequel(struct app *app, const dsh_outcome *outcome);
void call(struct app *app, dsh_scope scope, sequel *done, const char *name, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
/* Runs `workbench submit`. If it fails, `give_back` gets what was typed for it. */
void call_submit(struct app *app, sequel *done, dsh_str args, action *give_back, const char *typed);

/* session.c */
void session_enter(struct app *app, const char *id, bool is_visit);
/* The user opens a session or starts one, in a folder or by NULL in the present project. */
action session_open, session_new;

/* submit.c */
/* Does what the answer of `workbench submit` says. */
sequel submit_obey;
/* Offers the items of a menu, each of which submits its line. */
void submit_offer(struct app *app, const char *title, const cJSON *items);
action act_submit, act_ask_for_key;

/* composer.c */
void composer_press(struct app *app, const struct press *press);
void composer_submit(struct app *app, bool steers);
/* The cursor is in a command or a reference, though its offers may not have come yet. */
bool composer_is_completing(const struct app *app);
bool composer_has_offers(const struct app *app);
GPtrArray *composer_offers(const struct app *app);

/* answer.c */
/* Rebuilds its rows, and returns the lines of its title. */
GPtrArray *answer_prepare(struct app *app, int width);
/* Moves the selection into its rows. False if it is there already, or cannot go there. */
bool answer_enter(struct app *app);
bool answer_press(struct app *app, const struct press *press);

/* actions.c: where these take a session, NULL is the open one. */
action act_rename, act_fork, act_export, act_archive, act_next_space, act_next_setup,
    act_pick_setup, act_pick_model, act_pick_permission, act_key, act_unqueue, act_editor, act_stop;
/* These two offer the repairs for a session whose log is damaged, and for a space without
 * a folder. */
action act_mend_session, act_mend_space;
/* Shows the text of a command as a diff. */
void act_diff(struct app *app, const char *command, dsh_str args);

/* transcript.c */
action act_copy, act_show_whole;
void transcript_click(struct app *app, int row);
void transcript_draw(struct app *app, struct box box);

/* worktrees.c and panels.c */
void worktrees_add_items(const struct app *app, GPtrArray *items, int width);
void panels_add_items(const struct app *app, GPtrArray *items, int width);
/* One row for each thing that is going on, for when the context pane is not shown. */
GPtrArray *panels_strip(const struct app *app);
void panels_click_strip(struct app *app, const struct press *press);
void panels_add_actions(const struct app *app, GPtrArray *items);

/* rail.c, context.c, dock.c and status.c */
void rail_press(struct app *app, const struct press *press);
struct cursor rail_draw(struct app *app, struct box box);
GPtrArray *context_items(const struct app *app, int width);
void dock_press(struct app *app, const struct press *press);
/* False if nothing is running there. */
bool dock_stop(struct app *app);
struct cursor dock_draw(struct app *app, struct box box);
void status_draw(struct app *app, struct box box);

/* listen.c */
extern const dsh_front terminal_front;

/* bindings.c */
extern const char *const pane_names[]; /* as in ui.json */
void app_press(struct app *app, const struct press *press);

/* draw.c */
void app_draw(struct app *app);

#endif
