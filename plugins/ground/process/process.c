/* The one service through which programs are started. */
#include "process.h"
#include <stdlib.h>
#include <unistd.h>

static bool collect(void *data, int stream, dsh_str bytes)
{
    dsh_process_output *output = data;
    dsh_buf *kept = stream == STDOUT_FILENO ? &output->out : &output->err;
    size_t room = output->max_bytes - MIN(kept->len, output->max_bytes);

    dsh_buf_add(kept, (dsh_str){bytes.ptr, MIN(bytes.len, room)});
    return bytes.len <= room || stream == STDERR_FILENO;
}

static int process_run(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_str input,
                       dsh_cancel *cancel, dsh_process_output *output, dsh_error *err)
{
    dsh_process_spec piped = *spec;

    piped.flags |= DSH_PROCESS_STDOUT | DSH_PROCESS_STDERR | (input.len ? DSH_PROCESS_STDIN : 0);
    if (dsh_cancel_check(cancel, err) < 0)
        return -1;
    g_autoptr(dsh_child) child = self->start(self, &piped, err);

    return child ? child->finish(child, input, collect, output, cancel, &output->exit, err) : -1;
}

static bool lies_within(const char *path, const char *folder)
{
    g_autofree char *real = realpath(path, NULL);

    return !real || dsh_path_within(real, folder);
}

static int process_find(G_GNUC_UNUSED const dsh_process_v1 *self, const char *name,
                        const char *untrusted, dsh_buf *path, dsh_error *err)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin", ":", -1);

    for (char **folder = folders; *folder; folder++) {
        g_autofree char *file = g_build_filename(*folder, name, NULL);

        if (**folder != '/' || access(file, X_OK) < 0 || !g_file_test(file, G_FILE_TEST_IS_REGULAR))
            continue;
        if (untrusted && (lies_within(*folder, untrusted) || lies_within(file, untrusted)))
            continue;
        dsh_buf_puts(path, file);
        return 0;
    }
    return dsh_fail(err, "program_not_found", "cannot find '%s' in PATH%s; install it", name,
                    untrusted ? " outside the space" : "");
}

static void process_environment(const dsh_process_v1 *self, const dsh_process_spec *spec,
                                dsh_buf *entries)
{
    g_auto(GStrv) built = environment_build(((const struct process *)self)->ctx, spec);

    for (char **entry = built; *entry; entry++)
        dsh_buf_add(entries, (dsh_str){*entry, strlen(*entry) + 1});
}

static int process_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct process *process = dsh_ctx_alloc(ctx, sizeof *process);

    *process = (struct process){
        .service = {process_spawn, process_run, process_find, process_environment},
        .ctx = ctx,
        .supervisor = dsh_ctx_printf(ctx, "%s/dshc-supervisor", ctx->lib_dir),
    };
    ctx->provide(ctx, DSH_PROCESS_V1, process);
    return 0;
}

DSH_PLUGIN(.id = "process", .summary = "Starts programs, and ends all that they start",
           .provides = DSH_LIST(DSH_PROCESS_V1), .start = process_start);
