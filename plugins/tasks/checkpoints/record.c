/* Records what each of the agent's calls changes. A call that names its files costs a look at
 * those. Any other is watched by a scan before and after it, and what the first scan finds is the
 * user's.
 *
 * A call gets {begin, turn, tool} in the ledger, and then {end, turn, root, changes, git,
 * overlapped, secret_files?}. */
#include "checkpoints.h"
#include <dsh/approvals.h>
#include <dsh/lull.h>

/* A call that is running. */
struct watch {
    dsh_op *op;
    dsh_error err;
    char id[DSH_UUID_SIZE];
    int64_t turn;
    struct changes *named; /* the files that it has claimed; NULL for a command */
};

static void watch_free(void *watch)
{
    dsh_op_end(((struct watch *)watch)->op);
    g_free(watch);
}

static void keeper_clear(void *state)
{
    struct keeper *keeper = state;

    store_clear(&keeper->store);
    branch_clear(&keeper->branch);
    g_clear_pointer(&keeper->mirror, mirror_free);
    g_clear_pointer(&keeper->origins.inodes, g_hash_table_unref);
    g_clear_pointer(&keeper->calls, g_hash_table_unref);
    g_clear_pointer(&keeper->edited, g_hash_table_unref);
    g_clear_pointer(&keeper->secret_files, g_hash_table_unref);
}

struct keeper *keeper_lock(struct checkpoints *checkpoints, dsh_session *session)
{
    dsh_session *owner = session->owner(session);
    struct keeper *keeper = dsh_projection_lock(checkpoints->keepers, owner, NULL);

