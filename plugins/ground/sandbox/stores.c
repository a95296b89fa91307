/* A command may rewrite what is generated here, which misleads only the space's own commands. */
#include "stores.h"
#include "git/config.h"
#include "settings.h"
#include <dsh/http.h>
#include <fcntl.h>
#include <unistd.h>

#define NO_PROXY "localhost,127.0.0.1,::1,0.0.0.0"

/* A variable, and its place in the cache. */
static const char *const places[][2] = {
    {"XDG_CACHE_HOME", ""},
    {"XDG_STATE_HOME", "/state"},
    {"CCACHE_DIR", "/ccache"},
    {"npm_config_cache", "/npm"},
    {"PNPM_HOME", "/pnpm"},
    {"YARN_GLOBAL_FOLDER", "/yarn-global"},
    {"BUN_INSTALL_CACHE_DIR", "/bun"},
    {"PIP_CACHE_DIR", "/pip"},
    {"CARGO_HOME", "/cargo"},
    {"GOPATH", "/go"},
    {"GOMODCACHE", "/go/pkg/mod"},
    {"GOCACHE", "/go-build"},
    {"GOENV", "/settings/go.env"},
    {"MAVEN_USER_HOME", "/java/.m2"},
    {"GRADLE_USER_HOME", "/gradle"},
    {"GIT_CONFIG_GLOBAL", "/settings/gitconfig"},
};

/* The user's own settings files. */
enum {
    NPM,
    PIP,
    PIP_OLD,
    CARGO,
    CARGO_TOKENS,
    GO,
    MAVEN,
    SOURCE_COUNT
};

struct stores {
    dsh_op *op;
    const struct plan *plan;
    const char *cache;
    const char *sources[SOURCE_COUNT];
    GStrvBuilder *env;
};

#define SET(stores, ...) g_strv_builder_add((stores)->env, dsh_op_printf((stores)->op, __VA_ARGS__))

/* The variable's value if it is set, and otherwise a path below the user's home. */
static const char *user_path(dsh_op *op, const char *variable, const char *usual)
{
    const char *value = variable ? g_getenv(variable) : NULL;

    return value && *value == '/' ? value : dsh_op_printf(op, "%s/%s", g_get_home_dir(), usual);
}

static void find_sources(struct stores *stores)
{
    dsh_op *op = stores->op;
    const char *config = user_path(op, "XDG_CONFIG_HOME", ".config");
    const char *cargo = user_path(op, "CARGO_HOME", ".cargo");

    stores->sources[NPM] = user_path(op, "NPM_CONFIG_USERCONFIG", ".npmrc");
    stores->sources[PIP] =
        g_getenv("PIP_CONFIG_FILE") ?: dsh_op_printf(op, "%s/pip/pip.conf", config);
    stores->sources[PIP_OLD] = user_path(op, NULL, ".pip/pip.conf");
    stores->sources[CARGO] = dsh_op_printf(op, "%s/config.toml", cargo);
    stores->sources[CARGO_TOKENS] = dsh_op_printf(op, "%s/credentials.toml", cargo);
    stores->sources[GO] = dsh_op_printf(op, "%s/go/env", config);
    stores->sources[MAVEN] = user_path(op, NULL, ".m2/settings.xml");
}

static bool is_readable(const struct stores *stores, const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    return real && plan_mode(stores->plan, real) != MODE_HIDDEN;
}

static int write_settings(const struct stores *stores, int cache)
{
    const struct settings_target target = {cache, stores->cache};
    const char *const *sources = stores->sources;
    const char *pip =
        g_file_test(sources[PIP], G_FILE_TEST_EXISTS) ? sources[PIP] : sources[PIP_OLD];

    if (settings_copy(&target, sources[NPM], SETTINGS_NPM, "settings/npmrc") < 0 ||
        settings_copy(&target, pip, SETTINGS_PIP, "settings/pip.conf") < 0 ||
        settings_copy(&target, sources[GO], SETTINGS_GO, "settings/go.env") < 0 ||
        settings_copy(&target, sources[CARGO], SETTINGS_CARGO, "cargo/config.toml") < 0 ||
        settings_copy_mirrors(&target, sources[MAVEN], "java/.m2/settings.xml") < 0 ||
        file_remove(cache, "cargo/credentials.toml") < 0)
        return -1;
    DSH_FD(cargo) = dsh_disk_open_at(cache, "cargo", O_PATH | O_DIRECTORY);

    /* It leads nowhere until the user grants the file. */
    return symlinkat(sources[CARGO_TOKENS], cargo, "credentials.toml");
}

static int refresh_settings(const struct stores *stores, const struct services *services)
{
    dsh_op *op = stores->op;
    const char *saved = dsh_op_printf(op, "%s.stamp", stores->cache);
    dsh_git_controls *controls = services->git->controls(services->git, op, "/");
    struct stamp stamp = {0};

    if (g_mkdir_with_parents(stores->cache, 0700) < 0)
        return dsh_op_fail_errno(op, "cannot create '%s'", stores->cache);
    int cache = dsh_disk_open(op, stores->cache);

    if (cache < 0 || !controls)
        return -1;
    for (int i = 0; i < SOURCE_COUNT; i++)
        stamp_add(&stamp, AT_FDCWD, stores->sources[i], STAMP_ITSELF);
    git_settings_stamp(op, controls, stores->cache, &stamp);
    if (stamp_is_saved(&stamp, saved) && file_exists(cache, "settings/gitconfig"))
        return 0;
    int lock = dsh_op_lock(op, dsh_op_printf(op, "%s.lock", stores->cache), -1);

    if (lock < 0 ||
        git_settings_write_global(services->git, op, stores->plan->root, cache, stores->cache) < 0)
        return -1;
    if (write_settings(stores, cache) < 0)
        return dsh_op_fail_errno(op, "cannot write the settings in '%s'", stores->cache);
    stamp_save(&stamp, saved);
    return 0;
}

