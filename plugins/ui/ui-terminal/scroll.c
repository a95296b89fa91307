/* Which lines are in view. A view that has been scrolled holds on to its top line, so nothing that
 * grows or ends further down moves it. */
#include "talk.h"

enum {
    WHEEL_ROWS = 3,
    MOST_LAID_OUT = 100,
};

/* A line, as its block and its index there. */
struct place {
    GList *link;
    int line;
};

static int height_of(struct talk *talk, const GList *link)
{
    return (int)block_lines(talk, link)->len;
}

/* Down for a positive count. It stops at the first line, and may pass the last. */
static struct place moved(struct talk *talk, struct place place, int lines)
{
    place.line += lines;
    while (place.line < 0 && place.link->prev) {
        place.link = place.link->prev;
        place.line += height_of(talk, place.link);
    }
    place.line = MAX(place.line, 0);
    while (place.link->next && place.line >= height_of(talk, place.link)) {
        place.line -= height_of(talk, place.link);
        place.link = place.link->next;
    }
    return place;
}

static struct place top_of(struct talk *talk)
{
    GList *last = talk->blocks.tail;

    if (talk->anchor || !last)
        return (struct place){talk->anchor, talk->anchor ? talk->skipped : 0};
    return moved(talk, (struct place){last, height_of(talk, last)}, -talk->box.height);
}

int talk_lines_above(struct talk *talk, int enough)
{
    struct place top = top_of(talk);
    int count = top.line;

    for (const GList *link = g_list_previous(top.link); link && count < enough; link = link->prev)
        count += height_of(talk, link);
    return count;
}

int talk_lines_below(struct talk *talk, int enough)
{
    struct place top = top_of(talk);
    int count = -top.line;

    for (const GList *link = top.link; link && count < enough; link = link->next)
        count += height_of(talk, link);
    return count;
}

void talk_scroll(struct talk *talk, int lines)
{
    if (!talk->blocks.length || (!talk->anchor && lines <= 0))
        return;
    struct place top = moved(talk, top_of(talk), -lines);

    talk->anchor = top.link;
    talk->skipped = top.line;
    if (talk_lines_below(talk, talk->box.height + 1) <= talk->box.height)
        talk->anchor = NULL;
}

int talk_scroll_of(const struct talk *talk, int key)
{
    int page = MAX(talk->box.height - 2, 1);

    if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
        return key == PRESS_PAGE_UP ? page : -page;
    if (key == PRESS_WHEEL_UP || key == PRESS_WHEEL_DOWN)
        return key == PRESS_WHEEL_UP ? WHEEL_ROWS : -WHEEL_ROWS;
    return 0;
}

GList *talk_block_on(struct talk *talk, int row)
{
    return talk->blocks.length ? moved(talk, top_of(talk), row).link : NULL;
}

/* `last` is the first block below the view. */
static void free_lines_out_of_view(struct talk *talk, const GList *first, const GList *last)
{
    for (const GList *link = first ? first->prev : NULL; link; link = link->prev)
        block_forget_lines(link->data);
    for (; last; last = last->next)
        block_forget_lines(last->data);
    talk->laid_out = 0;
}

bool talk_draw(struct talk *talk)
{
    struct place top = top_of(talk);
    const GList *link = top.link;
    bool has_timer = false;

    for (int row = -top.line; link && row < talk->box.height; link = link->next) {
        const GPtrArray *lines = block_lines(talk, link);

        for (int i = MAX(-row, 0); i < (int)lines->len && row + i < talk->box.height; i++)
            screen_put(talk->box, row + i, lines->pdata[i], false);
        row += (int)lines->len;
        has_timer |= block_at(link)->has_timer;
        if (block_at(link)->has_timer)
            block_forget_lines(link->data);
    }
    if (talk->laid_out > MOST_LAID_OUT)
        free_lines_out_of_view(talk, top.link, link);
    return has_timer;
}

/* What was clicked stays where it is. */
void talk_toggle(struct talk *talk, GList *link)
{
    struct place top = top_of(talk);

    block_at(link)->toggled = !block_at(link)->toggled;
    block_forget_lines(link->data);
    talk->anchor = top.link;
    talk->skipped = top.line < height_of(talk, top.link) ? top.line : 0;
    talk_scroll(talk, 0);
}

void talk_unfold(struct talk *talk)
{
    talk->unfolded = !talk->unfolded;
    talk->skipped = 0;
    for (const GList *link = talk->blocks.head; link; link = link->next) {
        block_at(link)->toggled = false;
        block_forget_lines(link->data);
    }
}

void talk_recolour(struct talk *talk)
{
    for (const GList *link = talk->blocks.head; link; link = link->next)
        if (block_at(link)->awaits_colours)
            block_forget_lines(link->data);
}