    if (!keeper->calls) {
        store_init(&keeper->store, checkpoints->ctx->home, owner->id, checkpoints->max_bytes);
        keeper->origins.inodes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        keeper->calls = g_hash_table_new_full(NULL, NULL, NULL, watch_free);
        keeper->edited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        keeper->secret_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return keeper;
}

int64_t latest_turn(dsh_session *session)
{
    return dsh_session_turn(session, DSH_EVENT_TURN_START);
}

/* The agent goes on without checkpoints: the call may be the one that frees the disk. */
static void warn(struct keeper *keeper, dsh_session *owner, const char *why)
{
    if (!keeper->has_warned)
        dsh_session_notice(owner, "warning", "Undo will not cover all of this session: %s", why);
    keeper->has_warned = true;
}

static const char *in_space(const char *root, const char *real)
{
    size_t length = strlen(root);

    return dsh_path_within(real, root) && real[length] ? real + length + (real[length] == '/')
                                                       : NULL;
}

/* The protected paths in the space. */
struct limits {
    dsh_buf *hidden; /* as a mirror takes them */
    dsh_names *read_only;
};

static int find_limits(dsh_op *op, dsh_session *owner, const char *root, struct limits *limits)
{
    const dsh_spaces_v1 *spaces = op->ctx->service(op->ctx, DSH_SPACES_V1);
    DSH_BUF(json);

    if (spaces->protected_paths(spaces, owner, root, &json, op->err) < 0)
        return -1;
    const cJSON *list = dsh_op_json(op, dsh_json_tree(json.str));

    *limits = (struct limits){dsh_op_buf(op), dsh_op_names(op)};
    DSH_JSON_EACH(path, dsh_json_get(list, "unreadable"))
        if (in_space(root, path->valuestring))
            dsh_buf_printf(limits->hidden, "\n%s\n", in_space(root, path->valuestring));
    DSH_JSON_EACH(path, dsh_json_get(list, "read_only"))
        if (in_space(root, path->valuestring))
            dsh_names_add(limits->read_only, in_space(root, path->valuestring));
    return 0;
}

static bool is_read_only(const struct limits *limits, const char *path)
{
    DSH_EACH(protected, limits->read_only)
        if (dsh_path_within(path, *protected) && !is_repository(path))
            return true;
    return false;
}

static void copy_from_mirror(struct keeper *keeper, int64_t turn, struct version *version)
{
    DSH_BUF(bytes);

    if (version->mode && !S_ISDIR(version->mode) &&
        !version_fetch(version, keeper->mirror->pack, &bytes))
        version->offset = NOT_KEPT;
    store_keep(&keeper->store, turn, version, bytes.str);
}

/* Moves what a scan has found into the session's own store. */
static struct changes *adopt(struct keeper *keeper, dsh_op *op, int64_t turn,
                             const struct changes *found, const struct limits *limits)
{
    struct changes *changes = dsh_op_vector(op, struct changes);
    int root = dsh_disk_open(op, keeper->mirror->root);

    DSH_EACH(change, found) {
        const struct version *edited = g_hash_table_lookup(keeper->edited, change->path);

        if (is_read_only(limits, change->path) || (edited && version_same(edited, &change->after)))
            continue;
        if (edited)
            change->before = *edited;
        else
            copy_from_mirror(keeper, turn, &change->before);
        copy_from_mirror(keeper, turn, &change->after);
        change->is_move = origins_is_move(&keeper->origins, root, change);
        DSH_PUSH(changes, *change);
    }
    return changes;
}

/* Returns the changes since the last scan, if they are wanted, or else none. */
static struct changes *scan(struct keeper *keeper, dsh_op *op, dsh_session *owner, int64_t turn,
                            bool is_wanted)
{
    const char *root = owner->root(owner);
    struct changes *found = dsh_op_vector(op, struct changes);
    struct mirror **mirror = &keeper->mirror;
    struct limits limits;

    if (find_limits(op, owner, root, &limits) < 0)
        return NULL;
    if (*mirror &&
        (!dsh_same((*mirror)->root, root) || !dsh_same((*mirror)->hidden, limits.hidden->ptr) ||
         (!is_wanted && mirror_is_wasteful(*mirror))))
        g_clear_pointer(mirror, mirror_free);
    bool is_new = !*mirror;

    if (is_new && is_wanted)
        return dsh_op_fail_null(op, "not_recorded",
                                "the files could not be recorded before a command");
    if (is_new && (store_make_folder(&keeper->store, op->err) < 0 ||
                   !(*mirror = mirror_open(op, keeper->store.folder, root, limits.hidden->ptr,
                                           keeper->store.max_bytes))))
        return NULL;
    if (mirror_scan(*mirror, op, is_new ? NULL : found, is_wanted ? keeper->origins.inodes : NULL) <
        0) {
        g_clear_pointer(mirror, mirror_free);
        return NULL;
    }
    if ((*mirror)->is_full)
        warn(keeper, owner, "the space is larger than the limits of checkpoints");
    secrets_note(keeper, op, is_new ? NULL : found);
    found = is_wanted ? adopt(keeper, op, turn, found, &limits) : dsh_op_vector(op, struct changes);
    g_hash_table_remove_all(keeper->edited);
    return found;
}

static int write_end(struct keeper *keeper, const struct watch *watch, const char *root,
                     const struct changes *changes, dsh_str move, const char *overlapped)
{
    DSH_BUF(record);

    dsh_jsonf(&record,
              "{'end':%s,'turn':%ld,'root':%s,'overlapped':%s,'git':%p,'changes':", watch->id,
              watch->turn, dsh_path_encode(watch->op, root), overlapped, &move);
    changes_write(watch->op, changes, &record);
    if (changes->len) {
        dsh_jsonf(&record, "'secret_files':");
        changes_write(watch->op, secrets_keep(keeper, watch->op, root, watch->turn), &record);
    }
    dsh_jsonf(&record, "}");
    return store_append(&keeper->store, record.str, watch->op->err);
}

static struct watch *watch_new(dsh_ctx *ctx, dsh_session *owner, dsh_cancel *cancel)
{
    struct watch *watch = g_new0(struct watch, 1);

    watch->op = dsh_op_begin(ctx, cancel, &watch->err);
    watch->turn = latest_turn(owner);
    dsh_uuid(watch->id);
    return watch;
}

/* Ends a stretch of time with a scan. Its changes are the agent's if a command ran in it, and may
 * be if a job did. It ends `own`, which is the watch's call or NULL. */
static int close_stretch(struct checkpoints *checkpoints, struct keeper *keeper, dsh_session *owner,
                         struct watch watch, const dsh_call *own)
{
    dsh_op *op = watch.op;
    unsigned overlaps = company_take_overlaps(checkpoints, owner);
    bool is_wanted = keeper->commands || (keeper->mirror && overlaps & OVERLAP_JOB);
    const struct changes *changes = scan(keeper, op, owner, watch.turn, is_wanted);
    const char *overlapped = !keeper->commands            ? "a job"
                             : overlaps & OVERLAP_SESSION ? "another session"
                                                          : NULL;
    DSH_BUF(move);

