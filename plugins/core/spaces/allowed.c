#include "allowed.h"
#include "path.h"

/* Folders that hold much more than programs. No entry of PATH opens one, or a folder above it. */
static const char *const generic_paths[] = {
    "~/.local/share", "~/.config", "~/.cache", "~/Documents", "~/Downloads", "~/Desktop", "/tmp",
    "/var/tmp",       "/var/lib",  "/run",     "/srv",        "/mnt",        "/media",    "/home"};

static bool is_generic(const char *real, const char *user_home)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generic_paths); i++) {
        const char *path = generic_paths[i];
        g_autofree char *whole =
            g_strconcat(*path == '~' ? user_home : "", path + (*path == '~'), NULL);

        if (dsh_path_within(whole, real))
            return true;
    }
    return false;
}

static bool may_be_planted(const struct allowed *allowed, const char *root, const char *path)
{
    return dsh_path_within(path, root) || paths_cover(allowed->writable, path);
}

/* Notes the links on the way to a path. False if a command could have made one of them, since it
 * would then choose what is opened. */
static bool trust_links(struct allowed *allowed, const char *root, const GPtrArray *links)
{
    for (guint i = 0; i < links->len; i++)
        if (may_be_planted(allowed, root, links->pdata[i]))
            return false;
    for (guint i = 0; i < links->len; i++)
        g_ptr_array_add(allowed->links, g_strdup(links->pdata[i]));
    return true;
}

/* The real path, or NULL. */
static char *follow(struct allowed *allowed, const char *root, const char *path)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = path_trace(root, path, links);

    return trust_links(allowed, root, links) ? g_steal_pointer(&real) : NULL;
}

/* The devices and processes that a command sees are the sandbox's own. */
static void add_path(struct allowed *allowed, GPtrArray *paths, const char *root, const char *path)
{
    g_autofree char *real = follow(allowed, root, path);

    if (real && !dsh_path_within(real, "/proc") && !dsh_path_within(real, "/dev"))
        g_ptr_array_add(paths, g_steal_pointer(&real));
}

static void add_toolchains(struct allowed *allowed, struct toolchains *toolchains, const char *root)
{
    g_autoptr(GPtrArray) found = toolchains_get(toolchains);

    for (guint i = 0; i < found->len; i++) {
        const struct traced *each = found->pdata[i];

        if (dsh_path_within(each->real, root) || is_generic(each->real, allowed->user_home) ||
            !trust_links(allowed, root, each->links))
            continue;
        g_ptr_array_add(allowed->shown, g_strdup(each->real));
        g_ptr_array_add(allowed->fixed, g_strdup(each->real));
    }
    for (const char *const *store = store_paths; *store; store++)
        paths_add(allowed->fixed, "/", *store);
}

static cJSON *gather_grants(dsh_ctx *ctx, dsh_session *session, const char *root, dsh_str more)
{
    g_autoptr(dsh_hooks) sources = ctx->hooks(ctx, DSH_GRANT_SOURCE_V1, NULL);
    DSH_BUF(json);

    dsh_jsonf(&json, "[%p", &more);
    DSH_EACH_HOOK(hook, sources) {
        DSH_BUF(own);

        ((const dsh_grant_source_v1 *)hook->table)->list(hook->data, session, root, &own);
        dsh_jsonf(&json, "%p", &own.str);
    }
    dsh_jsonf(&json, "]");
    return dsh_json_tree(json.str);
}

static void add_grants(struct allowed *allowed, const char *root, const cJSON *all)
{
    g_autoptr(GPtrArray) writable = g_ptr_array_new_with_free_func(g_free);

    /* Twice, since a link in one writable folder must not choose another. */
    DSH_JSON_EACH(grants, all)
        DSH_JSON_EACH(path, dsh_json_get(grants, DSH_GRANT_WRITE))
            paths_add(allowed->writable, root, path->valuestring);
    DSH_JSON_EACH(grants, all) {
        DSH_JSON_EACH(path, dsh_json_get(grants, DSH_GRANT_WRITE))
            add_path(allowed, writable, root, path->valuestring);
        DSH_JSON_EACH(path, dsh_json_get(grants, DSH_GRANT_READ))
            add_path(allowed, allowed->granted, root, path->valuestring);
        DSH_JSON_EACH(host, dsh_json_get(grants, DSH_GRANT_HOSTS))
            cJSON_AddItemToArray(allowed->hosts, cJSON_Duplicate(host, false));
    }
    g_ptr_array_set_size(allowed->writable, 0);
    g_ptr_array_extend_and_steal(allowed->writable, g_steal_pointer(&writable));
    for (guint i = 0; i < allowed->granted->len; i++)
        g_ptr_array_add(allowed->shown, g_strdup(allowed->granted->pdata[i]));
}

static char *cache_of(const dsh_ctx *ctx, const char *space)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, space, -1);

    return g_strdup_printf("%s/" DSH_CACHE_DIR "/%.16s", ctx->home, hash);
}

void allowed_build(struct allowed *allowed, dsh_ctx *ctx, struct toolchains *toolchains,
                   dsh_session *session, const char *root, dsh_str more)
{
    g_autoptr(cJSON) grants = gather_grants(ctx, session, root, more);

    *allowed = (struct allowed){.system = g_ptr_array_new_with_free_func(g_free),
                                .shown = g_ptr_array_new_with_free_func(g_free),
                                .writable = g_ptr_array_new_with_free_func(g_free),
                                .fixed = g_ptr_array_new_with_free_func(g_free),
                                .granted = g_ptr_array_new_with_free_func(g_free),
                                .links = g_ptr_array_new_with_free_func(g_free),
                                .hosts = cJSON_CreateArray()};
    place_find(&allowed->place, root);
    allowed->cache = cache_of(ctx, allowed->place.local);
    add_grants(allowed, root, grants);
    for (const char *const *path = system_paths; *path; path++)
        add_path(allowed, allowed->system, root, *path);
    allowed->user_home = follow(allowed, root, "~") ?: g_strdup(g_get_home_dir());
    add_toolchains(allowed, toolchains, root);
    /* Git would take the rest of the checkout for deleted if it were hidden. */
    g_ptr_array_add(allowed->shown, g_strdup(allowed->place.top));
    if (allowed->place.common_dir)
        g_ptr_array_add(allowed->shown, g_strdup(allowed->place.common_dir));
}

void allowed_clear(struct allowed *allowed)
{
    place_clear(&allowed->place);
    g_free(allowed->user_home);
    g_free(allowed->cache);
    g_clear_pointer(&allowed->system, g_ptr_array_unref);
    g_clear_pointer(&allowed->shown, g_ptr_array_unref);
    g_clear_pointer(&allowed->writable, g_ptr_array_unref);
    g_clear_pointer(&allowed->fixed, g_ptr_array_unref);
    g_clear_pointer(&allowed->granted, g_ptr_array_unref);
    g_clear_pointer(&allowed->links, g_ptr_array_unref);
    g_clear_pointer(&allowed->hosts, cJSON_Delete);
}

bool allowed_covers(const struct allowed *allowed, const char *real, dsh_access access)
{
    if (access == DSH_ACCESS_WRITE)
        return paths_cover(allowed->writable, real) && !paths_cover(allowed->fixed, real);
    bool in_home =
        paths_cover(allowed->system, allowed->user_home) && path_covered(real, allowed->user_home);

    return (paths_cover(allowed->system, real) && !in_home) || paths_cover(allowed->shown, real) ||
           dsh_path_within(real, allowed->cache) || paths_cover(allowed->writable, real);
}
