/* The marked lines of the home's patch.yml. The user's own lines there stay as they are. */
#include "reload.h"
#include <dshlib/layer.h>

#define MARK " # set in a workbench"

enum {
    MAX_LAYER_BYTES = 1 << 20
};

char *marks_path(const dsh_ctx *ctx)
{
    return g_build_filename(ctx->home, "patch.yml", NULL);
}

int marks_read(const char *path, dsh_buf *layer, dsh_error *err)
{
    if (dsh_file_read_text(path, MAX_LAYER_BYTES, layer, err) == 0)
        return 0;
    return dsh_error_is(err, "not_found") ? 0 : -1;
}

static void write_start(dsh_buf *line, const char *id, const char *key)
{
    dsh_buf_printf(line, "- {id: \"%s\", optional: true, %s", id, key ? "set: {" : "disabled");
    if (key)
        dsh_json_quote(line, dsh_str_of(key));
    dsh_buf_puts(line, ": ");
}

static const char *end_of(const char *key)
{
    return key ? "}}" MARK : "}" MARK;
}

/* Empty unless this is the setting's line. */
static dsh_str value_in(dsh_str line, dsh_str start, const char *key)
{
    dsh_str text = dsh_text_trim(line), end = dsh_str_of(end_of(key));

    if (text.len <= start.len + end.len || memcmp(text.ptr, start.ptr, start.len) != 0 ||
        memcmp(text.ptr + text.len - end.len, end.ptr, end.len) != 0)
        return dsh_str_of("");
    return (dsh_str){text.ptr + start.len, text.len - start.len - end.len};
}

dsh_str marks_find(dsh_str layer, const char *id, const char *key)
{
    DSH_BUF(start);

    write_start(&start, id, key);
    for (dsh_str line; dsh_text_next_line(&layer, &line);) {
        dsh_str value = value_in(line, start.str, key);

        if (value.len)
            return value;
    }
    return dsh_str_of("");
}

int marks_put(const char *path, dsh_buf *layer, const char *id, const char *key, dsh_str value,
              dsh_error *err)
{
    DSH_BUF(start);
    DSH_BUF(kept);
    DSH_BUF(compact);

    write_start(&start, id, key);
    for (dsh_str rest = layer->str, line; dsh_text_next_line(&rest, &line);)
        if (!value_in(line, start.str, key).len)
            dsh_buf_printf(&kept, "%.*s\n", DSH_STR_ARG(line));
    dsh_buf_set_len(layer, 0);
    dsh_buf_add(layer, kept.str);
    if (!value.len)
        return 0;
    dsh_json_compact(&compact, value);
    dsh_buf_printf(&start, "%s%s\n", compact.ptr, end_of(key));
    return dsh_layer_append(path, layer, start.str, err);
}
