#include <dshlib/process.h>
#include <dshtest.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

static const dsh_process_v1 *boot(void)
{
    dsh_test_boot("- insert: [{id: process, name: process}]");
    return dsh_test_service(DSH_PROCESS_V1);
}

static void shell(dsh_process_spec spec, const char *script, dsh_str input, dsh_process_output *out)
{
    const dsh_process_v1 *process = dsh_test_service(DSH_PROCESS_V1);
    dsh_error err;

    spec.argv = DSH_LIST("bash", "-c", script);
    dsh_assert_ok(process->run(process, &spec, input, NULL, out, &err), err);
}

#define EACH_MODE(mode) \
    for (uint32_t mode = 0; mode <= DSH_PROCESS_LIGHT; mode += DSH_PROCESS_LIGHT)

DSH_TEST(code_signal_timeout_and_limit_are_reported_apart)
{
    boot();
    EACH_MODE(flags)
    {
        DSH_OUTPUT(exited, 100);
        DSH_OUTPUT(killed, 100);
        DSH_OUTPUT(late, 100);
        DSH_OUTPUT(flood, 100);

        shell((dsh_process_spec){.flags = flags}, "echo a; echo b >&2; exit 7", dsh_str_of(""),
              &exited);
        ck_assert(exited.exit.code == 7 && !exited.exit.signal && !exited.exit.survivors);
        ck_assert(dsh_str_is(exited.out.str, "a\n") && dsh_str_is(exited.err.str, "b\n"));
        shell((dsh_process_spec){.flags = flags}, "kill -INT $$", dsh_str_of(""), &killed);
        ck_assert(killed.exit.code == -1 && killed.exit.signal == SIGINT && !killed.exit.timed_out);
        shell((dsh_process_spec){.flags = flags, .timeout_ms = 30}, "sleep 99", dsh_str_of(""),
              &late);
        ck_assert(late.exit.timed_out && late.exit.signal == SIGTERM);
        shell((dsh_process_spec){.flags = flags}, "yes", dsh_str_of(""), &flood);
        ck_assert(flood.exit.truncated && flood.out.len == 100 && !flood.exit.timed_out);
    }
}

DSH_TEST(large_input_comes_back_whole)
{
    g_autofree char *input = g_strnfill(3 << 20, 'x');

    boot();
    EACH_MODE(flags)
    {
        DSH_OUTPUT(output, 3 << 20);

        shell((dsh_process_spec){.flags = flags}, "cat", dsh_str_of(input), &output);
        ck_assert(dsh_str_is(output.out.str, input) && !output.exit.truncated);
    }
}

DSH_TEST(only_named_descriptors_and_no_secrets_are_inherited)
{
    dsh_test_write("passed", "through\n");
    DSH_FD(stray) = open("/dev/null", O_RDONLY);

    setenv("SOME_API_KEY", "hidden", 1);
    setenv("DATABASE_URL", "pg://me:hidden@db/x", 1);
    setenv("PLAIN", "shown", 1);
    boot();
    EACH_MODE(mode)
    {
        DSH_FD(passed) = open("passed", O_RDONLY | O_CLOEXEC);
        DSH_OUTPUT(output, 1 << 20);
        const dsh_process_spec spec = {.env = DSH_LIST("ADDED=1", "HOME"),
                                       .fds = &passed,
                                       .fd_count = 1,
                                       .flags = mode | DSH_PROCESS_INHERIT_ENV};

        shell(spec,
              "cat <&3; ls -m /proc/$$/fd; echo $PLAIN $ADDED $HOME $SOME_API_KEY $DATABASE_URL",
              dsh_str_of(""), &output);
        ck_assert_str_eq(output.out.ptr, "through\n0, 1, 2, 3\nshown 1\n");
    }
}

DSH_TEST(a_detached_survivor_that_ignores_term_is_ended)
{
    DSH_OUTPUT(output, 100);

    boot();
    shell((dsh_process_spec){0}, "trap '' TERM; setsid sleep 99 & echo $!", dsh_str_of(""),
          &output);
    ck_assert(output.exit.code == 0 && output.exit.survivors);
    ck_assert_int_eq(kill((pid_t)strtol(output.out.ptr, NULL, 10), 0), -1);
}

DSH_TEST(a_long_lived_child_answers)
{
    const dsh_process_v1 *process = boot();
    dsh_process_spec spec = {DSH_LIST("cat"), .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT};
    DSH_BUF(answer);
    dsh_error err;
    g_autoptr(dsh_child) child = process->start(process, &spec, &err);

    dsh_assert_ok(child->write(child, dsh_str_of("hi"), NULL, &err), err);
    ck_assert_int_eq(child->read(child, &answer, NULL, &err), 1);
    ck_assert_str_eq(answer.ptr, "hi");
    spec.argv = DSH_LIST("/no/such/program");
    ck_assert(!process->start(process, &spec, &err) && dsh_error_is(&err, "program_not_found"));
    spec.cwd = "/no/such/folder";
    ck_assert(!process->start(process, &spec, &err) && dsh_error_is(&err, "cwd_missing"));
}
