/* An approval or a question, above the composer. It never takes the focus by itself, so a key that
 * was meant for the message answers nothing. */
#include "panes.h"

enum {
    PREVIEW_HEIGHT = 260,
    LASTING_HEIGHT = 110,
};

struct card {
    struct app *app;
    cJSON *ask;
    cJSON *answers;      /* to the questions so far */
    GtkWidget *bin;      /* holds what is being asked */
    GtkWidget *controls; /* of that */
    GtkWidget *words;    /* a reason, or the user's own answer */
    GtkWidget *options;  /* of a question */
    guint grace;         /* a timer */
};

static void card_free(void *data)
{
    struct card *card = data;

    g_clear_handle_id(&card->grace, g_source_remove);
    cJSON_Delete(card->ask);
    cJSON_Delete(card->answers);
    g_free(card);
}

static const cJSON *request_of(const struct card *card, const char *member)
{
    return dsh_json_get(dsh_json_get(card->ask, "request"), member);
}

static const char *words_of(const struct card *card)
{
    return gtk_editable_get_text(GTK_EDITABLE(card->words));
}

/* The focus leaves first, so that a key which is held down does not answer the next ask too. */
static void answer(struct card *card, cJSON *given)
{
    g_autoptr(cJSON) taken = given;
    const dsh_asks_v1 *asks = card->app->desk.asks;
    dsh_error err;
    DSH_BUF(json);

    gtk_widget_grab_focus(card->app->composer);
    gtk_widget_set_sensitive(card->controls, false);
    dsh_json_print(&json, given);
    if (asks->answer(asks, json_text(card->ask, "id"), json.str, &err) == 0)
        return;
    tell_error(card->app, err.message);
    gtk_widget_set_sensitive(card->controls, true);
}

static void end_grace(void *data)
{
    struct card *card = data;

    card->grace = 0;
    gtk_widget_set_sensitive(card->controls, true);
}

static void begin_grace(struct card *card)
{
    gtk_widget_set_sensitive(card->controls, false);
    g_clear_handle_id(&card->grace, g_source_remove);
    card->grace = g_timeout_add_once(DSH_ASK_GRACE_MS, end_grace, card);
}

/* Lays out a title, what is to be read, and empty controls. */
static void show(struct card *card, const char *title, GtkWidget *reading, const char *hint)
{
    GtkWidget *box = stack_new(10);
    const cJSON *subagent = dsh_json_get(card->ask, "subagent");
    g_autofree char *origin =
        g_strdup_printf("From the subagent “%s”", json_text(subagent, "title"));

    if (subagent)
        box_add(box, line_new(origin, "dim small"));
    box_add(box, prose_new(title, "heading"));
    if (reading)
        box_add(box, scroller_new(reading, PREVIEW_HEIGHT));
    card->controls = box_add(box, stack_new(6));
    card->words =
        named(expanded(g_object_new(GTK_TYPE_ENTRY, "placeholder-text", hint, NULL)), hint);
    adw_bin_set_child(ADW_BIN(card->bin), box);
    g_signal_connect_swapped(card->controls, "map", G_CALLBACK(begin_grace), card);
    begin_grace(card);
}

static void choose(GtkWidget *control, struct card *card)
{
    const char *choice = g_object_get_data(G_OBJECT(control), "choice") ?: "deny";

    if (control != card->words || *words_of(card))
        answer(card, json_new("{'choice':%s,'by':'person','reason':%s}", choice, words_of(card)));
}

/* Nothing here is folded or cut: it is exactly what is to be allowed. */
static GtkWidget *preview_new(const struct card *card)
{
    const cJSON *request = dsh_json_get(card->ask, "request"),
                *preview = request_of(card, "preview");
    const char *text = dsh_json_string(preview, "text", json_text(request, "arguments"));
    GtkWidget *box = stack_new(8);
    g_autoptr(cJSON) diff = json_is(preview, "kind", "diff") ? dsh_diff_files(text) : NULL;

    if (*json_text(request, "reason"))
        box_add(box, prose_new(json_text(request, "reason"), "dim"));
    box_add(box, cJSON_GetArraySize(diff)
                     ? diff_new(diff, true)
                     : styled(code_new(text, preview ? "sh" : "json"), "well padded"));
    return box;
}

