/* The commands that store an image, read it, and attach it to a message. */
#include "store.h"
#include <dsh/process.h>
#include <dsh/spaces.h>
#include <fcntl.h>

/* The user names the file, so it may lie outside the space, but not in a protected place. */
static int store_file(dsh_ctx *ctx, const dsh_invocation *call, const char *typed, dsh_buf *json,
                      dsh_error *err)
{
    const dsh_spaces_v1 *spaces = ctx->service(ctx, DSH_SPACES_V1);
    g_autofree char *path = dsh_path_expand(typed, call->cwd);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = realpath(path, NULL);
    DSH_BUF(bytes);

    if (!real)
        return dsh_fail_errno(err, "cannot read '%s'", typed);
    if (spaces->check(spaces, call->session, call->cwd, real, DSH_ACCESS_READ, err) < 0)
        return -1;
    DSH_FD(fd) = open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);

    return store_read_fd(fd, typed, &bytes, err) ?: store_add(ctx, bytes.str, name, json, err);
}

static int add_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *path = dsh_json_string(args, "path", NULL);
    gsize length;

    if (path)
        return store_file(data, call, path, result, err);
    g_autofree guchar *bytes = g_base64_decode(dsh_json_string(args, "data", ""), &length);

    return store_add(data, (dsh_str){(char *)bytes, length}, dsh_json_string(args, "name", NULL),
                     result, err);
}

static int get_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_ctx *ctx = data;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));
    DSH_BUF(bytes);

    if (store_read(ctx, id, &bytes, err) < 0)
        return -1;
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

    dsh_jsonf(result, "{'attachment':");
    store_describe(bytes.str, id, NULL, result);
    dsh_jsonf(result, "'data':%s}", base64);
    return 0;
}

static int attach_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));
    DSH_BUF(attachment);
    DSH_BUF(message);

    if (store_file(ctx, call, path, &attachment, err) < 0)
        return -1;
    dsh_jsonf(&message, "{'content':[{'type':'image','attachment':%p}]}", &attachment.str);
    if (agent->send(agent, call->session, message.str, DSH_INJECT, err) < 0)
        return -1;
    dsh_jsonf(result, "{'attachment':%p", &attachment.str);
    return dsh_result_end(result, "%s goes with your next message.", path);
}

#define PATH DSH_JSON("path": {"type": "string", "minLength": 1, "description": "An image file"})
#define DATA \
    DSH_JSON("data": {"type": "string", "description": "The image in base64"}, \
    "name": {"type": "string", "maxLength": 255, "description": "Its file name"})
#define ID \
    DSH_JSON("id": {"type": "string", "pattern": "^[0-9a-f]{64}$", "description": "Its hash"})

static const dsh_command_v1 commands[] = {
    {"attach", "Attach an image to the next message", DSH_ARGS(("path"), PATH), DSH_LIST("path..."),
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = attach_run},
    {"attachment add", "Store an image", DSH_ARGS((), PATH "," DATA), .flags = DSH_COMMAND_HIDDEN,
     .run = add_run},
    {"attachment get", "Read a stored image", DSH_ARGS(("id"), ID), .flags = DSH_COMMAND_HIDDEN,
     .run = get_run},
};

static int attachments_start(dsh_ctx *ctx, dsh_error *err)
{
    store_provide(ctx);
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}

DSH_PLUGIN(.id = "attachments",
           .summary = "Stores the images that go with messages, and scales them",
           .provides = DSH_LIST(DSH_IMAGES_V1), .uses = DSH_LIST(DSH_PROCESS_V1),
           .needs = DSH_LIST(DSH_AGENT_V1, DSH_SPACES_V1), .start = attachments_start);
