/* Git starts a filter in the working tree, outside any sandbox. One such as `./strip.sh` or
 * `python -m strip` would there run whatever the agent has written under that name. */
#include "git.h"

/* Git LFS and its like look at the file that they are given, and run nothing from the tree. */
static bool extends_git(const char *command)
{
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return false;
    const char *name = basename(*words);

    return (name == *words || **words == '/') &&
           (dsh_same(name, "git") || g_str_has_prefix(name, "git-"));
}

static const char *moved_to(struct job *job, const char *folder, const char *key,
                            const char *command)
{
    g_autofree char *quoted = g_shell_quote(folder);
    g_autoptr(GString) place = g_string_new(quoted);
    g_autoptr(GString) rest = g_string_new(command);

    if (!g_str_has_suffix(key, ".process")) {
        g_string_replace(place, "%", "%%", 0);
        g_string_replace(rest, "%f", "\"$OLDPWD\"/%f", 0);
    }
    return job_printf(job, "cd %s || exit; %s", place->str, rest->str);
}

int git_run_filters_in(struct checkout *checkout, const char *folder)
{
    struct job *job = checkout->job;

    checkout->settings = NULL;
    const struct git_process *listing =
        git_run(checkout,
                DSH_LIST("config", "-z", "--get-regexp", "^filter\\..*\\.(clean|smudge|process)$"),
                .flags = GIT_MAY_SAY_NO);

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    checkout->settings = job_list(job);
    for (const char *line; (line = git_next_field(&rest));) {
        const char *key = job_copy(job, (dsh_str){line, strcspn(line, "\n")});
        const char *command = line + strlen(key) + !!line[strlen(key)];

        if (strchr(key, '='))
            return job_fail(job, "git_error", "git's setting %s has '=' in its name; rename it",
                            key);
        if (*command && !extends_git(command))
            command = moved_to(job, folder, key, command);
        g_ptr_array_add(checkout->settings, (char *)job_printf(job, "%s=%s", key, command));
    }
    return 0;
}
