#include "list.h"
#include "git.h"
#include "path.h"
#include <dsh/host.h>
#include <unistd.h>

enum {
    /* Finding where the credentials really are costs more than the rest of a read. */
    CREDENTIALS_KEPT_MS = 1000,
};

static const char *const credential_paths[] = {
    "~/.ssh",
    "~/.gnupg",
    "~/.aws",
    "~/.azure",
    "~/.config/gcloud",
    "~/.kube",
    "~/.oci",
    "~/.docker/config.json",
    "~/.config/doctl",
    "~/.config/gh",
    "~/.netrc",
    "~/.git-credentials",
    /* Root can read these. */
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssl/private",
    "/etc/ssh/ssh_host_rsa_key",
    "/etc/ssh/ssh_host_ecdsa_key",
    "/etc/ssh/ssh_host_ed25519_key",
};

static GPtrArray *find_credentials(const char *home)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < G_N_ELEMENTS(credential_paths); i++)
        if (*credential_paths[i] == '~' || access(credential_paths[i], R_OK) == 0)
            paths_add_linked(paths, paths_add(paths, "/", credential_paths[i]));
    paths_add_linked(paths, home);
    return paths;
}

/* A relative entry means the same file wherever in the project a session stands. So it is taken
 * from the root and the folders above it, in each checkout, and from each named space. */
static void add_denied_path(struct list *list, const cJSON *config, const char *root,
                            struct place *place, const char *path)
{
    if (*path == '/' || dsh_same(path, "~") || g_str_has_prefix(path, "~/")) {
        paths_add(list->denied, "/", path);
        return;
    }
    if (!place->bases)
        place_find(place, root);
    for (guint i = 0; i < place->bases->len; i++)
        paths_add(list->denied, place->bases->pdata[i], path);
    DSH_JSON_EACH(space, dsh_json_get(config, "spaces"))
        if (*dsh_json_string(space, "root", "") == '/')
            paths_add(list->denied, dsh_json_string(space, "root", ""), path);
}

/* An entry with stray spaces, commas or backslashes closes both what it says and what it
 * may mean. */
static void add_denied(struct list *list, const cJSON *config, const char *root)
{
    DSH_CLEANUP(place_clear) struct place place = {0};

    list->denied = g_ptr_array_new_with_free_func(g_free);
    DSH_JSON_EACH(entry, dsh_json_get(config, "deny_read")) {
        g_auto(GStrv) meant = g_strsplit(entry->valuestring, ",", -1);

        add_denied_path(list, config, root, &place, entry->valuestring);
        for (char **path = meant; *path; path++)
            if (*g_strstrip(g_strdelimit(*path, "\\", '/')) && !dsh_same(*path, entry->valuestring))
                add_denied_path(list, config, root, &place, *path);
    }
}

static int add_unreadable(struct list *list, struct list_source *source, const char *root,
                          dsh_error *err)
{
    DSH_LOCK(&source->settings->lock);
    const cJSON *config = dsh_settings_get(source->settings, err);

    if (!config)
        return dsh_fail_prefix(err, "no file can be used until this is fixed, as it may name "
                                    "files to protect: ");
    if (dsh_clock_ms() >= source->credentials_expire_ms) {
        g_clear_pointer(&source->credentials, g_ptr_array_unref);
        source->credentials = find_credentials(list->home);
        source->credentials_expire_ms = dsh_clock_ms() + CREDENTIALS_KEPT_MS;
    }
    list->credentials = g_ptr_array_ref(source->credentials);
    add_denied(list, config, root);
    return 0;
}

/* Most files lie in dshc's own folders, which no tool can change. One that was found to be no link
 * out of there is covered by its folder from then on. */
static void add_program_file(GPtrArray *paths, struct list_source *source, const char *path)
{
    if (g_hash_table_contains(source->bundled, path))
        return;
    const char *real = paths_add(paths, "/", path);

    if (dsh_same(real, path) && (dsh_path_within(path, source->ctx->lib_dir) ||
                                 dsh_path_within(path, source->ctx->data_dir)))
        g_hash_table_add(source->bundled, g_ptr_array_steal_index(paths, paths->len - 1));
}

