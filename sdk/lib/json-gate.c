/* The strict check that text passes before cJSON, or a slice, may read it. */
#include "json-scan.h"

/* Up to this many keys are compared in pairs; more are sorted. */
enum {
    FEW_KEYS = 16
};

struct gate {
    const char *at, *end;
    const char *fault;
    dsh_json_member_visit *visit;
    void *data;
};

/* The keys of one object, with their quotes. */
struct keys {
    dsh_str *few;   /* with room for FEW_KEYS */
    size_t count;   /* in `few` */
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

static inline bool take_token(struct gate *gate, char byte)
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

/* Passes a character that is not plain. */
static bool check_special(struct gate *gate)
{
    if (*gate->at == '\\') {
        int length = unicode_escape_length(gate->at, gate->end);

        if (gate->end - gate->at < 2 || gate->at[1] != 'u')
            return refuse(gate, "unknown escape; write a backslash as \\\\");
        gate->at += length;
        return length || refuse(gate, "a \\u escape is malformed, NUL or half a surrogate pair");
    }
    if ((unsigned char)*gate->at < ' ')
        return refuse(gate, "a string holds a raw line break or control character");
    if (g_utf8_get_char_validated(gate->at, gate->end - gate->at) > 0x10FFFF)
        return refuse(gate, "invalid UTF-8");
    gate->at = g_utf8_next_char(gate->at);
    return true;
}

/* Passes plain ASCII and escapes of one letter. */
static inline const char *skip_usual(const char *at, const char *end)
{
    static const bool is_escape[256] = {['n'] = true, ['t'] = true, ['"'] = true, ['\\'] = true,
                                        ['/'] = true, ['b'] = true, ['f'] = true, ['r'] = true};

    while (end - (at = skip_plain(at, end)) >= 2 && *at == '\\' && is_escape[(unsigned char)at[1]])
        at += 2;
    return at;
}

/* Starts after the opening quote. */
static inline bool check_string(struct gate *gate)
{
    while ((gate->at = skip_usual(gate->at, gate->end)) < gate->end && *gate->at != '"')
        if (!check_special(gate))
            return false;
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
    int before = g_tree_nnodes(keys->decoded);

    g_tree_insert(keys->decoded, dsh_json_unquote(key), NULL);
    return g_tree_nnodes(keys->decoded) > before;
}

static bool check_object(struct gate *gate, int depth)
{
    dsh_str few[FEW_KEYS];
    DSH_CLEANUP(keys_clear) struct keys keys = {.few = few};

    if (take_token(gate, '}'))
        return true;
    do {
        if (!take_token(gate, '"'))
            return refuse(gate, "expected a key in double quotes; JSON has no comments and no "
                                "comma before '}'");
        const char *start = gate->at - 1;

        if (!check_string(gate))
            return false;
        dsh_str key = {start, (size_t)(gate->at - start)};

        if (!keys_add(&keys, key))
            return refuse(gate, "a key appears twice");
        if (!take_token(gate, ':'))
            return refuse(gate, "expected ':' after a key");
        const char *value = skip_space(gate->at, gate->end);

        if (!check_value(gate, depth))
            return false;
        if (depth == 1 && gate->visit)
            gate->visit(gate->data, (dsh_str){key.ptr + 1, key.len - 2},
                        (dsh_str){value, (size_t)(gate->at - value)});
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

int dsh_json_check_members(dsh_str text, dsh_json_member_visit *visit, void *data, dsh_error *err)
{
    struct gate gate = {.at = text.ptr, .end = text.ptr + text.len, .visit = visit, .data = data};

    if (check_value(&gate, 0)) {
        gate.at = skip_space(gate.at, gate.end);
        if (gate.at == gate.end)
            return 0;
        gate.fault = "text follows the value";
    }
    return dsh_fail(err, "invalid_json", "%d: invalid JSON: %s",
                    dsh_text_line_at(text, (size_t)(gate.at - text.ptr)), gate.fault);
}

int dsh_json_check(dsh_str text, dsh_error *err)
{
    return dsh_json_check_members(text, NULL, NULL, err);
}
