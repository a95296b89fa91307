/* The commands that take a workbench somewhere else: /new, /resume, /model, /export and /key. */
#include "workbench.h"

static int need_workbench(const dsh_invocation *call, const char *instead, dsh_error *err)
{
    return call->in_shell ? dsh_fail(err, DSH_E_USAGE,
                                     "this is for a workbench; in a shell, use `%s`", instead)
                          : 0;
}

static int new_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *project = call->session ? dsh_session_project(call->session) : NULL;

    dsh_jsonf(result, "{'then':{'new':%s},'message':''}", project ?: call->cwd);
    return need_workbench(call, "dshc run PROMPT", err);
}

static void add_session(const cJSON *session, dsh_buf *result)
{
    g_autofree char *caption = dsh_session_caption(session);
    const char *title = dsh_json_string(session, "title", "");

    dsh_jsonf(result, "{'label':%s,'detail':%s,'line':'/resume %s'}", *title ? title : "(untitled)",
              caption, dsh_json_string(session, "id", ""));
}

static int offer_sessions(dsh_ctx *ctx, const dsh_invocation *call, const char *words,
                          dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) list =
        words
            ? dsh_command_call(ctx, NULL, call->cancel, err, "session search", "{'text':%s}", words)
            : dsh_command_call(ctx, NULL, call->cancel, err, "session list", "{}");
    int count = 0;

    if (!list)
        return -1;
    dsh_jsonf(result, "{'message':'','then':{'pick':{'title':%s,'items':[",
              dsh_json_bool(list, "more", false)
                  ? "Resume a session (/resume WORDS finds older ones)"
                  : "Resume a session");
    DSH_JSON_EACH(session, dsh_json_get(list, "sessions")) {
        if (dsh_json_get(session, "error") || dsh_json_int(session, "events", 0) == 0 ||
            (call->session && dsh_same(dsh_json_string(session, "id", NULL), call->session->id)))
            continue;
        add_session(session, result);
        count++;
    }
    dsh_jsonf(result, "]}}}");
    return count
               ? 0
               : dsh_fail(err, "not_found",
                          words ? "no other session has those words" : "there is no other session");
}

static int resume_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    g_autofree char *words = dsh_json_unquote(dsh_json_member(call->args, "words"));
    bool may_be_id = words && strlen(words) >= strlen("0123abcd");
    g_autoptr(dsh_session) named = may_be_id ? sessions->open(sessions, words, false, NULL) : NULL;

    if (need_workbench(call, "dshc run --session ID PROMPT", err) < 0)
        return -1;
    if (!named)
        return offer_sessions(ctx, call, words, result, err);
    dsh_jsonf(result, "{'then':{'open':%s},'message':''}", named->id);
    return 0;
}

static int model_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) list =
        dsh_command_call(data, call->session, call->cancel, err, "model list", "{}");

    if (!list)
        return -1;
    dsh_jsonf(result, "{'message':'','then':{'pick':{'title':'Model','items':");
    menu_of_models(list, false, result);
    dsh_jsonf(result, "}}}");
    return 0;
}

static int export_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) done =
        dsh_command_call(data, call->session, call->cancel, err, "session export", "{}");
    const char *path = dsh_json_string(done, "path", NULL);

    if (!path)
        return -1;
    dsh_jsonf(result, "{'path':%s,'then':{'file':%s}", path, path);
    return dsh_result_end(result, "Saved %s", path);
}

static int key_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *name = dsh_json_unquote(dsh_json_member(call->args, "name"));
    g_autoptr(cJSON) status = dsh_command_call(data, NULL, call->cancel, NULL, "auth status", "{}");
    const char *wanted =
        name ?: dsh_json_string(cJSON_GetArrayItem(dsh_json_get(status, "keys"), 0), "name", NULL);

    /* What was typed may be the key itself, so it is not repeated. */
    if (!wanted || !g_regex_match_simple("^[A-Z_][A-Z0-9_]*$", wanted, 0, 0))
        return dsh_fail(
            err, DSH_E_USAGE,
            "give the key's name, as in /key OPENAI_API_KEY; a masked field then takes the key");
    dsh_jsonf(result, "{'then':{'secret':{'name':%s}},'message':''}", wanted);
    return need_workbench(call, "dshc auth set NAME", err);
}

static const dsh_command_v1 commands[] = {
    {"new", "Start a new session", .run = new_run},
    {"clear", "Start a new session, as /new does", .run = new_run},
    {"resume", "Go back to an earlier session",
     DSH_ARGS((), TEXT("words", "Words in it, or its id")), DSH_LIST("words..."),
     .run = resume_run},
    {"workbench model", "Offer the models, as a bare /model does", .flags = DSH_COMMAND_HIDDEN,
     .run = model_run},
    {"export", "Write this session as Markdown",
     .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION, .run = export_run},
    {"key", "Store a key through a masked field", DSH_ARGS((), TEXT("name", "The key's name")),
     DSH_LIST("name"), .run = key_run},
};

int moves_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}
