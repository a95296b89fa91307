/* Markdown to and from ADF, wiki markup and storage, and edits of a stored page. */
#include "markup.h"
#include <dshtest.h>

#define IMAGE "<ac:image ac:width=\"9\"><ri:attachment ri:filename=\"a.png\" /></ac:image>"
#define PANEL(body)                                                  \
    "<ac:structured-macro ac:name=\"info\"><ac:rich-text-body>" body \
    "</ac:rich-text-body></ac:structured-macro>"
#define CODE(body)                                                                           \
    "<ac:structured-macro ac:name=\"code\"><ac:parameter ac:name=\"title\">t</ac:parameter>" \
    "<ac:plain-text-body><![CDATA[" body "]]></ac:plain-text-body></ac:structured-macro>"
#define TABLE(rows)                                                                             \
    "<table "                                                                                   \
    "data-layout=\"wide\"><colgroup><col/></colgroup><tbody><tr><th>K</th><th>V</th></tr>" rows \
    "</tbody></table>"
#define LAYOUT(body)                                      \
    "<ac:layout><ac:layout-section><ac:layout-cell>" body \
    "</ac:layout-cell></ac:layout-section></ac:layout>"
#define RED(text) "<span style=\"color: red\">" text "</span>"

static void assert_reads(const char *storage, const char *markdown)
{
    DSH_BUF(out);
    dsh_error err;

    dsh_assert_ok(storage_read(dsh_str_of(storage), &out, &err), err);
    ck_assert_str_eq(out.ptr, markdown);
}

DSH_TEST(storage_reads_as_markdown)
{
    assert_reads("", "");
    assert_reads("<p>a<strong> b </strong>c<em/></p>\r\n<p/><h2>d</h2>", "a **b** c\n\n## d");
    assert_reads("<p title=\"&eacute;>\">&eacute;&lt;&odd; <!-- <p> -->&#x41;</p>", "é<\\&odd; A");
    assert_reads("<p># 1. *a* _b_ [c](d) sk_live-_x</p>",
                 "\\# 1. \\*a\\* \\_b_ [c]\\(d) sk_live-_x");
    assert_reads("<ol start=\"9\"><li>a<ul><li>b</li></ul></li><li><p>c</p><p>d</p></li></ol>",
                 "9. a\n   - b\n10. c\n\n    d");
    assert_reads(TABLE("<tr><td><p>a|b</p><p>c</p></td><td/></tr>"),
                 "| K | V |\n| --- | --- |\n| a\\|b<br>c |  |");
    assert_reads(LAYOUT(PANEL("<p>a</p>")), "{{begin info}}\n\na\n\n{{end}}");
    assert_reads(CODE("a &nbsp; ```"), "````title=\"t\"\na &nbsp; ```\n````");
    assert_reads("<ac:task-list><ac:task><ac:task-id>1</ac:task-id><ac:task-status>complete"
                 "</ac:task-status><ac:task-body>a</ac:task-body></ac:task></ac:task-list>",
                 "- [x] a");
}

DSH_TEST(alt_text_titles_and_braces_are_read)
{
    DSH_BUF(out);
    dsh_error err;

    assert_reads("<p><a href=\"https://a.test\" title=\"the &quot;b&quot;\">a</a></p>",
                 "[a](https://a.test \"the \\\"b\\\"\")");
    dsh_assert_ok(
        storage_read(dsh_str_of("<p><ac:image ac:alt=\"The plan\"><ri:attachment "
                                "ri:filename=\"a.png\"/></ac:image><ac:structured-macro "
                                "ac:name=\"math\"><ac:parameter ac:name=\"body\">\\frac{1}{x}"
                                "</ac:parameter></ac:structured-macro></p>"),
                     &out, &err),
        err);
    ck_assert_msg(strstr(out.ptr, "The plan") && strstr(out.ptr, "\\frac{1}{x}"), "%s", out.ptr);
}

