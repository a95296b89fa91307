/* What a person names in a message: @SERVER:URI is a resource, and /SERVER:PROMPT a prompt. */
#include "server.h"
#include <dsh/command-fallback.h>

#define BLANKS " \t\r\n"

enum {
    MAX_MENTIONS = 20
};

struct expansion {
    struct server *server;
    dsh_session *session;
    dsh_buf *blocks;
};

/* What follows "SERVER:" at the start of `text`, or NULL. */
static const char *after_name(const struct server *server, const char *text)
{
    size_t length = strlen(server->client.name);

    return g_ascii_strncasecmp(text, server->client.name, length) == 0 && text[length] == ':'
               ? text + length + 1
               : NULL;
}

/* Other agents write a prompt as they do a tool, and that works too. */
static const char *prompt_in(struct server *server, dsh_session *session, const char *line)
{
    if (!session || !server_serves(server, session))
        return NULL;
    return g_str_has_prefix(line, server->prefix) ? line + strlen(server->prefix)
                                                  : after_name(server, line);
}

static int wake(struct server *server, dsh_error *err)
{
    search_begin(server, false);
    return search_wait(server, server->client.stopping, err);
}

/* Runs one of dshc's own tools for the server, and adds its text in an element, and its images. */
static int attach(const struct expansion *expansion, const char *tool, dsh_str args,
                  const char *sign, const char *subject, dsh_error *err)
{
    const struct server *server = expansion->server;
    const dsh_tools_v1 *tools = server->client.ctx->service(server->client.ctx, DSH_TOOLS_V1);
    g_autofree char *name = g_strconcat(server->prefix, tool, NULL);
    g_autofree char *reference = g_strconcat(server->client.name, ":", subject, NULL);
    DSH_CLEANUP(dsh_tool_request_clear) dsh_tool_request read = {.name = name, .args = args};
    const dsh_tool_batch batch = {.calls = &read,
                                  .count = 1,
                                  .session = expansion->session,
                                  .caller = CALLER_MENTION,
                                  .cancel = server->client.stopping};

    if (tools->run(tools, &batch, err) < 0)
        return -1;
    if (*read.error.code)
        return dsh_fail(err, read.error.code, "%s", read.error.message);
    g_autofree char *text = g_strdup_printf("<attached from=\"%s%s\">\n%s\n</attached>", sign,
                                            reference, read.text.ptr);

    dsh_jsonf(expansion->blocks, "{'type':'text','text':%s,'reference':%s}", text, reference);
    for (dsh_json_walk walk = {.rest = dsh_json_member(read.value.str, "attachment")};
         dsh_json_next(&walk);)
        dsh_jsonf(expansion->blocks, "{'type':'image','attachment':%p}", &walk.value);
    return 0;
}

static int attach_resource(const struct expansion *expansion, const char *uri, dsh_error *err)
{
    struct server *server = expansion->server;
    DSH_BUF(args);

    if (wake(server, err) < 0)
        return -1;
    pthread_mutex_lock(&server->client.lock);
    bool has_resources = server->has_resources;

    pthread_mutex_unlock(&server->client.lock);
    if (!has_resources)
        return dsh_fail(err, "not_found",
                        "the server has no resources, or its row needs `resources: true`");
    dsh_jsonf(&args, "{'uri':%s}", uri);
    return attach(expansion, READ_RESOURCE, args.str, "@", uri, err);
}

static void attach_resources(const struct expansion *expansion, const char *text)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dsh_error why;

    for (const char *at = text; g_hash_table_size(tried) < MAX_MENTIONS && (at = strchr(at, '@'));
         at++) {
        bool is_quoted = at[1] == '"';
        const char *start = after_name(expansion->server, at + 1 + is_quoted);

        if (!start || (at > text && !g_ascii_isspace(at[-1]) && at[-1] != '('))
            continue;
        size_t length = strcspn(start, is_quoted ? "\"\n" : BLANKS);

        /* Punctuation after a name belongs to the sentence, but for a bracket that it opened. */
        const char *punctuation = memchr(start, '(', length) ? ".,;:!?'`" : ".,;:!?'`)";

        while (!is_quoted && length && strchr(punctuation, start[length - 1]))
            length--;
        g_autofree char *uri = g_strndup(start, length);

        if (length && g_hash_table_add(tried, g_strdup(uri)) &&
            attach_resource(expansion, uri, &why) < 0)
            dsh_session_notice(expansion->session, "warning", "@%s:%s is not attached: %s",
                               expansion->server->client.name, uri, why.message);
    }
}

/* A copy of the prompt's entry in the server's list. */
static cJSON *find_prompt(struct server *server, const char *name, dsh_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    DSH_LOCK(&server->client.lock);
    DSH_BUF(hint);

    DSH_JSON_EACH(prompt, server->prompts) {
        const char *own = dsh_json_string(prompt, "name", "");
        g_autofree char *typable = g_strdelimit(g_strdup(own), " ", '_');

        if (g_ascii_strcasecmp(typable, name) == 0)
            return cJSON_Duplicate(prompt, true);
        g_ptr_array_add(names, (char *)own);
    }
    dsh_text_suggest(&hint, name, (const char *const *)names->pdata, names->len);
    dsh_error_set(err, DSH_E_USAGE, "the MCP server '%s' has no prompt '%.80s'%s",
                  server->client.name, name,
                  names->len ? hint.ptr : "; if it should, set `prompts: true` in its row");
    return NULL;
}

