/* The tree under test. */
#include "host.h"
#include <dsh/approvals.h>
#include <dsh/host.h>
#include <dshtest.h>
#include <stdlib.h>

static struct host *host;
static GSList *sessions, *results;
static _Thread_local bool calling;

static bool answer_yes(G_GNUC_UNUSED void *data, dsh_str ask, G_GNUC_UNUSED dsh_cancel *cancel)
{
    g_autoptr(cJSON) tree = dsh_json_tree(ask);

    if (!calling)
        return false;
    const dsh_asks_v1 *asks = dsh_test_service(DSH_ASKS_V1);

    return asks->answer(asks, dsh_json_string(tree, "id", ""),
                        dsh_str_of(DSH_JSON({"choice": "once", "by": "flag"})), NULL) == 0;
}

int dsh_test_try_boot(const char *layer, dsh_error *err)
{
    static const dsh_attendant_v1 attendant = {.asked = answer_yes};
    const struct host_options options = {.prefix = getenv("DSH_TEST_PREFIX"),
                                         .home = dsh_test_home(),
                                         .profile = "test",
                                         .command = "call"};

    ck_assert_msg(options.prefix,
                  "run this through ctest, or set DSH_TEST_PREFIX to dshc's prefix");
    dsh_test_stop();
    dsh_test_write("~/profiles/test.yml", layer);
    host = host_start(&options, err);
    if (!host)
        return -1;
    dsh_ctx_listen(host_ctx(host), DSH_ATTENDANT_V1, &attendant, NULL);
    return 0;
}

void dsh_test_boot(const char *layer)
{
    dsh_error err;

    dsh_assert_ok(dsh_test_try_boot(layer, &err), err);
}

#undef dsh_test_boot_plugin
void dsh_test_boot_plugin(const char *id, const char *library, const char *config, ...)
{
    DSH_BUF(layer);
    va_list args;

    dsh_jsonf(&layer, "[{'include':'base'},{'insert':[{'id':%s,'name':%s,'config':", id, library);
    va_start(args, config);
    dsh_jsonv(&layer, config, args);
    va_end(args);
    dsh_jsonf(&layer, "}]}]");
    dsh_test_boot(layer.ptr);
}

int dsh_test_reload(const char *layer, dsh_error *err)
{
    const dsh_host_v1 *service = dsh_test_service(DSH_HOST_V1);
    DSH_BUF(changed);

    dsh_test_write("~/profiles/test.yml", layer);
    return service->reload(service, NULL, &changed, err);
}

void dsh_test_stop(void)
{
    g_clear_slist(&results, (GDestroyNotify)cJSON_Delete);
    g_clear_slist(&sessions, (GDestroyNotify)dsh_session_release);
    g_clear_pointer(&host, host_stop);
}

dsh_ctx *dsh_test_ctx(void)
{
    ck_assert_msg(host, "call dsh_test_boot first");
    return host_ctx(host);
}

const void *dsh_test_service(const char *id)
{
    DSH_ACQUIRE(void, table, dsh_test_ctx(), id);

    ck_assert_msg(table, "no row provides %s", id);
    return table;
}

dsh_session *dsh_test_session(void)
{
    const dsh_sessions_v1 *service = dsh_test_service(DSH_SESSIONS_V1);
    DSH_BUF(options);
    dsh_error err;

    dsh_jsonf(&options, "{'cwd':%s}", dsh_test_space());
    dsh_session *session = service->create(service, options.str, &err);

    ck_assert_msg(session, "%s", err.message);
    sessions = g_slist_prepend(sessions, session);
    return session;
}

const cJSON *dsh_test_call(dsh_session *session, const char *tool, const char *args)
{
    return dsh_test_call_for(0, session, tool, args);
}

const char *dsh_test_error_code(const cJSON *outcome)
{
    return dsh_json_string(dsh_json_get(outcome, "error"), "code", "");
}

const cJSON *dsh_test_call_for(int64_t limit_ms, dsh_session *session, const char *tool,
                               const char *args)
{
    dsh_cancel *stopping = dsh_test_ctx()->stopping;
    g_autoptr(dsh_cancel) cancel = stopping->child(stopping, NULL, limit_ms);
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);
    g_autofree char *json = g_strdelimit(g_strdup(args), "'", '"');
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request call = {.name = tool, .args = dsh_str_of(json)};
    const dsh_tool_batch batch = {&call, 1, session, dsh_test_space(), "test", .cancel = cancel};
    DSH_BUF(result);
    dsh_error err;

    calling = true;
    dsh_assert_ok(tools->run(tools, &batch, &err), err);
    calling = false;
    if (*call.error.code)
        dsh_jsonf(&result, "{'ok':false,'error':{'code':%s,'message':%s}", call.error.code,
                  call.error.message);
    else
        dsh_jsonf(&result, "{'ok':true,'value':%p", &call.value.str);
    dsh_jsonf(&result, "'text':%.*s}", DSH_STR_ARG(call.text));
    results = g_slist_prepend(results, dsh_json_tree(result.str));
    return results->data;
}
