/* Carries an edit of a page's Markdown over to its stored bytes.
 *
 * The pieces that hold the change are tried from the smallest up: a run of text, a paragraph, rows
 * or items, whole blocks. A piece is rewritten only if rewriting it unchanged would show the same
 * page, and the result is taken only if it shows what was asked for. */
#include "storage.h"

struct edit {
    const struct view *page;
    struct range whole, changed; /* in the Markdown: as given, and without what stays the same */
    dsh_buf wanted;              /* the Markdown afterwards */
    size_t placeholders;         /* that the page must have then */
    dsh_buf *out;
};

static dsh_str slice(dsh_str text, size_t start, size_t end)
{
    return (dsh_str){text.ptr + start, end - start};
}

static bool holds(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

/* What becomes of a range that holds the change. */
static dsh_str edited(const struct edit *edit, struct range shown)
{
    return slice(edit->wanted.str, shown.start,
                 shown.end + edit->wanted.len - edit->page->markdown.len);
}

/* Appends the part of `written` between the first `before` and the last `after`. */
static bool unwrap(const char *written, const char *before, const char *after, dsh_buf *out)
{
    const char *start = strstr(written, before), *end = g_strrstr(written, after);

    if (!start || !end || start + strlen(before) > end)
        return false;
    dsh_buf_add(out, (dsh_str){start + strlen(before), (size_t)(end - start) - strlen(before)});
    return true;
}

/* Appends `markdown` in the form that can stand inside `span`. */
static bool write_piece(const struct view *page, const struct span *span, dsh_str markdown,
                        dsh_buf *out)
{
    DSH_BUF(source);
    DSH_BUF(written);

    if (span->kind == SPAN_CODE) {
        storage_write_cdata(markdown, out);
        return true;
    }
    if (span->kind == SPAN_BLOCKS || !markdown.len)
        return storage_write_for(page, markdown, out, NULL) == 0;
    if (span->kind == SPAN_ROWS) {
        dsh_buf_add(&source,
                    slice(page->markdown.str, span->first->shown.start, span->first->shown.end));
        dsh_buf_putc(&source, '\n');
    }
    /* The dots keep the spaces at the ends, and keep the start from being read as a block's. */
    dsh_buf_printf(&source, span->kind == SPAN_INLINE ? ".%.*s." : "%.*s", DSH_STR_ARG(markdown));
    if (storage_write_for(page, source.str, &written, NULL) < 0)
        return false;
    if (span->kind == SPAN_INLINE)
        return g_str_has_suffix(written.ptr, ".</p>") && !strstr(written.ptr + 1, "<p>") &&
               unwrap(written.ptr, "<p>.", ".</p>", out);
    if (span->kind == SPAN_ROWS)
        return g_str_has_suffix(written.ptr, "</table>") &&
               unwrap(written.ptr, "</tr>", "</tbody>", out);
    return g_str_has_suffix(written.ptr, "l>") && unwrap(written.ptr, ">", "<", out);
}

/* Builds the page with a piece in place of `stored`, and the view of that. */
static bool rewrite(const struct view *page, const struct span *span, struct range stored,
                    dsh_str markdown, dsh_buf *storage, struct view *result)
{
    dsh_buf_add(storage, slice(page->storage, 0, stored.start));
    if (!write_piece(page, span, markdown, storage))
        return false;
    dsh_buf_add(storage, slice(page->storage, stored.end, page->storage.len));
    return view_build(result, storage->str, NULL) == 0;
}

static bool round_trips(const struct view *page, const struct span *span, struct range stored,
                        struct range shown)
{
    DSH_BUF(storage);
    VIEW(same);

    return rewrite(page, span, stored, slice(page->markdown.str, shown.start, shown.end), &storage,
                   &same) &&
           dsh_str_equal(same.markdown.str, page->markdown.str);
}

static bool shows_what_is_wanted(const struct edit *edit, const struct view *result)
{
    DSH_BUF(shown);
    DSH_BUF(wanted);

    return dsh_str_equal(result->markdown.str, edit->wanted.str) ||
           (storage_write_canonical(result->markdown.str, &shown) &&
            storage_write_canonical(edit->wanted.str, &wanted) &&
            dsh_str_equal(shown.str, wanted.str));
}

static bool try_piece(const struct edit *edit, const struct span *span, struct range stored,
                      dsh_str markdown)
{
    const char *shown = edit->page->markdown.ptr;
    /* Blocks that are not in an item, a quote or a cell mean the same on their own. */
    bool independent = span == edit->page->root ||
                       (span->kind == SPAN_BLOCKS && !strchr("-|", shown[span->shown.start]) &&
                        (!span->shown.start || shown[span->shown.start - 1] == '\n'));
    DSH_BUF(storage);
    VIEW(result);

    if (!rewrite(edit->page, span, stored, markdown, &storage, &result) ||
        result.placeholder_count != edit->placeholders ||
        !(independent || shows_what_is_wanted(edit, &result)))
        return false;
    dsh_buf_add(edit->out, storage.str);
    return true;
}

/* Takes a member that is still there, and the gap after it, off the start of `text`. */
static bool drop_first(dsh_str *text, dsh_str member, dsh_str gap)
{
    if (text->len < member.len || memcmp(text->ptr, member.ptr, member.len) != 0)
        return false;
    dsh_str rest = slice(*text, member.len, text->len);

    /* What is indented belongs to the member before it. */
    if (rest.len && (rest.len < gap.len || memcmp(rest.ptr, gap.ptr, gap.len) != 0 ||
                     (rest.len > gap.len && rest.ptr[gap.len] == ' ')))
        return false;
    *text = slice(rest, MIN(rest.len, gap.len), rest.len);
    return true;
}

static bool drop_last(dsh_str *text, dsh_str member, dsh_str gap)
{
    if (text->len < member.len ||
        !dsh_str_equal(slice(*text, text->len - member.len, text->len), member))
        return false;
    size_t left = text->len - member.len;

    if (left && (left < gap.len || !dsh_str_equal(slice(*text, left - gap.len, left), gap)))
        return false;
    text->len = left - MIN(left, gap.len);
    return true;
}

/* The members that the edit touches; for an edit between two, both. */
static GPtrArray *touched_members(const struct edit *edit, const struct span *group)
{
    GPtrArray *members = g_ptr_array_new();
    struct range range = holds(group->shown, edit->whole) ? edit->whole : edit->changed;

    for (struct span *member = group->first; member; member = member->next) {
        if (member->next && member->next->shown.start <= range.start)
            continue;
        g_ptr_array_add(members, member);
        if (member->shown.end >= range.end)
            break;
    }
    return members;
}

static dsh_str text_of(const struct edit *edit, const struct span *span)
{
    return slice(edit->page->markdown.str, span->shown.start, span->shown.end);
}

static bool is_blank(dsh_str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isspace(text.ptr[i]))
            return false;
    return true;
}

