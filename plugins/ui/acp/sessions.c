/* Opening, listing and closing sessions. */
#include "acp.h"

enum {
    PAGE_SESSIONS = 100
};

static const dsh_sessions_v1 *sessions_of(const struct request *request)
{
    return request->acp->ctx->service(request->acp->ctx, DSH_SESSIONS_V1);
}

/* The real path of `cwd`, to be freed. */
static char *read_folder(const struct request *request, dsh_error *err)
{
    const char *cwd = dsh_json_string(request->params, "cwd", "");
    g_autofree char *folder = *cwd == '/' ? realpath(cwd, NULL) : NULL;

    if (folder && g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&folder);
    dsh_error_set(err, DSH_E_USAGE, "`cwd` must be the absolute path of a folder, and '%s' is not",
                  cwd);
    return NULL;
}

/* The editor's [{name, value}], as an object. */
static void write_pairs(const cJSON *server, const char *key, dsh_buf *json)
{
    dsh_jsonf(json, "%s:{", key);
    DSH_JSON_EACH(pair, dsh_json_get(server, key))
        dsh_jsonf(json, "%s:%s", dsh_json_string(pair, "name", ""),
                  dsh_json_string(pair, "value", ""));
    dsh_jsonf(json, "}");
}

static void write_server(const cJSON *server, const char *root, dsh_buf *config)
{
    const char *url = dsh_json_string(server, "url", NULL);

    if (url) {
        dsh_jsonf(config, "{'url':%s", url);
    } else {
        dsh_jsonf(config, "{'command':%s,'cwd':%s", dsh_json_string(server, "command", NULL), root);
        if (dsh_json_get(server, "args"))
            dsh_json_put(config, "args", dsh_json_get(server, "args"));
    }
    write_pairs(server, url ? "headers" : "env", config);
    dsh_jsonf(config, "}");
}

/* The editor brings them to every session, so one that is refused must not keep a session shut. */
static void add_servers(const struct request *request)
{
    dsh_session *session = request->seat->session;
    DSH_ACQUIRE(dsh_mcp_servers_v1, servers, request->acp->ctx, DSH_MCP_SERVERS_V1);

    if (servers)
        servers->remove(servers, session);
    DSH_JSON_EACH(server, dsh_json_get(request->params, "mcpServers")) {
        const char *name = dsh_json_string(server, "name", "editor");
        dsh_error why = {.message = "the row 'mcp-servers' is not running"};
        DSH_BUF(config);
        DSH_BUF(remark);

        write_server(server, session->root(session), &config);
        if (servers && servers->add(servers, session, name, config.str, &why) == 0)
            continue;
        dsh_buf_printf(&remark, "The editor's MCP server '%s' is left out: %s", name, why.message);
        seat_remark(request->seat, remark.ptr);
    }
}

static void say_if_keyless(struct seat *seat)
{
    g_autoptr(cJSON) models =
        dsh_command_call(seat->acp->ctx, seat->session, seat->closing, NULL, "model list", "{}");
    const char *advice = dsh_json_string(models, "advice", NULL);
    g_autofree char *remark = g_strconcat("A stand-in answers, and not a model: ", advice, NULL);

    if (advice)
        seat_remark(seat, remark);
}

static int enter(struct request *request, dsh_session *session, bool replays, dsh_error *err)
{
    request->seat = request->seat ?: seat_open(request->acp, session, err);
    if (!request->seat)
        return -1;
    if (seat_watch(request->seat, replays, err) < 0) {
        seat_close(request->seat);
        return -1;
    }
    add_servers(request);
    say_if_keyless(request->seat);
    state_write(request->seat, request->answer);
    dsh_jsonf(request->answer, "}");
    return 0;
}

int session_new(struct request *request, dsh_error *err)
{
    g_autofree char *folder = read_folder(request, err);
    DSH_BUF(options);

    if (!folder)
        return -1;
    dsh_jsonf(&options, "{'cwd':%s}", folder);
    g_autoptr(dsh_session) session =
        sessions_of(request)->create(sessions_of(request), options.str, err);

    if (!session)
        return -1;
    g_clear_pointer(&request->seat, seat_release);
    dsh_jsonf(request->answer, "{'sessionId':%s", session->id);
    if (enter(request, session, false, err) < 0)
        return -1;
    request->seat->is_new = true;
    return 0;
}

