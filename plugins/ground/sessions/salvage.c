/* `session repair`: copies what can be read of a damaged log into a new session. */
#include "log.h"
#include <fcntl.h>

/* A larger jump in seq is itself damage, and no gap to fill. */
enum {
    MAX_GAP = 100000
};

struct salvage {
    struct log *copy;
    dsh_buf skipped; /* line numbers, as JSON items */
    int64_t kept, lost;
    bool ends_damaged; /* no event has been read since the last line that was skipped */
    bool in_doubt;     /* a lost event may have limited the session */
};

/* The type of the event at `seq`, if the remains of its line show that it limited nothing. Before
 * the first reply, a message may be the one that names the permission. Static. */
static const char *harmless_type(dsh_session *copy, dsh_str remains, int64_t seq)
{
    static const char *const types[] = {
        DSH_EVENT_USER_MESSAGE, DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_ASSISTANT_CHUNK,
        DSH_EVENT_TOOL_CALL,    DSH_EVENT_TOOL_RESULT,       DSH_EVENT_FILE_OBSERVED,
        DSH_EVENT_TURN_START,   DSH_EVENT_TURN_END,          DSH_EVENT_STEP_START,
        DSH_EVENT_STEP_END,     DSH_EVENT_INBOX_SPLICED,     DSH_EVENT_SESSION_TITLE};
    bool replied = copy->latest(copy, DSH_EVENT_ASSISTANT_MESSAGE, NULL) >= 0;

    for (size_t i = !replied; i < G_N_ELEMENTS(types); i++) {
        DSH_BUF(start);

        dsh_buf_printf(&start, "{\"type\":\"%s\",\"seq\":%ld,", types[i], seq);
        if (dsh_str_equal((dsh_str){remains.ptr, MIN(remains.len, start.len)}, start.str))
            return types[i];
    }
    return NULL;
}

/* `was` may be NULL. */
static int mark_lost(struct salvage *salvage, const char *was, dsh_error *err)
{
    dsh_session *copy = &salvage->copy->table;

    salvage->lost++;
    salvage->in_doubt |= !was;
    if (was)
        return dsh_session_log(copy, err, DSH_EVENT_SESSION_LOST, "{'was':%s}", was);
    return dsh_session_log(copy, err, DSH_EVENT_SESSION_LOST, "{}");
}

/* Each event keeps its seq, since others refer to it; a lost one leaves a marker in its place. */
static int salvage_line(struct salvage *salvage, dsh_str line, int64_t number, dsh_error *err)
{
    dsh_session *copy = &salvage->copy->table;
    const char *last_nul = memrchr(line.ptr, 0, line.len);
    int64_t next = copy->next_seq(copy);
    struct record record;
    dsh_error why;

    if (last_nul)
        line = (dsh_str){last_nul + 1, line.len - (size_t)(last_nul + 1 - line.ptr)};
    salvage->ends_damaged =
        record_check(line, &record, NULL) < 0 || record.seq < next || record.seq - next > MAX_GAP;
    if (salvage->ends_damaged) {
        const char *was = harmless_type(copy, line, next);

        dsh_jsonf(&salvage->skipped, "%ld", number);
        return was ? mark_lost(salvage, was, err) : 0;
    }
    for (; next < record.seq; next++)
        if (mark_lost(salvage, NULL, err) < 0)
            return -1;
    salvage->kept++;
    if (log_write(salvage->copy, &record, &why) == 0)
        return 0;
    if (!dsh_error_is(&why, "session_damaged"))
        return dsh_fail(err, why.code, "%s", why.message);
    record.first = -1; /* part of the span that it replaced is lost */
    return log_write(salvage->copy, &record, err);
}

static void describe_copy(const struct salvage *salvage, const char *id, bool in_shell,
                          dsh_buf *text)
{
    dsh_buf_printf(
        text, "Copied %ld events into session %s; %ld were lost. The damaged log is unchanged.",
        salvage->kept, id, salvage->lost);
    if (salvage->in_doubt)
        dsh_buf_printf(text,
                       "\nWhat was lost may have limited the session, so the copy is read-only, "
                       "unless a permission is chosen later on. %s NAME to choose one.",
                       in_shell ? "Add --permission" : "Type /permission");
    if (in_shell)
        dsh_buf_printf(text, "\nContinue with: dshc run --session %.8s PROMPT", id);
}

static int salvage_log(struct store *store, const char *id, const dsh_invocation *call,
                       dsh_buf *result, dsh_error *err)
{
    g_autofree char *path = directory_path(store, id, ".jsonl");
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);
    DSH_CLEANUP(line_reader_clear) struct line_reader reader = {.fd = fd};
    DSH_BUF(options);
    dsh_str line;
    int more = line_reader_next(&reader, &line, err);

    if (more < 0)
        return -1;
    g_autoptr(cJSON) header = header_parse(line, NULL);

    dsh_jsonf(&options, "{'cwd':%s,'parentSession':%s,'origin':'repair'}",
              dsh_json_string(header, "cwd", call->cwd), id);
    g_autoptr(dsh_session) copy = store->table.create(&store->table, options.str, err);
    struct salvage salvage = {.copy = (struct log *)copy};
    int failed = !copy || (!header && salvage_line(&salvage, line, 1, err) < 0);

    for (int64_t number = 2; !failed && more > 0; number++) {
        more = line_reader_next(&reader, &line, err);
        failed = more < 0 || (line.len && salvage_line(&salvage, line, number, err) < 0);
    }
    /* No later seq shows how many events the damage at the end has taken. */
    failed = failed || (salvage.ends_damaged && mark_lost(&salvage, NULL, err) < 0);
    failed = failed || copy->repair(copy, err) < 0 || copy->sync(copy, err) < 0;
    if (!failed) {
        DSH_BUF(message);

        describe_copy(&salvage, copy->id, call->in_shell, &message);
        dsh_jsonf(result, "{'id':%s,'copied':true,'kept':%ld,'lost':%ld,'skipped_lines':[",
                  copy->id, salvage.kept, salvage.lost);
        dsh_buf_add(result, salvage.skipped.str);
        dsh_jsonf(result, "],'message':%s}", message.ptr);
    }
    dsh_buf_free(&salvage.skipped);
    return failed ? -1 : 0;
}

static int repair_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct store *store = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autofree char *id = directory_resolve(store, dsh_json_string(args, "id", ""), err);

    if (!id)
        return -1;
    g_autoptr(dsh_session) session = store->table.open(&store->table, id, true, err);

    if (!session)
        return dsh_error_is(err, "session_damaged") ? salvage_log(store, id, call, result, err)
                                                    : -1;
    dsh_jsonf(result, "{'id':%s,'copied':false,'message':'The log is whole and can be continued.'}",
              id);
    return session->sync(session, err);
}

const dsh_command_v1 repair_command = {
    .name = "session repair",
    .summary = "Mend a session's log, or copy what can be read of it",
    .args_schema = DSH_JSON({"required": ["id"], "properties": {
        "id": {"type": "string", "description": "The session's id, or its start"}}}),
         .positional = DSH_LIST("id"), .run = repair_run,
};
