#include <dshlib/file.h>
#include <dshlib/row.h>

enum {
    MAX_SETTINGS_BYTES = 4 << 20
};

void *dsh_ctx_alloc(dsh_ctx *ctx, size_t size)
{
    void *memory = g_malloc0(size);

    ctx->defer(ctx, g_free, memory);
    return memory;
}

const char *dsh_ctx_printf(dsh_ctx *ctx, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ctx->defer(ctx, g_free, text);
    return text;
}

void dsh_ctx_notice(dsh_ctx *ctx, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ctx->notice(ctx, text);
}

const cJSON *dsh_settings_get(dsh_settings *settings, dsh_error *err)
{
    DSH_BUF(json);
    int changed = settings->ctx->config(settings->ctx, &settings->revision, &json, err);

    if (changed > 0) {
        cJSON_Delete(settings->tree);
        settings->tree = dsh_json_tree(json.str);
    }
    return changed < 0 ? NULL : settings->tree;
}

static void settings_free(void *data)
{
    dsh_settings *settings = data;

    cJSON_Delete(settings->tree);
    g_free(settings);
}

/* A blank file is a fault: it may be half saved, and reading it as {} would drop its denials. */
int dsh_settings_read(const char *path, dsh_buf *json, dsh_error *err)
{
    if (dsh_file_read_text(path, MAX_SETTINGS_BYTES, json, err) < 0)
        return -1;
    size_t blank = strspn(json->ptr, " \t\r\n");

    if (blank == json->len)
        return dsh_fail(err, DSH_E_CONFIG, "%s:1: the file is empty; delete it, or write {}", path);
    if (dsh_json_check(json->str, err) < 0)
        return dsh_fail_prefix(err, "%s:", path);
    if (json->ptr[blank] != '{')
        return dsh_fail(err, DSH_E_CONFIG, "%s:%d: settings are one JSON object: {...}", path,
                        dsh_text_line_at(json->str, blank));
    return 0;
}

dsh_settings *dsh_settings_new(dsh_ctx *ctx)
{
    dsh_settings *settings = g_new(dsh_settings, 1);

    *settings = (dsh_settings){.lock = PTHREAD_MUTEX_INITIALIZER, .ctx = ctx};
    ctx->defer(ctx, settings_free, settings);
    return settings;
}

const cJSON *dsh_ctx_config(dsh_ctx *ctx)
{
    dsh_settings *settings = dsh_settings_new(ctx);

    /* The host checks a layer's config before the start, so only a bad settings file gets here. */
    if (!dsh_settings_get(settings, NULL))
        settings->tree = cJSON_CreateObject();
    return settings->tree;
}

struct setting {
    const char *key;
    dsh_str value;
};

static int set_key(void *data, dsh_str current, dsh_buf *edited, G_GNUC_UNUSED dsh_error *err)
{
    const struct setting *setting = data;

    dsh_json_with(edited, current, setting->key, setting->value);
    return 0;
}

#undef dsh_ctx_save_setting
int dsh_ctx_save_setting(dsh_ctx *ctx, dsh_error *err, const char *key, const char *format, ...)
{
    DSH_BUF(value);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&value, format, args);
    va_end(args);
    return ctx->edit_settings(ctx, set_key, &(struct setting){key, value.str}, err);
}

void dsh_ctx_listen(dsh_ctx *ctx, const char *point, const void *table, void *data)
{
    ctx->add_hook(ctx, point, NULL, table, data, NULL);
}

int dsh_ctx_add_commands(dsh_ctx *ctx, const dsh_command_v1 *commands, size_t count, void *data,
                         dsh_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (ctx->add_hook(ctx, DSH_COMMAND_V1, commands[i].name, &commands[i], data, err) < 0)
            return -1;
    return 0;
}

void dsh_invocation_progress(dsh_invocation *call, const char *format, ...)
{
    va_list args;

    if (!call->progress)
        return;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    call->progress(call->progress_data, text);
}

int dsh_result_end(dsh_buf *result, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);

    va_end(args);
    dsh_jsonf(result, "'message':%s}", message);
    return 0;
}

#undef dsh_command_call
cJSON *dsh_command_call(dsh_ctx *ctx, dsh_session *session, dsh_cancel *cancel, dsh_error *err,
                        const char *name, const char *format, ...)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    g_autofree char *cwd = session ? g_strdup(session->root(session)) : g_get_current_dir();
    DSH_BUF(json);
    DSH_BUF(result);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    dsh_invocation call = {
        .args = json.str, .session = session, .cwd = cwd, .cancel = cancel ?: ctx->stopping};

    if (commands->run(commands, name, &call, &result, NULL, err) < 0)
        return NULL;
    return dsh_json_tree(result.str) ?: cJSON_CreateNull();
}
