/* Confinement and the protected paths, through the service. */
#include <dsh/reach.h>
#include <dshtest.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAYER \
    "- insert: [{id: git, name: git}, {id: spaces, name: spaces, settings: spaces.json}]\n"
#define assert_read(path, code) ck_assert_str_eq(attempt(path, DSH_ACCESS_READ), code)
#define assert_write(path, code) ck_assert_str_eq(attempt(path, DSH_ACCESS_WRITE), code)

static const char *root;
static dsh_session *session;
static dsh_error err;

/* The user's home is the folder "user" in the space. */
static void boot(void)
{
    g_autofree char *user = g_build_filename(dsh_test_space(), "user", NULL);

    setenv("HOME", user, 1);
    root = dsh_test_space();
    dsh_test_boot(LAYER);
}

static void make_link(const char *target, const char *name)
{
    ck_assert_int_eq(symlink(target, name), 0);
}

/* "ok", or the error's code. A path that `open` refuses, `resolve` must refuse too. */
static const char *attempt(const char *path, dsh_access access)
{
    const dsh_spaces_v1 *spaces = dsh_test_service(DSH_SPACES_V1);
    DSH_BUF(opened);
    DSH_BUF(resolved);
    bool admitted = spaces->resolve(spaces, session, root, path, access, &resolved, NULL) == 0;
    DSH_FD(fd) = spaces->open(spaces, session, root, path, O_RDONLY, access, &opened, &err);

    ck_assert(admitted == (fd >= 0 || dsh_error_is(&err, "not_found")));
    if (fd < 0)
        return err.code;
    ck_assert_str_eq(opened.ptr, resolved.ptr);
    return "ok";
}

DSH_TEST(paths_that_stay_inside_work)
{
    g_autofree char *absolute = g_build_filename(dsh_test_space(), "dir/a", NULL);
    const char *paths[] = {"dir/a",          absolute,     "./dir//a", "dir/../dir/a",
                           "../space/dir/a", "relative/a", "absolute", "../alias/dir/a"};

    dsh_test_write("dir/a", "text");
    make_link("dir", "relative");
    make_link(absolute, "absolute");
    make_link("space", "../alias");
    boot();
    const dsh_spaces_v1 *spaces = dsh_test_service(DSH_SPACES_V1);

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        DSH_BUF(real);

        assert_write(paths[i], "ok");
        spaces->resolve(spaces, NULL, root, paths[i], DSH_ACCESS_READ, &real, NULL);
        ck_assert_str_eq(real.ptr, absolute);
    }
    assert_read(".", "ok");
    assert_read("dir/new/b", "not_found");
}

DSH_TEST(paths_that_lead_outside_are_refused_whether_or_not_they_exist)
{
    dsh_test_write("../space2/a", "text");
    make_link("../space2", "out");
    make_link("../space2/missing", "dangling");
    make_link("loop", "loop");
    boot();
    assert_read("../space2/a", "outside_space");
    assert_read("../space2/missing", "outside_space");
    assert_read("out/a", "outside_space");
    assert_read("out/../space2/a", "outside_space");
    assert_read("missing/../out/a", "outside_space");
    assert_read("..", "outside_space");
    assert_write("dangling", "outside_space");
    assert_read("loop", "io");
}

DSH_TEST(credentials_are_closed_wherever_their_links_lead)
{
    dsh_test_write("user/.ssh/id", "key");
    dsh_test_write("user/.sshrc", "text");
    dsh_test_write("dotfiles/aws/credentials", "key");
    dsh_test_write("dotfiles/approvals.json", "{}");
    make_link("../dotfiles/aws", "user/.aws");
    ck_assert_int_eq(link("user/.ssh/id", "copy"), 0);
    boot();
    make_link("../space/dotfiles/approvals.json", "../home/approvals.json");
    assert_read("~/.ssh/id", "protected_path");
    assert_read("user/.ssh", "protected_path");
    assert_write("user/.ssh/authorized_keys", "protected_path");
    assert_read("dotfiles/aws/credentials", "protected_path");
    assert_write("dotfiles/approvals.json", "protected_path");
    assert_read("copy", "protected_path");
    assert_read("~/.sshrc", "ok");
}

