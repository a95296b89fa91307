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
};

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
    if (dsh_json_check(line, NULL) < 0 || record_parse(line, &record, NULL) < 0 ||
        record.seq < next || record.seq - next > MAX_GAP) {
        dsh_jsonf(&salvage->skipped, "%ld", number);
        return 0;
    }
    for (; next < record.seq; next++, salvage->lost++)
        if (copy->append(copy, DSH_EVENT_SESSION_LOST, dsh_str_of("{}"), err) < 0)
            return -1;
    salvage->kept++;
    if (log_write(salvage->copy, &record, &why) == 0)
        return 0;
    if (!dsh_error_is(&why, "session_damaged"))
        return dsh_fail(err, why.code, "%s", why.message);
    record.first = -1; /* part of the span that it replaced is lost */
    return log_write(salvage->copy, &record, err);
}

static int salvage_log(struct store *store, const char *id, const char *cwd, dsh_buf *result,
                       dsh_error *err)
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
              dsh_json_string(header, "cwd", cwd), id);
    g_autoptr(dsh_session) copy = store->table.create(&store->table, options.str, err);
    struct salvage salvage = {.copy = (struct log *)copy};
    int failed = !copy || (!header && salvage_line(&salvage, line, 1, err) < 0);

    for (int64_t number = 2; !failed && more > 0; number++) {
        more = line_reader_next(&reader, &line, err);
        failed = more < 0 || (line.len && salvage_line(&salvage, line, number, err) < 0);
    }
    failed = failed || copy->repair(copy, err) < 0 || copy->sync(copy, err) < 0;
    if (!failed) {
        g_autofree char *message = g_strdup_printf(
            "Copied %ld events into session %s; %ld were lost. The damaged log is unchanged.\n"
            "Continue with: dshc run --session %.8s PROMPT",
            salvage.kept, copy->id, salvage.lost, copy->id);

        dsh_jsonf(result, "{'id':%s,'copied':true,'kept':%ld,'lost':%ld,'skipped_lines':[",
                  copy->id, salvage.kept, salvage.lost);
        dsh_buf_add(result, salvage.skipped.str);
        dsh_jsonf(result, "],'message':%s}", message);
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
        return dsh_error_is(err, "session_damaged") ? salvage_log(store, id, call->cwd, result, err)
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
