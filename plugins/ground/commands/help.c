/* Help, written from the commands' own registrations. */
#include "commands.h"

static bool is_positional(const dsh_command_v1 *command, const char *property)
{
    for (const char *const *entry = command->positional; entry && *entry; entry++) {
        g_autofree char *name = args_positional_name(*entry);

        if (dsh_same(name, property))
            return true;
    }
    return false;
}

void help_usage(const dsh_command_v1 *command, dsh_buf *text)
{
    g_autoptr(cJSON) schema = command_schema(command);
    const cJSON *properties = dsh_json_get(schema, "properties");
    int options = cJSON_GetArraySize(properties);

    dsh_buf_puts(text, command->name);
    for (const char *const *entry = command->positional; entry && *entry; entry++, options--) {
        g_autofree char *name = args_positional_name(*entry);
        g_autofree char *shown = g_ascii_strup(name, -1);
        bool required = dsh_json_has_string(dsh_json_get(schema, "required"), name);
        bool many = dsh_same(dsh_json_string(dsh_json_get(properties, name), "type", ""), "array");

        dsh_buf_printf(text, " %s%s%s%s", required ? "" : "[", shown, many ? "..." : "",
                       required ? "" : "]");
    }
    if (options > 0)
        dsh_buf_puts(text, " [OPTIONS]");
}

static void write_option(const dsh_command_v1 *command, const cJSON *property, dsh_buf *text)
{
    g_autofree char *upper = g_ascii_strup(property->string, -1);
    g_autofree char *dashed = g_strdelimit(g_strdup(property->string), "_", '-');
    DSH_BUF(left);
    DSH_BUF(choices);

    for (const char *const *alias = command->short_options; alias && *alias; alias++)
        if (dsh_same(*alias + strlen("m="), property->string))
            dsh_buf_printf(&left, "-%c, ", **alias);
    if (is_positional(command, property->string))
        dsh_buf_puts(&left, upper);
    else if (dsh_same(dsh_json_string(property, "type", ""), "boolean"))
        dsh_buf_printf(&left, "--%s", dashed);
    else
        dsh_buf_printf(&left, "--%s %s", dashed, upper);
    DSH_JSON_EACH(choice, dsh_json_get(property, "enum"))
        dsh_buf_printf(&choices, "%s%s", choices.len ? ", " : ": ", choice->valuestring ?: "");
    dsh_buf_printf(text, "  %-24s %s%s\n", left.ptr, dsh_json_string(property, "description", ""),
                   choices.ptr);
}

void help_command(const dsh_command_v1 *command, const char *prefix, dsh_buf *text)
{
    g_autoptr(cJSON) schema = command_schema(command);
    bool in_shell = *prefix != '/';

    dsh_buf_printf(text, "usage: %s", prefix);
    help_usage(command, text);
    dsh_buf_printf(text, "\n\n%s.\n\n", command->summary);
    DSH_JSON_EACH(property, dsh_json_get(schema, "properties"))
        write_option(command, property, text);
    if (in_shell && command->flags & DSH_COMMAND_NEEDS_SESSION)
        dsh_buf_printf(text, "  %-24s %s\n", "--session ID", "The session to act on");
    if (in_shell)
        dsh_buf_printf(text, "  %-24s %s\n", "--json", "Print JSON");
}

static bool is_listed(const dsh_command_v1 *command, bool in_shell)
{
    return !(command->flags & DSH_COMMAND_HIDDEN) &&
           (in_shell || !(command->flags & DSH_COMMAND_SHELL_ONLY));
}

bool help_list(const dsh_hooks *all, const char *group, bool in_shell, dsh_buf *text)
{
    g_autofree char *start = g_strconcat(group, " ", NULL);
    size_t before = text->len;

    DSH_EACH_HOOK(hook, all) {
        const dsh_command_v1 *command = hook->table;

        if (g_str_has_prefix(command->name, start) && is_listed(command, in_shell))
            dsh_buf_printf(text, "  %s%-22s %s\n", in_shell ? "" : "/", command->name,
                           command->summary);
    }
    return text->len > before;
}