static void show_approval(struct card *card)
{
    g_autofree char *title =
        g_strdup_printf("Allow %s?", json_text(dsh_json_get(card->ask, "request"), "toolName"));

    show(card, title, preview_new(card), "If you deny it, say why");
    GtkWidget *row = box_add(card->controls, row_new(6)), *lasting = stack_new(0);

    DSH_JSON_EACH(choice, request_of(card, "choices")) {
        bool allows = json_is(choice, "id", "once"), denies = json_is(choice, "id", "deny");
        const char *style = allows ? "suggested-action" : denies ? "" : "flat lasting";
        GtkWidget *button = box_add(allows || denies ? row : lasting,
                                    button_new(json_text(choice, "label"), style, NULL));

        gtk_widget_set_halign(button, GTK_ALIGN_START);
        gtk_label_set_xalign(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), 0);
        g_object_set_data(G_OBJECT(button), "choice", (void *)json_text(choice, "id"));
        g_signal_connect(button, "clicked", G_CALLBACK(choose), card);
    }
    g_signal_connect(box_add(row, card->words), "activate", G_CALLBACK(choose), card);
    if (gtk_widget_get_first_child(lasting))
        box_add(card->controls, scroller_new(lasting, LASTING_HEIGHT));
    else
        g_object_unref(g_object_ref_sink(lasting));
}

static const cJSON *question_of(const struct card *card)
{
    return cJSON_GetArrayItem(request_of(card, "questions"), cJSON_GetArraySize(card->answers));
}

static void show_question(struct card *card);

static void give(struct card *card)
{
    g_autoptr(cJSON) given = json_new("{'id':%s,'custom':%s,'selected':[]}",
                                      json_text(question_of(card), "id"), words_of(card));
    cJSON *selected = dsh_json_get(given, "selected");
    GtkWidget *button = gtk_widget_get_first_child(card->options);

    DSH_JSON_EACH(option, dsh_json_get(question_of(card), "options")) {
        if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(button)))
            cJSON_AddItemToArray(selected, cJSON_CreateString(json_text(option, "label")));
        button = gtk_widget_get_next_sibling(button);
    }
    if (!selected->child && !*words_of(card))
        return;
    cJSON_AddItemToArray(card->answers, g_steal_pointer(&given));
    if (question_of(card))
        show_question(card);
    else
        answer(card, json_set(cJSON_CreateObject(), "answers", json_copy(card->answers)));
}

static void dismiss(struct card *card)
{
    answer(card, json_new("{'cancelled':true}"));
}

static GtkWidget *option_new(const cJSON *option)
{
    GtkWidget *box = stack_new(0);

    box_add(box, prose_new(json_text(option, "label"), "title"));
    if (*json_text(option, "description"))
        box_add(box, prose_new(json_text(option, "description"), "dim small"));
    g_object_set(box, "can-target", false, "can-focus", false, NULL);
    return named(styled(g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", box, NULL), "option"),
                 json_text(option, "label"));
}

static void show_question(struct card *card)
{
    const cJSON *question = question_of(card);
    const char *detail = json_text(question, "detail");
    GtkWidget *row = row_new(6);

    show(card, json_text(question, "question"), *detail ? markdown_new(detail) : NULL,
         "Your own answer");
    card->options = stack_new(4);
    box_add(card->controls, scroller_new(card->options, PREVIEW_HEIGHT));
    DSH_JSON_EACH(option, dsh_json_get(question, "options")) {
        GtkWidget *button = box_add(card->options, option_new(option));

        if (!dsh_json_bool(question, "multiSelect", false))
            g_signal_connect_swapped(button, "toggled", G_CALLBACK(give), card);
    }
    box_add(card->controls, row);
    g_signal_connect_swapped(box_add(row, card->words), "activate", G_CALLBACK(give), card);
    g_signal_connect_swapped(box_add(row, button_new("Answer", "suggested-action", NULL)),
                             "clicked", G_CALLBACK(give), card);
    g_signal_connect_swapped(box_add(row, button_new("Dismiss", "", NULL)), "clicked",
                             G_CALLBACK(dismiss), card);
}

static gboolean take_focus(UNUSED GtkWidget *bin, UNUSED GVariant *args, void *card)
{
    return gtk_widget_child_focus(((struct card *)card)->controls, GTK_DIR_TAB_FORWARD);
}

GtkWidget *ask_new(struct app *app, const cJSON *ask)
{
    struct card *card = g_new(struct card, 1);
    GtkEventController *keys = gtk_shortcut_controller_new();

    *card = (struct card){
        app, json_copy(ask), cJSON_CreateArray(),
        .bin = g_object_new(ADW_TYPE_BIN, "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, NULL)};
    g_object_set_data_full(G_OBJECT(card->bin), "card", card, card_free);
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(keys), GTK_SHORTCUT_SCOPE_GLOBAL);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_a, GDK_ALT_MASK),
                         gtk_callback_action_new(take_focus, card, NULL)));
    gtk_widget_add_controller(card->bin, keys);
    if (question_of(card))
        show_question(card);
    else
        show_approval(card);
    return named(styled(card->bin, "ask"), "The agent needs you");
}