static const char *next_unfilled(const cJSON *declared, const cJSON *filled)
{
    DSH_JSON_EACH(argument, declared)
        if (!dsh_json_get(filled, dsh_json_string(argument, "name", "")))
            return dsh_json_string(argument, "name", "");
    return NULL;
}

/* Takes the first word off `rest`. White space between double quotes belongs to the word. */
static dsh_str take_word(const char **rest)
{
    const char *start = *rest + strspn(*rest, BLANKS), *end = start;

    while (*end && !strchr(BLANKS, *end))
        end = (*end == '"' ? strchr(end + 1, '"') ?: end : end) + 1;
    *rest = end;
    return (dsh_str){start, (size_t)(end - start)};
}

static void fill(cJSON *filled, const char *name, dsh_str value)
{
    bool is_quoted = value.len > 1 && *value.ptr == '"' &&
                     strchr(value.ptr + 1, '"') == value.ptr + value.len - 1;
    g_autofree char *text = g_strndup(value.ptr + is_quoted, value.len - (is_quoted ? 2 : 0));

    cJSON_AddStringToObject(filled, name, text);
}

/* Whether the word is NAME=VALUE for an argument that was still empty. */
static bool fill_by_name(const cJSON *declared, cJSON *filled, dsh_str word)
{
    DSH_JSON_EACH(argument, declared) {
        const char *name = dsh_json_string(argument, "name", "");
        size_t length = strlen(name) + 1;

        if (length <= word.len && g_str_has_prefix(word.ptr, name) && word.ptr[length - 1] == '=' &&
            !dsh_json_get(filled, name)) {
            fill(filled, name, (dsh_str){word.ptr + length, word.len - length});
            return true;
        }
    }
    return false;
}

/* NAME=VALUE on the first line fills that argument. Other words fill the rest in order, and the
 * last takes all that is left as it was typed, since that may be code. */
static cJSON *fill_arguments(const cJSON *declared, const char *typed)
{
    const char *line_end = strchrnul(typed, '\n'), *name;
    cJSON *filled = cJSON_CreateObject();
    DSH_BUF(bare);

    while (typed + strspn(typed, BLANKS) < line_end) {
        const char *start = typed;

        if (!fill_by_name(declared, filled, take_word(&typed)))
            dsh_buf_add(&bare, (dsh_str){start, (size_t)(typed - start)});
    }
    dsh_buf_puts(&bare, typed);
    for (const char *rest = bare.str.ptr;
         rest[strspn(rest, BLANKS)] && (name = next_unfilled(declared, filled));) {
        bool is_last = cJSON_GetArraySize(filled) + 1 == cJSON_GetArraySize(declared);

        fill(filled, name, is_last ? dsh_text_trim(dsh_str_of(rest)) : take_word(&rest));
    }
    return filled;
}

static int attach_prompt(const struct expansion *expansion, const char *line, dsh_error *err)
{
    struct server *server = expansion->server;
    g_autofree char *name = g_strndup(line, strcspn(line, BLANKS));
    g_autoptr(cJSON) prompt = wake(server, err) < 0 ? NULL : find_prompt(server, name, err);
    const cJSON *declared = dsh_json_get(prompt, "arguments");
    g_autoptr(cJSON) filled = fill_arguments(declared, line + strlen(name));
    DSH_BUF(args);

    if (!prompt)
        return -1;
    DSH_JSON_EACH(argument, declared) {
        const char *wanted = dsh_json_string(argument, "name", "");

        if (dsh_json_bool(argument, "required", false) && !dsh_json_get(filled, wanted))
            return dsh_fail(err, DSH_E_USAGE, "/%s:%s needs '%s'; add it as %s=VALUE",
                            server->client.name, name, wanted, wanted);
    }
    dsh_jsonf(&args, "{'name':%s", dsh_json_string(prompt, "name", ""));
    dsh_json_put(&args, "arguments", filled);
    dsh_jsonf(&args, "}");
    return attach(expansion, GET_PROMPT, args.str, "/", name, err);
}

static int expand(void *data, dsh_session *session, const char *text, dsh_buf *blocks,
                  dsh_error *err)
{
    const struct expansion expansion = {data, session, blocks};
    const char *line = text + strspn(text, BLANKS);
    const char *prompt = *line == '/' ? prompt_in(data, session, line + 1) : NULL;

    if (prompt && attach_prompt(&expansion, prompt, err) < 0)
        return -1;
    if (server_serves(data, session))
        attach_resources(&expansion, text);
    return 0;
}

/* A workbench takes the line for a command, so it is passed on as the message that it is. */
static int send_line(void *data, const char *line, const dsh_invocation *call, dsh_error *err)
{
    struct server *server = data;
    DSH_ACQUIRE(dsh_agent_v1, agent, server->client.ctx, DSH_AGENT_V1);
    g_autofree char *text = g_strconcat("/", line, NULL);
    DSH_BUF(message);

    if (!agent || !prompt_in(server, call->session, line))
        return 0;
    dsh_message_write(&message, dsh_str_of(text), NULL);
    return agent->send(agent, call->session, message.str, DSH_QUEUE, err) < 0 ? -1 : 1;
}

void mentions_listen(struct server *server)
{
    static const dsh_agent_hooks_v1 hooks = {.expand = expand};
    static const dsh_command_fallback_v1 fallback = {send_line};

    dsh_ctx_listen(server->client.ctx, DSH_AGENT_HOOKS_V1, &hooks, server);
    dsh_ctx_listen(server->client.ctx, DSH_COMMAND_FALLBACK_V1, &fallback, server);
}
