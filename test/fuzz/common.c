#include "fuzz.h"
#include "host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *copy = g_malloc(size + 1);

    memcpy(copy, data, size);
    copy[size] = '\0';
    fuzz((dsh_str){copy, size});
    return 0;
}

static void remove_home(void)
{
    dsh_dir_remove(fuzz_home(), NULL);
}

const char *fuzz_home(void)
{
    static char *home;

    if (!home) {
        home = g_dir_make_tmp("dshc-fuzz-XXXXXX", NULL);
        atexit(remove_home);
    }
    return home;
}

static struct host *host;

static void stop_host(void)
{
    host_stop(host);
}

dsh_ctx *fuzz_host(const char *layer)
{
    static struct host_options options = {PREFIX, .profile = "fuzz"};
    dsh_error err;

    if (host)
        return host_ctx(host);
    g_autofree char *path = g_build_filename(fuzz_home(), "profiles/fuzz.yml", NULL);

    options.home = fuzz_home();
    if (dsh_file_save(path, dsh_str_of(layer), &err) < 0 || !(host = host_start(&options, &err)))
        g_error("%s", err.message);
    atexit(stop_host);
    return host_ctx(host);
}

const void *fuzz_service(dsh_ctx *ctx, const char *id)
{
    DSH_ACQUIRE(void, table, ctx, id);

    return table;
}