static void add_program(GPtrArray *paths, struct list_source *source)
{
    dsh_ctx *ctx = source->ctx;
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(json);

    host->files(host, &json);
    g_autoptr(cJSON) files = dsh_json_tree(json.str);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    DSH_LOCK(&source->settings->lock);

    if (program)
        g_ptr_array_add(paths, g_steal_pointer(&program));
    paths_add(paths, "/", ctx->lib_dir);
    paths_add(paths, "/", ctx->data_dir);
    DSH_JSON_EACH(kind, files)
        DSH_JSON_EACH(file, kind)
            if (cJSON_IsString(file))
                add_program_file(paths, source, file->valuestring);
}

static bool is_workspace(const char *root, const char *home)
{
    const char *below = dsh_path_within(root, home) ? root + strlen(home) : "";

    return g_str_has_prefix(below, "/" DSH_WORKSPACES_DIR "/") ||
           g_str_has_prefix(below, "/" DSH_WORKTREES_DIR "/");
}

int list_build(struct list *list, struct list_source *source, dsh_session *session,
               const char *root, dsh_access access, dsh_error *err)
{
    list->home = source->ctx->home;
    list->root = root;
    list->workspace = is_workspace(root, list->home) ? root : NULL;
    if (session)
        list->spill = g_strconcat(list->home, "/" DSH_SPILL_DIR "/", session->id, NULL);
    if (access == DSH_ACCESS_WRITE) {
        list->git = g_ptr_array_new_with_free_func(g_free);
        list->program = g_ptr_array_new_with_free_func(g_free);
        if (git_add_paths(list->git, source->ctx, root, err) < 0)
            return -1;
        add_program(list->program, source);
    }
    return add_unreadable(list, source, root, err);
}

void list_clear(struct list *list)
{
    g_free(list->spill);
    g_clear_pointer(&list->checkout, g_ptr_array_unref);
    g_clear_pointer(&list->credentials, g_ptr_array_unref);
    g_clear_pointer(&list->denied, g_ptr_array_unref);
    g_clear_pointer(&list->git, g_ptr_array_unref);
    g_clear_pointer(&list->program, g_ptr_array_unref);
}

bool list_opens_home(const struct list *list, const char *real, dsh_access access)
{
    return (list->workspace && dsh_path_within(real, list->workspace)) ||
           (access == DSH_ACCESS_READ && paths_cover(list->checkout, real)) ||
           (list->spill && access == DSH_ACCESS_READ && dsh_path_within(real, list->spill));
}

void list_open_checkout(struct list *list, const struct place *place, char *cache)
{
    list->checkout = g_ptr_array_new();
    g_ptr_array_add(list->checkout, cache);
    if (is_workspace(place->top, list->home))
        g_ptr_array_add(list->checkout, place->top);
    if (place->common_dir && is_workspace(place->common_dir, list->home))
        g_ptr_array_add(list->checkout, place->common_dir);
}

static void write_paths(dsh_buf *json, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        dsh_jsonf(json, "%s", (const char *)paths->pdata[i]);
}

void list_write(const struct list *list, dsh_buf *json)
{
    dsh_jsonf(json, "'unreadable':[%s", list->home);
    write_paths(json, list->credentials);
    write_paths(json, list->denied);
    dsh_jsonf(json, "],'read_only':[");
    write_paths(json, list->git);
    write_paths(json, list->program);
    if (list->spill)
        dsh_jsonf(json, "%s", list->spill);
    dsh_jsonf(json, "],'readable':[");
    if (list->workspace)
        dsh_jsonf(json, "%s", list->workspace);
    for (guint i = 0; i < list->git->len; i++)
        if (is_workspace(list->git->pdata[i], list->home) && path_names_git(list->git->pdata[i]))
            dsh_jsonf(json, "%s", (const char *)list->git->pdata[i]);
    if (list->spill)
        dsh_jsonf(json, "%s", list->spill);
    dsh_jsonf(json, "]");
}

static void source_clear(void *data)
{
    struct list_source *source = data;

    g_clear_pointer(&source->credentials, g_ptr_array_unref);
    g_hash_table_unref(source->bundled);
}

void list_source_init(struct list_source *source, dsh_ctx *ctx)
{
    *source = (struct list_source){
        .ctx = ctx,
        .settings = dsh_settings_new(ctx),
        .bundled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    ctx->defer(ctx, source_clear, source);
}
