/* Regular expressions over bytes, on PCRE2. A compiled one may be shared between threads. */
#ifndef POLICY_PATTERN_H
#define POLICY_PATTERN_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <dshlib.h>
#include <pcre2.h>

typedef pcre2_code pattern;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern, pcre2_code_free)

struct span {
    size_t start, end;
};

static inline dsh_str span_text(dsh_str text, struct span span)
{
    return (dsh_str){text.ptr + span.start, span.end - span.start};
}

/* Without branches, since a text's letters, digits and signs come in no order. */
static inline bool is_base64(char byte)
{
    return ((unsigned char)((byte | 0x20) - 'a') < 26) | ((unsigned char)(byte - '/') < 11) |
           (byte == '+');
}

/* One thread's working memory, made on first use. Start it zeroed. */
struct matcher {
    pcre2_match_data *groups;
    pcre2_match_context *limits;
    int64_t deadline_ms;
};
void matcher_clear(struct matcher *matcher);

/* An anchored pattern matches only at the place where it is tried. */
pattern *pattern_compile(const char *text, bool anchored, dsh_error *err);

/* Both return 1 and the span of the last group that took part, or of the match if none did; or 0.
 * They fail when the pattern takes too much work, and the caller must then refuse the text. */
int pattern_match_at(const pattern *code, struct matcher *matcher, dsh_str text, size_t at,
                     struct span *found, dsh_error *err);
/* Finds the next match that starts at or after `from` and takes at most `max_length` bytes to
 * recognise. Its time is linear in the text, whatever the pattern. */
int pattern_find(const pattern *code, struct matcher *matcher, dsh_str text, size_t from,
                 size_t max_length, struct span *found, dsh_error *err);

#endif
