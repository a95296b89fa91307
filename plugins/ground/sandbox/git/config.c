#include "config.h"
#include "../settings.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_LIST_BYTES = 100 << 20
};

static const char going_in[] =
    "^(user\\.(name|email|useconfigonly)|init\\.defaultbranch|gpg\\.format|"
    "core\\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|quotepath|"
    "whitespace|commentchar|abbrev|hookspath|sparsecheckout(cone)?)|"
    "remote\\..*\\.(url|fetch|promisor|partialclonefilter)|lfs\\.(fetch|skip).*|"
    "(?!commit\\.template|diff\\.(external|orderfile)|.*\\.(pushoption|recurse)$)"
    "(advice|alias|am|apply|author|branch|checkout|clean|commit|committer|diff|fetch|filter|grep|"
    "i18n|log|merge|notes|pull|push|rebase|rerere|stash|status|submodule|tag)\\..*)$";

static const char coming_out[] =
    "^(core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|"
    "precomposeunicode|autocrlf|eol|sparsecheckout(cone)?)|extensions\\.(objectformat|refstorage)|"
    "user\\.(name|email)|branch\\..*\\.(remote|merge|rebase)|remote\\..*\\.(url|fetch|tagopt|"
    "mirror)|"
    "submodule\\.(.*\\.url|(.*\\.)?active)|advice\\.\\w+|pull\\.(ff|rebase)|gc\\.auto|"
    "init\\.defaultbranch|lfs\\.repositoryformatversion)$";

/* The user's lists that git reads by themselves: the key, and the file's usual name. */
static const char *const lists[][2] = {{"core.excludesfile", "ignore"},
                                       {"core.attributesfile", "attributes"}};

static void write_quoted(dsh_buf *text, dsh_str value)
{
    dsh_buf_putc(text, '"');
    for (const char *at = value.ptr; at < value.ptr + value.len; at++) {
        if (strchr("\"\\\n", *at))
            dsh_buf_putc(text, '\\');
        dsh_buf_putc(text, (char)(*at == '\n' ? 'n' : *at));
    }
    dsh_buf_putc(text, '"');
}

void config_write(dsh_buf *text, const char *key, const char *value)
{
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');

    dsh_buf_printf(text, "[%.*s", (int)(first - key), key);
    if (first != last) {
        dsh_buf_putc(text, ' ');
        write_quoted(text, (dsh_str){first + 1, (size_t)(last - first - 1)});
    }
    dsh_buf_printf(text, "]\n\t%s = ", last + 1);
    write_quoted(text, dsh_str_of(value));
    dsh_buf_putc(text, '\n');
}

dsh_names *config_parse(const dsh_git_v1 *git, dsh_op *op, dsh_str text)
{
    dsh_git_checkout *nowhere = git->at(git, op, "/");

    return dsh_git_settings(
        dsh_git_run(nowhere, DSH_LIST("config", "--file=-", "--no-includes", "--list", "-z"),
                    .input = text, .env = DSH_LIST("GIT_DIR=/dev/null")));
}

/* An address such as ext::COMMAND names a program too. */
bool config_runs_nothing(const char *key, const char *value)
{
    return g_regex_match_simple(coming_out, key, G_REGEX_RAW, 0) && !strstr(value, "::");
}

void git_settings_filter(const dsh_names *settings, dsh_buf *text)
{
    g_autoptr(GRegex) harmless = g_regex_new(going_in, G_REGEX_RAW, 0, NULL);

    for (size_t i = 0; i < settings->len; i += 2) {
        const char *key = settings->items[i], *value = settings->items[i + 1];
        bool is_script = g_str_has_prefix(key, "alias.") && *value == '!';

        if (is_script || !g_regex_match(harmless, key, 0, NULL))
            continue;
        g_autofree char *safe = settings_strip_addresses(value);

        if (safe)
            config_write(text, key, safe);
    }
}

const char *git_settings_value(const dsh_names *settings, const char *key)
{
    const char *value = NULL;

    for (size_t i = 0; i < settings->len; i += 2)
        if (dsh_same(settings->items[i], key))
            value = settings->items[i + 1];
    return value;
}

