/* Which layers there are, and in what order. */
#include "managed.h"
#include "pin.h"
#include "roles.h"
#include <dlfcn.h>
#include <dshlib/yaml.h>
#include <errno.h>
#include <sys/stat.h>

enum {
    MAX_LAYER_BYTES = 1 << 20
};

void fold_problem(struct fold *fold, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(fold->problems, g_strdup_vprintf(format, args));
    va_end(args);
}

void fold_discard(struct fold *fold, const char *where, const char *verb, const struct spec *spec)
{
    g_ptr_array_add(fold->discards, g_strdup_printf("%s is ignored, as %s %s row '%s'", where,
                                                    fold->options->managed, verb, spec->id));
}

struct spec *fold_find(const struct fold *fold, const char *id)
{
    for (guint i = 0; i < fold->specs->len; i++)
        if (dsh_same(((struct spec *)fold->specs->pdata[i])->id, id))
            return fold->specs->pdata[i];
    return NULL;
}

static int read_layer(struct fold *fold, const char *path, dsh_buf *json, dsh_error *err)
{
    const char *known = g_hash_table_lookup(fold->texts, path);
    DSH_BUF(yaml);

    if (known) {
        dsh_buf_puts(json, known);
        return 0;
    }
    if (dsh_file_read_text(path, MAX_LAYER_BYTES, &yaml, err) < 0 ||
        dsh_yaml_to_json(path, yaml.str, json, err) < 0)
        return -1;
    g_hash_table_insert(fold->texts, g_strdup(path), g_strdup(json->ptr));
    return 0;
}

/* False if the file is missing, which is the caller's to judge. */
static bool fold_file(struct fold *fold, const char *given)
{
    char *path = g_canonicalize_filename(given, NULL);
    g_autofree char *dir = g_path_get_dirname(path);
    DSH_BUF(json);
    dsh_error err;

    g_ptr_array_add(fold->files, path);
    if (read_layer(fold, path, &json, &err) < 0) {
        /* A link that leads nowhere is a layer that was meant to be there. */
        if (dsh_error_is(&err, "not_found") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            return false;
        fold_problem(fold, "%s", err.message);
        return true;
    }
    if (fold->in_managed && managed_check_owner(path, &err) < 0) {
        fold_problem(fold, "%s cannot be part of the managed layer: %s", path, err.message);
        return true;
    }
    struct layer layer = {path, dir, json.str, dsh_path_within(path, fold->shipped_dir),
                          fold->in_managed && dsh_same(path, fold->options->managed)};
    size_t blank = strspn(json.ptr, "\n");

    if (json.len && json.ptr[blank] != '[') {
        fold_problem(fold, "%s:%zu: a layer is a list of patches; start each with '- '", path,
                     blank + 1);
        return true;
    }
    for (dsh_json_walk walk = {.rest = json.str}; dsh_json_next(&walk);)
        patch_apply(fold, &layer, walk.value);
    return true;
}

static bool was_tried(const struct fold *fold, const char *path)
{
    return g_ptr_array_find_with_equal_func(fold->files, path, g_str_equal, NULL);
}

static void list_names(const char *dir, GPtrArray *names)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);

    for (const char *file; listing && (file = g_dir_read_name(listing));)
        if (g_str_has_suffix(file, ".yml"))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".yml")));
}

/* Where a name is looked for before the shipped layers. The managed layer takes none of
 * the user's. */
static char *own_layers_dir(const struct fold *fold)
{
    if (fold->in_managed)
        return g_canonicalize_filename("../profiles", fold->options->managed);
    return g_build_filename(fold->options->home, "profiles", NULL);
}

/* The base is folded before the managed layer, whether or not that includes it. */
static void mark_included(struct fold *fold, const char *name)
{
    g_autofree char *file = g_strdup_printf("%s/%s.yml", fold->shipped_dir, name);
    g_autofree char *parts = g_strdup_printf("%s/%s", fold->shipped_dir, name);

    for (guint i = 0; i < fold->specs->len; i++) {
        struct spec *spec = fold->specs->pdata[i];
        const char *inserted_by = spec->layers->pdata[0];

        spec->included |= dsh_same(inserted_by, file) || dsh_path_within(inserted_by, parts);
    }
}

static void unknown_layer(struct fold *fold, const char *name, const char *where)
{
    g_autofree char *own_dir = own_layers_dir(fold);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    DSH_BUF(hint);

    list_names(own_dir, names);
    list_names(fold->shipped_dir, names);
    dsh_text_suggest(&hint, name, (const char *const *)names->pdata, names->len);
    fold_problem(fold, "%s: no layer is named '%s' (there is no %s/%s.yml)%s", where, name, own_dir,
                 name, hint.ptr);
}

static bool was_site_layer(const struct fold *fold, const char *name)
{
    g_autofree char *dir = g_path_get_dirname(fold->options->managed);
    g_autofree char *path = g_strdup_printf("%s/profiles/%s.yml", dir, name);

    return was_tried(fold, path) && g_file_test(path, G_FILE_TEST_EXISTS);
}

