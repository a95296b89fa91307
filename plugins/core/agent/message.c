/* What happens to a message on its way in. */
#include "agent.h"

enum {
    MAX_MESSAGE_BYTES = 16 << 20,
    MAX_TITLE_CHARACTERS = 80
};

static bool is_from_person(const cJSON *message)
{
    return dsh_same(dsh_json_string(dsh_json_get(message, "source"), "kind", "user"), "user");
}

static int expand(const struct agent *agent, dsh_session *session, const char *text,
                  dsh_buf *blocks, dsh_error *err)
{
    g_autoptr(dsh_hooks) hooks = agent->ctx->hooks(agent->ctx, DSH_AGENT_HOOKS_V1, NULL);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        if (stages->expand && stages->expand(hook->data, session, text, blocks, err) < 0)
            return -1;
    }
    return 0;
}

int message_prepare(const struct agent *agent, dsh_session *session, dsh_str given,
                    dsh_buf *message, dsh_error *err)
{
    if (given.len > MAX_MESSAGE_BYTES)
        return dsh_fail(err, "too_large",
                        "a message can have at most 16 MiB; put the text in a "
                        "file, and name the file");
    g_autoptr(cJSON) tree = dsh_json_parse(given, err);
    dsh_str source = dsh_json_member(tree ? given : dsh_str_of(""), "source");
    char id[DSH_UUID_SIZE];
    bool has_image = false;
    DSH_BUF(text);
    DSH_BUF(content);

    if (!tree)
        return -1;
    dsh_jsonf(&content, "[");
    DSH_JSON_EACH(block, dsh_json_get(tree, "content")) {
        const char *type = dsh_json_string(block, "type", "");

        if (!dsh_same(type, "image") &&
            !(dsh_same(type, "text") && dsh_json_string(block, "text", NULL)))
            return dsh_fail(err, "invalid_value", "a message holds only text and images");
        has_image |= dsh_same(type, "image");
        dsh_json_print(&content, block);
        /* An @name in an attached text is not the person's. */
        if (dsh_same(type, "text") && !dsh_json_get(block, "reference"))
            dsh_buf_printf(&text, "%s%s", text.len ? "\n" : "", dsh_json_string(block, "text", ""));
    }
    if (!has_image && !text.ptr[strspn(text.ptr, " \t\r\n")])
        return dsh_fail(err, DSH_E_USAGE, "the message is empty");
    if (is_from_person(tree) && expand(agent, session, text.ptr, &content, err) < 0)
        return -1;
    dsh_jsonf(&content, "]");
    if (dsh_filter_json(agent->ctx, DSH_TEXT_MESSAGE, &content, err) < 0)
        return -1;
    if (!source.len)
        source = dsh_str_of(DSH_JSON({"kind":"user"}));
    dsh_uuid(id);
    dsh_jsonf(message, "{'id':%s,'role':'user','content':%p,'source':%p}", id, &content.str,
              &source);
    return 0;
}

int message_set_title(dsh_session *session, const char *message, dsh_error *err)
{
    if (session->latest(session, DSH_EVENT_SESSION_TITLE, NULL) >= 0)
        return 0;
    g_autoptr(cJSON) tree = dsh_json_tree(dsh_str_of(message));
    const char *at =
        dsh_json_string(cJSON_GetArrayItem(dsh_json_get(tree, "content"), 0), "text", "");
    g_autoptr(GString) title = g_string_new(NULL);
    int characters = 0;
    bool gap = false;

    for (; *at && characters < MAX_TITLE_CHARACTERS - 2; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);

        if (g_unichar_isspace(c) || g_unichar_iscntrl(c)) {
            gap = title->len > 0;
            continue;
        }
        g_string_append_unichar(g_string_append(title, gap ? " " : ""), c);
        characters += 1 + gap;
        gap = false;
    }
    if (!title->len || !is_from_person(tree))
        return 0;
    g_string_append(title, *at ? "…" : "");
    return dsh_session_log(session, err, DSH_EVENT_SESSION_TITLE, "{'title':%s,'automatic':true}",
                           title->str);
}
