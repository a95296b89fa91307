/* `mcp complete`: the prompts and resources that could finish a word. Someone is typing, so a
 * server is started only once its name is there, and is waited for only briefly. */
#include "servers.h"
#include <stdatomic.h>

enum {
    WAIT_MS = 300,
    MAX_ITEMS = 200, /* of one server */
};

static void wake(struct server *server, bool for_resources, dsh_cancel *cancel)
{
    g_autoptr(dsh_cancel) timed = cancel->child(cancel, NULL, WAIT_MS);
    bool is_first = for_resources && !atomic_exchange(&server->keeps_resources, true);

    if (is_first)
        server->client.tools_changed = true;
    search_begin(server, false);
    search_wait(server, timed, &(dsh_error){0});
}

static void add_items(struct server *server, const char *word, const char *start, dsh_buf *items)
{
    bool is_prompt = *word == '/';
    DSH_LOCK(&server->client.lock);
    int count = 0;

    DSH_JSON_EACH(item, is_prompt ? server->prompts : server->resources) {
        const char *name = dsh_json_string(item, is_prompt ? "name" : "uri", "");
        g_autofree char *insert = g_strconcat(start, name, NULL);

        if (is_prompt)
            g_strdelimit(insert, " ", '_');
        if (g_str_has_prefix(insert, word) && count++ < MAX_ITEMS)
            dsh_jsonf(items, "{'insert':%s,'label':%s,'detail':%s,'kind':%s}", insert,
                      insert + !is_prompt, dsh_json_string(item, "description", ""),
                      is_prompt ? "command" : "file");
    }
    if (!is_prompt && !count && server->has_resources && strlen(word) < strlen(start) &&
        g_str_has_prefix(start, word))
        dsh_jsonf(items, "{'insert':%s,'label':'resources of %s','kind':'folder'}", start,
                  server->client.name);
}

static int complete_run(void *data, dsh_invocation *call, dsh_buf *result,
                        G_GNUC_UNUSED dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, SERVER_POINT, NULL);
    g_autofree char *word = dsh_json_unquote(dsh_json_member(call->args, "word"));

    dsh_jsonf(result, "{'items':[");
    DSH_EACH_HOOK(hook, all) {
        struct server *server = hook->data;
        g_autofree char *start = g_strdup_printf("%c%s:", *word, server->client.name);

        if (!server_serves(server, call->session))
            continue;
        if (g_str_has_prefix(word, start))
            wake(server, *word == '@', call->cancel);
        add_items(server, word, start, result);
    }
    dsh_jsonf(result, "]}");
    return 0;
}

static const char args_schema[] =
    DSH_JSON({"required": ["word"], "properties": {
    "word": {"type": "string", "pattern": "^[/@]", "description": "What is typed, with its sign"}}});

const dsh_command_v1 complete_command = {
    .name = "mcp complete",
    .summary = "List the prompts or resources that could finish a word",
    .args_schema = args_schema,
    .positional = DSH_LIST("word"),
    .flags = DSH_COMMAND_HIDDEN,
    .run = complete_run,
};
