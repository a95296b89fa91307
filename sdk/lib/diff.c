/* Myers's greedy search, in rounds of bounded depth under one budget, and the unified format. */
#include <dshlib/diff.h>

enum {
    CONTEXT = 3,
    MOST_EDITS = 1000,         /* in one round */
    BASE_STEPS = 20 * 1000000, /* the budget; once it is spent, the rest counts as replaced */
    STEPS_PER_LINE = 16,
};

struct side {
    const char **starts; /* of each line, and then the end of the text */
    bool *changed;
    long count;
};

struct diff {
    struct side old, new;
    long skipped; /* equal lines in front of both sides */
    long steps_left;
};

/* A place between lines, on both sides. */
struct point {
    long x, y;
};

struct writer {
    dsh_buf *out;
    size_t room, left_out;
};

static void side_init(struct side *side, dsh_str text)
{
    dsh_str line;

    for (dsh_str rest = text; dsh_text_next_line(&rest, &line);)
        side->count++;
    side->starts = g_new(const char *, side->count + 1);
    side->changed = g_new0(bool, side->count + 1);
    for (long i = 0; i <= side->count; i++) {
        side->starts[i] = text.ptr;
        dsh_text_next_line(&text, &line);
    }
}

static dsh_str side_line(const struct side *side, long index)
{
    return (dsh_str){side->starts[index], (size_t)(side->starts[index + 1] - side->starts[index])};
}

static void diff_clear(struct diff *diff)
{
    g_free(diff->old.starts);
    g_free(diff->old.changed);
    g_free(diff->new.starts);
    g_free(diff->new.changed);
}

/* Drops the equal lines at both ends, but for the context. Returns how many were in front. */
static long trim(dsh_str *a, dsh_str *b)
{
    size_t shorter = MIN(a->len, b->len), head = 0, tail = 0;

    while (head < shorter && a->ptr[head] == b->ptr[head])
        head++;
    while (tail < shorter - head && a->ptr[a->len - tail - 1] == b->ptr[b->len - tail - 1])
        tail++;
    for (int ends = 0; head && (a->ptr[head - 1] != '\n' || ends++ < CONTEXT);)
        head--;
    for (int ends = 0; tail && ends <= CONTEXT; tail--)
        ends += a->ptr[a->len - tail] == '\n';
    long skipped = dsh_text_line_at(*a, head) - 1;

    *a = (dsh_str){a->ptr + head, a->len - head - tail};
    *b = (dsh_str){b->ptr + head, b->len - head - tail};
    return skipped;
}

/* The furthest x on each diagonal k = x - y after `edits` edits, counted from the round's start.
 * The diagonals run from -edits to edits in steps of two. */
static long *reach_at(GArray *reach, long edits, long k)
{
    return &g_array_index(reach, long, (edits * (edits + 1) / 2) + ((k + edits) / 2));
}

static bool comes_by_adding(GArray *reach, long edits, long k)
{
    return k == -edits ||
           (k != edits && *reach_at(reach, edits - 1, k - 1) < *reach_at(reach, edits - 1, k + 1));
}

static void mark_path(struct diff *diff, GArray *reach, struct point from, long edits, long k)
{
    for (; edits > 0; edits--) {
        bool added = comes_by_adding(reach, edits, k);

        k += added ? 1 : -1;
        long x = *reach_at(reach, edits - 1, k);

        if (added)
            diff->new.changed[from.y + x - k] = true;
        else
            diff->old.changed[from.x + x] = true;
    }
}

static struct point pass_equal_lines(struct diff *diff, struct point at)
{
    for (; at.x < diff->old.count && at.y < diff->new.count; at.x++, at.y++, diff->steps_left--)
        if (!dsh_str_equal(side_line(&diff->old, at.x), side_line(&diff->new, at.y)))
            break;
    return at;
}

/* Marks the changes on the way from `from` to the furthest point in reach, and returns that. */
static struct point advance(struct diff *diff, struct point from)
{
    g_autoptr(GArray) reach = g_array_new(false, false, sizeof(long));
    struct point best = from;
    long best_edits = 0, end = diff->old.count + diff->new.count;

    for (long edits = 0; edits <= MOST_EDITS && best.x + best.y < end && diff->steps_left > 0;
         edits++) {
        g_array_set_size(reach, reach->len + (guint)edits + 1);
        for (long k = -edits; k <= edits; k += 2, diff->steps_left--) {
            long x = !edits                             ? 0
                     : comes_by_adding(reach, edits, k) ? *reach_at(reach, edits - 1, k + 1)
                                                        : *reach_at(reach, edits - 1, k - 1) + 1;
            struct point at = pass_equal_lines(diff, (struct point){from.x + x, from.y + x - k});

            *reach_at(reach, edits, k) = at.x - from.x;
            if (at.x <= diff->old.count &&
                at.y <= diff->new.count &&at.x + at.y > best.x + best.y) {
                best = at;
                best_edits = edits;
            }
        }
    }
    mark_path(diff, reach, from, best_edits, (best.x - from.x) - (best.y - from.y));
    return best;
}

