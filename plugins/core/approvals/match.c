#include "match.h"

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

static char *in_our_spelling(const char *given)
{
    char *pattern = g_strdup(given);

    if (g_str_has_suffix(pattern, ":*"))
        pattern[strlen(pattern) - 2] = ' ';
    return pattern;
}

bool match_widely(const char *pattern, const char *command)
{
    g_autofree char *ours = in_our_spelling(pattern);

    return match_exactly(pattern, command) || match_exactly(ours, command) ||
           match_exactly(ours, without_folder(command));
}

/* Wildcards leave all but the program open. */
static bool could_expand_to(const char *pattern, const char *command)
{
    const char *known = strchr(pattern, '/') == NULL ? without_folder(command) : command;

    return strpbrk(command, WILDCARDS) &&
           strncmp(known, pattern, MIN(strcspn(known, WILDCARDS " "), strcspn(pattern, "* "))) == 0;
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

    if (!dsh_same(program, *wanted) && !dsh_list_has(runners, program))
        return false;
    for (char **word = words; *word && next[1]; word++)
        next += dsh_same(next == wanted ? without_folder(*word) : *word, *next);
    return !next[1];
}

bool match_possibly(const char *pattern, const char *command)
{
    g_autofree char *ours = in_our_spelling(pattern);

    return could_expand_to(ours, command) || has_words_in_order(ours, command);
}
