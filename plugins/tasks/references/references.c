/* @path and @session:ID in a user's message bring that file, folder, image or session with it. */
#include "references.h"
#include <dshlib/process.h>

enum {
    MAX_REFERENCES = 20,
    MAX_NAME_BYTES = 1024,
    SESSION_BYTES = 16 << 10,
};

struct expansion {
    dsh_ctx *ctx;
    dsh_session *session;
    dsh_buf *blocks;
};

static void add_text(const struct expansion *expansion, const char *name, const char *body)
{
    g_autofree char *text = g_strdup_printf("<attached from=\"@%s\">\n%s\n</attached>", name, body);

    dsh_jsonf(expansion->blocks, "{'type':'text','text':%s,'reference':%s}", text, name);
}

static void add_refusal(const struct expansion *expansion, const char *name, const char *why)
{
    dsh_session_notice(expansion->session, "warning", "@%s is not attached: %s", name, why);
}

static int gather_talk(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) message = dsh_json_tree(dsh_event_message(event));
    const char *kind = dsh_json_string(dsh_json_get(message, "source"), "kind", "");
    dsh_buf *talk = data;
    DSH_BUF(text);

    if (dsh_same(kind, "user") || dsh_same(kind, "model") ||
        (dsh_same(kind, "plugin") && dsh_event_replaces(event)))
        dsh_message_text(message, &text);
    if (text.len)
        dsh_buf_printf(talk, "%s: %s\n\n", dsh_json_string(message, "role", ""), text.ptr);
    return 0;
}

/* What was said in it, without calls and results; of a long one, both ends. */
static void add_session(const struct expansion *expansion, const char *name)
{
    const dsh_sessions_v1 *sessions = expansion->ctx->service(expansion->ctx, DSH_SESSIONS_V1);
    dsh_error err;
    g_autoptr(dsh_session) other =
        sessions->open(sessions, name + strlen(SESSION_PREFIX), false, &err);
    DSH_BUF(talk);
    DSH_BUF(ends);

    /* It may be older than the filters, and a cut must not hide a secret from them. */
    if (!other || dsh_session_history(other, gather_talk, &talk, &err) < 0 ||
        dsh_filter_text(expansion->ctx, DSH_TEXT_MESSAGE, &talk, &err) < 0) {
        add_refusal(expansion, name, err.message);
        return;
    }
    dsh_buf_printf(&ends, "%.*s\n[…]\n%.*s",
                   DSH_STR_ARG(dsh_text_head(talk.str, SESSION_BYTES / 4)),
                   DSH_STR_ARG(dsh_text_tail(talk.str, SESSION_BYTES / 4 * 3)));
    add_text(expansion, name, talk.len > SESSION_BYTES ? ends.ptr : talk.ptr);
}

/* The image is stored without a call, so the pipeline is asked whether read_file could read it. */
static void add_image(const struct expansion *expansion, const char *name, dsh_tool_batch *batch)
{
    const dsh_tools_v1 *tools = expansion->ctx->service(expansion->ctx, DSH_TOOLS_V1);
    dsh_error err;

    if (dsh_tools_check_path(tools, batch, "read_file", name, &err) < 0) {
        add_refusal(expansion, name, err.message);
        return;
    }
    g_autoptr(cJSON) attachment = dsh_command_call(expansion->ctx, expansion->session, NULL, &err,
                                                   "attachment add", "{'path':%s}", name);

    if (!attachment) {
        add_refusal(expansion, name, err.message);
        return;
    }
    /* A message that was taken back from the queue has it already. */
    if (strstr(expansion->blocks->ptr, dsh_json_string(attachment, "attachmentId", "")))
        return;
    dsh_jsonf(expansion->blocks, "{'type':'image','attachment':");
    dsh_json_print(expansion->blocks, attachment);
    dsh_jsonf(expansion->blocks, "}");
}

