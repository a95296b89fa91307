/* read_file: one page of a text file, or an image. */
#include "observed.h"
#include <dsh/images.h>

#define BOM "\xEF\xBB\xBF"

enum {
    PAGE_LINES = 2000,
    FOLDED_LINE_BYTES = 4000,
    LINE_OVERHEAD = 6, /* its number and a tab */
};

struct page {
    dsh_str text;
    int64_t lines, total_lines;
    size_t column;    /* the bytes of the first line that come before it */
    size_t cut_bytes; /* dropped from a line that alone is longer than a page */
};

static struct page page_of(dsh_str rest, int64_t first, size_t column, int64_t most)
{
    struct page page = {.text = {"", 0}};
    bool full = false;

    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        if (++page.total_lines < first || full)
            continue;
        if (!page.lines) {
            dsh_str shown = dsh_text_tail(line, line.len - MIN(column, line.len));

            page.column = line.len - shown.len;
            line = shown;
        }
        size_t size = (size_t)(rest.ptr - line.ptr);

        full = page.text.len + size + (size_t)page.lines * LINE_OVERHEAD > PAGE_BYTES;
        if (!page.lines) {
            page.text = full ? dsh_text_head(line, PAGE_BYTES) : (dsh_str){line.ptr, size};
            page.cut_bytes = full ? line.len - page.text.len : 0;
            page.lines++;
        } else if (!full) {
            page.text.len += size;
            page.lines++;
        }
        full |= page.lines == most;
    }
    return page;
}

/* Leaves the object open. */
static int write_page(dsh_buf *value, const char *path, dsh_str text, const cJSON *args,
                      dsh_error *err)
{
    int64_t first = dsh_json_int(args, "offset", 1) ?: 1,
            most = dsh_json_int(args, "limit", PAGE_LINES);
    size_t bom = g_str_has_prefix(text.ptr, BOM) ? strlen(BOM) : 0;
    struct page page = page_of((dsh_str){text.ptr + bom, text.len - bom}, first,
                               (size_t)dsh_json_int(args, "column", 0), MIN(most, PAGE_LINES));

    if (first > MAX(page.total_lines, 1))
        return dsh_fail(err, "past_end", "'%s' ends at line %ld, before offset %ld", path,
                        page.total_lines, first);
    dsh_jsonf(value, "{'path':%s,'offset':%ld,'total_lines':%ld", path, first, page.total_lines);
    if (first + page.lines <= page.total_lines)
        dsh_jsonf(value, "'next_offset':%ld", first + page.lines);
    if (page.cut_bytes)
        dsh_jsonf(value, "'cut_bytes':%zu,'next_column':%zu", page.cut_bytes,
                  page.column + page.text.len);
    dsh_jsonf(value, "'content':%.*s", DSH_STR_ARG(page.text));
    return 0;
}

/* Spilled output is often one line of JSON, and all of it must be within reach of the pages. */
static void fold_long_lines(dsh_buf *text)
{
    DSH_BUF(folded);

    for (dsh_str rest = text->str, line; dsh_text_next_line(&rest, &line);) {
        do {
            dsh_str part = dsh_text_head(line, FOLDED_LINE_BYTES);

            dsh_buf_add(&folded, part);
            dsh_buf_putc(&folded, '\n');
            line = (dsh_str){line.ptr + part.len, line.len - part.len};
        } while (line.len);
    }
    dsh_buf_set_len(text, 0);
    dsh_buf_add(text, folded.str);
}

/* For a file that is not text. If it is no image either, `err` stays as it is. */
static int read_image(const struct files *files, dsh_call *call, const struct text_file *file,
                      dsh_buf *value, dsh_error *err)
{
    DSH_ACQUIRE(dsh_images_v1, images, files->ctx, DSH_IMAGES_V1);
    DSH_BUF(attachment);
    dsh_error why;

    if (!images || files_check_scope(call, file->real.ptr, err) < 0)
        return -1;
    if (images->keep(images, file->bytes.str, NULL, &attachment, &why) < 0)
        return dsh_error_is(&why, "not_an_image") ? -1 : dsh_fail(err, why.code, "%s", why.message);
    *err = (dsh_error){0};
    dsh_jsonf(value, "{'path':%s,'attachment':%p}", dsh_call_shown_path(call, file->real.ptr),
              &attachment.str);
    return 0;
}

static int read_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct files *files = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    TEXT_FILE(file);
    DSH_BUF(text);

    if (text_file_load(&file, data, call, dsh_json_string(args, "path", ""), DSH_ACCESS_READ, err) <
        0)
        return dsh_error_is(err, "not_text") ? read_image(files, call, &file, value, err) : -1;
    if (files_check_scope(call, file.real.ptr, err) < 0)
        return -1;
    /* The filters see the whole file, since a page could end in the middle of a secret. */
    dsh_buf_add(&text, text_file_text(&file));
    bool is_utf8 = g_utf8_validate_len(text.ptr, text.len, NULL);

    if (dsh_make_showable(files->ctx, &text, err) < 0)
        return -1;
    if (!dsh_path_within(file.real.ptr, call->root))
        fold_long_lines(&text);
    if (write_page(value, dsh_call_shown_path(call, file.real.ptr), text.str, args, err) < 0)
        return -1;
    if (!is_utf8)
        dsh_jsonf(value, "'not_utf8':true");
    dsh_jsonf(value, "}");
    return observed_record(call, file.real.ptr, file.bytes.str, err);
}

