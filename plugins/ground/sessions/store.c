/* The service: one shared handle for each open session, and the making of new logs. */
#include "log.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static dsh_session *share_handle(struct store *store, const char *id)
{
    DSH_LOCK(&store->lock);
    struct log *log = g_hash_table_lookup(store->open, id);

    if (!log) {
        log = log_new(store, id);
        g_hash_table_insert(store->open, (char *)log->table.id, log);
    }
    log->references++;
    return &log->table;
}

static dsh_session *store_open(const dsh_sessions_v1 *self, const char *prefix, bool write,
                               dsh_error *err)
{
    struct store *store = (struct store *)self;
    g_autofree char *id = directory_resolve(store, prefix, err);
    g_autoptr(dsh_session) session = id ? share_handle(store, id) : NULL;

    if (!session || log_load((struct log *)session, write, err) < 0)
        return NULL;
    return g_steal_pointer(&session);
}

/* What a fork starts with. */
struct seed {
    struct log *source;
    int64_t length;
};

static int write_header(const cJSON *options, const struct seed *seed, const char *id,
                        dsh_buf *line, dsh_error *err)
{
    dsh_session *source = seed ? &seed->source->table : NULL;
    const char *cwd = dsh_json_string(options, "cwd", source ? source->root(source) : NULL);
    const char *parent = dsh_json_string(options, "parentSession", source ? source->id : NULL);
    const char *origin = dsh_json_string(options, "origin", NULL);

    if (!cwd || *cwd != '/' || !g_uuid_string_is_valid(id))
        return dsh_fail(err, "invalid_value", "a session needs an absolute cwd, and a UUID as id");
    dsh_jsonf(line,
              "{'type':'session','version':%d,'id':%s,'createdAt':%ld,'cwd':%s,"
              "'delegationDepth':%ld",
              LOG_FORMAT, id, dsh_unix_ms(), cwd, dsh_json_int(options, "delegationDepth", 0));
    if (parent)
        dsh_jsonf(line, "'parentSession':%s", parent);
    if (origin)
        dsh_jsonf(line, "'origin':%s", origin);
    if (seed)
        dsh_jsonf(line, "'seedLength':%ld", seed->length);
    dsh_buf_puts(line, "}\n");
    return 0;
}

static int copy_seed(const struct seed *seed, int fd)
{
    struct log *source = seed->source;

    if (!seed->length)
        return 0;
    pthread_mutex_lock(&source->lock);
    const struct place *places = (struct place *)source->places->data;
    off_t offset = places[0].offset;
    off_t end = seed->length < source->places->len ? places[seed->length].offset : source->size;

    pthread_mutex_unlock(&source->lock);
    while (offset < end)
        if (copy_file_range(source->read_fd, &offset, fd, NULL, end - offset, 0) <= 0)
            return -1;
    return 0;
}

/* The log appears under its name only once it is whole. */
static dsh_session *make_log(struct store *store, const cJSON *options, const struct seed *seed,
                             dsh_error *err)
{
    char fresh[DSH_UUID_SIZE];
    DSH_BUF(header);

    dsh_uuid(fresh);
    const char *id = dsh_json_string(options, "id", fresh);

    if (write_header(options, seed, id, &header, err) < 0 || dsh_dir_make(store->dir, err) < 0)
        return NULL;
    g_autofree char *draft = directory_path(store, fresh, ".new");
    g_autofree char *path = directory_path(store, id, ".jsonl");
    DSH_FD(fd) = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool made = fd >= 0 && dsh_fd_write(fd, header.str) == 0 &&
                (!seed || copy_seed(seed, fd) == 0) && link(draft, path) == 0;

    if (!made)
        dsh_error_errno(err, "cannot create the session log '%s'", path);
    unlink(draft);
    return made ? store_open(&store->table, id, true, err) : NULL;
}

static dsh_session *store_create(const dsh_sessions_v1 *self, dsh_str options, dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_parse(options, err);

    return tree ? make_log((struct store *)self, tree, NULL, err) : NULL;
}

static int note_open_turn(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(int64_t *)data = dsh_same(event->type, DSH_EVENT_TURN_START) ? event->seq : -1;
    return 0;
}

static dsh_session *store_fork(const dsh_sessions_v1 *self, dsh_session *source, int64_t end,
                               dsh_str options, dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(options);
    int64_t count = source->next_seq(source), open_turn = -1;

    end = CLAMP(end, 0, count);
    if (source->read(source, 0, end, DSH_LIST(DSH_EVENT_TURN_START, DSH_EVENT_TURN_END),
                     note_open_turn, &open_turn, err) < 0)
        return NULL;
    const struct seed seed = {(struct log *)source, open_turn < 0 ? end : open_turn};
    const char *root = dsh_json_string(tree, "cwd", source->root(source));
    g_autoptr(dsh_session) fork = make_log((struct store *)self, tree, &seed, err);

    if (!fork || fork->append(fork, DSH_EVENT_SESSION_END_SEED, dsh_str_of("{}"), err) < 0 ||
        (!dsh_same(fork->root(fork), root) && fork->set_root(fork, root, NULL, err) < 0) ||
        fork->sync(fork, err) < 0)
        return NULL;
    return g_steal_pointer(&fork);
}

static int sessions_start(dsh_ctx *ctx, dsh_error *err)
{
    struct store *store = dsh_ctx_alloc(ctx, sizeof *store);

    *store = (struct store){
        .table = {store_create, store_open, store_fork, directory_list, directory_newest,
                  directory_remove},
        .ctx = ctx,
        .dir = dsh_ctx_printf(ctx, "%s/sessions", ctx->home),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .open = g_hash_table_new(g_str_hash, g_str_equal),
    };
    ctx->defer(ctx, (GDestroyNotify)g_hash_table_unref, store->open);
    ctx->provide(ctx, DSH_SESSIONS_V1, store);
    return dsh_ctx_add_commands(ctx, &repair_command, 1, store, err);
}

DSH_PLUGIN(.id = "sessions", .summary = "Keeps each session as a locked, append-only JSONL log",
           .provides = DSH_LIST(DSH_SESSIONS_V1), .resident = true, .start = sessions_start);
