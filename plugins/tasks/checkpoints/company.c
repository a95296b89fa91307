/* Who else may be changing a space while a call runs: the session's own jobs, and other sessions.
 *
 * The sessions of one space, in any process, share a small file. Each writes its id there when it
 * begins a call, and holds a read lock on it while a command or a job of its own runs. */
#include "checkpoints.h"
#include <fcntl.h>
#include <unistd.h>

/* A session and its subagents. */
struct crew {
    GHashTable *members; /* ids */
    GHashTable *jobs;    /* the running ones: their ids, to those of their sessions */
    char *root;
    int board; /* the shared file, or -1 */
    bool has_commands;
    unsigned overlaps;
};

static void crew_free(void *data)
{
    struct crew *crew = data;

    g_hash_table_unref(crew->members);
    g_hash_table_unref(crew->jobs);
    g_free(crew->root);
    dsh_fd_close(&crew->board);
    g_free(crew);
}

static struct crew *crew_of(struct checkpoints *checkpoints, dsh_session *session)
{
    dsh_session *owner = session->owner(session);
    struct crew *crew = g_hash_table_lookup(checkpoints->crews, owner);

    if (!crew) {
        crew = g_new(struct crew, 1);
        *crew = (struct crew){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              .board = -1};
        g_hash_table_insert(checkpoints->crews, owner, crew);
    }
    if (!g_hash_table_contains(crew->members, session->id))
        g_hash_table_add(crew->members, g_strdup(session->id));
    return crew;
}

static void show_presence(const struct crew *crew)
{
    bool is_busy = crew->has_commands || g_hash_table_size(crew->jobs);

    if (crew->board >= 0)
        fcntl(crew->board, F_OFD_SETLK, &(struct flock){.l_type = is_busy ? F_RDLCK : F_UNLCK});
}

static void look_for_others(struct crew *crew, const char *own_id)
{
    struct flock other = {.l_type = F_WRLCK};
    char last[DSH_UUID_SIZE] = "";

    if (crew->board < 0)
        return;
    if ((fcntl(crew->board, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK) ||
        (pread(crew->board, last, sizeof last - 1, 0) > 0 && !dsh_same(last, own_id)))
        crew->overlaps |= OVERLAP_SESSION;
}

static void open_board(struct crew *crew, const char *home, const char *root)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, root, -1);
    g_autofree char *folder = g_build_filename(home, "checkpoints", NULL);
    g_autofree char *path = g_strdup_printf("%s/%.24s.calls", folder, key);

    mkdir(folder, 0700);
    dsh_fd_close(&crew->board);
    g_free(crew->root);
    crew->root = g_strdup(root);
    crew->board = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

void company_announce(struct checkpoints *checkpoints, dsh_session *session, const char *root,
                      bool has_commands)
{
    const char *id = session->owner(session)->id;
    DSH_LOCK(&checkpoints->lock);
    struct crew *crew = crew_of(checkpoints, session);

    if (!dsh_same(crew->root, root))
        open_board(crew, checkpoints->ctx->home, root);
    if (crew->has_commands)
        look_for_others(crew, id);
    else
        crew->overlaps &= ~OVERLAP_SESSION;
    if (pwrite(crew->board, id, strlen(id), 0) < 0)
        g_clear_pointer(&crew->root, g_free);
    crew->has_commands = has_commands;
    show_presence(crew);
    if (has_commands)
        look_for_others(crew, id);
}

unsigned company_take_overlaps(struct checkpoints *checkpoints, dsh_session *owner)
{
    DSH_LOCK(&checkpoints->lock);
    struct crew *crew = crew_of(checkpoints, owner);

    look_for_others(crew, owner->id);
    unsigned overlaps = crew->overlaps;

    crew->overlaps = g_hash_table_size(crew->jobs) ? OVERLAP_JOB : 0;
    return overlaps;
}

bool company_has_had_jobs(struct checkpoints *checkpoints, dsh_session *owner)
{
    DSH_LOCK(&checkpoints->lock);
    const struct crew *crew = g_hash_table_lookup(checkpoints->crews, owner);

    return crew && crew->overlaps & OVERLAP_JOB;
}

static void note_job(void *data, dsh_session *session, const dsh_event *event)
{
    struct checkpoints *checkpoints = data;

    if (!dsh_same(event->type, DSH_EVENT_JOB_STATUS))
        return;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(event->data, "jobId"));
    DSH_LOCK(&checkpoints->lock);
    struct crew *crew = crew_of(checkpoints, session);

    if (id && dsh_str_is(dsh_json_member(event->data, "status"), "\"running\""))
        g_hash_table_insert(crew->jobs, g_steal_pointer(&id), g_strdup(session->id));
    else if (id)
        g_hash_table_remove(crew->jobs, id);
    crew->overlaps |= OVERLAP_JOB;
    show_presence(crew);
}

static void forget(void *data, dsh_session *session)
{
    struct checkpoints *checkpoints = data;
    DSH_LOCK(&checkpoints->lock);

    g_hash_table_remove(checkpoints->crews, session);
}

void company_start(struct checkpoints *checkpoints)
{
    static const dsh_session_listener_v1 listener = {note_job, forget};
    dsh_ctx *ctx = checkpoints->ctx;

    checkpoints->crews = g_hash_table_new_full(NULL, NULL, NULL, crew_free);
    ctx->defer(ctx, (GDestroyNotify)g_hash_table_unref, checkpoints->crews);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, checkpoints);
}

/* Copies the members' ids, and each job's id followed by its session's. */
static void list_crew(struct checkpoints *checkpoints, dsh_session *owner, dsh_op *op,
                      dsh_names *members, dsh_names *jobs)
{
    DSH_LOCK(&checkpoints->lock);
    const struct crew *crew = crew_of(checkpoints, owner);
    GHashTableIter each;
    void *id, *session;

    for (g_hash_table_iter_init(&each, crew->members); g_hash_table_iter_next(&each, &id, NULL);)
        dsh_names_add(members, dsh_op_copy(op, dsh_str_of(id)));
    for (g_hash_table_iter_init(&each, crew->jobs); g_hash_table_iter_next(&each, &id, &session);) {
        dsh_names_add(jobs, dsh_op_copy(op, dsh_str_of(id)));
        dsh_names_add(jobs, dsh_op_copy(op, dsh_str_of(session)));
    }
}

int company_stop(struct checkpoints *checkpoints, dsh_session *owner, dsh_op *op)
{
    dsh_ctx *ctx = checkpoints->ctx;
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    dsh_names *members = dsh_op_names(op), *jobs = dsh_op_names(op);

    list_crew(checkpoints, owner, op, members, jobs);
    DSH_EACH(id, members) {
        g_autoptr(dsh_session) member = sessions->open(sessions, *id, false, NULL);

        if (member && agent->running(agent, member))
            return dsh_op_fail(op, "agent_busy", "%s is running; stop it first",
                               member == owner ? "a turn" : "a subagent");
    }
    for (size_t i = 0; i < jobs->len; i += 2) {
        g_autoptr(dsh_session) member = sessions->open(sessions, jobs->items[i + 1], true, op->err);
        g_autoptr(cJSON) stopped =
            member ? dsh_command_call(ctx, member, op->cancel, op->err, "job kill", "{'job_id':%s}",
                                      jobs->items[i])
                   : NULL;

        if (!stopped)
            return dsh_fail_prefix(op->err, "cannot stop %s: ", jobs->items[i]);
    }
    return 0;
}
