#include "registry.h"
#include "state.h"
#include <errno.h>
#include <fcntl.h>

enum {
    REGISTRY_FORMAT = 1,
    MAX_REGISTRY_BYTES = 1 << 30,
};

static const char *path_of(dsh_op *op)
{
    return dsh_op_printf(op, "%s/" REGISTRY_FILE, op->ctx->home);
}

static int corrupt(const char *path, const char *why, dsh_error *err)
{
    return dsh_fail(err, "registry_corrupt",
                    "%s %s. It is left as it is, and so is every worktree; restore it from a "
                    "backup, or move it away and find the worktrees with `git worktree list`",
                    path, why);
}

int registry_read(const char *path, dsh_buf *text, dsh_error *err)
{
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0 && errno == ENOENT)
        return 0;
    if (fd < 0 || dsh_fd_read(fd, MAX_REGISTRY_BYTES, text) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    return text->len ? 0 : corrupt(path, "is empty", err);
}

static bool is_whole(const cJSON *record)
{
    static const char *const paths[] = {"local_root",   "local_git_root",   "local_git_dir",
                                        "managed_root", "managed_git_root", "git_common_dir"};

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (*json_text(record, paths[i]) != '/')
            return false;
    return g_uuid_string_is_valid(json_text(record, "checkout_id")) &&
           *json_text(record, "owner_session_id") && *json_text(record, "base_oid") &&
           dsh_json_int(record, "revision", 0) > 0 && state_of(record) != STATE_UNKNOWN;
}

static const char *find_fault(const cJSON *file)
{
    if (!file)
        return "is cut short or is not JSON";
    if (dsh_json_int(file, "version", 0) != REGISTRY_FORMAT)
        return "has a format that this version of dshc does not know";
    if (!cJSON_IsArray(dsh_json_get(file, "records")))
        return "has no list of records";
    DSH_JSON_EACH(record, dsh_json_get(file, "records"))
        if (!is_whole(record))
            return "has a damaged record";
    return NULL;
}

cJSON *registry_parse(const char *path, dsh_str text, dsh_error *err)
{
    if (!text.len)
        return cJSON_CreateArray();
    g_autoptr(cJSON) file = dsh_json_parse(text, NULL);
    const char *fault = find_fault(file);

    if (fault)
        corrupt(path, fault, err);
    return fault ? NULL : cJSON_DetachItemFromObjectCaseSensitive(file, "records");
}

static cJSON *read_records(dsh_op *op)
{
    DSH_BUF(text);

    if (registry_read(path_of(op), &text, op->err) < 0)
        return NULL;
    return registry_parse(path_of(op), text.str, op->err);
}

cJSON *registry_load(dsh_op *op)
{
    return dsh_op_json(op, read_records(op));
}

cJSON *registry_newest(const cJSON *records, const char *key, const char *value)
{
    const cJSON *newest = NULL;

    DSH_JSON_EACH(record, records)
        if (dsh_same(json_text(record, key), value))
            newest = record;
    return (cJSON *)newest;
}

cJSON *registry_find(const cJSON *records, const char *id)
{
    return registry_newest(records, "checkout_id", id);
}

static int check_revision(dsh_op *op, const cJSON *records, const cJSON *record)
{
    const cJSON *stored = registry_find(records, json_text(record, "checkout_id"));
    const char *owner = json_text(record, "owner_session_id");
    const cJSON *bound = registry_newest(records, "owner_session_id", owner);

    if (dsh_json_int(stored, "revision", 0) != dsh_json_int(record, "revision", 0))
        return dsh_op_fail(op, "stale_target", "the worktree has changed meanwhile; try again");
    if (!stored && bound &&
        !dsh_same(json_text(bound, "checkout_id"), json_text(record, "predecessor_checkout_id")))
        return dsh_op_fail(op, "target_already_bound", "session %.8s already has worktree %.8s",
                           owner, json_text(bound, "checkout_id"));
    return 0;
}

/* Puts `record` in the place of the one with `id`, or only removes that if it is NULL. */
static int replace(dsh_op *op, const char *id, cJSON *record)
{
    DSH_FD(lock) = dsh_file_lock(path_of(op), op->err);
    g_autoptr(cJSON) records = lock < 0 ? NULL : read_records(op);
    DSH_BUF(text);

    if (!records || (record && check_revision(op, records, record) < 0))
        return -1;
    if (record)
        json_set(op, record, "revision", "%ld", dsh_json_int(record, "revision", 0) + 1);
    dsh_jsonf(&text, "{'version':%d,'records':[", REGISTRY_FORMAT);
    DSH_JSON_EACH(stored, records) {
        const cJSON *kept = dsh_same(json_text(stored, "checkout_id"), id) ? record : stored;

        if (kept)
            dsh_json_print(&text, kept);
    }
    if (record && !registry_find(records, id))
        dsh_json_print(&text, record);
    dsh_buf_puts(&text, "]}\n");
    return dsh_file_save(path_of(op), text.str, op->err);
}

int registry_save(dsh_op *op, cJSON *record)
{
    return replace(op, json_text(record, "checkout_id"), record);
}

int registry_forget(dsh_op *op, const char *id)
{
    return replace(op, id, NULL);
}