/* The list that the user's config names for a checkout, or that the repository's own does. */
static const char *named_list(dsh_git_checkout *checkout, const char *key, bool by_repository)
{
    const dsh_git_process *listing =
        dsh_git_run(checkout, DSH_LIST("config", "--show-scope", "--path", "-z", "--get-all", key));
    dsh_str rest = listing ? listing->out->str : dsh_str_of("");
    const char *named = NULL;

    for (const char *scope; (scope = dsh_git_next_field(&rest));) {
        const char *path = dsh_git_next_field(&rest);

        if (dsh_list_has(DSH_LIST("local", "worktree"), scope) == by_repository)
            named = path;
    }
    return named;
}

/* A repository's config may have come in an archive, so the files that it names are not copied. */
void git_settings_name_lists(dsh_git_checkout *checkout, const dsh_names *settings,
                             const dsh_machine_watcher *watcher, dsh_buf *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *key = lists[i][0];
        const char *named =
            git_settings_value(settings, key) ? named_list(checkout, key, true) : NULL;

        if (!named)
            continue;
        g_autofree char *path = g_canonicalize_filename(named, checkout->top);

        config_write(text, key, named);
        if (!dsh_path_within(path, checkout->top))
            tell(watcher,
                 "git: the repository's %s is '%s', which git in the sandbox follows only if it "
                 "may read that file.",
                 key, path);
    }
}

static const char *usual_list(dsh_op *op, const char *name)
{
    return dsh_op_printf(op, "%s/git/%s", g_get_user_config_dir(), name);
}

/* A link, out of commands' reach, to a list that the config has named. */
static const char *list_link(dsh_op *op, const char *path, const char *name)
{
    return dsh_op_printf(op, "%s.%s", path, name);
}

void git_settings_stamp(dsh_op *op, const dsh_git_controls *controls, const char *path,
                        struct stamp *stamp)
{
    DSH_EACH(file, controls->files)
        stamp_add(stamp, AT_FDCWD, *file, STAMP_ITSELF);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        stamp_add(stamp, AT_FDCWD, usual_list(op, lists[i][1]), STAMP_ITSELF);
        stamp_add(stamp, AT_FDCWD, list_link(op, path, lists[i][1]), STAMP_ITSELF);
    }
}

/* Without the list of what the user ignores everywhere, `git add -A` would take those files. Git
 * takes it as bytes, in any encoding. */
static dsh_str read_list(dsh_op *op, const char *source)
{
    DSH_FD(fd) = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    dsh_buf *text = dsh_op_buf(op);

    if (fd >= 0 && dsh_fd_read(fd, MAX_LIST_BYTES, text) == 0)
        return text->str;
    if (errno != ENOENT && errno != ENOTDIR)
        dsh_ctx_notice(op->ctx, "git in the sandbox goes without '%s', which cannot be read: %s",
                       source, g_strerror(errno));
    return dsh_str_of("");
}

/* Returns what git is to read: a copy, or a relative path, which means the same in the sandbox. */
static const char *copy_list(dsh_git_checkout *space, const char *const list[2], int cache,
                             const char *path)
{
    dsh_op *op = space->op;
    const char *named = named_list(space, list[0], false);
    const char *name = dsh_op_printf(op, "settings/git-%s", list[1]);
    const char *link = list_link(op, path, list[1]);

    unlink(link);
    if (named && *named != '/')
        return named;
    if ((named && symlink(named, link) < 0) ||
        file_store(cache, name, read_list(op, named ?: usual_list(op, list[1]))) < 0)
        return NULL;
    return dsh_op_printf(op, "%s/%s", path, name);
}

int git_settings_write_global(const dsh_git_v1 *git, dsh_op *op, const char *root, int cache,
                              const char *path)
{
    dsh_git_checkout *nowhere = git->at(git, op, "/");
    /* Git may be missing, and a config that it cannot read is none. */
    const dsh_names *settings = nowhere->config(nowhere, ".") ?: dsh_op_names(op);
    DSH_BUF(text);

    git_settings_filter(settings, &text);
    config_write(&text, "safe.directory", "*");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *list = copy_list(git->at(git, op, root), lists[i], cache, path);

        if (!list)
            return dsh_op_fail_errno(op, "cannot write git's settings in '%s'", path);
        config_write(&text, lists[i][0], list);
    }
    if (file_store(cache, "settings/gitconfig", text.str) < 0)
        return dsh_op_fail_errno(op, "cannot write git's settings in '%s'", path);
    return 0;
}
