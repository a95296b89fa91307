#include "toolchains.h"
#include "path.h"
#include <unistd.h>

enum {
    KEPT_MS = 1000 /* finding them takes hundreds of system calls */
};

struct toolchains {
    pthread_mutex_t lock;
    GPtrArray *found;
    int64_t expires_ms;
};

const char *const system_paths[] = {"/bin",
                                    "/etc",
                                    "/gnu/store",
                                    "/lib",
                                    "/lib32",
                                    "/lib64",
                                    "/libx32",
                                    "/nix/store",
                                    "/opt",
                                    "/sbin",
                                    "/snap",
                                    "/sys",
                                    "/usr",
                                    "/var/lib/rpm",
                                    "/var/lib/ca-certificates",
                                    "/var/lib/dpkg",
                                    "/var/cache/fontconfig",
                                    NULL};

const char *const store_paths[] = {
    "~/.cargo",  "~/.rustup", "~/.nvm",   "~/.npm",       "~/.pyenv",          "~/.m2", "~/.gradle",
    "~/.sdkman", "~/.asdf",   "~/go/pkg", "~/.cache/pip", "~/.cache/go-build", NULL};

/* A folder of PATH belongs to a toolchain if `sign` exists. Every path is relative to that folder,
 * below "~/", or below a variable. None names a toolchain's whole home, where its tokens are. */
static const struct layout {
    const char *sign;
    const char *const *needs;
} layouts[] = {
    /* Node, as nvm, fnm and npm's prefix lay it out */
    {"../lib/node_modules", DSH_LIST("../lib/node_modules", "../include/node")},
    {"volta-shim", DSH_LIST("../tools", "../layout.v3", "../layout.v4")},
    /* pyenv, rbenv, nodenv, goenv and jenv */
    {"../shims", DSH_LIST("../shims", "../bin", "../libexec", "../versions", "../version",
                          "../plugins", "../pyenv.d", "../rbenv.d")},
    /* asdf and mise */
    {"../installs", DSH_LIST("../installs", "../lib", "~/.tool-versions")},
    {"../pyvenv.cfg", DSH_LIST("../pyvenv.cfg", "../lib", "../lib64", "../include")},
    {"../conda-meta", DSH_LIST("../bin", "../lib", "../libexec", "../include", "../share", "../ssl",
                               "../x86_64-conda-linux-gnu")},
    {"../Cellar", DSH_LIST("../Cellar", "../opt", "../lib", "../include", "../share")},
    {"rustup", DSH_LIST("~/.rustup/toolchains", "~/.rustup/settings.toml",
                        "~/.rustup/update-hashes", "$RUSTUP_HOME/update-hashes",
                        "$RUSTUP_HOME/toolchains", "$RUSTUP_HOME/settings.toml")},
    {"../lib/rustlib", DSH_LIST("../lib", "../libexec")},
    {"../pkg/tool", DSH_LIST("../pkg", "../src", "../lib", "../go.env", "../VERSION")},
    {"../lib/modules", DSH_LIST("../lib", "../conf", "../include", "../jmods", "../release")},
    {"m2.conf", DSH_LIST("../boot", "../lib", "../conf")},
    {"../lib/agents", DSH_LIST("../lib")}, /* Gradle */
};

/* What installers put beside any folder of programs, ~/.local/bin above all. */
static const char *const neighbours[][2] = {
    {"../lib", "python"}, {"../share", "cmake-"}, {"../libexec", "gcc"}, {"../lib", "gcc"}};

static const char *const everywhere[] = {"~/.local/share/uv/python",
                                         "~/.local/share/uv/tools",
                                         "~/.local/share/pipx/venvs",
                                         "~/.local/pipx/venvs",
                                         "~/.m2/repository",
                                         "~/go/pkg/mod/cache/download",
                                         "$GOMODCACHE/cache/download",
                                         "$GOPATH/pkg/mod/cache/download",
                                         "$SSL_CERT_FILE",
                                         "$SSL_CERT_DIR",
                                         "$CURL_CA_BUNDLE",
                                         "$REQUESTS_CA_BUNDLE",
                                         "$PIP_CERT",
                                         "$NODE_EXTRA_CA_CERTS",
                                         "$CARGO_HTTP_CAINFO",
                                         "$GIT_SSL_CAINFO",
                                         NULL};

