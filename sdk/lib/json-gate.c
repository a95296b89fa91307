/* The strict check that text passes before cJSON, or a slice, may read it. */
#include "json-scan.h"

/* Up to this many keys are compared in pairs; more are sorted. */
enum {
    FEW_KEYS = 16
};

struct gate {
    const char *at, *end;
    const char *fault;
};

/* The keys of one object, with their quotes. */
struct keys {
    dsh_str few[FEW_KEYS];
    size_t count;
    GTree *decoded; /* in use from the first escape, or once `few` is full */
};

static bool check_value(struct gate *gate, int depth);

static bool refuse(struct gate *gate, const char *fault)
{
    gate->fault = gate->at < gate->end ? fault : "the text ends too early";
    return false;
}

static bool take(struct gate *gate, char byte)
{
    if (gate->at == gate->end || *gate->at != byte)
        return false;
    gate->at++;
    return true;
}

static bool take_token(struct gate *gate, char byte)
{
    gate->at = skip_space(gate->at, gate->end);
    return take(gate, byte);
}

static bool take_word(struct gate *gate, const char *word)
{
    size_t len = strlen(word);

    if ((size_t)(gate->end - gate->at) < len || memcmp(gate->at, word, len) != 0)
        return false;
    gate->at += len;
    return true;
}

static bool take_digits(struct gate *gate)
{
    const char *start = gate->at;

    while (gate->at < gate->end && g_ascii_isdigit(*gate->at))
        gate->at++;
    return gate->at > start;
}

static bool check_number(struct gate *gate)
{
    enum {
        LONGEST_NUMBER = 63
    }; /* what cJSON reads */
    const char *start = gate->at;

    take(gate, '-');
    if (!take(gate, '0') && !take_digits(gate))
        return refuse(gate, "expected a value; text needs double quotes");
    if (take(gate, '.') && !take_digits(gate))
        return refuse(gate, "expected a digit after '.'");
    if (take(gate, 'e') || take(gate, 'E')) {
        if (!take(gate, '+'))
            take(gate, '-');
        if (!take_digits(gate))
            return refuse(gate, "expected a digit in the exponent");
    }
    if (gate->at - start <= LONGEST_NUMBER)
        return true;
    gate->at = start;
    return refuse(gate, "a number is longer than 63 characters");
}

static bool check_escape(struct gate *gate)
{
    char kind = gate->at + 1 < gate->end ? gate->at[1] : '?';
    int length = kind == 'u' ? unicode_escape_length(gate->at, gate->end) : 2;

    if (!kind || !strchr("nt\"\\/bfru", kind))
        return refuse(gate, "unknown escape; write a backslash as \\\\");
    if (!length)
        return refuse(gate, "a \\u escape is malformed, NUL or half a surrogate pair");
    gate->at += length;
    return true;
}

/* Starts after the opening quote. */
static bool check_string(struct gate *gate)
{
    while ((gate->at = skip_plain(gate->at, gate->end)) < gate->end && *gate->at != '"') {
        if (*gate->at == '\\') {
            if (!check_escape(gate))
                return false;
        } else if ((unsigned char)*gate->at < ' ') {
            return refuse(gate, "a string holds a raw line break or control character");
        } else if (g_utf8_get_char_validated(gate->at, gate->end - gate->at) > 0x10FFFF) {
            return refuse(gate, "invalid UTF-8");
        } else {
            gate->at = g_utf8_next_char(gate->at);
        }
    }
    return take(gate, '"') || refuse(gate, "a string is not closed");
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static void keys_clear(struct keys *keys)
{
    if (keys->decoded)
        g_tree_destroy(keys->decoded);
}

/* False if the key is there already. */
static bool keys_add(struct keys *keys, dsh_str key)
{
    if (!keys->decoded && keys->count < FEW_KEYS && !memchr(key.ptr, '\\', key.len)) {
        for (size_t i = 0; i < keys->count; i++)
            if (dsh_str_equal(keys->few[i], key))
                return false;
        keys->few[keys->count++] = key;
        return true;
    }
    if (!keys->decoded) {
        keys->decoded = g_tree_new_full(compare_keys, NULL, g_free, NULL);
        for (size_t i = 0; i < keys->count; i++)
            g_tree_insert(keys->decoded, dsh_json_unquote(keys->few[i]), NULL);
    }
    g_tree_insert(keys->decoded, dsh_json_unquote(key), NULL);
    return (size_t)g_tree_nnodes(keys->decoded) == ++keys->count;
}

static bool check_object(struct gate *gate, int depth)
{
    DSH_CLEANUP(keys_clear) struct keys keys = {0};

    if (take_token(gate, '}'))
        return true;
    do {
        if (!take_token(gate, '"'))
            return refuse(gate, "expected a key in double quotes; JSON has no comments and no "
                                "comma before '}'");
        const char *start = gate->at - 1;

        if (!check_string(gate))
            return false;
        if (!keys_add(&keys, (dsh_str){start, (size_t)(gate->at - start)}))
            return refuse(gate, "a key appears twice");
        if (!take_token(gate, ':'))
            return refuse(gate, "expected ':' after a key");
        if (!check_value(gate, depth))
            return false;
    } while (take_token(gate, ','));
    return take(gate, '}') || refuse(gate, "expected ',' or '}'");
}

static bool check_array(struct gate *gate, int depth)
{
    if (take_token(gate, ']'))
        return true;
    do {
        if (!check_value(gate, depth))
            return false;
    } while (take_token(gate, ','));
    return take(gate, ']') || refuse(gate, "expected ',' or ']'");
}

static bool check_value(struct gate *gate, int depth)
{
    if (take_token(gate, '"'))
        return check_string(gate);
    if (take(gate, '{') || take(gate, '[')) {
        if (depth == DSH_JSON_MAX_DEPTH)
            return refuse(gate, "nested deeper than 64 levels");
        return gate->at[-1] == '{' ? check_object(gate, depth + 1) : check_array(gate, depth + 1);
    }
    return take_word(gate, "null") || take_word(gate, "true") || take_word(gate, "false") ||
           check_number(gate);
}

int dsh_json_check(dsh_str text, dsh_error *err)
{
    struct gate gate = {.at = text.ptr, .end = text.ptr + text.len};

    if (check_value(&gate, 0)) {
        gate.at = skip_space(gate.at, gate.end);
        if (gate.at == gate.end)
            return 0;
        gate.fault = "text follows the value";
    }
    return dsh_fail(err, "invalid_json", "%d: invalid JSON: %s",
                    dsh_text_line_at(text, (size_t)(gate.at - text.ptr)), gate.fault);
}
