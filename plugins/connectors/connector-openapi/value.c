#include "value.h"

char *value_text(dsh_str json)
{
    if (!json.len || strchr("{[n", *json.ptr))
        return NULL;
    if (*json.ptr == '"')
        return dsh_json_unquote(json);
    char *written = g_strndup(json.ptr, json.len);
    dsh_buf shortest = {0};

    /* 7.0 and 7e0 name what 7 does. Digits alone stay, as a double would round a long id. */
    if (strchr("tf", *written) || !(strpbrk(written, ".eE") || dsh_same(written, "-0")))
        return written;
    double number = g_ascii_strtod(written, NULL) + 0.0;

    g_free(written);
    dsh_jsonf(&shortest, ABS(number) >= 1e15 ? "%.0f" : "%g", number);
    return shortest.ptr;
}

bool template_next(const char **rest, dsh_str *before, dsh_str *name)
{
    const char *open = strchr(*rest, '{'), *close = open ? strchr(open, '}') : NULL;

    if (!close)
        return false;
    *before = (dsh_str){*rest, (size_t)(open - *rest)};
    *name = (dsh_str){open + 1, (size_t)(close - open - 1)};
    *rest = close + 1;
    return true;
}