/* Go asks the user's store last, since its lists of versions are only what was once fetched. */
static void add_go_fallback(const struct stores *stores)
{
    dsh_op *op = stores->op;
    const char *usual = dsh_op_printf(op, "%s/pkg/mod", user_path(op, "GOPATH", "go"));
    const char *store = dsh_op_printf(op, "%s/cache/download", g_getenv("GOMODCACHE") ?: usual);

    if (!is_readable(stores, store))
        return;
    g_autofree char *saved = settings_value(stores->sources[GO], "GOPROXY");
    const char *proxies = g_getenv("GOPROXY") ?: saved ?: "https://proxy.golang.org,direct";
    size_t first = strcspn(proxies, ",|");
    g_autofree char *url = g_filename_to_uri(store, NULL, NULL);

    if (!url || strpbrk(proxies, "@?"))
        return;
    if (g_str_has_prefix(proxies, "http"))
        SET(stores, "GOPROXY=%.*s|%s%s", (int)first, proxies, url, proxies + first);
    else
        SET(stores, "GOPROXY=%s,%s", url, proxies);
}

static void add_java(const struct stores *stores, int proxy_port)
{
    dsh_op *op = stores->op;
    const char *home = is_readable(stores, stores->sources[MAVEN])
                           ? g_get_home_dir()
                           : dsh_op_printf(op, "%s/java", stores->cache);
    const char *proxy = "";

    if (proxy_port)
        proxy = dsh_op_printf(op,
                              "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d "
                              "-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%d "
                              "-Daether.connector.http.useSystemProperties=true",
                              proxy_port, proxy_port);
    SET(stores,
        "MAVEN_OPTS=%s %s -Duser.home=%s -Dmaven.repo.local=%s/java/.m2/repository "
        "-Dmaven.repo.local.tail=%s/.m2/repository",
        g_getenv("MAVEN_OPTS") ?: "", proxy, home, stores->cache, g_get_home_dir());
    SET(stores, "GRADLE_OPTS=%s %s", g_getenv("GRADLE_OPTS") ?: "", proxy);
}

static void add_proxy(const struct stores *stores, int port)
{
    for (const char *const *name = DSH_LIST("http_proxy", "HTTP_PROXY", "https_proxy",
                                            "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY");
         *name; name++)
        SET(stores, "%s=http://127.0.0.1:%d", *name, port);
    g_strv_builder_addv(stores->env, (const char **)DSH_LIST(
                                         "no_proxy=" NO_PROXY, "NO_PROXY=" NO_PROXY, "all_proxy",
                                         "ALL_PROXY", "npm_config_proxy", "npm_config_https_proxy",
                                         "PIP_PROXY", "CARGO_HTTP_PROXY"));
}

/* The authorities that the row `http` adds, for tools that the user's environment gives none. */
static void add_authorities(const struct stores *stores, dsh_ctx *ctx)
{
    DSH_ACQUIRE(dsh_http_route_v1, route, ctx, DSH_HTTP_ROUTE_V1);
    DSH_FD(cache) = folder_open(stores->cache);
    DSH_BUF(bundle);

    if (!route || !route->authorities(route, &bundle) ||
        file_store(cache, "settings/authorities.pem", bundle.str) < 0)
        return;
    for (const char *const *name =
             DSH_LIST("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
                      "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO");
         *name; name++)
        if (!g_getenv(*name))
            SET(stores, "%s=%s/settings/authorities.pem", *name, stores->cache);
}

static void add_variables(const struct stores *stores, const char *temp)
{
    const char *const *sources = stores->sources;

    SET(stores, "TMPDIR=%s", temp);
    SET(stores, "CCACHE_TEMPDIR=%s", temp);
    SET(stores, "XDG_RUNTIME_DIR=%s", temp);
    SET(stores, "npm_config_update_notifier=false");
    SET(stores, "PIP_DISABLE_PIP_VERSION_CHECK=1");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        SET(stores, "%s=%s%s", places[i][0], stores->cache, places[i][1]);
    /* A settings file that the user has granted is used as it is. */
    if (!is_readable(stores, sources[NPM]))
        SET(stores, "NPM_CONFIG_USERCONFIG=%s/settings/npmrc", stores->cache);
    if (!is_readable(stores, sources[PIP]) && !is_readable(stores, sources[PIP_OLD]))
        SET(stores, "PIP_CONFIG_FILE=%s/settings/pip.conf", stores->cache);
    add_go_fallback(stores);
}

int stores_prepare(const struct services *services, struct plan *plan, const char *temp,
                   int proxy_port, GStrvBuilder *env, dsh_error *err)
{
    DSH_OP(op, services->ctx, NULL, err);
    const char *cache = plan_place(plan, "cache");
    struct stores stores = {op, plan, cache, .env = env};

    find_sources(&stores);
    if (refresh_settings(&stores, services) < 0)
        return -1;
    plan_add(plan, cache, MODE_WRITE);
    add_variables(&stores, temp);
    add_java(&stores, proxy_port);
    if (proxy_port) {
        add_proxy(&stores, proxy_port);
        add_authorities(&stores, services->ctx);
    }
    return 0;
}
