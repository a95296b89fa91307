#include "managed.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum {
    MAX_HASHED_BYTES = 1 << 30
};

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

static bool is_in_listed_folder(const cJSON *rules, const char *real)
{
    DSH_JSON_EACH(folder, dsh_json_get(rules, "allow_dirs")) {
        g_autofree char *real_folder = realpath(folder->valuestring, NULL);

        if (real_folder && dsh_path_within(real, real_folder))
            return true;
    }
    return false;
}

/* A copy in memory that nobody can change, or -1. */
static int sealed_copy(const char *path)
{
    DSH_FD(source) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    DSH_FD(copy) = memfd_create("plugin", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (sendfile(copy, source, NULL, MAX_HASHED_BYTES) <= 0 ||
        fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return -1;
    return g_steal_fd(&copy);
}

/* The path of a sealed copy whose digest is listed, or NULL. The loader knows a library by its
 * path, so a copy stays open for good, and serves every later load of the same bytes. */
static char *listed_copy(const cJSON *digests, const char *path)
{
    static GData *copies;
    DSH_FD(copy) = sealed_copy(path);
    g_autoptr(GMappedFile) file = copy >= 0 ? g_mapped_file_new_from_fd(copy, false, NULL) : NULL;
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *sum = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;

    DSH_JSON_EACH(digest, digests) {
        if (!sum || g_ascii_strcasecmp(sum, digest->valuestring) != 0)
            continue;
        if (!g_datalist_get_data(&copies, sum))
            g_datalist_set_data(&copies, sum,
                                g_strdup_printf("/proc/self/fd/%d", g_steal_fd(&copy)));
        return g_strdup(g_datalist_get_data(&copies, sum));
    }
    return NULL;
}

char *managed_allow_library(const struct fold *fold, const char *path, dsh_error *err)
{
    if (!fold->is_managed)
        return g_strdup(path);
    /* What is judged and loaded is the file itself: a link on the way could change in between. */
    g_autofree char *real = realpath(path, NULL);
    const cJSON *digests = dsh_json_get(fold->library_rules, "allow_sha256");

    if (!real) {
        dsh_fail_errno(err, "cannot look at '%s'", path);
        return NULL;
    }
    if ((managed_check_owner(path, err) == 0 && check_chain(real, err) == 0) ||
        is_in_listed_folder(fold->library_rules, real))
        return g_steal_pointer(&real);
    char *copy = digests ? listed_copy(digests, real) : NULL;

    if (!copy)
        dsh_fail_prefix(err,
                        "%s does not allow the library %s; an administrator can list it under "
                        "'libraries', or else ",
                        fold->options->managed, path);
    return copy;
}

int managed_check_plugin(const struct fold *fold, const struct spec *spec, const char *plugin,
                         dsh_error *err)
{
    const cJSON *rules = fold->library_rules;
    bool is_open = dsh_json_has_string(dsh_json_get(rules, "open_to_users"), plugin);
    bool closed = !is_open &&
                  g_ptr_array_find_with_equal_func(fold->closed_plugins, plugin, g_str_equal, NULL);

    if (!fold->is_managed || spec->from_managed ||
        !(closed || dsh_json_has_string(dsh_json_get(rules, "managed_only"), plugin)))
        return 0;
    return dsh_fail(err, DSH_E_CONFIG, "%s: only %s may add rows of the plugin '%s'%s",
                    spec->origin, fold->options->managed, plugin,
                    is_open ? ". It is under both 'open_to_users' and 'managed_only' there; an "
                              "administrator can take it out of 'managed_only'"
                            : "");
}

/* The library stays open, so that the row does not map it a second time. */
static bool is_critical(struct fold *fold, const struct spec *spec)
{
    g_autofree char *allowed =
        spec->commands ? NULL : managed_allow_library(fold, spec->library, NULL);

    if (!allowed)
        return false;
    void *library = dlopen(allowed, RTLD_NOW | RTLD_LOCAL);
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