/* All commands would fill several screens, so a group has one line, with its verbs. */
static void help_overview(const dsh_hooks *all, bool in_shell, dsh_buf *text)
{
    dsh_str group = {0};
    bool has_summary = false;

    DSH_EACH_HOOK(hook, all) {
        const dsh_command_v1 *command = hook->table;
        dsh_str first = {command->name, strcspn(command->name, " ")};
        const char *verb = command->name + first.len;

        if (!is_listed(command, in_shell))
            continue;
        if (!dsh_str_equal(first, group)) {
            dsh_buf_printf(text, "%s  %s%-11.*s %s", group.len ? "\n" : "", in_shell ? "" : "/",
                           DSH_STR_ARG(first), *verb ? verb + 1 : command->summary);
            has_summary = !*verb;
        } else {
            dsh_buf_printf(text, "%s%s", has_summary ? "; or:" : ",", verb);
            has_summary = false;
        }
        group = first;
    }
    dsh_buf_putc(text, '\n');
}

static void complete_options(const dsh_command_v1 *command, const char *last, dsh_buf *text)
{
    g_autoptr(cJSON) schema = command_schema(command);
    DSH_BUF(words);

    dsh_buf_printf(&words, "--help\n--json\n%s",
                   command->flags & DSH_COMMAND_NEEDS_SESSION ? "--session\n" : "");
    DSH_JSON_EACH(property, dsh_json_get(schema, "properties")) {
        g_autofree char *option = g_strdelimit(g_strconcat("--", property->string, NULL), "_", '-');
        bool positional = is_positional(command, property->string);
        bool wants_value = dsh_same(last, option) && dsh_json_get(property, "enum");

        if (wants_value)
            dsh_buf_set_len(&words, 0);
        else if (!positional)
            dsh_buf_printf(&words, "%s\n", option);
        DSH_JSON_EACH(choice, positional || wants_value ? dsh_json_get(property, "enum") : NULL)
            dsh_buf_printf(&words, "%s\n", choice->valuestring ?: "");
        if (wants_value)
            break;
    }
    dsh_buf_add(text, words.str);
}

/* For a shell's completion: one candidate on each line. */
static void help_complete(const dsh_hooks *all, const char *const *typed, dsh_buf *text)
{
    guint count = g_strv_length((char **)typed);
    const char *const *rest = typed;
    const dsh_hook *found = command_find(all, &rest);
    g_autofree char *group = g_strconcat(count ? typed[0] : "", count ? " " : "", NULL);
    dsh_str before = {0};

    DSH_EACH_HOOK(hook, all) {
        if (count > 1 || !g_str_has_prefix(hook->key, group) ||
            ((const dsh_command_v1 *)hook->table)->flags & DSH_COMMAND_HIDDEN)
            continue;
        dsh_str word = {hook->key + strlen(group), strcspn(hook->key + strlen(group), " ")};

        if (!dsh_str_equal(word, before))
            dsh_buf_printf(text, "%.*s\n", DSH_STR_ARG(word));
        before = word;
    }
    if (found)
        complete_options(found->table, typed[count - 1], text);
}

static int help_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct commands *commands = data;
    g_autoptr(dsh_hooks) all = commands->ctx->hooks(commands->ctx, DSH_COMMAND_V1, NULL);
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_auto(GStrv) topic = g_strsplit(dsh_json_string(args, "command", ""), " ", -1);
    const char *const *words = (const char *const *)topic;
    const char *prefix = call->in_shell ? "dshc " : "/";
    const dsh_hook *hook = command_find(all, &words);
    DSH_BUF(text);

    if (dsh_json_bool(args, "complete", false)) {
        help_complete(all, (const char *const *)topic, &text);
        dsh_jsonf(result, "{'message':%s}", text.ptr);
        return 0;
    }
    if (!topic[0] && call->in_shell)
        dsh_buf_puts(&text, "usage: dshc [--profile NAME] [--patch FILE]... [COMMAND]\n\n");
    if (hook)
        help_command(hook->table, prefix, &text);
    if (!topic[0])
        help_overview(all, call->in_shell, &text);
    else if (!help_list(all, hook ? hook->key : topic[0], call->in_shell, &text) && !hook)
        return command_unknown(commands->ctx, words, prefix, err);
    if (!topic[0])
        dsh_buf_printf(&text, "\n`%shelp COMMAND` explains one.\n", prefix);
    dsh_jsonf(result, "{'message':%s,'commands':", text.ptr);
    commands->table.list(&commands->table, result);
    dsh_jsonf(result, "}");
    return 0;
}

static const char args_schema[] = DSH_JSON({"properties": {
    "command": {"type": "string", "description": "A command, or a group of them"},
    "complete": {"type": "boolean", "description": "List the words that can come next"}}});

const dsh_command_v1 help_command_entry = {
    .name = "help",
    .summary = "List the commands, or explain one",
    .args_schema = args_schema,
    .positional = DSH_LIST("command..."),
    .run = help_run,
};
