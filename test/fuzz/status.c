/* The panes' reader of `git status`, given any output by a stand-in for the process service. */
#include "fuzz.h"
#include "scan.h"

static dsh_str printed;

static int run(G_GNUC_UNUSED const dsh_process_v1 *self, G_GNUC_UNUSED const dsh_process_spec *spec,
               G_GNUC_UNUSED dsh_str input, G_GNUC_UNUSED dsh_cancel *cancel,
               dsh_process_output *output, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(&output->out, printed);
    return 0;
}

static const void *service(G_GNUC_UNUSED dsh_ctx *ctx, G_GNUC_UNUSED const char *id)
{
    static const dsh_process_v1 process = {.run = run};

    return &process;
}

void fuzz(dsh_str input)
{
    g_autoptr(GPtrArray) env = g_ptr_array_new();
    const struct scan scan = {&(dsh_ctx){.service = service}, "/", .program.str = {"git", 3},
                              .env = env, .prefix = "src/"};
    DSH_OUTPUT(output, MAX_STATUS_BYTES);
    STATUS(status);
    DSH_BUF(names);

    printed = input;
    status_read(&status, &scan, &output, NULL);
    for (guint i = 0; i < status.entries->len; i++) {
        const struct entry *entry = &g_array_index(status.entries, struct entry, i);

        dsh_jsonf(&names, "%s,%s", entry->path, entry->old_path);
    }
}
