#include "managed.h"
#include <dlfcn.h>
#include <sys/stat.h>

/* In a sticky folder, nobody else can replace what root owns. */
static int check_chain(const char *path, dsh_error *err)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat info;

    if (lstat(path, &info) < 0)
        return dsh_fail_errno(err, "cannot look at '%s'", path);
    bool shielded = S_ISLNK(info.st_mode) || (S_ISDIR(info.st_mode) && info.st_mode & S_ISVTX);

    if (info.st_uid != 0 || (info.st_mode & (S_IWGRP | S_IWOTH) && !shielded))
        return dsh_fail(err, DSH_E_CONFIG, "'%s' must be owned by root and writable only by root",
                        path);
    return dsh_same(parent, path) ? 0 : check_chain(parent, err);
}

int managed_check_owner(const char *path, dsh_error *err)
{
    g_autofree char *real = realpath(path, NULL);

    return check_chain(path, err) < 0 ? -1 : check_chain(real ?: path, err);
}

static bool is_listed(const cJSON *rules, const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    DSH_JSON_EACH(folder, dsh_json_get(rules, "allow_dirs")) {
        g_autofree char *real_folder = realpath(folder->valuestring, NULL);

        if (real && real_folder && dsh_path_within(real, real_folder))
            return true;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *sum = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;

    DSH_JSON_EACH(allowed, dsh_json_get(rules, "allow_sha256"))
        if (sum && g_ascii_strcasecmp(sum, allowed->valuestring) == 0)
            return true;
    return false;
}

int managed_check_library(const struct fold *fold, const char *path, dsh_error *err)
{
    if (!fold->is_managed || managed_check_owner(path, err) == 0 ||
        is_listed(fold->library_rules, path))
        return 0;
    return dsh_fail_prefix(err,
                           "%s does not allow the library %s; an administrator can list it "
                           "under 'libraries', or else ",
                           fold->options->managed, path);
}

int managed_check_plugin(const struct fold *fold, const struct spec *spec, const char *plugin,
                         dsh_error *err)
{
    const cJSON *rules = fold->library_rules;
    bool closed =
        g_ptr_array_find_with_equal_func(fold->closed_plugins, plugin, g_str_equal, NULL) &&
        !dsh_json_has_string(dsh_json_get(rules, "open_to_users"), plugin);

    if (!fold->is_managed || spec->from_managed ||
        !(closed || dsh_json_has_string(dsh_json_get(rules, "managed_only"), plugin)))
        return 0;
    return dsh_fail(err, DSH_E_CONFIG, "%s: only %s may add rows of the plugin '%s'", spec->origin,
                    fold->options->managed, plugin);
}

/* The library stays open, so that the row does not map it a second time. */
static bool is_critical(struct fold *fold, const struct spec *spec)
{
    if (spec->commands || managed_check_library(fold, spec->library, NULL) < 0)
        return false;
    void *library = dlopen(spec->library, RTLD_NOW | RTLD_LOCAL);
    const dsh_plugin *plugin = library ? dlsym(library, DSH_PLUGIN_SYMBOL) : NULL;

    if (library)
        g_ptr_array_add(fold->open_libraries, library);
    /* One that cannot be read may be critical, so nobody may switch it off. */
    return !plugin || plugin->abi_revision != DSH_ABI_REVISION || plugin->critical;
}

void managed_lock_rows(struct fold *fold)
{
    for (guint i = 0; i < fold->specs->len; i++) {
        struct spec *spec = fold->specs->pdata[i];

        spec->from_managed = true;
        spec->locked = spec->locked || (spec->included && is_critical(fold, spec));
        if (!spec->locked || !spec->settings || spec->settings_granted)
            continue;
        g_autofree char *path = g_build_filename(fold->options->home, spec->settings, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            fold_discard(fold, path, "locks", spec);
        g_clear_pointer(&spec->settings, g_free);
    }
}
