/* What has been typed for each session. An image is sent as the file that it came as. */
#include "panes.h"

struct draft *draft_current(struct app *app)
{
    const char *id = dsh_desk_id(&app->desk) ?: "";
    struct draft *draft = g_hash_table_lookup(app->drafts, id);

    if (draft)
        return draft;
    draft = dsh_ctx_alloc(app->desk.ctx, sizeof *draft);
    *draft = (struct draft){gtk_text_buffer_new(NULL), g_list_store_new(GDK_TYPE_TEXTURE)};
    g_hash_table_insert(app->drafts, g_strdup(id), draft);
    return draft;
}

void draft_adopt(struct app *app)
{
    struct draft *draft = g_hash_table_lookup(app->drafts, "");

    if (!draft || !app->desk.session || g_hash_table_contains(app->drafts, app->desk.session->id))
        return;
    g_hash_table_remove(app->drafts, "");
    g_hash_table_insert(app->drafts, g_strdup(app->desk.session->id), draft);
}

void draft_restore(struct draft *draft, const char *text)
{
    bool is_empty = !gtk_text_buffer_get_char_count(draft->text);
    GtkTextIter start;

    gtk_text_buffer_get_start_iter(draft->text, &start);
    gtk_text_buffer_insert(draft->text, &start, text, -1);
    if (!is_empty && *text && !g_str_has_suffix(text, " "))
        gtk_text_buffer_insert(draft->text, &start, "\n", -1);
}

void draft_attach(struct app *app, struct draft *draft, const char *name, GBytes *file)
{
    g_autoptr(GdkTexture) image = gdk_texture_new_from_bytes(file, NULL);
    g_autofree char *refusal =
        g_strdup_printf("%s is not an image. To attach another file, type @ and its path.", name);

    if (!image) {
        tell_error(app, refusal);
        return;
    }
    g_object_set_data_full(G_OBJECT(image), "name", g_strdup(name), g_free);
    g_object_set_data_full(G_OBJECT(image), "file", g_bytes_ref(file),
                           (GDestroyNotify)g_bytes_unref);
    g_list_store_append(draft->images, image);
}

const char *draft_image_name(GdkTexture *image)
{
    return g_object_get_data(G_OBJECT(image), "name");
}

static cJSON *describe_image(GdkTexture *image)
{
    gsize size;
    const guchar *file = g_bytes_get_data(g_object_get_data(G_OBJECT(image), "file"), &size);
    g_autofree char *data = g_base64_encode(file, size);

    return json_new("{'name':%s,'data':%s}", draft_image_name(image), data);
}

static char *text_of(const struct draft *draft)
{
    char *text = NULL;

    g_object_get(draft->text, "text", &text, NULL);
    return g_strstrip(text);
}

static gboolean has_content(UNUSED void *id, void *data, UNUSED void *unused)
{
    const struct draft *draft = data;
    g_autofree char *text = text_of(draft);

    return *text || g_list_model_get_n_items(G_LIST_MODEL(draft->images));
}

bool drafts_are_unsent(const struct app *app)
{
    return g_hash_table_find(app->drafts, has_content, NULL);
}

cJSON *draft_take(struct draft *draft)
{
    if (!has_content(NULL, draft, NULL))
        return NULL;
    guint count = g_list_model_get_n_items(G_LIST_MODEL(draft->images));
    g_autofree char *text = text_of(draft);
    cJSON *args = json_new("{'text':%s,'images':[]}", text);

    for (guint i = 0; i < count; i++) {
        g_autoptr(GdkTexture) image = g_list_model_get_item(G_LIST_MODEL(draft->images), i);

        cJSON_AddItemToArray(dsh_json_get(args, "images"), describe_image(image));
    }
    gtk_text_buffer_set_text(draft->text, "", 0);
    g_list_store_remove_all(draft->images);
    return args;
}

void draft_restore_images(struct app *app, struct draft *draft, const cJSON *args)
{
    DSH_JSON_EACH(image, dsh_json_get(args, "images")) {
        gsize size;
        guchar *data = g_base64_decode(json_text(image, "data"), &size);
        g_autoptr(GBytes) file = g_bytes_new_take(data, size);

        draft_attach(app, draft, json_text(image, "name"), file);
    }
}
