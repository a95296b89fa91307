/* What a turn has changed in files, from the command `diff`. An app names the turn by the seq of a
 * workspace/changes event, and so one is logged. */
#include "request.h"

bool changes_announce(void *data, const dsh_turn *turn, G_GNUC_UNUSED const dsh_error *failure)
{
    const struct gateway *gateway = data;
    dsh_session *session = turn->session;

    if (!gateway->serving || session->owner(session) != session ||
        session->latest(session, DSH_EVENT_TOOL_CALL, NULL) <
            session->latest(session, DSH_EVENT_TURN_START, NULL))
        return false;
    int64_t number = dsh_session_turn(session, DSH_EVENT_TURN_START);
    g_autoptr(cJSON) changed = dsh_command_call(gateway->ctx, session, gateway->closing, NULL,
                                                "diff", "{'turn':%ld,'name_only':true}", number);

    if (dsh_json_int(changed, "file_count", 0))
        dsh_session_log(session, NULL, EVENT_CHANGES, "{'turn':%ld}", number);
    return false;
}

static int keep_turn(void *turn, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(int64_t *)turn = dsh_json_count(event->data, "turn");
    return 1;
}

static int fail_missing(const struct request *request)
{
    return dsh_fail(request->err, "workspace-changes-missing", "no such change is recorded");
}

static cJSON *read_changes(const struct request *request, int64_t *turn)
{
    int64_t seq = CLAMP(dsh_json_int(request->args, "seq", -1), -1, INT_MAX);

    *turn = 0;
    if (request->session->read(request->session, seq, seq + 1, DSH_LIST(EVENT_CHANGES), keep_turn,
                               turn, request->err) < 0)
        return NULL;
    if (*turn)
        return request_call(request, "diff", "{'turn':%ld}", *turn);
    fail_missing(request);
    return NULL;
}

/* The apps know two reasons for a file without lines. */
static const char *kind_of(const cJSON *file)
{
    const char *note = dsh_json_string(file, "note", NULL);

    if (dsh_same(note, "large"))
        return "oversized";
    return dsh_same(note, "binary") ? "binary" : "text";
}

/* Leaves the object open. */
static void write_name(const cJSON *file, dsh_buf *reply)
{
    const char *path = dsh_json_string(file, "path", ""),
               *note = dsh_json_string(file, "note", NULL);

    if (note && dsh_same(kind_of(file), "text"))
        dsh_jsonf(reply, "{'path':%s,'display':'%s (%s)'", path, path, note);
    else
        dsh_jsonf(reply, "{'path':%s,'display':%s", path, path);
}

static int summary(struct request *request)
{
    int64_t turn, added = 0, deleted = 0;
    g_autoptr(cJSON) changes = read_changes(request, &turn);

    dsh_jsonf(request->reply, "'summary':{'files':[");
    DSH_JSON_EACH(file, dsh_json_get(changes, "files")) {
        int64_t more = dsh_json_int(file, "added", 0), fewer = dsh_json_int(file, "removed", 0);

        write_name(file, request->reply);
        dsh_jsonf(request->reply, "'added':%ld,'deleted':%ld,'binary':%i,'oversized':%i}", more,
                  fewer, dsh_same(kind_of(file), "binary"), dsh_same(kind_of(file), "oversized"));
        added += more;
        deleted += fewer;
    }
    dsh_jsonf(request->reply, "],'turn':%ld,'total':%ld,'added':%ld,'deleted':%ld}", turn,
              dsh_json_int(changes, "file_count", 0), added, deleted);
    return changes ? 0 : -1;
}

/* `range` is "START" or "START,COUNT", after its sign. */
static void write_range(const char *range, const char *start_key, const char *count_key,
                        dsh_buf *reply)
{
    char *end;
    long start = strtol(range + 1, &end, 10);

    dsh_jsonf(reply, "%s:%ld,%s:%ld", start_key, start, count_key,
              *end == ',' ? strtol(end + 1, NULL, 10) : 1);
}

static void write_hunks(dsh_str patch, dsh_buf *reply)
{
    bool is_open = false;

    dsh_jsonf(reply, "'hunks':[");
    for (dsh_str line; dsh_text_next_line(&patch, &line);) {
        const char *plus = memchr(line.ptr, '+', line.len);

        if (plus && g_str_has_prefix(line.ptr, "@@ -")) {
            if (is_open)
                dsh_jsonf(reply, "]}");
            dsh_jsonf(reply, "{");
            write_range(line.ptr + strlen("@@ "), "oldStart", "oldLines", reply);
            write_range(plus, "newStart", "newLines", reply);
            dsh_jsonf(reply, "'lines':[");
            is_open = true;
        } else if (is_open) {
            dsh_jsonf(reply, "%.*s", DSH_STR_ARG(line));
        }
    }
    dsh_jsonf(reply, is_open ? "]}]" : "]");
}

static int diff(struct request *request)
{
    int64_t turn;
    g_autoptr(cJSON) changes = read_changes(request, &turn);
    int index = (int)CLAMP(dsh_json_int(request->args, "index", -1), -1, INT_MAX);
    const cJSON *file = cJSON_GetArrayItem(dsh_json_get(changes, "files"), index);
    const char *status = dsh_json_string(file, "status", "");

    if (!file)
        return changes ? fail_missing(request) : -1;
    dsh_jsonf(request->reply, "'diff':");
    write_name(file, request->reply);
    dsh_jsonf(request->reply, "'kind':%s,'before':%i,'after':%i", kind_of(file),
              !dsh_same(status, "added"), !dsh_same(status, "deleted"));
    write_hunks(dsh_str_of(dsh_json_string(file, "patch", "")), request->reply);
    dsh_jsonf(request->reply, "}");
    return 0;
}

const struct handler change_handlers[] = {
    {"workspace-changes-summary", summary, READS | LONG | PLACED,
     .error = "workspace-changes-failed"},
    {"workspace-changes-diff", diff, READS | LONG | PLACED, .error = "workspace-changes-failed"},
    {0},
};
