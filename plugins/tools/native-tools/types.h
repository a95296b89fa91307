/* The C types that a signature can name. The plugin and its child share this table. */
#ifndef NATIVE_TOOLS_TYPES_H
#define NATIVE_TOOLS_TYPES_H

#include <dshlib/json.h>

enum native_kind {
    NATIVE_VOID,
    NATIVE_BOOL,
    NATIVE_SIGNED,
    NATIVE_UNSIGNED,
    NATIVE_REAL,
    NATIVE_STRING, /* const char * */
    NATIVE_BYTES,  /* a buffer that the function reads */
    NATIVE_OUTPUT, /* a buffer that it fills */
};

struct native_type {
    const char *name;
    enum native_kind kind;
    size_t size;
};

enum {
    NATIVE_MAX_PARAMETERS = 16,
    NATIVE_MAX_BYTES = 1 << 20, /* of one string or buffer */
    NATIVE_MAX_MESSAGE_BYTES = 128 << 20,
};

/* The type of a parameter, as a row declares it; or, given "returns", of the signature's result. */
static inline const struct native_type *native_type_of(const cJSON *declared, const char *key)
{
    static const struct native_type types[] = {
        {"void", NATIVE_VOID, 0},
        {"bool", NATIVE_BOOL, sizeof(bool)},
        {"int", NATIVE_SIGNED, sizeof(int)},
        {"uint", NATIVE_UNSIGNED, sizeof(unsigned)},
        {"long", NATIVE_SIGNED, sizeof(long)},
        {"ulong", NATIVE_UNSIGNED, sizeof(unsigned long)},
        {"size_t", NATIVE_UNSIGNED, sizeof(size_t)},
        {"int8", NATIVE_SIGNED, 1},
        {"uint8", NATIVE_UNSIGNED, 1},
        {"int16", NATIVE_SIGNED, 2},
        {"uint16", NATIVE_UNSIGNED, 2},
        {"int32", NATIVE_SIGNED, 4},
        {"uint32", NATIVE_UNSIGNED, 4},
        {"int64", NATIVE_SIGNED, 8},
        {"uint64", NATIVE_UNSIGNED, 8},
        {"float", NATIVE_REAL, sizeof(float)},
        {"double", NATIVE_REAL, sizeof(double)},
        {"string", NATIVE_STRING, sizeof(char *)},
        {"bytes", NATIVE_BYTES, sizeof(void *)},
        {"output", NATIVE_OUTPUT, sizeof(void *)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (dsh_same(types[i].name, dsh_json_string(declared, key, NULL)))
            return &types[i];
    return &types[0];
}

static inline bool native_is_integer(const struct native_type *type)
{
    return type->kind == NATIVE_SIGNED || type->kind == NATIVE_UNSIGNED;
}

static inline uint64_t native_maximum(const struct native_type *type)
{
    return UINT64_MAX >> (64 - 8 * type->size + (type->kind == NATIVE_SIGNED));
}

static inline int64_t native_minimum(const struct native_type *type)
{
    return type->kind == NATIVE_SIGNED ? -(int64_t)native_maximum(type) - 1 : 0;
}

static inline size_t native_max_bytes(const cJSON *parameter)
{
    return (size_t)dsh_json_int(parameter, "max_bytes", NATIVE_MAX_BYTES);
}

#endif
