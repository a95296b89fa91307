/* dshc-native: makes one call of a C function, in a process that can be lost.
 *
 * It reads {library, symbol, signature, arguments} and writes {value} or {code, message}. */
#include "../types.h"
#include <dlfcn.h>
#include <dshlib/file.h>
#include <fcntl.h>
#include <ffi.h>
#include <math.h>
#include <unistd.h>

/* A narrow integer is stored in its own member, since libffi reads exactly that many bytes. */
union scalar {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float single;
    double real;
    char *pointer;
    ffi_arg widened;
};

struct frame {
    size_t count;
    const cJSON *declared[NATIVE_MAX_PARAMETERS];
    ffi_type *types[NATIVE_MAX_PARAMETERS];
    union scalar values[NATIVE_MAX_PARAMETERS];
    dsh_buf buffers[NATIVE_MAX_PARAMETERS];
};

static ffi_type *ffi_type_of(const struct native_type *type)
{
    ffi_type *const integers[][2] = {[1] = {&ffi_type_uint8, &ffi_type_sint8},
                                     [2] = {&ffi_type_uint16, &ffi_type_sint16},
                                     [4] = {&ffi_type_uint32, &ffi_type_sint32},
                                     [8] = {&ffi_type_uint64, &ffi_type_sint64}};

    if (native_is_integer(type) || type->kind == NATIVE_BOOL)
        return integers[type->size][type->kind == NATIVE_SIGNED];
    if (type->kind == NATIVE_REAL)
        return type->size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
    return type->kind == NATIVE_VOID ? &ffi_type_void : &ffi_type_pointer;
}

/* Read from the digits, since a double holds only 53 of an integer's bits. */
static int set_integer(const struct native_type *type, const char *digits, union scalar *value,
                       dsh_error *err)
{
    guint64 bits;
    bool fits = type->kind == NATIVE_SIGNED
                    ? g_ascii_string_to_signed(digits, 10, native_minimum(type),
                                               (gint64)native_maximum(type), (gint64 *)&bits, NULL)
                    : g_ascii_string_to_unsigned(digits, 10, 0, native_maximum(type), &bits, NULL);

    if (!fits)
        return dsh_fail(err, "invalid_arguments", "must be plain digits that fit %s", type->name);
    *value = type->size == 1   ? (union scalar){.u8 = (uint8_t)bits}
             : type->size == 2 ? (union scalar){.u16 = (uint16_t)bits}
             : type->size == 4 ? (union scalar){.u32 = (uint32_t)bits}
                               : (union scalar){.u64 = bits};
    return 0;
}

static bool is_base64(const cJSON *parameter)
{
    return dsh_same(dsh_json_string(parameter, "encoding", NULL), "base64");
}

static int fill_buffer(const cJSON *parameter, dsh_str json, dsh_buf *buffer, dsh_error *err)
{
    g_autofree char *text = dsh_json_unquote(json);
    gsize length = strlen(text);
    g_autofree guchar *decoded = is_base64(parameter) ? g_base64_decode(text, &length) : NULL;
    g_autofree char *encoded = decoded ? g_base64_encode(decoded, length) : NULL;

    /* The decoder skips what it does not know. */
    if (encoded && !dsh_same(encoded, text))
        return dsh_fail(err, "invalid_arguments", "must be base64, with its padding");
    if (length > native_max_bytes(parameter))
        return dsh_fail(err, "invalid_arguments", "must be at most %zu bytes",
                        native_max_bytes(parameter));
    memcpy(dsh_buf_reserve(buffer, length + 1), decoded ? (char *)decoded : text, length);
    dsh_buf_set_len(buffer, length);
    return 0;
}

static void add_zeros(dsh_buf *buffer, size_t count)
{
    memset(dsh_buf_reserve(buffer, count), 0, count);
    dsh_buf_set_len(buffer, count);
}

static int set_value(struct frame *frame, size_t i, dsh_str json, dsh_error *err)
{
    const struct native_type *type = native_type_of(frame->declared[i], "type");
    g_autofree char *written = g_strndup(json.ptr, json.len);
    union scalar *value = &frame->values[i];
    dsh_buf *buffer = &frame->buffers[i];

    if (native_is_integer(type))
        return set_integer(type, written, value, err);
    if (type->kind == NATIVE_BOOL)
        value->u8 = dsh_same(written, "true");
    else if (type->kind == NATIVE_REAL && type->size == sizeof(float))
        value->single = (float)g_ascii_strtod(written, NULL);
    else if (type->kind == NATIVE_REAL)
        value->real = g_ascii_strtod(written, NULL);
    else if (type->kind == NATIVE_OUTPUT)
        add_zeros(buffer, native_max_bytes(frame->declared[i]));
    else if (!dsh_same(written, "null") && fill_buffer(frame->declared[i], json, buffer, err) < 0)
        return -1;
    if (buffer->cap)
        value->pointer = buffer->ptr;
    return 0;
}

static int set_length(struct frame *frame, size_t i, const char *of, dsh_error *err)
{
    g_autofree char *digits = NULL;

    for (size_t other = 0; other < frame->count && !digits; other++)
        if (dsh_same(dsh_json_string(frame->declared[other], "name", NULL), of))
            digits = g_strdup_printf("%zu", frame->buffers[other].len);
    return set_value(frame, i, dsh_str_of(digits), err);
}

