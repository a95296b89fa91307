#include "match.h"
#include <fnmatch.h>

/* An MCP tool whose name is long or has odd characters is cut, and ends in '_' and a digest. */
enum {
    MAX_ALIAS_LENGTH = 64,
    DIGEST_LENGTH = 8,
};

/* Programs that run a command from among their arguments. */
static const char *const runners[] = {
    "bash",    "busybox", "chroot",  "chrt",   "dash",   "doas",  "env",     "find",     "fish",
    "flock",   "ionice",  "ksh",     "ltrace", "nice",   "nohup", "nsenter", "parallel", "runuser",
    "script",  "setsid",  "sh",      "stdbuf", "strace", "su",    "sudo",    "taskset",  "time",
    "timeout", "toybox",  "unshare", "watch",  "xargs",  "zsh",   NULL};

bool match_exactly(const char *pattern, const char *command)
{
    const char *after_star = NULL, *resume = NULL;

    while (*command) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = command;
        } else if (*pattern == *command) {
            pattern += *command == ' ' && command[1] != ' ' ? strspn(pattern, " ") : 1;
            command++;
        } else if (after_star) {
            pattern = after_star;
            command = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")] || dsh_same(pattern, " *");
}

/* The command from its program's own name on. */
static const char *without_folder(const char *command)
{
    const char *slash = memrchr(command, '/', strcspn(command, " "));

    return slash ? slash + 1 : command;
}

/* As a command is given: with no quotes, and its program's name alone and in lower case. */
static char *in_our_spelling(const char *given)
{
    g_auto(GStrv) unquoted = g_strsplit_set(given, "'\"", -1);
    g_autofree char *whole = g_strjoinv("", unquoted);
    const char *program_end = whole + strcspn(g_strstrip(whole), "* ");
    bool is_one_program = *program_end != '*';
    char *pattern = g_strdup(is_one_program ? without_folder(whole) : whole);

    for (char *letter = pattern; *letter && *letter != ' '; letter++)
        *letter = g_ascii_tolower(*letter);
    if (g_str_has_suffix(pattern, ":*"))
        pattern[strlen(pattern) - 2] = ' ';
    return pattern;
}

bool match_widely(const char *pattern, const char *command)
{
    g_autofree char *ours = in_our_spelling(pattern);
    g_autofree char *plain = in_our_spelling(command);

    return match_exactly(pattern, command) || match_exactly(ours, command) ||
           match_exactly(ours, without_folder(command)) || match_exactly(ours, plain);
}

/* Wildcards leave all but the program open. */
static bool could_expand_to(const char *pattern, const char *command)
{
    bool names_folder = without_folder(pattern) != pattern;
    const char *known = names_folder ? command : without_folder(command);

    return strpbrk(command, WILDCARDS) &&
           g_ascii_strncasecmp(known, pattern,
                               MIN(strcspn(known, WILDCARDS " "), strcspn(pattern, "* "))) == 0;
}

/* As `git -C x push` has those of "git push *", and `find -exec rm` those of "rm *". */
static bool has_words_in_order(const char *pattern, const char *command)
{
    g_auto(GStrv) wanted = g_strsplit(pattern, " ", -1);
    g_auto(GStrv) words = g_strsplit_set(command, " '\";&|()`\n", -1);
    char **next = wanted;

    if (!*words || !g_str_has_suffix(pattern, " *"))
        return false;
    const char *program = without_folder(*words);

    if (g_ascii_strcasecmp(program, *wanted) != 0 && !dsh_list_has(runners, program))
        return false;
    for (char **word = words; *word && next[1]; word++)
        next += next == wanted ? g_ascii_strcasecmp(without_folder(*word), *next) == 0
                               : dsh_same(*word, *next);
    return !next[1];
}

bool match_possibly(const char *pattern, const char *command)
{
    g_autofree char *ours = in_our_spelling(pattern);
    g_autofree char *open_ended = g_strconcat(ours, strchr(ours, '*') ? "" : " *", NULL);
    g_autofree char *plain = in_our_spelling(command);

    return could_expand_to(ours, command) || has_words_in_order(open_ended, command) ||
           match_exactly(open_ended, plain);
}

bool match_chain(const char *pattern, const cJSON *commands)
{
    g_auto(GStrv) parts = g_strsplit_set(pattern, "|&;", -1);
    int found = 0;

    for (char **part = parts; *part; part++) {
        bool is_there = false;

        if (!*g_strstrip(*part))
            continue;
        DSH_JSON_EACH(command, commands)
            is_there |= command->valuestring && (match_widely(*part, command->valuestring) ||
                                                 match_possibly(*part, command->valuestring));
        if (!is_there)
            return false;
        found++;
    }
    return found > 1;
}

/* Programs differ in how many underscores they put for an odd character, so a run counts as one. */
static char *with_plain_gaps(const char *name, size_t length)
{
    GString *plain = g_string_new(NULL);

    for (size_t i = 0; i < length; i++)
        if (g_ascii_isalnum(name[i]) || strchr("-*", name[i]))
            g_string_append_c(plain, g_ascii_tolower(name[i]));
        else if (!g_str_has_suffix(plain->str, "_"))
            g_string_append_c(plain, '_');
    return g_string_free(plain, false);
}

static bool is_alias(const char *name)
{
    const char *suffix = strrchr(name, '_');

    return g_str_has_prefix(name, "mcp__") && strlen(name) <= MAX_ALIAS_LENGTH &&
           strlen(suffix + 1) == DIGEST_LENGTH &&
           strspn(suffix + 1, "0123456789abcdef") == DIGEST_LENGTH;
}

bool match_alias(const char *name, const char *tool)
{
    /* A rule with a digest has picked one of the tools that are cut alike. */
    if (!is_alias(tool) || (is_alias(name) && strlen(name) == MAX_ALIAS_LENGTH))
        return false;
    g_autofree char *wanted = with_plain_gaps(name, strlen(name));
    g_autofree char *stem = with_plain_gaps(tool, strlen(tool) - DIGEST_LENGTH - 1);

    if (strlen(tool) < MAX_ALIAS_LENGTH || !g_str_has_prefix(wanted, "mcp_"))
        return fnmatch(wanted, stem, 0) == 0;
    /* What was cut off could be anything. */
    size_t known = strchr(wanted, '*') ? strcspn(wanted, "*") : strlen(stem);

    return strncmp(wanted, stem, MIN(known, strlen(stem))) == 0;
}
