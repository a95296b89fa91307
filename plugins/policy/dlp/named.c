#include "named.h"
#include "plausible.h"

enum {
    MAX_NAME = 120,
    LEAST_TOKEN = 16,
    LEAST_KEY = 24,
};

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
}

static bool holds_secret(enum name_kind kind, dsh_str name, dsh_str text, const struct value *value)
{
    bool is_sure = !value->loose || (value->quoted && name_is_shouted(name));
    /* In code, `pass` and `pwd` are as often a compiler's pass and a folder. */
    bool is_clear = !dsh_str_is(name, "pass") && !dsh_str_is(name, "pwd");

    if (kind == NAME_PASSWORD && is_clear && !value->listed && is_worded_password(text, is_sure))
        return true;
    if (kind == NAME_PASSWORD && value->option && is_command_password(text))
        return true;
    if (value->quoted && is_scrambled(text))
        return kind != NAME_KEY || !value->loose;
    if (!value->quoted && is_expression(text, value->setting, value->listed))
        return false;
    if (kind == NAME_KEY)
        return text.len >= LEAST_KEY && !value->loose && is_key_material(text, name);
    if (kind == NAME_TOKEN)
        return (text.len >= LEAST_TOKEN && is_generated(text)) ||
               (value->setting && text.len >= LEAST_TOKEN / 2 && is_argument_password(text));
    if (value->loose)
        return is_argument_password(text);
    if (kind == NAME_PASSWORD && (value->setting || value->quoted))
        return is_stated_password(text);
    return is_chosen_secret(text, value->setting || value->quoted);
}

/* A label such as "Access Key" is one name, so the word before a capitalised one belongs to it. */
static struct span with_word_before(dsh_str text, struct span name)
{
    if (name.start < 2 || text.ptr[name.start - 1] != ' ' ||
        !g_ascii_isupper(text.ptr[name.start]) || text.ptr[name.end] == '=')
        return name;
    size_t start = name.start - 1;

    while (start && name.end - start < MAX_NAME && g_ascii_isalpha(text.ptr[start - 1]))
        start--;
    return g_ascii_isupper(text.ptr[start]) ? (struct span){start, name.end} : name;
}

static bool find(dsh_str text, size_t at, size_t *resume, struct span *found, bool passwords)
{
    struct span name = {at + 1, at + 1};
    struct value value;

    while (name.end < text.len && is_name_byte(text.ptr[name.end]))
        name.end++;
    *resume = name.end;
    if (name.end - at > MAX_NAME || !syntax_may_bind(text, name.end))
        return false;
    while (name.start && name.end - name.start < MAX_NAME && is_name_byte(text.ptr[name.start - 1]))
        name.start--;
    /* The letter of an escaped line break belongs to no name. */
    name.start += name.start && text.ptr[name.start - 1] == '\\' && name.start < at;
    if (!syntax_find_value(text, name, &value) || value.span.end < value.span.start + 4)
        return false;
    if (value.endless)
        *resume = value.span.end;
    enum name_kind kind = name_kind_of(span_text(text, name));

    if (kind == NAME_KEY)
        kind = name_kind_of(span_text(text, with_word_before(text, name)));
    if (kind == NAME_ORDINARY || (kind == NAME_PASSWORD) != passwords)
        return false;
    *found = value.span;
    if (!holds_secret(kind, span_text(text, name), span_text(text, value.span), &value))
        return false;
    *resume = value.span.end;
    return true;
}

bool named_find_password(dsh_str text, size_t at, size_t *resume, struct span *found)
{
    return find(text, at, resume, found, true);
}

bool named_find_secret(dsh_str text, size_t at, size_t *resume, struct span *found)
{
    return find(text, at, resume, found, false);
}
