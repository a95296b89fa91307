/* The part of an interactive front end that draws nothing: which session is open, the commands that
 * run for the user, and the news from other threads. The front end defines `struct app`, whose
 * first member is its desk. One thread owns both, and makes every call here unless it says
 * otherwise. */
#ifndef DSHLIB_DESK_H
#define DSHLIB_DESK_H

#include <dsh/view.h>
#include <dshlib.h>
#include <stdatomic.h>

struct app;

/* What an event of the open session may have changed, besides `workbench state`. */
enum {
    DSH_STALE_STATE = 1,
    DSH_STALE_SESSIONS = 2,
    DSH_STALE_FILES = 4,
};

/* How the desk tells its front end. A `cJSON *` that is not const is the front end's to free. */
typedef struct dsh_front {
    dsh_view_limits page_limits;
    /* Another session is open, or none. Its first page follows. */
    void (*moved)(struct app *app);
    void (*stale)(struct app *app, unsigned parts);
    void (*turn)(struct app *app, const char *session_id, bool is_running, bool has_failed);
    /* `pending` has changed. `ask` is NULL unless it is new. */
    void (*asked)(struct app *app, const cJSON *ask);
    void (*notice)(struct app *app, const char *text, bool is_error);
    void (*progress)(struct app *app, const char *text); /* may be NULL */
    /* The changes of docs/view.md, without the dock's blocks. */
    void (*reset)(struct app *app, cJSON *page);
    void (*upsert)(struct app *app, cJSON *block, bool is_new);
    void (*append)(struct app *app, const char *id, const char *member, const char *text);
    void (*remove)(struct app *app, const char *id);
    /* `dock` has changed. */
    void (*docked)(struct app *app);
} dsh_front;

typedef struct dsh_desk {
    dsh_ctx *ctx;
    const dsh_front *front;
    const dsh_commands_v1 *commands;
    const dsh_sessions_v1 *sessions;
    const dsh_asks_v1 *asks;
    const dsh_view_v1 *view;

    /* Shared with other threads. */
    dsh_workers workers;
    atomic_bool is_open;
    atomic_uint stale;
    _Atomic(dsh_session *) watched; /* only compared */
    pthread_mutex_t turn_lock;      /* from asking whether a session runs until that is posted */
    pthread_mutex_t lock;           /* for the next three; a leaf */
    GQueue mail, changes;
    int wake; /* polls readable when there is mail, or a first change */

    const char *cwd;
    dsh_cancel *closing, *interrupt;
    GQueue ordered;       /* the calls of DSH_IN_ORDER; the first is running */
    dsh_session *session; /* NULL until a new one is needed */
    char *root;           /* its folder, or that of a new one */
    int visit;            /* counts the times that the user has gone elsewhere */
    int moves;            /* counts those too that a command's result has led to */
    dsh_view_watch *watch;
    cJSON *dock;         /* the open session's last calls from the dock, oldest first */
    cJSON *pending;      /* the asks of all sessions */
    GHashTable *running; /* session id -> the dsh_clock_ms at which its turn began */
} dsh_desk;

/* [start] The desk must last as long as the row, which needs the services above and the agent. */
void dsh_desk_init(dsh_desk *desk, dsh_ctx *ctx, const dsh_front *front);
int dsh_desk_open(dsh_desk *desk, const dsh_invocation *call, dsh_error *err);
/* [blocks] Cancels what runs and waits for it, and calls the front end no more. */
void dsh_desk_close(dsh_desk *desk);

/* `is_visit` if the user asked for it. Otherwise what they have entered meanwhile goes along. */
int dsh_desk_enter(dsh_desk *desk, const char *id, bool is_visit, dsh_error *err);
/* Goes to a new session in a folder, or by NULL in the present project. */
void dsh_desk_leave(dsh_desk *desk, const char *root, bool is_visit);
/* Takes the folder from a result of `workbench state`. True if it is another. */
bool dsh_desk_take_folder(dsh_desk *desk, const cJSON *state);
/* NULL for a new session. */
const char *dsh_desk_id(const dsh_desk *desk);
bool dsh_desk_is_running(const dsh_desk *desk);
/* The first ask that waits on the open session, or on none. */
const cJSON *dsh_desk_ask(const dsh_desk *desk);

/* [any-thread] `take` runs in a later dsh_desk_deliver. */
void dsh_desk_post(dsh_desk *desk, void (*take)(struct app *app, const char *text), dsh_str text);
/* Call it when `wake` is readable. True if changes of the view wait for dsh_desk_feed. */
bool dsh_desk_deliver(dsh_desk *desk);
void dsh_desk_feed(dsh_desk *desk);
/* Feeds the changes that wait, and then no more. */
void dsh_desk_unwatch(dsh_desk *desk);
/* Starts again with the newest page. */
void dsh_desk_watch(dsh_desk *desk);
/* The page that ends at a seq, without the dock's blocks. NULL, after a notice, if it fails. */
cJSON *dsh_desk_page(dsh_desk *desk, int64_t end);

typedef struct dsh_outcome {
    const cJSON *result;
    const char *text;
    const char *error; /* NULL if it succeeded */
    bool has_stayed;   /* there has been no visit since the call */
    bool is_here;      /* the session that it ran for has been open ever since */
} dsh_outcome;

typedef enum dsh_scope {
    DSH_AS_USER, /* outside the open session, though in its folder */
    DSH_TO_READ,
    DSH_TO_WRITE,
    DSH_IN_ORDER, /* after the ones before it, and in the session that they have led to */
} dsh_scope;

typedef struct dsh_order {
    const char *command;
    cJSON *args; /* taken over; may be NULL */
    dsh_scope scope;
    void (*done)(struct app *app, const dsh_outcome *outcome, void *data); /* may be NULL */
    void *data;
    GDestroyNotify release; /* of `data` */
    bool is_awaited;        /* it shows its progress and can be interrupted, as all in order do */
} dsh_order;

/* Runs a command on a worker. `done` runs in a later dsh_desk_deliver. */
void dsh_desk_call(dsh_desk *desk, dsh_order order);
/* Stops the open session's turn, and the calls that are awaited. */
void dsh_desk_stop(dsh_desk *desk);

#endif
