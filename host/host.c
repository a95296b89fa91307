#include "cancel.h"
#include "tree.h"

static const dsh_plugin own_plugin = {
    .abi_revision = DSH_ABI_REVISION,
    .id = "host",
    .provides = DSH_LIST(DSH_HOST_V1, DSH_LAUNCH_V1),
};

static int host_reload(const dsh_host_v1 *self, const char *const *frozen, dsh_buf *changed,
                       dsh_error *err)
{
    return tree_apply((struct host *)self, frozen, changed, err);
}

struct host *host_start(const struct host_options *options, dsh_error *err)
{
    struct host *host = g_new(struct host, 1);

    *host = (struct host){
        .service = {describe_tree, describe_files, host_reload},
        .launch = {options->default_command},
        .options = *options,
        .lib_dir = g_build_filename(options->prefix, "lib/dshc", NULL),
        .data_dir = g_build_filename(options->prefix, "share/dshc", NULL),
        .stopping = cancel_new(),
        .apply_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
        .rows = g_ptr_array_new(),
        .retired = g_ptr_array_new(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .unpinned = PTHREAD_COND_INITIALIZER,
        .points =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
    };
    struct row *own = host->own_row = row_new(host, spec_new("host"));

    own->plugin = &own_plugin;
    own->state = ROW_RUNNING;
    own->visible = own->ctx.critical = true;
    own->ctx.provide(&own->ctx, DSH_HOST_V1, &host->service);
    own->ctx.provide(&own->ctx, DSH_LAUNCH_V1, &host->launch);
    if (tree_apply(host, NULL, NULL, err) == 0)
        return host;
    host_stop(host);
    return NULL;
}

dsh_ctx *host_ctx(struct host *host)
{
    return &host->own_row->ctx;
}

void host_stop(struct host *host)
{
    tree_stop(host);
    /* A call that ignores its cancel token still runs in these rows, so they stay mapped. */
    if (host->retired->len) {
        dsh_print_inert(stderr, "dshc: a call in row '%s' did not end within 5 seconds\n",
                        ((struct row *)host->retired->pdata[host->retired->len - 1])->ctx.row);
        return;
    }
    row_free(host->own_row);
    host->stopping->release(host->stopping);
    fold_free(host->fold);
    g_hash_table_unref(host->points);
    g_ptr_array_unref(host->rows);
    g_ptr_array_unref(host->retired);
    g_free(host->lib_dir);
    g_free(host->data_dir);
    g_free(host);
}