DSH_TEST(storage_that_is_not_a_fragment_is_refused)
{
    const char *const bad[] = {"<p>", "</page><page>", "<!DOCTYPE a [<!ENTITY b SYSTEM 'c'>]>&b;"};

    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        DSH_BUF(out);
        dsh_error err;

        ck_assert_int_lt(storage_read(dsh_str_of(bad[i]), &out, &err), 0);
        ck_assert_str_eq(err.code, "bad_page");
    }
}

/* `expected` is NULL if the edit must be refused. */
static void assert_edit(const char *storage, const char *old, const char *new, const char *expected)
{
    DSH_BUF(shown);
    DSH_BUF(out);
    dsh_error err;

    dsh_assert_ok(storage_read(dsh_str_of(storage), &shown, &err), err);
    dsh_assert_contains(shown.ptr, old);
    size_t from = (size_t)(strstr(shown.ptr, old) - shown.ptr);
    int result =
        storage_splice(dsh_str_of(storage), from, from + strlen(old), dsh_str_of(new), &out, &err);

    ck_assert_str_eq(result < 0 ? err.code : out.ptr, expected ?: "would_lose_content");
}

DSH_TEST(an_edit_of_words_keeps_what_is_around_them)
{
    assert_edit("<p class=\"x\">a&nbsp;" RED("old") IMAGE "</p>", "old", "n<w",
                "<p class=\"x\">a&nbsp;" RED("n&lt;w") IMAGE "</p>");
    assert_edit("<h1 id=\"x\">a <b>b</b> c</h1>", "a **b**", "*d*",
                "<h1 id=\"x\"><em>d</em> c</h1>");
    assert_edit("<p>a " IMAGE " <b>b</b></p>", " **b**", "!", "<p>a " IMAGE "!</p>");
    assert_edit(LAYOUT(PANEL("<p>old</p>")), "old", "new", LAYOUT(PANEL("<p>new</p>")));
    assert_edit(CODE("a\nb"), "b", "]]>\nc", CODE("a\n]]]]><![CDATA[>\nc"));
    assert_edit(TABLE("<tr><td colspan=\"2\">old</td></tr>"), "| old |", "| a\\|b |",
                TABLE("<tr><td colspan=\"2\">a|b</td></tr>"));
}

DSH_TEST(a_cell_can_break_its_lines)
{
    assert_edit(TABLE(""), "--- | --- |", "--- | --- |\n| a<br>b | c |",
                TABLE("<tr><td>a<br/>b</td><td>c</td></tr>"));
}

DSH_TEST(blocks_items_and_rows_are_added_and_removed_alone)
{
    assert_edit("<p>" RED("a") "</p> <p>b</p>", "a\n\nb", "a\n\n# c\n\nb",
                "<p>" RED("a") "</p><h1>c</h1> <p>b</p>");
    assert_edit("<p>" RED("a") "</p>", "a", "b\n\na", "<p>b</p><p>" RED("a") "</p>");
    assert_edit(PANEL("<p>a</p>"), "a\n", "a\n\nb\n", PANEL("<p>a</p><p>b</p>"));
    assert_edit("<ul><li>" RED("a") "</li></ul>", "- a", "- a\n- b",
                "<ul><li>" RED("a") "</li><li><p>b</p></li></ul>");
    assert_edit("<ul><li>a</li></ul>", "- a", "- a\n  - b",
                "<ul><li><p>a</p><ul><li><p>b</p></li></ul></li></ul>");
    assert_edit(TABLE("<tr><td>a</td><td>" RED("b") "</td></tr>"), "b |", "b |\n| c | d |",
                TABLE("<tr><td>a</td><td>" RED("b") "</td></tr><tr><td>c</td><td>d</td></tr>"));
    assert_edit(TABLE("<tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr>"), "| a | b |\n",
                "", TABLE("<tr><td>c</td><td>d</td></tr>"));
    assert_edit("<p>a</p>" PANEL("<p>b</p>"), "\n\n{{begin info}}\n\nb\n\n{{end}}", "", "<p>a</p>");
    assert_edit("<h1>a</h1><p>b " IMAGE "</p>", "# a\n\nb", "- c",
                "<ul><li><p>c " IMAGE "</p></li></ul>");
}

