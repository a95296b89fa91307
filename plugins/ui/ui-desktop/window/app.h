/* What the window knows, apart from how it looks. GTK's thread owns all of it. Other threads post
 * to that one, and commands run on workers, so it waits for nothing but the next event.
 *
 * The headers are layers: this one, parts.h and panes.h. Each file calls only the ones that are
 * declared before it. Throughout, a `cJSON *` that is not const is taken over. */
#ifndef WINDOW_APP_H
#define WINDOW_APP_H

#include <adwaita.h>
#include <dshlib/desk.h>
#include <dshlib/diff.h>

#define APP_ID "dshc.Desktop"
#define RESOURCE(name) "/dshc/Desktop/" name
#define UNUSED G_GNUC_UNUSED

/* All that the panes show. */
enum source {
    /* Each is the result of a command. */
    SOURCE_STATE,
    SOURCE_GIT,
    SOURCE_WORKTREES,
    SOURCE_SESSIONS,
    SOURCE_SPACES,
    SOURCE_KEYS,
    SOURCE_DEFAULTS, /* the state of a session that has not begun */
    SOURCE_GRANTS,
    SOURCE_ROWS,
    /* The window's own. */
    SOURCE_PLACE, /* {session, moves} */
    SOURCE_ASK,   /* the one that the open session waits on */
    SOURCE_MARKS, /* by session id: waiting, running or unread */
    SOURCE_DOCK,  /* its blocks, oldest first */
    SOURCE_ALERT, /* {text, level} */
    SOURCE_BUSY,  /* whether a submitted line is running */
    SOURCE_COUNT,
};

struct supply {
    struct app *app;
    enum source source;
    cJSON *args, *value;
    GHookList watchers;
    bool is_stale;
    bool is_busy; /* being fetched, or in the pause after that */
};

struct app {
    dsh_desk desk;
    GQueue doing; /* the deeds whose commands are running */
    struct feed {
        int64_t first; /* where the page before the oldest block ends; 0 if there is none */
        guint paging, delivery; /* an idle source, and a timer */
    } feed;
    struct supply supplies[SOURCE_COUNT];
    GHashTable *unread;  /* a set of session ids */
    GHashTable *jobs;    /* the set of those that run, as "SESSION JOB" */
    GHashTable *drafts;  /* by session id, or "" for a new session */
    GHashTable *toggled; /* the keys of the folds that the user has opened or closed */
    bool shows_context;  /* the blocks that the runtime tells the model */

    GtkApplication *application;
    GSimpleActionGroup *actions; /* "desk"; unlike the application's, these are not on the bus */
    GtkWindow *window;
    GtkWindow *settings;   /* NULL unless it is open */
    AdwToast *toast;       /* NULL unless one is shown */
    GtkWidget *composer;   /* its text view */
    GtkWidget *transcript; /* its column */
    GtkWidget *shells;     /* a stack of terminals */
};

/* json.c. Declare what is not handed on g_autoptr(cJSON). */
cJSON *json_new(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define json_new(...) (DSH_JSON_CHECK_ARGS(__VA_ARGS__), json_new(__VA_ARGS__))
/* Sets a member, or drops it if `value` is NULL. Returns `object`. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
cJSON *json_copy(const cJSON *tree);
void json_free(void *tree);
/* "" if there is no such string. */
const char *json_text(const cJSON *object, const char *key);
bool json_is(const cJSON *object, const char *key, const char *text);
const cJSON *json_find(const cJSON *array, const char *key, const char *text);

/* sources.c */
typedef void updater(struct app *app, GtkWidget *widget, const cJSON *value);

void sources_init(struct app *app);
/* One member of its value, or all of it if `member` is NULL. NULL if that has not come. */
const cJSON *source_get(const struct app *app, enum source source, const char *member);
void source_set(struct app *app, enum source source, cJSON *value);
void source_set_args(struct app *app, enum source source, cJSON *args);
/* It is fetched again, once a widget that shows it is on the screen. */
void source_touch(struct app *app, enum source source);
void sources_touch_all(struct app *app);
/* Calls `update` now and whenever that value has changed, for as long as the widget lives. */
void source_watch(struct app *app, enum source source, const char *member, GtkWidget *widget,
                  updater *update);

/* activity.c */
void activity_count_jobs(struct app *app);
/* Works out the ask and the marks again. */
void activity_update(struct app *app);
/* These five are the desk's to call. */
void activity_moved(struct app *app);
void activity_stale(struct app *app, unsigned parts);
void activity_turn(struct app *app, const char *id, bool is_running, bool has_failed);
void activity_asked(struct app *app, const cJSON *ask);
void activity_notice(struct app *app, const char *text, bool is_error);

#endif
