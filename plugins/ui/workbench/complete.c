/* `workbench complete`: what could finish the /command or @reference before the cursor. */
#include "workbench.h"

struct completion {
    dsh_ctx *ctx;
    const dsh_invocation *call;
    const char *typed; /* without its slash */
    dsh_buf *items;
};

static void offer(const struct completion *completion, const char *command, const char *word,
                  const char *detail)
{
    g_autofree char *line = g_strconcat("/", command, word ? " " : NULL, word, NULL);

    if (g_str_has_prefix(line + 1, completion->typed))
        dsh_jsonf(completion->items, "{'insert':%s,'label':%s,'detail':%s,'kind':'command'}", line,
                  line, detail);
}

static cJSON *ask(const struct completion *completion, const char *command)
{
    return dsh_command_call(completion->ctx, completion->call->session, completion->call->cancel,
                            NULL, command, "{}");
}

static void offer_models(const struct completion *completion, const char *command)
{
    g_autoptr(cJSON) list = ask(completion, "model list");

    DSH_JSON_EACH(provider, dsh_json_get(list, "providers"))
        DSH_JSON_EACH(model, dsh_json_get(provider, "models"))
            offer(completion, command, dsh_json_string(model, "id", ""),
                  dsh_json_string(provider, "id", ""));
}

static void offer_listed(const struct completion *completion, const char *command,
                         const char *lister, const char *member)
{
    g_autoptr(cJSON) list = ask(completion, lister);

    DSH_JSON_EACH(item, dsh_json_get(list, member))
        offer(completion, command, item->string ?: dsh_json_string(item, "id", ""),
              dsh_json_string(item, "name", dsh_json_string(item, "description", "")));
}

static void offer_arguments(const struct completion *completion, const cJSON *command)
{
    const char *name = dsh_json_string(command, "name", "");
    const cJSON *first = cJSON_GetArrayItem(dsh_json_get(command, "positional"), 0);
    const cJSON *properties = dsh_json_get(dsh_json_get(command, "args"), "properties");

    if (dsh_list_has(DSH_LIST("model use", "model default"), name))
        offer_models(completion, name);
    else if (dsh_list_has(DSH_LIST("setup use", "setup default"), name))
        offer_listed(completion, name, "setup list", "setups");
    else if (dsh_same(name, "space use"))
        offer_listed(completion, name, "space list", "spaces");
    else if (dsh_same(name, "workflow run"))
        offer_listed(completion, name, "workflow list", "workflows");
    else if (first)
        DSH_JSON_EACH(value, dsh_json_get(dsh_json_get(properties, first->valuestring), "enum"))
            offer(completion, name, value->valuestring, "");
}

/* A message may be the first of its session, so the folder is the caller's. */
static cJSON *ask_in_folder(dsh_ctx *ctx, const dsh_invocation *call, const char *command,
                            dsh_str args)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    dsh_invocation own = *call;
    DSH_BUF(result);

    own.args = args;
    commands->run(commands, command, &own, &result, NULL, NULL);
    return dsh_json_tree(result.str);
}

static void offer_skills(const struct completion *completion)
{
    g_autoptr(cJSON) list =
        ask_in_folder(completion->ctx, completion->call, "skills", dsh_str_of("{}"));

    DSH_JSON_EACH(skill, dsh_json_get(list, "skills")) {
        const char *name = dsh_json_string(skill, "name", "");
        const char *hint = dsh_json_string(skill, "argument_hint", "");
        g_autofree char *detail =
            g_strconcat(hint, *hint ? "  " : "", dsh_json_string(skill, "description", ""), NULL);
        g_autoptr(dsh_hooks) builtin =
            completion->ctx->hooks(completion->ctx, DSH_COMMAND_V1, name);

        if (dsh_json_bool(skill, "for_user", false) && !builtin->count)
            offer(completion, name, NULL, detail);
    }
}

static void offer_commands(const struct completion *completion)
{
    const dsh_commands_v1 *commands = completion->ctx->service(completion->ctx, DSH_COMMANDS_V1);
    DSH_BUF(json);

    commands->list(commands, &json);
    g_autoptr(cJSON) list = dsh_json_tree(json.str);

    offer(completion, "model", NULL, "Choose this session's model");
    DSH_JSON_EACH(command, list) {
        const char *name = dsh_json_string(command, "name", "");

        if (dsh_json_bool(command, "hidden", false) || dsh_json_bool(command, "shell_only", false))
            continue;
        offer(completion, name, NULL, dsh_json_string(command, "summary", ""));
        if (g_str_has_prefix(completion->typed, name) && completion->typed[strlen(name)] == ' ')
            offer_arguments(completion, command);
    }
    if (!strchr(completion->typed, ' '))
        offer_skills(completion);
}

static const char *last_word(const char *text)
{
    const char *word = text + strlen(text);

    while (word > text && !g_ascii_isspace(word[-1]))
        word--;
    return word;
}

static cJSON *find_references(dsh_ctx *ctx, const dsh_invocation *call, const char *prefix)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'prefix':%s}", prefix);
    return ask_in_folder(ctx, call, "reference complete", args.str);
}

static void offer_mcp(dsh_ctx *ctx, const dsh_invocation *call, const char *word, dsh_buf *items)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'word':%s}", word);
    g_autoptr(cJSON) found = ask_in_folder(ctx, call, "mcp complete", args.str);

    DSH_JSON_EACH(item, dsh_json_get(found, "items"))
        dsh_json_print(items, item);
}

static int complete_run(void *data, dsh_invocation *call, dsh_buf *result,
                        G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *text = dsh_json_unquote(dsh_json_member(call->args, "text"));
    const char *word = last_word(text);
    g_autoptr(cJSON) references = *word == '@' ? find_references(data, call, word + 1) : NULL;

    dsh_jsonf(result, "{'replaces':%s,'items':[", *word == '@' ? word : text);
    DSH_JSON_EACH(item, dsh_json_get(references, "items"))
        dsh_json_print(result, item);
    if (*word != '@' && *text == '/')
        offer_commands(&(struct completion){data, call, text + 1, result});
    if (*word == '@' || (word == text && *word == '/'))
        offer_mcp(data, call, word, result);
    dsh_jsonf(result, "]}");
    return 0;
}

static const char args_schema[] = DSH_JSON({"required": ["text"], "properties": {
    "text": {"type": "string", "description": "The message, up to the cursor"}}});

const dsh_command_v1 complete_command = {
    .name = "workbench complete",
    .summary = "List what could finish a /command or an @reference",
    .args_schema = args_schema,
    .flags = DSH_COMMAND_HIDDEN,
    .run = complete_run,
};
