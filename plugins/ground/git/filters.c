/* Git starts a filter in the working tree, outside any sandbox. One such as `./strip.sh` or
 * `python -m strip` would there run whatever the agent has written under that name. */
#include "call.h"

/* Git LFS and its like look at the file that they are given, and run nothing from the tree. */
static bool extends_git(const char *command)
{
    g_auto(GStrv) words = NULL;

    if (strpbrk(command, "|;&<>$`(\n") || !g_shell_parse_argv(command, NULL, &words, NULL))
        return false;
    const char *name = basename(*words);

    return (name == *words || **words == '/') &&
           (dsh_same(name, "git") || g_str_has_prefix(name, "git-"));
}

static const char *moved_to(dsh_op *op, const char *folder, const char *key, const char *command)
{
    g_autofree char *quoted = g_shell_quote(folder);
    g_autoptr(GString) place = g_string_new(quoted);
    g_autoptr(GString) rest = g_string_new(command);

    if (!g_str_has_suffix(key, ".process")) {
        g_string_replace(place, "%", "%%", 0);
        g_string_replace(rest, "%f", "\"$OLDPWD\"/%f", 0);
    }
    return dsh_op_printf(op, "cd %s || exit; %s", place->str, rest->str);
}

int git_run_filters_in(dsh_git_checkout *checkout, const char *folder)
{
    checkout_of(checkout)->settings = NULL;
    /* Git has no switch that turns filters off, so each one's settings are emptied by name. */
    dsh_names *settings =
        git_config(checkout, folder ? "^filter\\..*\\.(clean|smudge|process)$" : "^filter\\.");

    for (size_t i = 0; settings && i < settings->len; i += 2) {
        const char **command = &settings->items[i + 1];

        if (!folder)
            *command = "";
        else if (**command && !extends_git(*command))
            *command = moved_to(checkout->op, folder, settings->items[i], *command);
    }
    checkout_of(checkout)->settings = settings;
    return settings ? 0 : -1;
}
