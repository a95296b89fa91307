#include "key.h"
#include "plausible.h"

#define DASHES "----"

enum {
    MAX_LABEL = 50,
    MAX_LINE = 8192, /* a key that lost its line breaks is one line */
    LEAST_FULL_LINE = 40,
    LEAST_BODY = 16,
    MAX_HEADER_LINES = 4,
    PEM_LINE = 64,
    OPENSSH_LINE = 70,
};

static const char *find(dsh_str text, size_t from, size_t to, const char *word)
{
    return memmem(text.ptr + from, MIN(to, text.len) - from, word, strlen(word));
}

/* The longest run of base64 in a span. */
static struct span longest_run(dsh_str text, struct span within)
{
    struct span best = {within.start, within.start};

    for (size_t start = within.start, end; start < within.end; start = end + 1) {
        for (end = start; end < within.end && (is_base64(text.ptr[end]) || text.ptr[end] == '=');)
            end++;
        if (end - start > best.end - best.start)
            best = (struct span){start, end};
    }
    return best;
}

/* A line ends at a line break, or at an escaped one, as in JSON. */
static bool breaks_at(dsh_str text, size_t at)
{
    return text.ptr[at] == '\n' || (text.ptr[at] == 'n' && at && text.ptr[at - 1] == '\\');
}

static struct span line_from(dsh_str text, size_t start)
{
    size_t end = start = MIN(start, text.len);

    while (end < text.len && end - start < MAX_LINE && !breaks_at(text, end))
        end++;
    return (struct span){start, end};
}

static struct span line_before(dsh_str text, size_t end)
{
    size_t start = end;

    while (start && end - start < MAX_LINE && !breaks_at(text, start - 1))
        start--;
    return (struct span){start, end};
}

static bool has_body(dsh_str text, struct span line, size_t least)
{
    dsh_str run = span_text(text, longest_run(text, line));

    return run.len >= least && is_encoded(run) && (least < LEAST_BODY || is_mixed_case(run));
}

/* Where the full lines from `start` on end, with the shorter one after them; 0 if there
 * are none. */
static size_t body_end(dsh_str text, size_t start)
{
    struct span line = line_from(text, start);
    size_t end = 0;

    for (int skipped = 0; line.start < text.len; line = line_from(text, line.end + 1)) {
        if (has_body(text, line, LEAST_FULL_LINE))
            end = longest_run(text, line).end;
        else if (end || ++skipped > MAX_HEADER_LINES || find(text, line.start, line.end, DASHES))
            break;
    }
    struct span last = longest_run(text, line);
    bool ends_line = last.end + strlen("\r") >= line.end;

    return end && ends_line && has_body(text, line, 4) ? last.end : end;
}

static bool find_from_header(dsh_str text, size_t begin, size_t after, struct span *found)
{
    const char *dashes = find(text, after, text.len, DASHES);
    size_t next = dashes ? (size_t)(dashes - text.ptr) : text.len;
    const char *footer = dashes ? find(text, next, next + strlen("----- END"), "END") : NULL;
    struct span first = line_from(text, after);

    if (footer && next - after < 16 * MAX_LINE &&
        has_body(text, (struct span){after, next}, LEAST_BODY)) {
        size_t label = (size_t)(footer - text.ptr);
        const char *close = find(text, label, label + MAX_LABEL, DASHES);

        *found = (struct span){begin, close ? (size_t)(close - text.ptr) : label};
        while (found->end < text.len && text.ptr[found->end] == '-')
            found->end++;
        return true;
    }
    *found = (struct span){begin, body_end(text, after)};
    if (!found->end && has_body(text, first, LEAST_BODY))
        found->end = longest_run(text, first).end;
    return found->end > 0;
}

/* Without its header, as `tail` shows it. The last line of a body may be of any length. */
static bool find_from_footer(dsh_str text, size_t footer, struct span *found)
{
    struct span line = line_before(text, footer);

    *found = (struct span){footer, 0};
    for (int count = 0; line.start && count <= MAX_LINE; count++) {
        line = line_before(text, line.start - 1);
        struct span run = longest_run(text, line);
        bool alone = run.end > run.start && line.end - line.start <= run.end - run.start + 1;

        if (!has_body(text, line, count ? LEAST_BODY : 4) && !(count == 0 && alone) && count)
            break;
        if (find(text, line.start, line.end, DASHES))
            break;
        found->end = MAX(found->end, count ? run.end : line.end);
        if (count || alone || has_body(text, line, LEAST_BODY))
            found->start = run.start;
    }
    if (found->start < found->end)
        return true;
    /* The lines may be reversed or sorted. */
    found->start = line_from(text, footer).end + 1;
    found->end = body_end(text, found->start);
    return found->start < found->end;
}

bool key_find_armoured(dsh_str text, size_t at, size_t *resume, struct span *found)
{
    size_t start = at - MIN(at, MAX_LABEL), after = at;
    const char *begin = NULL, *end = NULL;

    for (size_t i = start; i < at; i++) {
        if (find(text, i, i + strlen("BEGIN "), "BEGIN "))
            begin = text.ptr + i, end = NULL;
        else if (find(text, i, i + strlen("END "), "END "))
            end = text.ptr + i, begin = NULL;
    }
    size_t label = (size_t)((begin ?: end ?: text.ptr + at) - text.ptr);

    if (!find(text, label, at + strlen("ATE KEY"), "PRIVATE KEY"))
        return false;
    while (text.ptr[after] != '-' && after + 1 < text.len)
        after++;
    while (after < text.len && text.ptr[after] == '-')
        after++;
    if (!(begin ? find_from_header(text, label, after, found)
                : find_from_footer(text, label, found)))
        return false;
    *resume = MAX(found->end, after);
    return true;
}

/* The first bytes of a key say what it is: a version, and then a modulus or an algorithm. */
static bool starts_key(dsh_str rest)
{
    static const struct {
        size_t offset;
        const char *start;
    } starts[] = {
        {6, "IBAAKCAQEA"},
        {6, "IBAAKCAgEA"},
        {6, "IBAAKCAYEA"},
        {6, "IBAAKBgQ"},
        {6, "IBADANBgkqhkiG9w0BAQEFAAS"},
        {0, "MHcCAQEE"},
        {0, "MIGHAgEAMBMG"},
        {0, "MC4CAQAwBQYDK2V"},
        {0, "b3BlbnNzaC1rZXktdjE"},
    };

    for (size_t i = 0; rest.len >= PEM_LINE && i < G_N_ELEMENTS(starts); i++)
        if (memcmp(rest.ptr + starts[i].offset, starts[i].start, strlen(starts[i].start)) == 0)
            return true;
    return false;
}

bool key_find_bare(dsh_str text, size_t at, size_t *resume, struct span *found)
{
    if (!starts_key((dsh_str){text.ptr + at, text.len - at}))
        return false;
    *found = (struct span){at, body_end(text, at)};
    *resume = found->end;
    return found->end > at;
}

bool key_is_middle(dsh_str text)
{
    int count = 0;

    for (dsh_str line; dsh_text_next_line(&text, &line); count++) {
        if (line.len > 2 * PEM_LINE)
            return false;
        struct span run = longest_run(line, (struct span){0, line.len});
        size_t length = run.end - run.start;

        if (count > 1 && !text.len && length < OPENSSH_LINE && run.end + strlen("\r") >= line.len)
            return length > 0; /* a body's last line is shorter */
        if ((length != PEM_LINE && length != OPENSSH_LINE) || run.end + strlen("\r") < line.len ||
            !is_mixed_case(span_text(line, run)) || !is_encoded(span_text(line, run)))
            return false;
    }
    return count > 1;
}
