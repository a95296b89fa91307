/* Markdown to and from Atlassian's formats. These are pure functions of valid UTF-8, which append
 * to `out`. They form a library of their own, so that only a call which needs them pays for loading
 * libxml2, ICU and cmark-gfm. */
#ifndef MARKUP_H
#define MARKUP_H

#include <dsh/plugin.h>
#include <dshlib/json.h>

/* Writers. Raw HTML stays text, an image becomes a link, and a line break is kept. Code:
 * invalid_arguments. */
int adf_write(dsh_str markdown, dsh_buf *out, dsh_error *err);
int wiki_write(dsh_str markdown, dsh_buf *out, dsh_error *err);
int storage_write(dsh_str markdown, dsh_buf *out, dsh_error *err);

/* Both return false if writing the Markdown back would lose something, such as an image. */
bool adf_read(const cJSON *document, dsh_buf *out);
bool wiki_read(dsh_str wiki, dsh_buf *out);
/* A macro, image, mention or page link becomes a placeholder: {{LABEL #HASH}}. Code: bad_page. */
int storage_read(dsh_str storage, dsh_buf *out, dsh_error *err);

/* The page after bytes `from` to `to` of what storage_read gives are replaced by `markdown`. It
 * rewrites the smallest piece that it can, and copies the rest. Further
 * code: would_lose_content. */
int storage_splice(dsh_str storage, size_t from, size_t to, dsh_str markdown, dsh_buf *out,
                   dsh_error *err);
int storage_append(dsh_str storage, dsh_str markdown, dsh_buf *out, dsh_error *err);

#define MARKUP_LIBRARY "atlassian-markup.so"
#define MARKUP_SYMBOL "atlassian_markup"

struct markup {
    typeof(adf_write) *adf_write;
    typeof(wiki_write) *wiki_write;
    typeof(storage_write) *storage_write;
    typeof(adf_read) *adf_read;
    typeof(wiki_read) *wiki_read;
    typeof(storage_read) *storage_read;
    typeof(storage_splice) *storage_splice;
    typeof(storage_append) *storage_append;
};

#endif
