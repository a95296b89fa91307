#include "page.h"

void page_add_gap(struct page *page)
{
    g_ptr_array_add(page->lines, g_strdup(""));
}

void page_add_line(struct page *page, const char *format, ...)
{
    DSH_BUF(line);
    va_list args;

    va_start(args, format);
    style_v(&line, format, args);
    va_end(args);
    g_ptr_array_add(page->lines, g_strdup(line.ptr));
}

void page_fold(struct page *page, guint start, guint most, const char *prefix)
{
    long more = (long)page->lines->len - start - most;

    if (page->is_open || more <= 1)
        return;
    g_ptr_array_set_size(page->lines, (int)(start + most));
    lines_add(page->lines, page->width, prefix, DIM "… %ld more lines (Ctrl+O)", more);
}
