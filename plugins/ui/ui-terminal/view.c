/* Which lines of the transcript are in view. Only those blocks are ever laid out. */
#include "talk.h"

static int height_of(const struct talk *talk, const GList *link)
{
    return (int)block_lines(talk, link->data)->len;
}

int talk_lines_above(const struct talk *talk, int enough)
{
    int count = talk->anchor ? -talk->hidden : 0;

    for (const GList *link = talk->anchor ?: talk->blocks.tail; link && count < enough;
         link = link->prev)
        count += height_of(talk, link);
    return count;
}

void talk_scroll(struct talk *talk, int lines, int height)
{
    if (lines > 0)
        lines = MIN(lines, MAX(talk_lines_above(talk, height + lines) - height, 0));
    if (!lines || (lines < 0 && !talk->anchor))
        return;
    talk->hidden = (talk->anchor ? talk->hidden : 0) + lines;
    talk->anchor = talk->anchor ?: talk->blocks.tail;
    for (; talk->anchor->prev && talk->hidden >= height_of(talk, talk->anchor);
         talk->anchor = talk->anchor->prev)
        talk->hidden -= height_of(talk, talk->anchor);
    while (talk->hidden < 0 && talk->anchor->next) {
        talk->anchor = talk->anchor->next;
        talk->hidden += height_of(talk, talk->anchor);
    }
    if (talk->hidden <= 0 && !talk->anchor->next)
        talk->anchor = NULL;
}

void talk_draw(struct talk *talk, struct box box)
{
    int above = talk_lines_above(talk, box.height);
    int row = MIN(above, box.height) + (talk->anchor ? talk->hidden : 0);

    g_ptr_array_set_size(talk->shown, 0);
    g_ptr_array_set_size(talk->shown, MAX(box.height, 0));
    for (const GList *link = talk->anchor ?: talk->blocks.tail; link && row > 0;
         link = link->prev) {
        const GPtrArray *lines = block_lines(talk, link->data);

        for (guint i = lines->len; i > 0 && row > 0;) {
            screen_put(box, --row, lines->pdata[--i], false);
            if (row < box.height)
                talk->shown->pdata[row] = link->data;
        }
    }
}

void talk_click(struct talk *talk, int row)
{
    struct block *block = row < (int)talk->shown->len ? talk->shown->pdata[row] : NULL;

    if (!block)
        return;
    block->toggled = !block->toggled;
    g_clear_pointer(&block->lines, g_ptr_array_unref);
}

void talk_unfold(struct talk *talk)
{
    talk->unfolded = !talk->unfolded;
    talk->hidden = 0;
    for (const GList *link = talk->blocks.head; link; link = link->next) {
        struct block *block = link->data;

        block->toggled = false;
        g_clear_pointer(&block->lines, g_ptr_array_unref);
    }
}