    branch_look(&keeper->branch, op, owner->root(owner),
                keeper->commands && !overlapped ? &move : NULL);
    if (!changes || (!own && !changes->len && !move.len))
        return changes ? 0 : -1;
    if (!own)
        dsh_uuid(watch.id);
    if (own && changes->len) {
        secrets_recall_changes(op, &keeper->store, changes);
        patches_log(op, &keeper->store, own, latest_turn(own->session), changes);
    }
    return write_end(keeper, &watch, owner->root(owner), changes, move.str, overlapped);
}

void record_jobs(struct checkpoints *checkpoints, struct keeper *keeper, dsh_session *owner)
{
    if (!keeper->mirror || !company_has_had_jobs(checkpoints, owner))
        return;
    struct watch *watch = watch_new(checkpoints->ctx, owner, NULL);

    if (close_stretch(checkpoints, keeper, owner, *watch, NULL) < 0)
        warn(keeper, owner, watch->err.message);
    watch_free(watch);
}

static struct version capture(struct keeper *keeper, const struct watch *watch, int root,
                              const char *path)
{
    struct stat info;
    DSH_BUF(bytes);

    if (dsh_disk_stat(root, path, &info) < 0)
        return (struct version){S_IFREG, .offset = NOT_KEPT};
    struct version version = version_read(root, path, &info, &bytes);

    store_keep(&keeper->store, watch->turn, &version, bytes.str);
    return version;
}

/* With the folders that a write would have to make. */
static int capture_before(struct keeper *keeper, struct watch *watch, const char *root,
                          const dsh_names *paths)
{
    dsh_op *op = watch->op;
    int folder = dsh_disk_open(op, root);

    watch->named = dsh_op_vector(op, struct changes);
    DSH_EACH(named, paths) {
        for (const char *path = *named; folder >= 0 && path; path = dsh_path_parent(op, path)) {
            struct version before = capture(keeper, watch, folder, path);

            if (path == *named || !before.mode)
                DSH_PUSH(watch->named, (struct change){path, .before = before});
            if (before.mode)
                break;
        }
    }
    return folder < 0 ? -1 : 0;
}

static int capture_after(struct keeper *keeper, const struct watch *watch, const char *root)
{
    struct changes *changes = dsh_op_vector(watch->op, struct changes);
    int folder = dsh_disk_open(watch->op, root);

    if (folder < 0)
        return -1;
    DSH_EACH(change, watch->named) {
        change->after = capture(keeper, watch, folder, change->path);
        if (version_same(&change->before, &change->after))
            continue;
        DSH_PUSH(changes, *change);
        if (keeper->mirror)
            g_hash_table_insert(keeper->edited, g_strdup(change->path),
                                g_memdup2(&change->after, sizeof change->after));
    }
    return write_end(keeper, watch, root, changes, dsh_str_of(""), NULL);
}

/* A subagent with a worktree of its own changes nothing here. */
static bool is_recorded(const dsh_call *call)
{
    dsh_session *owner = call->session ? call->session->owner(call->session) : NULL;

    return owner && call->tool->risk != DSH_RISK_READ && dsh_same(call->caller, "model") &&
           dsh_same(call->root, owner->root(owner));
}

/* The files in the space that a call has claimed; NULL if it may change any. */
static dsh_names *find_claimed(dsh_op *op, dsh_call *call)
{
    const cJSON *resources = dsh_json_get(dsh_op_json(op, dsh_call_report(call)), "resources");
    dsh_names *paths = dsh_op_names(op);

    if (call->tool->risk != DSH_RISK_WRITE || !cJSON_GetArraySize(resources))
        return NULL;
    DSH_JSON_EACH(resource, resources)
        if (g_str_has_prefix(resource->valuestring, "file:") &&
            in_space(call->root, resource->valuestring + strlen("file:")))
            dsh_names_add(paths, in_space(call->root, resource->valuestring + strlen("file:")));
    return paths;
}

static int before_call(void *data, dsh_call *call, G_GNUC_UNUSED dsh_error *err)
{
    struct checkpoints *checkpoints = data;

    if (!is_recorded(call))
        return 0;
    dsh_session *owner = call->session->owner(call->session);
    struct watch *watch = watch_new(checkpoints->ctx, owner, call->cancel);
    const dsh_names *claimed = find_claimed(watch->op, call);
    KEEPER(keeper, checkpoints, owner);
    DSH_BUF(record);

    if (claimed && !claimed->len) {
        watch_free(watch);
        return 0;
    }
    int outcome = claimed ? capture_before(keeper, watch, call->root, claimed)
                          : close_stretch(checkpoints, keeper, owner, *watch, NULL);

    origins_begin(&keeper->origins, watch->turn);
    keeper->commands += !claimed;
    company_announce(checkpoints, call->session, call->root, keeper->commands);
    g_hash_table_insert(keeper->calls, call, watch);
    watch->op->cancel = NULL;
    dsh_jsonf(&record, "{'begin':%s,'turn':%ld,'tool':%s}", watch->id, watch->turn,
              call->tool->name);
    if ((store_append(&keeper->store, record.str, &watch->err) < 0 || outcome < 0) &&
        !dsh_error_is(&watch->err, DSH_E_CANCELLED))
        warn(keeper, owner, watch->err.message);
    return 0;
}

static void after_call(void *data, dsh_call *call)
{
    struct checkpoints *checkpoints = data;

    if (!call->session || call->tool->risk == DSH_RISK_READ)
        return;
    dsh_session *owner = call->session->owner(call->session);
    KEEPER(keeper, checkpoints, owner);
    const struct watch *watch = g_hash_table_lookup(keeper->calls, call);

    if (!watch)
        return;
    bool was_cancelled = dsh_error_is(&watch->err, DSH_E_CANCELLED);

    if ((watch->named ? capture_after(keeper, watch, call->root)
                      : close_stretch(checkpoints, keeper, owner, *watch, call)) < 0 &&
        !was_cancelled)
        warn(keeper, owner, watch->err.message);
    keeper->commands -= !watch->named;
    company_announce(checkpoints, call->session, call->root, keeper->commands);
    g_hash_table_remove(keeper->calls, call);
}

static bool after_turn(void *checkpoints, const dsh_turn *turn,
                       G_GNUC_UNUSED const dsh_error *failure)
{
    dsh_session *owner = turn->session->owner(turn->session);

    if (company_has_had_jobs(checkpoints, owner)) {
        KEEPER(keeper, checkpoints, owner);

        record_jobs(checkpoints, keeper, owner);
    }
    return false;
}

static bool may_change_files(dsh_ctx *ctx, dsh_session *session)
{
    DSH_ACQUIRE(dsh_permissions_v1, permissions, ctx, DSH_PERMISSIONS_V1);

    return permissions &&
           !dsh_same(permissions->preset(permissions, session, session->root(session)),
                     DSH_PRESET_READ_ONLY);
}

/* The first scan is the slow one. A failure is left for the first command to meet and report. */
static void scan_ahead(void *data, const dsh_turn *turn)
{
    struct checkpoints *checkpoints = data;
    dsh_session *owner = turn->session->owner(turn->session);

    if (owner != turn->session || !may_change_files(checkpoints->ctx, owner))
        return;
    KEEPER(keeper, checkpoints, owner);

    if (keeper->mirror || keeper->commands)
        return;
    struct watch *watch = watch_new(checkpoints->ctx, owner, turn->cancel);

    close_stretch(checkpoints, keeper, owner, *watch, NULL);
    watch_free(watch);
}

int record_start(struct checkpoints *checkpoints, dsh_error *err)
{
    static const dsh_projection_type type = {.size = sizeof(struct keeper), .clear = keeper_clear};
    static const dsh_tool_hooks tool_hooks = {.intent = before_call, .outcome = after_call};
    static const dsh_agent_hooks_v1 agent_hooks = {.ended = after_turn};
    static const dsh_lull_v1 lull = {.model_thinks = scan_ahead};
    dsh_ctx *ctx = checkpoints->ctx;

    checkpoints->keepers = dsh_projection_new(ctx, &type);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &agent_hooks, checkpoints);
    dsh_ctx_listen(ctx, DSH_LULL_V1, &lull, checkpoints);
    return dsh_ctx_add_tool_hooks(ctx, &tool_hooks, checkpoints, err);
}
