#include "config.h"
#include <fcntl.h>

enum {
    MAX_LIST_BYTES = 4 << 20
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
    g_autoptr(GRegex) user = g_regex_new("(?<=http://|https://)[^/\\s]*@", G_REGEX_RAW, 0, NULL);

    for (size_t i = 0; i < settings->len; i += 2) {
        const char *key = settings->items[i], *value = settings->items[i + 1];
        bool is_script = g_str_has_prefix(key, "alias.") && *value == '!';
        g_autofree char *safe = g_regex_replace_literal(user, value, -1, 0, "", 0, NULL);

        if (safe && !is_script && g_regex_match(harmless, key, 0, NULL))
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

static const char *usual_list(dsh_op *op, const char *name)
{
    return dsh_op_printf(op, "%s/git/%s", g_get_user_config_dir(), name);
}

void git_settings_stamp(dsh_op *op, const dsh_git_controls *controls, struct stamp *stamp)
{
    DSH_EACH(file, controls->files)
        stamp_add(stamp, AT_FDCWD, *file, STAMP_ITSELF);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        stamp_add(stamp, AT_FDCWD, usual_list(op, lists[i][1]), STAMP_ITSELF);
    for (const char *const *name = DSH_LIST(".gitignore", ".gitignore_global"); *name; name++)
        stamp_add(stamp, AT_FDCWD, dsh_op_printf(op, "%s/%s", g_get_home_dir(), *name),
                  STAMP_ITSELF);
}

/* Without the list of what the user ignores everywhere, `git add -A` would take those files. */
static int copy_list(dsh_op *op, const dsh_names *settings, const char *const list[2], int cache,
                     const char *name)
{
    const char *source = git_settings_value(settings, list[0]) ?: usual_list(op, list[1]);
    DSH_BUF(text);

    if (g_str_has_prefix(source, "~/"))
        source = dsh_op_printf(op, "%s%s", g_get_home_dir(), source + 1);
    if (*source == '/')
        dsh_file_read_text(source, MAX_LIST_BYTES, &text, NULL);
    return file_store(cache, name, text.str);
}

int git_settings_write_global(const dsh_git_v1 *git, dsh_op *op, int cache, const char *path)
{
    dsh_git_checkout *nowhere = git->at(git, op, "/");
    /* Git may be missing, and a config that it cannot read is none. */
    const dsh_names *settings = nowhere->config(nowhere, ".") ?: dsh_op_names(op);
    DSH_BUF(text);

    git_settings_filter(settings, &text);
    config_write(&text, "safe.directory", "*");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *name = dsh_op_printf(op, "settings/git-%s", lists[i][1]);

        config_write(&text, lists[i][0], dsh_op_printf(op, "%s/%s", path, name));
        if (copy_list(op, settings, lists[i], cache, name) < 0)
            return dsh_op_fail_errno(op, "cannot write '%s/%s'", path, name);
    }
    if (file_store(cache, "settings/gitconfig", text.str) < 0)
        return dsh_op_fail_errno(op, "cannot write git's settings in '%s'", path);
    return 0;
}
