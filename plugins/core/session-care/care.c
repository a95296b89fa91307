/* The `session` commands. */
#include "care.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    USUAL_LIMIT = 50,
    PAGE_BYTES = 4 << 20,
    MAX_INLINE_BYTES = 128 << 20,
};

/* The session that the `id` argument names; without one, or with ".", the one that is open. */
static dsh_session *open_named(const struct care *care, const dsh_invocation *call, bool write,
                               dsh_error *err)
{
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));

    if (id && !dsh_same(id, "."))
        return care->sessions->open(care->sessions, id, write, err);
    if (!call->session)
        dsh_error_set(err, DSH_E_USAGE, "name a session; `dshc session list` shows their ids");
    return call->session ? call->session->retain(call->session) : NULL;
}

static int query_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const struct query query = {
        .text = dsh_json_string(args, "text", NULL),
        .root = dsh_json_bool(args, "here", false) ? call->cwd : NULL,
        .archived = dsh_json_bool(args, "archived", false),
        .all = dsh_json_bool(args, "all", false),
        .limit = dsh_json_int(args, "limit", dsh_json_get(args, "text") ? 20 : USUAL_LIMIT),
    };

    return index_query(data, &query, call, result, err);
}

static int show_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_transcript_v1 *transcript = ((const struct care *)data)->transcript;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autoptr(dsh_session) session = open_named(data, call, false, err);

    if (!session)
        return -1;
    dsh_jsonf(result, "{'session':");
    transcript->summary(transcript, session, result);
    dsh_jsonf(result, "'stats':");
    if (transcript->stats(transcript, session, result, err) < 0)
        return -1;
    dsh_jsonf(result, "'transcript':");
    if (transcript->page(transcript, session, dsh_json_int(args, "before", DSH_SEQ_END),
                         (size_t)dsh_json_int(args, "limit", USUAL_LIMIT) ?: SIZE_MAX, PAGE_BYTES,
                         result, err) < 0)
        return -1;
    dsh_jsonf(result, "}");
    return 0;
}

static int record(void *data, dsh_invocation *call, const char *type, dsh_str event,
                  const char *message, dsh_buf *result, dsh_error *err)
{
    g_autoptr(dsh_session) session = open_named(data, call, true, err);

    if (!session || session->append(session, type, event, err) < 0)
        return -1;
    dsh_jsonf(result, "{'id':%s,'seq':%ld,'message':%s}", session->id,
              session->latest(session, type, NULL), message);
    return session->sync(session, err);
}

static int rename_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *title = dsh_json_unquote(dsh_json_member(call->args, "title"));
    DSH_BUF(event);

    if (!*g_strstrip(g_strdelimit(title, "\r\n\t", ' ')))
        return dsh_fail(err, DSH_E_USAGE, "the title is empty");
    dsh_jsonf(&event, "{'title':%s}", title);
    if (dsh_filter_json(((struct care *)data)->ctx, DSH_TEXT_MESSAGE, &event, err) < 0)
        return -1;
    return record(data, call, DSH_EVENT_SESSION_TITLE, event.str, "Renamed.", result, err);
}

static int archive_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return record(data, call, DSH_EVENT_SESSION_ARCHIVED,
                  dsh_str_of(DSH_JSON({"archived":true})),
                             "Archived. `session list --archived` shows it.", result, err);
}

static int restore_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return record(data, call, DSH_EVENT_SESSION_ARCHIVED,
                  dsh_str_of(DSH_JSON({"archived":false})), "Restored.", result, err);
}

struct boundary {
    int64_t turn, end;
};

static int find_turn_end(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct boundary *boundary = data;
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);

    if (dsh_json_int(tree, "turn", 0) == boundary->turn)
        boundary->end = event->seq + 1;
    return boundary->end > 0;
}

/* "Fix it" gives "Fix it (fork)", which gives "Fix it (fork 2)". */
static int title_fork(dsh_session *source, dsh_session *fork, dsh_error *err)
{
    g_autoptr(cJSON) titled = dsh_session_latest(source, DSH_EVENT_SESSION_TITLE);
    const char *title = dsh_json_string(titled, "title", "");
    const char *mark = g_str_has_suffix(title, ")") ? g_strrstr(title, " (fork") : NULL;
    int64_t number = mark ? CLAMP(g_ascii_strtoll(mark + strlen(" (fork"), NULL, 10), 1, 999) : 0;
    g_autofree char *count = number ? g_strdup_printf(" %ld", number + 1) : g_strdup("");
    g_autofree char *own = g_strdup_printf(
        "%.*s (fork%s)", (int)(mark ? (size_t)(mark - title) : strlen(title)), title, count);

    return *title ? dsh_session_log(fork, err, DSH_EVENT_SESSION_TITLE, "{'title':%s}", own) : 0;
}

static int fork_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct care *care = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autoptr(dsh_session) source = open_named(care, call, false, err);
    struct boundary boundary = {.turn = dsh_json_int(args, "turn", 0)};

    if (!source ||
        (boundary.turn && source->read(source, 0, DSH_SEQ_END, DSH_LIST(DSH_EVENT_TURN_END),
                                       find_turn_end, &boundary, err) < 0))
        return -1;
    if (boundary.turn && !boundary.end)
        return dsh_fail(err, DSH_E_USAGE, "session %.8s has no finished turn %ld", source->id,
                        boundary.turn);
    g_autoptr(dsh_session) fork = care->sessions->fork(
        care->sessions, source, boundary.end ?: dsh_json_int(args, "before", DSH_SEQ_END),
        dsh_str_of("{}"), err);

    if (!fork || title_fork(source, fork, err) < 0)
        return -1;
    dsh_jsonf(result, "{'id':%s", fork->id);
    if (call->in_shell)
        return dsh_result_end(result,
                              "Forked as %s.\nContinue with: dshc run --session %.8s PROMPT",
                              fork->id, fork->id);
    dsh_jsonf(result, "'then':{'open':%s}", fork->id);
    return dsh_result_end(result, "Forked as %.8s.", fork->id);
}

