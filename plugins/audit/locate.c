/* Which chain a command reads. */
#include "audit.h"

char *audit_chain_path(const struct audit *audit, const cJSON *args, dsh_error *err)
{
    const char *given = dsh_json_string(args, "file", NULL);

    if (!given || (g_str_has_suffix(given, ".jsonl") && g_file_test(given, G_FILE_TEST_IS_REGULAR)))
        return g_canonicalize_filename(given ?: audit->chain.path, NULL);
    dsh_error_set(err, DSH_E_USAGE, "'%s' is not a file whose name ends in .jsonl", given);
    return NULL;
}