DSH_TEST(an_edit_that_would_lose_something_is_refused)
{
    assert_edit("<p>a " RED("b") " c</p>", "a b c", "d", NULL);
    assert_edit("<p>a</p>" PANEL("<p>b</p>"), "a\n\n{{begin info}}\n\nb", "c", NULL);
    assert_edit(TABLE(""), "V |\n| --- | --- |", "V | W |\n| --- | --- | --- |", NULL);
    assert_edit("<p>x <b>a:</b>b</p>", "x", "# x", NULL);
    assert_edit(TABLE("<tr><td>a</td><td>b</td></tr>"), "a", "x | y", NULL);
    assert_edit("<p>a " IMAGE "</p>", "a ", "```\n", NULL);
}

DSH_TEST(an_addition_goes_inside_the_layout)
{
    DSH_BUF(out);
    dsh_error err;

    dsh_assert_ok(storage_append(dsh_str_of(LAYOUT("<p>a</p>")), dsh_str_of("b"), &out, &err), err);
    ck_assert_str_eq(out.ptr, LAYOUT("<p>a</p><p>b</p>"));
}

DSH_TEST(written_storage_is_inert)
{
    const char *markdown = "[a](javascript:b) ![c](https://d.test/\"e) <i>\x01\n\n<div>\nf";
    g_autofree char *deep = g_strnfill(10000, '>');
    DSH_BUF(out);
    dsh_error err;

    dsh_assert_ok(storage_write(dsh_str_of(markdown), &out, &err), err);
    ck_assert_str_eq(out.ptr, "<p>a <a href=\"https://d.test/&quot;e\">c</a> &lt;i&gt;\uFFFD</p>"
                              "<p>&lt;div&gt;<br/>f</p>");
    ck_assert_int_lt(storage_write(dsh_str_of(deep), &out, &err), 0);
    ck_assert_int_lt(
        storage_write(dsh_str_of("> |a|\r\n> |-|\r\n> |b\\|c|\r\n> |d|e|"), &out, &err), 0);
    dsh_assert_contains(err.message, "line 4 ");
}

DSH_TEST(adf_reads_across_marks_and_unknown_nodes)
{
    g_autoptr(cJSON) document = dsh_json_tree(dsh_str_of(DSH_JSON({"content": [
        {"type": "paragraph", "content": [
            {"type": "text", "text": "a ", "marks": [{"type": "strong"}]},
            {"type": "text", "text": "b", "marks": [{"type": "em"}, {"type": "strong"}]},
            {"type": "text", "text": " for "}, {"type": "mention", "attrs": {"text": "@Robot"}}]},
        {"type": "later", "content": [{"type": "text", "text": "c"}, {"type": "media"}]}]})));
    DSH_BUF(out);

    ck_assert(!adf_read(document, &out));
    ck_assert_str_eq(out.ptr, "**a *b*** for @Robot\n\nc{{media}}");
}

DSH_TEST(wiki_markup_reads_as_people_type_it)
{
    DSH_BUF(out);

    ck_assert(
        wiki_read(dsh_str_of("h2. A\r\n* *b* well-known x_y_z\r\n*# [c|https://d.test]\r\n\r\n"
                             "||K||V||\r\n|[e|https://f.test]|{{g}}|\r\n{code:c}h *i*{code}"),
                  &out));
    ck_assert_str_eq(out.ptr, "## A\n\n- **b** well-known x_y_z\n  1. [c](https://d.test)\n\n"
                              "| K | V |\n| --- | --- |\n| [e](https://f.test) | `g` |\n\n"
                              "```c\nh *i*\n```");
}

static void add_random(GRand *random, const char *const *pieces, int count, dsh_buf *out)
{
    int known = (int)g_strv_length((char **)pieces);

    for (; count; count--)
        dsh_buf_puts(out, pieces[g_rand_int_range(random, 0, known)]);
}

