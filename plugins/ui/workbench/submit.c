/* `workbench submit`: what a person has entered is a message, a /command or a !command. */
#include "workbench.h"
#include <dshlib/diff.h>

enum {
    DIFF_LINES = 5000
};

struct submitter {
    dsh_ctx *ctx;
    struct direct *direct;
};

/* One line on its way. */
struct entry {
    dsh_ctx *ctx;
    const dsh_invocation *given;
    dsh_invocation call; /* the same, in a session that can be written */
    const char *text;
    dsh_buf *result; /* an open object */
    bool moves;      /* the result names another session, or a new one */
    bool goes_on;    /* a call has begun, which may not be in the log yet */
};

/* These leave the session as it is, so they work while another process holds it. */
static const char *const sessionless[] = {"new", "clear", "resume", "help", "key", "dock", NULL};

/* An image that is stored already is named by its id. */
static cJSON *store_image(const struct entry *entry, const cJSON *image, dsh_error *err)
{
    const char *id = dsh_json_string(image, "attachmentId", NULL);
    dsh_cancel *cancel = entry->call.cancel;
    g_autoptr(cJSON) known =
        id ? dsh_command_call(entry->ctx, NULL, cancel, err, "attachment get", "{'id':%s}", id)
           : NULL;

    if (id && !known)
        return NULL;
    return dsh_command_call(entry->ctx, NULL, cancel, err, "attachment add",
                            "{'data':%s,'name':%s}", dsh_json_string(known ?: image, "data", NULL),
                            dsh_json_string(image, "name", "image"));
}

static int add_images(const struct entry *entry, dsh_buf *blocks, dsh_error *err)
{
    g_autoptr(cJSON) images = dsh_json_tree(dsh_json_member(entry->given->args, "images"));

    DSH_JSON_EACH(image, images) {
        g_autoptr(cJSON) stored = store_image(entry, image, err);

        if (!stored)
            return -1;
        dsh_jsonf(blocks, "{'type':'image'");
        dsh_json_put(blocks, "attachment", stored);
        dsh_jsonf(blocks, "}");
    }
    return 0;
}

/* The front end has read it already, but a rule against reading the file still holds. */
static int check_readable(const struct entry *entry, const char *path, dsh_error *err)
{
    const dsh_tools_v1 *tools = entry->ctx->service(entry->ctx, DSH_TOOLS_V1);
    const dsh_tool_batch who = {
        .session = entry->call.session, .caller = "reference", .cancel = entry->call.cancel};

    return dsh_tools_check_path(tools, &who, "read_file", path, err);
}

static void add_files(const struct entry *entry, dsh_buf *blocks)
{
    g_autoptr(cJSON) files = dsh_json_tree(dsh_json_member(entry->given->args, "files"));

    DSH_JSON_EACH(file, files) {
        const char *name = dsh_json_string(file, "name", "file");
        const char *path = dsh_json_string(file, "path", NULL);
        g_autofree char *text = g_strdup_printf("<attached from=\"%s\">\n%s\n</attached>", name,
                                                dsh_json_string(file, "text", ""));
        dsh_error why;

        if (path && check_readable(entry, path, &why) < 0)
            dsh_session_notice(entry->call.session, "warning", "%s is not attached: %s", path,
                               why.message);
        else
            dsh_jsonf(blocks, "{'type':'text','text':%s,'reference':%s}", text, name);
    }
}

static int send_message(const struct entry *entry, dsh_error *err)
{
    const dsh_agent_v1 *agent = entry->ctx->service(entry->ctx, DSH_AGENT_V1);
    bool steers = dsh_str_is(dsh_json_member(entry->given->args, "steer"), "true");
    DSH_BUF(message);

    dsh_jsonf(&message, "{'content':[{'type':'text','text':%s}", entry->text);
    add_files(entry, &message);
    if (add_images(entry, &message, err) < 0)
        return -1;
    dsh_jsonf(&message, "]}");
    dsh_jsonf(entry->result, "'sent':true");
    return agent->send(agent, entry->call.session, message.str, steers ? DSH_STEER : DSH_QUEUE,
                       err);
}

