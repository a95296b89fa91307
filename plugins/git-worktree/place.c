#include "place.h"
#include <dshlib/file.h>
#include <dshlib/space.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LABEL_CHARACTERS = 40
};

/* A repository's name, made safe for use in the names of folders. */
static char *place_label(const char *top)
{
    g_autofree char *name = g_utf8_normalize(basename(top), -1, G_NORMALIZE_NFC);
    GString *label = g_string_new(NULL);
    const char *at = name ? name + strspn(name, ".-") : "";

    for (int count = 0; *at && count < MAX_LABEL_CHARACTERS; count++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_safe =
            g_unichar_isalnum(character) || g_unichar_ismark(character) || *at == '.' || *at == '_';

        g_string_append_unichar(label, is_safe ? character : '-');
    }
    if (!label->len || *label->str == '-')
        g_string_prepend(label, "repo");
    return g_string_free(label, false);
}

static bool is_ours(const char *container)
{
    g_autoptr(GDir) listing = g_dir_open(container, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_has_suffix(name, WORKTREE_SUFFIX) && !g_str_has_prefix(name, QUARANTINE_PREFIX))
            return false;
    return listing;
}

char *place_beside(const char *top, const char *home)
{
    g_autofree char *parent = g_path_get_dirname(top);
    g_autofree char *label = place_label(top);
    g_autofree char *name = g_strconcat(label, "--worktrees", NULL);
    g_autofree char *container = g_build_filename(parent, name, NULL);
    g_autofree char *outer = dsh_git_top(parent);
    struct stat info;

    if (outer || dsh_path_within(parent, home))
        return NULL;
    if (lstat(container, &info) < 0)
        return errno == ENOENT && access(parent, W_OK) == 0 ? g_steal_pointer(&container) : NULL;
    return S_ISDIR(info.st_mode) && info.st_uid == geteuid() && is_ours(container)
               ? g_steal_pointer(&container)
               : NULL;
}

char *place_in_home(const char *top, const char *home)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, top, -1);

    return g_strdup_printf("%s/" DSH_WORKTREES_DIR "/%.12s", home, key);
}

char *place_worktree(const char *container, const char *top, const char *id)
{
    static const int lengths[] = {8, 12, 32};
    g_autofree char *label = place_label(top);
    g_autoptr(GString) digits = g_string_new(id);
    struct stat info;

    g_string_replace(digits, "-", "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s--%.*s" WORKTREE_SUFFIX, container, label,
                                                lengths[i], digits->str);

        if (lstat(path, &info) < 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}
