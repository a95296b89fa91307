/* The tools that change Confluence. */
#include "confluence.h"
#include <dshlib/diff.h>
#include <dshlib/hidden.h>

enum {
    MAX_DIFF_BYTES = 64 * 1024,
};

/* Closes the object. */
static void end_with_body(const struct op *op, const char *storage, dsh_buf *json)
{
    if (op->site->cloud)
        dsh_jsonf(json, "'body':{'representation':'storage','value':%s}}", storage);
    else
        dsh_jsonf(json, "'body':{'storage':{'representation':'storage','value':%s}}}", storage);
}

/* Posts an open object with the argument `body`, and returns the new id. */
static const char *post_content(struct op *op, const char *cloud_path, dsh_buf *json)
{
    const struct markup *markup = markup_load(op->atlassian->ctx, op->err);
    const char *path = op->site->cloud ? cloud_path : "/rest/api/content";
    DSH_BUF(storage);

    if (!markup || markup->storage_write(dsh_str_of(op_arg(op, "body")), &storage, op->err) < 0)
        return NULL;
    end_with_body(op, storage.ptr, json);
    return site_written(op, site_write(op, "POST", path, json->str), "id");
}

static int create_run(struct op *op)
{
    const cJSON *space = space_resolve(op);
    struct page parent = {0};
    DSH_BUF(json);

    if (!space || (op_arg(op, "parent_id") && page_resolve(op, "parent_id", &parent) < 0))
        return -1;
    if (parent.id && !dsh_same(parent.space_key, text_at(space, "key")))
        return dsh_fail(op->err, "invalid_arguments", "the parent is in the space %s, not in %s",
                        parent.space_key, text_at(space, "key"));
    dsh_jsonf(&json, "{'status':'current','title':%s", op_arg(op, "title"));
    if (op->site->cloud)
        dsh_jsonf(&json, "'spaceId':%s", text_at(space, "id"));
    else
        dsh_jsonf(&json, "'type':'page','space':{'key':%s}", text_at(space, "key"));
    if (parent.id)
        dsh_jsonf(&json, op->site->cloud ? "'parentId':%s" : "'ancestors':[{'id':%s}]", parent.id);
    const char *id = post_content(op, "/api/v2/pages", &json);

    if (!id)
        return -1;
    page_put_id(op, id);
    dsh_jsonf(op->value, "'version':1");
    op_note_created(op, op_printf(op, "confluence:page:%s", id));
    return 0;
}

static int check_comment_is_on(struct op *op, const char *id, const struct page *page)
{
    const cJSON *comment =
        site_get(op, op->site->cloud ? op_printf(op, "/api/v2/footer-comments/%s", id)
                                     : op_printf(op, "/rest/api/content/%s?expand=container", id));

    if (!comment && !dsh_error_is(op->err, "not_found"))
        return -1;
    if (dsh_same(text_at(comment, op->site->cloud ? "pageId" : "container.id"), page->id))
        return 0;
    return dsh_fail(op->err, "not_found", "the page has no comment %s", id);
}

static int comment_run(struct op *op)
{
    const char *parent = op_arg(op, "reply_to");
    struct page page;
    DSH_BUF(json);

    if (page_resolve(op, "page_id", &page) < 0 ||
        (parent && check_comment_is_on(op, parent, &page) < 0))
        return -1;
    if (op->site->cloud)
        dsh_jsonf(&json, "{%s:%s", parent ? "parentCommentId" : "pageId", parent ?: page.id);
    else
        dsh_jsonf(&json, "{'type':'comment','container':{'id':%s,'type':'page'}", page.id);
    if (parent && !op->site->cloud)
        dsh_jsonf(&json, "'ancestors':[{'id':%s}]", parent);
    const char *id = post_content(op, "/api/v2/footer-comments", &json);

    page_put_id(op, page.id);
    op_put(op, "comment_id", id);
    return id ? 0 : -1;
}

