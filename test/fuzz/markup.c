/* Each converter takes any text, and what a writer makes, its reader takes. */
#include "markup.h"
#include "fuzz.h"

void fuzz(dsh_str input)
{
    FUZZ_TEXT(valid, input);
    dsh_str text = dsh_str_of(valid);
    g_autoptr(cJSON) given = dsh_json_parse(text, NULL);
    dsh_error err;
    DSH_BUF(adf);
    DSH_BUF(storage);
    DSH_BUF(shown);
    DSH_BUF(other);

    if (adf_write(text, &adf, &err) == 0)
        g_assert(dsh_json_check(adf.str, &err) == 0);
    if (storage_write(text, &storage, &err) == 0)
        g_assert(storage_read(storage.str, &other, &err) == 0);
    if (given)
        adf_read(given, &other);
    wiki_write(text, &other, &err);
    wiki_read(text, &other);
    if (storage_read(text, &shown, &err) < 0)
        return;
    storage_splice(text, dsh_text_head(shown.str, shown.len / 3).len,
                   dsh_text_head(shown.str, shown.len / 2).len, dsh_str_of("new *text*"), &other,
                   &err);
    storage_append(text, dsh_str_of("more"), &other, &err);
}
