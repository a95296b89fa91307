/* Git reads each config file alone and outside any repository, and the includes are followed here.
 * So an include is found whether or not its condition holds, and a loop of them ends. */
#include "controls.h"
#include <fcntl.h>
#include <stdlib.h>

#define PATH_KEYS "^(core\\.(hookspath|fsmonitor)|init\\.templatedir|include(if\\..*)?\\.path)$"
#define NO_OTHER_CONFIG "GIT_DIR=/dev/null", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"

enum {
    MAX_CONFIG_BYTES = 64 << 20
};

struct answer {
    GBytes *source;
    GStrv settings;
};

struct search {
    dsh_op *op;
    struct config_cache *cache;
    dsh_git_checkout *place;
    dsh_git_controls *found;
    const char *top;  /* of the work tree, where hooks run; NULL outside any */
    GHashTable *seen; /* the config files that have been read for it */
};

static void answer_free(void *data)
{
    struct answer *answer = data;

    g_bytes_unref(answer->source);
    g_strfreev(answer->settings);
    g_free(answer);
}

void config_cache_init(struct config_cache *cache, dsh_ctx *ctx)
{
    *cache =
        (struct config_cache){PTHREAD_MUTEX_INITIALIZER,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, answer_free)};
    ctx->defer(ctx, (GDestroyNotify)g_hash_table_unref, cache->by_path);
}

/* With `file` at NULL it asks for the settings in the environment. */
static GStrv ask_git(const struct search *search, const char *file)
{
    dsh_op *op = search->op;
    const char *source = file ? dsh_op_printf(op, "--file=%s", file) : "--no-includes";
    dsh_names *settings = dsh_git_settings(dsh_git_run(
        search->place,
        DSH_LIST("config", source, "--no-includes", "--type=path", "-z", "--get-regexp", PATH_KEYS),
        .env = DSH_LIST(NO_OTHER_CONFIG,
                        file ? NULL
                             : dsh_op_printf(op, "GIT_CONFIG_PARAMETERS=%s",
                                             g_getenv("GIT_CONFIG_PARAMETERS") ?: "")),
        .flags = DSH_GIT_MAY_SAY_NO | DSH_GIT_SEES_HOOKS));

    if (!settings)
        return NULL;
    dsh_names_add(settings, NULL);
    return g_strdupv((GStrv)settings->items);
}

/* `source` is what the answer depends on. */
static GStrv find_settings(const struct search *search, const char *file, dsh_str source)
{
    g_autoptr(GBytes) bytes = g_bytes_new(source.ptr, source.len);
    DSH_LOCK(&search->cache->lock);
    struct answer *answer = g_hash_table_lookup(search->cache->by_path, file ?: "");

    if (!answer || !g_bytes_equal(answer->source, bytes)) {
        GStrv settings = ask_git(search, file);

        if (!settings)
            return NULL;
        answer = g_memdup2(&(struct answer){g_steal_pointer(&bytes), settings}, sizeof *answer);
        g_hash_table_insert(search->cache->by_path, g_strdup(file ?: ""), answer);
    }
    return dsh_op_own(search->op, g_strdupv(answer->settings), (GDestroyNotify)g_strfreev);
}

/* NULL for a relative path that has no base. */
static const char *add_path(dsh_op *op, dsh_names *paths, const char *base, const char *path)
{
    if (!path || !*path || (*path != '/' && !base))
        return NULL;
    path = *path == '/' ? path : dsh_op_printf(op, "%s/%s", base, path);
    dsh_names_add(paths, path);
    return path;
}

static int read_config(struct search *search, const char *base, const char *name);

static int take_settings(struct search *search, GStrv settings, const char *folder)
{
    dsh_op *op = search->op;
    dsh_git_controls *found = search->found;

    /* Where there is no git, there is none to run anything. */
    if (!settings)
        return dsh_error_is(op->err, "program_not_found") ? 0 : -1;
    for (; *settings; settings += 2) {
        const char *key = settings[0], *value = settings[1];

        if (dsh_same(key, "core.hookspath")) {
            add_path(op, found->hooks, search->top, value);
        } else if (dsh_same(key, "init.templatedir")) {
            add_path(op, found->hooks, NULL, value);
        } else if (dsh_same(key, "core.fsmonitor")) {
            add_path(op, found->files, search->top, strchr(value, '/') ? value : NULL);
        } else if (read_config(search, folder, value) < 0) {
            return -1;
        }
    }
    return 0;
}

