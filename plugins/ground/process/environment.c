/* The variables that a child gets. */
#include "process.h"
#include <dshlib/secret.h>
#include <unistd.h>

static bool is_inheritable(dsh_ctx *ctx, const char *entry)
{
    const char *equals = strchr(entry, '=');
    DSH_SECRET(value);

    if (!equals)
        return false;
    g_autofree char *name = g_strndup(entry, (size_t)(equals - entry));

    dsh_buf_puts(&value, equals + 1);
    return !dsh_is_secret_name(name) && !dsh_url_password(value.ptr).len &&
           !dsh_is_known_key(value.ptr) &&
           dsh_filter_text(ctx, DSH_TEXT_ARGUMENTS, &value, NULL) == 0;
}

char **environment_build(dsh_ctx *ctx, const dsh_process_spec *spec)
{
    g_autoptr(GStrvBuilder) inherited = g_strv_builder_new();

    for (char **entry = environ; spec->flags & DSH_PROCESS_INHERIT_ENV && *entry; entry++)
        if (is_inheritable(ctx, *entry))
            g_strv_builder_add(inherited, *entry);
    char **entries = g_strv_builder_end(inherited);

    for (const char *const *change = spec->env; change && *change; change++) {
        const char *equals = strchrnul(*change, '=');
        g_autofree char *name = g_strndup(*change, (size_t)(equals - *change));

        entries = *equals ? g_environ_setenv(entries, name, equals + 1, true)
                          : g_environ_unsetenv(entries, name);
    }
    return entries;
}
