/* The names of keys, and the environment that may supply them. */
#include "credentials.h"

enum {
    MAX_NAME_BYTES = 128
};

dsh_str from_environment(const char *name)
{
    return dsh_text_trim(dsh_str_of(g_getenv(name)));
}

/* The message leaves the name out, since a common slip is to give the key in its place. */
int name_check(const char *name, dsh_error *err)
{
    size_t len = strspn(name, G_CSET_A_2_Z G_CSET_DIGITS "_");

    if (len && len <= MAX_NAME_BYTES && !name[len] && !g_ascii_isdigit(*name))
        return 0;
    return dsh_fail(err, DSH_E_USAGE,
                    "expected the name of a key, in capitals, such as " DEFAULT_NAME
                    "; `dshc auth set NAME` reads the key itself from the terminal or stdin");
}

int name_check_writable(const char *name, dsh_error *err)
{
    if (name_check(name, err) < 0)
        return -1;
    if (from_environment(name).len)
        return dsh_fail(err, "credential_shadowed",
                        "%s comes from the environment, which wins over the store; run `unset %s` "
                        "first",
                        name, name);
    return 0;
}
