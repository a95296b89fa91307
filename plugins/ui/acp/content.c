/* From the blocks of a prompt to what a person would have entered in a workbench. */
#include "acp.h"

struct draft {
    const char *root;
    dsh_buf text, images, files;
};

static void draft_clear(struct draft *draft)
{
    dsh_buf_free(&draft->text);
    dsh_buf_free(&draft->images);
    dsh_buf_free(&draft->files);
}

/* Editors cut a sentence at each mention, and some leave no space around it. */
static void add_words(struct draft *draft, const char *words, char gap)
{
    dsh_buf *text = &draft->text;

    if (text->len && !g_ascii_isspace(text->ptr[text->len - 1]) && *words &&
        !g_ascii_isspace(*words))
        dsh_buf_putc(text, gap);
    dsh_buf_puts(text, words);
}

/* The file that a URI names, from the root if it is there; NULL if it names none. To be freed. */
static char *path_of(const struct draft *draft, const char *uri)
{
    g_autofree char *bare = g_strndup(uri, strcspn(uri, "?#"));
    g_autofree char *path = *uri == '/' ? g_strdup(uri) : g_filename_from_uri(bare, NULL, NULL);
    size_t length = strlen(draft->root);

    if (path && g_str_has_prefix(path, draft->root) && path[length] == '/' && path[length + 1])
        return g_strdup(path + length + 1);
    return g_steal_pointer(&path);
}

/* A selection's lines are in the fragment. */
static const char *fragment_of(const char *uri)
{
    return *uri == '/' ? "" : strchrnul(uri, '#');
}

static void add_link(struct draft *draft, const char *uri)
{
    g_autofree char *path = path_of(draft, uri);
    const char *quote = path && strpbrk(path, " \t") ? "\"" : "";
    g_autofree char *reference = g_strconcat("@", quote, path, quote, NULL);

    add_words(draft, path ? reference : uri, ' ');
    add_words(draft, path ? fragment_of(uri) : "", ' ');
}

static int add_resource(struct draft *draft, const cJSON *resource, dsh_error *err)
{
    const char *uri = dsh_json_string(resource, "uri", "");
    const char *text = dsh_json_string(resource, "text", NULL);
    const char *blob = dsh_json_string(resource, "blob", NULL);
    g_autofree char *path = path_of(draft, uri);
    g_autofree char *name = path ? g_strconcat(path, fragment_of(uri), NULL) : g_strdup(uri);
    bool in_command = draft->text.len && *draft->text.ptr == '/'; /* which takes only its line */

    if (path && (!text || in_command)) {
        add_link(draft, uri);
    } else if (text) {
        add_words(draft, draft->text.len ? "" : "See", ' '); /* a path would read as a /command */
        add_words(draft, name, ' ');
        dsh_jsonf(&draft->files, "{'name':%s,'text':%s,'path':%s}", name, text, path);
    } else if (blob && g_str_has_prefix(dsh_json_string(resource, "mimeType", ""), "image/")) {
        dsh_jsonf(&draft->images, "{'data':%s}", blob);
    } else {
        return dsh_fail(err, DSH_E_USAGE, "'%s' is neither text nor an image", uri);
    }
    return 0;
}

static int add_block(struct draft *draft, const cJSON *block, bool follows_text, dsh_error *err)
{
    const char *type = dsh_json_string(block, "type", "");

    if (dsh_same(type, "resource"))
        return add_resource(draft, dsh_json_get(block, "resource"), err);
    if (dsh_same(type, "text"))
        add_words(draft, dsh_json_string(block, "text", ""), follows_text ? '\n' : ' ');
    else if (dsh_same(type, "resource_link"))
        add_link(draft, dsh_json_string(block, "uri", ""));
    else if (dsh_same(type, "image"))
        dsh_jsonf(&draft->images, "{'data':%s}", dsh_json_string(block, "data", ""));
    else
        return dsh_fail(err, DSH_E_USAGE, "a prompt takes text, images and files, and no '%s'",
                        type);
    return 0;
}

int content_read(const cJSON *blocks, const char *root, dsh_buf *args, dsh_error *err)
{
    DSH_CLEANUP(draft_clear) struct draft draft = {.root = root};
    bool follows_text = false;

    if (!cJSON_IsArray(blocks))
        return dsh_fail(err, DSH_E_USAGE, "`prompt` must be an array of content blocks");
    DSH_JSON_EACH(block, blocks) {
        if (add_block(&draft, block, follows_text, err) < 0)
            return -1;
        follows_text = dsh_same(dsh_json_string(block, "type", NULL), "text");
    }
    dsh_jsonf(args, "{'text':%s", draft.text.ptr ?: "");
    if (draft.images.len)
        dsh_jsonf(args, "'images':[%p]", &draft.images.str);
    if (draft.files.len)
        dsh_jsonf(args, "'files':[%p]", &draft.files.str);
    dsh_jsonf(args, "}");
    return 0;
}
