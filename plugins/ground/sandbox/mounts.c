/* The bubblewrap backend: a plan as mounts, in namespaces of the command's own. */
#include "sandbox.h"
#include <sys/stat.h>
#include <unistd.h>

enum {
    PROBE_TIMEOUT_MS = 20000,
    MAX_BOOT_ID_BYTES = 64,
};

#define ADD(words, ...) g_strv_builder_addv(words, (const char **)DSH_LIST(__VA_ARGS__))

static void add_base(GStrvBuilder *words, const char *program)
{
    ADD(words, program, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--as-pid-1",
        "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc");
    if (geteuid() == 0)
        ADD(words, "--cap-add", "CAP_DAC_OVERRIDE");
}

/* What decides whether bubblewrap works: the program, the boot and the container. */
static char *describe_system(const char *program)
{
    g_autofree char *mounts = g_file_read_link("/proc/self/ns/mnt", NULL);
    dsh_file_stamp stamp = {0};
    DSH_BUF(boot);

    dsh_file_read_text("/proc/sys/kernel/random/boot_id", MAX_BOOT_ID_BYTES, &boot, NULL);
    dsh_file_changed(program, &stamp);
    return g_strdup_printf("%ld-%s-%.36s", stamp.changed_ns, mounts ?: "", boot.ptr);
}

static int try_bubblewrap(const struct sandbox *sandbox, const char *program, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    DSH_OUTPUT(output, sizeof err->message);

    add_base(words, program);
    ADD(words, program, "--version");
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const dsh_process_spec spec = {(const char *const *)argv, .timeout_ms = PROBE_TIMEOUT_MS};

    if (sandbox->process->run(sandbox->process, &spec, dsh_str_of(""), NULL, &output, err) < 0)
        return -1;
    if (output.exit.code == 0)
        return 0;
    return dsh_fail(err, "sandbox_unavailable", "bubblewrap cannot run here (%s)",
                    output.err.len ? g_strchomp(output.err.ptr) : "it gave no reason");
}

/* Trying costs as much as a command, so a success is noted in the cache, as a link's target. */
int bubblewrap_probe(const struct sandbox *sandbox, const char *root, bool afresh, dsh_error *err)
{
    DSH_BUF(program);

    if (sandbox->process->find(sandbox->process, "bwrap", root, &program, err) < 0)
        return -1;
    g_autofree char *folder = g_build_filename(sandbox->ctx->home, CACHE_DIR, NULL);
    g_autofree char *note = g_build_filename(folder, "bubblewrap-works", NULL);
    g_autofree char *noted = g_file_read_link(note, NULL);
    g_autofree char *system = describe_system(program.ptr);

    if (!afresh && dsh_same(noted, system))
        return 0;
    unlink(note);
    if (try_bubblewrap(sandbox, program.ptr, err) < 0)
        return -1;
    if (g_mkdir_with_parents(folder, 0700) < 0 || symlink(system, note) < 0)
        g_debug("the next process will try bubblewrap again");
    return 0;
}

static void keep_readable(struct plan *plan, const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    if (real && !dsh_same(real, "/tmp") && plan_mode(plan, real) == MODE_READ)
        plan_add(plan, real, MODE_READ);
}

/* A mount point cannot be renamed. Without these, moving a folder would take a protected path out
 * from under its rule. */
static void pin_parents(struct plan *plan, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);

    if (dsh_same(parent, plan->root) || !dsh_path_within(parent, plan->root))
        return;
    if (plan_mode(plan, parent) == MODE_WRITE)
        plan_add(plan, parent, MODE_WRITE);
    pin_parents(plan, parent);
}

static void complete_plan(struct plan *plan)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    EACH_RULE(rule, plan)
        if (rule->mode != MODE_WRITE && g_file_test(rule->path, G_FILE_TEST_EXISTS))
            g_ptr_array_add(paths, rule->path);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *parent = g_path_get_dirname(paths->pdata[i]);

        pin_parents(plan, paths->pdata[i]);
        /* The private /tmp must not hide the rest of a repository, or the user's home. */
        if (g_str_has_suffix(paths->pdata[i], "/.git"))
            keep_readable(plan, parent);
    }
    keep_readable(plan, g_get_home_dir());
}

/* Whether the mounts so far already give a rule's path its mode. */
static bool is_needless(const struct plan *plan, const struct rule *rule)
{
    g_autofree char *parent = g_path_get_dirname(rule->path);
    bool shown = !dsh_path_within(rule->path, "/tmp") && !dsh_path_within(rule->path, "/dev");

    EACH_RULE(above, plan)
        shown |= dsh_path_within(parent, above->path) && !dsh_same(above->path, "/");
    if (rule->mode == MODE_WRITE)
        return dsh_same(rule->path, plan->temp);
    return shown ? plan_mode(plan, parent) == rule->mode : rule->mode == MODE_HIDDEN;
}

static void add_mounts(GStrvBuilder *words, const struct plan *plan)
{
    g_autoptr(GPtrArray) emptied = g_ptr_array_new();
    struct stat info;

    ADD(words, "--bind", plan->temp, "/tmp");
    EACH_RULE(rule, plan) {
        if (lstat(rule->path, &info) < 0 || is_needless(plan, rule))
            continue;
        if (rule->mode != MODE_HIDDEN) {
            ADD(words, rule->mode == MODE_WRITE ? "--bind" : "--ro-bind", rule->path, rule->path);
        } else if (S_ISDIR(info.st_mode)) {
            ADD(words, "--tmpfs", rule->path);
            g_ptr_array_add(emptied, rule->path);
        } else {
            ADD(words, "--ro-bind", "/dev/null", rule->path); /* a device cannot be opened there */
        }
    }
    for (guint i = 0; i < emptied->len; i++)
        ADD(words, "--remount-ro", emptied->pdata[i]);
}

dsh_child *bubblewrap_spawn(struct sandbox *sandbox, struct plan *plan,
                            const dsh_process_spec *spec, dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *git = g_build_filename(plan->root, ".git", NULL);
    dsh_process_spec wrapped = *spec;
    DSH_BUF(program);

    if (sandbox->process->find(sandbox->process, "bwrap", plan->root, &program, err) < 0)
        return NULL;
    if (!g_file_test(git, G_FILE_TEST_IS_SYMLINK))
        plan_add(plan, git, MODE_READ);
    nested_add(sandbox, plan);
    g_autoptr(GPtrArray) placeholders = placeholders_hold(plan, err);

    if (!placeholders)
        return NULL;
    complete_plan(plan);
    add_base(words, program.ptr);
    add_mounts(words, plan);
    ADD(words, "--chdir", spec->cwd ?: "/", "--");
    g_auto(GStrv) wrapper = g_strv_builder_end(words);

    wrapped.wrapper = (const char *const *)wrapper;
    dsh_child *child = confined_start(sandbox, plan, "/tmp", -1, &wrapped, err);

    return child ? confined_holding(child, g_steal_pointer(&placeholders)) : NULL;
}