void fold_named(struct fold *fold, const char *name, const char *where)
{
    g_autofree char *own_dir = own_layers_dir(fold);
    g_autofree char *own = g_strdup_printf("%s/%s.yml", own_dir, name);
    g_autofree char *shipped = g_strdup_printf("%s/%s.yml", fold->shipped_dir, name);

    if (*name == '/' || strstr(name, "..")) {
        fold_problem(fold, "%s: '%s' is a path, not a layer's name; pass a file with --patch",
                     where, name);
        return;
    }
    if (fold->in_managed)
        mark_included(fold, name);
    /* The user's layers can name one of the administrator's, which is then already folded. */
    if (!fold->in_managed && fold->is_managed && was_site_layer(fold, name))
        return;
    /* A layer in the home that includes its own name gets the shipped one that it hides. */
    if (was_tried(fold, own) ? g_str_has_prefix(where, own) : !fold_file(fold, own))
        if (!was_tried(fold, shipped) && !fold_file(fold, shipped))
            unknown_layer(fold, name, where);
}

static void fold_installed(struct fold *fold)
{
    g_autofree char *dir = g_build_filename(fold->options->home, "plugins", NULL);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    GSList *paths = NULL;

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.')
            paths = g_slist_insert_sorted(paths, g_build_filename(dir, name, "layer.yml", NULL),
                                          (GCompareFunc)strcmp);
    for (GSList *path = paths; path; path = path->next)
        fold_file(fold, path->data);
    g_slist_free_full(paths, g_free);
}

/* What it locks takes no later patch, so folding it first is the same as letting it win. */
static void fold_managed(struct fold *fold)
{
    const char *path = fold->options->managed;
    struct stat info;

    if (!path)
        return;
    if (lstat(path, &info) < 0 && errno == ENOENT) {
        g_ptr_array_add(fold->files, g_strdup(path));
        return;
    }
    fold->is_managed = fold->in_managed = true;
    fold_named(fold, "base", path);
    for (guint i = 0; i < fold->specs->len; i++)
        ((struct spec *)fold->specs->pdata[i])->included = false;
    fold_file(fold, path);
    fold->in_managed = false;
    managed_lock_rows(fold);
    pin_apply(fold);
}

static void close_library(void *library)
{
    dlclose(library);
}

struct fold *fold_layers(const struct host_options *options, const struct fold *before,
                         const char *const *frozen)
{
    struct fold *fold = g_new(struct fold, 1);
    g_autofree char *home_patch = g_build_filename(options->home, "patch.yml", NULL);

    *fold = (struct fold){
        .options = options,
        .shipped_dir = g_build_filename(options->prefix, "share/dshc/profiles", NULL),
        .specs = g_ptr_array_new_with_free_func((GDestroyNotify)spec_free),
        .roles = roles_new(),
        .files = g_ptr_array_new_with_free_func(g_free),
        .problems = g_ptr_array_new_with_free_func(g_free),
        .closed_plugins = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .discards = g_ptr_array_new_with_free_func(g_free),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .patch_schema = patch_schema_new(),
        .open_libraries = g_ptr_array_new_with_free_func(close_library),
    };
    for (; before && frozen && *frozen; frozen++)
        g_hash_table_insert(fold->texts, g_strdup(*frozen),
                            g_strdup(g_hash_table_lookup(before->texts, *frozen)));
    g_autofree char *roles = g_build_filename(fold->shipped_dir, "base/commands.yml", NULL);

    fold_file(fold, roles);
    fold_managed(fold);
    fold_named(fold, options->profile, "the profile");
    fold->lacks_profile = !fold->specs->len;
    /* The commands that mend a broken profile need rows to run on. */
    if (options->mending && fold->lacks_profile) {
        g_autofree char *base = g_build_filename(fold->shipped_dir, "base.yml", NULL);

        fold_file(fold, base);
    }
    fold_installed(fold);
    fold_file(fold, home_patch);
    for (const char *const *patch = options->patches; patch && *patch; patch++)
        if (!fold_file(fold, *patch))
            fold_problem(fold, "--patch: there is no file '%s'", *patch);
    return fold;
}

void fold_free(struct fold *fold)
{
    if (!fold)
        return;
    g_free(fold->shipped_dir);
    g_ptr_array_unref(fold->specs);
    g_ptr_array_unref(fold->roles);
    g_ptr_array_unref(fold->files);
    g_ptr_array_unref(fold->problems);
    g_ptr_array_unref(fold->closed_plugins);
    g_ptr_array_unref(fold->notes);
    g_ptr_array_unref(fold->discards);
    g_ptr_array_unref(fold->open_libraries);
    g_hash_table_unref(fold->texts);
    cJSON_Delete(fold->patch_schema);
    cJSON_Delete(fold->library_rules);
    cJSON_Delete(fold->pin);
    g_free(fold);
}
