/* Asks for a command's arguments. The form stays open until the command has succeeded, so nothing
 * that was typed is lost.
 *
 * A field is {name, label, value?, hint?, kind?}, and is left out of the arguments if it is empty.
 * Without a kind it is a line of text. The kinds are long, secret, flag, words and json. */
#include "parts.h"

enum {
    WIDTH = 520,
    LONG_HEIGHT = 140,
};

struct form {
    struct app *app;
    cJSON *deed;
    form_runner *run;
    GtkWindow *sheet;
    GPtrArray *inputs; /* one for each field */
    GtkWidget *error, *accept;
};

static void form_free(void *data)
{
    struct form *form = data;

    cJSON_Delete(form->deed);
    g_ptr_array_unref(form->inputs);
    g_free(form);
}

static char *text_of_value(const cJSON *field)
{
    const cJSON *value = dsh_json_get(field, "value");
    DSH_BUF(text);

    if (json_is(field, "kind", "words"))
        DSH_JSON_EACH(word, value)
            dsh_buf_printf(&text, "%s%s", word->valuestring, word->next ? ", " : "");
    else if (cJSON_IsString(value))
        dsh_buf_puts(&text, value->valuestring);
    else if (value && !cJSON_IsNull(value))
        dsh_json_print(&text, value);
    return g_strdup(text.ptr);
}

static cJSON *words_of(const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", \t", -1);
    cJSON *list = cJSON_CreateArray();

    for (char **word = words; *word; word++)
        if (**word)
            cJSON_AddItemToArray(list, cJSON_CreateString(*word));
    return list;
}

static cJSON *value_of(const cJSON *field, GtkWidget *input)
{
    g_autofree char *text = NULL;

    if (GTK_IS_CHECK_BUTTON(input))
        return cJSON_CreateBool(gtk_check_button_get_active(GTK_CHECK_BUTTON(input)));
    g_object_get(GTK_IS_TEXT_VIEW(input) ? (void *)gtk_text_view_get_buffer(GTK_TEXT_VIEW(input))
                                         : input,
                 "text", &text, NULL);
    if (!*g_strstrip(text))
        return NULL;
    if (json_is(field, "kind", "words"))
        return words_of(text);
    /* What is not JSON goes as text, and the command says what it wanted. */
    return (json_is(field, "kind", "json") ? dsh_json_parse(dsh_str_of(text), NULL) : NULL)
               ?: cJSON_CreateString(text);
}

static void accept_form(struct form *form)
{
    g_autoptr(cJSON) deed = json_set(json_copy(form->deed), "form", NULL);
    cJSON *args = dsh_json_get(deed, "args") ?: cJSON_AddObjectToObject(deed, "args");
    guint index = 0;

    DSH_JSON_EACH(field, dsh_json_get(dsh_json_get(form->deed, "form"), "fields"))
        json_set(args, json_text(field, "name"), value_of(field, form->inputs->pdata[index++]));
    gtk_widget_set_sensitive(form->accept, false);
    form->run(form->app, deed, form->sheet);
}

void form_report(GtkWindow *sheet, const char *error)
{
    struct form *form = g_object_get_data(G_OBJECT(sheet), "form");

    adw_bin_set_child(ADW_BIN(form->error), notice_new(error, "error"));
    gtk_widget_show(form->error);
    gtk_widget_set_sensitive(form->accept, true);
}

static GtkWidget *add_long_input(GtkWidget *box, const char *text)
{
    GtkWidget *view = g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR,
                                   "accepts-tab", false, NULL);

    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view)), text, -1);
    box_add(box, styled(g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, "min-content-height",
                                     LONG_HEIGHT, "vexpand", true, NULL),
                        "long-input"));
    return view;
}

static GtkWidget *add_input(GtkWidget *content, const cJSON *field)
{
    GtkWidget *box = box_add(content, stack_new(4));
    g_autofree char *text = text_of_value(field);

    if (json_is(field, "kind", "flag"))
        return box_add(box, g_object_new(GTK_TYPE_CHECK_BUTTON, "label", json_text(field, "label"),
                                         "active", dsh_json_bool(field, "value", false), NULL));
    box_add(box, line_new(json_text(field, "label"), "section-title"));
    if (json_is(field, "kind", "long"))
        return add_long_input(box, text);
    GType type = json_is(field, "kind", "secret") ? GTK_TYPE_PASSWORD_ENTRY : GTK_TYPE_ENTRY;

    return box_add(box, g_object_new(type, "text", text, "placeholder-text",
                                     json_text(field, "hint"), "activates-default", true, NULL));
}

void form_open(struct app *app, const cJSON *deed, form_runner *run)
{
    const cJSON *given = dsh_json_get(deed, "form");
    struct form *form = g_new(struct form, 1);
    GtkWidget *content = styled(stack_new(12), "sheet"), *footer = row_new(8);

    *form = (struct form){app, json_copy(deed), run,
                          sheet_new(app, json_text(given, "title"), content, WIDTH, -1),
                          .inputs = g_ptr_array_new()};
    if (*json_text(given, "text"))
        box_add(content, prose_new(json_text(given, "text"), "dim"));
    DSH_JSON_EACH(field, dsh_json_get(given, "fields"))
        g_ptr_array_add(form->inputs, named(add_input(content, field), json_text(field, "label")));
    form->error = box_add(content, g_object_new(ADW_TYPE_BIN, "visible", false, NULL));
    gtk_widget_set_halign(box_add(content, footer), GTK_ALIGN_END);
    g_signal_connect_swapped(box_add(footer, button_new("Cancel", "", NULL)), "clicked",
                             G_CALLBACK(gtk_window_close), form->sheet);
    form->accept = box_add(
        footer, button_new(dsh_json_string(given, "label", "Save"), "suggested-action", NULL));
    g_signal_connect_swapped(form->accept, "clicked", G_CALLBACK(accept_form), form);
    g_object_set_data_full(G_OBJECT(form->sheet), "form", form, form_free);
    gtk_window_set_default_widget(form->sheet, form->accept);
    gtk_window_set_focus(form->sheet, form->inputs->pdata[0]);
    gtk_window_present(form->sheet);
}
