/* Finds and runs commands, for every front end alike. */
#include "commands.h"

cJSON *command_schema(const dsh_command_v1 *command)
{
    return dsh_json_tree(dsh_str_of(command->args_schema ?: DSH_JSON({"properties": {}})));
}

static const dsh_hook *find_named(const dsh_hooks *all, const char *name)
{
    DSH_EACH_HOOK(hook, all)
        if (dsh_same(hook->key, name))
            return hook;
    return NULL;
}

const dsh_hook *command_find(const dsh_hooks *all, const char *const **words)
{
    const char *const *word = *words;
    g_autofree char *pair = word[0] && word[1] ? g_strjoin(" ", word[0], word[1], NULL) : NULL;
    const dsh_hook *hook = pair ? find_named(all, pair) : NULL;

    if (hook)
        *words += 2;
    else if (word[0] && (hook = find_named(all, word[0])))
        *words += 1;
    return hook;
}

static void add_name(GPtrArray *names, const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, " "));

    if (!g_ptr_array_find_with_equal_func(names, first, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&first));
}

/* A mistyped command mounts no row that is only for the right one. */
static void add_unmounted(const cJSON *tree, GPtrArray *names)
{
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows"))
        DSH_JSON_EACH(command, dsh_json_get(row, "for"))
            if (dsh_same(dsh_json_string(row, "state", NULL), "unmounted"))
                add_name(names, command->valuestring);
}

int command_unknown(dsh_ctx *ctx, const char *const *words, const char *prefix, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
    g_autofree char *group = g_strconcat(words[0] ?: "", " ", NULL);
    g_autoptr(GPtrArray) verbs = g_ptr_array_new();
    g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func(g_free);
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(described);
    DSH_BUF(hint);

    host->describe(host, &described);
    g_autoptr(cJSON) tree = dsh_json_tree(described.str);

    DSH_EACH_HOOK(hook, all) {
        if (((const dsh_command_v1 *)hook->table)->flags & DSH_COMMAND_HIDDEN)
            continue;
        if (g_str_has_prefix(hook->key, group))
            g_ptr_array_add(verbs, (char *)hook->key + strlen(group));
        add_name(firsts, hook->key);
    }
    if (*prefix != '/')
        add_unmounted(tree, firsts);
    const GPtrArray *names = verbs->len ? verbs : firsts;
    const char *wrong = (verbs->len ? words[1] : words[0]) ?: "";

    dsh_text_suggest(&hint, wrong, (const char *const *)names->pdata, names->len);
    return dsh_fail(err, DSH_E_USAGE, "the profile '%s' has no command '%s%s'%s (see `%shelp`)",
                    dsh_json_string(tree, "profile", ""), verbs->len ? group : "", wrong, hint.ptr,
                    prefix);
}

static int check_arguments(const dsh_command_v1 *command, const dsh_invocation *call,
                           dsh_error *err)
{
    g_autoptr(cJSON) schema = command_schema(command);
    g_autoptr(cJSON) args = dsh_json_parse(call->args, err);
    DSH_BUF(usage);

    if (args && !cJSON_IsObject(args))
        return dsh_fail(err, DSH_E_USAGE, "the arguments of a command are a JSON object");
    if (args && dsh_schema_check(schema, args, DSH_SCHEMA_CLOSED, NULL, err) == 0)
        return 0;
    help_usage(command, &usage);
    return dsh_fail(err, DSH_E_USAGE, "%s\nusage: %s%s", err->message,
                    call->in_shell ? "dshc " : "/", usage.ptr);
}

static void render_result(const dsh_command_v1 *command, dsh_str result, dsh_buf *text)
{
    g_autofree char *message = dsh_json_unquote(dsh_json_member(result, "message"));

    if (command->render)
        command->render(result, text);
    else if (message)
        dsh_buf_puts(text, message);
    else
        dsh_json_pretty(text, result);
}

int command_run(const dsh_hook *hook, dsh_invocation *call, dsh_buf *result, dsh_buf *text,
                dsh_error *err)
{
    const dsh_command_v1 *command = hook->table;
    g_autofree char *cwd = g_get_current_dir();
    g_autofree char *real_cwd = realpath(cwd, NULL);
    g_autoptr(dsh_cancel) cancel = hook->stopping->child(hook->stopping, call->cancel, 0);
    dsh_invocation own = *call;
    DSH_BUF(value);
    dsh_error why = {0};

    own.cancel = cancel;
    own.args = call->args.len ? call->args : dsh_str_of("{}");
    if (!own.cwd)
        own.cwd = call->session ? call->session->root(call->session) : real_cwd ?: cwd;
    if (command->flags & DSH_COMMAND_SHELL_ONLY && !call->in_shell)
        return dsh_fail(err, DSH_E_USAGE, "run `dshc %s` from a shell", command->name);
    if (command->flags & DSH_COMMAND_NEEDS_SESSION && !call->session)
        return dsh_fail(err, DSH_E_USAGE, "`%s` acts on a session; %s", command->name,
                        call->in_shell ? "add --session ID" : "open one first");
    if (check_arguments(command, &own, &why) < 0 ||
        command->run(hook->data, &own, &value, &why) < 0)
        return dsh_fail(err, why.code, "%s", why.message);
    call->exit_code = own.exit_code;
    dsh_buf_add(result, value.str);
    if (text && value.len)
        render_result(command, value.str, text);
    return 0;
}