/* The word after the slash, if it has the shape of a command's name; to be freed. */
static char *command_word(const char *text)
{
    size_t length =
        *text == '/' ? strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_:") : 0;

    if (!length || (text[1 + length] && !g_ascii_isspace(text[1 + length])))
        return NULL;
    return g_strndup(text + 1, length);
}

/* "/tmp is full" and "/api returns 404" are messages, but a slip of the fingers is not. */
static bool reads_as_message(const char *text, const char *word, const dsh_error *unknown)
{
    g_autofree char *path = g_strconcat("/", word, NULL);
    bool names_others =
        strstr(unknown->message, "did you mean") || strstr(unknown->message, "use one of");

    return g_file_test(path, G_FILE_TEST_EXISTS) || (strlen(text) > strlen(path) && !names_others);
}

static void write_patches(const cJSON *files, dsh_buf *json)
{
    DSH_BUF(patch);

    dsh_diff_join(&patch, files);
    dsh_jsonf(json, "'diff':");
    dsh_diff_layout(patch.str, DIFF_LINES, json);
}

/* Some commands serve shells too, and what a workbench does next follows from their results. */
static void write_sequel(struct entry *entry, const cJSON *result, const char *text)
{
    const cJSON *then = dsh_json_get(result, "then"), *files = dsh_json_get(result, "files");
    const char *prompt = dsh_json_string(result, "prompt", NULL);
    const char *notice = dsh_json_string(result, "notice", NULL);
    bool has_patches = dsh_json_get(cJSON_GetArrayItem(files, 0), "patch");
    bool made_worktree = dsh_same(dsh_json_string(result, "kind", NULL), "worktree_create");
    g_autofree char *shown =
        g_strdup(dsh_json_string(result, made_worktree ? "outcome" : "message", ""));
    char *echo = prompt ? strstr(shown, "\nYour prompt was: ") : NULL;

    DSH_JSON_EACH(member, then)
        dsh_json_put(entry->result, member->string, member);
    if (echo)
        *echo = '\0';
    if (prompt)
        dsh_jsonf(entry->result, "'compose':%s", prompt);
    if (has_patches)
        write_patches(files, entry->result);
    if (made_worktree)
        dsh_jsonf(entry->result, "'open':%s", dsh_json_string(result, "target_session_id", ""));
    entry->moves = made_worktree || dsh_json_get(then, "open") || dsh_json_get(then, "new");
    if (prompt || has_patches || made_worktree)
        text = shown;
    /* The transcript has the notice already. */
    if (notice && g_str_has_prefix(text, notice))
        text += strlen(notice) + strspn(text + strlen(notice), "\n");
    if (*text && !dsh_json_get(then, "text"))
        dsh_jsonf(entry->result, "'text':%s", text);
}

/* "/model NAME" is typed from habit, and stands for "/model use NAME". */
static int run_line(struct entry *entry, const char *word, dsh_buf *json, dsh_buf *text,
                    dsh_error *err)
{
    const dsh_commands_v1 *commands = entry->ctx->service(entry->ctx, DSH_COMMANDS_V1);
    bool picks = dsh_list_has(DSH_LIST("/undo", "/model"), entry->text);
    g_autofree char *line = g_strconcat(picks ? "/workbench " : "/", entry->text + 1, NULL);

    if (commands->run_line(commands, line, &entry->call, json, text, err) == 0)
        return 0;
    if (!dsh_same(word, "model") || !dsh_error_is(err, "unknown_command") ||
        strstr(err->message, "did you mean"))
        return -1;
    g_autofree char *use = g_strconcat("/model use", entry->text + strlen("/model"), NULL);

    return commands->run_line(commands, use, &entry->call, json, text, err);
}

static int run_command(struct entry *entry, const char *word, dsh_error *err)
{
    DSH_BUF(json);
    DSH_BUF(text);

    if (run_line(entry, word, &json, &text, err) < 0)
        return dsh_error_is(err, "unknown_command") && entry->call.session &&
                       reads_as_message(entry->text, word, err)
                   ? send_message(entry, err)
                   : -1;
    g_autoptr(cJSON) result = dsh_json_tree(json.str);

    write_sequel(entry, result, text.ptr);
    return 0;
}

