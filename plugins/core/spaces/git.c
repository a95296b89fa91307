/* Config is read here and not by git, since the list is built for every write, and since an include
 * must be protected whether or not its condition holds today. */
#include "git.h"
#include "path.h"
#include <fcntl.h>

enum {
    MAX_FILE_BYTES = 4 << 20,
    MAX_CONFIG_FILES = 64, /* includes can form a loop */
};

struct repository {
    GPtrArray *paths;
    const char *root; /* of the space */
    const char *top;  /* of the work tree, where hooks run */
    int files_left;
};

static bool read_regular(const char *path, dsh_buf *text)
{
    DSH_FD(fd) = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    return fd >= 0 && dsh_fd_read(fd, MAX_FILE_BYTES, text) == 0;
}

/* Adds the folder that one of git's one-line files points to, and returns it. */
static const char *add_pointed(GPtrArray *paths, const char *folder, const char *name,
                               const char *prefix)
{
    g_autofree char *file = g_build_filename(folder, name, NULL);
    DSH_BUF(text);

    if (!read_regular(file, &text) || !text.len || !g_str_has_prefix(text.ptr, prefix))
        return NULL;
    return paths_add(paths, folder, g_strchomp(text.ptr + strlen(prefix)));
}

static char unescape(char letter)
{
    const char *letters = "ntb", *found = strchr(letters, letter);

    return (char)(found ? "\n\t\b"[found - letters] : letter);
}

/* Takes a value as git-config(1) defines it, and returns the end of its line. */
static const char *take_value(const char *at, dsh_buf *value)
{
    size_t kept = 0; /* white space at the end counts only in quotes */
    bool quoted = false;

    for (; *at && *at != '\n' && (quoted || !strchr("#;", *at)); at++) {
        bool blank = !quoted && g_ascii_isspace(*at);

        if (g_str_has_prefix(at, "\\\n") || g_str_has_prefix(at, "\\\r\n"))
            at = strchr(at, '\n');
        else if (*at == '\\' && at[1])
            dsh_buf_putc(value, unescape(*++at));
        else if (*at == '"')
            quoted = !quoted;
        else if (!blank || value->len)
            dsh_buf_putc(value, *at);
        kept = blank ? kept : value->len;
    }
    dsh_buf_set_len(value, kept);
    return strchrnul(at, '\n');
}

static const char *skip_header(const char *at)
{
    for (bool quoted = false; *at && (quoted || *at != ']'); at++) {
        quoted ^= *at == '"';
        at += *at == '\\' && at[1];
    }
    return at + (*at == ']');
}

static bool is_word(const char *at, const char *word)
{
    return g_ascii_strncasecmp(at, word, strlen(word)) == 0 && !g_ascii_isalnum(at[strlen(word)]);
}

static void add_if_inside(const struct repository *repository, const char *base, const char *path)
{
    g_autofree char *real = path_resolve(base, path);

    if (real && dsh_path_within(real, repository->root))
        g_ptr_array_add(repository->paths, g_steal_pointer(&real));
}

static void read_config(struct repository *repository, const char *base, const char *name)
{
    g_autofree char *file = g_str_has_prefix(name, "~/")
                                ? g_build_filename(g_get_home_dir(), name + 1, NULL)
                                : g_build_filename(*name == '/' ? "/" : base, name, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    const char *section = "";
    DSH_BUF(text);

    if (repository->files_left-- <= 0 || !read_regular(file, &text))
        return;
    for (const char *at = text.ptr; *(at += strspn(at, " \t\r\n\xEF\xBB\xBF"));) {
        const char *key = at;
        DSH_BUF(value);

        if (*at == '[') {
            section = at + 1;
            at = skip_header(at);
            continue;
        }
        at += strcspn(at, "=#;\n");
        at = take_value(at + (*at == '='), &value);
        if (value.len && is_word(section, "core") && is_word(key, "hooksPath"))
            add_if_inside(repository, repository->top, value.ptr);
        if (value.len && (is_word(section, "include") || is_word(section, "includeIf")) &&
            is_word(key, "path")) {
            add_if_inside(repository, folder, value.ptr);
            read_config(repository, folder, value.ptr);
        }
    }
}

static void add_repository(GPtrArray *paths, const char *root, const char *top, const char *entry)
{
    struct repository repository = {paths, root, top, MAX_CONFIG_FILES};
    const char *own = add_pointed(paths, top, ".git", "gitdir: ") ?: entry;
    const char *common = add_pointed(paths, own, "commondir", "") ?: own;
    g_autofree char *hooks = g_build_filename(common, "hooks", NULL);

    paths_add(paths, "/", entry);
    add_if_inside(&repository, "/", hooks);
    paths_add_linked(paths, hooks);
    read_config(&repository, common, "config");
    read_config(&repository, own, "config.worktree");
    read_config(&repository, g_get_home_dir(), ".gitconfig");
    read_config(&repository, g_get_user_config_dir(), "git/config");
    read_config(&repository, "/etc", "gitconfig");
}

static void add_from(GPtrArray *paths, const char *root, const char *folder)
{
    g_autofree char *entry = g_build_filename(folder, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);

    if (g_file_test(entry, G_FILE_TEST_EXISTS))
        add_repository(paths, root, folder, entry);
    if (!dsh_same(parent, folder))
        add_from(paths, root, parent);
}

void git_add_paths(GPtrArray *paths, const char *root)
{
    add_from(paths, root, root);
}
