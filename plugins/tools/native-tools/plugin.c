/* Offers one function of a C library as a tool. Each call runs in a new, sandboxed child. */
#include "signature.h"
#include <dsh/sandbox.h>
#include <dshlib.h>
#include <dshlib/process.h>
#include <dshlib/schema.h>
#include <fcntl.h>
#include <sys/mman.h>

enum {
    MAX_LIBRARY_BYTES = 512 << 20
};

struct native {
    dsh_ctx *ctx;
    const dsh_sandbox_v1 *sandbox;
    const cJSON *config;
    dsh_buf written; /* the config as text, in which numbers are exact */
    int library;     /* a sealed copy of a library given by its path, or -1 */
    _Atomic bool proven;
    dsh_tool tool;
    dsh_command_v1 check;
};

static bool keep_answer(void *data, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    dsh_buf *answer = data;

    dsh_buf_add(answer, bytes);
    return answer->len <= NATIVE_MAX_MESSAGE_BYTES;
}

static int read_answer(const dsh_exit *exit, dsh_str answer, dsh_buf *value, dsh_error *err)
{
    if (exit->timed_out)
        return dsh_fail(err, "timeout", "the function did not return within timeout_ms");
    if (exit->signal)
        return dsh_fail(err, "crashed", "the function crashed: %s", g_strsignal(exit->signal));
    if (exit->code || dsh_json_check(answer, NULL) < 0)
        return dsh_fail(err, "crashed", "the function ended its process, with code %d", exit->code);
    g_autofree char *code = dsh_json_unquote(dsh_json_member(answer, "code"));
    g_autofree char *message = dsh_json_unquote(dsh_json_member(answer, "message"));

    dsh_buf_add(value, dsh_json_member(answer, "value"));
    return value->len ? 0 : dsh_fail(err, code ?: "crashed", "%s", message ?: "no result");
}

/* Of `call`, only the arguments, the session, the root and the token are used. */
static int invoke(const struct native *native, const dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autofree char *program = g_build_filename(native->ctx->lib_dir, "dshc-native", NULL);
    dsh_str signature = dsh_json_member(native->written.str, "signature");
    bool copied = native->library >= 0;
    const dsh_process_spec spec = {
        .argv = DSH_LIST(program),
        .cwd = call->root,
        .fds = &native->library,
        .fd_count = copied,
        .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT,
        .timeout_ms = dsh_json_int(native->config, "timeout_ms", 0),
    };
    DSH_BUF(request);
    DSH_BUF(answer);
    dsh_exit exit;

    dsh_jsonf(&request, "{'library':%s,'symbol':%s,'signature':%p,'arguments':%p}",
              copied ? "/proc/self/fd/3" : dsh_json_string(native->config, "library", ""),
              dsh_json_string(native->config, "symbol", ""), &signature, &call->args);
    g_autoptr(dsh_child) child =
        native->sandbox->start(native->sandbox, call->session, call->root, &spec, err);

    if (!child ||
        child->finish(child, request.str, keep_answer, &answer, call->cancel, &exit, err) < 0)
        return -1;
    return read_answer(&exit, answer.str, value, err);
}

/* Nothing in a library says what its signatures are, and a wrong one can seem to work. */
static int prove(struct native *native, dsh_call example, dsh_error *err)
{
    dsh_str written = dsh_json_member(native->written.str, "example");
    dsh_str wanted = dsh_json_member(written, "expect");
    DSH_BUF(value);

    example.args = dsh_json_member(written, "arguments");
    if (invoke(native, &example, &value, err) < 0)
        return dsh_fail_prefix(err, "the example of the row '%s' failed: ", native->ctx->row);
    g_autoptr(cJSON) got = dsh_json_tree(value.str);

    if (!cJSON_Compare(got, dsh_json_get(dsh_json_get(native->config, "example"), "expect"), true))
        return dsh_fail(err, DSH_E_CONFIG,
                        "the example of the row '%s' gave %s and not %.*s; check its signature",
                        native->ctx->row, value.ptr, DSH_STR_ARG(wanted));
    native->proven = true;
    return 0;
}

static int native_prepare(void *data, dsh_call *call, dsh_error *err)
{
    const dsh_sandbox_v1 *sandbox = ((struct native *)data)->sandbox;
    const char *strength = sandbox->strength(sandbox, call->session, call->root, err);
    DSH_BUF(note);

    if (!strength)
        return -1;
    dsh_jsonf(&note, "%s", strength);
    call->annotate(call, "sandbox", note.str);
    return 0;
}

static int native_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct native *native = data;

    if (!native->proven && prove(native, *call, err) < 0)
        return -1;
    return invoke(native, call, value, err);
}

static int check_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    return prove(data, (dsh_call){.root = call->cwd, .cancel = call->cancel}, err);
}

