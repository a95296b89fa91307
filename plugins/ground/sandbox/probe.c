#include "probe.h"
#include <fcntl.h>
#include <unistd.h>

#define APPARMOR_SWITCH "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

enum {
    PROBE_TIMEOUT_MS = 20000,
    MAX_NOTE_BYTES = 64,
};

/* What decides whether bubblewrap works: the program, the user, the boot and the container. */
static struct stamp describe_system(const char *program)
{
    g_autofree char *mounts = g_file_read_link("/proc/self/ns/mnt", NULL);
    struct stamp stamp = {geteuid(), 0};
    DSH_BUF(boot);

    dsh_file_read_text("/proc/sys/kernel/random/boot_id", MAX_NOTE_BYTES, &boot, NULL);
    stamp_add(&stamp, AT_FDCWD, program, STAMP_ITSELF);
    stamp_add_text(&stamp, mounts);
    stamp_add_text(&stamp, boot.ptr);
    return stamp;
}

/* Runs the helper that only prints its usage, through all that a command goes through. */
static int try_machine(const struct services *services, struct machine *machine, const char *root,
                       dsh_error *err)
{
    g_autofree char *helper = helper_path(services->ctx, "dshc-enter");
    const dsh_process_spec spec = {DSH_LIST(helper), .flags = DSH_PROCESS_STDERR,
                                   .timeout_ms = PROBE_TIMEOUT_MS};
    MOUNTS(mounts);

    mounts.view = g_ptr_array_new();
    for (const char *const *word = DSH_LIST("--ro-bind", "/", "/", "--bind", "/proc", "/proc");
         *word; word++)
        g_ptr_array_add(mounts.view, (char *)*word);
    DSH_FD(view) = machine_view(machine, services, root, &mounts, true, err);
    g_autoptr(dsh_child) child =
        view < 0 ? NULL : machine_spawn(machine, services, view, &mounts, &spec, err);

    return child ? 0 : dsh_fail_prefix(err, "bubblewrap cannot run here: ");
}

/* Trying costs as much as a command, so a success is noted in the cache. */
int probe_bubblewrap(const struct services *services, struct machines *machines, const char *root,
                     bool afresh, dsh_error *err)
{
    g_autofree char *note = cache_path(services->ctx, "bubblewrap-works", NULL);
    DSH_BUF(program);

    if (services->process->find(services->process, "bwrap", root, &program, err) < 0)
        return -1;
    struct stamp system = describe_system(program.ptr);

    if (!afresh && stamp_is_saved(&system, note))
        return 0;
    unlink(note);
    struct machine *machine = machine_new_bare();
    int result = try_machine(services, machine, root, err);

    machines_give_back(machines, machine);
    if (result == 0)
        stamp_save(&system, note);
    return result;
}

char *probe_fix(const struct services *services)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    DSH_BUF(restricted);

    dsh_file_read_text(APPARMOR_SWITCH, MAX_NOTE_BYTES, &restricted, NULL);
    if (*restricted.ptr != '1' || geteuid() == 0)
        return g_strdup("install bubblewrap, and allow unprivileged user namespaces");
    return g_strdup_printf(
        "AppArmor refuses user namespaces to dshc. Run: sed 's|/usr/bin/dshc|%s|' "
        "%s/apparmor/dshc | sudo tee /etc/apparmor.d/dshc && "
        "sudo apparmor_parser -r /etc/apparmor.d/dshc",
        program, services->ctx->data_dir);
}
