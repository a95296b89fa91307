/* An app's menu of slash commands, and the choices of those that take one. */
#include "request.h"

/* A command whose `name` is one of a list, which the command `lister` gives. */
struct picker {
    const char *command, *lister;
    void (*write)(const cJSON *list, dsh_buf *options);
};

static void write_option(dsh_buf *options, const char *id, const char *label, const char *current)
{
    dsh_jsonf(options, "{'id':%s,'label':%s,'selected':%i}", id, label, dsh_same(id, current));
}

static void write_models(const cJSON *list, dsh_buf *options)
{
    const cJSON *now = dsh_json_get(list, "current");
    g_autofree char *current = g_strconcat(dsh_json_string(now, "provider", ""), "/",
                                           dsh_json_string(now, "model", ""), NULL);

    DSH_JSON_EACH(provider, dsh_json_get(list, "providers"))
        DSH_JSON_EACH(model, dsh_json_get(provider, "models")) {
            g_autofree char *id = g_strconcat(dsh_json_string(provider, "id", ""), "/",
                                              dsh_json_string(model, "id", ""), NULL);

            write_option(options, id, id, current);
        }
}

static void write_presets(const cJSON *list, dsh_buf *options)
{
    DSH_JSON_EACH(name, dsh_json_get(list, "allowed"))
        write_option(options, name->valuestring, name->valuestring,
                     dsh_json_string(list, "preset", NULL));
}

static void write_setups(const cJSON *list, dsh_buf *options)
{
    DSH_JSON_EACH(setup, dsh_json_get(list, "setups"))
        write_option(options, dsh_json_string(setup, "id", ""), dsh_json_string(setup, "name", ""),
                     dsh_json_string(list, "current", NULL));
}

static const struct picker pickers[] = {
    {"model use", "model list", write_models},
    {"permission", "permission", write_presets},
    {"setup use", "setup list", write_setups},
};

/* The apps refuse a whole menu in which one name has a space. To be freed. */
static char *menu_name(const char *command)
{
    return g_strdelimit(g_strdup(command), " ", '-');
}

static const struct picker *find_picker(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pickers); i++) {
        g_autofree char *own = menu_name(pickers[i].command);

        if (dsh_same(own, name))
            return &pickers[i];
    }
    return NULL;
}

static void write_command(const cJSON *command, dsh_buf *reply)
{
    const char *words = dsh_json_string(command, "name", "");
    g_autofree char *name = menu_name(words);

    dsh_jsonf(reply, "{'id':%s,'name':%s,'description':%s,'ui':", words, name,
              dsh_json_string(command, "summary", ""));
    if (find_picker(name))
        dsh_jsonf(reply, "{'kind':'select','optionsRequest':'command-options',"
                         "'selectionRequest':'command-select'}}");
    else if (cJSON_GetArraySize(dsh_json_get(command, "positional")))
        dsh_jsonf(reply, "{'kind':'input','submitRequest':'command-execute','insertText':'/%s '}}",
                  words);
    else
        dsh_jsonf(reply,
                  "{'kind':'immediate','submitRequest':'command-execute','submitText':'/%s'}}",
                  words);
}

static int list_commands(struct request *request)
{
    DSH_BUF(json);

    request->gateway->commands->list(request->gateway->commands, &json);
    g_autoptr(cJSON) commands = dsh_json_tree(json.str);

    dsh_jsonf(request->reply, "'groups':[{'id':'commands','title':'Commands','items':[");
    DSH_JSON_EACH(command, commands)
        if (!dsh_json_bool(command, "hidden", false) &&
            !dsh_json_bool(command, "shell_only", false))
            write_command(command, request->reply);
    dsh_jsonf(request->reply, "]}]");
    return 0;
}

static int execute(struct request *request)
{
    const dsh_commands_v1 *commands = request->gateway->commands;
    const char *line = request_need(request, "line");
    dsh_invocation call = {.session = request->session, .cancel = request->gateway->closing};
    char id[DSH_UUID_SIZE];
    DSH_BUF(result);
    DSH_BUF(text);

    if (!line)
        return -1;
    bool done = commands->run_line(commands, line, &call, &result, &text, request->err) == 0;

    dsh_uuid(id);
    dsh_jsonf(request->reply, "'line':%s,'commandId':%s,'result':{'kind':%s,'text':%s}", line, id,
              done ? "success" : "error", done ? text.ptr : request->err->message);
    return !done && dsh_error_is(request->err, "unknown_command") ? -1 : 0;
}

static const struct picker *need_picker(struct request *request)
{
    const char *name = dsh_json_string(request->args, "command", "");
    const struct picker *picker = find_picker(name);

    if (!picker)
        dsh_error_set(request->err, "unknown_command", "'%s' has no list to choose from", name);
    dsh_jsonf(request->reply, "'command':%s", name);
    return picker;
}

static int write_options(struct request *request, const struct picker *picker, dsh_buf *json)
{
    g_autoptr(cJSON) list = request_call(request, picker->lister, "{}");

    dsh_jsonf(json, "[");
    picker->write(list, json);
    dsh_jsonf(json, "]");
    return list ? 0 : -1;
}

static int list_options(struct request *request)
{
    const struct picker *picker = need_picker(request);

    dsh_jsonf(request->reply, "'options':");
    return picker ? write_options(request, picker, request->reply) : -1;
}

static int select_option(struct request *request)
{
    const struct picker *picker = need_picker(request);
    const char *id = picker ? request_need(request, "optionId") : NULL;
    DSH_BUF(json);

    if (!id || request_done(request_call(request, picker->command, "{'name':%s}", id)) < 0 ||
        write_options(request, picker, &json) < 0)
        return -1;
    g_autoptr(cJSON) options = dsh_json_tree(json.str);

    DSH_JSON_EACH(option, options)
        if (dsh_json_bool(option, "selected", false)) {
            dsh_json_put(request->reply, "selected", option);
            break;
        }
    return picker->write == write_models ? selection_write(request, "value") : 0;
}

const struct handler command_handlers[] = {
    {"commands", list_commands, .flags = READS | OPTIONAL},
    {"command-execute", execute, WRITES | LONG, .kind = "command-executed"},
    {"command-options", list_options, .flags = READS},
    {"command-select", select_option, WRITES, .kind = "command-selected", .error = "bad-request"},
    {0},
};
