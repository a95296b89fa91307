/* An offline provider that is no model. It says so, or plays a script. */
#include <dsh/llm.h>
#include <dshlib.h>

enum {
    CONTEXT_WINDOW = 1 << 20,
    MAX_TOKENS = 1 << 16,
};

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "script": {"type": "array",
        "description": "The replies to play, one for each request of a session.",
        "items": {"type": "object", "properties": {
        "text": {"type": "string", "description": "What the reply says."},
        "reasoning": {"type": "string", "description": "The reasoning that comes first."},
        "tool_calls": {"type": "array",
            "description": "The calls that it makes.", "items": {"type": "object",
            "required": ["name"], "properties": {
            "name": {"type": "string", "description": "The tool."},
            "arguments": {"description": "An object, or a string that is passed on as it is."}
        }}},
        "delay_ms": {"type": "integer", "minimum": 0,
            "description": "A pause between its text and its end."}
    }}}
}});

static const char introduction[] =
    "This is the local adapter, not a model: it cannot read or answer your message. To use "
    "DeepSeek, run `dshc auth set` and paste an API key. For another provider, run `dshc model "
    "presets`, and then `dshc model add NAME`.";

static int local_describe(G_GNUC_UNUSED void *data, dsh_model *model, G_GNUC_UNUSED dsh_error *err)
{
    if (!*model->id)
        g_strlcpy(model->id, "local", sizeof model->id);
    g_strlcpy(model->encoding, "local", sizeof model->encoding);
    model->context_window = CONTEXT_WINDOW;
    model->max_tokens = MAX_TOKENS;
    return 0;
}

static void local_models(G_GNUC_UNUSED void *data, dsh_buf *json)
{
    dsh_jsonf(json, "[{'id':'local','efforts':[]}]");
}

/* A byte for each assistant message, so the length of a request is its place in the script. */
static int local_encode(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const dsh_model *model,
                        dsh_str message, dsh_buf *encoded, G_GNUC_UNUSED dsh_error *err)
{
    if (dsh_str_is(dsh_json_member(message, "role"), "\"assistant\""))
        dsh_buf_putc(encoded, '.');
    return 0;
}

static void play_calls(const cJSON *calls, size_t place, dsh_llm_stream *stream)
{
    int count = 0;

    DSH_JSON_EACH(call, calls) {
        const cJSON *arguments = dsh_json_get(call, "arguments");
        g_autofree char *id = g_strdup_printf("local_%zu_%d", place, count++);
        DSH_BUF(text);

        if (cJSON_IsString(arguments))
            dsh_buf_puts(&text, arguments->valuestring);
        else if (arguments)
            dsh_json_print(&text, arguments);
        stream->call(stream, id, dsh_json_string(call, "name", ""), text.str);
    }
}

static int local_stream(void *data, const dsh_llm_request *request, dsh_llm_stream *stream,
                        dsh_error *err)
{
    const cJSON *script = data;
    size_t place = request->messages.len;
    const cJSON *reply = cJSON_GetArrayItem(script, (int)place);

    if (!reply) {
        stream->text(stream, dsh_str_of(script ? "The script has no more replies." : introduction));
        return 0;
    }
    stream->reasoning(stream, dsh_str_of(dsh_json_string(reply, "reasoning", "")));
    stream->text(stream, dsh_str_of(dsh_json_string(reply, "text", "")));
    if (stream->flush(stream, err) < 0 ||
        dsh_wait_fd(-1, 0, dsh_json_int(reply, "delay_ms", 0), request->cancel, err) < 0)
        return -1;
    play_calls(dsh_json_get(reply, "tool_calls"), place, stream);
    return 0;
}

static int local_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_llm_provider_v1 provider = {local_describe, local_models, local_encode,
                                                 local_stream};

    return ctx->add_hook(ctx, DSH_LLM_PROVIDER_V1, ctx->row, &provider,
                         dsh_json_get(dsh_ctx_config(ctx), "script"), err);
}

DSH_PLUGIN(.id = "llm-local", .summary = "An offline stand-in for a model, which can play a script",
           .config_schema = config_schema, .start = local_start);
