/* What a call looks like: one line about it, and below that what it gave. */
#include "page.h"

#define BODY DIM "  │ "

enum {
    FOLDED_DIFF_LINES = 24,
    FOLDED_DETAIL_LINES = 8,
};

static const struct look {
    const char *state, *mark, *ink;
} looks[] = {
    {"asking", WARN "? ", WARN}, {"running", ACCENT "○ ", DIM}, {"done", GOOD "● ", DIM},
    {"failed", BAD "✗ ", BAD},   {"denied", WARN "⊘ ", WARN},   {"stopped", CAUTION "■ ", CAUTION},
    {NULL, DIM "· ", DIM},
};

static const struct look *look_of(const char *state)
{
    const struct look *look = looks;

    while (look->state && !dsh_same(look->state, state))
        look++;
    return look;
}

const char *mark_of(const char *state)
{
    return look_of(state)->mark;
}

void style_duration(dsh_buf *out, int64_t ms)
{
    long seconds = ms / 1000;

    if (seconds >= 60)
        style(out, "%ldm ", seconds / 60);
    style(out, "%lds", seconds % 60);
}

static void write_outcome(struct page *page, const cJSON *call, dsh_buf *line)
{
    const char *state = dsh_json_string(call, "state", "");
    const char *summary = dsh_json_string(call, "summary", "");
    int64_t took = dsh_json_int(call, "durationMs", 0);

    if ((page->has_timer = dsh_same(state, "running")))
        took = dsh_unix_ms() - dsh_json_int(call, "startedAt", 0);
    if (dsh_json_bool(call, "isEscalated", false))
        style(line, WARN "  outside the sandbox");
    if (dsh_json_get(call, "added"))
        style(line, GOOD "  +%ld" BAD " -%ld", dsh_json_int(call, "added", 0),
              dsh_json_int(call, "removed", 0));
    if (*summary) {
        dsh_buf_puts(line, look_of(state)->ink);
        style(line, "  %s", summary);
    }
    if (took >= 1000) {
        style(line, DIM "  ");
        style_duration(line, took);
    }
}

static void add_heading(struct page *page, const cJSON *call)
{
    DSH_BUF(line);

    style(&line, BOLD "%s " PLAIN "%s", dsh_json_string(call, "title", ""),
          dsh_json_string(call, "subject", ""));
    write_outcome(page, call, &line);
    lines_wrap(page->lines, page->width, mark_of(dsh_json_string(call, "state", "")), "  ",
               line.ptr);
}

/* The end is what says how a command went. */
static void add_tail(struct page *page, const cJSON *call)
{
    long above = dsh_json_int(call, "linesAbove", 0);

    if (above)
        page_add_line(page, BODY "… %ld line%s above (Ctrl+O)", above, above > 1 ? "s" : "");
    if (*dsh_json_string(call, "tail", ""))
        lines_add(page->lines, page->width, BODY, "%s", dsh_json_string(call, "tail", ""));
}

static void add_input(struct page *page, const cJSON *call)
{
    const char *command = dsh_json_string(call, "command", NULL);

    if (!command && dsh_json_get(call, "arguments"))
        lines_add(page->lines, page->width, BODY, DIM "%s", dsh_json_string(call, "arguments", ""));
    else if (command && !dsh_same(command, dsh_json_string(call, "subject", NULL)))
        page_add_code(page, DIM "  $ ", "sh", command);
}

void page_add_call(struct page *page, const cJSON *call)
{
    const cJSON *diff = dsh_json_get(call, "diff");
    const char *detail = dsh_json_string(call, "detail", "");
    const char *output = dsh_json_string(call, "output", "");

    add_heading(page, call);
    guint start = page->lines->len;

    /* The ask shows it. */
    if (dsh_same(dsh_json_string(call, "state", NULL), "asking"))
        return;
    if (cJSON_GetArraySize(diff)) {
        DSH_JSON_EACH(file, diff)
            page_add_file(page, "  ", file, cJSON_GetArraySize(diff) > 1);
        page_fold(page, start, FOLDED_DIFF_LINES, "  ");
    } else if (*detail) {
        page_add_markdown(page, BODY, detail);
        page_fold(page, start, FOLDED_DETAIL_LINES, BODY);
    } else if (page->is_open) {
        add_input(page, call);
        if (*output)
            lines_add(page->lines, page->width, BODY, "%s", output);
    } else {
        add_tail(page, call);
    }
}