/* Marks every line from `first` on, and counts all that are marked. */
static size_t side_finish(struct side *side, long first)
{
    size_t count = 0;

    for (long i = 0; i < side->count; i++) {
        side->changed[i] |= i >= first;
        count += side->changed[i];
    }
    return count;
}

static dsh_diff_counts find_changes(struct diff *diff)
{
    struct point at = {0, 0};

    diff->steps_left = BASE_STEPS + STEPS_PER_LINE * (diff->old.count + diff->new.count);
    while (at.x < diff->old.count && at.y < diff->new.count && diff->steps_left > 0)
        at = advance(diff, at);
    return (dsh_diff_counts){side_finish(&diff->new, at.y), side_finish(&diff->old, at.x)};
}

static void write_line(struct writer *writer, char mark, dsh_str line)
{
    bool ended = line.len && line.ptr[line.len - 1] == '\n';
    const char *ending = ended ? "" : "\n\\ No newline at end of file\n";
    size_t size = 1 + line.len + strlen(ending);

    if (writer->left_out || size > writer->room) {
        writer->left_out++;
        return;
    }
    writer->room -= size;
    dsh_buf_putc(writer->out, mark);
    dsh_buf_add(writer->out, line);
    dsh_buf_puts(writer->out, ending);
}

static void write_name(struct writer *writer, char mark, const char *side, const char *name)
{
    g_autofree char *shown = g_strdelimit(g_strdup(name ?: "/dev/null"), "\n", '?');
    g_autofree char *line = g_strdup_printf("%c%c %s%s\n", mark, mark, name ? side : "", shown);

    write_line(writer, mark, dsh_str_of(line));
}

static void write_hunk(struct writer *writer, const struct diff *diff, struct point at,
                       struct point end)
{
    char header[100];

    /* An empty range is named by the line before it. */
    snprintf(header, sizeof header, "@ -%ld,%ld +%ld,%ld @@\n",
             diff->skipped + at.x + (end.x > at.x), end.x - at.x,
             diff->skipped + at.y + (end.y > at.y), end.y - at.y);
    write_line(writer, '@', dsh_str_of(header));
    while (at.x < end.x || at.y < end.y) {
        if (diff->old.changed[at.x]) {
            write_line(writer, '-', side_line(&diff->old, at.x++));
        } else if (diff->new.changed[at.y]) {
            write_line(writer, '+', side_line(&diff->new, at.y++));
        } else {
            write_line(writer, ' ', side_line(&diff->old, at.x++));
            at.y++;
        }
    }
}

/* Moves past unchanged lines, and counts them. */
static long pass_unchanged(const struct diff *diff, struct point *at)
{
    long count = 0;

    for (; at->x < diff->old.count && !diff->old.changed[at->x] && !diff->new.changed[at->y];
         count++)
        *at = (struct point){at->x + 1, at->y + 1};
    return count;
}

static bool at_change(const struct diff *diff, struct point at)
{
    return diff->old.changed[at.x] || diff->new.changed[at.y];
}

static void write_hunks(struct writer *writer, const struct diff *diff)
{
    struct point at = {0, 0};

    for (long gap = pass_unchanged(diff, &at); at_change(diff, at);) {
        struct point start = {at.x - MIN(gap, CONTEXT), at.y - MIN(gap, CONTEXT)};

        do {
            while (diff->old.changed[at.x])
                at.x++;
            while (diff->new.changed[at.y])
                at.y++;
            gap = pass_unchanged(diff, &at);
        } while (gap <= 2 * CONTEXT && at_change(diff, at));
        long beyond = MAX(gap - CONTEXT, 0);

        write_hunk(writer, diff, start, (struct point){at.x - beyond, at.y - beyond});
    }
}

dsh_diff_counts dsh_diff_unified(dsh_buf *out, const char *old_name, const char *new_name,
                                 dsh_str before, dsh_str after, size_t max_bytes)
{
    DSH_CLEANUP(diff_clear) struct diff diff = {0};
    struct writer writer = {out, max_bytes, 0};

    if (dsh_str_equal(before, after))
        return (dsh_diff_counts){0, 0};
    diff.skipped = trim(&before, &after);
    side_init(&diff.old, before);
    side_init(&diff.new, after);
    dsh_diff_counts counts = find_changes(&diff);

    write_name(&writer, '-', "a/", old_name);
    write_name(&writer, '+', "b/", new_name);
    write_hunks(&writer, &diff);
    if (writer.left_out)
        dsh_buf_printf(out, "\\ %zu more lines of this diff are not shown\n", writer.left_out);
    return counts;
}
