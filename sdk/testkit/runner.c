/* The main function of a test program, and the folders that each test gets. */
#include "server.h"
#include <dshtest.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 120
};

static TCase *tests;
static char *scratch, *home, *space;
static int descriptors_before;

static int count_entries(const char *dir)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    int count = 0;

    while (listing && g_dir_read_name(listing))
        count++;
    return count;
}

/* A sanitizer starts a thread of its own with the first one that the program starts. */
static void *idle(void *data)
{
    return data;
}

static int count_threads(void)
{
    pthread_t thread;

    if (dsh_thread_start(&thread, idle, NULL, NULL) == 0)
        pthread_join(thread, NULL);
    return count_entries("/proc/self/task");
}

static int threads_before;

static void set_up(void)
{
    g_autofree char *own = g_strdup_printf("%s/%d", scratch, getpid());
    g_auto(GStrv) names = g_listenv();

    home = g_build_filename(own, "home", NULL);
    space = g_build_filename(own, "space", NULL);
    ck_assert_int_eq(g_mkdir_with_parents(space, 0700), 0);
    ck_assert_int_eq(chdir(space), 0);
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "DEEPSEEK_") || g_str_has_prefix(*name, "DSHC_"))
            unsetenv(*name);
    threads_before = count_threads();
    descriptors_before = count_entries("/proc/self/fd");
}

static void tear_down(void)
{
    dsh_test_stop();
    server_stop();
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < 200 && count_entries("/proc/self/task") > threads_before; tries++)
        g_usleep(5000);
    ck_assert_int_le(count_entries("/proc/self/task"), threads_before);
    ck_assert_int_le(count_entries("/proc/self/fd"), descriptors_before);
}

const char *dsh_test_home(void)
{
    return home;
}

const char *dsh_test_space(void)
{
    return space;
}

void dsh_test_write(const char *path, const char *text)
{
    g_autofree char *full = g_str_has_prefix(path, "~/") ? g_build_filename(home, path + 2, NULL)
                                                         : g_canonicalize_filename(path, space);
    dsh_error err;

    dsh_assert_ok(dsh_file_save(full, dsh_str_of(text), &err), err);
}

void dsh_test_register(const TTest *test)
{
    if (!tests) {
        tests = tcase_create("tests");
        tcase_set_timeout(tests, TIMEOUT_SECONDS);
        tcase_add_checked_fixture(tests, set_up, tear_down);
    }
    tcase_add_test(tests, test);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autofree char *made = g_dir_make_tmp("dsh-test-XXXXXX", NULL);
    g_autofree char *name = g_path_get_basename(argv[0]);
    Suite *suite = suite_create(name);

    scratch = made ? realpath(made, NULL) : NULL;
    if (!scratch || !tests)
        return EXIT_FAILURE;
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);

    srunner_free(runner);
    dsh_dir_remove(scratch, NULL);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
