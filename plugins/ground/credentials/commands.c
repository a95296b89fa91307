/* auth set, auth remove and auth status. */
#include "credentials.h"
#include <dsh/host.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

/* Reads to the end of the input, or of its first line. It stops just past the longest key. */
static int read_input(bool one_line, dsh_cancel *cancel, dsh_buf *secret, dsh_error *err)
{
    const size_t room = 2 * MAX_SECRET_BYTES;

    dsh_buf_reserve(secret, room);
    while (secret->len < room && !(one_line && memchr(secret->ptr, '\n', secret->len))) {
        if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, cancel, err) < 0)
            return -1;
        ssize_t count = read(STDIN_FILENO, secret->ptr + secret->len, room - secret->len);

        if (count <= 0)
            return count ? dsh_fail_errno(err, "cannot read the key") : 0;
        dsh_buf_set_len(secret, secret->len + (size_t)count);
    }
    return 0;
}

static int read_piped(dsh_cancel *cancel, dsh_buf *secret, dsh_error *err)
{
    if (read_input(false, cancel, secret, err) < 0)
        return -1;
    dsh_text_decode(secret, 0, NULL); /* the store refuses what is still not text */
    return 0;
}

static int read_secret(const char *name, dsh_cancel *cancel, dsh_buf *secret, dsh_error *err)
{
    struct termios before, hidden;

    if (tcgetattr(STDIN_FILENO, &before) < 0)
        return read_piped(cancel, secret, err);
    hidden = before;
    hidden.c_lflag &= ~(tcflag_t)ECHO;
    /* Either key would leave the terminal without its echo. */
    hidden.c_cc[VSUSP] = hidden.c_cc[VQUIT] = _POSIX_VDISABLE;
    if (tcsetattr(STDIN_FILENO, TCSANOW, &hidden) < 0)
        return dsh_fail_errno(err, "cannot hide the input");
    fprintf(stderr, "Paste %s (it is not shown): ", name);
    int result = read_input(true, cancel, secret, err);

    /* The flush keeps the rest of a paste from the shell. */
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
    fputc('\n', stderr);
    return result;
}

static void report(dsh_buf *result, const char *verb, const char *name)
{
    g_autofree char *message = g_strdup_printf("%s %s.", verb, name);

    dsh_jsonf(result, "{'name':%s,'message':%s}", name, message);
}

static int set_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_credentials_v1 *api = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *name = dsh_json_string(args, "name", DEFAULT_NAME);
    DSH_SECRET(secret);

    if (name_check_writable(name, err) < 0 || read_secret(name, call->cancel, &secret, err) < 0 ||
        api->set(api, name, secret.str, err) < 0)
        return -1;
    report(result, "Saved", name);
    return 0;
}

static int remove_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_credentials_v1 *api = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *name = dsh_json_string(args, "name", DEFAULT_NAME);

    if (api->remove(api, name, err) < 0)
        return -1;
    report(result, "Removed", name);
    return 0;
}

static int list_names(struct credentials *credentials, GPtrArray *names, dsh_error *err)
{
    DSH_LOCK(&credentials->lock);

    if (store_refresh(credentials, err) < 0)
        return -1;
    g_ptr_array_add(names, g_strdup(DEFAULT_NAME));
    for (dsh_json_walk walk = {.rest = credentials->stored}; dsh_json_next(&walk);)
        if (!dsh_str_is(walk.key, DEFAULT_NAME))
            g_ptr_array_add(names, g_strndup(walk.key.ptr, walk.key.len));
    return 0;
}

/* A key that a row needs is listed even while it is missing, so that it can be added. */
static void add_needed_names(dsh_ctx *ctx, GPtrArray *names)
{
    DSH_ACQUIRE(dsh_host_v1, host, ctx, DSH_HOST_V1);
    DSH_BUF(json);

    if (host)
        host->describe(host, &json);
    g_autoptr(cJSON) rows = dsh_json_tree(dsh_json_member(json.str, "rows"));

    DSH_JSON_EACH(row, rows) {
        const char *name = dsh_json_string(dsh_json_get(row, "config"), "key_ref", NULL);

        if (name && !dsh_json_bool(row, "disabled", false) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static int status_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct credentials *credentials = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *only = dsh_json_string(args, "name", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    if ((only && name_check(only, err) < 0) || list_names(credentials, names, err) < 0)
        return -1;
    add_needed_names(credentials->ctx, names);
    if (only) {
        g_ptr_array_set_size(names, 0);
        g_ptr_array_add(names, g_strdup(only));
    }
    dsh_jsonf(result, "{'keys':[");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];

        dsh_jsonf(result, "{'name':%s,'source':%s}", name,
                  credentials->api.source(&credentials->api, name));
    }
    dsh_jsonf(result, "]}");
    return 0;
}

static void status_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(key, dsh_json_get(tree, "keys")) {
        const char *name = dsh_json_string(key, "name", "");
        const char *source = dsh_json_string(key, "source", NULL);

        if (source)
            dsh_buf_printf(text, "%s: from the %s\n", name, source);
        else
            dsh_buf_printf(text, "%s: not set; run `dshc auth set %s`\n", name, name);
    }
}

static const char name_schema[] = DSH_JSON({"type": "object", "properties": {
    "name": {"type": "string", "description": "The name of the key, such as DEEPSEEK_API_KEY."}
}});

static const dsh_command_v1 commands[] = {
    {
        .name = "auth set",
        .summary = "Store a key, read from the terminal or stdin",
        .args_schema = name_schema,
        .positional = DSH_LIST("name"),
        .flags = DSH_COMMAND_SHELL_ONLY,
        .run = set_run,
    },
    {
        .name = "auth remove",
        .summary = "Delete a stored key",
        .args_schema = name_schema,
        .positional = DSH_LIST("name"),
        .run = remove_run,
    },
    {
        .name = "auth status",
        .summary = "Show where each key comes from",
        .args_schema = name_schema,
        .positional = DSH_LIST("name"),
        .run = status_run,
        .render = status_render,
    },
};

int credentials_add_commands(struct credentials *credentials, dsh_error *err)
{
    return dsh_ctx_add_commands(credentials->ctx, commands, G_N_ELEMENTS(commands), credentials,
                                err);
}
