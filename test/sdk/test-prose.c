/* How a reply's Markdown is read. */
#include <dshlib/file.h>
#include <dshlib/json.h>
#include <dshlib/prose.h>
#include <dshtest.h>

static void add_text(cmark_node *node, GString *text)
{
    g_string_append(text, cmark_node_get_literal(node) ?: "");
    DSH_PROSE_EACH(child, node)
        add_text(child, text);
    if (cmark_node_get_type(node) == CMARK_NODE_PARAGRAPH || dsh_prose_is(node, "softbreak"))
        g_string_append_c(text, ' ');
}

static char *text_of(cmark_node *node)
{
    GString *text = g_string_new("");

    add_text(node, text);
    return g_strstrip(g_string_free(text, false));
}

static void collect(cmark_node *node, const char *kind, cJSON *found)
{
    g_autofree char *text = text_of(node);

    if (dsh_prose_is(node, kind) && dsh_same(kind, "item"))
        cJSON_AddItemToArray(found,
                             cJSON_CreateNumber(cmark_node_get_list_start(cmark_node_parent(node)) +
                                                cJSON_GetArraySize(found)));
    else if (dsh_prose_is(node, kind))
        cJSON_AddItemToArray(found, cJSON_CreateString(cmark_node_get_url(node) ?: text));
    DSH_PROSE_EACH(child, node)
        collect(child, kind, found);
}

static void check_spans(cmark_node *document, const char *kind, const cJSON *expected)
{
    g_autoptr(cJSON) found = cJSON_CreateArray();
    DSH_BUF(got);
    DSH_BUF(wanted);

    collect(document, kind, found);
    dsh_json_print(&got, found);
    dsh_json_print(&wanted, expected);
    ck_assert_str_eq(got.ptr, expected ? wanted.ptr : "[]");
}

DSH_TEST(the_shared_vectors_are_read_as_they_say)
{
    DSH_BUF(file);

    ck_assert_int_eq(
        dsh_file_read_text(SOURCE_DIR "/test/formats/markdown.json", 1 << 20, &file, NULL), 0);
    g_autoptr(cJSON) vectors = dsh_json_tree(file.str);

    ck_assert_int_gt(cJSON_GetArraySize(vectors), 0);
    DSH_JSON_EACH(vector, vectors) {
        g_autoptr(cmark_node) document =
            dsh_prose_parse(dsh_str_of(dsh_json_string(vector, "source", "")));
        g_autofree char *text = text_of(document);

        ck_assert_str_eq(text, dsh_json_string(vector, "text", ""));
        check_spans(document, "strong", dsh_json_get(vector, "bold"));
        check_spans(document, "link", dsh_json_get(vector, "links"));
        check_spans(document, "strikethrough", dsh_json_get(vector, "struck"));
        check_spans(document, "item", dsh_json_get(vector, "numbers"));
    }
}

DSH_TEST(any_code_comes_out_as_it_went_in)
{
    static const char *const bits[] = {"*", "**", "~~", "__", "a",  "(",        ".py", "/",
                                       "<", ">",  "，", "中", "\\", "https://", " ",   "\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        DSH_BUF(code);

        for (int i = 0; i < 12; i++)
            dsh_buf_puts(&code, bits[g_rand_int_range(random, 0, G_N_ELEMENTS(bits))]);
        dsh_buf_putc(&code, '\n');
        g_autofree char *source = g_strconcat("```\n", code.ptr, "```\n", NULL);
        g_autoptr(cmark_node) document = dsh_prose_parse(dsh_str_of(source));

        ck_assert_str_eq(cmark_node_get_literal(cmark_node_first_child(document)), code.ptr);
    }
}
