/* A message that starts with /NAME brings that skill's text, with its arguments filled in. */
#include "skills.h"
#include <dsh/agent.h>
#include <dsh/command-fallback.h>

enum {
    MAX_FILLED_BYTES = 4 << 20
};

struct filling {
    const char *typed;
    char **words;
    bool used;
};

/* The skill that a line starts with, in any letter case, to be freed. If the user can run none of
 * that name it is NULL, and `err` names one that is near, if any is. */
static char *named_skill(const struct skills *skills, dsh_session *session, const char *line,
                         dsh_error *err)
{
    size_t length = strspn(line, NAME_CHARACTERS);

    if (!length || (line[length] && !g_ascii_isspace(line[length])))
        return NULL;
    FINDS(finds, skills, session, session->root(session));
    g_autofree char *typed = g_strndup(line, length);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    DSH_JSON_EACH(skill, finds.found)
        if (dsh_json_bool(skill, "for_user", false))
            g_ptr_array_add(names, skill->string);
    const char *near = g_ptr_array_find_with_equal_func(names, typed, g_str_equal, NULL)
                           ? typed
                           : dsh_text_near(typed, (const char *const *)names->pdata, names->len);

    if (near && g_ascii_strcasecmp(near, typed) == 0)
        return g_strdup(near);
    if (near)
        dsh_error_set(err, "unknown_command", "there is no /%s; did you mean '/%s'?", typed, near);
    return NULL;
}

/* Quotes group words. Unlike in a shell, an apostrophe and a # are only text. */
static char **split_words(const char *typed)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    while (*(typed += strspn(typed, " \t\r\n"))) {
        const char *close = strchr("\"'", *typed) ? strchr(typed + 1, *typed) : NULL;
        const char *end = close ?: typed + strcspn(typed, " \t\r\n");
        const char *start = close ? typed + 1 : typed;
        g_autofree char *word = g_strndup(start, (size_t)(end - start));

        g_strv_builder_add(words, word);
        typed = close ? end + 1 : end;
    }
    return g_strv_builder_end(words);
}

/* A place for which no word was given stays as it is written. */
static gboolean fill_place(const GMatchInfo *match, GString *text, void *data)
{
    struct filling *filling = data;
    g_autofree char *place = g_match_info_fetch(match, 0);
    const char *digits = strpbrk(place, G_CSET_DIGITS), *value = filling->typed;

    if (!digits) {
        filling->used = true;
    } else {
        guint64 index = g_ascii_strtoull(digits, NULL, 10);

        value = index < g_strv_length(filling->words) ? filling->words[index] : place;
        filling->used |= value != place;
    }
    g_string_append(text, value);
    return text->len > MAX_FILLED_BYTES;
}

static int attach(const char *name, const cJSON *loaded, const char *typed, dsh_buf *blocks,
                  dsh_error *err)
{
    const char *path = dsh_json_string(loaded, "path", "");
    g_auto(GStrv) words = split_words(typed);
    g_autoptr(GRegex) places =
        g_regex_new("\\$ARGUMENTS\\[[0-9]+\\]|\\$ARGUMENTS\\b|\\$[0-9]+\\b", 0, 0, NULL);
    struct filling filling = {typed, words, false};
    g_autofree char *body = g_regex_replace_eval(places, dsh_json_string(loaded, "text", ""), -1, 0,
                                                 0, fill_place, &filling, NULL);

    if (!body || strlen(body) > MAX_FILLED_BYTES)
        return dsh_fail(err, "too_large", "/%s has more than 4 MiB with these arguments", name);
    bool appends = *typed && !filling.used;
    g_autofree char *text = g_strdup_printf(
        "<skill name=\"%s\">\nThe user ran this skill, from %s. Follow it.\n\n%s%s%s\n</skill>",
        name, path, g_strstrip(body), appends ? "\n\nARGUMENTS: " : "", appends ? typed : "");

    dsh_jsonf(blocks, "{'type':'text','text':%s,'reference':%s}", text, name);
    return 0;
}

/* It is loaded through the pipeline, so that policy and audit hold as when the model loads it. */
static int expand(void *data, dsh_session *session, const char *text, dsh_buf *blocks,
                  dsh_error *err)
{
    const struct skills *skills = data;
    const dsh_tools_v1 *tools = skills->ctx->service(skills->ctx, DSH_TOOLS_V1);
    const char *line = text + strspn(text, " \t\r\n");
    dsh_error slip = {0};
    g_autofree char *name = *line == '/' ? named_skill(skills, session, line + 1, &slip) : NULL;
    DSH_BUF(args);

    if (*slip.code)
        dsh_session_notice(session, "warning", "It is sent as plain text, as %s", slip.message);
    if (!name)
        return 0;
    dsh_jsonf(&args, "{'name':%s}", name);
    DSH_CLEANUP(dsh_tool_request_clear) dsh_tool_request load = {.name = "skill", .args = args.str};
    const dsh_tool_batch batch = {.calls = &load,
                                  .count = 1,
                                  .session = session,
                                  .caller = CALLER_SLASH,
                                  .cancel = skills->ctx->stopping};

    if (tools->run(tools, &batch, err) < 0)
        return -1;
    if (*load.error.code)
        return dsh_fail(err, load.error.code, "/%s cannot run: %s", name, load.error.message);
    g_autoptr(cJSON) loaded = dsh_json_tree(load.value.str);
    g_autofree char *typed = g_strstrip(g_strdup(line + 1 + strlen(name)));

    return attach(name, loaded, typed, blocks, err);
}

/* A workbench takes the line for a command, so it is passed on as the message that it is. */
static int send_line(void *data, const char *line, const dsh_invocation *call, dsh_error *err)
{
    const struct skills *skills = data;
    DSH_ACQUIRE(dsh_agent_v1, agent, skills->ctx, DSH_AGENT_V1);
    dsh_session *session = call->session;
    dsh_error slip = {0};
    g_autofree char *name = agent && session ? named_skill(skills, session, line, &slip) : NULL;
    DSH_BUF(message);

    if (!name)
        return *slip.code ? dsh_fail(err, slip.code, "%s", slip.message) : 0;
    g_autofree char *text = g_strconcat("/", line, NULL);

    dsh_message_write(&message, dsh_str_of(text), NULL);
    return agent->send(agent, session, message.str, DSH_QUEUE, err) < 0 ? -1 : 1;
}

void slash_listen(struct skills *skills)
{
    static const dsh_agent_hooks_v1 hooks = {.expand = expand};
    static const dsh_command_fallback_v1 fallback = {send_line};

    dsh_ctx_listen(skills->ctx, DSH_AGENT_HOOKS_V1, &hooks, skills);
    dsh_ctx_listen(skills->ctx, DSH_COMMAND_FALLBACK_V1, &fallback, skills);
}
