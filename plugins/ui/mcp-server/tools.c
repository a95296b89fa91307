/* The pipeline's tools and results, in MCP's words. */
#include "server.h"
#include <dsh/images.h>

enum {
    MAX_STRUCTURED_BYTES = 64 << 10,
    MAX_IMAGE_SIDE = 2000,
    MAX_IMAGE_BYTES = 3 << 20,
};

static const cJSON *find_tool(const cJSON *tools, const char *name)
{
    DSH_JSON_EACH(tool, tools)
        if (dsh_same(dsh_json_string(tool, "name", NULL), name))
            return tool;
    return NULL;
}

void tools_list(const struct server *server, dsh_cancel *cancel, dsh_buf *result)
{
    const dsh_tools_v1 *tools = server->tools;
    DSH_BUF(offered);
    DSH_BUF(listed);

    tools->discover(tools, cancel);
    tools->offered(tools, NULL, &offered);
    tools->list(tools, &listed);
    g_autoptr(cJSON) details = dsh_json_tree(listed.str);

    dsh_jsonf(result, "{'tools':[");
    for (dsh_json_walk walk = {.rest = offered.str}; dsh_json_next(&walk);) {
        g_autofree char *name = dsh_json_unquote(dsh_json_member(walk.value, "name"));
        dsh_str description = dsh_json_member(walk.value, "description");
        dsh_str schema = dsh_json_member(walk.value, "parameters");
        const cJSON *tool = find_tool(details, name);

        dsh_jsonf(result,
                  "{'name':%s,'description':%p,'inputSchema':%p,"
                  "'annotations':{'readOnlyHint':%i,'openWorldHint':%i}}",
                  name, &description, &schema,
                  dsh_same(dsh_json_string(tool, "risk", NULL), "read"),
                  dsh_json_bool(tool, "external", true));
    }
    dsh_jsonf(result, "]");
}

static void write_image(dsh_ctx *ctx, dsh_str attachment, dsh_cancel *cancel, dsh_buf *blocks)
{
    static const dsh_image_limits limits = {MAX_IMAGE_SIDE, MAX_IMAGE_BYTES};
    DSH_ACQUIRE(dsh_images_v1, images, ctx, DSH_IMAGES_V1);
    g_autofree char *id = dsh_json_unquote(dsh_json_member(attachment, "attachmentId"));
    DSH_BUF(bytes);
    dsh_error why;

    if (!images || !id)
        return;
    const char *type = images->fit(images, id, &limits, cancel, &bytes, &why);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

    if (type)
        dsh_jsonf(blocks, "{'type':'image','data':%s,'mimeType':%s}", encoded, type);
    else
        dsh_jsonf(blocks, "{'type':'text','text':'[The image is missing: %s]'}", why.message);
}

static void write_images(dsh_ctx *ctx, dsh_str value, dsh_cancel *cancel, dsh_buf *blocks)
{
    dsh_str shown = dsh_json_member(value, "attachment");

    if (shown.len && *shown.ptr == '{')
        write_image(ctx, shown, cancel, blocks);
    for (dsh_json_walk walk = {.rest = shown}; dsh_json_next(&walk) && walk.container == '[';)
        write_image(ctx, walk.value, cancel, blocks);
}

int tools_call(const struct server *server, dsh_str params, dsh_cancel *cancel, dsh_buf *result,
               dsh_error *err)
{
    g_autofree char *name = dsh_json_unquote(dsh_json_member(params, "name"));
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request call = {.name = name, .args = dsh_json_member(params, "arguments")};
    const dsh_tool_batch batch = {&call, 1, NULL, server->command->cwd, "mcp", .cancel = cancel};

    if (server->tools->run(server->tools, &batch, err) < 0)
        return -1;
    if (dsh_error_is(&call.error, "unknown_tool"))
        return dsh_fail(err, call.error.code, "%s", call.error.message);
    dsh_jsonf(result, "{'content':[{'type':'text','text':%s}", call.text.ptr);
    write_images(server->ctx, call.value.str, cancel, result);
    dsh_jsonf(result, "],'isError':%i", *call.error.code);
    if (call.value.len && call.value.len <= MAX_STRUCTURED_BYTES && *call.value.ptr == '{')
        dsh_jsonf(result, "'structuredContent':%p", &call.value.str);
    return 0;
}
