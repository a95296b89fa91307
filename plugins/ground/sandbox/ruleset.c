/* The Landlock backend. A ruleset can only grant, and a grant covers all below it. So a path is
 * hidden by granting its neighbours, and nothing can be taken back inside the space. */
#include "ruleset.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the kernel headers of some systems that we build on. */
enum {
    ABI_TRUNCATE = 3,
    ABI_SCOPES = 6,
    ACCESS_TRUNCATE = 1 << 14,
    SCOPE_SOCKETS_AND_SIGNALS = 3,
};

struct ruleset_attributes {
    uint64_t files, network, scopes;
};

enum {
    ACCESS_READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    ACCESS_FILE = ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
    ACCESS_ALL = (ACCESS_TRUNCATE << 1) - 1,
    ACCESS_WRITE = ACCESS_ALL & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK),
};

static long abi_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

int landlock_probe(dsh_error *err)
{
    long version = abi_version();

    if (version >= ABI_TRUNCATE)
        return 0;
    return dsh_fail(err, "sandbox_unavailable", "this kernel's Landlock is %s",
                    version < 0 ? "missing or turned off" : "too old to stop truncation");
}

static bool lies_in_writable(const struct plan *plan, const char *path)
{
    EACH_RULE(rule, plan->rules)
        if (rule->mode == MODE_WRITE && dsh_path_within(path, rule->path))
            return true;
    return false;
}

int landlock_admit(const struct plan *plan, dsh_error *err)
{
    EACH_RULE(rule, plan->rules)
        if (rule->mode == MODE_HIDDEN && lies_in_writable(plan, rule->path) &&
            g_file_test(rule->path, G_FILE_TEST_EXISTS))
            return dsh_fail(err, DSH_E_DENIED,
                            "commands are refused here, as the Landlock sandbox cannot hide '%s' "
                            "inside a writable folder; move it out, or make bubblewrap work "
                            "(see `dshc doctor`)",
                            rule->path);
    return 0;
}

/* A grant that fails only narrows the sandbox. One on a link does not reach its target. */
static void grant(int ruleset, const char *path, uint64_t access)
{
    DSH_FD(fd) = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = fd};
    struct stat info;

    if (fd < 0 || fstat(fd, &info) < 0)
        return;
    if (!S_ISDIR(info.st_mode))
        rule.allowed_access &= ACCESS_FILE;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static bool holds_hidden(const struct plan *plan, const char *path)
{
    EACH_RULE(rule, plan->rules)
        if (rule->mode == MODE_HIDDEN && dsh_path_within(rule->path, path))
            return true;
    return false;
}

/* Grants a path that is not hidden itself, without what is hidden below it. */
static void grant_reading(int ruleset, const struct plan *plan, const char *path)
{
    if (!holds_hidden(plan, path)) {
        grant(ruleset, path, ACCESS_READ);
        return;
    }
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *below = g_build_filename(path, name, NULL);

        if (plan_mode(plan, below) != MODE_HIDDEN)
            grant_reading(ruleset, plan, below);
    }
}

static void grant_plan(int ruleset, struct plan *plan)
{
    static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                          "/dev/random", "/dev/urandom", "/dev/tty"};

    plan_add(plan, "/dev", MODE_HIDDEN); /* the user's terminals and disks */
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++)
        grant(ruleset, devices[i], ACCESS_FILE);
    /* Build tools list the folders above the space, which cannot be granted without those below. */
    grant(ruleset, "/", LANDLOCK_ACCESS_FS_READ_DIR);
    grant(ruleset, "/proc", ACCESS_READ);
    EACH_RULE(rule, plan->rules) {
        if (rule->mode == MODE_WRITE)
            grant(ruleset, rule->path, ACCESS_WRITE);
        else if (rule->mode == MODE_READ)
            grant_reading(ruleset, plan, rule->path);
    }
}

static dsh_child *start_confined(const struct services *services, int ruleset,
                                 const dsh_process_spec *spec, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
    g_autofree char *helper = helper_path(services->ctx, "dshc-confine");
    g_autofree char *number = g_strdup_printf("%zu", FIRST_PASSED_FD + spec->fd_count);
    dsh_process_spec confined = *spec;

    g_array_append_vals(fds, spec->fds, (guint)spec->fd_count);
    g_array_append_val(fds, ruleset);
    g_strv_builder_addv(words, (const char **)DSH_LIST(helper, number, spec->argv[0]));
    g_strv_builder_addv(words, (const char **)spec->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    confined.argv = (const char *const *)argv;
    confined.fds = (const int *)fds->data;
    confined.fd_count = fds->len;
    return services->process->start(services->process, &confined, err);
}

dsh_child *landlock_spawn(const struct services *services, struct plan *plan,
                          const dsh_process_spec *spec, dsh_error *err)
{
    const struct ruleset_attributes handled = {
        .files = ACCESS_ALL, .scopes = abi_version() >= ABI_SCOPES ? SCOPE_SOCKETS_AND_SIGNALS : 0};

    if (landlock_admit(plan, err) < 0)
        return NULL;
    DSH_FD(ruleset) = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    if (ruleset < 0) {
        dsh_error_set(err, "sandbox_unavailable", "cannot use Landlock: %s", g_strerror(errno));
        return NULL;
    }
    grant_plan(ruleset, plan);
    return start_confined(services, ruleset, spec, err);
}
