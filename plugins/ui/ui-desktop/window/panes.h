/* The panes, and what their controls do. */
#ifndef WINDOW_PANES_H
#define WINDOW_PANES_H

#include "parts.h"

/* drafts.c: what has been typed for a session and not yet sent. */
struct draft {
    GtkTextBuffer *text;
    GListStore *images; /* of GdkTexture */
};

/* Of the open session. It lasts as long as the window. */
struct draft *draft_current(struct app *app);
/* The new session's draft becomes that of the open one. */
void draft_adopt(struct app *app);
/* Puts text in front of what is typed there, which is kept. */
void draft_restore(struct draft *draft, const char *text);
void draft_attach(struct app *app, struct draft *draft, const char *name, GBytes *file);
/* Whether any session's draft has text or an image. */
bool drafts_are_unsent(const struct app *app);
/* Empties it, and returns the arguments of `workbench submit`. NULL if it was empty. */
cJSON *draft_take(struct draft *draft);
/* Takes back the images of such arguments. */
void draft_restore_images(struct app *app, struct draft *draft, const cJSON *args);
const char *draft_image_name(GdkTexture *image);

/* deeds.c */
void deed_do(struct app *app, const cJSON *deed);
void deed_open(struct app *app, const char *session_id);
/* Runs `workbench submit`, and shows its failure or does what its result says. Before that `settle`
 * is told, to give back what was not taken. */
typedef void settler(struct app *app, const dsh_outcome *outcome, const cJSON *args, void *data);
void deed_submit(struct app *app, cJSON *args, settler *settle, void *data);
cJSON *deed_for_key(const char *name);
cJSON *deed_to_add_space(void);

/* choices.c: the items of menus. */
cJSON *choices_of_session(const cJSON *session);
/* The named spaces, and the folders that are in use without a name. */
cJSON *choices_of_spaces(const struct app *app);
/* A button for one of the state's `menus`. */
GtkWidget *choices_menu(const char *name, const cJSON *menus, const char *key);
/* The label of the chosen one. */
const char *choices_label(const cJSON *items, const char *fallback);
/* Does the item that is `step` places from the chosen one. */
void choices_step(struct app *app, const cJSON *items, int step);

/* call.c and blocks.c */
/* Draws a block, with the way to the rest of one that is cut. */
GtkWidget *whole_new(struct app *app, const cJSON *block, drawer *draw);
drawer call_new;
row_drawer block_new;

/* feed.c: takes the desk's news, and keeps the transcript in step with the open session. */
extern const dsh_front window_front;
void feed_start(struct app *app);

/* completer.c: offers what could finish the word at the cursor. */
GtkWidget *completer_new(struct app *app, GtkTextView *view);
void completer_update(GtkWidget *widget);
/* False if the key is not for it. */
bool completer_press(GtkWidget *widget, guint key);

/* images.c: takes the images that are pasted or dropped on the composer, and shows them. */
GtkWidget *images_new(struct app *app, GtkWidget *view);
void images_choose(struct app *app);

/* changes.c. A changed file, which opens to what `draw` makes of it. */
GtkWidget *change_new(struct app *app, const char *key, const cJSON *file, drawer *draw);
GtkWidget *section_new(const char *title);
drawer git_new;

/* Each of these is in the file of its name. */
drawer ask_new, worktrees_new;
GtkWidget *transcript_new(struct app *app);
GtkWidget *status_new(struct app *app);
GtkWidget *tray_new(struct app *app);
GtkWidget *composer_new(struct app *app);
GtkWidget *rail_new(struct app *app);
GtkWidget *context_new(struct app *app);
GtkWidget *shell_new(struct app *app);
GtkWidget *dock_new(struct app *app);
void palette_open(struct app *app);
/* shell.c: whether a program runs in the foreground of any of the user's shells. */
bool shell_is_busy(const struct app *app);

/* preferences.c: the rows that the settings are made of. */
GtkWidget *group_new(const char *title, const char *description, GtkWidget *control);
/* Adds a row with controls, which end in NULL. */
void group_add(GtkWidget *group, const char *title, const char *detail, GtkWidget *const *controls);
#define CONTROLS(...) ((GtkWidget *const[]){__VA_ARGS__, NULL})

/* Each settings-NAME.c adds a page's groups to a box. */
void settings_add_models(struct app *app, GtkWidget *page);
void settings_add_permissions(struct app *app, GtkWidget *page);
void settings_add_setups(struct app *app, GtkWidget *page);
void settings_add_spaces(struct app *app, GtkWidget *page);
void settings_add_rows(struct app *app, GtkWidget *page);
/* settings.c */
void settings_open(struct app *app);

/* layout.c: makes the window, and the actions that show and hide its panes. */
void layout_build(struct app *app);
/* Closes a pane that covers the centre. False if none does. */
bool layout_uncover(struct app *app);
void layout_focus_dock(struct app *app);

/* actions.c: the window's other actions, and its keys. */
void actions_add(struct app *app);

#endif
