/* Copies of a project, and messages that name the originals. */
#include "kit.h"

int copy_file(const char *from, const char *to, dsh_error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *bytes = NULL;
    gsize len;

    if (!g_file_get_contents(from, &bytes, &len, &failure))
        return dsh_fail(err, DSH_E_USAGE, "%s", failure->message);
    return dsh_file_save(to, (dsh_str){bytes, len}, err);
}

char *name_original(const char *text, const char *copy, const char *original)
{
    GString *named = g_string_new(text);

    g_string_replace(named, copy, original, 0);
    return g_string_free(named, false);
}
