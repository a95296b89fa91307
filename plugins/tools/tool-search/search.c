/* What grep and glob share: their target, and ripgrep. */
#include "search.h"
#include <dsh/reach.h>
#include <sys/stat.h>

static char *path_argument(const dsh_call *call)
{
    return dsh_json_unquote(dsh_json_member(call->args, "path")) ?: g_strdup(".");
}

int search_prepare(void *data, dsh_call *call, dsh_error *err)
{
    const struct search *search = data;
    g_autofree char *path = path_argument(call);

    return dsh_call_claim_path(call, search->spaces, path, DSH_ACCESS_READ, err);
}

int search_target(const struct search *search, dsh_call *call, dsh_buf *real, dsh_error *err)
{
    const dsh_spaces_v1 *spaces = search->spaces;
    g_autofree char *path = path_argument(call);
    struct stat info;

    if (spaces->resolve(spaces, call->session, call->root, path, DSH_ACCESS_READ, real, err) < 0)
        return -1;
    if (stat(real->ptr, &info) < 0)
        return dsh_fail_errno(err, "cannot search '%s'", path);
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
        return dsh_fail(err, "not_a_file", "'%s' is a pipe or a device, not a file", path);
    return 0;
}

int find_ripgrep(const struct search *search, const char *root, dsh_buf *path, dsh_error *err)
{
    if (search->process->find(search->process, "rg", root, path, err) < 0)
        return dsh_fail_prefix(err, "grep and glob need ripgrep: ");
    return 0;
}

/* What follows ripgrep's reason is advice on flags that the tool does not have. */
static int fail_pattern(const char *message, dsh_error *err)
{
    const char *advice = strstr(message, "\nConsider");
    dsh_str reason = {message, advice ? (size_t)(advice - message) : strlen(message)};

    return dsh_fail(err, "invalid_pattern",
                    "%.*s\nA match lies within one line and has no look-around. Put \\ before ( [ "
                    "{ to find them as text.",
                    DSH_STR_ARG(dsh_text_trim(reason)));
}

int search_ripgrep(const struct search *search, dsh_call *call, const char *const *options,
                   dsh_str input, dsh_process_output *output, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    DSH_BUF(program);

    if (find_ripgrep(search, call->root, &program, err) < 0)
        return -1;
    g_strv_builder_addv(words, (const char **)DSH_LIST(program.ptr, "--no-config", "--crlf",
                                                       "--no-messages", "--no-ignore-messages"));
    g_strv_builder_addv(words, (const char **)options);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const dsh_process_spec spec = {
        .argv = (const char *const *)argv, .cwd = call->root, .flags = DSH_PROCESS_INHERIT_ENV};

    if (search->process->run(search->process, &spec, input, call->cancel, output, err) < 0)
        return -1;
    if (output->exit.signal && !output->exit.truncated)
        return dsh_fail(err, "io", "ripgrep was ended by signal %d", output->exit.signal);
    /* Files that cannot be read also give code 2, but are told to give no message. */
    if (output->exit.code > 1 && output->err.len && !output->out.len)
        return fail_pattern(output->err.ptr, err);
    return 0;
}

static bool in_repository(const char *folder)
{
    g_autofree char *top = dsh_git_top(folder);

    return top != NULL;
}

GPtrArray *search_files(const struct search *search, dsh_call *call, const char *target,
                        const char *const *options, dsh_process_output *output, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_addv(words, (const char **)options);
    /* In a repository, this would also apply the .gitignore files above it. */
    if (!in_repository(target))
        g_strv_builder_add(words, "--no-require-git");
    g_strv_builder_addv(
        words, (const char **)DSH_LIST("--null", "--hidden", "--glob=!.git", "--", target));
    g_auto(GStrv) all = g_strv_builder_end(words);

    if (search_ripgrep(search, call, (const char *const *)all, dsh_str_of(""), output, err) < 0)
        return NULL;
    GPtrArray *paths = g_ptr_array_new();
    char *end = output->out.ptr + output->out.len;

    for (char *at = output->out.ptr; at < end && at + strlen(at) < end; at += strlen(at) + 1)
        g_ptr_array_add(paths, at);
    return paths;
}

void search_show_path(dsh_buf *text, const char *path)
{
    if (strpbrk(path, "\r\n"))
        dsh_json_quote(text, dsh_str_of(path));
    else
        dsh_buf_puts(text, path);
}
