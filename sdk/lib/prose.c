/* cmark-gfm has no options for our rules. So the source gets marks that steer it, and the tree
 * loses them again. That also leaves code as it was written, without our having to know where code
 * is. */
#include <dsh/plugin.h>
#include <dshlib/prose.h>

/* Noncharacters, which cmark takes for letters. */
enum {
    MARK_LETTER = 0xFDD0, /* stands for nothing */
    MARK_URL_END,         /* takes the '<' before it away too */
    MARK_STAR,
    MARK_UNDERSCORE,
};

#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static bool is_mark(gunichar character)
{
    return character >= MARK_LETTER && character <= MARK_UNDERSCORE;
}

static bool is_cjk(gunichar character)
{
    return character >= 0x1100 && g_unichar_iswide(character);
}

static bool is_ascii_alnum(gunichar character)
{
    return character < 0x80 && g_ascii_isalnum(character);
}

static bool starts_url(const char *at)
{
    return g_str_has_prefix(at, "http://") || g_str_has_prefix(at, "https://") ||
           g_str_has_prefix(at, "www.");
}

/* Each of these copies what is at `at`, and returns where it ends. */
static const char *copy_delimiters(GString *out, gunichar before, const char *at)
{
    size_t length = strspn(at, *at == '*' ? "*" : "~");
    gunichar after = g_utf8_get_char(at + length);
    bool touches_cjk = (is_cjk(before) || is_cjk(after)) && before != '\\' && after &&
                       !g_unichar_isspace(before) && !g_unichar_isspace(after);

    if (*at == '*' && length == 1 &&
        (before == '/' || (is_ascii_alnum(before) && is_ascii_alnum(after)))) {
        g_string_append_unichar(out, MARK_STAR);
        return at + 1;
    }
    if (touches_cjk && g_unichar_ispunct(before) && !g_unichar_ispunct(after))
        g_string_append_unichar(out, MARK_LETTER);
    g_string_append_len(out, at, (gssize)length);
    if (touches_cjk && g_unichar_ispunct(after) && !g_unichar_ispunct(before))
        g_string_append_unichar(out, MARK_LETTER);
    return at + length;
}

static const char *copy_name(GString *out, const char *at)
{
    const char *end = at + strspn(at, NAME_BYTES);
    bool is_special = end - at > 4 && end[-1] == '_' && end[-2] == '_' &&
                      (*end == '(' || g_str_has_prefix(end, ".py"));

    for (; at < end; at++)
        g_string_append_unichar(out, is_special && *at == '_' ? MARK_UNDERSCORE : (gunichar)*at);
    return end;
}

static void add_marks(GString *out, const char *text)
{
    gunichar before = ' ';
    bool in_url = false;

    for (const char *at = text; *at; before = g_utf8_get_char(g_utf8_prev_char(at))) {
        gunichar character = g_utf8_get_char(at);
        bool ends_url =
            (character >= 0x80 && g_unichar_ispunct(character)) || g_str_has_prefix(at, "**");

        if (in_url && ends_url)
            g_string_append_unichar(g_string_append_c(out, '<'), MARK_URL_END);
        in_url = (in_url || starts_url(at)) && !ends_url && character != '>' &&
                 !g_unichar_isspace(character);
        if (character == '*' || character == '~') {
            at = copy_delimiters(out, before, at);
        } else if (g_str_has_prefix(at, "__") && before != '\\') {
            at = copy_name(out, at);
        } else {
            g_string_append_unichar(out, is_mark(character) ? 0xFFFD : character);
            at = g_utf8_next_char(at);
            if (character == '<' && !starts_url(at))
                g_string_append_unichar(out, MARK_LETTER);
        }
    }
}

static void remove_marks(cmark_node *node, const char *text, int (*set)(cmark_node *, const char *))
{
    if (!text || !strstr(text, "\xEF\xB7"))
        return;
    g_autoptr(GString) plain = g_string_new("");

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (character == MARK_URL_END && plain->len && plain->str[plain->len - 1] == '<')
            g_string_truncate(plain, plain->len - 1);
        else if (character == MARK_STAR || character == MARK_UNDERSCORE)
            g_string_append_c(plain, character == MARK_STAR ? '*' : '_');
        else if (!is_mark(character))
            g_string_append_unichar(plain, character);
    }
    set(node, plain->str);
}

/* cmark's own registration is not safe on two threads at once. */
static void *register_extensions(G_GNUC_UNUSED void *data)
{
    cmark_gfm_core_extensions_ensure_registered();
    return NULL;
}

static cmark_node *parse(const GString *source)
{
    static GOnce once = G_ONCE_INIT;
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE);

    g_once(&once, register_extensions, NULL);
    for (const char *const *name = DSH_LIST("table", "strikethrough", "tasklist", "autolink");
         *name; name++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(*name));
    cmark_parser_feed(parser, source->str, source->len);
    cmark_node *document = cmark_parser_finish(parser);

    cmark_parser_free(parser);
    return document;
}

cmark_node *dsh_prose_parse(dsh_str markdown)
{
    g_autofree char *text =
        g_utf8_make_valid(markdown.len ? markdown.ptr : "", (gssize)markdown.len);
    g_autoptr(GString) source = g_string_sized_new(markdown.len);

    add_marks(source, text);
    cmark_node *document = parse(source);
    cmark_iter *nodes = cmark_iter_new(document);

    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes);

        if (event != CMARK_EVENT_ENTER)
            continue;
        remove_marks(node, cmark_node_get_literal(node), cmark_node_set_literal);
        remove_marks(node, cmark_node_get_url(node), cmark_node_set_url);
        remove_marks(node, cmark_node_get_title(node), cmark_node_set_title);
        remove_marks(node, cmark_node_get_fence_info(node), cmark_node_set_fence_info);
    }
    cmark_iter_free(nodes);
    return document;
}

char *dsh_prose_language(cmark_node *code_block)
{
    const char *info = cmark_node_get_fence_info(code_block) ?: "";

    return g_strndup(info, strcspn(info, " \t:,"));
}
