/* The sessions that the editor has open. The view's sink must not block, so it queues each change
 * for the seat's own thread to draw. */
#include "acp.h"
#include <poll.h>
#include <sys/eventfd.h>

static void seat_clear(void *data)
{
    struct seat *seat = data;

    dsh_session_release(seat->session);
    dsh_cancel_release(seat->closing);
    dsh_fd_close(&seat->wake);
    g_queue_clear_full(&seat->changes, g_free);
    g_hash_table_unref(seat->calls);
    g_free(seat->reply_id);
    dsh_buf_free(&seat->prompt_id);
    dsh_buf_free(&seat->held);
    for (size_t i = 0; i < FACT_COUNT; i++)
        dsh_buf_free(&seat->told[i]);
}

void seat_release(struct seat *seat)
{
    g_atomic_rc_box_release_full(seat, seat_clear);
}

struct seat *seat_find(struct acp *acp, const char *id)
{
    DSH_LOCK(&acp->lock);
    struct seat *seat = id ? g_hash_table_lookup(acp->seats, id) : NULL;

    return seat ? g_atomic_rc_box_acquire(seat) : NULL;
}

GPtrArray *seats_list(struct acp *acp)
{
    GPtrArray *seats = g_ptr_array_new_with_free_func((GDestroyNotify)seat_release);
    DSH_LOCK(&acp->lock);
    GHashTableIter each;
    void *seat;

    g_hash_table_iter_init(&each, acp->seats);
    while (g_hash_table_iter_next(&each, NULL, &seat))
        g_ptr_array_add(seats, g_atomic_rc_box_acquire(seat));
    return seats;
}

static void queue_change(void *data, dsh_str change)
{
    struct seat *seat = data;
    DSH_LOCK(&seat->lock);

    g_queue_push_tail(&seat->changes, g_strndup(change.ptr, change.len));
    eventfd_write(seat->wake, 1);
}

void seat_remark(struct seat *seat, const char *text)
{
    DSH_LOCK(&seat->lock);

    dsh_buf_printf(&seat->held, "%s%s", seat->held.len ? "\n" : "", text);
    eventfd_write(seat->wake, 1);
}

/* Returns whether a prompt is running. */
static bool take_changes(struct seat *seat, GQueue *changes)
{
    DSH_LOCK(&seat->lock);
    DSH_BUF(remark);

    *changes = seat->changes;
    g_queue_init(&seat->changes);
    if (seat->prompt && seat->held.len) {
        dsh_jsonf(&remark, "{'op':'upsert','isNew':true,'block':{'kind':'notice','text':%s}}",
                  seat->held.ptr);
        g_queue_push_head(changes, g_strdup(remark.ptr));
        dsh_buf_free(&seat->held);
    }
    return seat->prompt;
}

void seat_flush(struct seat *seat, bool with_state)
{
    DSH_LOCK(&seat->draw_lock);
    GQueue changes;
    bool in_prompt = take_changes(seat, &changes);

    while (changes.length) {
        g_autofree char *json = g_queue_pop_head(&changes);
        g_autoptr(cJSON) change = dsh_json_tree(dsh_str_of(json));

        with_state |= draw_change(seat, change, in_prompt);
    }
    if (with_state)
        state_tell(seat);
}

static void draw_changes(void *data)
{
    struct seat *seat = data;

    while (dsh_wait_fd(seat->wake, POLLIN, -1, seat->closing, NULL) > 0) {
        eventfd_read(seat->wake, &(eventfd_t){0});
        seat_flush(seat, false);
    }
}

static const dsh_view_v1 *view_of(const struct seat *seat)
{
    return seat->acp->ctx->service(seat->acp->ctx, DSH_VIEW_V1);
}

static void stop_watching(struct seat *seat)
{
    if (seat->watch)
        view_of(seat)->unwatch(view_of(seat), g_steal_pointer(&seat->watch));
}

int seat_watch(struct seat *seat, bool replays, dsh_error *err)
{
    size_t limit = replays ? INT32_MAX : 0;

    if (replays)
        stop_watching(seat);
    if (!seat->watch)
        seat->watch = view_of(seat)->watch(
            view_of(seat), seat->session, (dsh_view_limits){limit, limit}, queue_change, seat, err);
    if (!seat->watch)
        return -1;
    seat_flush(seat, true);
    return 0;
}

struct seat *seat_open(struct acp *acp, dsh_session *session, dsh_error *err)
{
    dsh_cancel *stopping = acp->ctx->stopping;
    g_autoptr(seat_ref) seat = g_atomic_rc_box_new(struct seat);

    *seat = (struct seat){
        .acp = acp,
        .session = session->retain(session),
        .closing = stopping->child(stopping, NULL, 0),
        .workers = DSH_WORKERS_INIT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .draw_lock = PTHREAD_MUTEX_INITIALIZER,
        .calls =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete),
        .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    if (seat->wake < 0)
        dsh_error_errno(err, "cannot make a descriptor");
    if (seat->wake < 0 || dsh_workers_run(&seat->workers, draw_changes, seat, err) < 0)
        return NULL;
    DSH_LOCK(&acp->lock);

    g_hash_table_insert(acp->seats, (char *)session->id, g_atomic_rc_box_acquire(seat));
    return g_steal_pointer(&seat);
}

void seat_close(struct seat *seat)
{
    struct acp *acp = seat->acp;
    const dsh_agent_v1 *agent = acp->ctx->service(acp->ctx, DSH_AGENT_V1);
    DSH_ACQUIRE(dsh_mcp_servers_v1, servers, acp->ctx, DSH_MCP_SERVERS_V1);
    DSH_BUF(answer);

    seat->closing->fire(seat->closing);
    dsh_workers_join(&seat->workers);
    agent->wait(agent, seat->session, seat->closing, &answer, NULL); /* a turn without a prompt */
    stop_watching(seat);
    if (servers)
        servers->remove(servers, seat->session);
    DSH_LOCK(&acp->lock);

    g_hash_table_remove(acp->seats, seat->session->id);
}