/* NULL if it names a variable that holds no absolute path. */
static char *expand(const char *folder, const char *path)
{
    const char *below = strchrnul(path, '/');
    g_autofree char *name = g_strndup(path, (size_t)(below - path));
    const char *base = *path == '~' ? g_get_home_dir() : g_getenv(name + 1);

    if (*path != '~' && *path != '$')
        return g_strconcat(folder, "/", path, NULL);
    return base && *base == '/' ? g_strconcat(base, below, NULL) : NULL;
}

static bool exists(const char *folder, const char *path)
{
    g_autofree char *whole = expand(folder, path);

    return whole && access(whole, F_OK) == 0;
}

static void add_existing(GPtrArray *paths, const char *folder, const char *const *list)
{
    for (; *list; list++)
        if (exists(folder, *list))
            g_ptr_array_add(paths, expand(folder, *list));
}

static void add_neighbours(GPtrArray *paths, const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
        g_autofree char *parent = expand(folder, neighbours[i][0]);
        g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);

        for (const char *name; listing && (name = g_dir_read_name(listing));)
            if (g_str_has_prefix(name, neighbours[i][1]))
                g_ptr_array_add(paths, g_build_filename(parent, name, NULL));
    }
}

static bool is_system(const char *folder)
{
    for (const char *const *path = system_paths; *path; path++)
        if (dsh_path_within(folder, *path))
            return !dsh_path_within(folder, g_get_home_dir());
    return false;
}

static void add_programs(GPtrArray *paths, const char *folder)
{
    if (!folder || *folder != '/' || is_system(folder) || access(folder, F_OK) < 0)
        return;
    g_ptr_array_add(paths, g_strdup(folder));
    add_neighbours(paths, folder);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (exists(folder, layouts[i].sign))
            add_existing(paths, folder, layouts[i].needs);
}

static GPtrArray *find_paths(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    g_autofree char *java = expand("/", "$JAVA_HOME/bin");

    for (char **folder = folders; *folder; folder++)
        add_programs(paths, *folder);
    add_programs(paths, java);
    add_existing(paths, "/", everywhere);
    return paths;
}

static void traced_free(void *data)
{
    struct traced *traced = data;

    g_free(traced->real);
    g_ptr_array_unref(traced->links);
    g_free(traced);
}

static GPtrArray *trace_all(void)
{
    g_autoptr(GPtrArray) paths = find_paths();
    GPtrArray *all = g_ptr_array_new_with_free_func(traced_free);

    for (guint i = 0; i < paths->len; i++) {
        struct traced *traced = g_new(struct traced, 1);

        traced->links = g_ptr_array_new_with_free_func(g_free);
        traced->real = path_trace("/", paths->pdata[i], traced->links);
        if (traced->real)
            g_ptr_array_add(all, traced);
        else
            traced_free(traced);
    }
    return all;
}

GPtrArray *toolchains_get(struct toolchains *toolchains)
{
    DSH_LOCK(&toolchains->lock);

    if (dsh_clock_ms() >= toolchains->expires_ms) {
        g_clear_pointer(&toolchains->found, g_ptr_array_unref);
        toolchains->found = trace_all();
        toolchains->expires_ms = dsh_clock_ms() + KEPT_MS;
    }
    return g_ptr_array_ref(toolchains->found);
}

static void toolchains_clear(void *data)
{
    g_clear_pointer(&((struct toolchains *)data)->found, g_ptr_array_unref);
}

struct toolchains *toolchains_new(dsh_ctx *ctx)
{
    struct toolchains *toolchains = dsh_ctx_alloc(ctx, sizeof *toolchains);

    *toolchains = (struct toolchains){.lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, toolchains_clear, toolchains);
    return toolchains;
}
