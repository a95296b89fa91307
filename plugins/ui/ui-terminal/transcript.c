/* The transcript's own pane: drawing it, and acting on the blocks in view. */
#include "app.h"

/* The lowest block in view, or above it, that passes a test; NULL if none does. */
static GList *find_upwards(struct talk *talk,
                           bool (*passes)(const struct talk *, const struct block *))
{
    GList *link = talk_block_on(talk, talk->box.height - 1);

    while (link && !passes(talk, link->data))
        link = link->prev;
    return link;
}

static bool is_message(const struct talk *talk, const struct block *block)
{
    return block->piece.len || (talk->anchor && block_is(block, "user"));
}

void act_copy(struct app *app, G_GNUC_UNUSED const char *text)
{
    const GList *link = find_upwards(&app->talk, is_message);
    DSH_BUF(message);

    if (link) {
        talk_text(link, &message);
        screen_copy(message.ptr);
    }
    app_hint(app, "%s", link ? "Copied, if the terminal allows it." : "There is no reply to copy.");
}

static bool is_cut(G_GNUC_UNUSED const struct talk *talk, const struct block *block)
{
    return dsh_json_bool(block->entry, "isCut", false);
}

static void page_whole(struct app *app, const dsh_outcome *outcome)
{
    cJSON *entry = cJSON_Duplicate(outcome->result, true);

    dialog_page(app, "All of it", "", NULL);
    talk_insert(&app->dialog.pages, NULL, entry);
    app->dialog.pages.anchor = app->dialog.pages.blocks.head;
}

static void show_whole(struct app *app, const struct block *block)
{
    call(app, DSH_TO_READ, page_whole, "workbench block", "{'seq':%ld}",
         dsh_json_int(block->entry, "seq", 0));
}

void act_show_whole(struct app *app, G_GNUC_UNUSED const char *text)
{
    const GList *link = find_upwards(&app->talk, is_cut);

    if (link)
        show_whole(app, link->data);
    else
        app_hint(app, "Nothing here is cut. Ctrl+O unfolds.");
}

void transcript_click(struct app *app, int row)
{
    struct talk *talk = &app->talk;

    if (talk_lines_below(talk, row + 1) <= row)
        return;
    GList *link = talk_block_on(talk, row);
    const struct block *block = link->data;
    bool is_last_line =
        talk_lines_below(talk, row + 2) == row + 1 || talk_block_on(talk, row + 1) != link;

    if (is_last_line && dsh_json_bool(block->entry, "canRetry", false))
        act_submit(app, "/retry");
    else if (is_last_line && is_cut(talk, block) && talk->unfolded != block->toggled)
        show_whole(app, block);
    else
        talk_toggle(talk, link);
}

static void draw_welcome(const struct app *app, struct box box)
{
    const cJSON *model = dsh_json_get(source_get(app, SOURCE_STATE, "models"), "current");
    g_autoptr(GPtrArray) lines = lines_new();

    lines_add(lines, box.width, "", ACCENT "dshc " DIM "%s\n" PLAIN "%s", DSH_PLUGIN_VERSION,
              app->desk.root);
    if (dsh_json_bool(model, "stand_in", false))
        lines_add(lines, box.width, "",
                  "\n" WARN "There is no API key yet" PLAIN
                  ", so the local adapter answers, which is no model. Press Alt+K to add one.\n" DIM
                  "%s",
                  dsh_json_string(source_get(app, SOURCE_STATE, "models"), "advice", ""));
    else
        lines_add(lines, box.width, "",
                  "\n" ACCENT "/" DIM " commands   " ACCENT "@" DIM " files   " ACCENT "!" DIM
                  " the shell   " ACCENT "/resume" DIM " an earlier session");
    for (guint row = 0; row < lines->len; row++)
        screen_put(box, box.height / 3 + (int)row, lines->pdata[row], false);
}

/* Nobody should allow a command whose start they have not seen. */
static void mark_hidden_ask(struct talk *talk)
{
    const GList *top = talk_block_on(talk, 0);
    long hidden = top && block_is(top->data, "ask") && !talk->anchor
                      ? (long)block_lines(talk, top)->len - talk->box.height
                      : 0;
    DSH_BUF(line);

    if (hidden <= 0)
        return;
    style(&line, WARN "↑ %ld more lines of this request are above (PgUp)", hidden + 1);
    screen_put(talk->box, 0, line.ptr, false);
}

void transcript_draw(struct app *app, struct box box)
{
    struct talk *talk = &app->talk;

    talk->box = box;
    if (app->feed.end == DSH_SEQ_END)
        talk_set_ask(talk, dsh_desk_ask(&app->desk));
    feed_scroll(app, 0);
    app->shows_timer = talk_draw(talk);
    if (app->shows_timer)
        app_wake_in(app, TICK_MS);
    mark_hidden_ask(talk);
    if (!talk->blocks.length)
        draw_welcome(app, box);
}
