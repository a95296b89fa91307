#include <dshlib.h>
#include <dshlib/layer.h>
#include <dshlib/yaml.h>

/* The first line that is no comment, blank or document marker, from its first character on. */
static dsh_str first_content(dsh_str layer, size_t *indent)
{
    for (dsh_str line; dsh_text_next_line(&layer, &line);) {
        g_autofree char *text = g_strndup(line.ptr, line.len);

        *indent = strspn(text, " ");
        g_strstrip(text);
        if (*text && *text != '#' && *text != '%' && !g_str_has_prefix(text, "---"))
            return (dsh_str){line.ptr + *indent, line.len - *indent};
    }
    *indent = 0;
    return dsh_str_of("");
}

/* No item can follow a list in brackets, so its items get a line each. */
static int unbracket(const char *path, dsh_buf *layer, size_t start, dsh_error *err)
{
    dsh_str list = {layer->ptr + start, layer->len - start};
    DSH_BUF(json);
    DSH_BUF(rest);

    if (dsh_yaml_to_json(path, layer->str, &json, err) < 0)
        return -1;
    if (g_str_has_prefix(list.ptr, "[]"))
        dsh_buf_puts(&rest, list.ptr + strlen("[]"));
    else if (strstr(list.ptr, " #") || strstr(list.ptr, "\n#"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "%s is one list in brackets with comments, which adding to it would lose; "
                        "start each patch on a line of its own with '- '",
                        path);
    for (dsh_json_walk item = {.rest = json.str}; dsh_json_next(&item);) {
        DSH_BUF(line);

        dsh_json_compact(&line, item.value);
        dsh_buf_printf(&rest, "\n- %s", line.ptr);
    }
    dsh_buf_set_len(layer, start);
    dsh_buf_add(layer, rest.str);
    return 0;
}

/* Nothing can follow the marker "...", which means the same as the end of the file. */
static void drop_end_marker(dsh_buf *layer)
{
    g_autoptr(GRegex) marker =
        g_regex_new("^\\.\\.\\.(?=\\s|$)[ \\t]*", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *without =
        g_regex_replace_literal(marker, layer->str.ptr, (gssize)layer->len, 0, "", 0, NULL);

    dsh_buf_set_len(layer, 0);
    dsh_buf_puts(layer, without);
}

int dsh_layer_append(const char *path, dsh_buf *layer, dsh_str patch, dsh_error *err)
{
    const char *line_end = layer->len && strstr(layer->ptr, "\r\n") ? "\r\n" : "\n";
    size_t indent;
    dsh_str first = first_content(layer->str, &indent);
    DSH_BUF(json);

    if (*first.ptr == '[') {
        if (unbracket(path, layer, (size_t)(first.ptr - layer->ptr), err) < 0)
            return -1;
        indent = 0;
    }
    if (layer->len)
        drop_end_marker(layer);
    if (layer->len && layer->ptr[layer->len - 1] != '\n')
        dsh_buf_puts(layer, line_end);
    for (dsh_str line; dsh_text_next_line(&patch, &line);)
        dsh_buf_printf(layer, "%*s%.*s%s", (int)indent, "", DSH_STR_ARG(line), line_end);
    return dsh_yaml_to_json(path, layer->str, &json, err);
}