static bool try_group(const struct edit *edit, const struct span *group)
{
    g_autoptr(GPtrArray) touched = touched_members(edit, group);

    if (!touched->len)
        return false;
    struct span **first = (struct span **)touched->pdata, **end = first + touched->len;
    dsh_str gap = dsh_str_of(group->kind == SPAN_BLOCKS ? "\n\n" : "\n");

    if (!holds((struct range){(*first)->shown.start, end[-1]->shown.end}, edit->changed))
        return false;
    dsh_str text = edited(edit, (struct range){(*first)->shown.start, end[-1]->shown.end});
    size_t insert_at = (*first)->stored.start;

    for (; first < end && drop_first(&text, text_of(edit, *first), gap); first++)
        insert_at = (*first)->stored.end;
    while (first < end && drop_last(&text, text_of(edit, end[-1]), gap))
        end--;
    if (first == end)
        return try_piece(edit, group, (struct range){insert_at, insert_at}, text);

    struct range stored = {(*first)->stored.start, end[-1]->stored.end};
    struct range shown = {(*first)->shown.start, end[-1]->shown.end};

    /* To delete whole members is no accident, whatever they hold. */
    if (is_blank(text))
        return try_piece(edit, group, stored, dsh_str_of(""));
    for (struct span **member = first; member < end; member++)
        if ((*member)->lossy)
            return false;
    return round_trips(edit->page, group, stored, shown) && try_piece(edit, group, stored, text);
}