/* Git has no way to spell a key but with its letters in a row. */
static bool may_name_path(dsh_str text)
{
    return strlen(text.ptr) < text.len || strcasestr(text.ptr, "path") ||
           strcasestr(text.ptr, "fsmonitor") || strcasestr(text.ptr, "templatedir");
}

static int read_config(struct search *search, const char *base, const char *name)
{
    dsh_op *op = search->op;
    const char *file = add_path(op, search->found->files, base, name);
    DSH_FD(fd) =
        file && g_file_test(file, G_FILE_TEST_IS_REGULAR) ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    DSH_BUF(text);

    if (fd < 0)
        return 0;
    if (dsh_fd_read(fd, MAX_CONFIG_BYTES, &text) < 0)
        return dsh_op_fail_errno(op, "cannot read '%s'", file);
    if (!may_name_path(text.str))
        return 0;
    /* An include starts from the folder that names the file, not from where a link leads. */
    const char *folder =
        dsh_op_own(op, realpath(dsh_op_printf(op, "%s/", dsh_path_parent(op, file)), NULL), free)
            ?: "/";

    file = dsh_op_printf(op, "%s/%s", folder, basename(file));
    if (!g_hash_table_add(search->seen, (char *)file))
        return 0;
    return take_settings(search, find_settings(search, file, text.str), folder);
}

/* Both what the environment names and the usual places count: the user's shell may differ. */
static int read_outer_config(struct search *search)
{
    const char *const files[][2] = {
        {g_get_home_dir(), ".gitconfig"},
        {g_get_home_dir(), ".config/git/config"},
        {g_get_user_config_dir(), "git/config"},
        {search->place->top, g_getenv("GIT_CONFIG_GLOBAL")},
        {search->place->top, g_getenv("GIT_CONFIG_SYSTEM")},
        {"/etc", "gitconfig"},
        {"/usr/local/etc", "gitconfig"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (read_config(search, files[i][0], files[i][1]) < 0)
            return -1;
    add_path(search->op, search->found->hooks, NULL, g_getenv("GIT_TEMPLATE_DIR"));
    if (!g_getenv("GIT_CONFIG_COUNT") && !g_getenv("GIT_CONFIG_PARAMETERS"))
        return 0;
    return take_settings(search, find_settings(search, NULL, dsh_str_of("")), NULL);
}

/* Adds the folder that one of git's one-line files points to, and returns it. */
static const char *add_pointed(struct search *search, const char *folder, const char *name)
{
    return add_path(search->op, search->found->git_dirs, NULL,
                    dsh_git_named_path(search->op, folder, name));
}

static int add_repository(struct search *search, const char *top, const char *entry)
{
    const char *own = add_pointed(search, top, ".git") ?: entry;
    const char *common = add_pointed(search, own, "commondir") ?: own;

    search->top = top;
    search->seen = dsh_op_table(search->op);
    dsh_names_add(search->found->git_dirs, entry);
    add_path(search->op, search->found->hooks, common, "hooks");
    if (read_config(search, common, "config") < 0 ||
        read_config(search, own, "config.worktree") < 0)
        return -1;
    return read_outer_config(search);
}

dsh_git_controls *controls_find(struct config_cache *cache, dsh_git_checkout *place)
{
    dsh_op *op = place->op;
    struct search search = {op,   cache,           place, dsh_op_new(op, dsh_git_controls),
                            NULL, dsh_op_table(op)};

    *search.found = (dsh_git_controls){dsh_op_names(op), dsh_op_names(op), dsh_op_names(op)};
    for (const char *folder = place->top; folder; folder = dsh_path_parent(op, folder)) {
        const char *entry = dsh_op_printf(op, "%s/.git", folder);

        if (g_file_test(entry, G_FILE_TEST_EXISTS) &&
            add_repository(&search, *folder ? folder : "/", entry) < 0)
            return NULL;
    }
    return search.top || read_outer_config(&search) == 0 ? search.found : NULL;
}