/* By hand, because printf would cost more than all the rest of a read. */
static void write_line_number(dsh_buf *out, int64_t number)
{
    char digits[24], *end = digits + sizeof digits, *at = end;

    *--at = '\t';
    for (; number > 0; number /= 10)
        *--at = (char)('0' + number % 10);
    dsh_buf_add(out, (dsh_str){at, (size_t)(end - at)});
}

/* The content is kept out of the tree, because unquoting it alone is several times faster. */
static cJSON *parse_page(dsh_str value, char **content)
{
    dsh_str quoted = dsh_json_member(value, "content");
    DSH_BUF(others);

    *content = dsh_json_unquote(quoted);
    if (!*content)
        return NULL;
    const char *after = quoted.ptr + quoted.len;

    dsh_buf_add(&others, (dsh_str){value.ptr, (size_t)(quoted.ptr - value.ptr)});
    dsh_buf_puts(&others, "null");
    dsh_buf_add(&others, (dsh_str){after, (size_t)(value.ptr + value.len - after)});
    return dsh_json_tree(others.str);
}

static void render_page(dsh_str value, dsh_buf *out)
{
    g_autofree char *content = NULL;
    g_autoptr(cJSON) page = parse_page(value, &content);
    dsh_str rest = dsh_str_of(content);
    int64_t number = dsh_json_int(page, "offset", 1), next = dsh_json_int(page, "next_offset", 0);
    int64_t cut = dsh_json_int(page, "cut_bytes", 0);
    bool crlf = false;

    dsh_buf_reserve(out, rest.len + rest.len / 4);
    if (!rest.len)
        dsh_buf_puts(out, "[The file is empty.]\n");
    for (dsh_str line; dsh_text_next_line(&rest, &line); number++) {
        bool has_return = line.len && line.ptr[line.len - 1] == '\r';

        crlf |= has_return;
        write_line_number(out, number);
        dsh_buf_add(out, (dsh_str){line.ptr, line.len - has_return});
        dsh_buf_putc(out, '\n');
    }
    if (crlf)
        dsh_buf_puts(out, "[The file has CRLF line endings; edit_file keeps them.]\n");
    if (dsh_json_bool(page, "not_utf8", false))
        dsh_buf_printf(out, "[%s is not UTF-8, so only its ASCII text is reliable here.]\n",
                       dsh_json_string(page, "path", ""));
    if (cut)
        dsh_buf_printf(out,
                       "[This line goes on for %ld more bytes, from offset %ld and column %ld.]\n",
                       cut, number - 1, dsh_json_int(page, "next_column", 0));
    if (next)
        dsh_buf_printf(out, "[The file has %ld lines. Read on with offset %ld.]\n",
                       dsh_json_int(page, "total_lines", 0), next);
}

static void read_render(dsh_str value, dsh_buf *out)
{
    dsh_str attachment = dsh_json_member(value, "attachment");

    if (attachment.len)
        dsh_buf_printf(out, "[An image of %ld by %ld pixels.]", dsh_json_count(attachment, "width"),
                       dsh_json_count(attachment, "height"));
    else
        render_page(value, out);
}

static const char read_input[] = DSH_JSON({
    "type": "object",
    "required": ["path"],
    "properties": {
        "path": {"type": "string", "minLength": 1, "description": "Relative or absolute."},
        "offset": {"type": "integer", "minimum": 0, "description": "First line, from 1."},
        "limit": {"type": "integer", "minimum": 1, "description": "Most lines (2000)."},
        "column": {"type": "integer", "minimum": 0, "description": "To read on in a cut line."}
    }
});

static const char read_output[] = DSH_JSON({
    "type": "object",
    "required": ["path"],
    "properties": {
        "path": {"type": "string"},
        "offset": {"type": "integer"},
        "total_lines": {"type": "integer"},
        "next_offset": {"type": "integer"},
        "cut_bytes": {"type": "integer"},
        "next_column": {"type": "integer"},
        "attachment": {"type": "object"},
        "not_utf8": {"type": "boolean"},
        "content": {"type": "string"}
    }
});

const dsh_tool read_file_tool = {
    .name = "read_file",
    .description = "Read a text file or an image. Each line comes after its number and a tab.",
    .input_schema = read_input,
    .output_schema = read_output,
    .risk = DSH_RISK_READ,
    .flags = DSH_TOOL_SHOWS_IMAGE,
    .prepare = files_prepare_read,
    .run = read_run,
    .render = read_render,
};