DSH_TEST(deny_read_covers_links_and_follows_the_settings_file)
{
    dsh_test_write(".env", "key");
    dsh_test_write(".ENV", "another file");
    dsh_test_write("keys/deep/a", "key");
    dsh_test_write("user/notes", "key");
    dsh_test_write("target", "key");
    make_link(".env", "soft");
    make_link("target", "listed-link");
    ck_assert(link("keys/deep/a", "hard") == 0 && link(".ENV", "harmless") == 0);
    boot();
    assert_read(".env", "ok");
    dsh_test_write("~/spaces.json",
                   "{\"deny_read\": [\".env\", \"keys/\", \"~/notes\", \"listed-link\"]}");
    for (const char *const *path =
             DSH_LIST(".env", "soft", "keys/deep/a", "keys/new", "hard", "user/notes", "target");
         *path; path++) {
        assert_read(*path, "protected_path");
        assert_write(*path, "protected_path");
    }
    assert_read(".ENV", "ok");
    assert_write("harmless", "ok");
}

DSH_TEST(a_bad_settings_file_never_drops_a_rule)
{
    dsh_test_write(".env", "key");
    dsh_test_write("a", "text");
    dsh_test_write("~/spaces.json", "{\"deny_read\": [\".env\"],\n}");
    boot();
    assert_read(".env", DSH_E_CONFIG);
    dsh_assert_contains(err.message, "spaces.json:2");
    dsh_test_write("~/spaces.json", "{\"deny_read\": [\"*.env\"]}");
    assert_read(".env", DSH_E_CONFIG);
    dsh_test_write("~/spaces.json", "\xEF\xBB\xBF{\r\n\"deny_read\": [\".env\"]}\r\n");
    assert_read("a", "ok");
    dsh_test_write("~/spaces.json", "{\"deny_reed\": []}");
    assert_read(".env", "protected_path");
    assert_read("a", "ok");
}

DSH_TEST(git_is_read_only)
{
    dsh_test_write(".git", "gitdir: store/worktrees/w\n");
    dsh_test_write("store/worktrees/w/commondir", "../..\n");
    dsh_test_write("store/config", "");
    dsh_test_write("sub/.git/config", "");
    make_link("sub/.git", "alias");
    ck_assert_int_eq(link("store/config", "hard"), 0);
    boot();
    for (const char *const *path = DSH_LIST(".git", "store/config", "store/worktrees/w/commondir",
                                            "sub/.git/config", "alias/config", "hard");
         *path; path++) {
        assert_read(*path, "ok");
        assert_write(*path, "protected_path");
    }
    assert_write("new/.GiT/hooks/pre-commit", "protected_path");
    assert_write(".gitignore", "not_found");
    assert_write("a.git/.github/ci.yml", "not_found");
}

DSH_TEST(loaded_layers_and_the_installation_are_read_only)
{
    dsh_test_write("layer.yml", "[]");
    dsh_test_write("~/plugins/extra/keep", "");
    make_link("../../../space/layer.yml", "../home/plugins/extra/layer.yml");
    boot();
    assert_read("layer.yml", "ok");
    assert_write("layer.yml", "protected_path");
    g_autofree char *prefix = realpath(getenv("DSH_TEST_PREFIX"), NULL);

    root = prefix;
    assert_read("lib/dshc/plugins/spaces.so", "ok");
    assert_write("lib/dshc/plugins/new.so", "protected_path");
    assert_write("share/dshc/profiles/base.yml", "protected_path");
}

DSH_TEST(the_home_opens_only_for_a_workspace_and_the_sessions_own_spill)
{
    g_autofree char *above = g_path_get_dirname(dsh_test_home());
    g_autofree char *worktree = g_build_filename(dsh_test_home(), "worktrees/w", NULL);
    g_autofree char *logs = g_build_filename(dsh_test_home(), "sessions", NULL);

    dsh_test_write("~/sessions/log", "");
    dsh_test_write("~/worktrees/w/a", "");
    dsh_test_write("~/spill/mine/a", "");
    dsh_test_write("~/spill/other/a", "");
    boot();
    session = &(dsh_session){.id = "mine"};
    assert_read("../home/spill/mine/a", "ok");
    assert_write("../home/spill/mine/a", "protected_path");
    assert_read("../home/spill/other/a", "outside_space");
    root = above;
    assert_read("home/spill/other/a", "protected_path");
    assert_read("home/worktrees/w/a", "protected_path");
    assert_write("home/patch.yml", "protected_path");
    root = logs;
    assert_read("log", "protected_path");
    root = worktree;
    assert_write("a", "ok");
}

