/* What each kind of block looks like. */
#include "panes.h"

enum {
    THUMBNAIL_HEIGHT = 120,
    LIVE_REASONING_BYTES = 4 << 10,
};

static GtkWidget *draw_image(UNUSED struct app *app, const cJSON *stored)
{
    gsize size;
    guchar *data = g_base64_decode(json_text(stored, "data"), &size);
    g_autoptr(GBytes) file = g_bytes_new_take(data, size);
    g_autoptr(GdkTexture) image = gdk_texture_new_from_bytes(file, NULL);

    return named(
        g_object_new(GTK_TYPE_IMAGE, "paintable", image, "pixel-size", THUMBNAIL_HEIGHT, NULL),
        json_text(dsh_json_get(stored, "attachment"), "name"));
}

static GtkWidget *draw_message(struct app *app, const cJSON *block)
{
    GtkWidget *box = styled(stack_new(8), "message");

    if (*json_text(block, "text"))
        box_add(box, prose_new(json_text(block, "text"), "paragraph"));
    GtkWidget *images = cJSON_GetArraySize(dsh_json_get(block, "images")) ? flow_new() : NULL;

    DSH_JSON_EACH(image, dsh_json_get(block, "images")) {
        cJSON *args = json_new("{'id':%s}", json_text(image, "attachmentId"));
        GtkWidget *picture =
            loaded_new(app, (dsh_order){"attachment get", args, .scope = DSH_TO_READ}, draw_image);

        gtk_widget_set_size_request(picture, THUMBNAIL_HEIGHT, THUMBNAIL_HEIGHT);
        flow_add(images, picture);
    }
    box_add(box, images);
    if (dsh_json_bool(block, "isRewound", false))
        box_add(box, line_new("Taken back: the model no longer sees this turn", "small"));
    return box;
}

static GtkWidget *draw_aside(UNUSED struct app *app, const cJSON *text)
{
    return prose_new(text->valuestring, "paragraph dim quote");
}

/* Text that is folded to one quiet line. */
static GtkWidget *aside_new(struct app *app, const cJSON *block, const char *title,
                            const char *hint, dsh_str text)
{
    g_autofree char *key = g_strjoin(" ", json_text(block, "id"), dsh_desk_id(&app->desk), NULL);
    g_autoptr(cJSON) value = json_new("%.*s", DSH_STR_ARG(dsh_text_trim(text)));
    GtkWidget *head = styled(row_new(8), "dim");

    box_add(head, styled(gtk_image_new_from_icon_name("view-list-symbolic"), "mark"));
    box_add(head, word_new(title, ""));
    box_add(head, line_new(hint, "hint"));
    return styled(
        fold_new(app, (struct fold){key, title, head, .draw = draw_aside, .value = value}), "call");
}

static GtkWidget *reasoning_new(struct app *app, const cJSON *block)
{
    bool is_live = json_is(block, "state", "streaming") && !*json_text(block, "text");
    dsh_str whole = dsh_text_trim(dsh_str_of(json_text(block, "reasoning")));
    dsh_str shown = is_live ? dsh_text_tail(whole, LIVE_REASONING_BYTES) : whole;
    const char *last_line = memrchr(shown.ptr, '\n', shown.len);

    if (!whole.len)
        return NULL;
    return aside_new(app, block, is_live ? "Thinking" : "Thought",
                     is_live && last_line ? last_line + 1 : shown.ptr, shown);
}

static GtkWidget *footer_new(const cJSON *block)
{
    GtkWidget *row = styled(row_new(6), "shy reply-footer");
    int64_t tokens = dsh_json_int(dsh_json_get(block, "usage"), "outputTokens", 0);
    const char *cost = json_text(block, "costText");
    g_autofree char *figures = g_strdup_printf("%ld tokens%s%s", tokens, *cost ? " · " : "", cost);

    box_add(row, icon_button_new("edit-copy-symbolic", "Copy the reply",
                                 json_new("{'copy':%s}", json_text(block, "text"))));
    if (tokens)
        box_add(row, line_new(figures, "dim small"));
    return row;
}

static GtkWidget *draw_reply(struct app *app, const cJSON *block)
{
    GtkWidget *box = styled(stack_new(0), "answer");

    box_add(box, reasoning_new(app, block));
    if (*json_text(block, "text")) {
        box_add(box, styled(selection_new(markdown_new(json_text(block, "text"))), "reply"));
        box_add(box, footer_new(block));
    }
    return box;
}

/* Once its text has begun, only the end of that is drawn again. */
static GtkWidget *stream_reply(struct app *app, const cJSON *block, GtkWidget *grown)
{
    GtkWidget *markdown = grown ? g_object_get_data(G_OBJECT(grown), "markdown") : NULL;
    GtkWidget *box = markdown ? grown : stack_new(0);

    if (!markdown)
        box_add(box, reasoning_new(app, block));
    if (!*json_text(block, "text"))
        return box;
    markdown = markdown ?: box_add(box, styled(markdown_new(""), "reply"));
    markdown_grow(markdown, json_text(block, "text"));
    g_object_set_data(G_OBJECT(box), "markdown", markdown);
    return box;
}

static GtkWidget *end_new(const cJSON *block)
{
    const char *level = json_is(block, "state", "failed")    ? "error"
                        : json_is(block, "state", "stopped") ? "stopped"
                                                             : "warning";
    GtkWidget *notice = notice_new(json_text(block, "text"), level);

    if (dsh_json_bool(block, "canRetry", false))
        box_add(notice, button_new("Retry", "", json_new("{'line':'/retry'}")));
    return notice;
}

static GtkWidget *draw_block(struct app *app, const cJSON *block, GtkWidget *grown)
{
    if (json_is(block, "kind", "user"))
        return draw_message(app, block);
    if (json_is(block, "kind", "reply"))
        return json_is(block, "state", "streaming") ? stream_reply(app, block, grown)
                                                    : whole_new(app, block, draw_reply);
    if (json_is(block, "kind", "context"))
        return aside_new(app, block, "Context", json_text(block, "source"),
                         dsh_str_of(json_text(block, "text")));
    if (json_is(block, "kind", "end"))
        return end_new(block);
    if (json_is(block, "kind", "notice"))
        return notice_new(json_text(block, "text"), dsh_json_string(block, "level", "info"));
    return call_new(app, block);
}

GtkWidget *block_new(struct app *app, const cJSON *block, GtkWidget *grown)
{
    if (json_is(block, "kind", "context") && !app->shows_context)
        return NULL;
    return styled(draw_block(app, block, grown),
                  dsh_json_bool(block, "isRewound", false) ? "block rewound" : "block");
}