static int commands_run(const dsh_commands_v1 *self, const char *name, dsh_invocation *call,
                        dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    dsh_ctx *ctx = ((const struct commands *)self)->ctx;
    g_autoptr(dsh_hooks) found = ctx->hooks(ctx, DSH_COMMAND_V1, name);

    if (!found->count)
        return dsh_fail(err, "unknown_command", "no running row offers the command '%s'", name);
    return command_run(found->items, call, result, text, err);
}

static const char *skip_word(const char *line)
{
    line += strspn(line, " \t\n");
    return line + strcspn(line, " \t\n");
}

/* Appends the name and the arguments that a typed line holds. */
static int parse_line(dsh_ctx *ctx, const char *line, dsh_buf *name, dsh_buf *args, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
    const char *after[] = {line, skip_word(line), skip_word(skip_word(line))};
    g_autofree char *first = g_strstrip(g_strndup(after[0], after[1] - after[0]));
    g_autofree char *second = g_strstrip(g_strndup(after[1], after[2] - after[1]));
    const char *const start[] = {first, *second ? second : NULL, NULL}, *const *words = start;
    const dsh_hook *hook = command_find(all, &words);

    if (!hook) {
        command_unknown(ctx, start, "/", err);
        return dsh_fail(err, "unknown_command", "%s", err ? err->message : "");
    }
    g_auto(GStrv) rest = args_split_line(hook->table, after[words - start], err);

    dsh_buf_puts(name, hook->key);
    return rest ? args_from_words(hook->table, (const char *const *)rest, NULL, args, err) : -1;
}

static int commands_run_line(const dsh_commands_v1 *self, const char *line, dsh_invocation *call,
                             dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    DSH_BUF(name);
    DSH_BUF(args);

    line += strspn(line, " \t\n");
    if (parse_line(((const struct commands *)self)->ctx, line + (*line == '/'), &name, &args, err) <
        0)
        return -1;
    call->args = args.str;
    int outcome = commands_run(self, name.ptr, call, result, text, err);

    call->args = dsh_str_of("");
    return outcome;
}

static void commands_list(const dsh_commands_v1 *self, dsh_buf *json)
{
    dsh_ctx *ctx = ((const struct commands *)self)->ctx;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);

    dsh_jsonf(json, "[");
    DSH_EACH_HOOK(hook, all) {
        const dsh_command_v1 *command = hook->table;
        g_autoptr(cJSON) schema = command_schema(command);
        DSH_BUF(usage);

        help_usage(command, &usage);
        dsh_jsonf(json, "{'name':%s,'summary':%s,'usage':%s,'row':%s,'args':", command->name,
                  command->summary, usage.ptr, hook->row);
        dsh_json_print(json, schema);
        dsh_jsonf(json, "'positional':");
        dsh_json_list(json, command->positional);
        dsh_jsonf(json, "'shell_only':%i,'needs_session':%i,'hidden':%i}",
                  command->flags & DSH_COMMAND_SHELL_ONLY,
                  command->flags & DSH_COMMAND_NEEDS_SESSION, command->flags & DSH_COMMAND_HIDDEN);
    }
    dsh_jsonf(json, "]");
}

static int commands_start(dsh_ctx *ctx, dsh_error *err)
{
    struct commands *commands = dsh_ctx_alloc(ctx, sizeof *commands);

    *commands =
        (struct commands){{commands_list, commands_run, commands_run_line}, {shell_run}, ctx};
    ctx->provide(ctx, DSH_COMMANDS_V1, &commands->table);
    ctx->provide(ctx, DSH_MAIN_V1, &commands->main);
    return dsh_ctx_add_commands(ctx, &help_command_entry, 1, commands, err);
}

DSH_PLUGIN(.id = "commands",
           .summary = "Turns each registered command into a subcommand and a slash command",
           .provides = DSH_LIST(DSH_COMMANDS_V1, DSH_MAIN_V1), .needs = DSH_LIST(DSH_HOST_V1),
           .uses = DSH_LIST(DSH_SESSIONS_V1), .resident = true, .start = commands_start);