/* A page as Markdown: as it is, and as the model is shown it. */
struct text {
    const char *whole, *shown;
};

static const char *filtered(struct op *op, const char *text)
{
    DSH_BUF(copy);

    dsh_buf_puts(&copy, text);
    if (dsh_filter_text(op->atlassian->ctx, DSH_TEXT_RESULT, &copy, op->err) < 0)
        return NULL;
    return op_keep(op, g_strdup(copy.ptr));
}

static int text_read(struct op *op, const struct markup *markup, const char *storage,
                     struct text *text)
{
    DSH_BUF(markdown);

    if (markup->storage_read(dsh_str_of(storage), &markdown, op->err) < 0)
        return -1;
    text->whole = op_keep(op, g_strdup(markdown.ptr));
    return (text->shown = filtered(op, text->whole)) ? 0 : -1;
}

static const char *with_new_text(struct op *op, const char *text, const char *at)
{
    return op_printf(op, "%.*s%s%s", (int)(at - text), text, op_arg(op, "new_text"),
                     at + strlen(op_arg(op, "old_text")));
}

static const char *find_visible(const struct text *text, const char *wanted)
{
    DSH_BUF(visible);
    g_autoptr(GArray) parts =
        dsh_hidden_split(dsh_str_of(text->whole), dsh_str_of(text->shown), &visible);
    const char *found = memmem(visible.ptr, visible.len, wanted, strlen(wanted));
    const char *at = text->whole;
    guint passed = 0;

    for (const char *byte = visible.ptr; found && byte < found; byte++)
        at += *byte == DSH_HIDDEN ? g_array_index(parts, dsh_str, passed++).len : 1;
    return found ? at : NULL;
}

/* Where old_text is in the whole page. It is looked for in what is shown, so that a hidden secret
 * can be neither guessed at nor laid bare by a change to the words around it. */
static const char *locate(struct op *op, const struct text *text)
{
    const char *old = op_arg(op, "old_text"), *shown = strstr(text->shown, old);

    if (!shown || strstr(shown + 1, old)) {
        dsh_error_set(op->err, shown ? "ambiguous_match" : "no_match", "old_text is %s",
                      shown ? "in the page more than once; include more of the text around it"
                            : "not in the page; copy it exactly from confluence_page_get");
        return NULL;
    }
    const char *at = find_visible(text, old);

    if (at && dsh_same(filtered(op, with_new_text(op, text->whole, at)),
                       with_new_text(op, text->shown, shown)))
        return at;
    dsh_error_set(op->err, "redacted_text",
                  "this edit would add, overwrite or expose a secret; change only other text");
    return NULL;
}

static size_t count_markers(const char *text)
{
    size_t count = 0;

    for (; (text = strstr(text, DSH_REDACTED_PREFIX)); text++)
        count++;
    return count;
}

static int edit_body(struct op *op, const struct page *page, dsh_buf *storage)
{
    const struct markup *markup = markup_load(op->atlassian->ctx, op->err);
    const char *old = op_arg(op, "old_text");
    dsh_str stored = dsh_str_of(page->storage), added = dsh_str_of(op_arg(op, "new_text"));
    struct text before, after;

    if (!markup || text_read(op, markup, page->storage, &before) < 0)
        return -1;
    const char *at = old ? locate(op, &before) : before.whole;

    if (!at)
        return -1;
    size_t from = (size_t)(at - before.whole);

    if ((old ? markup->storage_splice(stored, from, from + strlen(old), added, storage, op->err)
             : markup->storage_append(stored, added, storage, op->err)) < 0 ||
        text_read(op, markup, storage->ptr, &after) < 0)
        return -1;
    if (dsh_same(before.whole, after.whole))
        return dsh_fail(op->err, "no_change",
                        "the page would stay as it is; a placeholder can be moved or removed, "
                        "but not reworded");
    /* Markdown can spell a marker in ways that the check of the arguments does not see. */
    if (count_markers(after.whole) > count_markers(before.whole))
        return op_fail_marker(op);
    if (op->previewing)
        dsh_diff_unified(&op->diff, page->title, op_arg(op, "title") ?: page->title,
                         dsh_str_of(op_printf(op, "%s\n", before.shown)),
                         dsh_str_of(op_printf(op, "%s\n", after.shown)), MAX_DIFF_BYTES);
    return 0;
}

