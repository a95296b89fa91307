#include <dshlib.h>
#include <dshlib/yaml.h>
#include <libfyaml.h>

enum {
    MAX_JSON_BYTES = 8 << 20
}; /* aliases can multiply a small file */

typedef struct fy_diag fy_diag;
typedef struct fy_parser fy_parser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fy_diag, fy_diag_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fy_parser, fy_parser_destroy)

struct writer {
    const char *path;
    dsh_buf *json;
    int line;
    dsh_error *err;
};

static int write_node(struct writer *writer, struct fy_node *node, int depth);

/* Moves down to the line of the node's first scalar. */
static void move_to(struct writer *writer, struct fy_node *node)
{
    while (node && !fy_node_is_scalar(node))
        node = fy_node_is_sequence(node) ? fy_node_sequence_get_by_index(node, 0)
                                         : fy_node_pair_key(fy_node_mapping_get_by_index(node, 0));
    const struct fy_mark *mark = node ? fy_token_start_mark(fy_node_get_scalar_token(node)) : NULL;

    for (; mark && writer->line <= mark->line; writer->line++)
        dsh_buf_putc(writer->json, '\n');
}

static dsh_str scalar_text(struct fy_node *node)
{
    dsh_str text = {0};

    text.ptr = fy_node_get_scalar(node, &text.len);
    return text.ptr ? text : dsh_str_of("");
}

static void write_scalar(struct writer *writer, struct fy_node *node)
{
    dsh_str text = scalar_text(node);
    g_autofree char *word = g_ascii_strdown(text.ptr, (gssize)text.len);
    bool plain = fy_node_get_style(node) == FYNS_PLAIN;

    if (plain && dsh_list_has(DSH_LIST("", "~"), word))
        dsh_buf_puts(writer->json, "null");
    else if (plain && dsh_json_check(dsh_str_of(word), NULL) == 0)
        dsh_buf_puts(writer->json, word); /* a number, true, false or null */
    else
        dsh_json_quote(writer->json, text);
}

static int write_sequence(struct writer *writer, struct fy_node *node, int depth)
{
    void *position = NULL;
    const char *separator = "";

    dsh_buf_putc(writer->json, '[');
    for (struct fy_node *item; (item = fy_node_sequence_iterate(node, &position));) {
        dsh_buf_puts(writer->json, separator);
        separator = ",";
        if (write_node(writer, item, depth + 1) < 0)
            return -1;
    }
    dsh_buf_putc(writer->json, ']');
    return 0;
}

static int write_mapping(struct writer *writer, struct fy_node *node, int depth)
{
    void *position = NULL;
    const char *separator = "";

    dsh_buf_putc(writer->json, '{');
    for (struct fy_node_pair *pair; (pair = fy_node_mapping_iterate(node, &position));) {
        struct fy_node *key = fy_node_pair_key(pair);

        dsh_buf_puts(writer->json, separator);
        separator = ",";
        move_to(writer, key);
        if (!key || !fy_node_is_scalar(key))
            return dsh_fail(writer->err, DSH_E_CONFIG, "%s:%d: a key must be plain text",
                            writer->path, writer->line);
        dsh_json_quote(writer->json, scalar_text(key));
        dsh_buf_putc(writer->json, ':');
        if (write_node(writer, fy_node_pair_value(pair), depth + 1) < 0)
            return -1;
    }
    dsh_buf_putc(writer->json, '}');
    return 0;
}

static int write_node(struct writer *writer, struct fy_node *node, int depth)
{
    const char *fault = NULL;
    size_t tag_length;

    move_to(writer, node);
    if (node && fy_node_is_alias(node) && !(node = fy_node_dereference(node)))
        fault = "an alias names no anchor; quote text that starts with '*'";
    else if (depth > DSH_JSON_MAX_DEPTH || writer->json->len > MAX_JSON_BYTES)
        fault = "nested deeper than 64 levels, or over 8 MiB with its aliases written out";
    else if (node && fy_node_get_tag(node, &tag_length))
        fault = "tags are not supported; quote text that starts with '!'";
    if (fault)
        return dsh_fail(writer->err, DSH_E_CONFIG, "%s:%d: %s", writer->path, writer->line, fault);
    if (!node)
        dsh_buf_puts(writer->json, "null");
    else if (fy_node_is_scalar(node))
        write_scalar(writer, node);
    else if (fy_node_is_sequence(node))
        return write_sequence(writer, node, depth);
    else
        return write_mapping(writer, node, depth);
    return 0;
}

static int syntax_error(const char *path, dsh_str yaml, fy_diag *diag, dsh_error *err)
{
    void *position = NULL;
    const struct fy_diag_error *first = fy_diag_errors_iterate(diag, &position);
    const char *hint = "";
    dsh_str line;

    while (dsh_text_next_line(&yaml, &line))
        if (dsh_str_is(dsh_text_head(line, 2), "[]"))
            hint = "; remove the line '[]', which ends the list";
        else if (dsh_str_is(dsh_text_head(line, 1), "\t"))
            hint = "; indent with spaces, not tabs";
    return dsh_fail(err, DSH_E_CONFIG, "%s:%d: invalid YAML: %s%s", path, first ? first->line : 1,
                    first ? first->msg : "cannot parse it", hint);
}

int dsh_yaml_to_json(const char *path, dsh_str yaml, dsh_buf *json, dsh_error *err)
{
    struct writer writer = {.path = path, .json = json, .line = 1, .err = err};
    g_autoptr(fy_diag) diag = fy_diag_create(&(struct fy_diag_cfg){.level = FYET_ERROR});
    g_autoptr(fy_parser) parser = fy_parser_create(
        &(struct fy_parse_cfg){.flags = FYPCF_QUIET | FYPCF_JSON_NONE, .diag = diag});
    int result = 0;

    if (!yaml.len)
        return 0;
    fy_diag_set_collect_errors(diag, true);
    fy_parser_set_string(parser, yaml.ptr, yaml.len);
    for (struct fy_document *document; !result && (document = fy_parse_load_document(parser));) {
        struct fy_node *root = fy_document_root(document);
        bool empty = !root || (fy_node_is_scalar(root) && !scalar_text(root).len);

        if (!empty && json->len) {
            move_to(&writer, root);
            result = dsh_fail(err, DSH_E_CONFIG,
                              "%s:%d: the file must be one list or mapping; remove the '---' "
                              "or '[]' above this line",
                              path, writer.line);
        } else if (!empty) {
            result = write_node(&writer, root, 0);
        }
        fy_parse_document_destroy(parser, document);
    }
    if (!result && (fy_diag_got_error(diag) || fy_parser_get_stream_error(parser)))
        return syntax_error(path, yaml, diag, err);
    if (!result && json->len && dsh_json_check(json->str, err) < 0)
        return dsh_fail_prefix(err, "%s:", path);
    return result;
}
