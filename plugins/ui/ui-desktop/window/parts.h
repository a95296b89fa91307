/* The pieces that the panes are made of. Every text that these take is shown as text: none is read
 * as markup, and control characters become visible. `style` is CSS classes, parted by spaces.
 *
 * What a control does is a deed: a JSON object, which deeds.c carries out. It has the members of a
 * result of `workbench submit` (docs/view.md), and these:
 *
 *   line, dock        submit this, perhaps as a line of the dock
 *   command, args     run this, outside the session unless `scope` is "read" or "write"
 *   opens             then open the session that this member of its result names
 *   says              then say this in place of its message, with its `path` if it has one
 *   then              then do this deed too
 *   form              first ask for more arguments: {title, label, text?, fields}, as in form.c
 *   confirm           first ask: {title, label, text?, diff?, isHarmful?}
 *   action            activate this action of the window
 *   copy              put this on the clipboard
 *
 * An item of a menu or a picker is a deed with a `label`, and perhaps `detail` and `isChosen`. */
#ifndef WINDOW_PARTS_H
#define WINDOW_PARTS_H

#include "app.h"

/* Returns a new widget, or NULL for nothing. */
typedef GtkWidget *drawer(struct app *app, const cJSON *value);

/* widgets.c */
char *text_inert(const char *text);
GtkWidget *styled(GtkWidget *widget, const char *style);
/* Gives it an accessible name. */
GtkWidget *named(GtkWidget *widget, const char *name);
GtkWidget *expanded(GtkWidget *widget);
GtkWidget *row_new(int spacing);
GtkWidget *stack_new(int spacing);
/* Appends to a box, and returns the child, which may be NULL. */
GtkWidget *box_add(GtkWidget *box, GtkWidget *child);
void list_clear(GtkListBox *list);
/* Buttons that flow into as many rows as they need. */
GtkWidget *flow_new(void);
void flow_add(GtkWidget *flow, GtkWidget *child);
/* One line, which is shortened to fit; one that never is; and a text that wraps and
 * is selectable. */
GtkWidget *line_new(const char *text, const char *style);
GtkWidget *word_new(const char *text, const char *style);
GtkWidget *prose_new(const char *text, const char *style);
/* Those that such a text starts with. */
PangoAttrList *prose_attributes(void);
/* To be called when such a text has been replaced. */
void prose_fit(GtkWidget *label);
/* A sign for a state of a call, a job or a session. */
GtkWidget *mark_new(const char *state);
/* Lines added and removed. NULL if there are none. */
GtkWidget *counts_new(const cJSON *change);
/* A text with a `level`, as a notice has. */
GtkWidget *notice_new(const char *text, const char *level);
/* The timer, which must repeat, ends with the widget. */
void keep_timer(GtkWidget *widget, guint timer);
/* An object of a builder's file. */
void *built(GtkBuilder *builder, const char *id);

/* scroller.c: it grows with its child up to a height, or fills its place if that is 0. */
GtkWidget *scroller_new(GtkWidget *child, int most_height);
/* It scrolls sideways if its child cannot be made narrow enough. */
GtkWidget *sideways_new(GtkWidget *child);

/* controls.c */
/* Has a deed carried out. */
void deed_send(struct app *app, const cJSON *deed);
GtkWidget *button_new(const char *label, const char *style, cJSON *deed);
GtkWidget *icon_button_new(const char *icon, const char *name, cJSON *deed);
/* A button with a menu of items. It shows the text `shown`, or three dots if that is NULL. */
GtkWidget *menu_new(const char *name, const char *shown, cJSON *items);
GtkWidget *item_new(const cJSON *item);

/* lazy.c: widgets that are drawn later, or again. */
/* Shows a member of a source, as it changes. */
GtkWidget *live_new(struct app *app, enum source source, const char *member, drawer *draw);
updater show_if_true;
/* Shows the result of a command, once that has come. */
GtkWidget *loaded_new(struct app *app, dsh_order order, drawer *draw);

struct fold {
    const char *key; /* under which the user's choice outlasts the widget */
    const char *name;
    GtkWidget *head;
    GtkWidget *digest; /* shown while it is closed; may be NULL */
    drawer *draw;
    const cJSON *value;
    bool starts_open;
};

GtkWidget *fold_new(struct app *app, struct fold fold);

/* colours.c: colours a label of prose_new, also after a change of style. `hint` is a language or a
 * file's name. Each line is taken to be shown after `indent` more bytes. */
void colours_add(GtkLabel *label, const char *code, const char *hint, int indent);

/* code.c and diff.c */
GtkWidget *code_new(const char *code, const char *hint);
/* Shows code in a box, which is empty or shows its start. Only the last lines are made again. */
void code_grow(GtkWidget *box, const char *code, const char *hint);
/* Code in a frame, with a button that copies it. */
GtkWidget *snippet_new(const char *code, const char *hint);
/* Files, as docs/view.md lays them out. */
GtkWidget *diff_new(const cJSON *files, bool is_named);

/* markdown.c */
GtkWidget *markdown_new(const char *text);
/* Shows a text that starts with the one before. Only its last blocks are made again. */
void markdown_grow(GtkWidget *markdown, const char *text);

/* column.c: a scrolled list of blocks, which has widgets only for those in view. */
G_DECLARE_FINAL_TYPE(DeskColumn, desk_column, DESK, COLUMN, GtkWidget)

/* `grown` is the block's widget if its text has only become longer, and may be returned. */
typedef GtkWidget *row_drawer(struct app *app, const cJSON *block, GtkWidget *grown);

/* It emits "near-top" when older blocks are wanted, and "moved" when `follows` changes. */
DeskColumn *column_new(struct app *app, row_drawer *draw);
int column_count(DeskColumn *column);
cJSON *column_get(DeskColumn *column, int index);
void column_insert(DeskColumn *column, int index, cJSON *block);
void column_replace(DeskColumn *column, int index, cJSON *block);
void column_mark_grown(DeskColumn *column, int index);
void column_remove(DeskColumn *column, int index);
void column_clear(DeskColumn *column);
void column_redraw(DeskColumn *column);
/* Goes to the end, and stays there until the user scrolls. */
void column_follow(DeskColumn *column);
bool column_follows(DeskColumn *column);

/* selection.c: lets one selection span the labels of a row in a column, which must not change. */
GtkWidget *selection_new(GtkWidget *content);

/* dialogs.c */
/* A modal window with a header bar, which Esc closes. It is not yet shown. */
GtkWindow *sheet_new(struct app *app, const char *title, GtkWidget *content, int width, int height);
AdwHeaderBar *sheet_header(GtkWindow *sheet);
void dialog_show(struct app *app, const char *title, GtkWidget *content);
void dialog_confirm(struct app *app, const cJSON *deed);
/* Says something where the user is looking. What is long or an error stays until it
 * is dismissed. */
void tell(struct app *app, const char *text);
void tell_error(struct app *app, const char *text);

/* picker.c: {title, items} */
GtkWindow *picker_open(struct app *app, const cJSON *pick);
/* Offers more items. The picker may have been closed, if the caller has kept a reference. */
void picker_add(GtkWindow *sheet, const cJSON *items);

/* form.c. `run` gets the deed with its arguments filled in, and closes the form or reports
 * to it. */
typedef void form_runner(struct app *app, const cJSON *deed, GtkWindow *form);
void form_open(struct app *app, const cJSON *deed, form_runner *run);
void form_report(GtkWindow *sheet, const char *error);

#endif