/* It is read through the pipeline, so that policy and audit hold as for the model's own reads. */
static void add_path(const struct expansion *expansion, const char *name, bool is_folder)
{
    dsh_ctx *ctx = expansion->ctx;
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    DSH_BUF(args);

    dsh_jsonf(&args, "{'path':%s}", name);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request read = {.name = is_folder ? "list_dir" : "read_file", .args = args.str};
    dsh_tool_batch batch = {.calls = &read,
                            .count = 1,
                            .session = expansion->session,
                            .caller = "reference",
                            .cancel = ctx->stopping};

    if (!is_folder && g_str_has_prefix(dsh_path_media_type(name), "image/"))
        add_image(expansion, name, &batch);
    else if (tools->run(tools, &batch, &read.error) < 0 || *read.error.code)
        add_refusal(expansion, name, read.error.message);
    else
        add_text(expansion, name, read.text.ptr);
}

/* Returns false if the name is no file: @Override and @types/node are only words. */
static bool add_reference(const struct expansion *expansion, const char *name)
{
    dsh_session *session = expansion->session;
    g_autofree char *path = dsh_path_expand(name, session->root(session));

    if (g_str_has_prefix(name, SESSION_PREFIX) && g_ascii_isxdigit(name[strlen(name) - 1]))
        add_session(expansion, name);
    else if (*name && g_file_test(path, G_FILE_TEST_EXISTS))
        add_path(expansion, name, g_file_test(path, G_FILE_TEST_IS_DIR));
    else
        return false;
    return true;
}

/* The name after an @: in quotes, or up to the next space. To be freed. */
static char *name_at(const char *start)
{
    const char *quote = *start == '"' ? strpbrk(start + 1, "\"\n") : NULL;

    if (quote)
        return g_strndup(start + 1, MIN(quote - start - 1, PATH_MAX));
    return g_strndup(
        start, dsh_text_head((dsh_str){start, strcspn(start, " \t\r\n")}, MAX_NAME_BYTES).len);
}

/* Scripts that have no spaces run straight into a name, and out of it. */
static bool is_unspaced(const char *character)
{
    return g_unichar_iswide(g_utf8_get_char_validated(character, -1));
}

static bool starts_word(const char *text, const char *at)
{
    return at == text || g_ascii_isspace(at[-1]) || at[-1] == '(' ||
           is_unspaced(g_utf8_prev_char(at));
}

/* Takes off the last character, if it may belong to the sentence and not to the name. */
static bool shorten(char *name)
{
    char *last = g_utf8_find_prev_char(name, name + strlen(name));
    char *wide = last;

    while (wide && !is_unspaced(wide))
        wide = g_utf8_find_prev_char(name, wide);
    char *cut = last && strchr(".,;:!?)'`", *last) ? last : wide;

    if (cut)
        *cut = '\0';
    return cut;
}

static int expand(void *data, dsh_session *session, const char *text, dsh_buf *blocks,
                  G_GNUC_UNUSED dsh_error *err)
{
    const struct expansion expansion = {data, session, blocks};
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int added = 0;

    for (const char *at = text; added < MAX_REFERENCES && (at = strchr(at, '@')); at++) {
        g_autofree char *name = starts_word(text, at) ? name_at(at + 1) : NULL;

        while (name && *name && g_hash_table_add(tried, g_strdup(name))) {
            bool found = add_reference(&expansion, name);

            added += found;
            if (found || !shorten(name))
                break;
        }
    }
    return 0;
}

static int references_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_agent_hooks_v1 hooks = {.expand = expand};

    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, ctx);
    return dsh_ctx_add_commands(ctx, &complete_command, 1, ctx, err);
}

DSH_PLUGIN(.id = "references", .summary = "Attaches the files and sessions that a message names",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SESSIONS_V1, DSH_SPACES_V1, DSH_COMMANDS_V1,
                             DSH_PROCESS_V1),
           .start = references_start);