/* Lengths come last, once every buffer is filled. */
static int build_frame(struct frame *frame, const cJSON *parameters, dsh_str request,
                       dsh_error *err)
{
    dsh_json_walk written = {
        .rest = dsh_json_member(dsh_json_member(request, "signature"), "parameters")};

    DSH_JSON_EACH(parameter, parameters) {
        const char *name = dsh_json_string(parameter, "name", "");
        size_t i = frame->count++;

        dsh_json_next(&written);
        frame->declared[i] = parameter;
        frame->types[i] = ffi_type_of(native_type_of(parameter, "type"));
        dsh_str value = dsh_json_get(parameter, "value")
                            ? dsh_json_member(written.value, "value")
                            : dsh_json_member(dsh_json_member(request, "arguments"), name);

        if (!dsh_json_get(parameter, "length_of") && set_value(frame, i, value, err) < 0)
            return dsh_fail_prefix(err, "'%s' ", name);
    }
    for (size_t i = 0; i < frame->count; i++) {
        const char *of = dsh_json_string(frame->declared[i], "length_of", NULL);

        if (of && set_length(frame, i, of, err) < 0)
            return dsh_fail_prefix(err, "the length of '%s' ", of);
    }
    return 0;
}

static int write_result(const struct native_type *type, union scalar result, dsh_buf *json,
                        dsh_error *err)
{
    double real = type->size == sizeof(float) ? result.single : result.real;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (type->kind == NATIVE_REAL && !isfinite(real))
        return dsh_fail(err, "not_finite", "the function returned %g", real);
    if (type->kind == NATIVE_STRING && result.pointer &&
        strnlen(result.pointer, NATIVE_MAX_BYTES + 1) > NATIVE_MAX_BYTES)
        return dsh_fail(err, "too_large", "the function returned a string of over 1 MiB");
    if (type->kind == NATIVE_SIGNED)
        dsh_buf_printf(json, "%ld", (long)result.widened);
    else if (type->kind == NATIVE_UNSIGNED)
        dsh_buf_printf(json, "%lu", (unsigned long)result.widened);
    else if (type->kind == NATIVE_REAL)
        dsh_buf_puts(json, g_ascii_dtostr(digits, sizeof digits, real));
    else if (type->kind == NATIVE_BOOL)
        dsh_jsonf(json, "%i", result.widened != 0);
    else
        dsh_jsonf(json, "%s", type->kind == NATIVE_STRING ? result.pointer : NULL);
    return 0;
}

/* Text ends at its first NUL, and base64 is the whole buffer. */
static void write_outputs(const struct frame *frame, dsh_buf *json)
{
    for (size_t i = 0; i < frame->count; i++) {
        const cJSON *parameter = frame->declared[i];
        dsh_str filled = frame->buffers[i].str;

        if (native_type_of(parameter, "type")->kind != NATIVE_OUTPUT)
            continue;
        g_autofree char *text = is_base64(parameter)
                                    ? g_base64_encode((const guchar *)filled.ptr, filled.len)
                                    : g_strndup(filled.ptr, filled.len);

        dsh_jsonf(json, "%s:%s", dsh_json_string(parameter, "name", ""), text);
    }
}

static void frame_clear(struct frame *frame)
{
    for (size_t i = 0; i < frame->count; i++)
        dsh_buf_free(&frame->buffers[i]);
}

static int call_function(dsh_str request, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(request);
    const cJSON *signature = dsh_json_get(tree, "signature");
    const struct native_type *returns = native_type_of(signature, "returns");
    void *library = dlopen(dsh_json_string(tree, "library", ""), RTLD_NOW);
    void *function = library ? dlsym(library, dsh_json_string(tree, "symbol", "")) : NULL;
    DSH_CLEANUP(frame_clear) struct frame frame = {0};
    void *values[NATIVE_MAX_PARAMETERS];
    union scalar result = {.u64 = 0};
    ffi_cif interface;

    if (!function)
        return dsh_fail(err, DSH_E_CONFIG, "%s; check 'library' and 'symbol'", dlerror());
    if (build_frame(&frame, dsh_json_get(signature, "parameters"), request, err) < 0)
        return -1;
    if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, (unsigned)frame.count, ffi_type_of(returns),
                     frame.types) != FFI_OK)
        return dsh_fail(err, DSH_E_CONFIG, "libffi cannot make a call with this signature");
    for (size_t i = 0; i < frame.count; i++)
        values[i] = &frame.values[i];
    ffi_call(&interface, FFI_FN(function), &result, values);
    dsh_buf_puts(value, "{\"result\":");
    if (write_result(returns, result, value, err) < 0)
        return -1;
    write_outputs(&frame, value);
    dsh_buf_putc(value, '}');
    return 0;
}

int main(void)
{
    /* What the function prints must stay out of the answer. */
    int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10);
    DSH_BUF(request);
    DSH_BUF(value);
    DSH_BUF(answer);
    dsh_error err;

    if (out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
        dsh_fd_read(STDIN_FILENO, NATIVE_MAX_MESSAGE_BYTES, &request) < 0)
        return 1;
    if (call_function(request.str, &value, &err) < 0)
        dsh_jsonf(&answer, "{'code':%s,'message':%s}", err.code, err.message);
    else
        dsh_jsonf(&answer, "{'value':%p}", &value.str);
    /* The function may have damaged the heap, and its library's exit handlers are not wanted. */
    _exit(dsh_fd_write(out, answer.str) < 0);
}