/* The service also takes the start of an id, which an editor would never mean. */
static dsh_session *open_named(const struct request *request, bool write, dsh_error *err)
{
    const char *id = dsh_json_string(request->params, "sessionId", "");

    if (g_uuid_string_is_valid(id))
        return sessions_of(request)->open(sessions_of(request), id, write, err);
    dsh_error_set(err, "session_not_found", "there is no session '%s'", id);
    return NULL;
}

static int reopen(struct request *request, bool replays, dsh_error *err)
{
    g_autofree char *folder = read_folder(request, err);
    g_autoptr(dsh_session) session = folder ? open_named(request, true, err) : NULL;

    if (!session)
        return -1;
    g_autofree char *project = dsh_session_project(session);

    if (!dsh_same(folder, session->root(session)) && !dsh_same(folder, project))
        return dsh_fail(err, DSH_E_USAGE, "that session works in %s; open that folder first",
                        session->root(session));
    dsh_jsonf(request->answer, "{");
    return enter(request, session, replays, err);
}

int session_load(struct request *request, dsh_error *err)
{
    return reopen(request, true, err);
}

int session_resume(struct request *request, dsh_error *err)
{
    return reopen(request, false, err);
}

static bool is_listed(const cJSON *summary, const char *folder)
{
    return !dsh_json_get(summary, "error") && !dsh_json_bool(summary, "blank", false) &&
           (!folder || dsh_same(dsh_json_string(summary, "root", NULL), folder) ||
            dsh_same(dsh_json_string(summary, "project", NULL), folder));
}

static void write_summary(const cJSON *summary, dsh_buf *json)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(dsh_json_int(summary, "updatedAt", 0) / 1000);
    g_autofree char *updated = time ? g_date_time_format_iso8601(time) : NULL;

    dsh_jsonf(json, "{'sessionId':%s,'cwd':%s,'title':%s,'updatedAt':%s}",
              dsh_json_string(summary, "id", ""), dsh_json_string(summary, "project", ""),
              dsh_json_string(summary, "title", NULL), updated);
}

int session_list(struct request *request, dsh_error *err)
{
    bool has_folder = dsh_json_string(request->params, "cwd", NULL);
    g_autofree char *folder = has_folder ? read_folder(request, err) : NULL;
    guint64 first, count = 0;

    if (has_folder && !folder)
        return -1;
    if (!g_ascii_string_to_unsigned(dsh_json_string(request->params, "cursor", "0"), 10, 0,
                                    INT32_MAX, &first, NULL))
        return dsh_fail(err, DSH_E_USAGE, "`cursor` must be the `nextCursor` of an earlier page");
    g_autoptr(cJSON) list = dsh_command_call(request->acp->ctx, NULL, request->acp->ctx->stopping,
                                             err, "session list", "{'limit':0}");

    dsh_jsonf(request->answer, "{'sessions':[");
    DSH_JSON_EACH(summary, dsh_json_get(list, "sessions"))
        if (is_listed(summary, folder) && ++count > first && count <= first + PAGE_SESSIONS)
            write_summary(summary, request->answer);
    dsh_jsonf(request->answer, "]");
    if (count > first + PAGE_SESSIONS)
        dsh_jsonf(request->answer, "'nextCursor':'%lu'", first + PAGE_SESSIONS);
    dsh_jsonf(request->answer, "}");
    return list ? 0 : -1;
}

int session_close(struct request *request, G_GNUC_UNUSED dsh_error *err)
{
    if (request->seat)
        seat_close(request->seat);
    g_clear_pointer(&request->seat, seat_release);
    dsh_jsonf(request->answer, "{}");
    return 0;
}

int session_delete(struct request *request, dsh_error *err)
{
    const char *id = dsh_json_string(request->params, "sessionId", "");

    session_close(request, err);
    if (!g_uuid_string_is_valid(id))
        return 0;
    g_autoptr(cJSON) done = dsh_command_call(request->acp->ctx, NULL, request->acp->ctx->stopping,
                                             err, "session delete", "{'id':%s}", id);

    return done || dsh_error_is(err, "session_not_found") ? 0 : -1;
}
