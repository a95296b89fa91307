/* From the words of a command line to a command's JSON arguments, as its schema directs. */
#include "commands.h"

#define REST_MARK "..."

struct parse {
    const dsh_command_v1 *command;
    const cJSON *properties;
    cJSON *args;
    const char *const *positional; /* the next to fill */
    dsh_error *err;
};

char *args_positional_name(const char *positional)
{
    return g_strndup(positional, strcspn(positional, "."));
}

static const char *type_of(const cJSON *property)
{
    return dsh_json_string(property, "type", "string");
}

/* A word that is not what the type wants stays a string, which the schema then refuses. */
static cJSON *value_of(const cJSON *property, const char *word)
{
    bool is_text = dsh_same(type_of(property), "string");

    return (is_text ? NULL : dsh_json_parse(dsh_str_of(word), NULL)) ?: cJSON_CreateString(word);
}

static int set_argument(struct parse *parse, const char *name, const char *word)
{
    const cJSON *property = dsh_json_get(parse->properties, name);
    cJSON *earlier = dsh_json_get(parse->args, name);

    if (dsh_same(type_of(property), "array"))
        cJSON_AddItemToArray(earlier ?: cJSON_AddArrayToObject(parse->args, name),
                             value_of(dsh_json_get(property, "items"), word));
    else if (earlier)
        return dsh_fail(parse->err, DSH_E_USAGE, "'%s' is given twice", name);
    else
        cJSON_AddItemToObject(parse->args, name, value_of(property, word));
    return 0;
}

static int take_bare_word(struct parse *parse, const char *word)
{
    if (!parse->positional || !*parse->positional)
        return dsh_fail(parse->err, DSH_E_USAGE,
                        "'%s' is one word too many for `%s`; put quotes "
                        "around text that has spaces",
                        word, parse->command->name);
    g_autofree char *name = args_positional_name(*parse->positional);
    const char *so_far = dsh_json_string(parse->args, name, NULL);

    if (!g_str_has_suffix(*parse->positional, REST_MARK)) {
        parse->positional += !dsh_same(type_of(dsh_json_get(parse->properties, name)), "array");
        return set_argument(parse, name, word);
    }
    g_autofree char *joined = so_far ? g_strjoin(" ", so_far, word, NULL) : g_strdup(word);

    cJSON_DeleteItemFromObjectCaseSensitive(parse->args, name);
    return set_argument(parse, name, joined);
}

/* The property that an option names, to be freed. */
static char *option_name(const dsh_command_v1 *command, const char *word)
{
    for (const char *const *alias = command->short_options; alias && *alias; alias++)
        if (word[1] == **alias && !word[2])
            return g_strdup(*alias + strlen("m="));
    if (word[1] != '-')
        return g_strdup(word);
    return g_strdelimit(g_strndup(word + 2, strcspn(word + 2, "=")), "-", '_');
}

static int unknown_option(const struct parse *parse, const char *word)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    DSH_BUF(hint);

    if (dsh_same(word, "--profile") || dsh_same(word, "--patch"))
        return dsh_fail(parse->err, DSH_E_USAGE, "%s goes before the command: dshc %s VALUE %s",
                        word, word, parse->command->name);
    g_ptr_array_add(names, g_strdup("--json"));
    DSH_JSON_EACH(property, parse->properties)
        g_ptr_array_add(names, g_strdelimit(g_strconcat("--", property->string, NULL), "_", '-'));
    dsh_text_suggest(&hint, word, (const char *const *)names->pdata, names->len);
    return dsh_fail(parse->err, DSH_E_USAGE,
                    "`%s` has no option %s%s (put -- before text that "
                    "starts with '-')",
                    parse->command->name, word, hint.ptr);
}

/* Takes the option at `*words`, and its value. */
static int take_option(struct parse *parse, const char *const **words,
                       struct common_options *common)
{
    const char *word = **words, *value = strchr(word, '=');
    g_autofree char *name = option_name(parse->command, word);
    const cJSON *property = dsh_json_get(parse->properties, name);
    bool is_session = common && !property && dsh_same(name, "session") &&
                      parse->command->flags & DSH_COMMAND_NEEDS_SESSION;

    if (common && !property && dsh_list_has(DSH_LIST("--json", "--help", "-h"), word)) {
        *(dsh_same(word, "--json") ? &common->json : &common->help) = true;
        return 0;
    }
    if (!property && !is_session)
        return unknown_option(parse, word);
    if (value)
        value++;
    else if (dsh_same(type_of(property), "boolean"))
        value = "true";
    else if (!(value = (*words)[1]))
        return dsh_fail(parse->err, DSH_E_USAGE, "%s needs a value", word);
    else
        ++*words;
    if (is_session)
        common->session = value;
    return is_session ? 0 : set_argument(parse, name, value);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && (g_ascii_isalpha(word[1]) || (word[1] == '-' && word[2])) &&
           !g_ascii_isspace(word[strcspn(word, " \n=")]);
}

int args_from_words(const dsh_command_v1 *command, const char *const *words,
                    struct common_options *common, dsh_buf *json, dsh_error *err)
{
    g_autoptr(cJSON) schema = command_schema(command);
    g_autoptr(cJSON) args = cJSON_CreateObject();
    struct parse parse = {command, dsh_json_get(schema, "properties"), args, command->positional,
                          err};
    bool only_bare = false;

    for (; *words; words++) {
        if (!only_bare && dsh_same(*words, "--"))
            only_bare = true;
        else if ((only_bare || !is_option(*words) ? take_bare_word(&parse, *words)
                                                  : take_option(&parse, &words, common)) < 0)
            return -1;
    }
    dsh_json_print(json, args);
    return 0;
}

/* The end of the shell-like word at `at`. */
static const char *word_end(const char *at)
{
    for (char quote = 0; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at;
}

GStrv args_split_line(const dsh_command_v1 *command, const char *line, dsh_error *err)
{
    g_autoptr(cJSON) schema = command_schema(command);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const char *const *positional = command->positional;
    bool is_value = false;

    while (*(line += strspn(line, " \t\r\n"))) {
        const char *end = word_end(line);
        g_autofree char *typed = g_strndup(line, (size_t)(end - line));
        g_autofree char *word = g_shell_unquote(typed, NULL);
        bool bare = !is_value && !is_option(typed);
        bool is_last = !end[strspn(end, " \t\r\n")];

        if (bare && positional && *positional && g_str_has_suffix(*positional, REST_MARK) &&
            !(word && is_last && strchr("\"'", *typed))) {
            g_autofree char *rest = g_strchomp(g_strdup(line));

            g_strv_builder_add(words, "--");
            g_strv_builder_add(words, rest);
            break;
        }
        if (!word) {
            dsh_error_set(err, DSH_E_USAGE, "a quote is not closed in: %s", typed);
            return NULL;
        }
        g_autofree char *name = bare || is_value ? NULL : option_name(command, word);

        positional += bare && positional && *positional;
        is_value =
            name && !strchr(word, '=') &&
            !dsh_same(type_of(dsh_json_get(dsh_json_get(schema, "properties"), name)), "boolean");
        g_strv_builder_add(words, word);
        line = end;
    }
    return g_strv_builder_end(words);
}
