/* The service through which every front end lists and runs commands. */
#include "commands.h"
#include <dsh/command-fallback.h>

static int commands_run(const dsh_commands_v1 *self, const char *name, dsh_invocation *call,
                        dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    dsh_ctx *ctx = ((const struct commands *)self)->ctx;
    g_autoptr(dsh_hooks) found = ctx->hooks(ctx, DSH_COMMAND_V1, name);

    if (!found->count)
        return dsh_fail(err, "unknown_command", "no running row offers the command '%s'", name);
    return command_run(ctx, found->items, call, result, text, err);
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

/* `unknown` is why no command took the line, which stands unless a fallback does. */
static int fall_back(dsh_ctx *ctx, const char *line, const dsh_invocation *call,
                     const dsh_error *unknown, dsh_error *err)
{
    g_autoptr(dsh_hooks) fallbacks = ctx->hooks(ctx, DSH_COMMAND_FALLBACK_V1, NULL);

    DSH_EACH_HOOK(hook, fallbacks) {
        const dsh_command_fallback_v1 *fallback = hook->table;
        int taken = fallback->run_line(hook->data, line, call, err);

        if (taken)
            return MIN(taken, 0);
    }
    return dsh_fail(err, unknown->code, "%s", unknown->message);
}

static int commands_run_line(const dsh_commands_v1 *self, const char *line, dsh_invocation *call,
                             dsh_buf *result, dsh_buf *text, dsh_error *err)
{
    dsh_ctx *ctx = ((const struct commands *)self)->ctx;
    DSH_BUF(name);
    DSH_BUF(args);
    dsh_error why = {0};

    line += strspn(line, " \t\n");
    line += *line == '/';
    if (parse_line(ctx, line, &name, &args, &why) < 0)
        return dsh_error_is(&why, "unknown_command") ? fall_back(ctx, line, call, &why, err)
                                                     : dsh_fail(err, why.code, "%s", why.message);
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
           .provides = DSH_LIST(DSH_COMMANDS_V1, DSH_MAIN_V1),
           .needs = DSH_LIST(DSH_HOST_V1, DSH_LAUNCH_V1), .uses = DSH_LIST(DSH_SESSIONS_V1),
           .resident = true, .start = commands_start);