static int dispatch(const struct submitter *submitter, struct entry *entry, const char *word,
                    dsh_error *err)
{
    dsh_session *session = entry->call.session;

    entry->goes_on = !word;
    if (dsh_str_is(dsh_json_member(entry->given->args, "dock"), "true")) {
        int begun = direct_begin_dock(submitter->direct, session, entry->text, entry->result, err);

        entry->goes_on = begun > 0;
        return MIN(begun, 0);
    }
    if (word)
        return run_command(entry, word, err);
    if (*entry->text == '!' && !g_str_has_prefix(entry->text, "!["))
        return direct_begin_shell(submitter->direct, session,
                                  dsh_text_trim(dsh_str_of(entry->text + 1)).ptr, err);
    return send_message(entry, err);
}

static dsh_session *open_to_write(dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    DSH_BUF(options);

    if (call->session)
        return sessions->open(sessions, call->session->id, true, err);
    dsh_jsonf(&options, "{'cwd':%s}", call->cwd);
    return sessions->create(sessions, options.str, err);
}

/* A session that was begun for a line which then left nothing in it is not kept. */
static void keep_or_drop(struct entry *entry, dsh_session *made, bool has_worked)
{
    const dsh_sessions_v1 *sessions = entry->ctx->service(entry->ctx, DSH_SESSIONS_V1);
    g_autofree char *id = g_strdup(made->id);
    bool is_used = has_worked ? entry->goes_on || made->next_seq(made) > 0
                              : made->latest(made, DSH_EVENT_WORKFLOW_START, NULL) >= 0;

    dsh_session_release(made);
    if (is_used && !entry->moves)
        dsh_jsonf(entry->result, "'open':%s", id);
    if (!is_used)
        sessions->remove(sessions, id, NULL);
}

static int submit_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct submitter *submitter = data;
    g_autofree char *text = dsh_json_unquote(dsh_json_member(call->args, "text"));
    bool in_dock = dsh_str_is(dsh_json_member(call->args, "dock"), "true");
    g_autofree char *word = in_dock ? NULL : command_word(g_strstrip(text));
    bool needs_session = !word || !dsh_list_has(sessionless, word);
    g_autoptr(dsh_session) session =
        needs_session ? open_to_write(submitter->ctx, call, err) : NULL;
    struct entry entry = {submitter->ctx, call, *call, text, .result = result};

    if (needs_session && !session)
        return -1;
    entry.call.session = session ?: call->session;
    dsh_jsonf(result, "{");
    int outcome = dispatch(submitter, &entry, word, err);

    if (session && !call->session)
        keep_or_drop(&entry, g_steal_pointer(&session), outcome == 0);
    dsh_jsonf(result, "}");
    return outcome;
}

static int send_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *text = dsh_json_unquote(dsh_json_member(call->args, "text"));

    dsh_jsonf(result, "{");
    int outcome = send_message(
        &(struct entry){((struct submitter *)data)->ctx, call, *call, text, .result = result}, err);

    dsh_jsonf(result, "}");
    return outcome;
}

#define MESSAGE                    \
    TEXT("text", "What was typed") \
    "," FLAG("steer", "Join the running turn") "," DSH_JSON("images": {"type": "array", "maxItems": 20, "items": {"type": "object"}, \
        "description": "Each has base64 data or an attachmentId, and perhaps a name"}, \
        "files": {"type": "array", "items": {"type": "object"}, \
        "description": "Each has a name and a text, and perhaps the path that it was read from"})

int submit_start(dsh_ctx *ctx, struct direct *direct, dsh_error *err)
{
    static const dsh_command_v1 commands[] = {
        {"workbench submit", "Act on a message, a /command or a !command",
         DSH_ARGS(("text"), MESSAGE "," FLAG("dock", "It was typed in the dock")),
         .flags = DSH_COMMAND_HIDDEN, .run = submit_run},
        {"workbench send", "Send a message, however it starts", DSH_ARGS(("text"), MESSAGE),
         .flags = IN_SESSION, .run = send_run},
    };
    struct submitter *submitter = dsh_ctx_alloc(ctx, sizeof *submitter);

    *submitter = (struct submitter){ctx, direct};
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), submitter, err);
}