DSH_TEST(the_list_is_offered_to_other_enforcers)
{
    DSH_BUF(json);

    dsh_test_write(".git/HEAD", "");
    dsh_test_write("~/spaces.json", "{\"deny_read\": [\".env\"]}");
    boot();
    const dsh_spaces_v1 *spaces = dsh_test_service(DSH_SPACES_V1);
    g_autofree char *env = g_build_filename(root, ".env", NULL),
                    *git = g_build_filename(root, ".git", NULL);

    dsh_assert_ok(spaces->protected_paths(spaces, NULL, root, &json, &err), err);
    g_autoptr(cJSON) list = dsh_json_parse(json.str, NULL);

    ck_assert(dsh_json_has_string(dsh_json_get(list, "unreadable"), dsh_test_home()));
    ck_assert(dsh_json_has_string(dsh_json_get(list, "unreadable"), env));
    ck_assert(dsh_json_has_string(dsh_json_get(list, "read_only"), git));
    ck_assert_int_lt(spaces->check(spaces, NULL, root, env, DSH_ACCESS_READ, NULL), 0);
    ck_assert_int_eq(spaces->check(spaces, NULL, root, git, DSH_ACCESS_READ, NULL), 0);
}

static void list_find(void *data, dsh_find kind, const char *path)
{
    if (kind == DSH_FIND_REPOSITORY)
        g_ptr_array_add(data, g_strdup(path));
}

static void walk(const char *folder, GPtrArray *folders, GPtrArray *repositories)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    g_ptr_array_add(g_str_has_suffix(folder, "/.git") ? repositories : folders, g_strdup(folder));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *below = g_build_filename(folder, name, NULL);

        walk(below, folders, repositories);
    }
}

static void change_at_random(GRand *chance, const GPtrArray *folders)
{
    const char *one = folders->pdata[g_rand_int_range(chance, 0, (int)folders->len)];
    const char *other = folders->pdata[g_rand_int_range(chance, 0, (int)folders->len)];
    g_autofree char *fresh = g_strdup_printf("%s/%d", other, g_rand_int_range(chance, 0, 9));
    g_autofree char *git = g_strconcat(fresh, "/.git", NULL);
    int kind = g_rand_int_range(chance, 0, 8);

    if (kind < 4)
        g_mkdir_with_parents(kind ? fresh : git, 0700);
    else if (kind == 4)
        rmdir(git);
    else if (kind == 5)
        renameat2(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE);
    else
        rename(one, fresh);
}

/* The tree grows past the size from which it is watched, so both ways of looking are tried. */
DSH_TEST(a_survey_agrees_with_a_fresh_walk_whatever_has_moved)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(16);
    guint most = 0;

    boot();
    const dsh_reach_v1 *reach = dsh_test_service(DSH_REACH_V1);

    for (int round = 0; round < 150; round++) {
        g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);

        reach->survey(reach, root, list_find, found);
        walk(root, folders, expected);
        dsh_texts_sort(expected);
        ck_assert_uint_eq(found->len, expected->len);
        for (guint i = 0; i < found->len; i++)
            ck_assert_str_eq(found->pdata[i], expected->pdata[i]);
        for (int i = 0; i < 6; i++)
            change_at_random(chance, folders);
        most = folders->len;
    }
    ck_assert_uint_gt(most, 200);
}

static void *swap_until_told(void *done)
{
    while (!atomic_load((atomic_bool *)done))
        renameat2(AT_FDCWD, "dir", AT_FDCWD, "swap", RENAME_EXCHANGE);
    return NULL;
}

DSH_TEST(a_folder_swapped_for_a_link_never_leads_out)
{
    atomic_bool done = false;
    pthread_t thread;
    int opened = 0, caught_midway = 0, escaped = 0;

    dsh_test_write("dir/a", "inside");
    dsh_test_write("../outside/a", "outside");
    make_link("../outside", "swap");
    boot();
    const dsh_spaces_v1 *spaces = dsh_test_service(DSH_SPACES_V1);

    dsh_assert_ok(dsh_thread_start(&thread, swap_until_told, &done, &err), err);
    for (int i = 0; i < 100000 && (opened < 200 || caught_midway < 5); i++) {
        DSH_BUF(real);
        DSH_BUF(text);
        DSH_FD(fd) =
            spaces->open(spaces, NULL, root, "dir/a", O_RDONLY, DSH_ACCESS_READ, &real, &err);

        opened += fd >= 0;
        caught_midway += fd < 0 && dsh_error_is(&err, "file_changed");
        escaped += fd >= 0 && dsh_fd_read(fd, 100, &text) == 0 && !dsh_same(text.ptr, "inside");
    }
    atomic_store(&done, true);
    pthread_join(thread, NULL);
    ck_assert_int_gt(opened, 0);
    ck_assert_int_eq(escaped, 0);
}
