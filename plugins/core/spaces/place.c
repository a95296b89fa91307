#include "place.h"
#include "path.h"
#include <dshlib/git.h>
#include <dshlib/space.h>

/* The real path that one of git's one-line files names. It need not exist. */
static char *pointed(const char *folder, const char *name)
{
    DSH_OP(op, NULL, NULL, NULL);
    const char *path = dsh_git_named_path(op, folder, name);

    return path ? path_resolve("/", path) : NULL;
}

static void add_bases(struct place *place, const char *top, const char *below)
{
    for (const char *end = below;; end = strchrnul(end + 1, '/')) {
        g_ptr_array_add(place->bases, g_strdup_printf("%s%.*s", top, (int)(end - below), below));
        if (!*end)
            return;
    }
}

static void add_checkouts(struct place *place, const char *below)
{
    g_autofree char *linked = g_build_filename(place->common_dir, "worktrees", NULL);
    g_autofree char *main = g_path_get_dirname(place->common_dir);
    g_autoptr(GDir) listing = g_dir_open(linked, 0, NULL);

    if (!dsh_same(place->git_dir, place->common_dir)) {
        g_free(place->local);
        place->local = g_strconcat(
            g_str_has_suffix(place->common_dir, "/.git") ? main : place->common_dir, below, NULL);
        add_bases(place, main, below);
    }
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(linked, name, NULL);
        g_autofree char *entry = pointed(folder, "gitdir");
        g_autofree char *top = entry ? g_path_get_dirname(entry) : NULL;

        if (top && !dsh_same(top, place->top))
            add_bases(place, top, below);
    }
}

void place_find(struct place *place, const char *root)
{
    g_autofree char *top = dsh_git_top(root);
    g_autofree char *user_home = path_resolve("/", "~");

    if (top && !dsh_same(top, root) && user_home && dsh_path_within(user_home, top))
        g_clear_pointer(&top, g_free);
    *place = (struct place){.top = g_strdup(top ?: root),
                            .local = g_strdup(root),
                            .bases = g_ptr_array_new_with_free_func(g_free)};
    const char *below = root + strlen(place->top);

    add_bases(place, place->top, below);
    if (!top || !(place->git_dir = pointed(top, ".git") ?: path_resolve(top, ".git")))
        return;
    place->common_dir = pointed(place->git_dir, "commondir") ?: g_strdup(place->git_dir);
    /* These are opened to tools, so a stray .git file must not name just any folder. */
    if (path_is_git_dir(place->common_dir) && dsh_path_within(place->git_dir, place->common_dir)) {
        add_checkouts(place, below);
        return;
    }
    g_clear_pointer(&place->git_dir, g_free);
    g_clear_pointer(&place->common_dir, g_free);
}

void place_clear(struct place *place)
{
    g_free(place->top);
    g_free(place->git_dir);
    g_free(place->common_dir);
    g_free(place->local);
    g_clear_pointer(&place->bases, g_ptr_array_unref);
}