static bool try_span(const struct edit *edit, const struct span *span)
{
    for (const struct span *child = span->first; child; child = child->next)
        if (holds(child->shown, edit->changed) && try_span(edit, child))
            return true;
    if (span->kind == SPAN_MEMBER)
        return false;
    if (span->kind != SPAN_INLINE && span->kind != SPAN_CODE)
        return try_group(edit, span);
    return !span->lossy && round_trips(edit->page, span, span->stored, span->shown) &&
           try_piece(edit, span, span->stored, edited(edit, span->shown));
}

static void drop_same_start(dsh_str shown, struct range *range, dsh_str *new)
{
    for (; range->start < range->end && new->len &&shown.ptr[range->start] == *new->ptr;
         range->start++)
        *new = slice(*new, 1, new->len);
}

static void drop_same_end(dsh_str shown, struct range *range, dsh_str *new)
{
    for (; range->start < range->end &&
           new->len &&shown.ptr[range->end - 1] == new->ptr[new->len - 1];
         range->end--)
        new->len--;
}

/* Where text repeats, as line breaks do, the change can be placed late or early. */
static bool try_edit(struct edit *edit, dsh_str new, bool early)
{
    dsh_str shown = edit->page->markdown.str;

    edit->changed = edit->whole;
    if (early)
        drop_same_end(shown, &edit->changed, &new);
    drop_same_start(shown, &edit->changed, &new);
    drop_same_end(shown, &edit->changed, &new);
    return try_span(edit, edit->page->root);
}

static void edit_clear(struct edit *edit)
{
    dsh_buf_free(&edit->wanted);
}

int storage_splice(dsh_str storage, size_t from, size_t to, dsh_str markdown, dsh_buf *out,
                   dsh_error *err)
{
    VIEW(page);
    DSH_BUF(alone);
    DSH_CLEANUP(edit_clear) struct edit edit = {.page = &page, .whole = {from, to}, .out = out};

    /* Writing the new text alone names what is wrong with it, if anything is. */
    if (view_build(&page, storage, err) < 0 || storage_write_for(&page, markdown, &alone, err) < 0)
        return -1;
    if (from > to || to > page.markdown.len)
        return dsh_fail(err, "invalid_arguments", "the range to replace is not in the page");
    dsh_buf_add(&edit.wanted, slice(page.markdown.str, 0, from));
    dsh_buf_add(&edit.wanted, markdown);
    dsh_buf_add(&edit.wanted, slice(page.markdown.str, to, page.markdown.len));
    edit.placeholders = page.placeholder_count + storage_count_placeholders(edit.wanted.ptr) -
                        storage_count_placeholders(page.markdown.ptr);
    if (try_edit(&edit, markdown, false) || try_edit(&edit, markdown, true))
        return 0;
    return dsh_fail(err, "would_lose_content",
                    "nothing was changed: this edit would lose a placeholder or a cell, or rewrite "
                    "a part that Markdown cannot express, such as a panel, a layout or a colour; "
                    "change less at a time, within one paragraph or cell, or add whole blocks, "
                    "items or rows");
}

int storage_append(dsh_str storage, dsh_str markdown, dsh_buf *out, dsh_error *err)
{
    VIEW(page);

    if (view_build(&page, storage, err) < 0)
        return -1;
    dsh_buf_add(out, slice(storage, 0, page.append_at));
    if (storage_write_for(&page, markdown, out, err) < 0)
        return -1;
    dsh_buf_add(out, slice(storage, page.append_at, storage.len));
    return 0;
}
