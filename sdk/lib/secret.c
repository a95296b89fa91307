#include <dsh/plugin.h>
#include <dshlib/secret.h>

enum {
    SHORTEST_KEY = 24
};

bool dsh_is_secret_name(const char *name)
{
    static const char *const marks[] = {"KEY",           "TOKEN",          "SECRET",   "PASSW",
                                        "PASSPHRASE",    "CREDENTIAL",     "COOKIE",   "_PASS_",
                                        "_PWD_",         "AUTH_",          "_PAT_",    "_DSN_",
                                        "AUTHORIZATION", "AUTHENTICATION", "_WEBHOOK_"};
    g_autofree char *upper = g_strdelimit(g_ascii_strup(name, -1), "-", '_');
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

bool dsh_is_known_key(const char *value)
{
    static const char *const starts[] = {"sk-",   "sk_live_", "sk_test_",    "rk_live_",
                                         "ghp_",  "gho_",     "github_pat_", "glpat-",
                                         "xoxb-", "xoxp-",    "pypi-AgE",    "AIza"};

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(value, starts[i]))
            return strlen(value) >= SHORTEST_KEY;
    return false;
}

dsh_str dsh_url_password(const char *text)
{
    const char *scheme_end = strstr(text, "://");
    const char *user = scheme_end ? scheme_end + strlen("://") : "";
    const char *colon = user + strcspn(user, ":@/");
    size_t length = strcspn(colon, "@/");

    return *colon == ':' && colon[length] == '@' ? (dsh_str){colon + 1, length - 1}
                                                 : dsh_str_of("");
}