static int export_inline(const struct care *care, dsh_session *session, dsh_buf *result,
                         dsh_error *err)
{
    DSH_FD(fd) = memfd_create("export", MFD_CLOEXEC);
    DSH_BUF(text);

    if (fd >= 0 && export_markdown(care, session, fd, err) < 0)
        return -1;
    if (fd < 0 || lseek(fd, 0, SEEK_SET) < 0 || dsh_fd_read(fd, MAX_INLINE_BYTES, &text) < 0)
        return dsh_fail_errno(err,
                              "cannot hand over the export; `dshc session export %.8s` "
                              "saves it as a file",
                              session->id);
    dsh_jsonf(result, "{'id':%s,'message':%s}", session->id, text.ptr);
    return 0;
}

static int export_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct care *care = data;
    g_autoptr(dsh_session) session = open_named(care, call, false, err);
    g_autofree char *folder = g_build_filename(care->ctx->home, "exports", NULL);

    if (session && dsh_str_is(dsh_json_member(call->args, "inline"), "true"))
        return export_inline(care, session, result, err);
    if (!session || dsh_dir_make(folder, err) < 0)
        return -1;
    g_autofree char *path = g_strdup_printf("%s/%s.md", folder, session->id);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    DSH_FD(fd) = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    int outcome = fd < 0 ? dsh_fail_errno(err, "cannot create '%s'", path)
                         : export_markdown(care, session, fd, err);

    if (outcome == 0 && rename(draft, path) < 0)
        outcome = dsh_fail_errno(err, "cannot create '%s'", path);
    if (outcome < 0)
        unlink(draft);
    dsh_jsonf(result, "{'id':%s,'path':%s,'message':%s}", session->id, path, path);
    return outcome;
}

static int delete_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct care *care = data;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));
    DSH_BUF(ignored);

    if (care->sessions->remove(care->sessions, id, err) < 0)
        return -1;
    index_query(care, &(struct query){.limit = 1, .purge = true}, call, &ignored, NULL);
    dsh_jsonf(result, "{'message':'Deleted.'}");
    return 0;
}

#define ID \
    DSH_JSON("id": {"type": "string", \
             "description": "The session's id or its start; . is this one"})
#define LIMIT \
    DSH_JSON("limit": {"type": "integer", "minimum": 0, \
             "description": "How many to show; 0 for all"})
#define BEFORE \
    DSH_JSON("before": {"type": "integer", "minimum": 0, \
             "description": "Only what precedes this seq"})
#define HERE \
    DSH_JSON("here": {"type": "boolean", "description": "Only those that work in this folder"})
#define ARCHIVED DSH_JSON("archived": {"type": "boolean", "description": "Only the archived ones"})
#define ALL DSH_JSON("all": {"type": "boolean", "description": "Archived ones and subagents too"})
#define FILTERS LIMIT "," HERE "," ARCHIVED "," ALL
#define TEXT \
    DSH_JSON("text": {"type": "string", "minLength": 1, "maxLength": 1000, \
             "description": "The words to find"})
#define TITLE \
    DSH_JSON("title": {"type": "string", "maxLength": 200, "description": "The new title"})
#define INLINE \
    DSH_JSON("inline": {"type": "boolean", "description": "Give the text, and write no file"})
#define TURN \
    DSH_JSON("turn": {"type": "integer", "minimum": 1, "description": "The last turn to keep"})

static const dsh_command_v1 commands[] = {
    {"session list", "List sessions, newest first", DSH_ARGS((), FILTERS), .run = query_run,
     .render = render_list},
    {"session search", "Find sessions by their title or transcript",
     DSH_ARGS(("text"), TEXT "," FILTERS), DSH_LIST("text..."), .run = query_run,
     .render = render_list},
    {"session show", "Show a session's tokens, timings and latest messages",
     DSH_ARGS((), ID "," LIMIT "," BEFORE), DSH_LIST("id"), .run = show_run, .render = render_show},
    {"session rename", "Give a session a title", DSH_ARGS(("title"), ID "," TITLE),
     DSH_LIST("id", "title..."), .run = rename_run},
    {"session fork", "Copy a session up to the end of a turn", DSH_ARGS((), ID "," TURN "," BEFORE),
     DSH_LIST("id"), .run = fork_run},
    {"session export", "Write a session as Markdown", DSH_ARGS((), ID "," INLINE), DSH_LIST("id"),
     .run = export_run},
    {"session archive", "Take a session off the list", DSH_ARGS((), ID), DSH_LIST("id"),
     .run = archive_run},
    {"session restore", "Put an archived session back", DSH_ARGS((), ID), DSH_LIST("id"),
     .run = restore_run},
    {"session delete", "Delete a session for good", DSH_ARGS(("id"), ID), DSH_LIST("id"),
     .run = delete_run},
};

static int care_start(dsh_ctx *ctx, dsh_error *err)
{
    struct care *care = dsh_ctx_alloc(ctx, sizeof *care);

    *care = (struct care){ctx, ctx->service(ctx, DSH_SESSIONS_V1),
                          ctx->service(ctx, DSH_TRANSCRIPT_V1), PTHREAD_MUTEX_INITIALIZER};
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), care, err);
}

DSH_PLUGIN(.id = "session-care", .summary = "Lists, searches, forks, exports and deletes sessions",
           .needs = DSH_LIST(DSH_SESSIONS_V1, DSH_TRANSCRIPT_V1), .start = care_start);
