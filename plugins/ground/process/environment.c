/* The variables that a child gets. */
#include "process.h"
#include <unistd.h>

static bool names_secret(const char *name)
{
    static const char *const marks[] = {
        "KEY",    "TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL",   "COOKIE",
        "_PASS_", "_PWD_", "_AUTH_", "_PAT_", "_DSN_",      "AUTHORIZATION"};
    g_autofree char *upper = g_ascii_strup(name, -1);
    g_autofree char *framed = g_strconcat("_", upper, "_", NULL);

    /* These hold paths and setting names, and git fails without the last. */
    if (dsh_list_has(DSH_LIST("PWD", "SSH_AUTH_SOCK"), name) ||
        g_str_has_prefix(name, "GIT_CONFIG_KEY_"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(framed, marks[i]))
            return true;
    return false;
}

/* As in scheme://user:password@host. */
static bool holds_password(const char *value)
{
    const char *scheme_end = strstr(value, "://");
    const char *user = scheme_end ? scheme_end + strlen("://") : "";
    const char *colon = user + strcspn(user, ":@/");

    return *colon == ':' && colon[strcspn(colon, "@/")] == '@';
}

/* The keys of common services say what they are, whatever the variable is called. */
static bool holds_key(const char *value)
{
    static const char *const starts[] = {"sk-",   "sk_live_", "sk_test_",    "rk_live_",
                                         "ghp_",  "gho_",     "github_pat_", "glpat-",
                                         "xoxb-", "xoxp-",    "pypi-AgE",    "AIza"};
    enum {
        SHORTEST_KEY = 24
    };

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(value, starts[i]))
            return strlen(value) >= SHORTEST_KEY;
    return false;
}

static bool is_inheritable(dsh_ctx *ctx, const char *entry)
{
    const char *equals = strchr(entry, '=');
    DSH_SECRET(value);

    if (!equals)
        return false;
    g_autofree char *name = g_strndup(entry, (size_t)(equals - entry));

    dsh_buf_puts(&value, equals + 1);
    return !names_secret(name) && !holds_password(value.ptr) && !holds_key(value.ptr) &&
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