static int check_editable(struct op *op, const struct page *page)
{
    int64_t version = dsh_json_int(op->args, "version", 0);

    if (page->version != version)
        return dsh_fail(op->err, "conflict",
                        "the page is at version %ld, not %ld, so nothing was written; read it "
                        "again",
                        page->version, version);
    if (!dsh_same(page->status, "current"))
        return dsh_fail(op->err, "not_current",
                        "the page is a draft, archived or deleted, and an edit would publish it");
    return 0;
}

static int edit_run(struct op *op)
{
    bool changes_body = op_arg(op, "new_text");
    struct page page;
    DSH_BUF(storage);
    DSH_BUF(json);

    if (!changes_body && (op_arg(op, "old_text") || !op_arg(op, "title")))
        return dsh_fail(op->err, "invalid_arguments", "give new_text, or only a title");
    if (op_check_no_marker(op) < 0 || page_resolve(op, "page_id", &page) < 0 ||
        check_editable(op, &page) < 0 || (changes_body && edit_body(op, &page, &storage) < 0))
        return -1;
    /* With the version that was read, so that the server refuses if it has a newer one. */
    dsh_jsonf(&json, "{'id':%s,'status':'current','title':%s,'version':{'number':%ld}", page.id,
              op_arg(op, "title") ?: page.title, page.version + 1);
    if (!op->site->cloud)
        dsh_jsonf(&json, "'type':'page'");
    end_with_body(op, changes_body ? storage.ptr : page.storage, &json);
    const char *path =
        op_printf(op, "%s/%s", op->site->cloud ? "/api/v2/pages" : "/rest/api/content", page.id);

    page_put_id(op, page.id);
    dsh_jsonf(op->value, "'version':%ld", page.version + 1);
    return site_write(op, "PUT", path, json.str) ? 0 : -1;
}

// clang-format off
const struct action confluence_page_create = {
    .tool.name = "confluence_page_create",
    .tool.description = "Create a Confluence page.",
    .tool.input_schema = DSH_ARGS(("space_key", "title", "body"),
        STRING_OF("space_key") "," ONE_LINE("title") "," MARKDOWN("body") "," STRING_OF("parent_id")),
    .tool.output_schema = RESULT(("id", "url", "version"), ID_AND_URL "," VERSION),
    .tool.risk = DSH_RISK_WRITE,
    .run = create_run,
};

const struct action confluence_page_edit = {
    .tool.name = "confluence_page_edit",
    .tool.description = "Replace old_text, which occurs once in the version you read, with new_text; without old_text, append. Placeholders that you keep survive.",
    .tool.input_schema = DSH_ARGS(("page_id", "version"),
        STRING_OF("page_id") "," VERSION "," DSH_JSON("old_text": {"type": "string", "minLength": 1}) ","
        MARKDOWN("new_text") "," ONE_LINE("title")),
    .tool.output_schema = RESULT(("id", "url", "version"), ID_AND_URL "," VERSION),
    .tool.risk = DSH_RISK_WRITE,
    .run = edit_run,
};

const struct action confluence_comment = {
    .tool.name = "confluence_comment",
    .tool.description = "Comment on a Confluence page, or reply to a comment's id.",
    .tool.input_schema = DSH_ARGS(("page_id", "body"),
        STRING_OF("page_id") "," MARKDOWN("body") "," STRING_OF("reply_to")),
    .tool.output_schema = RESULT(("id", "url", "comment_id"), ID_AND_URL "," STRING_OF("comment_id")),
    .tool.risk = DSH_RISK_WRITE,
    .run = comment_run,
};
// clang-format on
