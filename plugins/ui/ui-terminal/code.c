/* Code and diffs, in their syntax's colours. */
#include "page.h"
#include <dshlib/diff.h>

enum {
    TEXT_BYTES = 48 << 10, /* the rest of a longer text stays plain */
    PAGE_BYTES = 96 << 10, /* so that all that a screen asks for stays known at once */
    ASKING_BYTES = 1024,
};

/* A style's letter for each byte of an inert text, to be freed. */
static char *inks_of(struct page *page, const char *option, const char *name, dsh_str text)
{
    char *inks = g_strnfill(text.len, 'p');

    if (!*name || !text.len || page->colours->is_off || page->coloured > PAGE_BYTES)
        return inks;
    g_autofree char *syntax = g_strconcat(option, name, NULL);
    g_autofree char *start = g_strndup(text.ptr, dsh_text_head(text, TEXT_BYTES).len);

    page->coloured += ASKING_BYTES + strlen(start);
    page->awaits_colours |= !colours_find(page->colours, syntax, start, inks);
    return inks;
}

/* `grounds` may be NULL. A style changes only between characters. */
static void paint(dsh_buf *out, dsh_str text, const char *inks, const char *grounds)
{
    char ink = 0, ground = 0;

    for (size_t at = 0; at < text.len; at++) {
        bool starts_character = (text.ptr[at] & 0xC0) != 0x80;

        if (starts_character && grounds && grounds[at] != ground)
            dsh_buf_printf(out, "%c%c", STYLE_MARK, ground = grounds[at]);
        if (starts_character && inks[at] != ink)
            dsh_buf_printf(out, "%c%c", STYLE_MARK, ink = inks[at]);
        dsh_buf_putc(out, text.ptr[at]);
    }
}

void page_add_code(struct page *page, const char *prefix, const char *language, const char *code)
{
    bool is_shell = dsh_list_has(DSH_LIST("shell", "console", "shellscript"), language);
    DSH_BUF(text);
    DSH_BUF(styled);

    style(&text, "%s", code);
    g_autofree char *inks = inks_of(page, "--language=", is_shell ? "sh" : language, text.str);

    paint(&styled, text.str, inks, NULL);
    lines_wrap(page->lines, page->width, prefix, prefix, styled.ptr);
}

static char sign_of(const cJSON *line)
{
    return *dsh_json_string(line, "sign", " ");
}

static bool is_code(const cJSON *line)
{
    return sign_of(line) != '@' && sign_of(line) != '\\';
}

/* A file's lines as one inert text, with a ground's letter for each byte. */
struct listing {
    dsh_buf text, grounds;
    int digits; /* of the highest number */
};

static void listing_clear(struct listing *listing)
{
    dsh_buf_free(&listing->text);
    dsh_buf_free(&listing->grounds);
}

static void list_part(struct listing *listing, const char *part, char ground)
{
    g_autofree char *own = g_strndup(part, strlen(part) - g_str_has_suffix(part, "\r"));

    style(&listing->text, "%s", g_strdelimit(own, "\n", ' '));
    while (listing->grounds.len < listing->text.len)
        dsh_buf_putc(&listing->grounds, ground);
}

static long number_of(const cJSON *line)
{
    return dsh_json_int(line, "new", dsh_json_int(line, "old", 0));
}

static void list_line(struct listing *listing, const cJSON *line)
{
    const char *grounds = sign_of(line) == '+' ? "AB" : sign_of(line) == '-' ? "RS" : "NN";
    int count = 0, digits = snprintf(NULL, 0, "%ld", number_of(line));

    DSH_JSON_EACH(part, dsh_json_get(line, "parts"))
        list_part(listing, part->valuestring, grounds[count++ % 2]);
    if (!count)
        list_part(listing, dsh_json_string(line, "text", ""), *grounds);
    dsh_buf_putc(&listing->text, '\n');
    dsh_buf_putc(&listing->grounds, *grounds);
    listing->digits = MAX(listing->digits, digits);
}

static void add_numbered(struct page *page, const char *prefix, int digits, const cJSON *line,
                         const char *styled)
{
    char sign = sign_of(line);
    const char *look = sign == '+' ? ADDED GOOD : sign == '-' ? REMOVED BAD : DIM;
    g_autofree char *first =
        g_strdup_printf("%s%s%*ld %c", prefix, look, digits, number_of(line), sign);
    g_autofree char *rest = g_strdup_printf("%s%s%*s %c", prefix, look, digits, "", sign);

    lines_wrap(page->lines, page->width, first, rest, styled);
}

void page_add_file(struct page *page, const char *prefix, const cJSON *file, bool is_named)
{
    const char *path = dsh_json_string(file, "path", "");
    const cJSON *lines = dsh_json_get(file, "lines");
    DSH_CLEANUP(listing_clear) struct listing listing = {.text.str = {"", 0}, .digits = 3};
    g_autofree char *name = g_path_get_basename(path);
    size_t at = 0;

    DSH_JSON_EACH(line, lines)
        if (is_code(line))
            list_line(&listing, line);
    g_autofree char *inks = inks_of(page, "--file-name=", *path ? name : "", listing.text.str);

    if (is_named && *path)
        lines_add(page->lines, page->width, prefix, BOLD "%s" GOOD " +%ld" BAD " -%ld", path,
                  dsh_json_int(file, "added", 0), dsh_json_int(file, "removed", 0));
    DSH_JSON_EACH(line, lines) {
        DSH_BUF(styled);

        if (is_code(line)) {
            dsh_str text = {listing.text.ptr + at, strcspn(listing.text.ptr + at, "\n")};

            paint(&styled, text, inks + at, listing.grounds.ptr + at);
            add_numbered(page, prefix, listing.digits, line, styled.ptr);
            at += text.len + 1;
        } else if (sign_of(line) == '\\' || at) {
            lines_add(page->lines, page->width, prefix, DIM "%s",
                      sign_of(line) == '@' ? "  ⋮" : dsh_json_string(line, "text", ""));
        }
    }
    if (dsh_json_int(file, "hiddenLines", 0))
        lines_add(page->lines, page->width, prefix, DIM "… %ld more lines",
                  dsh_json_int(file, "hiddenLines", 0));
}

void page_add_patch(struct page *page, const char *prefix, const char *patch)
{
    g_autoptr(cJSON) files = dsh_diff_files(patch);

    DSH_JSON_EACH(file, files)
        page_add_file(page, prefix, file, true);
}
