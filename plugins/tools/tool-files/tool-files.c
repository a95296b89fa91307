/* The tools that read and change files in a space, and echo. */
#include "observed.h"
#include <dsh/images.h>
#include <dsh/reach.h>

static int echo_run(G_GNUC_UNUSED void *data, dsh_call *call, dsh_buf *value,
                    G_GNUC_UNUSED dsh_error *err)
{
    dsh_str text = dsh_json_member(call->args, "text");

    dsh_jsonf(value, "{'text':%p}", &text);
    return 0;
}

static void echo_render(dsh_str value, dsh_buf *out)
{
    g_autofree char *text = dsh_json_unquote(dsh_json_member(value, "text"));

    dsh_buf_puts(out, text);
}

static const char echo_schema[] = DSH_JSON({
    "type": "object",
    "required": ["text"],
    "properties": {"text": {"type": "string", "description": "Any text."}}
});

static const dsh_tool echo_tool = {
    .name = "echo",
    .description = "Return the text unchanged.",
    .input_schema = echo_schema,
    .output_schema = echo_schema,
    .risk = DSH_RISK_READ,
    .run = echo_run,
    .render = echo_render,
};

/* Its diff says it all. */
static void describe_change(G_GNUC_UNUSED dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    const char *remark = value.len ? strchr(text.ptr, '\n') : NULL;

    dsh_jsonf(json, "'output':%s", remark ? remark + 1 : NULL);
}

static void describe_read(G_GNUC_UNUSED dsh_str args, dsh_str value, G_GNUC_UNUSED dsh_str text,
                          dsh_buf *json)
{
    int64_t first = dsh_json_count(value, "offset"), total = dsh_json_count(value, "total_lines");
    int64_t last =
        dsh_json_count(value, "next_offset") ? dsh_json_count(value, "next_offset") - 1 : total;

    if (first > 1 || last < total)
        dsh_jsonf(json, "'summary':'Lines %ld to %ld of %ld'", first, last, total);
    else if (total)
        dsh_jsonf(json, "'summary':'%ld line%s'", total, total == 1 ? "" : "s");
}

static const dsh_tool_face_v1 faces[] = {
    {"read_file", "read", "Read", "path", describe_read},
    {"list_dir", "read", "List", "path", NULL},
    {"write_file", "edit", "Write", "path", describe_change},
    {"edit_file", "edit", "Edit", "path", describe_change},
};

static int files_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_tool *const tools[] = {&echo_tool, &read_file_tool, &list_dir_tool, &write_file_tool,
                                     &edit_file_tool};
    struct files *files = dsh_ctx_alloc(ctx, sizeof *files);

    *files = (struct files){ctx, dsh_ctx_reachable(ctx), observed_new(ctx)};
    for (size_t i = 0; i < sizeof tools / sizeof(void *); i++)
        if (dsh_ctx_add_tools(ctx, tools[i], 1, files, err) < 0)
            return -1;
    return dsh_ctx_add_faces(ctx, faces, G_N_ELEMENTS(faces), err);
}

DSH_PLUGIN(.id = "tool-files", .summary = "Reads, lists, writes and edits files in the space",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_SPACES_V1),
           .uses = DSH_LIST(DSH_REACH_V1, DSH_IMAGES_V1), .start = files_start);