static const char *const markdown_pieces[] = {"a",
                                              "b c",
                                              " ",
                                              "\n",
                                              "\n\n",
                                              "**",
                                              "*",
                                              "_",
                                              "`",
                                              "```",
                                              "- ",
                                              "1. ",
                                              "> ",
                                              "# ",
                                              "|",
                                              "é",
                                              "[",
                                              "](",
                                              ")",
                                              "<",
                                              "&",
                                              "\\",
                                              "{",
                                              "}",
                                              "!",
                                              "~~",
                                              "]]>",
                                              "  ",
                                              "\n| a | b |\n|-|-|\n",
                                              "[a](https://b.test)",
                                              "{code}",
                                              "{quote}",
                                              NULL};

DSH_TEST(any_markdown_is_written_in_a_form_that_reads)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 1500; round++) {
        DSH_BUF(markdown);
        DSH_BUF(storage);
        DSH_BUF(adf);
        DSH_BUF(wiki);
        DSH_BUF(out);
        dsh_error err;

        add_random(random, markdown_pieces, 14, &markdown);
        if (storage_write(markdown.str, &storage, &err) < 0) {
            dsh_assert_contains(err.message, "more cells");
            continue;
        }
        ck_assert_msg(storage_read(storage.str, &out, &err) == 0, "%s", storage.ptr);
        dsh_assert_ok(adf_write(markdown.str, &adf, &err), err);
        g_autoptr(cJSON) document = dsh_json_parse(adf.str, &err);

        ck_assert_msg(document && adf_read(document, &out), "%s", adf.ptr);
        ck_assert_ptr_null(strstr(adf.ptr, "\"text\":\"\""));
        dsh_assert_ok(wiki_write(markdown.str, &wiki, &err), err);
        wiki_read(wiki.str, &out);
        wiki_read(markdown.str, &out);
        ck_assert(g_utf8_validate(out.ptr, -1, NULL));
    }
}

static int count_of(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

DSH_TEST(no_edit_of_one_word_loses_an_image_or_a_style)
{
    const char *const *blocks = DSH_LIST(
        "<p>qq " IMAGE " qq</p>", "<p>" RED("qq") " <b>qq</b></p>", PANEL("<p>qq</p>"), CODE("qq"),
        "<ul><li>qq" IMAGE "<ol><li>" RED("qq") "</li></ol></li></ul>", "qq", "<p/>", "<h3>qq</h3>",
        TABLE("<tr><td>qq</td><td>" IMAGE "</td></tr>"), "<blockquote>qq" IMAGE "</blockquote>");
    const char *const *kept = DSH_LIST(IMAGE, "color: red", "\"info\"", "\"title\"", "<colgroup>");
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;

    for (int round = 0; round < 600; round++) {
        DSH_BUF(storage);
        DSH_BUF(shown);
        DSH_BUF(new);
        DSH_BUF(out);
        dsh_error err;

        add_random(random, blocks, 4, &storage);
        dsh_buf_puts(&storage, "<p>qq</p>");
        dsh_assert_ok(storage_read(storage.str, &shown, &err), err);
        const char *from = shown.ptr + g_rand_int_range(random, 0, (int)shown.len - 1);
        size_t at = (size_t)(strstr(from, "qq") - shown.ptr);

        dsh_buf_puts(&new, "z");
        add_random(random, markdown_pieces, round % 4, &new);
        if (storage_splice(storage.str, at, at + 2, new.str, &out, &err) < 0) {
            ck_assert_msg(round % 4, "a plain word was refused in %s", storage.ptr);
            continue;
        }
        accepted++;
        for (const char *const *part = kept; *part; part++)
            ck_assert_msg(count_of(out.ptr, *part) == count_of(storage.ptr, *part),
                          "'%s' in %s gave %s", new.ptr, storage.ptr, out.ptr);
    }
    ck_assert_int_gt(accepted, 400);
}
