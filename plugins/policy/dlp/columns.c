#include "columns.h"
#include "plausible.h"

enum {
    MAX_FIELD = 200,
    PGPASS_FIELDS_AFTER_HOST = 3,
};

bool columns_find_in_address(dsh_str text, size_t at, G_GNUC_UNUSED size_t *resume,
                             struct span *found)
{
    const char *bracket = memchr(text.ptr + at, '(', MIN(text.len - at, strlen("@unix(")));
    size_t start = at, colon = at;

    if (text.ptr[at] != '@' || !bracket)
        return false;
    while (start && at - start < MAX_FIELD && !strchr(" \t\n\"'`=", text.ptr[start - 1]))
        colon = text.ptr[--start] == ':' && text.ptr[start + 1] != '/' ? start : colon;
    *found = (struct span){colon + 1, at};
    return colon < at && is_stated_password(span_text(text, *found));
}

static size_t field_end(dsh_str text, size_t at)
{
    size_t end = at;

    while (end < text.len && end - at < MAX_FIELD &&
           (g_ascii_isalnum(text.ptr[end]) || (text.ptr[end] && strchr("_.*@-", text.ptr[end]))))
        end++;
    return end;
}

/* A name, unlike a group of an IPv6 address or a part of a time, has a letter past "f". */
static bool is_name(dsh_str field)
{
    for (size_t i = 0; i < field.len; i++)
        if (!g_ascii_isxdigit(field.ptr[i]) && field.ptr[i] != '.')
            return true;
    return false;
}

bool columns_find_in_pgpass(dsh_str text, size_t at, G_GNUC_UNUSED size_t *resume,
                            struct span *found)
{
    struct span field = {at, at};

    if (text.ptr[at] != ':' || !at || text.ptr[at - 1] == ':')
        return false;
    for (int count = 0; count < PGPASS_FIELDS_AFTER_HOST; count++) {
        field = (struct span){field.end + 1, field_end(text, field.end + 1)};
        if (field.end == field.start || field.end == text.len || text.ptr[field.end] != ':' ||
            (count == 0 && field.end - field.start > strlen("65535")) ||
            (count > 0 && !is_name(span_text(text, field))))
            return false;
    }
    *found = (struct span){field.end + 1, field.end + 1};
    while (found->end < text.len && found->end - found->start < MAX_FIELD &&
           !g_ascii_isspace(text.ptr[found->end]))
        found->end++;
    bool ends_line = found->end == text.len || text.ptr[found->end] != ' ';

    return ends_line && !strchr("\"',;", text.ptr[found->end - 1]) &&
           is_stated_password(span_text(text, *found));
}