/* The sandbox may hide the file, and a tool may be able to change it; neither touches a copy. */
static int copy_library(struct native *native, const char *name, dsh_error *err)
{
    g_autofree char *path = g_canonicalize_filename(name, native->ctx->layer_dir);
    DSH_FD(file) = open(path, O_RDONLY | O_CLOEXEC);
    DSH_BUF(bytes);

    if (file < 0 || dsh_fd_read(file, MAX_LIBRARY_BYTES, &bytes) < 0 ||
        (native->library = memfd_create("library", MFD_CLOEXEC | MFD_ALLOW_SEALING)) < 0 ||
        dsh_fd_write(native->library, bytes.str) < 0 ||
        fcntl(native->library, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) < 0)
        return dsh_fail_errno(err, "cannot read the library %s", path);
    return 0;
}

static int describe_tool(struct native *native, dsh_error *err)
{
    const cJSON *config = native->config;
    DSH_BUF(input);
    DSH_BUF(output);

    if (signature_schemas(dsh_json_get(config, "signature"), &input, &output, err) < 0)
        return -1;
    g_autoptr(cJSON) schema = dsh_json_tree(input.str);

    if (dsh_schema_check(schema, dsh_json_get(dsh_json_get(config, "example"), "arguments"),
                         DSH_SCHEMA_CLOSED, NULL, err) < 0)
        return dsh_fail_prefix(err, "the example's arguments: ");
    native->tool = (dsh_tool){
        .name = dsh_json_string(config, "tool", native->ctx->row),
        .description = dsh_json_string(config, "description", ""),
        .input_schema = dsh_ctx_printf(native->ctx, "%s", input.ptr),
        .output_schema = dsh_ctx_printf(native->ctx, "%s", output.ptr),
        .risk = dsh_risk_parse(dsh_json_string(config, "risk", NULL)),
        .timeout_ms = -1,
        .prepare = native_prepare,
        .run = native_run,
    };
    return 0;
}

static void native_clear(void *data)
{
    struct native *native = data;

    dsh_fd_close(&native->library);
    dsh_buf_free(&native->written);
}

static int native_start(dsh_ctx *ctx, dsh_error *err)
{
    struct native *native = dsh_ctx_alloc(ctx, sizeof *native);

    *native = (struct native){
        .ctx = ctx,
        .sandbox = ctx->service(ctx, DSH_SANDBOX_V1),
        .config = dsh_ctx_config(ctx),
        .library = -1,
        .check = {dsh_ctx_printf(ctx, "config-check %s", ctx->row), "Run a native tool's example",
                  .flags = DSH_COMMAND_HIDDEN, .run = check_run},
    };
    ctx->defer(ctx, native_clear, native);
    const char *library = dsh_json_string(native->config, "library", "");

    if (ctx->config(ctx, &(uint64_t){0}, &native->written, err) < 0 ||
        describe_tool(native, err) < 0 ||
        (strchr(library, '/') && copy_library(native, library, err) < 0) ||
        dsh_ctx_add_commands(ctx, &native->check, 1, native, err) < 0)
        return -1;
    return dsh_ctx_add_tools(ctx, &native->tool, 1, native, err);
}

static const char config_schema[] = DSH_JSON({"type": "object",
    "required": ["description", "library", "symbol", "signature", "example"], "properties": {
    "tool": {"type": "string", "description": "The tool's name; by default, the row's id"},
    "description": {"type": "string", "description": "What the model is told of the tool"},
    "library": {"type": "string", "minLength": 1,
        "description": "A system library's name, or a path relative to the layer"},
    "symbol": {"type": "string", "description": "The function's name"},
    "signature": {"type": "object", "required": ["returns"], "properties": {
        "returns": {"enum": ["void", "bool", "int", "uint", "long", "ulong", "size_t", "int8",
            "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float", "double",
            "string"]},
        "parameters": {"type": "array", "maxItems": 16, "items": {"type": "object",
            "required": ["name", "type"], "properties": {
            "name": {"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"},
            "type": {"enum": ["bool", "int", "uint", "long", "ulong", "size_t", "int8", "uint8",
                "int16", "uint16", "int32", "uint32", "int64", "uint64", "float", "double",
                "string", "bytes", "output"]},
            "description": {"type": "string", "description": "What the model is told of it"},
            "value": {"description": "A fixed value, which the model does not see"},
            "length_of": {"type": "string", "description": "It gets this parameter's size"},
            "max_bytes": {"type": "integer", "minimum": 1, "maximum": 1048576,
                "description": "The limit on a string or bytes; the size of an output"},
            "encoding": {"enum": ["text", "base64"], "description": "How JSON carries a buffer"}}}}}},
    "example": {"type": "object", "required": ["arguments", "expect"], "properties": {
        "arguments": {"type": "object", "description": "A call that changes nothing"},
        "expect": {"type": "object", "required": ["result"],
            "description": "Its value: result, and each output by its name"}}},
    "risk": {"enum": ["read", "write", "execute"], "default": "execute",
        "description": "The tool's risk"},
    "timeout_ms": {"type": "integer", "minimum": 1, "default": 10000,
        "description": "The limit on one call"}}});

DSH_PLUGIN(.id = "native-tools", .summary = "Offers a function of a C library as a tool",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SANDBOX_V1), .config_schema = config_schema,
           .start = native_start);
