#include "pattern.h"

enum {
    MAX_GROUPS = 32,
    MATCH_LIMIT = 2000000,
    CHUNK_BYTES = 2048,
    BUDGET_MS = 2000,
    BUDGET_BYTES_PER_MS = 500,
};

void matcher_clear(struct matcher *matcher)
{
    pcre2_match_data_free(matcher->groups);
    pcre2_match_context_free(matcher->limits);
}

pattern *pattern_compile(const char *text, bool anchored, dsh_error *err)
{
    /* PCRE2 would otherwise look far ahead for a needed character, at every trigger. */
    uint32_t options = anchored ? PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE
                                : PCRE2_USE_OFFSET_LIMIT | PCRE2_MULTILINE;
    PCRE2_SIZE offset;
    int fault;
    pattern *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &fault, &offset, NULL);
    PCRE2_UCHAR why[160];

    if (code) {
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
        return code;
    }
    pcre2_get_error_message(fault, why, sizeof why);
    dsh_error_set(err, DSH_E_CONFIG, "bad pattern at character %zu: %s", offset + 1, (char *)why);
    return NULL;
}

static int too_costly(dsh_error *err)
{
    return dsh_fail(err, "blocked", "its pattern takes too much work on this text");
}

static int run(const pattern *code, struct matcher *matcher, dsh_str text, size_t from,
               size_t last_start, struct span *found, dsh_error *err)
{
    if (!matcher->groups) {
        matcher->groups = pcre2_match_data_create(MAX_GROUPS, NULL);
        matcher->limits = pcre2_match_context_create(NULL);
        pcre2_set_match_limit(matcher->limits, MATCH_LIMIT);
    }
    pcre2_set_offset_limit(matcher->limits, last_start);
    int count = pcre2_match(code, (PCRE2_SPTR)text.ptr, text.len, from, 0, matcher->groups,
                            matcher->limits);

    if (count < 0)
        return count == PCRE2_ERROR_NOMATCH ? 0 : too_costly(err);
    const PCRE2_SIZE *group = pcre2_get_ovector_pointer(matcher->groups) + 2 * MAX(count - 1, 0);

    *found = (struct span){group[0], MAX(group[0], group[1])};
    return 1;
}

int pattern_match_at(const pattern *code, struct matcher *matcher, dsh_str text, size_t at,
                     struct span *found, dsh_error *err)
{
    return run(code, matcher, text, at, PCRE2_UNSET, found, err);
}

/* A match limit bounds one attempt, but not the attempts at every place: windows do that. */
int pattern_find(const pattern *code, struct matcher *matcher, dsh_str text, size_t from,
                 size_t max_length, struct span *found, dsh_error *err)
{
    if (!matcher->deadline_ms)
        matcher->deadline_ms = dsh_clock_ms() + BUDGET_MS + (int64_t)text.len / BUDGET_BYTES_PER_MS;
    while (from <= text.len) {
        size_t last_start = from + CHUNK_BYTES;
        dsh_str window = {text.ptr, MIN(text.len, last_start + max_length + 1)};
        int result = run(code, matcher, window, from, last_start, found, err);

        /* A match that touches the window's end may go on, or may have needed an end there. */
        if (result > 0 && window.len < text.len &&
            pcre2_get_ovector_pointer(matcher->groups)[1] == window.len) {
            last_start = pcre2_get_startchar(matcher->groups);
            result = run(code, matcher, text, last_start, last_start, found, err);
        }
        if (dsh_clock_ms() > matcher->deadline_ms)
            return too_costly(err);
        if (result)
            return result;
        from = last_start + 1;
    }
    return 0;
}
